//! Job workflows, and the persistent storage that they create and destroy.
//!
//! The forward states and Teardown are separate planners. Each returns a result for each directive, from
//! which `report` makes the status.

mod directive;
mod facts;
mod forward;
mod job;
mod persistent;
mod placement;
mod planner;
mod proposal;
mod report;
mod results;
mod storage;
mod teardown;
#[cfg(test)]
mod tests;

pub use directive::{Directive, Rejection};
pub use facts::{PERSISTENT, PersistentStorage, WORKFLOW};
pub use persistent::{PERSISTENT_PLANNER, PERSISTENT_SPEC};
pub use planner::{WORKFLOW_PLANNER, WORKFLOW_SPEC};
