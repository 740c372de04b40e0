//! What an agent knows of its node, and can do there.

use std::sync::Arc;

use unmoor_core::Node;

use super::inventory::Inventory;
use super::job::{Attempt, Job};

#[derive(Clone, Debug)]
pub struct AgentState {
    pub inventory: Arc<Inventory>,
    /// The subject's last job.
    pub attempt: Option<Arc<Attempt>>,
}

pub enum Agent {}

impl Node for Agent {
    type State = AgentState;
    type Work = Job;
}
