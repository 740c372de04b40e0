//! Tests against real control planes.

mod control_plane;
mod isolation;
mod request_faults;
mod restart;
mod support;
mod watch_faults;
