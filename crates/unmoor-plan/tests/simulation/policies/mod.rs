//! Policies alone, in depth: an oracle checks every write against the rules of teardowns.

mod decisions;
mod judging;
mod manifests;
mod oracle;
mod people;
mod schedule;

pub use schedule::run;

/// What some schedule must get to.
pub const EXPECTED: &[&str] = &[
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
