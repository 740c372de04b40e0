//! The trash: a volume outlives its claim for as long as its class says.
//!
//! ```text
//! bound ─▶ covered (Retain, marked) ─▶ claim deleted: in the trash ─▶ purged (Delete)
//!              ▲                                 │
//!              └──────────── restore ────────────┘
//! ```
//!
//! Expiry and restore are each one conditional write of the volume, so only one of them can win.

mod class;
mod cover;
mod expiry;
mod listing;
mod restore;

use std::sync::Arc;

use serde_json::json;
use unmoor_api::TrashMark;
use unmoor_api::names::TRASH_ANNOTATION;

pub(crate) use class::plan as plan_class;
pub use cover::{fate_of_claim, is_due_for_cover, policy_without_cover};
pub use expiry::Trashed;
pub use listing::{Entry, State, list};
pub use restore::{Progress, Restore};

use crate::action::{Action, Plan};
use crate::index::{Facts, Kind, Look, Object, Table, VolumeFacts, kinds};
use crate::snapshot::{Seen, View};
use crate::subject::Subject;
use crate::uninstall;

/// The subjects that a change to `object` may concern. Each is forgotten again unless it has a deadline, so
/// that a covered volume costs no task.
pub(crate) fn arising_from<'a>(object: &Object, table: impl Fn(&Kind) -> Option<&'a Table>) -> Vec<Subject> {
    let of_volume = |object: &Object| {
        let volume = object.volume()?;
        let has_trash = || table(&kinds::CLASS)?.get("", &volume.class)?.class()?.delete_after.as_ref();
        (volume.trash.is_some() || has_trash().is_some()).then(|| Subject::Trash(object.name().into()))
    };
    let of_claim = |claim: &Object| of_volume(table(&kinds::VOLUME)?.get("", claim.bound_volume()?)?);
    let all = |kind: &Kind, namespace: Option<&str>| {
        table(kind).map(|table| table.iter(namespace)).into_iter().flatten()
    };
    match &object.facts {
        Facts::Volume(_) => of_volume(object).into_iter().collect(),
        Facts::Claim(_) => of_claim(object).into_iter().collect(),
        Facts::Class(class) if class.delete_after.is_some() || class.waiting_for.is_some() => {
            let is_its =
                |found: &&Arc<Object>| found.volume().is_some_and(|volume| volume.class == object.name());
            let volumes = all(&kinds::VOLUME, None).filter(is_its).filter_map(|volume| of_volume(volume));
            volumes.chain([Subject::Class(object.name().into())]).collect()
        }
        _ if object.kind == *kinds::NAMESPACE => {
            all(&kinds::CLAIM, Some(object.name())).filter_map(|claim| of_claim(claim)).collect()
        }
        _ => Vec::new(),
    }
}

pub(crate) fn plan(name: &str, view: &View) -> Plan {
    let next = || -> Seen<Plan> {
        let found = view.get(&kinds::VOLUME, "", name, Look::Cached)?.filter(|found| !found.terminating);
        let Some((object, volume)) = found.as_ref().and_then(|object| Some((object, object.volume()?)))
        else {
            return Ok(Plan::finished());
        };
        match (view.claim_of(volume, Look::Live)?, Trashed::of(object)) {
            (Some(claim), _) => {
                Ok(Plan { forget: true, ..Plan::doing(cover::upkeep(object, volume, &claim, view)?) })
            }
            (None, Some(trashed)) => Ok(trashed.plan(view)),
            (None, None) => Ok(Plan::finished()),
        }
    };
    if uninstall::is_installed(view) { next().unwrap_or_default() } else { Plan::default() }
}

/// The mark that was made for this very object.
pub fn own_mark(object: &Object) -> Option<&TrashMark> {
    object.volume()?.trash.as_deref().filter(|mark| *mark.volume_uid == *object.uid)
}

/// Whether the trash holds a volume, or would. Admission refuses to delete such a one.
pub(crate) fn covers(object: &Object) -> bool {
    own_mark(object).is_some() && object.volume().is_some_and(|volume| volume.retained)
}

/// `None` if the class is gone.
fn class_of(volume: &VolumeFacts, view: &View) -> Seen<Option<Arc<Object>>> {
    if volume.class.is_empty() { Ok(None) } else { view.get(&kinds::CLASS, "", &volume.class, Look::Live) }
}

/// What the class of a volume says of the trash, readable or not.
pub fn delete_after(volume: &VolumeFacts, view: &View) -> Seen<Option<String>> {
    Ok(class_of(volume, view)?.and_then(|class| class.class()?.delete_after.clone()))
}

/// Sets the mark and the reclaim policy in one write.
fn write(object: &Object, mark: Option<&TrashMark>, reclaim_policy: &str) -> Action {
    let mark = mark.map(|mark| json!(mark).to_string());
    Action::patch(object, json!({"spec": {"persistentVolumeReclaimPolicy": reclaim_policy}}))
        .and_annotate(TRASH_ANNOTATION, mark.as_deref())
}
