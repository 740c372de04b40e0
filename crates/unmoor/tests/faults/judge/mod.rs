//! Decides from the audit log whether the operator kept the five promises.
//!
//! It shares no code with the operator, and has its own reading of each policy. The log tells only that
//! a write took effect between its arrival and its completion, and any doubt goes to the operator.

mod deletes;
mod endings;
mod history;
pub mod policies;
mod shared;
#[cfg(test)]
mod tests;
mod trash;
mod volumes;
mod workflows;
mod writes;

use std::fmt;

use jiff::Timestamp;
use unmoor_sandbox::AuditEvent;

use self::history::History;

pub const FINALIZER: &str = "unmoor.dev/teardown";
const GROUP: &str = "unmoor.dev";
const CLAIMS: &str = "persistentvolumeclaims";
const VOLUMES: &str = "persistentvolumes";

pub struct Evidence<'a> {
    /// Every write of a run that has come to rest.
    pub log: &'a [AuditEvent],
    pub checks: &'a [LiveCheck],
    pub sightings: &'a [Sighting],
    pub forbid_repeats: bool,
}

/// What was on the agent's disk, each thing at some moment between two times.
pub struct Sighting {
    pub began: Timestamp,
    pub ended: Timestamp,
    /// Each is `record`, `file`, `loop`, `link` or `data`, and then a name with the volume's UID in it.
    pub traces: Vec<String>,
}

/// The last list of pods that an operator got before it sent a DELETE.
pub struct LiveCheck {
    /// The name in the DELETE.
    pub name: String,
    pub began: Timestamp,
    pub ended: Timestamp,
    pub sent: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    NeverInUse,
    NeverTheWrongOne,
    NothingLeft,
    NeverSilent,
    AlwaysFinishes,
    InOrder,
    NoRepeats,
}

#[derive(Debug)]
pub struct Breach {
    pub rule: Rule,
    pub what: String,
}

impl fmt::Display for Breach {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:?}: {}", self.rule, self.what)
    }
}

#[derive(Default)]
struct Verdict(Vec<Breach>);

impl Verdict {
    fn breach(&mut self, rule: Rule, what: String) {
        self.0.push(Breach { rule, what });
    }
}

pub fn breaches(evidence: &Evidence) -> Vec<Breach> {
    let (history, mut verdict) = (History::replay(evidence.log), Verdict::default());
    writes::check_preconditions(evidence.log, &mut verdict);
    writes::check_finalizers(&history, &mut verdict);
    if evidence.forbid_repeats {
        writes::check_repeats(evidence.log, &mut verdict);
    }
    deletes::check(&history, evidence.checks, &mut verdict);
    endings::check(&history, &mut verdict);
    shared::check(&history, evidence.checks, &mut verdict);
    trash::check(&history, &mut verdict);
    workflows::check(&history, &mut verdict);
    volumes::check(&history, evidence.sightings, &mut verdict);
    verdict.0
}
