//! The trash as people see it.

use std::sync::Arc;

use jiff::Timestamp;
use serde::Serialize;
use unmoor_api::names::TRASH_FINALIZER;
use unmoor_core::{Look, Object, Seen, View, VolumeFacts, kinds, trash_mark};

use super::{Need, Trashed, class};

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    #[serde(skip)]
    pub object: Arc<Object>,
    pub volume: String,
    pub namespace: String,
    pub claim: String,
    pub storage_class: String,
    pub bytes: u64,
    pub state: State,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires: Option<Timestamp>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub note: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum State {
    InTrash,
    /// Retained with no claim, and its user's. It can be restored, and never expires.
    Retained,
    /// Its provisioner has yet to remove it.
    Purged,
    /// Bound, and its claim's delete would not send it to the trash that is asked for.
    NotCovered,
}

/// Every volume whose claim is gone while its data may be there. `everything` adds the retained volumes of
/// classes that have no trash.
pub fn list(everything: bool, view: &View) -> Seen<Vec<Entry>> {
    entries(view, |object, volume| {
        let is_released = volume.phase == "Released";
        let never = |cause: &str| format!("never expires: {cause}");
        let is_ours = everything || volume.trash.is_some();
        Ok(Some(match Trashed::of(object) {
            _ if object.terminating
                && volume.retained
                && is_released
                && (is_ours || class::time_of(volume, view)?.is_some()) =>
            {
                (
                    State::Retained,
                    None,
                    "it is being deleted, and its data will stay with no object that names it".to_owned(),
                )
            }
            Some(trashed) => match (trashed.reprieve(view)?, trashed.expires()) {
                (Some(reprieve), _) => (State::InTrash, None, never(&reprieve)),
                (None, None) => {
                    (State::InTrash, None, "its clock starts when the operator sees it".to_owned())
                }
                (None, expires) => (State::InTrash, expires, volume.waiting_for.clone().unwrap_or_default()),
            },
            None if volume.phase == "Bound" => return Ok(None),
            None if volume.purged => {
                (State::Purged, None, format!("its provisioner has yet to erase it. {}", volume.message))
            }
            None if !volume.retained => return Ok(None),
            None if volume.trash.is_some() && trash_mark::own_mark(object).is_none() => {
                (State::Retained, None, never("it is a copy from a backup"))
            }
            None if volume.trash.is_some() && !is_released => {
                (State::Retained, None, never("it is reserved for this claim, which has yet to come"))
            }
            None if is_released && (is_ours || class::time_of(volume, view)?.is_some()) => {
                (State::Retained, None, never("its reclaim policy is Retain"))
            }
            None => return Ok(None),
        }))
    })
}

/// Every bound volume for which a trash is asked, and that would not go there now.
pub fn uncovered(view: &View) -> Seen<Vec<Entry>> {
    let claims = view.all(&kinds::CLAIM, Look::Live);
    entries(view, |object, volume| {
        let row = |note: &str| Ok(Some((State::NotCovered, None, note.to_owned())));
        if volume.phase != "Bound" || trash_mark::covers(object) {
            return Ok(None);
        }
        if claims.is_err() {
            let has_trash = class::time_of(volume, view)?.is_some();
            return if has_trash { row("its claim could not be read, and may be covered") } else { Ok(None) };
        }
        let Some(claim) = view.claim_of(volume, Look::Live)? else { return Ok(None) };
        let need = Need::of(&claim, view, Look::Live)?;
        if !need.wants_trash() || (need.is_kept && volume.retained) {
            Ok(None)
        } else if volume.retained {
            row("it is set to Retain, and unmoor leaves it alone")
        } else if !need.saves(object) {
            row("it is being deleted or is set to Recycle, so deleting its claim erases it")
        } else if claim.has_finalizer(TRASH_FINALIZER) {
            Ok(None)
        } else if claim.terminating {
            row("its claim was deleted before it was covered; set it to Retain, or it will be erased")
        } else {
            row("the operator has yet to cover its claim")
        }
    })
}

type Standing = (State, Option<Timestamp>, String);

fn entries(view: &View, judge: impl Fn(&Object, &VolumeFacts) -> Seen<Option<Standing>>) -> Seen<Vec<Entry>> {
    let (volumes, _) = (view.all(&kinds::VOLUME, Look::Live)?, view.all(&kinds::CLASS, Look::Live)?);
    let mut entries = Vec::new();
    for (object, volume) in volumes.iter().filter_map(|object| Some((object, object.volume()?))) {
        let (namespace, claim) = volume.claim_name();
        let Some((state, expires, note)) = judge(object, volume)?.filter(|_| !claim.is_empty()) else {
            continue;
        };
        entries.push(Entry {
            object: object.clone(),
            volume: object.name().to_owned(),
            namespace: namespace.to_owned(),
            claim: claim.to_owned(),
            storage_class: volume.class.clone(),
            bytes: volume.bytes,
            state,
            expires,
            note: note.trim_end_matches([' ', '.']).to_owned(),
        });
    }
    entries.sort_by(|a, b| (&a.namespace, &a.claim, a.expires).cmp(&(&b.namespace, &b.claim, b.expires)));
    Ok(entries)
}
