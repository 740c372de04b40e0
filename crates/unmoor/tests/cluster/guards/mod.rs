//! Refusing a delete, undoing one, and leaving.

pub mod bin;
mod covering;
mod limiting;
mod marking;
mod migrating;
mod moving;
mod protecting;
mod purging;
mod putting;
mod refusing;
mod repeating;
mod replacing;
mod restoring;
mod teams;
mod trash;
mod uninstalling;
