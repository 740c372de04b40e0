//! A marked volume that has a claim: it was restored, bound by hand, copied from a backup, or marked by 0.1.0.

use unmoor_api::TrashMark;
use unmoor_api::names::{KEEP_ANNOTATION, TRASH_FINALIZER};
use unmoor_core::{Action, Look, Object, Seen, View, trash_mark};

use super::{mark, origin, sharers, successor};

/// Under such a mark a patch to `Retain` changed nothing, so nobody can tell whether there was one.
pub const DELETED_BEFORE_MIGRATION: &str = "its claim was deleted while it was already Retain";

pub fn with_claim(object: &Object, claim: &Object, view: &View) -> Seen<Option<Action>> {
    if object.volume().is_none_or(|volume| volume.trash.is_none()) {
        return Ok(None);
    }
    let is_temporary = claim.claim().is_some_and(|claim| claim.is_temporary);
    let early = trash_mark::in_force(object).filter(|mark| is_early(mark, claim));
    Ok(match early {
        // It can have no cover, so it goes to the trash by the mark that it has.
        Some(_) if is_temporary => None,
        Some(mark) if claim.terminating && !claim.has_finalizer(TRASH_FINALIZER) => {
            let no_expiry = Some(DELETED_BEFORE_MIGRATION.to_owned());
            Some(mark::set(object, &TrashMark { claim_deleted: true, no_expiry, ..mark.clone() }))
        }
        _ if claim.terminating => None,
        _ if trash_mark::reservation(object).is_some() => successor::adopt(object, claim),
        _ if !gets_delete_back(object, claim, view)? => {
            Some(without_copied_keep(mark::remove(object), object))
        }
        _ => trash_mark::in_force(object)
            .filter(|_| claim.has_finalizer(TRASH_FINALIZER) && is_bound(object, claim))
            .map(|mark| without_copied_keep(mark::undo(object, mark), object)),
    })
}

/// A volume that was given to another claim than its mark names, which has gone or never came. Someone may have
/// seen it `Retain` and relied on that, so it never expires.
pub fn after_another_claim(object: &Object) -> Option<Action> {
    let (volume, was_reserved) = (object.volume()?, trash_mark::reservation(object).is_some());
    let mark = if was_reserved { trash_mark::own_mark(object) } else { trash_mark::in_force(object) }?;
    if volume.phase != "Released" || volume.claim_uid().is_empty() {
        return None;
    }
    let mut next = TrashMark { restored_to: None, deleted_at: None, reservation: None, ..mark.clone() };
    if was_reserved || mark.restored_to.as_deref() == Some(volume.claim_uid()) {
        next.claim.uid = volume.claim_uid().to_owned();
        next.no_expiry
            .get_or_insert("the claim that it was restored to went before it was covered".to_owned());
    } else {
        next.reclaim_policy = "Retain".to_owned();
    }
    Some(mark::set(object, &next))
}

/// Whether, by the two objects alone, a volume is to get `Delete` back under this claim.
pub fn awaits_policy(object: &Object, claim: &Object) -> bool {
    let (Some(volume), Some(mark)) = (object.volume(), trash_mark::in_force(object)) else { return false };
    let is_kept = object.keep.is_some() && !volume.is_kept_for_claim;
    if is_kept || mark.given_up || claim.claim().is_none_or(|claim| claim.is_temporary) {
        return false;
    }
    let was_restored = successor::is_restored_from(claim, object);
    mark.restored_to.as_deref() == Some(&claim.uid)
        || (is_early(mark, claim)
            && claim.keep.is_none()
            && !origin::seems_a_copy(object, &mark.claim.uid, was_restored))
}

/// Not if erasing it would cost another volume its data.
pub fn gets_delete_back(object: &Object, claim: &Object, view: &View) -> Seen<bool> {
    Ok(awaits_policy(object, claim) && sharers(object, view, Look::Live)?.is_empty())
}

/// A provisioner erases a `Delete` volume by its phase alone, which is still Released for a moment after a restore.
fn is_bound(object: &Object, claim: &Object) -> bool {
    object.volume().is_some_and(|volume| volume.phase == "Bound")
        && claim.claim().is_some_and(|claim| claim.is_bound)
}

/// 0.1.0 made the mark while this claim was alive.
fn is_early(mark: &TrashMark, claim: &Object) -> bool {
    !mark.claim_deleted && mark.claim.uid == *claim.uid
}

/// A restored claim has its `keep` again, and speaks for itself.
fn without_copied_keep(patch: Action, object: &Object) -> Action {
    let is_copied = object.volume().is_some_and(|volume| volume.is_kept_for_claim);
    let is_restored = trash_mark::own_mark(object).is_some_and(|mark| mark.restored_to.is_some());
    if is_copied && is_restored { patch.and_annotate(KEEP_ANNOTATION, None) } else { patch }
}
