//! Finds the first copy of a file that has several names.
//!
//! A table in memory would grow with the tree. So a temporary directory in the target holds a link to each
//! such copy, named after its source's inode.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::os::fd::OwnedFd;
use std::sync::{Arc, Condvar, Mutex};

use rustix::fs::{AtFlags, Mode, Stat, linkat};
use rustix::io::Errno;

use super::attempt::Attempt;
use super::directory::{Directory, Identity, look};
use super::job::Job;
use super::removal::remove_tree;
use crate::{Cause, Error};

pub struct Links {
    top: Arc<Directory>,
    name: OsString,
    /// Made on first use.
    table: Mutex<Option<Arc<OwnedFd>>>,
    claimed: Mutex<HashSet<Identity>>,
    released: Condvar,
}

/// The sole right to copy one inode.
pub struct Claim<'a> {
    links: &'a Links,
    source: Identity,
    table: Arc<OwnedFd>,
    key: OsString,
}

impl Links {
    pub fn new(job: &Job, top: &Arc<Directory>) -> Links {
        Links {
            top: top.clone(),
            name: job.names.next(),
            table: Mutex::default(),
            claimed: Mutex::default(),
            released: Condvar::new(),
        }
    }

    /// Waits while another thread copies the same inode.
    pub fn claim(&self, stat: &Stat) -> Result<Claim<'_>, Error> {
        let (table, source) = (self.table()?, Identity::of(stat));
        drop(self.released.wait_while(self.claimed.lock().unwrap(), |claimed| !claimed.insert(source)));
        // The time tells apart two files that had the same inode number in turn.
        let key =
            format!("{:x}-{:x}-{:x}-{:x}", source.device, source.inode, stat.st_mtime, stat.st_mtime_nsec);
        Ok(Claim { links: self, source, table, key: key.into() })
    }

    pub fn remove(&self) -> Result<(), Error> {
        let table = self.table.lock().unwrap().take();
        table.map_or(Ok(()), |_| remove_tree(&self.top, &self.name))
    }

    fn table(&self) -> Result<Arc<OwnedFd>, Error> {
        match &mut *self.table.lock().unwrap() {
            Some(table) => Ok(table.clone()),
            none => Ok(none.insert(self.top.make(&self.name, Mode::RWXU)?.0.fd()?).clone()),
        }
    }
}

impl Claim<'_> {
    pub fn first_copy(&self) -> Result<Option<Identity>, Cause> {
        Ok(look(&self.table, &self.key)?.as_ref().map(Identity::of))
    }

    pub fn link_to_first_copy(&self, directory: &OwnedFd, name: &OsStr) -> Result<(), Errno> {
        linkat(&self.table, &self.key, directory, name, AtFlags::empty())
    }

    /// False if the destination cannot link to it, so that other names will get copies of their own.
    pub fn record(&self, directory: &OwnedFd, name: &OsStr) -> Result<bool, Cause> {
        match linkat(directory, name, &self.table, &self.key, AtFlags::empty()) {
            Err(Errno::PERM | Errno::XDEV | Errno::OPNOTSUPP | Errno::NOSYS) => Ok(false),
            linked => linked.map(|()| true).to("link"),
        }
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.links.claimed.lock().unwrap().remove(&self.source);
        self.links.released.notify_all();
    }
}
