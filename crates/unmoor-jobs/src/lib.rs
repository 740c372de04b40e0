//! Shared file systems, data movement and job workflows.
//!
//! Nothing here does I/O or reads a clock. The crate is internal to unmoor and has no stable Rust interface.

mod file_system;
mod movement;
mod workflow;

pub use file_system::{FILE_SYSTEM, FILE_SYSTEM_PLANNER, FILE_SYSTEM_SPEC};
pub use movement::{
    MOVEMENT, MOVEMENT_PLANNER, MOVEMENT_SPEC, MOVER, MOVER_PLANNER, MOVER_SPEC, Movement, Mover, worker,
};
pub use workflow::{
    Directive, PERSISTENT, PERSISTENT_PLANNER, PERSISTENT_SPEC, PersistentStorage, Rejection, WORKFLOW,
    WORKFLOW_PLANNER, WORKFLOW_SPEC, Workflow, able_nodes, conflict, counted_bytes,
};
