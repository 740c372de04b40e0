//! Refusing a delete, undoing one, and leaving.

pub mod bin;
mod covering;
mod migrating;
mod purging;
mod refusing;
mod restoring;
mod trash;
mod uninstalling;
