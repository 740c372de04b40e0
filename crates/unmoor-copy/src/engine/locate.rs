//! Decides what is copied and where it lands, before anything is written.

use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustix::fs::{AtFlags, Mode, OFlags, Stat, fstat, openat, statat};
use rustix::io::Errno;

use super::attempt::Attempt;
use super::directory::{Directory, Identity, is_directory, look};
use super::resolve::{Origin, SEARCH, names};
use crate::{Cause, Error, Location, Request};

pub enum Shape {
    /// Anything but a directory.
    File {
        name: OsString,
        new_name: OsString,
        stat: Stat,
    },
    Tree,
}

pub struct Ends {
    pub shape: Shape,
    /// The tree, or the directory that holds the file.
    pub source: Arc<Directory>,
    /// The deepest directory that exists on the way to the target.
    pub existing: Arc<Directory>,
    /// The directories to make below `existing`. The last is the tree's copy, or holds the file's.
    pub missing: Vec<OsString>,
    /// The copy's path, in the terms of the request.
    pub target: PathBuf,
    /// The destination may be what an earlier try at this request made.
    pub may_nest: bool,
}

impl Ends {
    pub fn locate(request: &Request) -> Result<Ends, Error> {
        let (from, to) = (&request.source, &request.destination);
        let source = Source::find(&Origin::of(from)?, from).map_err(|cause| cause.at(from.shown()))?;
        Ends::place(source, &Origin::of(to)?, request).map_err(|cause| cause.at(to.shown()))
    }

    fn place(source: Source, origin: &Origin, request: &Request) -> Result<Ends, Cause> {
        let mut target = request.destination.path.clone();
        let mut way = names(&target);
        let must_be_directory = names_a_directory(&target);
        if request.exact && source.file.is_some() && must_be_directory {
            return Err(Errno::ISDIR).to("put a file there");
        }
        let is_directory = !request.exact && deepest(origin, &way)?.1 == way.len();
        let goes_inside = is_directory || (source.file.is_some() && must_be_directory);
        let inner_name = source.name.clone().filter(|_| goes_inside);
        target.extend(&inner_name);
        let may_nest = inner_name.is_some() && source.file.is_none();

        // The copy's own name is not followed if it is a symlink, unless a tree was sent there by name.
        let last = inner_name.or_else(|| source.file.and_then(|_| way.pop()));
        let (mut existing, mut depth) = deepest(origin, &way)?;
        let shape = match (source.file, source.name, last) {
            (Some(stat), Some(name), Some(new_name)) => Shape::File { name, new_name, stat },
            (_, _, Some(name)) => {
                if let Ok(inner) = openat(&existing, &name, SEARCH | OFlags::NOFOLLOW, Mode::empty()) {
                    (existing, depth) = (inner, depth + 1);
                }
                way.push(name);
                Shape::Tree
            }
            _ => Shape::Tree,
        };
        let missing: Vec<OsString> = way[depth..].iter().filter(|name| *name != ".").cloned().collect();
        refuse_conflicts(&shape, &source.directory, &existing, &missing)?;
        let existing = Directory::top(existing, origin.shown(&way[..depth]))?;
        Ok(Ends { shape, source: source.directory, existing, missing, target, may_nest })
    }
}

struct Source {
    directory: Arc<Directory>,
    /// None for `SRC/.`, whose contents are copied.
    name: Option<OsString>,
    file: Option<Stat>,
}

impl Source {
    fn find(origin: &Origin, location: &Location) -> Result<Source, Cause> {
        let way = names(&location.path);
        let name = way.last().filter(|name| !is_dots(name)).cloned();
        let (fd, file, way) = match way.split_last() {
            Some((name, parents)) if !names_a_directory(&location.path) => {
                let parent = origin.directory(parents)?;
                let stat = statat(&parent, name, AtFlags::SYMLINK_NOFOLLOW).to("open")?;
                if is_directory(&stat) {
                    let tree = openat(parent, name, SEARCH | OFlags::NOFOLLOW, Mode::empty()).to("open")?;
                    (tree, None, &way[..])
                } else {
                    (parent, Some(stat), parents)
                }
            }
            _ => (origin.directory(&way)?, None, &way[..]),
        };
        Ok(Source { directory: Directory::top(fd, origin.shown(way))?, name, file })
    }
}

fn is_dots(name: &OsStr) -> bool {
    name == "." || name == ".."
}

fn names_a_directory(path: &Path) -> bool {
    path.as_os_str().as_bytes().ends_with(b"/") || names(path).last().is_none_or(|name| is_dots(name))
}

/// The last directory that exists on a way, and how many names lead to it.
fn deepest(origin: &Origin, way: &[OsString]) -> Result<(OwnedFd, usize), Cause> {
    let mut depth = way.len();
    loop {
        match origin.directory(&way[..depth]) {
            Err(Cause::Io { error, .. })
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
                    && way[..depth].last().is_some_and(|name| name != "..") =>
            {
                depth -= 1;
            }
            found => return Ok((found?, depth)),
        }
    }
}

fn refuse_conflicts(
    shape: &Shape,
    source: &Directory,
    existing: &OwnedFd,
    missing: &[OsString],
) -> Result<(), Cause> {
    match (shape, missing.first()) {
        (Shape::Tree, _) if lies_within(existing, source.identity) => Err(Cause::IntoItself),
        (_, Some(name)) => match look(existing, name)? {
            Some(stat) if !is_directory(&stat) => Err(Errno::NOTDIR).to("put a directory there"),
            _ => Ok(()),
        },
        (Shape::File { new_name, stat, .. }, None) => match look(existing, new_name)? {
            Some(old) if Identity::of(&old) == Identity::of(stat) => Err(Cause::IntoItself),
            Some(old) if is_directory(&old) => Err(Errno::ISDIR).to("put a file there"),
            _ => Ok(()),
        },
        (Shape::Tree, None) => Ok(()),
    }
}

/// Misses what a bind mount or an unsearchable parent hides. Counting finds that.
fn lies_within(directory: &OwnedFd, ancestor: Identity) -> bool {
    let step = |from: &OwnedFd, name| {
        let fd = openat(from, name, SEARCH, Mode::empty()).ok()?;
        Some((Identity::of(&fstat(&fd).ok()?), fd))
    };
    let parent = |(identity, fd): &(Identity, OwnedFd)| step(fd, "..").filter(|above| above.0 != *identity);
    std::iter::successors(step(directory, "."), parent).any(|(identity, _)| identity == ancestor)
}
