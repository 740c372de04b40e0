//! The operator's side of local volumes.
//!
//! ```text
//! claim ─▶ LocalVolume ─▶ agent prepares ─▶ finalizer and data annotation ─▶ PersistentVolume
//! delete ─▶ claim gone ─▶ PersistentVolume gone ─▶ order ─▶ agent releases ─▶ finalizer off
//! ```

mod backing;
mod capacity;
pub(crate) mod facts;
mod growth;
mod holder;
mod host;
pub(crate) mod local;
mod node;
mod planner;
mod provision;
mod publish;
mod reclaim;
mod release;
mod report;
#[cfg(test)]
mod tests;
mod unpublished;
mod upkeep;

pub use backing::Backing;
pub use capacity::capacities;
pub use facts::{LOCAL_VOLUME, LocalVolume, STORAGE_NODE, StorageNode};
pub use holder::{holder_kind, holding, is_held_by};
pub use local::{Volume, order_reclaim};
pub use node::{NODE_PLANNER, STORAGE_NODE_SPEC, absence, room_left};
pub use planner::{LOCAL_VOLUME_SPEC, VOLUME_PLANNER};
pub use provision::CLAIM_PLANNER;
pub use release::work as release_work;
