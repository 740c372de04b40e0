//! The steps that lead to a usable device.

use unmoor_api::{ReadyDevice, Reason, VolumeMode, readable_size};

use super::observed::stop;
use super::{
    Device, DiskRecord, DiskStep, Ending, FileSystem, Format, Job, Next, Observed, Origin, Place, Provide,
    Source, Storage,
};

pub fn next(job: &Job, wish: &Provide, seen: &Observed) -> Next {
    let next = match (&seen.record, &wish.origin) {
        (None, _) => claim(job, wish, seen),
        (Some(record), _) if record.holder != job.uid => take_over(job, wish, record),
        (Some(record), _) if record.prepared => serve(record, seen),
        (Some(record), Origin::New { format, .. }) => prepare(record, &wish.source, format, seen),
        (Some(_), _) => {
            stop(Reason::DataMissing, format!("the storage {} was never prepared, and has no data", job.uuid))
        }
    };
    // A link must not outlast the proof that it leads to this volume's data.
    let is_ours = seen.record.as_ref().is_some_and(|record| record.holder == job.uid);
    match next {
        Next::End(Ending::Stopped(_)) if is_ours && seen.link.is_some() => Next::Take(DiskStep::Unlink),
        next => next,
    }
}

/// Decides whether storage that has no record may become this volume's. Nothing has been touched yet.
fn claim(job: &Job, wish: &Provide, seen: &Observed) -> Next {
    let place = |identity: Option<&String>| match &wish.source {
        Source::File { .. } => Place::File,
        Source::Raw { .. } => Place::Raw { identity: identity.cloned().unwrap_or_default() },
        Source::Logical { group, .. } => {
            Place::Logical { group: group.clone(), name: job.name.clone(), identity: identity.cloned() }
        }
    };
    let allocated = matches!(wish.source, Source::File { allocated: true, .. });
    let take = |place: Place, bytes: u64, prepared: bool| {
        let (uuid, name, holder) = (job.uuid.clone(), job.name.clone(), job.uid.clone());
        Next::Take(DiskStep::Claim(DiskRecord {
            uuid,
            name,
            holder,
            place,
            mode: wish.mode,
            bytes,
            prepared,
            allocated,
            partition: seen.device().and_then(|device| device.partition.clone()),
            releasing: false,
            wiped: None,
            kept: None,
        }))
    };
    match (&seen.storage, &wish.origin, &wish.source) {
        (Storage::Unreachable(why), ..) => stop(Reason::DeviceMissing, why),
        (Storage::Unusable(why), ..) => stop(Reason::DeviceRefused, why),
        (
            Storage::Absent { available, unpromised },
            Origin::New { reserved, .. },
            Source::File { bytes, .. } | Source::Logical { bytes, .. },
        ) => no_room(*bytes, if *reserved || allocated { *unpromised } else { *available })
            .unwrap_or_else(|| take(place(None), *bytes, false)),
        (Storage::Absent { .. }, ..) => {
            stop(Reason::DataMissing, format!("the data {} is not on this node", job.uuid))
        }
        // With its record lost, storage that unmoor made may hold anything.
        (Storage::Detached { bytes }, ..) => take(place(None), *bytes, true),
        (Storage::Attached(device), origin, source) => match objection(job, wish, device) {
            Some(why) => stop(Reason::DeviceRefused, why),
            None => {
                let is_blank = matches!((origin, source), (Origin::New { .. }, Source::Raw { .. }))
                    && device.signature.is_none();
                take(place(Some(&device.identity)), device.bytes, !is_blank)
            }
        },
    }
}

fn objection(job: &Job, wish: &Provide, device: &Device) -> Option<String> {
    let (name, uuid) = (&device.name, &job.uuid);
    if let Some(other) = &device.part_of {
        let advice = if other.kept.is_some() {
            format!("; to have it, set spec.adopt.uuid to {}", other.uuid)
        } else {
            String::new()
        };
        return Some(format!("{name} holds the data of LocalVolume {}{advice}", other.name));
    }
    let is_named =
        wish.mode == VolumeMode::Block && device.identity == format!("lvm:{}", uuid.replace('-', ""));
    // Nothing on such a device can tell whose it is.
    let is_taken_on_trust =
        matches!((&wish.origin, &wish.source), (Origin::Adopted { unmarked: true }, Source::Raw { .. }))
            && wish.mode == VolumeMode::Block
            && device.signature.is_none();
    let is_that_data = device.made_here || device.has_signature(uuid) || is_named || is_taken_on_trust;
    let found =
        device.signature.as_ref().map_or("no signature".to_owned(), |found| match found.uuid.as_str() {
            "" => format!("a signature ({})", found.kind),
            uuid => format!("a signature ({}, UUID {uuid})", found.kind),
        });
    let is_usable = wish.mode == VolumeMode::Block
        || device.made_here
        || device.signature.as_ref().is_some_and(|found| FileSystem::named(&found.kind).is_some());
    match (&wish.origin, &wish.source) {
        _ if is_that_data && !is_usable => {
            Some(format!("{name} has {found}, which is neither ext4 nor xfs; use mode: Block"))
        }
        (Origin::Existing | Origin::New { .. }, _) if is_that_data => None,
        (Origin::Existing | Origin::Adopted { .. }, _) if !is_that_data => {
            Some(format!("{name} has {found}, and not the data {uuid}"))
        }
        (Origin::New { .. }, Source::Logical { group, .. }) => Some(format!(
            "the logical volume {group}/{} exists, and unmoor did not make it for this object; use another name, or spec.adopt",
            job.name
        )),
        (Origin::New { .. }, _) if device.signature.is_some() => {
            Some(format!("{name} has {found}; erase it with wipefs, or take it over with spec.adopt"))
        }
        _ => device.user.as_ref().map(|user| format!("{name} is {user}")),
    }
}

fn no_room(bytes: u64, room: u64) -> Option<Next> {
    let message =
        || format!("there is room for {}, and not for {}", readable_size(room), readable_size(bytes));
    (bytes > room).then(|| stop(Reason::NoRoom, message()))
}

fn take_over(job: &Job, wish: &Provide, record: &DiskRecord) -> Next {
    let (same_source, source) = match &record.place {
        Place::File => (matches!(wish.source, Source::File { .. }), "sparseLoopDevice"),
        Place::Raw { .. } => (matches!(wish.source, Source::Raw { .. }), "rawBlockDevice"),
        Place::Logical { .. } => (matches!(wish.source, Source::Logical { .. }), "lvmLogicalVolume"),
    };
    if wish.take_from.as_ref() != Some(&record.holder) {
        stop(
            Reason::DeviceRefused,
            format!("the data {} belongs to LocalVolume {}", record.uuid, record.name),
        )
    } else if !same_source || record.mode != wish.mode {
        stop(
            Reason::DeviceRefused,
            format!("the data {} needs {source} and mode {:?}", record.uuid, record.mode),
        )
    } else {
        Next::Take(DiskStep::Claim(DiskRecord {
            name: job.name.clone(),
            holder: job.uid.clone(),
            kept: None,
            releasing: false,
            ..record.clone()
        }))
    }
}

fn prepare(record: &DiskRecord, source: &Source, format: &Option<Format>, seen: &Observed) -> Next {
    let device = match &seen.storage {
        _ if seen.link.is_some() => return Next::Take(DiskStep::Unlink),
        Storage::Unreachable(why) => return stop(Reason::DeviceMissing, why),
        Storage::Unusable(why) => return stop(Reason::DeviceRefused, why),
        Storage::Absent { available, .. } => {
            return no_room(record.bytes, *available).unwrap_or(Next::Take(DiskStep::Create));
        }
        // A crash came between making the file and giving it its size.
        Storage::Detached { bytes } if *bytes < record.bytes => return Next::Take(DiskStep::Create),
        Storage::Detached { .. } => return Next::Take(DiskStep::Attach),
        Storage::Attached(device) if device.lost_its_file => return Next::Take(DiskStep::Detach),
        Storage::Attached(device) => device,
    };
    if seen.formatted && format.is_some() && !device.has_signature(&record.uuid) {
        let message = format!(
            "mkfs left no file system with the UUID {} on {}; check mkfsOptions",
            record.uuid, device.name
        );
        stop(Reason::InvalidClass, message)
    } else if seen.formatted {
        Next::Take(DiskStep::Seal(DiskRecord {
            prepared: true,
            bytes: device.bytes,
            wiped: None,
            ..record.clone()
        }))
    } else if device.was_taken_over(record) {
        Next::Take(DiskStep::Forget)
    } else if let Some(user) = &device.user {
        stop(Reason::DeviceBusy, format!("{} is {user}", device.name))
    } else if let Some(from) = left_to_zero(record, device) {
        // A disk may hold data that has no signature, and that someone wants.
        Next::Take(match source {
            Source::Raw { zero: false, .. } => DiskStep::CheckZeros { from, total: device.bytes },
            _ => DiskStep::Wipe { from, total: device.bytes },
        })
    } else {
        Next::Take(DiskStep::Format(format.clone()))
    }
}

/// A file system hides what its device held before, and a new file holds nothing. Block mode shows every byte.
fn left_to_zero(record: &DiskRecord, device: &Device) -> Option<u64> {
    let is_exposed = record.mode == VolumeMode::Block && record.place != Place::File;
    Some(record.wiped.unwrap_or_default()).filter(|from| is_exposed && *from < device.bytes)
}

/// For storage that may have data. Nothing here writes to it.
fn serve(record: &DiskRecord, seen: &Observed) -> Next {
    let missing = |what: &str| stop(Reason::DataMissing, format!("{what}; it will not be formatted again"));
    let device = match &seen.storage {
        _ if record.wiped.is_some() => return missing("the data has been partly wiped"),
        Storage::Unreachable(why) => return stop(Reason::DeviceMissing, why),
        Storage::Unusable(why) => return stop(Reason::DeviceRefused, why),
        Storage::Absent { .. } | Storage::Attached(Device { lost_its_file: true, .. }) => {
            return missing("the volume's file or logical volume has been removed");
        }
        Storage::Detached { .. } => return Next::Take(DiskStep::Attach),
        Storage::Attached(device) => device,
    };
    let found = device.signature.as_ref().filter(|signature| signature.uuid == record.uuid);
    let fs_type = match (record.mode, found.and_then(|signature| FileSystem::named(&signature.kind))) {
        (VolumeMode::Block, _) => "",
        (VolumeMode::Filesystem, Some(file_system)) => file_system.name(),
        // The kubelet would format a device that looks blank.
        (VolumeMode::Filesystem, None) => {
            return missing(&format!(
                "{} has no ext4 or xfs file system with the UUID {}",
                device.name, record.uuid
            ));
        }
    };
    if seen.link.as_ref() != Some(&device.name) {
        return Next::Take(DiskStep::Link);
    }
    Next::End(Ending::Ready(ReadyDevice {
        uuid: record.uuid.clone(),
        path: seen.link_path.clone(),
        name: device.name.clone(),
        bytes: device.bytes as i64,
        fs_type: fs_type.to_owned(),
        growth: None,
    }))
}
