//! The trash as people see it.

use std::sync::Arc;

use jiff::Timestamp;
use serde::Serialize;

use super::{Trashed, covers, delete_after, is_due_for_cover};
use crate::index::{Look, Object, kinds};
use crate::snapshot::{Seen, View};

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
    /// Released and retained, with no mark of its own. It can be restored, and never expires.
    Retained,
    /// Its provisioner has yet to remove it.
    Purged,
    /// Bound, of a class with a trash, and without a mark.
    NotCovered,
}

/// Every volume whose claim is gone while its data may be there, and every one that should be covered and is
/// not. `everything` adds the retained volumes of classes that have no trash.
pub fn list(everything: bool, view: &View) -> Seen<Vec<Entry>> {
    let (volumes, _) = (view.all(&kinds::VOLUME, Look::Live)?, view.all(&kinds::CLASS, Look::Live)?);
    let entries: Vec<_> =
        volumes.iter().filter_map(|object| entry(object, everything, view).transpose()).collect();
    let mut entries = entries.into_iter().collect::<Seen<Vec<Entry>>>()?;
    entries.sort_by(|a, b| (&a.namespace, &a.claim, a.expires).cmp(&(&b.namespace, &b.claim, b.expires)));
    Ok(entries)
}

fn entry(object: &Arc<Object>, everything: bool, view: &View) -> Seen<Option<Entry>> {
    let Some(volume) = object.volume().filter(|volume| !volume.claim_uid.is_empty()) else { return Ok(None) };
    let has_trash = delete_after(volume, view)?.is_some();
    let is_released = volume.phase != "Bound";
    let (state, expires, note) = match Trashed::of(object) {
        Some(trashed) => match (trashed.reprieve(view)?, trashed.expires()) {
            (Some(reprieve), _) => (State::InTrash, None, format!("never expires: {reprieve}")),
            (None, None) => (State::InTrash, None, "its clock starts when the operator sees it".to_owned()),
            (None, expires) => (State::InTrash, expires, volume.waiting_for.clone().unwrap_or_default()),
        },
        None if is_released && volume.purged => {
            (State::Purged, None, format!("its provisioner has yet to erase it. {}", volume.message))
        }
        None if volume.phase == "Released"
            && volume.retained
            && (has_trash || everything || volume.trash.is_some()) =>
        {
            (State::Retained, None, "never expires: the trash had not covered it".to_owned())
        }
        None if is_released || !has_trash || covers(object) => {
            return Ok(None);
        }
        None if volume.trash.is_some() || is_due_for_cover(object, view)? => {
            let at_stake = if volume.retained { "" } else { "; deleting its claim now would erase it" };
            (State::NotCovered, None, format!("the operator has yet to mark it{at_stake}"))
        }
        None if volume.retained => {
            (State::NotCovered, None, "it is set to Retain, and unmoor leaves it alone".to_owned())
        }
        None => (State::NotCovered, None, "the trash cannot cover it".to_owned()),
    };
    let (namespace, claim) = volume.claim_name();
    Ok(Some(Entry {
        object: object.clone(),
        volume: object.name().to_owned(),
        namespace: namespace.to_owned(),
        claim: claim.to_owned(),
        storage_class: volume.class.clone(),
        bytes: volume.bytes,
        state,
        expires,
        note: note.trim_end_matches([' ', '.']).to_owned(),
    }))
}
