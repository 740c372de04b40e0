//! What a planner returns.

use jiff::Timestamp;

use crate::action::{Action, StatusWrite};

/// Where a program runs. `()` is the operator, which has no node.
pub trait Node: 'static {
    /// What it knows of its node. That is older than any live read of the same plan.
    type State: Clone + Send + Sync;
    /// What it can do there.
    type Work: Clone + PartialEq + Send + Sync;
    const IS_OPERATOR: bool = false;
}

impl Node for () {
    type State = ();
    type Work = std::convert::Infallible;
    const IS_OPERATOR: bool = true;
}

pub struct Plan<N: Node = ()> {
    /// Independent of each other. Each runs only if a second plan, made from live reads, has it too.
    pub actions: Vec<Action>,
    /// These only describe, and so need no confirmation.
    pub status: Vec<StatusWrite>,
    /// Like an action, it is done only if the second plan has it too.
    pub work: Option<N::Work>,
    /// A deadline at which to plan again.
    pub wake_at: Option<Timestamp>,
    /// The subject needs no more attention.
    pub forget: bool,
}

impl<N: Node> Default for Plan<N> {
    fn default() -> Plan<N> {
        Plan { actions: Vec::new(), status: Vec::new(), work: None, wake_at: None, forget: false }
    }
}

impl<N: Node> Plan<N> {
    pub fn doing(actions: impl IntoIterator<Item = Action>) -> Plan<N> {
        Plan { actions: actions.into_iter().collect(), ..Plan::default() }
    }

    pub fn finished() -> Plan<N> {
        Plan { forget: true, ..Plan::default() }
    }

    pub fn wake_by(&mut self, deadline: Timestamp) {
        self.wake_at = Some(self.wake_at.map_or(deadline, |earlier| earlier.min(deadline)));
    }
}
