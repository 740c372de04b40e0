//! Gives files their final names, and never before they are synced.
//!
//! A rename can reach the disk ahead of the data, so a power loss would leave an empty file where a good
//! one was. An `fsync` for each small file is slow, so where it can be trusted one `syncfs` serves thousands.
//! The renames are then a third of the work, so a new directory of small files gets one for all of them.

use std::ffi::{OsStr, OsString};
use std::os::fd::OwnedFd;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use rustix::fs::{AtFlags, Mode, RenameFlags, fchmod, fstatfs, mkdirat, renameat, renameat_with, syncfs};
use rustix::io::Errno;

use super::attempt::Attempt;
use super::count::Amount;
use super::directory::Directory;
use super::pair::Pair;
use super::removal::remove_tree;
use super::temporary;
use crate::Error;

/// These bound a batch's memory, and the work that an interruption loses.
const BATCH_FILES: u64 = 8192;
const BATCH_BYTES: u64 = 256 << 20;

/// A file or a directory under a temporary name. Dropping it removes it.
pub struct Staged<'a> {
    place: Arc<Pair<'a>>,
    name: OsString,
    /// Empty once it is renamed.
    temporary: OsString,
    is_directory: bool,
}

impl<'a> Staged<'a> {
    /// `create` makes the file under the name that it is given.
    pub fn create<T>(
        place: &Arc<Pair<'a>>,
        name: &OsStr,
        create: impl FnOnce(&OwnedFd, &OsStr) -> rustix::io::Result<T>,
    ) -> Result<(Self, T), Error> {
        // Nobody finds it under its own name there until the whole directory is in place.
        let temporary = if place.is_unnamed() { name.to_owned() } else { place.job.names.next() };
        let created =
            create(&*place.target.fd()?, &temporary).to("create").map_err(place.target.about(name))?;
        Ok((Staged { place: place.clone(), name: name.to_owned(), temporary, is_directory: false }, created))
    }

    pub fn directory(place: &Arc<Pair<'a>>, name: &OsStr) -> Result<(Self, Arc<Directory>), Error> {
        let (mut staged, ()) = Staged::create(place, name, |parent, name| mkdirat(parent, name, Mode::RWXU))?;
        staged.is_directory = true;
        let directory = place.target.unnamed_child(name, &staged.temporary)?;
        Ok((staged, directory))
    }

    pub fn temporary(&self) -> &OsStr {
        &self.temporary
    }

    /// The file must be synced.
    pub fn rename(mut self) -> Result<(), Error> {
        let directory = &self.place.target;
        if self.temporary != self.name {
            let (fd, flags) = (directory.fd()?, RenameFlags::NOREPLACE);
            match self.is_directory {
                true => match renameat_with(&fd, &self.temporary, &fd, &self.name, flags) {
                    Err(Errno::EXIST) => return self.merge(),
                    renamed => renamed,
                },
                false => renameat(&fd, &self.temporary, &fd, &self.name),
            }
            .to("put in place")
            .map_err(directory.about(&self.name))?;
        }
        self.temporary.clear();
        Ok(())
    }

    /// Another copy has made the directory meanwhile.
    fn merge(&self) -> Result<(), Error> {
        let parent = &self.place.target;
        let (ours, (theirs, _)) =
            (parent.unnamed_child(&self.name, &self.temporary)?, parent.child(&self.name)?);
        fchmod(ours.fd()?, Mode::RWXU).to("set the mode").map_err(ours.blame())?;
        for entry in ours.entries()?.collect::<Result<Vec<_>, _>>()? {
            let moved = renameat(ours.fd()?, &entry.name, theirs.fd()?, &entry.name);
            moved.to("put in place").map_err(theirs.about(&entry.name))?;
        }
        Ok(())
    }
}

impl Drop for Staged<'_> {
    fn drop(&mut self) {
        let (directory, name) = (&self.place.target, &self.temporary);
        let removed = match self.is_directory {
            _ if name.is_empty() => return,
            true => remove_tree(directory, name),
            false => temporary::remove(directory, name, AtFlags::empty()),
        };
        // The copy is failing already, and a resumed one tries again.
        self.place.has_debris.fetch_or(removed.is_err(), Relaxed);
    }
}

/// Whole files that wait for their file system to be synced.
#[derive(Default)]
pub struct Batch<'a> {
    /// None where each file must be synced by itself.
    file_system: Option<(Arc<Directory>, Arc<OwnedFd>)>,
    waiting: Mutex<(Vec<Staged<'a>>, Amount)>,
    /// Only one `syncfs` reports a write error, which may concern any batch. So it fails all later ones.
    failure: Mutex<Option<Errno>>,
}

impl<'a> Batch<'a> {
    /// `syncfs` reports the errors since its descriptor was opened, so this precedes every write.
    pub fn new(top: &Arc<Directory>) -> Result<Self, Error> {
        let fd = top.fd()?;
        Ok(Batch { file_system: syncs_as_a_whole(&fd).then(|| (top.clone(), fd)), ..Batch::default() })
    }

    pub fn is_in_use(&self) -> bool {
        self.file_system.is_some()
    }

    /// The thread that fills a batch commits it, while the others start on the next.
    pub fn add(&self, file: Staged<'a>, amount: Amount) -> Result<(), Error> {
        let mut waiting = self.waiting.lock().unwrap();
        waiting.0.push(file);
        waiting.1.add(amount);
        if waiting.1.files < BATCH_FILES && waiting.1.bytes < BATCH_BYTES {
            return Ok(());
        }
        let (files, _) = std::mem::take(&mut *waiting);
        drop(waiting);
        self.sync_and_rename(files)
    }

    pub fn commit(&self) -> Result<(), Error> {
        // A directory joins the batch once all that is in it has left.
        loop {
            match self.take() {
                files if files.is_empty() => return Ok(()),
                files => self.sync_and_rename(files)?,
            }
        }
    }

    pub fn discard(&self) {
        drop(self.take());
    }

    pub fn sync(&self) -> Result<(), Error> {
        let Some((top, fd)) = &self.file_system else { return Ok(()) };
        let mut failure = self.failure.lock().unwrap();
        *failure = failure.or_else(|| syncfs(fd).err());
        failure.map_or(Ok(()), Err).to("sync").map_err(top.blame())
    }

    fn take(&self) -> Vec<Staged<'a>> {
        std::mem::take(&mut *self.waiting.lock().unwrap()).0
    }

    fn sync_and_rename(&self, files: Vec<Staged<'a>>) -> Result<(), Error> {
        if !files.is_empty() {
            self.sync()?;
        }
        files.into_iter().try_for_each(Staged::rename)
    }
}

/// Whether `syncfs` is as good here as an `fsync` of every file. On FUSE and network file systems it need
/// not reach the server, and before Linux 5.8 it hid write errors.
pub fn syncs_as_a_whole(fd: &OwnedFd) -> bool {
    const EXT4: u32 = 0xef53;
    const XFS: u32 = 0x5846_5342;
    const BTRFS: u32 = 0x9123_683e;
    const TMPFS: u32 = 0x0102_1994;
    let system = rustix::system::uname();
    let release = system.release().to_string_lossy();
    let mut numbers = release.split(['.', '-']).map(|number| number.parse::<u32>().ok());
    (numbers.next().flatten(), numbers.next().flatten()) >= (Some(5), Some(8))
        && fstatfs(fd).is_ok_and(|about| [EXT4, XFS, BTRFS, TMPFS].contains(&(about.f_type as u32)))
}
