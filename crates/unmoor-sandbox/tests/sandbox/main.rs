//! Tests against real control planes.

mod control_plane;
#[cfg(target_os = "linux")]
mod guest;
mod identity;
mod isolation;
#[cfg(target_os = "linux")]
mod node;
mod request_faults;
mod restart;
#[cfg(target_os = "linux")]
mod scratch;
mod support;
mod watch_faults;
