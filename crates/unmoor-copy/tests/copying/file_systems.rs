//! What only a file system of the test's own can show. Mounting one takes root.

use std::os::unix::fs::{FileExt, MetadataExt};
use std::process::Command;

use crate::random_tree::grow;
use crate::support::*;

pub struct Mount(PathBuf);

impl Mount {
    pub fn new(scratch: &Scratch, point: &str, options: &[&str], what: impl AsRef<Path>) -> Option<Mount> {
        let point = scratch.at(point);
        fs::create_dir_all(&point).unwrap();
        succeeds(Command::new("mount").args(options).arg(what.as_ref()).arg(&point)).then(|| Mount(point))
    }

    /// Formats the file `image`, and mounts it at `disk`.
    fn disk(scratch: &Scratch, kind: &str) -> Option<Mount> {
        fs::File::create(scratch.at("image")).unwrap().set_len(320 << 20).unwrap();
        succeeds(Command::new(format!("mkfs.{kind}")).arg("-q").arg(scratch.at("image"))).then_some(())?;
        Mount::new(scratch, "disk", &["-o", "loop"], scratch.at("image"))
    }
}

impl Drop for Mount {
    fn drop(&mut self) {
        let _ = Command::new("umount").arg("--lazy").arg(&self.0).status();
    }
}

fn succeeds(command: &mut Command) -> bool {
    let result = command.output();
    let succeeded = result.as_ref().is_ok_and(|output| output.status.success());
    if !succeeded {
        skip(&format!("{command:?} failed: {:?}", result.map(|output| String::from_utf8(output.stderr))));
    }
    succeeded
}

#[test]
fn a_full_disk_names_the_file_and_leaves_the_old_one() {
    let scratch = Scratch::new();
    let Some(_mount) = Mount::new(&scratch, "small", &["-t", "tmpfs", "-o", "size=1m"], "tmpfs") else {
        return;
    };
    scratch.write("small/file", "old");
    scratch.write("source/file", vec![1; 2 << 20]);
    for source in ["source/file", "source/."] {
        scratch.assert_failed(scratch.copy(source, "small"), "small/file", "NoSpace");
        assert_eq!((scratch.list("small"), scratch.read("small/file")), (vec!["file".into()], "old".into()));
    }
}

#[test]
fn a_copy_into_itself_is_seen_through_a_bind_mount() {
    let scratch = Scratch::with(&["tree/inner/file"]);
    let Some(_mount) = Mount::new(&scratch, "alias", &["--bind"], scratch.at("tree/inner")) else { return };
    scratch.assert_failed(scratch.copy("tree", "alias"), "tree/inner", "IntoItself");
    assert_eq!(scratch.list("tree"), ["inner", "inner/file"]);
}

/// As on NFS 3, files are synced one by one, holes cannot be asked for and there are no extended attributes.
#[test]
fn a_plain_file_system_gets_all_that_it_can_hold() {
    let scratch = Scratch::new();
    let Some(_mount) = Mount::new(&scratch, "plain", &["-t", "ramfs"], "ramfs") else { return };
    let file = fs::File::create(scratch.at("plain/sparse")).unwrap();
    file.write_all_at(b"end", LARGE as u64).unwrap();
    scratch.copy("plain/sparse", "sparse").unwrap();
    assert!(scratch.stat("sparse").blocks() * 512 <= 4 << 20);
    assert!(fs::read(scratch.at("sparse")).unwrap() == fs::read(scratch.at("plain/sparse")).unwrap());

    grow(&scratch.at("plain/source"), 30);
    scratch.copy("plain/source", "plain/copy").unwrap();
    // Reading fills the holes of a ramfs, and the source has been read.
    describe(&scratch.at("plain/copy"));
    assert_same(&scratch.at("plain/source"), &scratch.at("plain/copy"));

    scratch.write("guarded", "text");
    scratch.chmod("guarded", 0o600);
    let acl = crate::random_tree::acl(7);
    rustix::fs::setxattr(
        scratch.at("guarded"),
        "system.posix_acl_access",
        &acl,
        rustix::fs::XattrFlags::empty(),
    )
    .unwrap();
    assert_eq!(scratch.copy("guarded", "plain").unwrap().attributes_not_kept, 1);
    assert_eq!(scratch.stat("plain/guarded").mode() & 0o777, 0o700);
}

#[test]
fn a_reflink_takes_no_room() {
    let scratch = Scratch::new();
    let Some(_mount) = Mount::disk(&scratch, "xfs") else { return };
    scratch.write("disk/large", vec![1; LARGE]);
    let free = || rustix::fs::statvfs(scratch.at("disk")).map(|about| about.f_bfree * about.f_bsize).unwrap();
    let before = free();
    scratch.copy("disk/large", "disk/copy").unwrap();
    assert!(before.saturating_sub(free()) < 1 << 20);
    assert_same(&scratch.at("disk/large"), &scratch.at("disk/copy"));
}

/// Mounts at `recovered` what the disk would hold if the power failed now.
fn after_power_loss(scratch: &Scratch, check: impl FnOnce()) {
    run(Command::new("cp").args([scratch.at("image"), scratch.at("lost")]));
    let _mount = Mount::new(scratch, "recovered", &["-o", "loop"], scratch.at("lost")).unwrap();
    check();
    fs::remove_file(scratch.at("lost")).unwrap();
}

#[test]
fn a_power_loss_leaves_each_file_old_or_whole() {
    // More than one batch, so that some are replaced and some are not.
    const FILES: usize = 8300;
    let scratch = Scratch::new();
    let Some(_mount) = Mount::disk(&scratch, "ext4") else { return };
    for number in 0..FILES {
        scratch.write(&format!("source/{number}"), "new");
        if number % 2 == 0 {
            scratch.write(&format!("disk/copy/{number}"), "old");
        }
    }
    rustix::fs::syncfs(fs::File::open(scratch.at("disk")).unwrap()).unwrap();
    let lose_power = || {
        // The worst moment: this commits the journal, and so every name, but no other file's data.
        fs::File::create(scratch.at("disk/bystander")).unwrap().sync_all().unwrap();
        after_power_loss(&scratch, || {
            let read = |number| fs::read_to_string(scratch.at(&format!("recovered/copy/{number}"))).ok();
            let found: Vec<Option<String>> = (0..FILES).map(read).collect();
            for (number, text) in found.iter().map(Option::as_deref).enumerate() {
                assert!(
                    [Some("new"), (number % 2 == 0).then_some("old")].contains(&text),
                    "{number}: {text:?}"
                );
            }
            assert!(found.contains(&Some("new".into())));
        });
    };
    let request = scratch.request("source/.", "disk/copy");
    copy_with_gate(&request, |progress| progress.phase == Phase::Syncing, lose_power).unwrap();
}

#[test]
fn a_power_loss_after_success_loses_nothing() {
    let scratch = Scratch::with(&["source/inner/file"]);
    let Some(_mount) = Mount::disk(&scratch, "ext4") else { return };
    for (source, path) in [("source", "new/parents/tree"), ("source/inner/file", "other/parents/file")] {
        scratch.copy(source, &format!("disk/{path}")).unwrap();
        after_power_loss(&scratch, || {
            assert_same(&scratch.at(source), &scratch.at(&format!("recovered/{path}")))
        });
    }
}
