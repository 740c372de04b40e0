//! The agent's planners.
//!
//! ```text
//! LocalVolume ─▶ plan_device ─▶ Job ─▶ next_step ─▶ DiskStep ─▶ the node's disks
//!                     ▲                    ▲                         │
//!                     └────── Attempt ─────┴──────── Observed ───────┘
//! ```

mod device;
mod folders;
mod format;
mod growth;
mod inventory;
mod job;
mod observed;
mod provide;
mod record;
mod release;
#[cfg(test)]
mod tests;

pub use crate::volume::Source;
pub(crate) use device::plan as plan_device;
pub use folders::{Folders, misplacement};
pub use format::{FileSystem, Format, Version};
pub use growth::{Extent, GrowthStep, growth_step};
pub(crate) use inventory::plan as plan_inventory;
pub use inventory::{Inventory, Pool, Room};
pub use job::{Attempt, Ending, Job, Local, Origin, Provide, Task, Trouble};
pub use observed::{Device, DiskStep, Next, Observed, Signature, Storage};
pub use record::{Kept, Place, Record};

/// What to do next to the node's disks, for a job.
pub fn next_step(job: &Job, seen: &Observed) -> Next {
    if let Some(known) =
        seen.record.as_ref().filter(|it| it.holder == job.uid).and_then(|it| it.identified(seen.device()?))
    {
        return Next::Take(DiskStep::Identify(known));
    }
    match &job.task {
        Task::Provide(wish) => provide::next(job, wish, seen),
        Task::Release(policy) => release::next(*policy, seen),
    }
}
