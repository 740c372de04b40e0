//! Refusing a delete, undoing one, and leaving.

pub mod bin;
mod refusing;
mod restoring;
mod trash;
mod uninstalling;
