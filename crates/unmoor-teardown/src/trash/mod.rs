//! The trash puts off an erasure that Kubernetes was about to make.
//!
//! ```text
//! claim covered ─▶ claim deleted, ours its last finalizer ─▶ in the trash ─▶ purged
//! (a finalizer;     (a Delete volume is marked and set        (Retain)        (Delete)
//!  volume as it is)  to Retain; then the claim goes)              │
//!       ▲                                                         │
//!       └────────── restored: Bound, covered, then Delete ────────┘
//! ```
//!
//! Every step of a volume is one conditional write of it, so of two that race only one can win.

mod class;
mod cover;
mod expiry;
mod listing;
mod mark;
mod need;
mod overlap;
mod planner;
mod purge;
mod rebound;
mod restore;
#[cfg(test)]
mod tests;

pub use class::CLASS_PLANNER;
pub use cover::COVER_PLANNER;
pub use cover::{PATIENCE, holders_before_ours};
pub use expiry::Trashed;
pub use listing::{Entry, State, list, uncovered};
pub use mark::set_retain;
pub use planner::TRASH_PLANNER;

pub use need::{Need, is_due_for_cover, refusal};
pub use overlap::{Sharer, sharers};
pub use rebound::gets_delete_back;
pub use restore::{Progress, Restore};
