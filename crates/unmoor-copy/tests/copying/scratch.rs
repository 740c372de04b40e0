//! Jobs' private folders.

use std::os::unix::fs::{MetadataExt, symlink};

use unmoor_copy::scratch::{make, prepare, remove};

use crate::file_systems::Mount;
use crate::support::*;

#[test]
fn a_folder_is_private_and_goes_whatever_its_job_has_left_in_it() {
    as_nobody(|| {
        let scratch = Scratch::with(&["precious/file"]);
        let shared = scratch.at("shared");
        for _ in 0..2 {
            prepare(&shared).and_then(|()| make(&shared, "job/name".as_ref())).unwrap();
        }
        assert_eq!(
            ["shared", "shared/job", "shared/job/name"].map(|path| scratch.stat(path).mode() & 0o7777),
            [0o1777, 0o711, 0o700]
        );
        scratch.write(&format!("shared/job/name/closed/{}file", "deep/".repeat(300)), "");
        symlink(scratch.at("precious"), scratch.at("shared/job/link")).unwrap();
        symlink(scratch.at("precious"), scratch.at("shared/swapped")).unwrap();
        scratch.chmod("shared/job/name/closed", 0);
        for name in ["job", "job", "swapped"] {
            remove(&shared, name.as_ref()).unwrap();
        }
        assert_eq!(scratch.list(""), ["precious", "precious/file", "shared"]);
    });
}

#[test]
fn a_removal_enters_no_mount_and_takes_no_missing_file_system_for_an_empty_one() {
    let scratch = Scratch::with(&["precious/file", "shared/job/own"]);
    scratch.assert_failed(
        remove(&scratch.at("none"), "job".as_ref()).map(|()| Progress::default()),
        "none",
        "NotFound",
    );
    let Some(_mount) = Mount::new(&scratch, "shared/job/bound", &["--bind"], scratch.at("precious")) else {
        return;
    };
    let error = remove(&scratch.at("shared"), "job".as_ref()).unwrap_err().to_string();
    assert!(error.ends_with("job/bound: cannot remove it: something is mounted there"), "{error}");
    assert_eq!(scratch.list("precious"), ["file"]);
}

#[test]
fn a_folder_that_others_could_take_over_is_refused() {
    let scratch = Scratch::with(&["shared/job/theirs"]);
    let shared = scratch.at("shared");
    scratch.chmod("shared", 0o777);
    assert!(prepare(&shared).unwrap_err().to_string().contains("with mode 1777"));
    if is_root() {
        scratch.chmod("shared", 0o1777);
        std::os::unix::fs::chown(scratch.at("shared/job"), Some(4001), None).unwrap();
        for refusal in [make(&shared, "job/name".as_ref()), remove(&shared, "job".as_ref())] {
            assert!(refusal.unwrap_err().to_string().contains("belongs to another user"));
        }
    }
}
