//! Local volumes, on real devices.

mod absence;
mod bad_input;
mod capacity;
mod data;
mod growth;
mod hosts;
mod interruptions;
mod lifecycle;
mod lvm;
mod partitions;
mod pods;
mod provisioning;
mod refusals;
mod room;
pub mod site;
mod tenancy;
