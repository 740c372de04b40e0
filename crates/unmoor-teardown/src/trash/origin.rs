//! Tells a volume from a copy of it that a backup has brought, whose original still has the disk.

use unmoor_api::names::ORIGIN_ANNOTATION;
use unmoor_core::{Action, Object, trash_mark};

/// 0.1.0 made a mark its own for any claim, also on a copy from a backup and after a binding by hand. Provisioners
/// name a volume after the UID of its first claim.
pub fn seems_a_copy(object: &Object, claim_uid: &str, was_restored: bool) -> bool {
    let first_claim = object.name().strip_prefix("pvc-").filter(|uid| uid.len() == claim_uid.len());
    object.label("velero.io/restore-name").is_some()
        || (first_claim.is_some_and(|uid| uid != claim_uid) && !was_restored)
}

fn may_be_a_copy(object: &Object) -> bool {
    let Some(volume) = object.volume() else { return false };
    let is_vouched_for = match volume.origin.as_deref() {
        Some(origin) if origin != wording(object, false) => return true,
        Some(_) => true,
        // Kubernetes would have erased it with its claim.
        None => trash_mark::in_force(object).is_some_and(|mark| mark.claim_deleted && !mark.on_purpose),
    };
    let has_foreign_mark = volume.trash.is_some() && trash_mark::own_mark(object).is_none();
    let has_lost_its_claim =
        volume.claim_uid().is_empty() && object.name().starts_with("pvc-") && !is_vouched_for;
    has_foreign_mark || has_lost_its_claim || seems_a_copy(object, volume.claim_uid(), is_vouched_for)
}

fn wording(object: &Object, is_copy: bool) -> String {
    format!("{}:{}", object.uid, if is_copy { "copy" } else { "original" })
}

/// Has a write keep the verdict, before it replaces the claim and the mark that this rests on.
pub fn noted(write: Action, object: &Object) -> Action {
    write.and_annotate(ORIGIN_ANNOTATION, wording(object, may_be_a_copy(object)).as_str())
}

pub fn doubt(object: &Object) -> Option<String> {
    let cause = "it was made for another claim or cluster, so it may be a copy from a backup, whose original still has the disk";
    may_be_a_copy(object).then(|| cause.to_owned())
}

/// Why not even a person's word hands this volume to a provisioner.
pub fn why_not_erasable(object: &Object) -> Option<String> {
    let is_by_hand = object.volume().is_some_and(|volume| !volume.is_provisioned);
    doubt(object).or_else(|| is_by_hand.then(|| "no provisioner made it, so none would erase it".to_owned()))
}
