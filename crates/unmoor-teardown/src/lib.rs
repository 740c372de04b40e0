//! Policies and their teardowns, other operators, scale-downs, protection and the trash.
//!
//! Nothing here does I/O or reads a clock. The crate is internal to unmoor and has no stable Rust interface.

mod expression;
pub mod operators;
mod owner;
mod policy;
pub mod protection;
mod scale_down;
mod selector;
pub mod trash;

pub use expression::admission::{Admission, admit};
pub use owner::{
    AsRecord, Forecast, Foreseen, OWNER_PLANNER, SLICE, SLICE_SPEC, Selected, TEARDOWN, TEARDOWN_SPEC,
    TROUBLED, abandon, forecast, forecast_rest, is_fault, recording, records_of, selected_by_policies,
};
pub use policy::{Access, POLICY, POLICY_PLANNER, POLICY_SPEC, Policy, Program};
pub use scale_down::{SCALE_DOWN_PLANNER, scaled_down_claims};
