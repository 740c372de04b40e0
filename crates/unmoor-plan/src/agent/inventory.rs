//! What an agent has on its node, and its part of the StorageNode.

use std::collections::BTreeMap;

use foldhash::HashSet;
use serde_json::json;
use unmoor_api::{Leftover, Size, StorageNodeSpec, StorageNodeStatus, VolumeGroup};

use super::{Folders, Place, Record};
use crate::action::{Action, Plan};
use crate::errand::Local;
use crate::index::{Look, kinds};
use crate::snapshot::View;

/// A status must stay small enough to store.
const LISTED: usize = 2000;

#[derive(Clone, Debug, Default)]
pub struct Inventory {
    pub node: String,
    pub folders: Folders,
    /// The folder of the sparse files.
    pub files: String,
    /// What keeps the agent from showing that it is there.
    pub trouble: Option<String>,
    /// By UUID.
    pub records: BTreeMap<String, Record>,
    pub room: Room,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Room {
    pub sparse: Pool,
    pub groups: BTreeMap<String, Pool>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pool {
    pub free: u64,
    pub size: u64,
}

impl Inventory {
    pub fn held_by(&self, uid: &str) -> Option<&Record> {
        self.records.get(uid).into_iter().chain(self.records.values()).find(|record| record.holder == uid)
    }

    fn leftover(&self, record: &Record, abandoned: &[Leftover]) -> Leftover {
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

pub fn plan(view: &View) -> Plan {
    let Some(Local::Agent(super::Local { inventory, .. })) = &view.inputs.local else {
        return Plan::default();
    };
    let found = view.get(&kinds::STORAGE_NODE, "", &inventory.node, Look::Cached);
    let volumes = view.all(&kinds::LOCAL_VOLUME, Look::Cached);
    let (Ok(found), Ok(volumes)) = (found, volumes) else { return Plan::default() };
    let Some(object) = found else {
        return Plan::doing([Action::create(
            &kinds::STORAGE_NODE,
            &inventory.node,
            json!({}),
            &StorageNodeSpec::default(),
        )]);
    };
    let Some(node) = object.storage_node() else { return Plan::default() };
    let holders: HashSet<&str> = volumes.iter().map(|volume| &*volume.uid).collect();
    let left: Vec<&Record> = inventory
        .records
        .values()
        .filter(|record| record.kept.is_some() || !holders.contains(&*record.holder))
        .collect();
    let group = |(name, pool): (&String, &Pool)| VolumeGroup {
        name: name.clone(),
        free: Size::of(pool.free).to_string(),
        size: Size::of(pool.size).to_string(),
    };
    let status = StorageNodeStatus {
        state_dir: inventory.folders.state.clone(),
        run_dir: inventory.folders.run.clone(),
        agent_trouble: inventory.trouble.clone().unwrap_or_default(),
        sparse_free: Size::of(roughly(inventory.room.sparse.free)).to_string(),
        sparse_size: Size::of(roughly(inventory.room.sparse.size)).to_string(),
        volume_groups: inventory.room.groups.iter().map(group).collect(),
        kept: left
            .iter()
            .take(LISTED)
            .map(|record| inventory.leftover(record, &node.spec.abandoned))
            .collect(),
        kept_count: left.len() as i64,
        ..node.status.clone()
    };
    let write = Action::set_status(&object, &status, Vec::new())
        .showing_only_progress(status.kept == node.status.kept);
    Plan { reports: (status != node.status).then_some(write).into_iter().collect(), ..Plan::default() }
}

/// Rounds down by less than 2%, so that other files' growth does not cause a write each time.
fn roughly(bytes: u64) -> u64 {
    let dropped = bytes.max(1).ilog2().saturating_sub(6);
    bytes >> dropped << dropped
}
