//! What an agent has on its node.

use std::collections::BTreeMap;

use unmoor_api::Leftover;

use super::{DiskRecord, Place};
use crate::volume::facts::Pool;

#[derive(Clone, Debug, Default)]
pub struct Inventory {
    pub node: String,
    pub folders: Folders,
    /// The folder of the sparse files.
    pub files: String,
    /// What keeps the agent from showing that it is there.
    pub trouble: Option<String>,
    /// By UUID.
    pub records: BTreeMap<String, DiskRecord>,
    pub room: Room,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Room {
    pub sparse: Pool,
    pub groups: BTreeMap<String, Pool>,
}

impl Inventory {
    pub fn held_by(&self, uid: &str) -> Option<&DiskRecord> {
        self.records.get(uid).into_iter().chain(self.records.values()).find(|record| record.holder == uid)
    }

    pub(super) fn leftover(&self, record: &DiskRecord, abandoned: &[Leftover]) -> Leftover {
        let reason = match record.kept {
            Some(kept) => format!("{kept:?}"),
            None if abandoned.iter().any(|left| left.uuid == record.uuid) => "Abandoned".to_owned(),
            None => "Orphaned".to_owned(),
        };
        let location = match &record.place {
            Place::File => format!("file {}/{}.img", self.files, record.uuid),
            Place::Raw { identity } => format!("device {identity}"),
            Place::Logical { group, name, .. } => format!("logical volume {group}/{name}"),
        };
        let (uuid, name) = (record.uuid.clone(), record.name.clone());
        Leftover { uuid, name, reason, location, mode: record.mode, bytes: record.bytes as i64 }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Folders {
    pub state: String,
    pub run: String,
}
