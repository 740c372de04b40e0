//! The one shape of every deletion: steps in order, each with a gate, actions and a proof.

use unmoor_api::Finding;

use crate::action::Action;
use crate::query::Look;

/// What is left to do in a step.
#[derive(Clone, Debug, Default)]
pub struct Work {
    pub actions: Vec<Action>,
    pub waiting_for: Vec<Finding>,
}

impl Work {
    pub fn doing(actions: impl IntoIterator<Item = Action>) -> Work {
        Work { actions: actions.into_iter().collect(), waiting_for: Vec::new() }
    }

    pub fn waiting(finding: impl Into<Box<Finding>>) -> Work {
        Work { actions: Vec::new(), waiting_for: vec![*finding.into()] }
    }

    pub fn add(&mut self, more: Work) {
        self.actions.extend(more.actions);
        self.waiting_for.extend(more.waiting_for);
    }

    pub fn is_done(&self) -> bool {
        self.actions.is_empty() && self.waiting_for.is_empty()
    }
}

pub trait Step {
    /// While this finds anything, the step does not act.
    fn gate(&self) -> Vec<Finding>;

    /// No work under [`Look::Live`] is the proof that the step is done.
    fn work(&self, look: Look) -> Work;
}

/// The first step that is not done.
#[derive(Debug)]
pub struct Position {
    pub step: usize,
    pub gate_open: bool,
    pub work: Work,
}

/// `None` once every step is proved done. Progress is derived afresh each time, so a crash loses none.
pub fn advance<S: Step>(steps: &[S]) -> Option<Position> {
    steps.iter().enumerate().find_map(|(index, step)| {
        let unfinished = |look: Look| Some(step.work(look)).filter(|work| !work.is_done());
        let mut work = unfinished(Look::Cached).or_else(|| unfinished(Look::Live))?;
        let gate = step.gate();
        let gate_open = gate.is_empty();
        if !gate_open {
            work.actions.clear();
            work.waiting_for.splice(..0, gate);
        }
        Some(Position { step: index, gate_open, work })
    })
}
