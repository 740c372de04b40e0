//! Finds out what is on the node for one job. Nothing here writes.

use std::path::Path;
use std::{fs, io};

use unmoor_api::ReclaimPolicy;
use unmoor_volume::agent::{Device, DiskGoal, DiskRecord, Job, Observed, Place, Source, Storage};

use super::block::{Block, Missing, file_identity};
use super::errors::{failed, if_present};
use super::lvm::Logical;
use super::{Disks, block, scanners, users};

/// What to look up besides where the storage is.
#[derive(Clone, Copy)]
struct Details {
    signature: bool,
    /// An exclusive open would get in the way of a pod's mount, so a volume in service is left alone.
    user: bool,
    /// See [`users::of`]. LVM counts a volume's opens, and a loop device is not detached while it has any.
    must_know_user: bool,
}

impl Disks {
    pub(super) fn observe(&self, job: &Job, formatted: bool) -> io::Result<Observed> {
        scanners::wait_out(scanners::LONGEST_SCAN, || self.observe_once(job, formatted))
    }

    fn observe_once(&self, job: &Job, formatted: bool) -> io::Result<Observed> {
        let is_release = matches!(job.goal, DiskGoal::Release(_));
        let record = self.store.get(&job.uuid).filter(|record| !is_release || record.holder == job.uid);
        let storage = match (&record, &job.goal) {
            (_, DiskGoal::Share(_)) | (None, DiskGoal::Release(_)) => {
                Storage::Absent { available: 0, unpromised: 0 }
            }
            (None, DiskGoal::Provide(wish)) => {
                let must_know_user = matches!(wish.source, Source::Raw { .. });
                let details = Details { signature: true, user: true, must_know_user };
                match &wish.source {
                    Source::File { .. } => self.sparse(job, details)?,
                    Source::Raw { path, .. } => self.raw_at(Path::new(path), job, details)?,
                    Source::Logical { group, .. } => self.logical(group, None, job, details)?,
                }
            }
            (Some(record), task) => {
                let details = match task {
                    // A disk that cannot be read must not hold up a release that leaves it alone.
                    DiskGoal::Release(policy) => {
                        let may_erase =
                            record.is_raw() && (*policy != ReclaimPolicy::Retain || !record.prepared);
                        Details {
                            signature: may_erase,
                            user: true,
                            must_know_user: may_erase && record.prepared,
                        }
                    }
                    DiskGoal::Share(_) | DiskGoal::Provide(_) => Details {
                        signature: record.is_raw() || record.prepared || formatted,
                        user: !record.prepared && !formatted,
                        must_know_user: record.is_raw(),
                    },
                };
                match &record.place {
                    Place::File => self.sparse(job, details)?,
                    Place::Raw { identity } => self.raw(record, identity, job, details)?,
                    Place::Logical { group, .. } => self.logical(group, Some(record), job, details)?,
                }
            }
        };
        let link_path = self.links.path(&job.uuid).display().to_string();
        Ok(Observed {
            record,
            storage,
            link_path,
            link: self.links.target(&job.uuid).map(|block| block.name),
            formatted,
        })
    }

    fn sparse(&self, job: &Job, details: Details) -> io::Result<Storage> {
        let path = self.store.file(&job.uuid);
        let identity = file_identity(&path);
        if let Some(block) = self.likeliest(Block::find(&identity)?, job) {
            return Ok(Storage::Attached(Device {
                made_here: true,
                ..self.device(&block, identity, details)?
            }));
        }
        Ok(match if_present(fs::symlink_metadata(&path)).map_err(failed("look at", &path))? {
            Some(file) if file.is_file() => Storage::Detached { bytes: file.len() },
            Some(_) => Storage::Unusable(format!("{} is not a plain file", path.display())),
            None => {
                self.store.room().map(|(available, unpromised)| Storage::Absent { available, unpromised })?
            }
        })
    }

    fn raw_at(&self, path: &Path, job: &Job, details: Details) -> io::Result<Storage> {
        let shown = path.display();
        let block = match block::at(path)? {
            Ok(block) => block,
            Err(Missing::Nothing) => {
                return Ok(Storage::Unreachable(format!("there is no device at {shown}")));
            }
            Err(Missing::NotADevice) => {
                return Ok(Storage::Unusable(format!("{shown} is not a block device")));
            }
        };
        let part_of = self.record_around(&block, job);
        let identity = block.identity().filter(|_| !block.lost_its_file());
        if identity.is_none() && part_of.is_none() {
            return Ok(Storage::Unusable(format!(
                "{shown} has no WWID, serial number or backing file of its own, so it could be taken for another after a reboot"
            )));
        }
        let identity = identity.unwrap_or_default();
        if let Some(twins) =
            Some(Block::find(&identity)?).filter(|found| found.len() > 1 && part_of.is_none())
        {
            return Ok(ambiguous(&identity, &twins));
        }
        let details = Details { user: part_of.is_none(), ..details };
        Ok(Storage::Attached(Device { part_of, ..self.device(&block, identity, details)? }))
    }

    fn raw(&self, record: &DiskRecord, identity: &str, job: &Job, details: Details) -> io::Result<Storage> {
        let found = Block::find(identity)?;
        if found.is_empty()
            && let larger @ [block, ..] =
                &Vec::from_iter(Block::all()?.into_iter().filter(|it| it.extends(identity)))[..]
        {
            return Ok(match block.identity() {
                _ if larger.len() > 1 => ambiguous(identity, larger),
                Some(now) if self.has_grown_into(record, block)? => {
                    Storage::Attached(self.device(block, now, details)?)
                }
                _ => Storage::Unreachable(format!(
                    "{} starts where {identity} did and is larger, but has neither its file system nor its partition \
                     UUID{}",
                    block.name,
                    record.partition.as_ref().map(|uuid| format!(" {uuid}")).unwrap_or_default()
                )),
            });
        }
        // Loop devices on one file are one device. Disks with one serial number need not be.
        if found.len() > 1 && !identity.starts_with("file:") {
            return Ok(ambiguous(identity, &found));
        }
        Ok(match self.likeliest(found, job).filter(|block| block.is_online()) {
            Some(block) => Storage::Attached(Device {
                lost_its_file: false,
                ..self.device(&block, identity.to_owned(), details)?
            }),
            None => Storage::Unreachable(format!("the device {identity} is not on this node")),
        })
    }

    fn has_grown_into(&self, record: &DiskRecord, larger: &Block) -> io::Result<bool> {
        let details = Details { signature: true, user: false, must_know_user: false };
        Ok(record.has_grown_into(&self.device(larger, String::new(), details)?))
    }

    /// Whoever has a Block volume can write a group's label on it, and could then read what is put there.
    pub(super) fn exposure(&self, group: &str, job: &Job) -> io::Result<Option<String>> {
        let other = self.lvm()?.members(group)?.iter().find_map(|block| self.record_around(block, job));
        Ok(other.map(|it| {
            format!("the volume group {group} lies in LocalVolume {}, whose user could read it", it.name)
        }))
    }

    fn logical(
        &self,
        group: &str,
        record: Option<&DiskRecord>,
        job: &Job,
        details: Details,
    ) -> io::Result<Storage> {
        let Some(volume) = self.find_logical(group, record, job)? else {
            if matches!(job.goal, DiskGoal::Provide(_))
                && let Some(exposure) = self.exposure(group, job)?
            {
                return Ok(Storage::Unreachable(exposure));
            }
            return Ok(match self.lvm()?.volume_groups()?.get(group) {
                Some(pool) => Storage::Absent { available: pool.free, unpromised: pool.free },
                None => Storage::Unreachable(format!(
                    "there is no volume group {group} on this node, or LVM's devices file or system ID hides it"
                )),
            });
        };
        // LVM would remove a snapshot with its origin, and a wipe would overflow it.
        let destroys = matches!(job.goal, DiskGoal::Release(policy) if policy != ReclaimPolicy::Retain);
        if let Some(snapshot) = volume.snapshot.as_ref().filter(|_| destroys) {
            let message =
                format!("{group}/{snapshot} is a snapshot of it; remove that, or set reclaimPolicy: Retain");
            return Err(io::Error::new(io::ErrorKind::ResourceBusy, message));
        }
        let made_here = volume.was_made_for(&job.uuid);
        let Some(block) = &volume.block else {
            let message = format!(
                "the logical volume {group}/{} exists, is inactive, and is not this volume's",
                volume.name
            );
            return Ok(if made_here || record.is_some() {
                Storage::Detached { bytes: volume.bytes }
            } else {
                Storage::Unusable(message)
            });
        };
        let part_of = record.is_none().then(|| self.record_around(block, job)).flatten();
        let details = Details { user: details.user && part_of.is_none(), ..details };
        let device = self.device(block, volume.identity.clone(), details)?;
        let user =
            device.user.clone().or((details.user && volume.is_open).then(|| "open somewhere".to_owned()));
        Ok(Storage::Attached(Device { made_here, part_of, user, ..device }))
    }

    /// With a record, only its own logical volume. Without, whichever has the data's tag or the volume's name.
    pub(super) fn find_logical(
        &self,
        group: &str,
        record: Option<&DiskRecord>,
        job: &Job,
    ) -> io::Result<Option<Logical>> {
        let mut all = self.lvm()?.logical_volumes()?;
        let tagged = |volume: &Logical| volume.group == group && volume.was_made_for(&job.uuid);
        let position = match record.map(|record| &record.place) {
            Some(Place::Logical { identity: Some(identity), .. }) => {
                all.iter().position(|volume| volume.identity == *identity)
            }
            Some(_) => all.iter().position(tagged),
            None => all
                .iter()
                .position(tagged)
                .or_else(|| all.iter().position(|v| v.group == group && v.name == job.name)),
        };
        Ok(position.map(|position| all.swap_remove(position)))
    }

    fn device(&self, block: &Block, identity: String, details: Details) -> io::Result<Device> {
        Ok(Device {
            name: block.name.clone(),
            identity,
            bytes: block.bytes(),
            signature: if details.signature { self.tools.signature(block)? } else { None },
            partition: if details.signature { self.tools.partition_uuid(block)? } else { None },
            user: if details.user { users::of(block, details.must_know_user)? } else { None },
            lost_its_file: block.lost_its_file(),
            ..Device::default()
        })
    }

    /// Of several loop devices on one file, the one that is in service.
    fn likeliest(&self, found: Vec<Block>, job: &Job) -> Option<Block> {
        self.links.target(&job.uuid).filter(|linked| found.contains(linked)).or(found.into_iter().next())
    }

    /// Another record whose storage a device is or lies within, or has lying within it.
    fn record_around(&self, block: &Block, job: &Job) -> Option<Box<DiskRecord>> {
        let (lineage, inventory) = (block.lineage(), self.store.inventory());
        let within = block.identity().map(|identity| format!("@{identity}"));
        let overlaps = |record: &&DiskRecord| {
            self.identity_of(record).is_some_and(|identity| {
                // One that cannot be read may be its too.
                let has_grown = |block: &Block| {
                    block.extends(&identity) && self.has_grown_into(record, block).unwrap_or(true)
                };
                lineage.iter().any(|block| block.is(&identity) || has_grown(block))
                    || within.as_ref().is_some_and(|end| identity.ends_with(end))
            })
        };
        inventory
            .records
            .values()
            .filter(|record| record.uuid != job.uuid)
            .find(overlaps)
            .cloned()
            .map(Box::new)
    }

    pub(super) fn identity_of(&self, record: &DiskRecord) -> Option<String> {
        match &record.place {
            Place::File => Some(file_identity(&self.store.file(&record.uuid))),
            Place::Raw { identity } => Some(identity.clone()),
            Place::Logical { identity: Some(identity), .. } => Some(identity.clone()),
            Place::Logical { group, name, .. } => {
                block::at(&Path::new("/dev").join(group).join(name)).ok()?.ok()?.identity()
            }
        }
    }
}

fn ambiguous(identity: &str, twins: &[Block]) -> Storage {
    let names: Vec<&str> = twins.iter().map(|block| block.name.as_str()).collect();
    Storage::Unusable(format!("{} are all {identity}, and cannot be told apart", names.join(" and ")))
}
