//! A model of Kubernetes and of the disks behind it, as far as deletion goes.

mod admission;
pub mod api;
mod binder;
pub mod controllers;
mod disks;
mod server;
mod state;
mod trace;
mod workloads;

pub use api::Refusal;
pub use disks::{Disk, Disks, Mount, place_of};
pub use server::{Actor, Change, Intent, Propagation, Server};
pub use state::{State, Stored, digest, items, text};
pub use workloads::mounts;
