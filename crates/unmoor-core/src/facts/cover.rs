//! What a claim says of the trash.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;
use unmoor_api::names::{
    COVER_ANNOTATION, HELD_SINCE_ANNOTATION, LEAVING_ANNOTATION, LET_GO_ANNOTATION, MOVED_ANNOTATION,
    RESTORED_ANNOTATION, TRASH_FINALIZER, WAITING_ANNOTATION,
};
use unmoor_api::{Leaving, SavedClaim, marks};

use crate::json::{annotation, items, text};

/// The value of the `unmoor.dev/keep` that a volume gets from its claim, and loses when it is restored.
pub const KEPT_FOR_CLAIM: &str = "its claim was marked to be kept";

#[derive(Debug, PartialEq)]
pub struct Cover {
    /// The claim's own duration, as its user wrote it.
    pub delete_after: Option<String>,
    /// Its class's, as last seen.
    pub class_time: Option<String>,
    pub held_since: Option<Timestamp>,
    /// Admission lets it go without the cover.
    pub is_let_go: bool,
    /// Starts with the UID of the volume that it was restored from.
    pub restored_from: Option<String>,
    /// The `namespace/name` that it had.
    pub moved_from: Option<String>,
    pub leaving: Option<Leaving>,
    pub deleted_at: Option<Timestamp>,
    /// Why the cover goes on holding it, once it is deleted.
    pub waiting_for: Option<String>,
    /// Only for a deleted claim that is on its way to the trash, so that the index keeps no other's annotations.
    pub saved: Option<Box<SavedClaim>>,
}

pub(crate) static NO_COVER: Cover = Cover {
    delete_after: None,
    class_time: None,
    held_since: None,
    is_let_go: false,
    restored_from: None,
    moved_from: None,
    leaving: None,
    deleted_at: None,
    waiting_for: None,
    saved: None,
};

impl Cover {
    pub(crate) fn read(json: &Value) -> Option<Box<Cover>> {
        let metadata = &json["metadata"];
        let deleted = text(&metadata["deletionTimestamp"]);
        let leaving =
            Leaving::read(text(&metadata["annotations"][LEAVING_ANNOTATION]), text(&metadata["uid"]));
        let is_held = !deleted.is_empty()
            && (leaving.is_some() || items(&metadata["finalizers"]).any(|name| name == TRASH_FINALIZER));
        let cover = Cover {
            delete_after: marks::delete_after(json).map(String::from),
            class_time: annotation(json, COVER_ANNOTATION),
            held_since: text(&metadata["annotations"][HELD_SINCE_ANNOTATION]).parse().ok(),
            is_let_go: annotation(json, LET_GO_ANNOTATION).is_some_and(|uid| metadata["uid"] == uid),
            restored_from: annotation(json, RESTORED_ANNOTATION),
            moved_from: annotation(json, MOVED_ANNOTATION),
            leaving,
            deleted_at: deleted.parse().ok(),
            waiting_for: annotation(json, WAITING_ANNOTATION).filter(|_| is_held),
            saved: is_held.then(|| Box::new(save(json))),
        };
        (cover != NO_COVER).then(|| Box::new(cover))
    }
}

fn save(json: &Value) -> SavedClaim {
    let (metadata, spec) = (&json["metadata"], &json["spec"]);
    SavedClaim {
        uid: text(&metadata["uid"]).to_owned(),
        labels: Deserialize::deserialize(&metadata["labels"]).unwrap_or_default(),
        annotations: Deserialize::deserialize(&metadata["annotations"]).unwrap_or_default(),
        access_modes: Deserialize::deserialize(&spec["accessModes"]).unwrap_or_default(),
        storage: text(&spec["resources"]["requests"]["storage"]).to_owned(),
    }
}
