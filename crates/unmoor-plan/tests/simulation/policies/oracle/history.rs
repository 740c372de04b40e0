//! What really happened to an object.

use unmoor_api::names::TEARDOWN_FINALIZER;

use crate::cluster::{Actor, Change, Server, Stored};
use crate::policies::manifests::OWNER;

pub struct Life<'a> {
    /// Each with its place in the log.
    changes: Vec<(usize, &'a Change)>,
}

impl<'a> Life<'a> {
    pub fn of(server: &'a Server, uid: &str) -> Life<'a> {
        Life {
            changes: server.log.iter().enumerate().filter(|(_, change)| change.object.uid == uid).collect(),
        }
    }

    pub fn birth(&self) -> (usize, &'a Change) {
        self.changes[0]
    }

    pub fn deletion(&self) -> Option<(usize, &'a Change)> {
        self.changes.iter().copied().find(|(_, change)| change.removed || change.object.terminating)
    }

    pub fn end(&self) -> Option<(usize, &'a Change)> {
        self.changes.last().copied().filter(|(_, change)| change.removed)
    }

    pub fn ever(&self, holds: impl Fn(&Stored) -> bool) -> bool {
        self.changes.iter().any(|(_, change)| holds(&change.object))
    }

    /// Whether `holds` is true of a version that was current at some time within `places`.
    pub fn at_some_time(&self, places: std::ops::Range<usize>, holds: impl Fn(&Stored) -> bool) -> bool {
        let until = self.changes.iter().skip(1).map(|(place, _)| *place).chain([usize::MAX]);
        self.changes.iter().zip(until).any(|((from, change), until)| {
            !change.removed && *from < places.end && until >= places.start && holds(&change.object)
        })
    }

    /// The version of a terminating owner from which the operator took its finalizer.
    pub fn as_released_before(&self, revision: usize) -> Option<&'a Stored> {
        let by_operator = self
            .changes
            .iter()
            .filter(|(place, change)| *place < revision && change.actor == Actor::Operator);
        let mut written_to = by_operator.filter_map(|(_, change)| change.old.as_deref());
        written_to.find(|old| old.terminating && old.has_finalizer(TEARDOWN_FINALIZER))
    }
}

/// The UIDs of the owners that were ever in `group`.
pub fn owners_ever_in<'a>(server: &'a Server, group: &str) -> Vec<&'a str> {
    let versions = server.log.iter().map(|change| &change.object);
    let mut uids: Vec<&str> =
        versions.filter(|o| o.kind == OWNER && o.group() == group).map(|o| &*o.uid).collect();
    uids.sort_unstable();
    uids.dedup();
    uids
}
