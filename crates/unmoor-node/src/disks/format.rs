//! Makes a file system that this node's kernel mounts.

use std::fs::File;
use std::io;
use std::process::Command;

use unmoor_volume::agent::{DiskRecord, FileSystem, Format, Place, Version};

use super::Disks;
use super::block::Block;
use super::errors::failed;

const FULL_BELOW: u64 = 1 << 20;

impl Disks {
    /// `held` is the device, opened exclusively.
    pub(super) fn format(
        &self,
        block: &Block,
        held: File,
        format: Option<&Format>,
        record: &DiskRecord,
    ) -> io::Result<()> {
        // A new logical volume shows whatever its extents held before.
        if matches!(record.place, Place::Logical { .. }) {
            self.tools.erase_signatures(block)?;
        }
        // mkfs wants the device to itself, so only a plain open pins it meanwhile.
        let pin = File::open(block.path()).map_err(failed("open", &block.path()))?;
        drop(held);
        let formatted = format.map_or(Ok(()), |format| self.make_file_system(block, format, record));
        match formatted.and_then(|()| pin.sync_all()).and_then(|()| self.keep_allocated(record, block)) {
            // Through a loop device, a full disk looks like any other I/O error.
            Err(error) if record.place == Place::File && self.store.room()?.0 < FULL_BELOW => {
                Err(io::Error::new(
                    io::ErrorKind::StorageFull,
                    format!("the disk of the state folder is full: {error}"),
                ))
            }
            other => other,
        }
    }

    fn make_file_system(&self, block: &Block, format: &Format, record: &DiskRecord) -> io::Result<()> {
        let (name, uuid) = (format.file_system.name(), &record.uuid);
        let mkfs = || Command::new(format!("mkfs.{name}"));
        let told = self.tools.output(mkfs().arg("-V"))?;
        let tool = version_in(&String::from_utf8_lossy(&[told.stdout, told.stderr].concat()));
        let kernel = rustix::system::uname().release().to_string_lossy().into_owned();
        let mut command = mkfs();
        if record.allocated && format.file_system == FileSystem::Ext4 {
            // Left to the kernel, the zeroing of inode tables would punch holes in the file later.
            command.args(["-E", "lazy_itable_init=0"]);
        }
        command.args(format.options_for(version_in(&kernel), tool));
        match format.file_system {
            FileSystem::Ext4 => command.args(["-q", "-F", "-U", uuid]),
            FileSystem::Xfs => command.args(["-q", "-f", "-m", &format!("uuid={uuid}")]),
        };
        self.tools.run(command.arg(block.path()))?;
        // The planner has words for an mkfs that made nothing.
        if !block.has_superblock(uuid) {
            return Ok(());
        }
        self.workbench.mount(block, format.file_system, uuid).map(drop).map_err(|error| {
            io::Error::other(format!(
                "this node's kernel, {kernel}, does not mount the new {name} file system: {error}. Its log says \
                 which feature it lacks; see to the class's fsType and mkfsOptions"
            ))
        })
    }
}

/// From the first word that starts like `6.1`.
fn version_in(text: &str) -> Version {
    let read = |word: &str| {
        let (major, rest) = word.split_once('.')?;
        Some((major.parse().ok()?, rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()?))
    };
    text.split_whitespace().find_map(read).unwrap_or_default()
}

#[test]
fn versions_are_read_from_kernels_and_tools() {
    let texts =
        ["4.18.0-553.el8_10.x86_64", "6.9-rc1", "mkfs.xfs version 6.13.0", "mke2fs 1.47.0 (5-Feb-2023)"];
    assert_eq!(texts.map(version_in), [(4, 18), (6, 9), (6, 13), (1, 47)]);
}
