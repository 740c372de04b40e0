//! Resolves a path to a directory without leaving a root. This needs no `openat2`, which old kernels lack.

use std::ffi::{OsStr, OsString};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags, open, openat, readlinkat};
use rustix::io::Errno;

use super::attempt::Attempt;
use crate::{Cause, Error, Location};

/// Opens a directory that may be searched but not read.
pub const SEARCH: OFlags = OFlags::PATH.union(OFlags::DIRECTORY).union(OFlags::CLOEXEC);
pub const UNFOLLOWED: OFlags = SEARCH.union(OFlags::NOFOLLOW);
/// As in the kernel.
const MAX_SYMLINKS: usize = 40;

impl Location {
    /// The path for messages.
    pub(super) fn shown(&self) -> PathBuf {
        match &self.root {
            Some(root) => root.join(self.path.strip_prefix("/").unwrap_or(&self.path)),
            None => self.path.clone(),
        }
    }
}

/// The names in a path. Unlike `Path::components`, this keeps a last `.`.
pub fn names(path: &Path) -> Vec<OsString> {
    let names = path.as_os_str().as_bytes().split(|&byte| byte == b'/');
    names.filter(|name| !name.is_empty()).map(|name| OsStr::from_bytes(name).to_owned()).collect()
}

/// Where a location's path starts.
pub struct Origin {
    start: OwnedFd,
    /// The absolute path of the root, if there is one.
    root: Option<PathBuf>,
    path: PathBuf,
}

impl Origin {
    pub fn of(location: &Location) -> Result<Origin, Error> {
        if location.path.as_os_str().is_empty() {
            return Err(Errno::NOENT).to("use an empty path").map_err(|cause| cause.at(location.shown()));
        }
        let unconfined = Path::new(if location.path.has_root() { "/" } else { "." });
        let path = location.root.as_deref().unwrap_or(unconfined);
        let opened = || {
            let root = location.root.as_ref().map(std::path::absolute).transpose().to("open")?;
            let start = open(path, SEARCH, Mode::empty()).to("open")?;
            Ok(Origin { start, root, path: if path == "." { PathBuf::new() } else { path.to_owned() } })
        };
        opened().map_err(|cause: Cause| cause.at(path))
    }

    pub fn shown(&self, names: &[OsString]) -> PathBuf {
        names.iter().filter(|name| *name != ".").fold(self.path.clone(), |path, name| path.join(name))
    }

    /// Follows symlinks, the last name too.
    pub fn directory(&self, names: &[OsString]) -> Result<OwnedFd, Cause> {
        let Some(root) = &self.root else {
            let path: PathBuf = [OsString::from(".")].iter().chain(names).collect();
            return openat(&self.start, path, SEARCH, Mode::empty()).to("open");
        };
        // `..` returns along this trail, so the kernel is never asked for a parent.
        let mut trail: Vec<OwnedFd> = Vec::new();
        let mut ahead: Vec<OsString> = names.iter().rev().cloned().collect();
        let mut symlinks = 0;
        while let Some(name) = ahead.pop() {
            if name == ".." {
                trail.pop().ok_or(Cause::OutsideRoot)?;
            } else if name != "." {
                let here = trail.last().unwrap_or(&self.start);
                match openat(here, &name, SEARCH | OFlags::NOFOLLOW, Mode::empty()) {
                    Err(Errno::NOTDIR | Errno::LOOP) if symlinks == MAX_SYMLINKS => {
                        return Err(Errno::LOOP).to("open");
                    }
                    Err(Errno::NOTDIR | Errno::LOOP) => {
                        symlinks += 1;
                        let text = readlinkat(here, &name, []).map_err(|_| Errno::NOTDIR).to("open")?;
                        let mut path = PathBuf::from(OsString::from_vec(text.into_bytes()));
                        if path.has_root() {
                            path = path.strip_prefix(root).map_err(|_| Cause::OutsideRoot)?.to_owned();
                            trail.clear();
                        }
                        ahead.extend(self::names(&path).into_iter().rev());
                    }
                    opened => trail.push(opened.to("open")?),
                }
            }
        }
        trail.pop().map_or_else(|| self.start.try_clone().to("open"), Ok)
    }
}
