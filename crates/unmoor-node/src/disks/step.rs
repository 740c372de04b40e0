//! Takes one step.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::OpenOptionsExt;

use unmoor_plan::agent::{DiskStep, Format, Job, Observed, Place, Record};

use super::block::Block;
use super::store::sync_folder_of;
use super::{Disks, failed, ioctl, wipe};

impl Disks {
    pub(super) fn take(&self, step: &DiskStep, job: &Job, seen: &Observed) -> io::Result<()> {
        let changed = || io::Error::new(io::ErrorKind::ResourceBusy, "the device has just changed");
        let record = match (step, &seen.record) {
            (DiskStep::Claim(record) | DiskStep::Identify(record) | DiskStep::Seal(record), _) => {
                return self.store.put(record);
            }
            (_, record) => record.as_ref().ok_or_else(changed)?,
        };
        let file = self.store.file(&record.uuid);
        // Nothing can take the device's place while it is open, so this check holds for as long.
        let hold = |write: bool| {
            let device = seen.device().ok_or_else(changed)?;
            let block = Block { name: device.name.clone() };
            let held = block.open_exclusively(write)?;
            if block.is(&device.identity) { Ok((block, held)) } else { Err(changed()) }
        };
        let logical = |group: &str| self.find_logical(group, Some(record), job)?.ok_or_else(changed);
        match (step, &record.place) {
            (DiskStep::Create, Place::Logical { group, name, .. }) => {
                self.tools.create_logical(group, name, record.bytes, &record.uuid)
            }
            (DiskStep::Create, _) => {
                let created =
                    File::options().write(true).create(true).truncate(false).mode(0o600).open(&file);
                let sized = created
                    .and_then(|created| created.set_len(record.bytes).and_then(|()| created.sync_all()));
                sized.map_err(failed("create", &file)).and_then(|()| sync_folder_of(&file))
            }
            (DiskStep::Attach, Place::Logical { group, .. }) => self.tools.activate(&logical(group)?),
            (DiskStep::Attach, _) => Block::attach(&file),
            (DiskStep::Format(format), _) => {
                let (block, held) = hold(false)?;
                self.format(&block, held, format.as_ref(), record)
            }
            (DiskStep::Link, _) => {
                self.links.set(&record.uuid, &Block { name: seen.device().ok_or_else(changed)?.name.clone() })
            }
            (DiskStep::Unlink, _) => self.links.remove(&record.uuid),
            (DiskStep::Detach, _) => {
                let (block, held) = hold(false)?;
                ioctl::detach(&held).map_err(failed("detach", &block.path()))
            }
            (DiskStep::Wipe { from, total }, place) => {
                let target = match place {
                    Place::File => File::options().write(true).open(&file).map_err(failed("open", &file))?,
                    _ => hold(true)?.1,
                };
                // Noted first, so that half-wiped data cannot be adopted as whole.
                if record.wiped.is_none() {
                    self.store.put_if_possible(&Record { wiped: Some(0), ..record.clone() });
                }
                let done = wipe::slice(&target, *from, *total)
                    .map_err(|error| io::Error::other(format!("cannot wipe beyond byte {from}: {error}")))?;
                self.store.put_if_possible(&Record { wiped: Some(done), ..record.clone() });
                Ok(())
            }
            (DiskStep::EraseSignatures, _) => {
                let (block, held) = hold(true)?;
                self.tools.erase_signatures(&block).and_then(|()| held.sync_all())
            }
            (DiskStep::Remove, Place::Logical { group, .. }) => self.tools.remove_logical(&logical(group)?),
            (DiskStep::Remove, _) => {
                fs::remove_file(&file).map_err(failed("remove", &file)).and_then(|()| sync_folder_of(&file))
            }
            (DiskStep::Keep(kept), _) => {
                self.store.put_if_possible(kept);
                Ok(())
            }
            (DiskStep::Forget, _) => self.store.forget(&record.uuid),
            (DiskStep::Claim(_) | DiskStep::Identify(_) | DiskStep::Seal(_), _) => Ok(()),
        }
    }

    fn format(&self, block: &Block, held: File, format: Option<&Format>, record: &Record) -> io::Result<()> {
        // A new logical volume shows whatever its extents held before.
        if matches!(record.place, Place::Logical { .. }) {
            self.tools.erase_signatures(block)?;
        }
        // mkfs wants the device to itself, so only a plain open pins it meanwhile.
        let pin = File::open(block.path()).map_err(failed("open", &block.path()))?;
        drop(held);
        let formatted = format.map_or(Ok(()), |format| self.tools.format(block, format, &record.uuid));
        match formatted.and_then(|()| pin.sync_all()) {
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
}

const FULL_BELOW: u64 = 1 << 20;
