//! An agent's part of its StorageNode.

use foldhash::HashSet;
use serde_json::json;
use unmoor_api::{Size, StorageNodeSpec, StorageNodeStatus, VolumeGroup};
use unmoor_core::{Action, Look, Plan, Planner, StatusWrite, View, WatchSpec};

use super::inventory::Inventory;
use super::record::DiskRecord;
use super::state::Agent;
use crate::volume::facts::Pool;
use crate::volume::{LOCAL_VOLUME, STORAGE_NODE, StorageNode};

/// A status must stay small enough to store.
const LISTED: usize = 2000;

pub static INVENTORY_PLANNER: Planner<Agent> = Planner {
    name: "inventory",
    watches: &[WatchSpec::on_node(&STORAGE_NODE, "metadata.name")],
    affected: |_, _| Vec::new(),
    plan: |_, view, state| plan(&state.inventory, view),
};

fn plan(inventory: &Inventory, view: &View) -> Plan<Agent> {
    let found = view.get(&STORAGE_NODE, "", &inventory.node, Look::Cached);
    let volumes = view.all(&LOCAL_VOLUME, Look::Cached);
    let (Ok(found), Ok(volumes)) = (found, volumes) else { return Plan::default() };
    let Some(object) = found else {
        return Plan::doing([Action::create(
            &STORAGE_NODE,
            &inventory.node,
            json!({}),
            &StorageNodeSpec::default(),
        )]);
    };
    let Some(node) = object.own::<StorageNode>() else { return Plan::default() };
    let holders: HashSet<&str> = volumes.iter().map(|volume| &*volume.uid).collect();
    let left: Vec<&DiskRecord> = inventory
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
    let write =
        StatusWrite::new(&object, &status, Vec::new()).showing_only_progress(status.kept == node.status.kept);
    Plan { status: (status != node.status).then_some(write).into_iter().collect(), ..Plan::default() }
}

/// Rounds down by less than 2%, so that other files' growth does not cause a write each time.
fn roughly(bytes: u64) -> u64 {
    let dropped = bytes.max(1).ilog2().saturating_sub(6);
    bytes >> dropped << dropped
}
