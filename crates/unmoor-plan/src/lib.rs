//! What spans the features of unmoor: the registry, the verdicts, the census and the uninstall.
//!
//! Nothing here does I/O or reads a clock. The crate is internal to unmoor and has no stable Rust interface.

pub mod census;
mod features;
mod registry;
pub mod uninstall;
mod verdicts;

pub use features::Features;
pub use registry::{own_rules, registry};
pub use verdicts::VERDICTS_PLANNER;
