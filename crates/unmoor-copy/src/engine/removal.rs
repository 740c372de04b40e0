//! Removes a tree. It follows no link, and enters no mount.

use std::ffi::{OsStr, OsString};
use std::os::fd::{AsRawFd, OwnedFd};
use std::sync::Arc;

use rustix::fs::{self, AtFlags, FileType, Mode};
use rustix::io::Errno;

use super::attempt::{Attempt, refusal};
use super::directory::Directory;
use super::resolve::UNFOLLOWED;
use crate::{Cause, Error};

/// A directory that holds only directories by now.
struct Emptying {
    directory: Arc<Directory>,
    name: OsString,
    left: Vec<OsString>,
}

pub fn remove_tree(parent: &Arc<Directory>, name: &OsStr) -> Result<(), Error> {
    // A list, since a deep tree would overflow the stack.
    let mut trail =
        vec![Emptying { directory: parent.clone(), name: OsString::new(), left: vec![name.to_owned()] }];
    while let Some(mut here) = trail.pop() {
        match (here.left.pop(), trail.last()) {
            (Some(name), _) => {
                let below = enter(&here.directory, name)?;
                trail.extend([here].into_iter().chain(below));
            }
            (None, Some(above)) => unlink(&above.directory, &here.name, AtFlags::REMOVEDIR)?,
            (None, None) => {}
        }
    }
    Ok(())
}

/// Removes all that is no directory in it. What is no directory itself is removed, and not followed.
fn enter(parent: &Arc<Directory>, name: OsString) -> Result<Option<Emptying>, Error> {
    let pinned = match fs::openat(parent.fd()?, &name, UNFOLLOWED, Mode::empty()) {
        Err(Errno::NOTDIR | Errno::LOOP | Errno::NOENT) => {
            return unlink(parent, &name, AtFlags::empty()).map(|()| None);
        }
        opened => opened.to("open").map_err(parent.about(&name))?,
    };
    ensure_same_mount(&pinned, parent).map_err(parent.about(&name))?;
    // A job may have left it closed to its own user. If it is another's, the next step says so.
    let _ = fs::chmod(format!("/proc/self/fd/{}", pinned.as_raw_fd()), Mode::RWXU);
    let (directory, _) = parent.child(&name)?;
    ensure_same_mount(&*directory.fd()?, parent).map_err(directory.blame())?;
    let mut left = Vec::new();
    for entry in directory.entries()? {
        match entry? {
            entry if entry.kind == FileType::Directory => left.push(entry.name),
            entry => unlink(&directory, &entry.name, AtFlags::empty())?,
        }
    }
    Ok(Some(Emptying { directory, name, left }))
}

fn ensure_same_mount(child: &OwnedFd, parent: &Directory) -> Result<(), Cause> {
    let above = parent.fd().map_err(|error| error.cause)?;
    // A rename compares the mounts before it refuses the names, on any kernel, and so also tells a bound folder.
    if fs::renameat(child, ".", &*above, ".") == Err(Errno::XDEV) {
        return Err(refusal("remove it", "something is mounted there"));
    }
    Ok(())
}

fn unlink(parent: &Directory, name: &OsStr, flags: AtFlags) -> Result<(), Error> {
    match fs::unlinkat(parent.fd()?, name, flags) {
        Err(Errno::NOENT) => Ok(()),
        removed => removed.to("remove").map_err(parent.about(name)),
    }
}
