//! The first walk. It finds the totals, the leaves, and some failures before anything is written.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::sync::{Arc, Mutex};

use rustix::fs::{FileType, Stat};

use super::directory::{Directory, Entry, Identity, kind};
use super::status::Status;
use super::walk::Visitor;
use crate::{Cause, Error};

/// An interruption loses all of a directory that has no name yet, so only small ones wait for theirs.
const MOST_IN_A_LEAF: Amount = Amount { files: 4096, bytes: 32 << 20 };
/// This bounds the memory.
const MOST_LEAVES: usize = 100_000;

#[derive(Clone, Copy, Default)]
pub struct Amount {
    pub files: u64,
    pub bytes: u64,
}

impl Amount {
    pub fn add(&mut self, more: Amount) {
        (self.files, self.bytes) = (self.files + more.files, self.bytes.saturating_add(more.bytes));
    }
}

/// The small directories that have several files, and no directory.
pub type Leaves = Mutex<HashMap<Identity, Amount>>;

pub struct Counter<'a> {
    pub status: &'a Status<'a>,
    /// A directory that the copy will write in.
    pub destination: Identity,
}

pub struct Tally {
    directory: Arc<Directory>,
    /// None once it is known to be no leaf.
    amount: Mutex<Option<Amount>>,
    leaves: Arc<Leaves>,
}

impl Tally {
    pub fn new(directory: Arc<Directory>, leaves: &Arc<Leaves>) -> Arc<Tally> {
        Arc::new(Tally { directory, amount: Mutex::new(Some(Amount::default())), leaves: leaves.clone() })
    }
}

impl Drop for Tally {
    fn drop(&mut self) {
        let is_small =
            |it: &Amount| (2..=MOST_IN_A_LEAF.files).contains(&it.files) && it.bytes <= MOST_IN_A_LEAF.bytes;
        let (amount, mut leaves) =
            (self.amount.lock().unwrap().filter(is_small), self.leaves.lock().unwrap());
        if let Some(amount) = amount.filter(|_| leaves.len() < MOST_LEAVES) {
            leaves.insert(self.directory.identity, amount);
        }
    }
}

impl Visitor for Counter<'_> {
    type Place = Tally;

    fn source(place: &Tally) -> &Directory {
        &place.directory
    }

    fn enter(&self, parent: &Arc<Tally>, name: &OsStr) -> Result<Arc<Tally>, Error> {
        *parent.amount.lock().unwrap() = None;
        let (directory, _) = parent.directory.child(name)?;
        if directory.identity == self.destination {
            return Err(Cause::IntoItself.at(directory.path()));
        }
        self.status.advance(|_| ()).map(|()| Tally::new(directory, &parent.leaves))
    }

    fn visit(&self, place: &Arc<Tally>, file: &Entry) -> Result<(), Error> {
        let stat = place.directory.stat(&file.name)?;
        place
            .amount
            .lock()
            .unwrap()
            .iter_mut()
            .for_each(|amount| amount.add(Amount { files: 1, bytes: length(&stat) }));
        add(self.status, &stat)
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
