//! Counts what unmoor holds, for the operator's metrics and for `unmoor status`.
//!
//! A part whose kind could not be read is `None`, and never zero.

mod blockers;
mod kept;
mod overview;
#[cfg(test)]
mod tests;

use serde::Serialize;
use unmoor_api::names::POLICY_DEFINITION;
use unmoor_api::{Condition, Phase};

pub use blockers::Blockers;
pub use kept::{Amount, Kept};
pub use overview::Overview;

use crate::index::{Facts, Kind, Look, Object, kinds};
use crate::snapshot::{Objects, View};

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
}

/// Names, by whether they are as they should be.
#[derive(Debug, Default, PartialEq, Serialize)]
pub struct Roll {
    pub up: Vec<String>,
    pub down: Vec<String>,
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
    pub fn take(view: &View) -> Census {
        let definition = view.definition(POLICY_DEFINITION, Look::Cached).ok();
        Census {
            uninstalling: definition.map(|found| found.is_some_and(|found| found.marks().uninstalling)),
            policies: all(&kinds::POLICY, view).map(|policies| readiness(&policies)),
            teardowns: all(&kinds::TEARDOWN, view).map(|records| Teardowns::among(&records)),
            blockers: blockers::count(view),
            kept: kept::count(view),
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

impl<Name: ToString> FromIterator<(Name, bool)> for Roll {
    fn from_iter<I: IntoIterator<Item = (Name, bool)>>(answers: I) -> Roll {
        let mut roll = Roll::default();
        for (name, is_up) in answers {
            if is_up { &mut roll.up } else { &mut roll.down }.push(name.to_string());
        }
        roll
    }
}

fn all(kind: &Kind, view: &View) -> Option<Objects> {
    view.all(kind, Look::Cached).ok()
}

/// Every kind that unmoor defines.
fn own_kinds() -> [&'static Kind; 10] {
    use kinds::*;
    [
        &POLICY,
        &TEARDOWN,
        &SLICE,
        &LOCAL_VOLUME,
        &STORAGE_NODE,
        &FILE_SYSTEM,
        &MOVER,
        &MOVEMENT,
        &WORKFLOW,
        &PERSISTENT,
    ]
}

/// For policies and DataMovers. A status of an earlier generation does not count.
fn readiness(objects: &Objects) -> Roll {
    let is_ready = |object: &Object| {
        let conditions: &[Condition] = match &object.facts {
            Facts::Policy(_, status) => &status.conditions,
            Facts::Mover(mover) => &mover.status.conditions,
            _ => &[],
        };
        conditions.iter().any(|found| {
            found.type_ == "Ready"
                && found.status == "True"
                && found.observed_generation == Some(object.generation)
        })
    };
    objects.iter().map(|object| (object.name(), is_ready(object))).collect()
}
