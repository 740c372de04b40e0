use std::fs;
use std::process::Command;

use unmoor_sandbox::{Scratch, Tier};

use crate::support::{attached_under, output};

#[test]
fn dropping_it_releases_its_own_devices_and_mounts_and_no_others() {
    if !Tier::Devices.available() {
        return;
    }
    let (scratch, other) = (Scratch::new().unwrap(), Scratch::new().unwrap());
    let others_disk = other.disk("disk", 1 << 20).unwrap();
    assert!(scratch.disk("../outside", 1 << 20).is_err());

    let small = scratch.mount_tmpfs("small disk", 1 << 20).unwrap();
    let full = fs::write(small.join("big"), vec![1; 2 << 20]).unwrap_err();
    assert_eq!(full.kind(), std::io::ErrorKind::StorageFull);
    let mut disks = ["mounted", "small disk/deleted"].map(|name| scratch.disk(name, 16 << 20).unwrap());
    fs::remove_file(small.join("deleted")).unwrap();
    let point = scratch.path().join("point");
    fs::create_dir(&point).unwrap();
    output(Command::new("mkfs.ext4").arg(&disks[0]));
    output(Command::new("mount").arg(&disks[0]).arg(&point));
    disks.sort();
    assert_eq!(scratch.loops(), disks);

    let path = scratch.path().to_owned();
    drop(scratch);
    assert_eq!(attached_under(&path), 0);
    assert!(!path.exists());
    assert_eq!(other.loops(), [others_disk]);
}
