//! The real binary, under its own roles, on a real control plane.

mod bad_input;
mod belonging;
#[cfg(target_os = "linux")]
mod cluster;
mod commands;
mod compatibility;
mod consent;
#[cfg(target_os = "linux")]
mod copy_command;
mod edits;
#[cfg(target_os = "linux")]
mod explaining;
#[cfg(target_os = "linux")]
mod guards;
#[cfg(target_os = "linux")]
mod harm;
mod in_use;
#[cfg(target_os = "linux")]
mod install;
mod manual;
#[cfg(target_os = "linux")]
mod monitoring;
mod order;
mod ready_policies;
mod release;
#[cfg(target_os = "linux")]
mod shared;
mod sharing;
#[cfg(target_os = "linux")]
mod tenants;
#[cfg(target_os = "linux")]
mod volumes;
#[cfg(target_os = "linux")]
mod workflows;
mod world;
