//! A model of Kubernetes, as far as deletion goes.

pub mod api;
pub mod controllers;
mod server;
mod state;

pub use server::{Actor, Change, Propagation, Server};
pub use state::{State, Stored, items, text};
