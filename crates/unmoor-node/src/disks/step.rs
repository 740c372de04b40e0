//! Takes one step.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use unmoor_volume::agent::{DiskGoal, DiskRecord, DiskStep, Job, Observed, Place};

use super::block::Block;
use super::errors::{changed, failed};
use super::store::sync_folder_of;
use super::{Disks, allocation, ioctl, wipe};

impl Disks {
    pub(super) fn take(&self, step: &DiskStep, job: &Job, seen: &Observed) -> io::Result<()> {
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
                self.lvm()?.create_logical(group, name, record.bytes, &record.uuid)
            }
            (DiskStep::Create, _) => create(&file, record),
            (DiskStep::Attach, Place::Logical { group, .. }) => self.lvm()?.activate(&logical(group)?),
            (DiskStep::Attach, _) => {
                // Whoever had this loop device last may have left them off.
                let _ = Block::attach(&file)?.allow_discards(!record.allocated);
                Ok(())
            }
            (DiskStep::Format(format), _) => {
                let (block, held) = hold(false)?;
                self.format(&block, held, format.as_ref(), record)
            }
            (DiskStep::Link, _) => {
                if record.releasing {
                    self.store.put_if_possible(&DiskRecord { releasing: false, ..record.clone() });
                }
                self.links.set(&record.uuid, &Block { name: seen.device().ok_or_else(changed)?.name.clone() })
            }
            (DiskStep::Unlink, _) => {
                if matches!(job.goal, DiskGoal::Release(_)) {
                    self.store.put_if_possible(&DiskRecord { releasing: true, ..record.clone() });
                }
                self.links.remove(&record.uuid)
            }
            (DiskStep::Detach, _) => {
                let (block, held) = hold(false)?;
                let _ = block.allow_discards(true);
                ioctl::detach(&held).map_err(failed("detach", &block.path()))
            }
            (DiskStep::Wipe { from, total }, place) => {
                let target = match place {
                    Place::File => File::options().write(true).open(&file).map_err(failed("open", &file))?,
                    _ => hold(true)?.1,
                };
                self.note_damage(record)?;
                let done = wipe::slice(&target, *from, *total)
                    .map_err(|error| io::Error::other(format!("cannot wipe beyond byte {from}: {error}")))?;
                self.store.put_if_possible(&DiskRecord { wiped: Some(done), ..record.clone() });
                Ok(())
            }
            (DiskStep::CheckZeros { from, total }, _) => {
                let (block, held) = hold(false)?;
                let done =
                    wipe::zeros_in_slice(&held, *from, *total).map_err(failed("read", &block.path()))?;
                let wiped = Some(done.ok_or_else(|| not_blank(&block))?);
                self.store.put_if_possible(&DiskRecord { wiped, ..record.clone() });
                Ok(())
            }
            (DiskStep::EraseSignatures, _) => {
                let (block, held) = hold(true)?;
                self.note_damage(record)?;
                self.tools.erase_signatures(&block).and_then(|()| held.sync_all()).inspect_err(|_| {
                    let before = seen.device().map(|device| &device.signature);
                    // Data that the tool left whole can still be kept.
                    if self.tools.signature(&block).is_ok_and(|now| Some(&now) == before) {
                        self.store.put_if_possible(record);
                    }
                })
            }
            (DiskStep::Remove, Place::Logical { group, .. }) => self.lvm()?.remove_logical(&logical(group)?),
            (DiskStep::Remove, _) => {
                fs::remove_file(&file).map_err(failed("remove", &file)).and_then(|()| sync_folder_of(&file))
            }
            (DiskStep::Keep(kept), _) => self.store.put(kept),
            (DiskStep::Forget, _) => self.store.forget(&record.uuid),
            (DiskStep::Claim(_) | DiskStep::Identify(_) | DiskStep::Seal(_), _) => Ok(()),
        }
    }

    /// Before the first byte is overwritten, so that what is left can never be adopted as whole.
    fn note_damage(&self, record: &DiskRecord) -> io::Result<()> {
        if record.wiped.is_some() || !record.prepared {
            return Ok(());
        }
        self.store.put(&DiskRecord { wiped: Some(0), ..record.clone() })
    }
}

fn not_blank(block: &Block) -> io::Error {
    let message = format!(
        "{} is not all zeros, and a claim could read what it holds. Create the volume again: to erase that, with \
         rawBlockDevice.zero: true, or to keep it, with adopt: {{uuid: ANY-NEW-NAME, unmarked: true}}",
        block.name
    );
    io::Error::new(io::ErrorKind::InvalidData, message)
}

fn create(path: &Path, record: &DiskRecord) -> io::Result<()> {
    let created = File::options().write(true).create(true).truncate(false).mode(0o600).open(path);
    let file = created.map_err(failed("create", path))?;
    if record.allocated {
        // What was taken in vain would keep the disk full.
        allocation::allocate(&file, path, record.bytes).inspect_err(|_| drop(file.set_len(0)))?;
    }
    file.set_len(record.bytes).and_then(|()| file.sync_all()).map_err(failed("create", path))?;
    sync_folder_of(path)
}
