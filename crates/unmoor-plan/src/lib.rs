//! The planners of unmoor: pure functions from a snapshot to actions and a status.
//!
//! ```text
//! index ─▶ Draft::new ─▶ Confirmation ─▶ Approved ─▶ executor
//!          (plans on      (plans again     (what both
//!           the cache)     on live reads)   plans agree on)
//! ```
//!
//! Nothing here does I/O or reads a clock. The crate is internal to unmoor and has no stable
//! Rust interface.

mod action;
pub mod agent;
mod confirm;
mod duty;
mod errand;
mod event;
mod expression;
mod finding;
mod index;
mod lineage;
mod policy;
mod selector;
mod sequence;
mod shared;
mod snapshot;
mod subject;
mod teardown;
mod users;
mod volume;
pub mod worker;
mod workflow;
mod written;

pub use action::{Action, Body, Method, Request, Target};
pub use confirm::{Approved, Confirmation, Draft, Step};
pub use duty::{Duty, Share};
pub use errand::{Errand, Local};
pub use index::{Facts, Fields, Key, Kind, Look, Object, Query, Requirement, Scope, Table, kinds};
pub use policy::{Access, Program};
pub use snapshot::{Failure, Inputs, KindInfo, Lookup, Objects, Reads, Snapshot, Unseen};
pub use subject::Subject;
pub use users::user_kinds;
pub use volume::Volume;
pub use workflow::{Directive, Rejection};
pub use written::Written;
