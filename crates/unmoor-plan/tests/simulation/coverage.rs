//! What the schedules got to, so that a simulation that has stopped reaching a case fails.

use std::collections::BTreeMap;
use std::fmt;

const EXPECTED: &[&str] = &[
    "abandoned a deadlock",
    "conflict",
    "crash",
    "deleted ConfigMap",
    "deleted PersistentVolumeClaim",
    "deleted a shared object",
    "deleted afterwards",
    "dispute",
    "failed after commit",
    "failed before commit",
    "put a release off",
    "relist",
    "released an owner",
    "rewind",
    "same version, other UID",
    "waited for our own write",
    "blocker Delayed",
    "blocker Forbidden",
    "blocker InUse",
    "blocker ObjectExists",
    "blocker Reclaiming",
    "blocker Refused",
    "blocker Shared",
    "blocker Suspended",
    "blocker Terminating",
    "blocker WouldDeadlock",
    "kept Controlled",
    "kept KeepAnnotation",
    "kept NoConsent",
    "kept NotRecorded",
    "kept Retained",
    "kept Shared",
    "outcome Abandoned",
    "outcome Completed",
    "outcome DefinitionDeleted",
    "outcome NoLongerMatches",
    "outcome NoRecord",
    "outcome NotReleased",
    "outcome Observed",
    "outcome Orphaned",
    "outcome OwnerKept",
    "outcome PolicyDeleted",
    "outcome Restored",
];

#[derive(Default)]
pub struct Coverage(BTreeMap<String, u64>);

impl Coverage {
    pub fn note(&mut self, event: impl Into<String>) {
        *self.0.entry(event.into()).or_default() += 1;
    }

    pub fn add(&mut self, other: &Coverage) {
        for (event, count) in &other.0 {
            *self.0.entry(event.clone()).or_default() += count;
        }
    }

    pub fn missing(&self) -> Vec<&'static str> {
        EXPECTED.iter().copied().filter(|event| !self.0.contains_key(*event)).collect()
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(event, count)| writeln!(formatter, "{count:>9} {event}"))
    }
}
