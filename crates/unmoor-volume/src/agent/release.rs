//! The steps that give a device back.

use unmoor_api::{Reason, ReclaimPolicy};

use super::observed::stop;
use super::{DiskRecord, DiskStep, Ending, Kept, Next, Observed, Place, Storage};

/// `seen.record` is the one that the volume holds. Without one, nothing on the node is its own.
pub fn next(policy: ReclaimPolicy, seen: &Observed) -> Next {
    let Some(record) = &seen.record else { return Next::End(Ending::Released) };
    let is_foreign = seen.device().is_some_and(|device| {
        device.was_taken_over(record) || (record.is_raw() && !record.prepared && device.signature.is_none())
    });
    if let Some((name, user)) =
        seen.device().filter(|_| !is_foreign).and_then(|d| Some((&d.name, d.user.as_ref()?)))
    {
        return stop(
            Reason::DeviceBusy,
            format!("{name} is {user}; it is released when the kernel says that it is free"),
        );
    }
    let keep = |kept: Kept| match record.kept {
        Some(_) => Next::End(Ending::Released),
        None => Next::Take(DiskStep::Keep(DiskRecord { kept: Some(kept), ..record.clone() })),
    };
    // Storage that was never prepared has no data to keep or to wipe.
    let policy = if record.prepared { policy } else { ReclaimPolicy::Delete };
    let wiped = record.wiped.unwrap_or_default();
    let to_wipe = |total: u64| policy == ReclaimPolicy::Wipe && wiped < total;
    Next::Take(match &seen.storage {
        _ if seen.link.is_some() => DiskStep::Unlink,
        _ if is_foreign => DiskStep::Forget,
        Storage::Absent { .. } => DiskStep::Forget,
        Storage::Attached(_) if record.place == Place::File => DiskStep::Detach,
        _ if policy == ReclaimPolicy::Retain => return keep(Kept::Retained),
        Storage::Unreachable(_) | Storage::Unusable(_) if record.is_raw() && !record.prepared => {
            DiskStep::Forget
        }
        Storage::Unreachable(_) | Storage::Unusable(_) => return keep(Kept::NotErased),
        Storage::Detached { bytes } if to_wipe(*bytes) && record.place != Place::File => DiskStep::Attach,
        Storage::Detached { bytes } if to_wipe(*bytes) => DiskStep::Wipe { from: wiped, total: *bytes },
        Storage::Attached(device) if to_wipe(device.bytes) => {
            DiskStep::Wipe { from: wiped, total: device.bytes }
        }
        Storage::Attached(device) if record.is_raw() && device.signature.is_some() => {
            DiskStep::EraseSignatures
        }
        _ if record.is_raw() => DiskStep::Forget,
        _ => DiskStep::Remove,
    })
}
