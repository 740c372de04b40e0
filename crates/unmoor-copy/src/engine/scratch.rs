//! Makes and removes private folders in a folder that all users share, and writes small files.

use std::ffi::OsStr;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use rustix::fs::{self, AtFlags, Mode, OFlags};
use rustix::io::Errno;
use rustix::process::{geteuid, umask};

use super::attempt::{Attempt, refusal};
use super::directory::Directory;
use super::removal::remove_tree;
use super::resolve::{Origin, UNFOLLOWED, names};
use crate::{Cause, Error, Location};

/// The shared folder. In one that another user could rearrange, no folder would be private.
fn open_shared(shared: &Path) -> Result<Arc<Directory>, Error> {
    let opened = || {
        let fd = fs::open(shared, UNFOLLOWED, Mode::empty()).to("open")?;
        let (own, above) =
            (fs::fstat(&fd).to("examine")?, fs::statat(&fd, "..", AtFlags::empty()).to("examine")?);
        let mode = Mode::from_raw_mode(own.st_mode);
        if ![0, above.st_uid].contains(&own.st_uid)
            || (mode.intersects(Mode::WGRP | Mode::WOTH) && !mode.contains(Mode::SVTX))
        {
            return Err(refusal("trust it", "it must be root's, with mode 1777"));
        }
        Directory::top(fd, shared.to_owned())
    };
    opened().map_err(|cause| cause.at(shared))
}

/// Makes the shared folder, unless it exists.
pub fn prepare(shared: &Path) -> Result<(), Error> {
    // In one call, so that no crash leaves a folder that users cannot write to.
    let mask = umask(Mode::empty());
    let made = fs::mkdir(shared, Mode::from_raw_mode(0o1777));
    umask(mask);
    match made {
        Err(error) if fs::lstat(shared).is_err() => {
            Err(refusal("create it", &format!("{error}; an admin can, with mode 1777")).at(shared))
        }
        _ => open_shared(shared).map(drop),
    }
}

/// Makes each folder of `inner`. The last is for this process's user alone.
/// Anyone may pass through the others, since the agent must, and its root may be squashed.
pub fn make(shared: &Path, inner: &Path) -> Result<(), Error> {
    let (mut parent, way) = (open_shared(shared)?, names(inner));
    for (depth, name) in (1..).zip(&way) {
        let (child, _) = parent.make(name, Mode::RWXU)?;
        ensure_own(child.own_stat()?.st_uid).map_err(child.blame())?;
        if depth < way.len() {
            fs::fchmod(child.fd()?, Mode::RWXU | Mode::XGRP | Mode::XOTH)
                .to("set its mode")
                .map_err(child.blame())?;
        }
        parent.sync()?;
        parent = child;
    }
    Ok(())
}

fn ensure_own(owner: u32) -> Result<(), Cause> {
    if owner == geteuid().as_raw() { Ok(()) } else { Err(refusal("use it", "it belongs to another user")) }
}

/// Removes this user's folder `name`. It follows no link, and enters no mount.
pub fn remove(shared: &Path, name: &OsStr) -> Result<(), Error> {
    let top = open_shared(shared)?;
    match fs::statat(top.fd()?, name, AtFlags::SYMLINK_NOFOLLOW) {
        Err(Errno::NOENT) => return top.sync(),
        found => found.to("examine").and_then(|stat| ensure_own(stat.st_uid)).map_err(top.about(name))?,
    }
    remove_tree(&top, name)?;
    top.sync()
}

/// Follows no link in the last name.
pub fn write(location: &Location, text: &str) -> Result<(), Error> {
    let (origin, way) = (Origin::of(location)?, names(&location.path));
    let written = || {
        let (name, parents) = way.split_last().ok_or(Errno::ISDIR).to("put a file there")?;
        let flags = OFlags::WRONLY
            | OFlags::CREATE
            | OFlags::TRUNC
            | OFlags::NOFOLLOW
            | OFlags::NONBLOCK
            | OFlags::CLOEXEC;
        let file =
            fs::openat(origin.directory(parents)?, name, flags, Mode::from_raw_mode(0o644)).to("create")?;
        let mut file = std::fs::File::from(file);
        file.write_all(text.as_bytes()).and_then(|()| file.sync_all()).to("write")
    };
    written().map_err(|cause| cause.at(location.shown()))
}
