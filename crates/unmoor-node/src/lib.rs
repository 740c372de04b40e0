//! What runs on a node: the agent, which prepares and releases devices, and the worker, which copies.
//!
//! Neither decides anything. [`unmoor_plan::agent`] and [`unmoor_plan::worker`] choose each step, and
//! this crate observes and takes it. The crate is internal to unmoor and has no stable Rust interface.

#![cfg(target_os = "linux")]

mod admission;
pub mod agent;
mod disks;
mod launch;
mod metrics;
pub mod worker;
