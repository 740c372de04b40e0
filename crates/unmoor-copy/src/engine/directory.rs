//! Directories that are reached by descriptor, of which only the most recent stay open.

use std::collections::VecDeque;
use std::ffi::{OsStr, OsString};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, Weak};

use rustix::fs::{AtFlags, Dir, FileType, Mode, OFlags, Stat, fstat, fsync, mkdirat, openat, statat};
use rustix::io::Errno;

use super::attempt::Attempt;
use crate::{Cause, Error};

/// For each tree.
const KEPT_OPEN: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Identity {
    pub device: u64,
    pub inode: u64,
}

impl Identity {
    pub fn of(stat: &Stat) -> Identity {
        Identity { device: stat.st_dev as _, inode: stat.st_ino as _ }
    }
}

pub struct Entry {
    pub name: OsString,
    pub kind: FileType,
    pub inode: u64,
}

pub struct Directory {
    pub identity: Identity,
    parent: Option<Arc<Directory>>,
    /// For the top of a tree, its whole path.
    name: OsString,
    /// The name that it stands under for now.
    temporary: Option<OsString>,
    open: Mutex<Weak<OwnedFd>>,
    descriptors: Arc<Descriptors>,
}

struct Descriptors {
    top: Arc<OwnedFd>,
    recent: Mutex<VecDeque<Arc<OwnedFd>>>,
}

impl Directory {
    /// `fd` may be an `O_PATH` descriptor, and stays one if the directory cannot be read.
    pub fn top(fd: OwnedFd, path: PathBuf) -> Result<Arc<Directory>, Cause> {
        let top = Arc::new(open_to_read(&fd, ".".as_ref(), OFlags::DIRECTORY).unwrap_or(fd));
        Ok(Arc::new(Directory {
            identity: Identity::of(&fstat(&top).to("examine")?),
            parent: None,
            name: path.into(),
            temporary: None,
            open: Mutex::new(Arc::downgrade(&top)),
            descriptors: Arc::new(Descriptors { top, recent: Mutex::default() }),
        }))
    }

    pub fn child(self: &Arc<Self>, name: &OsStr) -> Result<(Arc<Directory>, Stat), Error> {
        self.child_under(name, None)
    }

    fn child_under(
        self: &Arc<Self>,
        name: &OsStr,
        temporary: Option<&OsStr>,
    ) -> Result<(Arc<Directory>, Stat), Error> {
        let (fd, stat) = open_directory(&*self.fd()?, temporary.unwrap_or(name)).map_err(self.about(name))?;
        let child = Directory {
            identity: Identity::of(&stat),
            parent: Some(self.clone()),
            name: name.to_owned(),
            temporary: temporary.map(OsStr::to_owned),
            open: Mutex::default(),
            descriptors: self.descriptors.clone(),
        };
        child.keep_open(fd);
        Ok((Arc::new(child), stat))
    }

    /// The child, and whether this call made it.
    pub fn make(self: &Arc<Self>, name: &OsStr, mode: Mode) -> Result<(Arc<Directory>, bool), Error> {
        let made = match mkdirat(self.fd()?, name, mode) {
            Err(Errno::EXIST) => false,
            made => made.to("create").map_err(self.about(name)).map(|()| true)?,
        };
        Ok((self.child(name)?.0, made))
    }

    /// The child `name`, while it stands under a temporary name.
    pub fn unnamed_child(self: &Arc<Self>, name: &OsStr, temporary: &OsStr) -> Result<Arc<Directory>, Error> {
        Ok(self.child_under(name, Some(temporary))?.0)
    }

    /// Opens it again if need be, from the nearest ancestor that is open.
    pub fn fd(&self) -> Result<Arc<OwnedFd>, Error> {
        let mut closed = Vec::new();
        let still_open = self.lineage().find_map(|directory| {
            let fd = directory.open.lock().unwrap().upgrade();
            closed.extend(fd.is_none().then_some(directory));
            fd
        });
        let start = still_open.unwrap_or_else(|| self.descriptors.top.clone());
        closed.into_iter().rev().try_fold(start, |parent, directory| {
            match open_directory(&parent, directory.temporary.as_ref().unwrap_or(&directory.name))
                .map_err(directory.blame())?
            {
                (fd, stat) if Identity::of(&stat) == directory.identity => Ok(directory.keep_open(fd)),
                _ => Err(Cause::Changed.at(directory.path())),
            }
        })
    }

    /// One listing at a time: they share a position.
    pub fn entries(&self) -> Result<impl Iterator<Item = Result<Entry, Error>>, Error> {
        let fd = self.fd()?.try_clone().to("list").map_err(self.blame())?;
        let mut listing = Dir::new(fd).to("list").map_err(self.blame())?;
        listing.rewind();
        let entry = move |entry: Result<rustix::fs::DirEntry, Errno>| {
            // Only a top that could not be opened for reading has no readable descriptor.
            let entry = entry.map_err(|error| if error == Errno::BADF { Errno::ACCESS } else { error });
            let entry = entry.to("list").map_err(self.blame())?;
            let name = OsStr::from_bytes(entry.file_name().to_bytes()).to_owned();
            let kind = match entry.file_type() {
                FileType::Unknown => kind(&self.stat(&name)?),
                known => known,
            };
            Ok(Entry { name, kind, inode: entry.ino() })
        };
        let is_dots = |entry: &rustix::fs::DirEntry| [c".", c".."].contains(&entry.file_name());
        Ok(listing.filter(move |entry| !entry.as_ref().is_ok_and(is_dots)).map(entry))
    }

    pub fn stat(&self, name: &OsStr) -> Result<Stat, Error> {
        statat(self.fd()?, name, AtFlags::SYMLINK_NOFOLLOW).to("examine").map_err(self.about(name))
    }

    pub fn own_stat(&self) -> Result<Stat, Error> {
        fstat(self.fd()?).to("examine").map_err(self.blame())
    }

    pub fn sync(&self) -> Result<(), Error> {
        match fsync(self.fd()?) {
            // A directory that may be written but not read cannot be synced by itself.
            Err(Errno::BADF) => rustix::fs::sync(),
            // Some network file systems have nothing to sync in a directory.
            Err(Errno::INVAL) => {}
            synced => synced.to("sync").map_err(self.blame())?,
        }
        Ok(())
    }

    pub fn path(&self) -> PathBuf {
        let names: Vec<&OsString> = self.lineage().map(|directory| &directory.name).collect();
        names.into_iter().rev().collect()
    }

    /// Puts this directory's path on an error.
    pub fn blame(&self) -> impl Fn(Cause) -> Error {
        |cause| cause.at(Some(self.path()).filter(|path| path != "").unwrap_or_else(|| ".".into()))
    }

    /// Puts an entry's path on an error.
    pub fn about(&self, name: &OsStr) -> impl Fn(Cause) -> Error {
        move |cause| cause.at(self.path().join(name))
    }

    fn lineage(&self) -> impl Iterator<Item = &Directory> {
        std::iter::successors(Some(self), |directory| directory.parent.as_deref())
    }

    fn keep_open(&self, fd: OwnedFd) -> Arc<OwnedFd> {
        let fd = Arc::new(fd);
        *self.open.lock().unwrap() = Arc::downgrade(&fd);
        let mut recent = self.descriptors.recent.lock().unwrap();
        recent.push_front(fd.clone());
        recent.truncate(KEPT_OPEN);
        fd
    }
}

impl Drop for Directory {
    /// A loop, since a deep tree would overflow the stack.
    fn drop(&mut self) {
        while let Some(mut parent) = self.parent.take().and_then(Arc::into_inner) {
            self.parent = parent.parent.take();
        }
    }
}

pub fn kind(stat: &Stat) -> FileType {
    FileType::from_raw_mode(stat.st_mode)
}

pub fn is_directory(stat: &Stat) -> bool {
    kind(stat) == FileType::Directory
}

/// What stands under a name, if anything.
pub fn look(directory: &OwnedFd, name: &OsStr) -> Result<Option<Stat>, Cause> {
    match statat(directory, name, AtFlags::SYMLINK_NOFOLLOW) {
        Err(Errno::NOENT) => Ok(None),
        found => found.map(Some).to("examine"),
    }
}

/// Follows no symlink, and leaves the access time alone where that is permitted.
pub fn open_to_read(directory: &OwnedFd, name: &OsStr, flags: OFlags) -> Result<OwnedFd, Errno> {
    let flags = flags | OFlags::NOFOLLOW | OFlags::NOCTTY | OFlags::CLOEXEC;
    match openat(directory, name, flags | OFlags::NOATIME, Mode::empty()) {
        Err(Errno::PERM) => openat(directory, name, flags, Mode::empty()),
        opened => opened,
    }
}

fn open_directory(parent: &OwnedFd, name: &OsStr) -> Result<(OwnedFd, Stat), Cause> {
    let fd = open_to_read(parent, name, OFlags::DIRECTORY).to("open")?;
    let stat = fstat(&fd).to("examine")?;
    Ok((fd, stat))
}
