//! The engine on real file systems. The `watch` callback is the gate at which a test steps in.

#![cfg(target_os = "linux")]

mod bad_input;
mod confinement;
mod fidelity;
mod file_systems;
mod interruption;
mod leaves;
mod placement;
mod random_tree;
mod scratch;
mod support;
