//! What the agent finds on its node for one job, and the steps that it can take.

use unmoor_api::Reason;

use super::record::Place;
use super::{DiskRecord, Ending, Format, Trouble};

#[derive(Clone, Debug)]
pub struct Observed {
    pub record: Option<DiskRecord>,
    /// What is where the record says, or without a record, where the source does.
    pub storage: Storage,
    pub link_path: String,
    /// The kernel name of the device that the link leads to.
    pub link: Option<String>,
    /// This very attempt has run mkfs to its end. A superblock alone does not prove that.
    pub formatted: bool,
}

#[derive(Clone, Debug)]
pub enum Storage {
    /// The device or the volume group is not there.
    Unreachable(String),
    /// Something is there that unmoor cannot use.
    Unusable(String),
    /// There is no such file or logical volume.
    Absent {
        available: u64,
        unpromised: u64,
    },
    /// A file with no loop device, or an inactive logical volume.
    Detached {
        bytes: u64,
    },
    Attached(Device),
}

#[derive(Clone, Debug, Default)]
pub struct Device {
    pub name: String,
    pub identity: String,
    pub bytes: u64,
    pub signature: Option<Signature>,
    /// The UUID of a partition's entry in its table.
    pub partition: Option<String>,
    /// How the kernel says that it is in use. Not looked up for a volume that is in service.
    pub user: Option<String>,
    /// Another record whose storage this device is, or lies within.
    pub part_of: Option<Box<DiskRecord>>,
    /// unmoor made it for this data: a file of that name, or a logical volume with that tag.
    pub made_here: bool,
    /// A loop device whose file has been deleted.
    pub lost_its_file: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    /// As blkid calls it.
    pub kind: String,
    pub uuid: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Next {
    Take(DiskStep),
    End(Ending),
}

/// Each can be cut short, and the next observation shows how far it got.
#[derive(Clone, Debug, PartialEq)]
pub enum DiskStep {
    /// Stores the record for a new holder, unless another has got there first.
    Claim(DiskRecord),
    Create,
    Attach,
    /// Stores the record with what has been learnt of its storage's identity.
    Identify(DiskRecord),
    Format(Option<Format>),
    /// Stores the record as prepared.
    Seal(DiskRecord),
    Link,
    Unlink,
    Detach,
    Wipe {
        from: u64,
        total: u64,
    },
    /// Like a wipe that only reads, and fails on any byte that is not zero.
    CheckZeros {
        from: u64,
        total: u64,
    },
    EraseSignatures,
    Remove,
    /// Stores the record as kept.
    Keep(DiskRecord),
    Forget,
}

impl DiskStep {
    pub fn name(&self) -> &'static str {
        match self {
            DiskStep::Claim(_) => "claim",
            DiskStep::Create => "create",
            DiskStep::Attach => "attach",
            DiskStep::Identify(_) => "identify",
            DiskStep::Format(_) => "format",
            DiskStep::Seal(_) => "seal",
            DiskStep::Link => "link",
            DiskStep::Unlink => "unlink",
            DiskStep::Detach => "detach",
            DiskStep::Wipe { .. } => "wipe",
            DiskStep::CheckZeros { .. } => "check-zeros",
            DiskStep::EraseSignatures => "erase-signatures",
            DiskStep::Remove => "remove",
            DiskStep::Keep(_) => "keep",
            DiskStep::Forget => "forget",
        }
    }
}

impl Observed {
    pub fn device(&self) -> Option<&Device> {
        if let Storage::Attached(device) = &self.storage { Some(device) } else { None }
    }
}

impl Device {
    pub(super) fn has_signature(&self, uuid: &str) -> bool {
        self.signature.as_ref().is_some_and(|signature| signature.uuid == uuid)
    }

    /// Whether someone else has put something on the raw device of `record`.
    pub(super) fn was_taken_over(&self, record: &DiskRecord) -> bool {
        // In Block mode, whatever is on a prepared device is its user's.
        let is_anything_ours = record.mode == unmoor_api::VolumeMode::Block && record.prepared;
        record.is_raw() && self.signature.is_some() && !self.has_signature(&record.uuid) && !is_anything_ours
    }
}

pub(super) fn stop(reason: Reason, message: impl Into<String>) -> Next {
    Next::End(Ending::Stopped(Trouble::new(reason, message)))
}

impl DiskRecord {
    /// The record with what `device`, its storage, has shown of its identity, if that is news. A logical volume's
    /// is stored as soon as it is seen, so that no other volume can take it under an alias.
    pub(super) fn identified(&self, device: &Device) -> Option<DiskRecord> {
        let identity = device.identity.clone();
        let (place, partition) = match self.place.clone() {
            Place::Logical { group, name, identity: None } => {
                (Place::Logical { group, name, identity: Some(identity) }, None)
            }
            Place::Raw { .. } if identity.starts_with("part:") => {
                (Place::Raw { identity }, device.partition.clone().or(self.partition.clone()))
            }
            _ => return None,
        };
        Some(DiskRecord { place, partition, ..self.clone() }).filter(|known| known != self)
    }

    /// For a partition that starts where this one did, and is larger. A disk that is partitioned anew has one too.
    pub fn has_grown_into(&self, device: &Device) -> bool {
        device.has_signature(&self.uuid) || (self.partition.is_some() && self.partition == device.partition)
    }
}
