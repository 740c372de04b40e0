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
mod class_planner;
mod cover;
mod displace;
mod expiry;
mod health;
mod limit;
mod listing;
mod mark;
mod need;
mod origin;
mod overlap;
mod parting;
mod planner;
mod purge;
mod put;
mod rebound;
mod request;
mod reservation;
mod restore;
mod successor;
#[cfg(test)]
mod tests;
mod trashed;

pub use class_planner::CLASS_PLANNER;
pub use cover::COVER_PLANNER;
pub use displace::{delete_leaving, pods_on, unmark, users};
pub use health::Health;
pub use listing::{held, list, restorable, uncovered};
pub use mark::{is_safeguard, set_retain};
pub use parting::{IN_USE_FINALIZER, PATIENCE, holders_before_ours};
pub use planner::TRASH_PLANNER;
pub use purge::Purge;
pub use put::{Put, PutProgress};
pub use request::{REQUEST, REQUEST_PLANNER, REQUEST_SPEC, Request};
pub use trashed::Trashed;

pub use need::{Need, is_due_for_cover, refusal};
pub use overlap::{Sharer, sharers};
pub use rebound::gets_delete_back;
pub use restore::{Progress, Restore};
pub use successor::{begun, take_back};
