//! Explains deletions: why one is stuck, what one or a change of manifests would do, what past ones have left, and which data is at risk.
//!
//! Each answer is a pure function of a [`Cluster`]. The command line runs it, fetches what it missed, and runs
//! it again. The crate is internal to unmoor and has no stable Rust interface; its JSON is stable.

mod admission;
pub mod audit;
mod clue;
mod cluster;
mod conversion;
mod details;
pub mod diff;
mod finalizers;
mod managed;
mod operators;
pub mod orphans;
mod pending;
mod placement;
pub mod plan;
pub mod progress;
mod reference;
mod snapshots;
pub mod why;

pub use cluster::Cluster;
pub use conversion::conversion_advice;
pub use details::details;
pub use reference::Reference;
