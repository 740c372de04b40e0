//! Finds the fault points in a clean run, and picks the runs to perform.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use unmoor_sandbox::proxy::When;
use unmoor_sandbox::{AuditEvent, OPERATOR_USER};

use crate::fault::{Ending, FAILURES, Fault, Meddling, Resume};
use crate::is_unmoor;
use crate::run::{Outcome, Run};
use crate::scenarios::{ALL, Cast, Faults, Scenario};

const DEFAULT_SEED: u64 = 1;
/// For each class of fault, however many scenarios there are.
const SAMPLE_SIZE: usize = 3;

pub enum Selection {
    Sample { seed: u64 },
    Named(String),
}

impl Selection {
    pub fn from_env() -> Result<Selection> {
        Ok(match variable("UNMOOR_FAULTS") {
            Some(names) => Selection::Named(names),
            None => {
                let seed = variable("UNMOOR_FAULT_SEED").map_or(Ok(DEFAULT_SEED), |seed| seed.parse());
                Selection::Sample { seed: seed.context("UNMOOR_FAULT_SEED must be a whole number")? }
            }
        })
    }

    /// Saves the clean runs of scenarios that a replay does not name.
    pub fn may_include(&self, scenario: &Scenario) -> bool {
        let Selection::Named(names) = self else { return true };
        names.split(',').any(|part| !is_scenario(part) || part.starts_with(&format!("{}/", scenario.name)))
    }

    pub fn pick(&self, mut runs: Vec<Run>) -> Result<Vec<Run>> {
        match self {
            Selection::Named(names) => {
                runs.retain(|run| {
                    names.split(',').any(|part| {
                        run.name().starts_with(part) || (!is_scenario(part) && run.name().contains(part))
                    })
                });
                ensure!(!runs.is_empty() || names.contains("clean"), "no run has {names:?} in its name");
            }
            Selection::Sample { seed } => {
                fastrand::Rng::with_seed(*seed).shuffle(&mut runs);
                let mut taken = BTreeMap::new();
                runs.retain(|run| {
                    let is_slow = matches!(run.fault, Fault::Restart { .. });
                    let count = taken.entry(run.fault.class()).and_modify(|count| *count += 1).or_insert(1);
                    *count <= if is_slow { 1 } else { SAMPLE_SIZE } || is_always_run(run)
                });
            }
        }
        runs.sort_by_key(turn);
        Ok(runs)
    }
}

pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// A restart uses up its rig, so those come last.
pub fn turn(run: &Run) -> (bool, bool) {
    (matches!(run.fault, Fault::Restart { .. }), !is_always_run(run))
}

/// Whether part of a run's name starts with a scenario's.
fn is_scenario(part: &str) -> bool {
    part.split_once('/').is_some_and(|(start, _)| ALL.iter().any(|known| known.name == start))
}

pub fn is_always_run(run: &Run) -> bool {
    run.scenario.always.contains(&run.fault.name().as_str())
}

/// Every fault that a scenario can take.
pub fn faults_of(scenario: &Scenario, clean: &Outcome) -> Result<Vec<Fault>> {
    let mut faults = match scenario.faults {
        Faults::Usual => usual_faults(clean),
        Faults::UsualAfter(first) => {
            usual_faults(clean).into_iter().filter(|fault| comes_from(fault, first, clean)).collect()
        }
        Faults::UsualAndRewinds => [usual_faults(clean), rewinds(clean)].concat(),
        Faults::OnlyLags => lags(clean),
        Faults::OnlyStaleViews => [lags(clean), rewinds(clean)].concat(),
        Faults::OnlyMeddling => [Meddling::Relabel, Meddling::Replace].map(Fault::Meddle).into(),
    };
    // A second agent waits for the first to end.
    faults.retain(|fault| {
        scenario.cast != Cast::AgentBesideOperator || !matches!(fault, Fault::Rival | Fault::Pause { .. })
    });
    for name in scenario.always {
        ensure!(faults.iter().any(|fault| fault.name() == *name), "{} has no fault {name}", scenario.name);
    }
    Ok(faults)
}

fn usual_faults(clean: &Outcome) -> Vec<Fault> {
    let mut faults = vec![Fault::Rival];
    for write in 1..=clean.writes {
        faults.push(Fault::Crash { write });
        for when in [When::Before, When::After] {
            faults.extend(FAILURES.map(|(name, _)| Fault::Fail { write, when, failure: name.into() }));
        }
        faults.extend([Resume::NextAct, Resume::AtTheEnd].map(|until| Fault::Pause { write, until }));
    }
    faults.extend((1..clean.acts.len()).map(|act| Fault::Restart { act }));
    [faults, lags(clean)].concat()
}

fn comes_from(fault: &Fault, first_act: usize, clean: &Outcome) -> bool {
    let is_earlier = |event: &&AuditEvent| {
        event.user == OPERATOR_USER && event.resource != "events" && event.received < clean.acts[first_act]
    };
    match fault {
        Fault::Crash { write } | Fault::Fail { write, .. } | Fault::Pause { write, .. } => {
            *write > clean.log.iter().filter(is_earlier).count()
        }
        Fault::Lag { act, .. } | Fault::Restart { act } => *act >= first_act,
        _ => true,
    }
}

fn lags(clean: &Outcome) -> Vec<Fault> {
    let mut faults = Vec::new();
    for act in 0..clean.acts.len() {
        let changes = changes(clean, act..act + 1);
        let skippable = changes.iter().copied().filter(|change| is_overwritten(clean, change));
        for (resources, ending) in [
            (resources(changes.iter().copied()), Ending::Delivered),
            (resources(changes.iter().copied()), Ending::Expired),
            (resources(skippable), Ending::OnlyLatest),
        ] {
            faults.extend(resources.into_iter().map(|resource| Fault::Lag { resource, act, ending }));
        }
    }
    faults
}

fn rewinds(clean: &Outcome) -> Vec<Fault> {
    let acts = clean.acts.len();
    let to_start_of = |act| {
        let all = Vec::from_iter(resources(changes(clean, act..acts)));
        let mut choices: BTreeSet<_> = all.iter().map(|one| vec![one.clone()]).collect();
        choices.insert(all);
        choices.into_iter().map(move |resources| Fault::Rewind { resources, act })
    };
    (1..acts).flat_map(to_start_of).collect()
}

/// A fault in a watch that carries no event would do nothing.
fn changes(clean: &Outcome, acts: Range<usize>) -> Vec<&AuditEvent> {
    let is_watched_change = |event: &&AuditEvent| {
        // The rest of act 0 comes before the operator starts.
        act_of(clean, event).is_some_and(|act| acts.contains(&act) && (act > 0 || is_unmoor(event)))
            && event.code < 300
            && clean.watched.contains(&event.resource)
    };
    clean.log.iter().filter(is_watched_change).collect()
}

/// Whether another change can follow this one while the operator has not seen it.
fn is_overwritten(clean: &Outcome, change: &AuditEvent) -> bool {
    let follows = |next: &&AuditEvent| {
        next.received > change.received
            && next.code < 300
            && (&next.resource, &next.name) == (&change.resource, &change.name)
    };
    clean.log.iter().find(follows).is_some_and(|next| {
        !is_unmoor(next) && (next.verb == "create" || act_of(clean, next) == act_of(clean, change))
    })
}

fn act_of(clean: &Outcome, event: &AuditEvent) -> Option<usize> {
    clean.acts.iter().rposition(|began| *began <= event.received)
}

fn resources<'a>(changes: impl IntoIterator<Item = &'a AuditEvent>) -> BTreeSet<String> {
    changes.into_iter().map(|change| change.resource.clone()).collect()
}
