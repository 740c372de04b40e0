//! Tests against real control planes.

mod control_plane;
mod identity;
mod isolation;
mod request_faults;
mod restart;
#[cfg(target_os = "linux")]
mod scratch;
mod support;
mod watch_faults;
