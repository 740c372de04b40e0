//! Refusing a delete, undoing one, and leaving.

pub mod bin;
mod marking;
mod protecting;
mod refusing;
mod restoring;
mod trash;
mod uninstalling;
