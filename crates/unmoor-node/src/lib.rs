//! The node agent: it prepares and releases one node's devices.
//!
//! It decides nothing. [`unmoor_plan::agent`] chooses each job and each step, and this crate observes
//! the disks and takes the step. The crate is internal to unmoor and has no stable Rust interface.

#![cfg(target_os = "linux")]

mod agent;
mod disks;

pub use agent::{Options, run};
