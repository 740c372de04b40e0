//! Copies that must fail, with the path and the cause, and harm nothing.

use crate::support::*;

#[test]
fn a_copy_into_itself_is_refused_before_anything_is_written() {
    let scratch = Scratch::with(&["tree/inner/file"]);
    symlink("tree/inner", scratch.at("alias")).unwrap();
    let before = describe(&scratch.at(""));
    for (source, destination) in [
        ("tree", "tree"),
        ("tree", "."),
        ("tree/.", "tree"),
        ("tree", "tree/inner/new/parents"),
        ("tree", "alias"),
        ("tree/inner/file", "alias/file"),
        ("tree/inner/file", "tree/inner"),
    ] {
        scratch.assert_failed(scratch.copy(source, destination), destination, "IntoItself");
    }
    assert_eq!(describe(&scratch.at("")), before);
}

#[test]
fn contents_copied_one_level_up_do_not_overwrite_their_source() {
    let scratch = Scratch::with(&["a/b/file", "a/b/b/file"]);
    scratch.assert_failed(scratch.copy("a/b/.", "a"), "a/b", "IntoItself");
    assert_eq!(scratch.read("a/b/file"), "a/b/file");
}

#[test]
fn files_and_directories_do_not_replace_each_other() {
    let scratch = Scratch::with(&["files/name", "directories/name/leaf"]);
    let before = scratch.list("");
    for (source, destination, culprit) in [
        ("files/.", "directories", "directories/name"),
        ("directories/.", "files", "files/name"),
        ("directories", "files/name", "files/name"),
        ("directories/name/leaf", "files/name/", "files/name"),
        ("directories/name/leaf", "files/name/below", "files/name/below"),
        ("files/name/", "new", "files/name"),
    ] {
        scratch.assert_failed(scratch.copy(source, destination), culprit, "WrongType");
    }
    let exact = Request { exact: true, ..scratch.request("files/name", "directories") };
    scratch.assert_failed(copy(&exact), "directories", "WrongType");
    assert_eq!(scratch.list(""), before);
}

#[test]
fn an_empty_path_is_not_the_current_directory() {
    let scratch = Scratch::with(&["file"]);
    for request in [Request::new("", scratch.at("copy")), Request::new(scratch.at("file"), "")] {
        assert_eq!(unmoor_copy::target(&request).unwrap_err().cause.reason(), "NotFound");
    }
}

#[test]
fn a_denied_permission_names_the_path_and_replaces_nothing() {
    for (locked, mode, culprit) in [
        ("source", 0o100, "source"),
        ("source/inner", 0, "source/inner"),
        ("source/inner/file", 0, "source/inner/file"),
        ("copy", 0o300, "copy"),
        ("copy/inner", 0o500, "copy/inner/file"),
        ("copy/inner/file", 0o400, "copy/inner/file"),
    ] {
        let scratch = Scratch::with(&["source/inner/file", "copy/inner/file"]);
        scratch.chmod(locked, mode);
        scratch.assert_failed(
            scratch.unprivileged(|| scratch.copy("source/.", "copy")),
            culprit,
            "PermissionDenied",
        );
        scratch.chmod("copy", 0o700);
        assert_eq!(scratch.list("copy"), ["inner", "inner/file"]);
        assert_eq!(scratch.read("copy/inner/file"), "copy/inner/file");
    }
}

#[test]
fn directories_on_the_way_need_not_be_readable() {
    let scratch = Scratch::with(&["home/file", "dropbox/"]);
    scratch.chmod("home", 0o100);
    scratch.chmod("dropbox", 0o300);
    scratch.unprivileged(|| copy(&resuming(&scratch.request("home/file", "dropbox/file")))).unwrap();
    assert_eq!(scratch.read("dropbox/file"), "home/file");
}

#[test]
fn a_source_that_is_cut_short_is_not_passed_off_as_whole() {
    let scratch = Scratch::with(&["copy"]);
    scratch.write("large", vec![1; LARGE]);
    let cut = || scratch.write("large", "short");
    let result = copy_with_gate(&scratch.request("large", "copy"), |progress| progress.bytes > 0, cut);
    scratch.assert_failed(result, "large", "Changed");
    assert_eq!(
        (scratch.list(""), scratch.read("copy")),
        (vec!["copy".into(), "large".into()], "copy".into())
    );
}
