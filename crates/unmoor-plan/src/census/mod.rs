//! Counts what unmoor holds, for the operator's metrics and for `unmoor status`.
//!
//! A part whose kind could not be read is `None`, and never zero.

mod blockers;
mod kept;
mod overview;
mod roll;
#[cfg(test)]
mod tests;

use serde::Serialize;
use unmoor_api::Phase;
use unmoor_api::names::POLICY_DEFINITION;
use unmoor_core::{Kinds, Look, Objects, View};
use unmoor_teardown::{AsRecord, POLICY, TEARDOWN};

use roll::{all, readiness};

pub use blockers::Blockers;
pub use kept::{Amount, Kept};
pub use overview::Overview;
pub use roll::Roll;
pub use unmoor_teardown::trash::Health as TrashHealth;

#[derive(Debug, Serialize)]
pub struct Census {
    /// Whether operators stand down.
    pub uninstalling: Option<bool>,
    /// Up means Ready.
    pub policies: Option<Roll>,
    pub teardowns: Option<Teardowns>,
    /// Of the kinds that could be read, the oldest first.
    pub blockers: Vec<Blockers>,
    pub kept: Kept,
    pub trash: Option<TrashHealth>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Teardowns {
    pub tracking: u64,
    pub blocked: u64,
    pub deleting: u64,
    pub done: u64,
}

impl Census {
    /// It reads only kinds that an operator watches at all times.
    pub fn take(own: &Kinds, view: &View) -> Census {
        let definition = view.definition(POLICY_DEFINITION, Look::Cached).ok();
        Census {
            uninstalling: definition.map(|found| found.is_some_and(|found| found.marks().uninstalling)),
            policies: all(&POLICY, view).map(|policies| readiness(&policies)),
            teardowns: all(&TEARDOWN, view).map(|records| Teardowns::among(&records)),
            blockers: blockers::count(own, view),
            kept: kept::count(view),
            trash: TrashHealth::take(view).ok(),
        }
    }
}

impl Teardowns {
    fn among(records: &Objects) -> Teardowns {
        let mut counts = Teardowns::default();
        for record in records.iter() {
            match record.record_status().map(|status| status.phase).unwrap_or_default() {
                Phase::Tracking => counts.tracking += 1,
                Phase::Blocked => counts.blocked += 1,
                Phase::Deleting => counts.deleting += 1,
                Phase::Done => counts.done += 1,
            }
        }
        counts
    }

    pub fn by_phase(self) -> [(&'static str, u64); 4] {
        let Teardowns { tracking, blocked, deleting, done } = self;
        [("Tracking", tracking), ("Blocked", blocked), ("Deleting", deleting), ("Done", done)]
    }
}
