//! Owners, extended attributes, modes and times.

use std::ffi::CStr;
use std::os::fd::OwnedFd;

use rustix::fs::{self, AtFlags, FileType, Gid, Mode, Stat, Timespec, Timestamps, Uid};
use rustix::io::Errno;

use super::attempt::Attempt;
use super::directory::{is_directory, kind};
use super::inode::{Extended, Inode};
use super::lustre;
use crate::Cause;

const ACCESS_ACL: &CStr = c"system.posix_acl_access";
const DEFAULT_ACL: &CStr = c"system.posix_acl_default";

pub struct Attributes {
    pub extended: Vec<Extended>,
    /// On Lustre: a file's striping, or the one that a directory gives to new files.
    pub layout: Option<Extended>,
}

pub fn may_have_default_acl(directory: &OwnedFd) -> bool {
    !matches!(fs::fgetxattr_query(directory, DEFAULT_ACL), Err(Errno::NODATA | Errno::OPNOTSUPP))
}

pub fn read(inode: Inode) -> Result<Attributes, Cause> {
    const ACTION: &str = "read extended attributes";
    let names = match inode.list_extended() {
        Err(Errno::OPNOTSUPP | Errno::NOSYS) => Vec::new(),
        names => names.to(ACTION)?,
    };
    let mut all = Vec::new();
    for name in names.split_inclusive(|&byte| byte == 0).flat_map(CStr::from_bytes_with_nul) {
        match inode.get_extended(name) {
            Err(Errno::NODATA | Errno::OPNOTSUPP) => {}
            value => all.push(Extended { name: name.to_owned(), value: value.to(ACTION)? }),
        }
    }
    // An ACL sets the mode, which may then forbid writing the others.
    all.sort_by_key(|attribute| *attribute.name == *ACCESS_ACL);
    Ok(Attributes { layout: lustre::take_layout(&mut all), extended: all })
}

/// Returns how many attributes were refused. A change of owner clears set-ID bits and capabilities, so it
/// comes first.
pub fn apply(inode: Inode, original: &Stat, extended: &[Extended], may_have_acl: bool) -> Result<u64, Cause> {
    let (Inode::Open(fd) | Inode::Pinned(fd)) = inode;
    let mut now = fs::fstat(fd).to("examine")?;
    let mut mode = Mode::from_raw_mode(original.st_mode);
    let mut refusals = Refusals(0);

    if (now.st_uid, now.st_gid) != (original.st_uid, original.st_gid) {
        let (owner, group) = (Uid::from_raw(original.st_uid), Gid::from_raw(original.st_gid));
        let chown = |owner| fs::chownat(fd, c"", owner, Some(group), AtFlags::EMPTY_PATH);
        if !refusals.allow(chown(Some(owner))).to("set the owner")? {
            let _ = chown(None);
        }
        now = fs::fstat(fd).to("examine")?;
        // A program must not come to run as whoever copied it.
        mode.set(Mode::SUID, mode.contains(Mode::SUID) && now.st_uid == original.st_uid);
        mode.set(Mode::SGID, mode.contains(Mode::SGID) && now.st_gid == original.st_gid);
    }

    let has_mode = kind(original) != FileType::Symlink;
    if may_have_acl && has_mode {
        for name in [ACCESS_ACL, DEFAULT_ACL].into_iter().take(if is_directory(original) { 2 } else { 1 }) {
            match inode.remove_extended(name) {
                Err(Errno::NODATA | Errno::OPNOTSUPP | Errno::PERM) => {}
                removed => removed.to("remove an inherited ACL")?,
            }
        }
    }
    for Extended { name, value } in extended {
        let set = inode.set_extended(name, value);
        if !refusals.allow(set).to("set extended attributes")? && **name == *ACCESS_ACL {
            // The mode shows the ACL's mask, and hides whom it shuts out.
            mode -= Mode::RWXG | Mode::RWXO;
        }
    }

    if has_mode {
        refusals.allow(inode.set_mode(mode)).to("set the mode")?;
    }
    let times = Timestamps {
        last_access: Timespec { tv_sec: original.st_atime as _, tv_nsec: original.st_atime_nsec as _ },
        last_modification: Timespec { tv_sec: original.st_mtime as _, tv_nsec: original.st_mtime_nsec as _ },
    };
    refusals.allow(inode.set_times(&times)).to("set the times")?;
    Ok(refusals.0)
}

struct Refusals(u64);

impl Refusals {
    /// Counts what this user may not set or this file system cannot hold. True if it was set.
    fn allow(&mut self, result: Result<(), Errno>) -> Result<bool, Errno> {
        use Errno as E;
        match result {
            Err(E::PERM | E::ACCESS | E::OPNOTSUPP | E::NOSYS | E::INVAL | E::RANGE | E::TOOBIG) => {
                self.0 += 1;
                Ok(false)
            }
            other => other.map(|()| true),
        }
    }
}
