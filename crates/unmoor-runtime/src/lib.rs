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
mod clock;
mod control;
mod discovery;
pub mod erasures;
mod error;
mod executor;
mod freshness;
mod index;
mod label_selector;
mod lease;
mod limit;
mod live;
mod meters;
mod outcome;
mod path;
mod resource;
mod scrape;
mod served;
mod sync;
mod troubles;

pub use sync::lock;

pub use api::{Api, Epoch, HookPart};
pub use backoff::Backoff;
pub use control::{Control, NodeRunner};
pub use discovery::Discovery;
pub use error::Error;
pub use executor::{Executed, Executor, Sent};
pub use freshness::Freshness;
pub use index::{Index, Watcher};
pub use lease::Lease;
pub use limit::{Lane, Limits};
pub use live::Live;
pub use meters::Meters;
pub use outcome::Outcome;
pub use scrape::{Gauges, Scrape};
pub use troubles::Troubles;
