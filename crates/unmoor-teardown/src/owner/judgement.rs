//! What becomes of one recorded object.

use jiff::Timestamp;
use unmoor_api::Finding;
use unmoor_core::{Action, Obstacle};

pub enum Judgement {
    Delete(Action),
    Keep(Finding),
    Wait(Vec<Obstacle>),
}

impl Judgement {
    pub fn wait(finding: Finding) -> Judgement {
        Judgement::Wait(vec![finding.into()])
    }
}

/// What judging turns up besides the judgements.
#[derive(Default)]
pub struct Notes {
    /// By UID.
    pub kept: Vec<(String, Finding)>,
    /// Another teardown holds one of the objects.
    pub shares: bool,
    pub wake_at: Option<Timestamp>,
}

impl Notes {
    pub fn wake_by(&mut self, deadline: Timestamp) {
        self.wake_at = Some(self.wake_at.map_or(deadline, |earlier| earlier.min(deadline)));
    }
}
