//! The trash puts off an erasure that Kubernetes was about to make.
//!
//! ```text
//! claim covered ─▶ claim deleted, ours its last finalizer ─▶ in the trash ─▶ purged
//! (a finalizer;     (a Delete volume is marked and set        (Retain)        (Delete)
//!  volume as it is)  to Retain; then the claim goes)              │
//!       ▲                                                         │
//!       └────────── restored: Bound, covered, then Delete ────────┘
//! ```
//!
//! Every step of a volume is one conditional write of it, so of two that race only one can win.

mod class;
mod cover;
mod expiry;
mod listing;
mod mark;
mod need;
mod overlap;
mod purge;
mod rebound;
mod restore;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use unmoor_api::names::TRASH_FINALIZER;

pub(crate) use class::plan as plan_class;
pub(crate) use cover::plan as plan_cover;
pub use cover::{PATIENCE, holders_before_ours};
pub use expiry::Trashed;
pub use listing::{Entry, State, list, uncovered};
pub(crate) use mark::set_policy;
pub use mark::{covers, own_mark};
pub use need::{Need, is_due_for_cover, refusal};
pub use overlap::{Sharer, sharers};
pub(crate) use rebound::gets_delete_back;
pub use restore::{Progress, Restore};

use crate::action::Plan;
use crate::index::{Facts, Kind, Look, Object, Table, kinds};
use crate::snapshot::{Seen, View};
use crate::subject::Subject;
use crate::uninstall;

/// The subjects that a change to `object` may concern. A claim whose cover is as it should be costs no task.
pub(crate) fn arising_from<'a>(object: &Object, table: impl Fn(&Kind) -> Option<&'a Table>) -> Vec<Subject> {
    let get =
        |kind: &Kind, namespace: &str, name: &str| table(kind)?.get(namespace, name).map(|found| &**found);
    let volume_of = |claim: &Object| get(&kinds::VOLUME, "", claim.bound_volume()?);
    let of_volume =
        |object: &Object| object.volume()?.trash.as_ref().map(|_| Subject::Trash(object.name().into()));
    let of_claim = |claim: &Object| {
        let is_due = if claim.terminating {
            claim.has_finalizer(TRASH_FINALIZER)
        } else {
            Need::new(claim, get(&kinds::CLASS, "", &claim.claim()?.class), volume_of(claim))
                .upkeep()
                .is_some()
        };
        is_due.then(|| Subject::Cover(claim.id.clone()))
    };
    match &object.facts {
        Facts::Volume(volume) => {
            let (namespace, name) = volume.claim_name();
            of_volume(object)
                .into_iter()
                .chain(get(&kinds::CLAIM, namespace, name).and_then(of_claim))
                .collect()
        }
        Facts::Claim(_) => {
            of_claim(object).into_iter().chain(volume_of(object).and_then(of_volume)).collect()
        }
        Facts::Class(class) => {
            let is_its =
                |claim: &&Arc<Object>| claim.claim().is_some_and(|claim| *claim.class == *object.name());
            let claims = table(&kinds::CLAIM).into_iter().flat_map(|claims| claims.iter(None)).filter(is_its);
            let itself = (class.delete_after.is_some() || class.waiting_for.is_some())
                .then(|| Subject::Class(object.name().into()));
            claims.filter_map(|claim| of_claim(claim)).chain(itself).collect()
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
        Ok(match (view.claim_of(volume, Look::Live)?, Trashed::of(object)) {
            (Some(claim), _) => {
                Plan { forget: true, ..Plan::doing(rebound::with_claim(object, &claim, view)?) }
            }
            (None, Some(trashed)) => trashed.plan(view),
            (None, None) => Plan { forget: true, ..Plan::doing(rebound::after_another_claim(object)) },
        })
    };
    if uninstall::is_installed(view) { next().unwrap_or_default() } else { Plan::default() }
}
