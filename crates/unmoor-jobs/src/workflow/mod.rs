//! Job workflows, and the persistent storage that they create and destroy.
//!
//! The forward states and Teardown are separate planners. Each returns a result for each directive, from
//! which `report` makes the status.

mod copies;
mod directive;
mod facts;
mod folder;
mod forward;
mod halt;
mod job;
mod limit;
mod mounts;
mod persistent;
mod placement;
mod planner;
mod proposal;
mod report;
mod results;
mod room;
mod setup;
mod storage;
mod teardown;
#[cfg(test)]
mod tests;

pub use directive::{Directive, Rejection, conflict};
pub use facts::{PERSISTENT, PersistentStorage, WORKFLOW, Workflow};
pub use limit::counted_bytes;
pub use persistent::{PERSISTENT_PLANNER, PERSISTENT_SPEC};
pub use placement::able_nodes;
pub use planner::{WORKFLOW_PLANNER, WORKFLOW_SPEC};
