//! The names that unfinished files stand under.

use std::ffi::{OsStr, OsString};
use std::hash::{BuildHasher, RandomState};
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use rustix::fs::{AtFlags, FileType, unlinkat};
use rustix::io::Errno;

use super::attempt::Attempt;
use super::directory::Directory;
use super::locate::{Ends, Shape};
use super::removal::remove_tree;
use crate::{Cause, Error, Request};

/// Long names would leave directories larger and slower to search.
const SERIAL_DIGITS: usize = 12;

pub struct Names {
    prefix: String,
    /// Starts at random, so that two runs with one ID cannot rename each other's unfinished files.
    serial: AtomicU64,
}

impl Names {
    pub fn new(request: &Request, ends: &Ends) -> Names {
        // A later try may spell the source in another way.
        let real_path = || {
            let directory = std::fs::canonicalize(Path::new(".").join(ends.source.path()));
            let mut path = directory.unwrap_or_else(|_| ends.source.path());
            if let Shape::File { name, .. } = &ends.shape {
                path.push(name);
            }
            path.into()
        };
        let id = request.id.as_ref().map_or_else(real_path, OsString::from);
        // FNV-1a. The standard hashers may differ in the release that resumes the copy.
        let mix = |hash: u32, &byte: &u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
        let hash = id.as_bytes().iter().fold(0x811c_9dc5, mix);
        Names { prefix: format!(".unmoor-{hash:08x}-"), serial: RandomState::new().hash_one(()).into() }
    }

    pub fn next(&self) -> OsString {
        let serial = self.serial.fetch_add(1, Relaxed) % (1 << (4 * SERIAL_DIGITS));
        format!("{}{serial:0SERIAL_DIGITS$x}", self.prefix).into()
    }

    /// Removes what earlier runs left. This run must not have written in the directory yet.
    pub fn remove_stale(&self, directory: &Arc<Directory>) -> Result<(), Error> {
        for entry in directory.entries()? {
            let entry = match entry {
                // Files can be put in a directory that cannot be listed.
                Err(Error { cause: Cause::Io { error, .. }, .. })
                    if error.kind() == ErrorKind::PermissionDenied =>
                {
                    break;
                }
                entry => entry?,
            };
            let serial = entry.name.as_bytes().strip_prefix(self.prefix.as_bytes()).unwrap_or_default();
            if serial.len() == SERIAL_DIGITS && serial.iter().all(u8::is_ascii_hexdigit) {
                match entry.kind {
                    FileType::Directory => remove_tree(directory, &entry.name)?,
                    _ => remove(directory, &entry.name, AtFlags::empty())?,
                }
            }
        }
        Ok(())
    }
}

pub fn remove(directory: &Directory, name: &OsStr, flags: AtFlags) -> Result<(), Error> {
    match unlinkat(directory.fd()?, name, flags) {
        Err(Errno::NOENT) => Ok(()),
        removed => removed.to("remove a temporary file").map_err(directory.blame()),
    }
}
