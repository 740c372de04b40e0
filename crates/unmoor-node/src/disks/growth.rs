//! Enlarges storage that is in service. Whatever becomes of that, the volume stays ready.

use std::fs::{self, File};
use std::io;

use unmoor_api::{GrowthReport, ReadyDevice};
use unmoor_volume::agent::{DiskRecord, Extent, FileSystem, GrowthStep, Job, Place, Trouble, growth_step};

use super::block::Block;
use super::errors::{changed, failed, reason_for};
use super::{Disks, FILES, GROUPS, allocation, gate, ioctl};

impl Disks {
    pub(super) fn grow(&self, job: &Job, wanted: u64, device: &mut ReadyDevice) -> GrowthReport {
        let block = Block { name: device.name.clone() };
        let outcome = self.enlarge(job, wanted, &block, FileSystem::named(&device.fs_type));
        device.bytes = block.bytes() as i64;
        match outcome.unwrap_or_else(|error| Err(Trouble::new(reason_for(&error), error.to_string()))) {
            Ok(()) => GrowthReport::default(),
            Err(Trouble { reason, message }) => GrowthReport { reason: reason.as_str().to_owned(), message },
        }
    }

    fn enlarge(
        &self,
        job: &Job,
        wanted: u64,
        block: &Block,
        file_system: Option<FileSystem>,
    ) -> io::Result<Result<(), Trouble>> {
        let record = self.store.get(&job.uuid).ok_or_else(changed)?;
        // Nothing can take the device's place while it is open.
        let pin = File::open(block.path()).map_err(failed("open", &block.path()))?;
        self.identity_of(&record).filter(|identity| block.is(identity)).ok_or_else(changed)?;
        let room = self.turn(if record.place == Place::File { FILES } else { GROUPS });
        let step = match growth_step(&record, wanted, self.extent(job, &record, block)?) {
            Ok(step) => step,
            Err(trouble) => return Ok(Err(trouble)),
        };
        // First, so that a file system which cannot grow now takes no room.
        let mounted = file_system.map(|sort| self.workbench.mount(block, sort, &record.uuid)).transpose();
        let top = mounted.map_err(|error| match error.kind() {
            io::ErrorKind::ResourceBusy => {
                io::Error::new(error.kind(), "it is mounted read-only, and grows once that ends")
            }
            _ => error,
        })?;
        if step == GrowthStep::Extend {
            self.extend(job, &record, wanted, &pin)?;
        }
        drop(room);
        let bytes = block.bytes();
        if bytes < wanted {
            return Err(io::Error::other(format!("the kernel still gives {} its old size", block.name)));
        }
        if let Some((file_system, top)) = file_system.zip(top) {
            gate::pass("fill", &job.name);

            ioctl::fill(&top, file_system, bytes)
                .map_err(failed("grow the file system on", &block.path()))?;
            rustix::fs::syncfs(&top).map_err(failed("sync", &block.path()))?;
        }
        if record.bytes < bytes {
            gate::pass("note-size", &job.name);
            let grown = DiskRecord { bytes, ..record };
            self.store.put(&grown)?;
            tracing::info!(volume = job.name, bytes, "grown");
            self.keep_allocated(&grown, block)?;
        }
        Ok(Ok(()))
    }

    fn extent(&self, job: &Job, record: &DiskRecord, block: &Block) -> io::Result<Extent> {
        let device = block.bytes();
        let (taken, room) = match &record.place {
            Place::File => (fs::metadata(self.store.file(&record.uuid))?.len(), self.store.room()?.1),
            Place::Logical { group, .. } => {
                if let Some(exposure) = self.exposure(group, job)? {
                    return Err(io::Error::new(io::ErrorKind::InvalidData, exposure));
                }
                (device, self.lvm()?.volume_groups()?.get(group).map_or(0, |pool| pool.free))
            }
            Place::Raw { .. } => (device, 0),
        };
        Ok(Extent { device, taken, room })
    }

    fn extend(&self, job: &Job, record: &DiskRecord, wanted: u64, device: &File) -> io::Result<()> {
        gate::pass("extend", &job.name);
        if let Place::Logical { group, .. } = &record.place {
            return self
                .lvm()?
                .extend(&self.find_logical(group, Some(record), job)?.ok_or_else(changed)?, wanted);
        }
        let path = self.store.file(&record.uuid);
        let file = File::options().write(true).open(&path).map_err(failed("open", &path))?;
        let before = file.metadata()?.len();
        let length = before.max(wanted);
        if record.allocated {
            // The loop device does not reach past the old end yet, so nothing can have been written there.
            allocation::allocate(&file, &path, length).inspect_err(|_| drop(file.set_len(before)))?;
        }
        // The new length must survive a power cut before a file system can come to rely on it.
        file.set_len(length).and_then(|()| file.sync_all()).map_err(failed("extend", &path))?;
        gate::pass("resize-loop", &job.name);
        ioctl::follow_backing(device).map_err(failed("resize the loop device of", &path))
    }
}
