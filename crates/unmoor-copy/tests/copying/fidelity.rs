//! What a copy keeps.

use std::os::unix::fs::MetadataExt;
use std::process::Command;
use std::time::{Duration, SystemTime};

use rustix::fs::{Mode, OFlags, XattrFlags, mkdirat, open, openat};

use crate::random_tree::{acl, grow};
use crate::support::*;

fn compare_with_cp(from: &Scratch, to: &Scratch, seed: u64) {
    println!("seed {seed}");
    let [source, ours, theirs] = [from.at("source"), to.at("ours"), to.at("theirs")];
    grow(&source, seed);
    let before = describe(&source);
    run(Command::new("cp").arg("-a").args([&source, &theirs]));
    let done = copy(&Request::new(&source, &ours)).unwrap();
    assert_same(&theirs, &ours);
    assert_eq!((done.files, done.bytes), (done.total_files, done.total_bytes));

    copy(&Request::new(source.join("."), &ours)).unwrap();
    assert_same(&theirs, &ours);
    assert_eq!(describe(&source), before);
}

#[test]
fn random_trees_come_out_as_cp_makes_them() {
    for seed in 0..6 {
        let scratch = Scratch::new();
        compare_with_cp(&scratch, &scratch, seed);
    }
}

#[test]
fn so_they_do_for_an_ordinary_user() {
    for seed in 6..9 {
        as_nobody(|| compare_with_cp(&Scratch::new(), &Scratch::new(), seed));
    }
}

#[test]
fn so_they_do_from_one_file_system_to_another() {
    compare_with_cp(&Scratch::new(), &Scratch::under(std::env::temp_dir()), 9);
}

#[test]
fn the_acl_of_the_directory_above_is_not_inherited() {
    let scratch = Scratch::with(&["source/inner/file", "shared/"]);
    if rustix::fs::setxattr(scratch.at("shared"), "system.posix_acl_default", &acl(7), XattrFlags::empty())
        .is_err()
    {
        return skip("the file system has no ACLs");
    }
    scratch.copy("source", "shared").unwrap();
    assert_same(&scratch.at("source"), &scratch.at("shared/source"));
    scratch.copy("source/inner/file", "shared").unwrap();
    assert_same(&scratch.at("source/inner/file"), &scratch.at("shared/file"));
}

#[test]
fn access_times_are_kept_at_both_ends() {
    let scratch = Scratch::with(&["source/inner/file"]);
    let (paths, long_ago) = (["", "inner", "inner/file"], SystemTime::UNIX_EPOCH + Duration::from_secs(1000));
    for path in paths {
        let file = fs::File::open(scratch.at("source").join(path)).unwrap();
        file.set_times(fs::FileTimes::new().set_accessed(long_ago)).unwrap();
    }
    scratch.copy("source", "copy").unwrap();
    for path in paths.iter().flat_map(|path| [format!("source/{path}"), format!("copy/{path}")]) {
        assert_eq!(scratch.stat(&path).accessed().unwrap(), long_ago, "{path}");
    }
}

#[test]
fn a_program_whose_owner_cannot_be_kept_loses_its_set_id_bits() {
    if !is_root() {
        return skip("only root can make another user's file");
    }
    let scratch = Scratch::with(&["program", "out/"]);
    scratch.chmod("program", 0o6755);
    scratch.chmod("out", 0o777);
    assert_eq!(as_nobody(|| scratch.copy("program", "out")).unwrap().attributes_not_kept, 1);
    assert_eq!(scratch.stat("out/program").mode() & 0o7777, 0o755);
}

#[test]
fn a_link_from_outside_the_tree_adds_none_to_the_copy() {
    let scratch = Scratch::with(&["source/file"]);
    fs::hard_link(scratch.at("source/file"), scratch.at("elsewhere")).unwrap();
    scratch.copy("source", "copy").unwrap();
    assert_eq!((scratch.list("copy"), scratch.stat("copy/file").nlink()), (vec!["file".into()], 1));
}

#[test]
fn a_tree_deeper_than_any_path_needs_few_descriptors() {
    const DEPTH: usize = 2500;
    let scratch = Scratch::with(&["source/"]);
    let top = |name| open(scratch.at(name), OFlags::CLOEXEC, Mode::empty()).unwrap();
    let below = |fd: &_| openat(fd, "down", OFlags::CLOEXEC, Mode::empty());
    (0..DEPTH).fold(top("source"), |fd, _| {
        rustix::fs::symlinkat("anywhere", &fd, "link").unwrap();
        mkdirat(&fd, "down", Mode::from_raw_mode(0o710)).unwrap();
        below(&fd).unwrap()
    });
    // Other tests have some open too.
    let few_are_open = || assert!(fs::read_dir("/proc/self/fd").unwrap().count() < 1000);
    let is_deep = |progress: &Progress| progress.files as usize > DEPTH - 50;
    copy_with_gate(&scratch.request("source", "copy"), is_deep, few_are_open).unwrap();
    let levels = std::iter::successors(below(&top("copy")).ok(), |fd| below(fd).ok());
    assert_eq!(levels.filter(|fd| rustix::fs::fstat(fd).unwrap().st_mode & 0o777 == 0o710).count(), DEPTH);
}

#[test]
fn progress_never_goes_back_and_is_complete_only_at_the_end() {
    let scratch = Scratch::with(&["source/a", "source/b/c"]);
    scratch.write("source/large", vec![1; LARGE]);
    let mut seen = Vec::new();
    let watch = |progress: &Progress| {
        seen.push(*progress);
        Continue(())
    };
    let done = unmoor_copy::copy(&scratch.request("source", "copy"), watch).unwrap();
    assert_eq!((done.files, done.bytes, done.percent()), (3, LARGE as u64 + 18, 100));
    assert!(done.bytes_per_second() > 0);
    assert!(seen.is_sorted_by_key(|progress| (progress.phase as u8, progress.percent(), progress.bytes)));
    assert_eq!(seen.iter().filter(|progress| progress.percent() == 100).collect::<Vec<_>>(), [&done]);
}

#[test]
fn a_file_that_is_wrong_about_its_size_is_copied_whole() {
    let scratch = Scratch::new();
    for source in ["/proc/version", "/sys/devices/system/cpu/online"] {
        // The first listing of a sysfs file's attributes moves its times, which counts as a change.
        _ = rustix::fs::listxattr(source, &mut [0_u8; 1024]);
        copy(&Request::new(source, scratch.at("copy"))).unwrap();
        assert_eq!(scratch.read("copy"), fs::read_to_string(source).unwrap());
    }
}
