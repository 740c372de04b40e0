//! A volume in the trash, and until when it stays.

use jiff::Timestamp;
use unmoor_api::names::KEEP_ANNOTATION;
use unmoor_api::{TrashMark, marks, parse_duration};
use unmoor_core::{Object, Seen, View, VolumeFacts, trash_mark};

use super::{class, origin};

/// A volume that the trash set to `Retain`, and that the claim in its mark has released.
pub struct Trashed<'a> {
    pub object: &'a Object,
    pub volume: &'a VolumeFacts,
    pub(super) mark: &'a TrashMark,
}

impl<'a> Trashed<'a> {
    pub fn of(object: &'a Object) -> Option<Trashed<'a>> {
        let volume = object.volume().filter(|volume| volume.phase == "Released" && !object.terminating)?;
        let is_its = |mark: &&TrashMark| mark.claim.uid == volume.claim_uid() && mark.restored_to.is_none();
        let is_own =
            |mark: &&TrashMark| mark.claim_deleted || !origin::seems_a_copy(object, &mark.claim.uid, false);
        Some(Trashed { object, volume, mark: trash_mark::in_force(object).filter(is_its).filter(is_own)? })
    }

    /// `None` until the operator has started the clock, and if there never was a readable duration.
    pub fn expires(&self) -> Option<Timestamp> {
        let span = parse_duration(self.mark.delete_after.as_deref()?)?;
        Some(self.mark.deleted_at?.saturating_add(span).unwrap_or(Timestamp::MAX))
    }

    /// Why not even a person may purge it.
    pub(super) fn keep_mark(&self) -> Option<String> {
        // 0.1.0 saved a claim's labels, and did not copy its `keep` to the volume.
        let saved = self.mark.claim.labels.get(KEEP_ANNOTATION).filter(|_| !self.mark.claim_deleted);
        let of_claim = saved
            .filter(|value| marks::is_on(value))
            .map(|_| format!("its claim was marked {KEEP_ANNOTATION}"));
        self.object.keep_mark().map(|mark| format!("it is {mark}")).or(of_claim)
    }

    /// Why the volume does not expire, whatever the time.
    pub fn reprieve(&self, view: &View) -> Seen<Option<String>> {
        if let Some(cause) = self.mark.no_expiry.clone().or_else(|| self.keep_mark()) {
            return Ok(Some(cause));
        }
        let unknown = || "its class never had a duration that could be read".to_owned();
        Ok(match class::time_of(self.volume, view)? {
            Some(given) => class::complaint(&given).map(|complaint| format!("on its class, {complaint}")),
            None => self.mark.delete_after.is_none().then(unknown),
        })
    }
}
