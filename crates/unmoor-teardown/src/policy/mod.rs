//! Policies: compiling them, checking them against a cluster, and their own lifecycle.

mod access;
mod check;
mod facts;
mod outline;
mod planner;
mod program;
mod volumes;

pub use access::Access;
pub use facts::{POLICY, Policy};
pub(crate) use facts::{deleting, governing, named};
pub use planner::{POLICY_PLANNER, POLICY_SPEC};
pub use program::Program;
pub use program::{Blocker, Check};
pub use volumes::Volumes;
