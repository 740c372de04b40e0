//! The disk planner, over every combination of what it can observe.

mod releasing;

use serde_json::json;
use unmoor_api::{ReclaimPolicy, VolumeMode};

use super::*;

const OURS: &str = "ours";

fn devices() -> Vec<Device> {
    let signature = |uuid: &str| Some(Signature { kind: "ext4".into(), uuid: uuid.into() });
    let mut all = Vec::new();
    for signature in [None, signature(OURS), signature("theirs")] {
        for [used, shared, made_here] in (0..8).map(|bits| [1, 2, 4].map(|bit| bits & bit != 0)) {
            let (user, part_of) =
                (used.then(|| "mounted".into()), shared.then(|| Box::new(record(Place::File))));
            all.push(Device {
                name: "sda".into(),
                bytes: 8192,
                signature: signature.clone(),
                user,
                part_of,
                made_here,
                ..Device::default()
            });
        }
    }
    all
}

fn record(place: Place) -> DiskRecord {
    let (uuid, name, holder) = (OURS.into(), "v".into(), "uid".into());
    DiskRecord {
        uuid,
        name,
        holder,
        place,
        mode: VolumeMode::Filesystem,
        bytes: 8192,
        prepared: true,
        allocated: false,
        partition: None,
        releasing: false,
        wiped: None,
        kept: None,
    }
}

/// Each job with each observation.
fn cases() -> Vec<(Job, Observed, Next)> {
    let places = [
        (Source::File { bytes: 8192, allocated: false }, Place::File),
        (Source::Raw { path: "/dev/sda".into(), zero: false }, Place::Raw { identity: "wwid:1".into() }),
        (Source::Raw { path: "/dev/sda".into(), zero: true }, Place::Raw { identity: "wwid:1".into() }),
        (
            Source::Logical { group: "vg".into(), bytes: 8192 },
            Place::Logical { group: "vg".into(), name: "v".into(), identity: Some("lvm:1".into()) },
        ),
    ];
    let absent = [0, 1 << 20].map(|room| Storage::Absent { available: room, unpromised: room });
    let others = [
        Storage::Unreachable(String::new()),
        Storage::Unusable(String::new()),
        Storage::Detached { bytes: 8192 },
    ];
    let storages: Vec<Storage> =
        devices().into_iter().map(Storage::Attached).chain(absent).chain(others).collect();
    let mut cases = Vec::new();
    for ((source, place), mode) in
        places.iter().flat_map(|place| [(place, VolumeMode::Filesystem), (place, VolumeMode::Block)])
    {
        let format = (mode == VolumeMode::Filesystem).then(|| Format::of_class(&json!({})).unwrap());
        let origins =
            [Origin::New { format, reserved: false }, Origin::Existing, Origin::Adopted { unmarked: false }];
        let provide = origins.map(|origin| {
            DiskGoal::Provide(Provide { source: source.clone(), mode, origin, take_from: None })
        });
        let release =
            [ReclaimPolicy::Retain, ReclaimPolicy::Delete, ReclaimPolicy::Wipe].map(DiskGoal::Release);
        let records = [None, Some(false), Some(true)]
            .map(|prepared| Some(DiskRecord { mode, prepared: prepared?, ..record(place.clone()) }));
        for goal in provide.into_iter().chain(release) {
            let job = Job {
                name: "v".into(),
                uid: "uid".into(),
                uuid: OURS.into(),
                goal,
                mounts: Vec::new(),
                grow_to: None,
            };
            for (record, storage) in
                records.iter().flat_map(|record| storages.iter().map(move |storage| (record, storage)))
            {
                for link in [None, Some("sda".to_owned())] {
                    let seen = Observed {
                        record: record.clone(),
                        storage: storage.clone(),
                        link_path: String::new(),
                        link,
                        formatted: false,
                    };
                    cases.push((job.clone(), seen.clone(), next_step(&job, &seen)));
                }
            }
        }
    }
    // unmoor makes no raw device.
    cases.retain(|(job, seen, _)| {
        let is_raw = matches!(job.goal, DiskGoal::Provide(Provide { source: Source::Raw { .. }, .. }));
        !(is_raw && seen.device().is_some_and(|device| device.made_here))
    });
    cases
}

/// Checks `holds` of each case that leads to such a step, of which there must be some.
fn whenever(is_it: impl Fn(&DiskStep) -> bool, holds: impl Fn(&Job, &Observed) -> bool) {
    let cases: Vec<_> =
        cases().into_iter().filter(|(_, _, next)| matches!(next, Next::Take(step) if is_it(step))).collect();
    assert!(!cases.is_empty());
    for (job, seen, next) in cases {
        assert!(holds(&job, &seen), "{next:?} for {job:?} on {seen:?}");
    }
}

fn destroys(step: &DiskStep) -> bool {
    matches!(step, DiskStep::Format(_) | DiskStep::Wipe { .. } | DiskStep::EraseSignatures | DiskStep::Remove)
}

#[test]
fn only_new_storage_that_was_never_prepared_is_created_or_formatted() {
    whenever(
        |step| matches!(step, DiskStep::Create | DiskStep::Format(_)),
        |job, seen| {
            matches!(job.goal, DiskGoal::Provide(Provide { origin: Origin::New { .. }, .. }))
                && seen.record.as_ref().is_some_and(|record| !record.prepared)
        },
    );
}

#[test]
fn a_new_block_volume_is_finished_only_once_what_its_device_held_is_zeroed() {
    whenever(
        |step| matches!(step, DiskStep::Format(_)),
        |_, seen| {
            seen.record
                .as_ref()
                .is_some_and(|it| it.mode == VolumeMode::Filesystem || it.place == Place::File)
        },
    );
    let (job, mut seen, _) = cases()
        .into_iter()
        .find(|(job, _, next)| {
            matches!((&job.goal, next), (DiskGoal::Provide(_), Next::Take(DiskStep::Wipe { .. })))
        })
        .unwrap();
    seen.record.as_mut().unwrap().wiped = Some(4096);
    assert_eq!(next_step(&job, &seen), Next::Take(DiskStep::Wipe { from: 4096, total: 8192 }));
    seen.record.as_mut().unwrap().wiped = Some(8192);
    assert_eq!(next_step(&job, &seen), Next::Take(DiskStep::Format(None)));
    seen.formatted = true;
    let sealed = next_step(&job, &seen);
    assert!(
        matches!(sealed, Next::Take(DiskStep::Seal(DiskRecord { prepared: true, wiped: None, .. }))),
        "{sealed:?}"
    );
}

#[test]
fn a_disk_is_zeroed_for_a_new_volume_only_if_that_asks_for_it() {
    whenever(
        |step| matches!(step, DiskStep::Wipe { .. }),
        |job, _| {
            !matches!(job.goal, DiskGoal::Provide(Provide { source: Source::Raw { zero: false, .. }, .. }))
        },
    );
}

#[test]
fn nothing_is_touched_without_a_record() {
    whenever(|step| !matches!(step, DiskStep::Claim(_)), |_, seen| seen.record.is_some());
}

#[test]
fn a_device_in_use_is_neither_erased_nor_detached() {
    whenever(
        |step| destroys(step) || *step == DiskStep::Detach,
        |_, seen| seen.device().is_none_or(|d| d.user.is_none()),
    );
}

#[test]
fn data_is_destroyed_only_by_a_release_that_does_not_retain_it() {
    whenever(destroys, |job, seen| {
        !seen.record.as_ref().unwrap().prepared
            || matches!(job.goal, DiskGoal::Release(ReclaimPolicy::Delete | ReclaimPolicy::Wipe))
    });
}

#[test]
fn a_raw_device_with_a_foreign_file_system_is_never_erased() {
    whenever(destroys, |_, seen| {
        let record = seen.record.as_ref().unwrap();
        let is_foreign =
            seen.device().and_then(|d| d.signature.as_ref()).is_some_and(|found| found.uuid != OURS);
        !(record.is_raw() && is_foreign) || (record.mode == VolumeMode::Block && record.prepared)
    });
}

#[test]
fn a_device_is_claimed_as_blank_only_if_it_is() {
    whenever(
        |step| matches!(step, DiskStep::Claim(DiskRecord { prepared: false, .. })),
        |_, seen| {
            seen.device().is_none_or(|d| d.signature.is_none() && d.user.is_none() && d.part_of.is_none())
        },
    );
}

#[test]
fn a_link_leads_only_to_the_volumes_own_file_system_and_goes_before_the_device() {
    whenever(
        |step| *step == DiskStep::Link,
        |_, seen| {
            seen.record.as_ref().unwrap().mode == VolumeMode::Block
                || seen.device().unwrap().has_signature(OURS)
        },
    );
    whenever(
        |step| {
            matches!(step, DiskStep::Detach | DiskStep::Remove | DiskStep::Wipe { .. } | DiskStep::Keep(_))
        },
        |_, seen| seen.link.is_none(),
    );
}

#[test]
fn records_are_stored_as_released() {
    let stored = json!({
        "uuid": "ours", "name": "v", "holder": "uid", "mode": "Filesystem", "bytes": 8192, "prepared": true,
        "place": {"kind": "logical", "group": "vg", "name": "v", "identity": "lvm:1"}, "wiped": 4096, "kept": "NotErased",
    });
    let place = Place::Logical { group: "vg".into(), name: "v".into(), identity: Some("lvm:1".into()) };
    assert_eq!(json!(DiskRecord { wiped: Some(4096), kept: Some(Kept::NotErased), ..record(place) }), stored);
    let others = [Place::File, Place::Raw { identity: "wwid:1".into() }];
    assert_eq!(json!(others), json!([{"kind": "file"}, {"kind": "raw", "identity": "wwid:1"}]));
}

#[test]
fn features_are_switched_off_by_the_kernel_as_far_as_mkfs_knows_them() {
    let options = |file_system, kernel, mkfs| {
        Format { file_system, options: Vec::new() }.options_for(kernel, mkfs).join(" ")
    };
    assert_eq!(options(FileSystem::Xfs, (4, 18), (6, 1)), "-m bigtime=0 -m inobtcount=0 -i nrext64=0");
    assert_eq!(options(FileSystem::Xfs, (4, 18), (5, 0)), "");
    assert_eq!(options(FileSystem::Xfs, (6, 8), (6, 10)), "-i exchange=0 -n parent=0");
    assert_eq!(options(FileSystem::Ext4, (5, 14), (1, 47)), "-O ^orphan_file");
    assert_eq!(options(FileSystem::Ext4, (5, 15), (1, 47)), "");
}

#[test]
fn storage_is_extended_only_into_room_that_it_has_not_taken_already() {
    let step = |wanted, taken, room| {
        growth_step(&record(Place::File), wanted, Extent { device: 100, taken, room }).map_err(|it| it.reason)
    };
    assert_eq!(step(50, 100, 0), Ok(GrowthStep::Fill));
    assert_eq!(step(200, 100, 100), Ok(GrowthStep::Extend));
    assert_eq!(step(200, 100, 99), Err(unmoor_api::Reason::NoRoom));
    assert_eq!(step(200, 200, 0), Ok(GrowthStep::Extend));
}
