//! Explains deletions: why one is stuck, what one would do, and what past ones have left.
//!
//! Each answer is a pure function of a [`Cluster`]. The command line runs it, fetches what it missed, and runs
//! it again. The crate is internal to unmoor and has no stable Rust interface; its JSON is stable.

mod admission;
mod cluster;
mod details;
pub mod orphans;
mod pending;
pub mod plan;
pub mod progress;
mod reference;
pub mod why;

pub use cluster::Cluster;
pub use details::details;
pub use reference::Reference;
