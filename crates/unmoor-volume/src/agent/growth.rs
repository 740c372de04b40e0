//! The steps that enlarge storage which is in service. None takes anything away, and each can be repeated.

use unmoor_api::{Reason, VolumeMode, readable_size};

use super::{DiskRecord, Place, Trouble};

/// How far a volume's storage reaches.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    pub device: u64,
    /// What it has taken of the node's room. After a crash, a file may be longer than its loop device.
    pub taken: u64,
    /// What else it could take.
    pub room: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GrowthStep {
    /// Enlarges the file and its loop device, or the logical volume.
    Extend,
    /// Has the file system fill the device, and stores the new size.
    Fill,
}

pub fn growth_step(record: &DiskRecord, wanted: u64, extent: Extent) -> Result<GrowthStep, Trouble> {
    let [has, asked] = [extent.device, wanted].map(readable_size);
    let refuse = |reason: Reason, message: String| Err(Trouble::new(reason, message));
    match (&record.place, record.mode) {
        _ if extent.device >= wanted => Ok(GrowthStep::Fill),
        (Place::Raw { .. }, _) => refuse(
            Reason::NoRoom,
            format!(
                "the device has {has}, and not {asked}; enlarge the disk or partition, and the volume follows"
            ),
        ),
        (Place::Logical { .. }, VolumeMode::Block) => refuse(
            Reason::DeviceRefused,
            "a logical volume in Block mode cannot grow, since its user could read what the new extents held"
                .into(),
        ),
        _ if wanted.saturating_sub(extent.taken) > extent.room => {
            let most = readable_size(extent.taken.saturating_add(extent.room));
            refuse(Reason::NoRoom, format!("its node has room for it to grow to {most}, and not to {asked}"))
        }
        _ => Ok(GrowthStep::Extend),
    }
}
