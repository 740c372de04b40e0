//! Where a copy lands.

use crate::support::*;

const BEFORE: [&str; 4] = ["in/file", "in/tree/leaf", "out/old", "out/directory/other"];

/// `appears` is the one file that is new or replaced. It must come out the same by way of `target`.
#[track_caller]
fn lands(source: &str, destination: &str, appears: &str) {
    for by_target in [false, true] {
        let scratch = Scratch::with(&BEFORE);
        symlink("directory", scratch.at("out/link")).unwrap();
        let mut request = scratch.request(source, destination);
        if by_target {
            let before = describe(&scratch.at(""));
            request.destination.path = unmoor_copy::target(&request).unwrap();
            assert_eq!(describe(&scratch.at("")), before);
            request.exact = true;
            copy(&request).unwrap();
        }
        copy(&request).unwrap();
        let is_copy = |path: &String| scratch.stat(path).is_file() && scratch.read(path) != *path;
        assert_eq!(scratch.list("").into_iter().filter(is_copy).collect::<Vec<_>>(), [appears]);
    }
}

#[test]
fn a_missing_source_fails_and_creates_nothing() {
    let scratch = Scratch::new();
    for source in ["missing", "missing/", "missing/inner"] {
        scratch.assert_failed(scratch.copy(source, "new/parents/copy"), source, "NotFound");
    }
    assert_eq!(scratch.list(""), [""; 0]);
}

#[test]
fn a_file_replaces_a_file_or_takes_an_absent_name() {
    lands("in/file", "out/old", "out/old");
    lands("in/file", "out/new", "out/new");
    lands("in/file", "out/new/./parents/name", "out/new/parents/name");
}

#[test]
fn a_file_goes_inside_a_directory_or_a_name_with_a_slash() {
    lands("in/file", "out/directory", "out/directory/file");
    lands("in/file", "out/link", "out/directory/file");
    lands("in/file", "out/new/parents/", "out/new/parents/file");
}

#[test]
fn an_absent_destination_becomes_the_directory() {
    lands("in/tree", "out/new", "out/new/leaf");
    lands("in/tree/", "out/new/parents/", "out/new/parents/leaf");
    lands("in/tree/.", "out/new", "out/new/leaf");
}

#[test]
fn a_directory_goes_inside_a_directory() {
    lands("in/tree", "out/directory", "out/directory/tree/leaf");
    lands("in/tree/", "out/link/", "out/directory/tree/leaf");
}

#[test]
fn a_last_dot_copies_the_contents() {
    lands("in/tree/.", "out/directory", "out/directory/leaf");
    lands("in/tree/.", "out/link", "out/directory/leaf");
}

#[test]
fn a_source_that_is_a_symlink_is_followed_only_with_a_slash() {
    let scratch = Scratch::with(&["tree/leaf"]);
    symlink("tree", scratch.at("link")).unwrap();
    scratch.copy("link", "as-link").unwrap();
    assert_same(&scratch.at("link"), &scratch.at("as-link"));
    scratch.copy("link/", "as-tree").unwrap();
    assert_same(&scratch.at("tree"), &scratch.at("as-tree"));
}
