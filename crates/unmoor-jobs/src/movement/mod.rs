//! Data movers and their movements, for the operator and for a worker.

mod facts;
mod mover;
mod planner;
mod route;
mod search;
mod spare;
mod template;
pub mod worker;

pub use facts::{MOVEMENT, MOVER, Movement, Mover};
pub(crate) use facts::{live_movers, movements_on};
pub use mover::{MOVER_PLANNER, MOVER_SPEC};
pub(crate) use planner::ABOUT_TO_START;
pub use planner::{MOVEMENT_PLANNER, MOVEMENT_SPEC};
pub(crate) use route::find_file_system;
