//! Reads the trash's mark on a volume.

use unmoor_api::{Reservation, TrashMark};

use crate::object::Object;

/// The mark that was made for this very object. A copy from a backup has another UID.
pub fn own_mark(object: &Object) -> Option<&TrashMark> {
    object.volume()?.trash.as_deref().filter(|mark| *mark.volume_uid == *object.uid)
}

/// The mark of a volume that is `Retain` only because the trash made it so.
pub fn in_force(object: &Object) -> Option<&TrashMark> {
    own_mark(object)
        .filter(|mark| !mark.was_retained() && object.volume().is_some_and(|volume| volume.retained))
}

/// Whether the trash holds a volume. Admission refuses to delete such a one.
pub fn covers(object: &Object) -> bool {
    in_force(object).is_some()
}

/// The reservation that a restore made, if nobody has named another claim since.
pub fn reservation(object: &Object) -> Option<&Reservation> {
    let volume = object.volume().filter(|volume| volume.retained)?;
    own_mark(object)?.reservation.as_ref().filter(|reserved| reserved.claim == volume.claim_id())
}
