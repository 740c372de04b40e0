//! The real binary, under its own roles, on a real control plane.

mod bad_input;
mod belonging;
#[cfg(target_os = "linux")]
mod cluster;
mod commands;
mod consent;
#[cfg(target_os = "linux")]
mod copy_command;
mod edits;
mod in_use;
mod order;
mod ready_policies;
#[cfg(target_os = "linux")]
mod shared;
mod sharing;
#[cfg(target_os = "linux")]
mod volumes;
#[cfg(target_os = "linux")]
mod workflows;
mod world;
