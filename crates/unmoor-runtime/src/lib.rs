//! Connects the planners to an API server.
//!
//! ```text
//! watches ─▶ Index ─▶ Draft ─▶ Live ─▶ Approved ─▶ Executor ─▶ API server
//!               ▲                                       │
//!               └──────── waits for its own writes ─────┘
//! ```
//!
//! The crate is internal to unmoor and has no stable Rust interface.

mod api;
mod backoff;
mod catalog;
mod control;
mod discovery;
mod executor;
mod index;
mod lease;
mod limit;
mod live;
mod meters;
mod resource;
mod troubles;

pub use api::{Api, Error};
pub use backoff::Backoff;
pub use control::{Control, Hands, log_readiness};
pub use discovery::Discovery;
pub use executor::{Executor, Outcome, Sent};
pub use index::{Index, Watcher};
pub use lease::Lease;
pub use limit::{Lane, Limits};
pub use live::Live;
pub use meters::Meters;
pub use troubles::Troubles;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A panic in one planner must not stop the others.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
