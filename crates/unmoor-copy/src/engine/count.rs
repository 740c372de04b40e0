//! The first walk. It finds the totals, and some failures before anything is written.

use std::ffi::OsStr;
use std::sync::Arc;

use rustix::fs::{FileType, Stat};

use super::directory::{Directory, Entry, Identity, kind};
use super::status::Status;
use super::walk::Visitor;
use crate::{Cause, Error};

pub struct Counter<'a> {
    pub status: &'a Status<'a>,
    /// A directory that the copy will write in.
    pub destination: Identity,
}

impl Visitor for Counter<'_> {
    type Place = Directory;

    fn source(place: &Directory) -> &Directory {
        place
    }

    fn enter(&self, parent: &Arc<Directory>, name: &OsStr) -> Result<Arc<Directory>, Error> {
        let (directory, _) = parent.child(name)?;
        if directory.identity == self.destination {
            return Err(Cause::IntoItself.at(directory.path()));
        }
        self.status.advance(|_| ()).map(|()| directory)
    }

    fn visit(&self, place: &Arc<Directory>, file: &Entry) -> Result<(), Error> {
        add(self.status, &place.stat(&file.name)?)
    }
}

pub fn add(status: &Status, file: &Stat) -> Result<(), Error> {
    status.advance(|progress| {
        progress.total_files += 1;
        progress.total_bytes = progress.total_bytes.saturating_add(length(file));
    })
}

pub fn length(file: &Stat) -> u64 {
    if kind(file) == FileType::RegularFile { file.st_size as u64 } else { 0 }
}
