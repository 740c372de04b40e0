//! Tests against real control planes.

mod control_plane;
mod isolation;
mod support;
