//! One watch for each kind that some plan reads, and the subjects to wake when what they read changes.

mod barrier;
mod cache;
mod pulse;
mod subscriptions;
mod watch;

pub use cache::Index;
pub use subscriptions::Watcher;
