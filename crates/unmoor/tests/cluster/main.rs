//! The real binary, under its own roles, on a real control plane.

mod bad_input;
mod belonging;
mod commands;
mod consent;
#[cfg(target_os = "linux")]
mod copy_command;
mod edits;
mod in_use;
mod order;
mod ready_policies;
mod sharing;
mod world;
