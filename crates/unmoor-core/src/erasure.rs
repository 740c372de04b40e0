//! The record of data that a write gives up.

use unmoor_api::names::TRASH_FINALIZER;

use crate::facts::BY_HAND;
use crate::object::Object;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Erasure {
    /// `namespace/name`, or empty.
    pub claim: String,
    pub volume: String,
    pub handle: String,
    pub bytes: u64,
    pub cause: String,
    /// The claim goes, and the data stays: its volume is `Retain`, or goes to the trash.
    pub is_put_off: bool,
}

impl Erasure {
    /// For a PersistentVolume.
    pub fn of(object: &Object, cause: &str) -> Option<Erasure> {
        let volume = object.volume()?;
        Some(Erasure {
            claim: volume.claim.as_ref().map(|_| volume.claim_id()).unwrap_or_default(),
            volume: object.name().to_owned(),
            handle: volume.handle_name.to_string(),
            bytes: volume.bytes,
            cause: cause.to_owned(),
            is_put_off: false,
        })
    }

    /// For the delete of a claim, or of the volume itself.
    pub fn by_delete(deleted: &Object, volume: &Object, cause: &str) -> Option<Erasure> {
        let is_put_off = volume.volume()?.retained || deleted.has_finalizer(TRASH_FINALIZER);
        Some(Erasure { is_put_off, ..Erasure::of(volume, cause)? })
    }

    /// A command has no log that lasts, so the operator records the purges that it sees.
    pub fn seen_between(old: &Object, new: &Object) -> Option<Erasure> {
        let is_by_hand = |object: &Object| object.volume().is_some_and(|volume| volume.is_purged_by_hand);
        Erasure::of(
            Some(new).filter(|new| old.uid == new.uid && is_by_hand(new) && !is_by_hand(old))?,
            BY_HAND,
        )
    }
}
