//! What a program on a node knows and does by itself, apart from the API server.

use crate::{agent, worker};

/// It is older than any live read of the same plan.
#[derive(Clone, Debug)]
pub enum Local {
    Agent(agent::Local),
    Worker(worker::Local),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Errand {
    Disk(agent::Job),
    Copy(worker::Order),
}
