//! The whole course of a release, on each sort of storage.

use ReclaimPolicy::{Delete, Retain, Wipe};

use super::*;

fn raw() -> DiskRecord {
    record(Place::Raw { identity: "wwid:1".into() })
}

fn logical() -> DiskRecord {
    record(Place::Logical { group: "vg".into(), name: "v".into(), identity: None })
}

fn unprepared(record: DiskRecord) -> DiskRecord {
    DiskRecord { prepared: false, ..record }
}

fn attached(uuid: Option<&str>, user: Option<&str>) -> Storage {
    let signature = uuid.map(|uuid| Signature { kind: "ext4".into(), uuid: uuid.into() });
    Storage::Attached(Device { bytes: 8192, signature, user: user.map(String::from), ..Device::default() })
}

/// The steps after the first, which takes the link away.
fn course(record: DiskRecord, storage: Storage, policy: ReclaimPolicy) -> String {
    let link = Some("sda".to_owned());
    let mut seen =
        Observed { record: Some(record), storage, link_path: String::new(), link, formatted: false };
    let mut steps = Vec::new();
    while let Next::Take(step) = release::next(policy, &seen)
        && steps.len() < 10
    {
        steps.push(step.name());
        match step {
            DiskStep::Unlink => seen.link = None,
            DiskStep::Detach => seen.storage = Storage::Detached { bytes: 8192 },
            DiskStep::Attach => seen.storage = attached(Some(OURS), None),
            DiskStep::Wipe { total, .. } => {
                seen.record.as_mut().unwrap().wiped = Some(total);
                if let Storage::Attached(device) = &mut seen.storage {
                    device.signature = None;
                }
            }
            DiskStep::EraseSignatures => seen.storage = attached(None, None),
            DiskStep::Remove => seen.storage = Storage::Absent { available: 0, unpromised: 0 },
            DiskStep::Keep(record) => seen.record = Some(record),
            DiskStep::Forget => seen.record = None,
            other => panic!("{other:?} is no part of a release"),
        }
    }
    assert_eq!((steps[0], release::next(policy, &seen)), ("unlink", Next::End(Ending::Released)));
    steps[1..].join(" ")
}

#[test]
fn each_policy_does_what_it_says_and_no_more() {
    let (ours, inactive) = (attached(Some(OURS), None), Storage::Detached { bytes: 8192 });
    for (record, storage, courses) in [
        (record(Place::File), &ours, ["detach keep", "detach remove forget", "detach wipe remove forget"]),
        (logical(), &ours, ["keep", "remove forget", "wipe remove forget"]),
        (logical(), &inactive, ["keep", "remove forget", "attach wipe remove forget"]),
        (raw(), &ours, ["keep", "erase-signatures forget", "wipe forget"]),
        (raw(), &attached(None, None), ["keep", "forget", "wipe forget"]),
    ] {
        assert_eq!(
            [Retain, Delete, Wipe].map(|policy| course(record.clone(), storage.clone(), policy)),
            courses
        );
    }
}

#[test]
fn no_policy_touches_what_is_out_of_reach_gone_or_anothers() {
    let away = Storage::Unreachable(String::new());
    for (record, storage, expected) in [
        (raw(), attached(Some("theirs"), Some("mounted")), "forget"),
        (unprepared(raw()), attached(None, Some("mounted")), "forget"),
        (record(Place::File), Storage::Absent { available: 0, unpromised: 0 }, "forget"),
        (unprepared(raw()), away.clone(), "forget"),
        (raw(), away.clone(), "keep"),
        (unprepared(logical()), away, "keep"),
    ] {
        for policy in [Retain, Delete, Wipe] {
            assert_eq!(course(record.clone(), storage.clone(), policy), expected, "{record:?} {policy:?}");
        }
    }
}
