//! What the agent does by itself: at its start, and then now and again. None of it touches data.

use std::io;

use unmoor_api::VolumeMode;
use unmoor_volume::agent::{DiskGoal, DiskRecord, Ending, Job, Origin, Place, Provide, Source};

use super::Disks;
use super::block::Block;

impl Disks {
    /// Brings back the device and the link of every volume that was in service, if its data is still its own.
    pub fn reattach(&self) -> io::Result<()> {
        // A node's volume groups must be known before anything is judged by its room.
        self.store.measure(self.lvm().and_then(|lvm| lvm.volume_groups()).unwrap_or_default())?;
        let inventory = self.store.inventory();
        for uuid in inventory.records.keys().filter(|uuid| !self.is_linked_rightly(uuid)) {
            self.links.remove(uuid)?;
        }
        let was_in_service =
            |record: &&DiskRecord| record.prepared && record.kept.is_none() && !record.releasing;
        for record in inventory.records.values().filter(was_in_service) {
            if let Ending::Stopped(trouble) = self.work_on_device(&serving(record)) {
                tracing::warn!(volume = record.name, "{:?}", trouble.message);
            }
        }
        // Whichever the right state folder is, no other link may lead to one of these volumes.
        let in_service = Vec::from_iter(inventory.records.keys().filter_map(|uuid| self.links.target(uuid)));
        self.remove_stray_links_if(|uuid| {
            self.links.target(uuid).is_some_and(|block| in_service.contains(&block))
        })
    }

    /// Those that have no record. Only once the state folder is known to be the right one.
    pub fn remove_stray_links(&self) -> io::Result<()> {
        self.remove_stray_links_if(|_| true)
    }

    fn remove_stray_links_if(&self, is_due: impl Fn(&str) -> bool) -> io::Result<()> {
        let is_stray = |uuid: &&String| self.store.get(uuid).is_none() && is_due(uuid);
        self.links.uuids()?.iter().filter(is_stray).try_for_each(|uuid| self.links.remove(uuid))
    }

    /// Measures the free room, and returns the volumes that need another look.
    pub fn survey(&self) -> Vec<String> {
        let inventory = self.store.inventory();
        let mut doubtful = Vec::new();
        for uuid in inventory.records.keys() {
            let Some((_turn, record)) =
                self.try_turn(uuid).and_then(|turn| Some((turn, self.store.get(uuid)?)))
            else {
                continue;
            };
            let result = if record.kept.is_some() {
                self.forget_if_removed(&record)
            } else if record.prepared && !self.is_linked_rightly(uuid) {
                doubtful.push(record.name);
                self.links.remove(uuid)
            } else {
                let is_damaged =
                    |block: &Block| record.mode == VolumeMode::Filesystem && !block.has_superblock(uuid);
                let block = self.links.target(uuid);
                doubtful.extend(block.as_ref().is_some_and(is_damaged).then(|| record.name.clone()));
                block.map_or(Ok(()), |block| self.keep_allocated(&record, &block))
            };
            result.unwrap_or_else(|error| tracing::warn!("{error}"));
        }
        self.store.keep_spare();
        // A node without LVM has no groups.
        let groups = self.lvm().and_then(|lvm| lvm.volume_groups()).unwrap_or_default();
        self.store.measure(groups).unwrap_or_else(|error| tracing::warn!("{error}"));
        doubtful
    }

    fn is_linked_rightly(&self, uuid: &str) -> bool {
        let identity = self.store.get(uuid).and_then(|record| self.identity_of(&record));
        identity.zip(self.links.target(uuid)).is_some_and(|(identity, block)| block.is(&identity))
    }

    /// Someone may remove a kept file or logical volume by hand.
    fn forget_if_removed(&self, record: &DiskRecord) -> io::Result<()> {
        let is_removed = match &record.place {
            Place::File => !self.store.file(&record.uuid).try_exists()?,
            Place::Raw { .. } => false,
            Place::Logical { group, name, .. } => {
                // Asking LVM is slow, and an active volume has a path.
                !std::path::Path::new("/dev").join(group).join(name).exists()
                    && self.find_logical(group, Some(record), &serving(record))?.is_none()
                    && self.lvm()?.volume_groups()?.contains_key(group)
            }
        };
        if is_removed { self.store.forget(&record.uuid) } else { Ok(()) }
    }
}

/// With a record that is its holder's own, the source plays no part.
fn serving(record: &DiskRecord) -> Job {
    let source = Source::File { bytes: record.bytes, allocated: record.allocated };
    let goal =
        DiskGoal::Provide(Provide { source, mode: record.mode, origin: Origin::Existing, take_from: None });
    Job {
        name: record.name.clone(),
        uid: record.holder.clone(),
        uuid: record.uuid.clone(),
        goal,
        mounts: Vec::new(),
        grow_to: None,
    }
}
