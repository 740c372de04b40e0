//! Policies and their teardowns, protection and the trash.
//!
//! Nothing here does I/O or reads a clock. The crate is internal to unmoor and has no stable Rust interface.

mod expression;
mod owner;
mod policy;
pub mod protection;
mod selector;
pub mod trash;

pub use expression::admission::{Admission, admit};
pub use owner::{
    AsRecord, Forecast, Foreseen, OWNER_PLANNER, SLICE, SLICE_SPEC, TEARDOWN, TEARDOWN_SPEC, TROUBLED,
    abandon, forecast, forecast_rest, is_fault, recording, records_of,
};
pub use policy::{Access, POLICY, POLICY_PLANNER, POLICY_SPEC, Policy, Program};
