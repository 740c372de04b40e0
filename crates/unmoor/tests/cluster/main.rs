//! The real binary, under its own roles, on a real control plane.

mod bad_input;
mod belonging;
#[cfg(target_os = "linux")]
mod cluster;
mod commands;
mod compatibility;
#[cfg(target_os = "linux")]
mod connecting;
mod consent;
#[cfg(target_os = "linux")]
mod copy_command;
#[cfg(target_os = "linux")]
mod cost;
mod delays;
#[cfg(target_os = "linux")]
mod diffing;
mod edits;
#[cfg(target_os = "linux")]
mod engine;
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
#[cfg(target_os = "linux")]
mod new_kind;
#[cfg(target_os = "linux")]
mod operators;
mod opting_in;
mod order;
mod ready_policies;
mod release;
mod rook;
#[cfg(target_os = "linux")]
mod shared;
mod sharing;
#[cfg(target_os = "linux")]
mod slurm;
mod stripping;
mod structure;
#[cfg(target_os = "linux")]
mod tenants;
#[cfg(target_os = "linux")]
mod volumes;
#[cfg(target_os = "linux")]
mod workflows;
mod world;
