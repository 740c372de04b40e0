//! Plans everything about one owner: a record for each policy, and the owner's finalizer.
//!
//! ```text
//! opening ─▶ tracking ─▶ running ─▶ closing
//!                └──── no consent ────┘
//! ```
//!
//! The finalizer follows only what the records have stored, so a crash between two writes never
//! turns a release into consent.

mod closing;
mod consent;
pub(crate) mod facts;
mod forecast;
mod gate;
mod hazards;
mod judge;
mod judgement;
mod opening;
mod planner;
mod presence;
mod record;
mod record_plan;
mod release;
mod repair;
mod report;
mod running;
mod selected;
mod sharing;
mod slices;
mod survey;
#[cfg(test)]
mod tests;
mod tracking;
mod volumes;
mod volumes_of;

pub use facts::{AsRecord, SLICE, TEARDOWN, TROUBLED, recording, records_of};
pub use forecast::{Forecast, Foreseen, forecast, forecast_rest};
pub use planner::{OWNER_PLANNER, SLICE_SPEC, TEARDOWN_SPEC, abandon};
pub use report::is_fault;
pub use selected::{Selected, selected_by_policies};
pub(crate) use {consent::unconfirmed, judge::objection};
