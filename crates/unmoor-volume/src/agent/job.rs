//! What the cluster asks of a node's disks, and how that went.

use jiff::Timestamp;
use unmoor_api::names::SCRATCH_FOLDER;
use unmoor_api::{MountReport, MountRequest, ReadyDevice, Reason, ReclaimPolicy, SharedFolder, VolumeMode};

use super::{Format, Source};

#[derive(Clone, Debug, PartialEq)]
pub struct Job {
    /// The LocalVolume's.
    pub name: String,
    pub uid: String,
    /// Names the data.
    pub uuid: String,
    pub goal: DiskGoal,
    /// Any other mount of this volume is removed.
    pub mounts: Vec<MountRequest>,
    /// The least size that storage which is ready should have.
    pub grow_to: Option<u64>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum DiskGoal {
    Provide(Provide),
    Release(ReclaimPolicy),
    /// There is no device, and nothing to do but the mounts. `None` releases the volume.
    Share(Option<SharedFolder>),
}

impl DiskGoal {
    pub fn is_release(&self) -> bool {
        matches!(self, DiskGoal::Release(_) | DiskGoal::Share(None))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Provide {
    pub source: Source,
    pub mode: VolumeMode,
    pub origin: Origin,
    /// The UID of the data's last holder, which has been seen to be gone.
    pub take_from: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    /// The only origin that allows formatting. Block mode has no format.
    New {
        format: Option<Format>,
        /// It must fit beside what the other sparse files may still grow to.
        reserved: bool,
    },
    /// This volume has had its data before.
    Existing,
    Adopted {
        unmarked: bool,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Attempt {
    pub job: Job,
    pub ending: Ending,
    pub mounts: Vec<MountReport>,
    /// When to do the same job again, if it has not succeeded.
    pub retry_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    Ready(ReadyDevice),
    Released,
    Wiping { done: u64, total: u64 },
    Stopped(Trouble),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Trouble {
    pub reason: Reason,
    pub message: String,
}

impl Ending {
    /// A shared folder needs no preparing.
    pub fn of_sharing(uuid: &str, folder: Option<&SharedFolder>) -> Ending {
        folder.map_or(Ending::Released, |SharedFolder { root, path }| {
            let path = format!("{root}/{SCRATCH_FOLDER}/{path}");
            Ending::Ready(ReadyDevice { uuid: uuid.to_owned(), path, ..ReadyDevice::default() })
        })
    }

    /// The device is ready, but has not grown as it should.
    pub fn is_stunted(&self) -> bool {
        matches!(self, Ending::Ready(ReadyDevice { growth: Some(growth), .. }) if !growth.reason.is_empty())
    }
}

impl Trouble {
    pub fn new(reason: Reason, message: impl Into<String>) -> Trouble {
        Trouble { reason, message: message.into() }
    }
}
