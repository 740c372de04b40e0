//! Local volumes, for the operator and for the agent.
//!
//! Nothing here does I/O or reads a clock. The crate is internal to unmoor and has no stable Rust interface.

pub mod agent;
mod volume;

pub use volume::{
    Backing, CLAIM_PLANNER, LOCAL_VOLUME, LOCAL_VOLUME_SPEC, LocalVolume, NODE_PLANNER, STORAGE_NODE,
    STORAGE_NODE_SPEC, StorageNode, VOLUME_PLANNER, Volume, absence, capacities, holder_kind, holding,
    is_held_by, order_reclaim, release_work, room_left,
};
