//! Shared file systems, and their claims and volumes.
//!
//! No planner writes another's objects. A deletion passes from one to the next by what they read:
//!
//! ```text
//! file system deleted ─▶ movements: no new ones ─▶ mover: out of the template once the last has ended
//!                     ─▶ Kubernetes replaces the workers ─▶ file system: claims, volumes, finalizer
//! ```

pub(crate) mod facts;
pub(crate) mod grant;
pub(crate) mod overlap;
pub(crate) mod pair;
mod planner;
mod removal;
mod report;
#[cfg(test)]
mod tests;

pub use facts::FILE_SYSTEM;
pub use planner::{FILE_SYSTEM_PLANNER, FILE_SYSTEM_SPEC};
