//! Keeps all of an allocated file's room on the disk.

use std::fs::File;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rustix::fs::{FallocateFlags, fallocate};
use rustix::io::Errno;
use unmoor_volume::agent::DiskRecord;

use super::Disks;
use super::block::Block;
use super::errors::failed;

pub fn allocate(file: &File, path: &Path, bytes: u64) -> io::Result<()> {
    match fallocate(file, FallocateFlags::empty(), 0, bytes) {
        Err(Errno::OPNOTSUPP) => Err(io::Error::other(format!(
            "the file system of {} cannot allocate room; use a class with source: sparse",
            path.display()
        ))),
        allocated => allocated.map_err(failed("allocate", path)),
    }
}

impl Disks {
    /// Discards can be switched off. A request to write zeros cannot, and also punches a hole, which this fills.
    pub(super) fn keep_allocated(&self, record: &DiskRecord, block: &Block) -> io::Result<()> {
        if !record.allocated {
            return Ok(());
        }
        block.allow_discards(false).unwrap_or_else(|error| tracing::debug!("{error}"));
        let path = self.store.file(&record.uuid);
        let file = File::options().write(true).open(&path).map_err(failed("open", &path))?;
        if file.metadata()?.blocks() * 512 >= record.bytes {
            return Ok(());
        }
        allocate(&file, &path, record.bytes)
    }
}
