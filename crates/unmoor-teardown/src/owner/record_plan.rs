//! What is to be done about one record.

use std::sync::Arc;

use jiff::Timestamp;
use unmoor_api::Finding;
use unmoor_core::{Action, Object};

use super::report::Report;

/// One record's say in the owner's finalizer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Vote {
    Hold,
    Release,
    #[default]
    Leave,
}

/// The plan for one record.
#[derive(Default)]
pub struct RecordPlan {
    pub vote: Vote,
    /// The owner, if it was looked for and found.
    pub owner: Option<Arc<Object>>,
    pub actions: Vec<Action>,
    pub report: Option<Report>,
    pub wake_at: Option<Timestamp>,
}

impl RecordPlan {
    pub fn only(actions: impl IntoIterator<Item = Action>) -> RecordPlan {
        RecordPlan { actions: actions.into_iter().collect(), ..RecordPlan::default() }
    }

    pub fn blocked(blocker: Finding) -> RecordPlan {
        RecordPlan { report: Some(Report::stalled(vec![blocker])), ..RecordPlan::default() }
    }
}
