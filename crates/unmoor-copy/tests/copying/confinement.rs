//! Nothing outside the roots is read or written.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rustix::fs::{CWD, RenameFlags, renameat_with};
use unmoor_copy::Location;

use crate::support::*;

const SECRET: &str = "outside/file";

fn world() -> Scratch {
    Scratch::with(&["from/tree/inner/file", "to/", SECRET])
}

fn confined(scratch: &Scratch, source: &str, destination: &str) -> Request {
    let beneath = |root, path: &str| Location { root: Some(scratch.at(root)), path: path.into() };
    Request {
        source: beneath("from", source),
        destination: beneath("to", destination),
        ..Request::new("", "")
    }
}

/// Runs `act`, and checks that the outside neither changed nor was copied.
#[track_caller]
fn guarding<T>(scratch: &Scratch, act: impl FnOnce() -> T) -> T {
    let before = describe(&scratch.at("outside"));
    let result = act();
    assert_eq!(describe(&scratch.at("outside")), before);
    for path in scratch.list("to").iter().map(|path| format!("to/{path}")) {
        assert!(!scratch.stat(&path).is_file() || scratch.read(&path) != SECRET, "{path}");
    }
    result
}

fn swap_for_symlink(scratch: &Scratch, path: &str, leads_to: &str) {
    fs::rename(scratch.at(path), scratch.at(&format!("{path}-moved"))).unwrap();
    symlink(scratch.at(leads_to), scratch.at(path)).unwrap();
}

#[test]
fn no_path_or_symlink_leaves_a_root() {
    let scratch = world();
    for root in ["from", "to"] {
        symlink("../outside", scratch.at(root).join("relative")).unwrap();
        symlink(scratch.at("outside"), scratch.at(root).join("absolute")).unwrap();
        symlink(scratch.at(root).join("../outside"), scratch.at(root).join("through")).unwrap();
        symlink(scratch.at(&format!("{root}-sibling")), scratch.at(root).join("prefix")).unwrap();
    }
    for way in
        ["..", "/../outside", "relative/", "absolute/file", "through/.", "prefix/", "relative/new/name"]
    {
        for (source, destination) in [(way, "copy"), ("tree", way), ("tree/inner/file", way)] {
            let error = guarding(&scratch, || copy(&confined(&scratch, source, destination))).unwrap_err();
            assert_eq!(error.cause.reason(), "OutsideRoot", "{source} to {destination}: {error}");
        }
    }
    assert!(guarding(&scratch, || copy(&confined(&scratch, "tree", "new/../../outside"))).is_err());
    assert_eq!(scratch.list("to"), ["absolute", "prefix", "relative", "through"]);
}

#[test]
fn paths_and_symlinks_that_stay_inside_are_followed() {
    let scratch = world();
    symlink("tree/inner/..", scratch.at("from/relative")).unwrap();
    symlink(scratch.at("from/tree"), scratch.at("from/tree/absolute")).unwrap();
    for (number, source) in
        ["/tree/.", "tree/inner/..", "relative/", "tree/absolute/absolute/."].iter().enumerate()
    {
        copy(&confined(&scratch, source, &format!("/{number}"))).unwrap();
        assert_same(&scratch.at("from/tree"), &scratch.at(&format!("to/{number}")));
    }
    copy(&confined(&scratch, "/", "/")).unwrap();
    assert_same(&scratch.at("from/tree"), &scratch.at("to/tree"));
}

#[test]
fn a_loop_of_symlinks_ends() {
    let scratch = world();
    symlink("loop", scratch.at("from/loop")).unwrap();
    scratch.assert_failed(copy(&confined(&scratch, "loop/file", "copy")), "from/loop/file", "IoError");
}

#[test]
fn symlinks_in_the_target_are_not_written_through() {
    let scratch = world();
    fs::create_dir_all(scratch.at("to/tree/inner")).unwrap();
    symlink(scratch.at(SECRET), scratch.at("to/tree/inner/file")).unwrap();
    guarding(&scratch, || copy(&confined(&scratch, "tree", "/"))).unwrap();
    assert_same(&scratch.at("from/tree"), &scratch.at("to/tree"));

    swap_for_symlink(&scratch, "to/tree/inner", "outside");
    let result = guarding(&scratch, || copy(&confined(&scratch, "tree", "/")));
    scratch.assert_failed(result, "to/tree/inner", "WrongType");
}

#[test]
fn a_symlink_swapped_in_at_any_step_leads_nowhere() {
    for (victim, leads_to) in [
        ("from/tree", "outside"),
        ("from/tree/inner", "outside"),
        ("from/tree/inner/file", SECRET),
        ("to/tree", "outside"),
        ("to/tree/inner", "outside"),
        ("to/tree/inner/file", SECRET),
    ] {
        for step in 0.. {
            let scratch = world();
            scratch.write("to/tree/inner/file", "old");
            let mut steps = 0;
            let swap = |_: &Progress| {
                if steps == step {
                    swap_for_symlink(&scratch, victim, leads_to);
                }
                steps += 1;
                Continue(())
            };
            let _ = guarding(&scratch, || unmoor_copy::copy(&confined(&scratch, "tree", "/"), swap));
            if steps <= step {
                break;
            }
        }
    }
}

#[test]
fn a_directory_swapped_while_it_was_closed_is_not_opened_again() {
    let scratch = world();
    (0..300).for_each(|number| scratch.write(&format!("from/tree/inner/{number}/file"), "text"));
    let swap = || swap_for_symlink(&scratch, "to/tree/inner", "outside");
    let request = confined(&scratch, "tree", "/");
    let _ = guarding(&scratch, || copy_with_gate(&request, |progress| progress.files == 301, swap));
}

#[test]
fn symlinks_swapped_in_and_out_all_the_time_lead_nowhere() {
    let scratch = world();
    scratch.write("to/tree/inner/file", "old");
    let victims = [("from/tree/inner", "outside"), ("to/tree/inner", "outside"), ("from/tree/file", SECRET)];
    scratch.write("from/tree/file", "text");
    let pairs = victims.map(|(victim, leads_to)| {
        let link = scratch.at(&victim.replace('/', "-"));
        symlink(scratch.at(leads_to), &link).unwrap();
        (scratch.at(victim), link)
    });
    let finished = AtomicBool::new(false);
    let race = || {
        std::thread::scope(|scope| {
            scope.spawn(|| {
                for (victim, link) in pairs.iter().cycle().take_while(|_| !finished.load(Relaxed)) {
                    let _ = renameat_with(CWD, victim, CWD, link, RenameFlags::EXCHANGE);
                }
            });
            let _ = copy(&confined(&scratch, "tree", "/"));
            finished.store(true, Relaxed);
        });
        finished.store(false, Relaxed);
    };
    (0..100).for_each(|_| guarding(&scratch, race));
}
