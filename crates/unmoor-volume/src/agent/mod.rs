//! The agent's planners.
//!
//! ```text
//! LocalVolume ─▶ the planner ─▶ Job ─▶ next_step ─▶ DiskStep ─▶ the node's disks
//!                     ▲                    ▲                         │
//!                     └────── Attempt ─────┴──────── Observed ───────┘
//! ```

mod device;
mod folders;
mod format;
mod growth;
mod inventory;
mod job;
mod node_status;
mod observed;
mod provide;
mod record;
mod release;
mod state;
#[cfg(test)]
mod tests;

use unmoor_core::Registry;

use crate::volume::{LOCAL_VOLUME_SPEC, STORAGE_NODE_SPEC};

pub use crate::volume::facts::Pool;
pub use crate::volume::local::Source;
pub use device::DEVICE_PLANNER;
pub use folders::refusal;
pub use format::{FileSystem, Format, Version};
pub use growth::{Extent, GrowthStep, growth_step};
pub use inventory::{Folders, Inventory, Room};
pub use job::{Attempt, DiskGoal, Ending, Job, Origin, Provide, Trouble};
pub use node_status::INVENTORY_PLANNER;
pub use observed::{Device, DiskStep, Next, Observed, Signature, Storage};
pub use record::{DiskRecord, Kept, Place};
pub use state::{Agent, AgentState};

/// For the agent of the node with this name.
pub fn registry(node: &str) -> Registry<Agent> {
    Registry::on_node(node)
        .with(&LOCAL_VOLUME_SPEC, &DEVICE_PLANNER)
        .with(&STORAGE_NODE_SPEC, &INVENTORY_PLANNER)
}

/// What to do next to the node's disks, for a job.
pub fn next_step(job: &Job, seen: &Observed) -> Next {
    if let Some(known) =
        seen.record.as_ref().filter(|it| it.holder == job.uid).and_then(|it| it.identified(seen.device()?))
    {
        return Next::Take(DiskStep::Identify(known));
    }
    match &job.goal {
        DiskGoal::Provide(wish) => provide::next(job, wish, seen),
        DiskGoal::Release(policy) => release::next(*policy, seen),
        DiskGoal::Share(folder) => Next::End(Ending::of_sharing(&job.uuid, folder.as_ref())),
    }
}
