//! New directories of small files, which get their name as a whole.

use std::process::Command;

use crate::support::*;

fn with_leaf() -> Scratch {
    let scratch = Scratch::with(&["source/leaf/a", "source/leaf/b"]);
    scratch.chmod("source/leaf", 0o555);
    scratch
}

fn is_syncing(progress: &Progress) -> bool {
    progress.phase == Phase::Syncing
}

#[test]
fn no_file_is_found_before_it_is_synced_and_a_crash_leaves_nothing_after_a_resume() {
    as_nobody(|| {
        let scratch = with_leaf();
        let crash = || {
            assert!(!scratch.at("copy/leaf/a").exists());
            run(Command::new("cp").arg("-a").args([scratch.at("copy"), scratch.at("crashed")]));
        };
        copy_with_gate(&scratch.request("source", "copy"), is_syncing, crash).unwrap();
        copy(&resuming(&scratch.request("source", "crashed"))).unwrap();
        ["copy", "crashed"].iter().for_each(|copy| assert_same(&scratch.at("source"), &scratch.at(copy)));
    });
}

#[test]
fn a_directory_that_another_copy_makes_meanwhile_gets_the_files_of_both() {
    as_nobody(|| {
        let scratch = with_leaf();
        let other = || scratch.write("copy/leaf/theirs", "");
        copy_with_gate(&scratch.request("source", "copy"), is_syncing, other).unwrap();
        assert_eq!(scratch.list("copy"), ["leaf", "leaf/a", "leaf/b", "leaf/theirs"]);
    });
}

#[test]
fn what_a_directory_gains_after_it_was_counted_is_copied_too() {
    let scratch = Scratch::with(&["source/leaf/a", "source/leaf/b"]);
    let grow = || {
        scratch.write("source/leaf/inner/c", "c");
        scratch.write("source/leaf/large", vec![1; LARGE]);
    };
    copy_with_gate(&scratch.request("source", "copy"), |progress| progress.phase == Phase::Copying, grow)
        .unwrap();
    assert_same(&scratch.at("source"), &scratch.at("copy"));
}

#[test]
fn a_failure_names_the_real_path_and_leaves_no_temporary_directory() {
    as_nobody(|| {
        let scratch = Scratch::with(&["source/leaf/a", "source/leaf/b"]);
        scratch.chmod("source/leaf/b", 0);
        scratch.assert_failed(scratch.copy("source", "copy"), "source/leaf/b", "PermissionDenied");
        assert!(scratch.list("copy").iter().all(|path| !path.contains(".unmoor-")));
    });
}
