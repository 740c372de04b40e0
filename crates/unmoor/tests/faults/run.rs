//! Plays one scenario under one fault, and has it judged.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use unmoor_sandbox::AuditEvent;

use crate::end_state::{EndState, remains};
use crate::fault::Fault;
use crate::judge::{self, Evidence};
use crate::operator::Operator;
use crate::rig::Rig;
use crate::saboteur::Saboteur;
use crate::scenarios::{Faults, Scenario};
use crate::user::User;

#[derive(Clone)]
pub struct Run {
    pub scenario: &'static Scenario,
    pub fault: Fault,
    /// How the clean run ended, if this one must end likewise.
    pub expected: Option<EndState>,
}

#[derive(Default)]
pub struct Outcome {
    pub fired: bool,
    /// What went wrong, and the story of the run.
    pub failure: Option<String>,
    pub end_state: EndState,
    pub writes: usize,
    pub watched: BTreeSet<String>,
    pub acts: Vec<Timestamp>,
    pub log: Vec<AuditEvent>,
}

impl Run {
    pub fn clean(scenario: &'static Scenario) -> Run {
        Run { scenario, fault: Fault::None, expected: None }
    }

    /// `clean` is the outcome of the scenario's clean run.
    pub fn faulted(scenario: &'static Scenario, fault: Fault, clean: &Outcome) -> Run {
        let expected = (scenario.faults != Faults::OnlyMeddling).then(|| clean.end_state.clone());
        Run { scenario, fault, expected }
    }

    pub fn name(&self) -> String {
        format!("{}/{}", self.scenario.name, self.fault.name())
    }

    /// An error is the harness's own. Unless the run fails, it leaves the rig as it found it.
    pub async fn perform(&self, rig: &Rc<Rig>) -> Result<Outcome> {
        let mut cursor = rig.sandbox.audit_cursor().await?;
        let mut user =
            User::new(rig.clone(), Saboteur::new(rig.clone(), self.fault.clone(), self.scenario.cast).await?);
        let played = self.play(rig, &mut user).await;
        user.saboteur.kill_operators().await;
        user.saboteur.look_at_disk();

        let log = rig.sandbox.audit_since(&mut cursor).await?;
        let operators = &user.saboteur.operators;
        let checks: Vec<_> = operators.iter().flat_map(Operator::live_checks).collect();
        let evidence = Evidence {
            log: &log,
            checks: &checks,
            sightings: &user.saboteur.sightings,
            forbid_repeats: self.fault.leaves_memory_intact(),
        };
        let mut problems: Vec<_> = judge::breaches(&evidence).iter().map(ToString::to_string).collect();
        problems.extend(played.err().map(|error| format!("{error:#}")));

        let left = remains(rig, &user.created).await?;
        rig.clear(&left).await?;
        let first = &operators.first().with_context(|| problems.join("\n"))?.proxy;
        let watches = first.requests().into_iter().filter(|request| request.is_watch);
        Ok(Outcome {
            fired: user.saboteur.fired,
            failure: (!problems.is_empty())
                .then(|| report(&problems, &log, operators.iter().chain(&user.saboteur.bystander))),
            end_state: EndState::of(&left, &user.created),
            writes: first.writes().len(),
            watched: watches.map(|watch| watch.resource).collect(),
            acts: user.acts,
            log,
        })
    }

    async fn play(&self, rig: &Rig, user: &mut User) -> Result<()> {
        (self.scenario.play)(user).await?;
        user.until_at_rest().await?;
        user.saboteur.finale().await;
        user.until_at_rest().await?;
        if let Some(claim) = &user.saboteur.spared {
            let found = rig.admin.get(claim).await?;
            let is_live = found.is_some_and(|claim| claim["metadata"]["deletionTimestamp"].is_null());
            ensure!(is_live, "a DELETE took a claim that had changed since it was judged");
        }
        let Some(expected) = &self.expected else { return Ok(()) };
        let (created, mut found) = (user.created.clone(), EndState::default());
        let is_as_expected = async |rig: &Rig, at_rest| {
            if at_rest {
                found = EndState::of(&remains(rig, &created).await?, &created);
            }
            Ok(at_rest && found == *expected)
        };
        let waited = user.until("the end state of the clean run", is_as_expected).await;
        waited.with_context(|| format!("it ends differently:{}\n  ", found.difference_from(expected)))
    }
}

fn report<'a>(
    problems: &[String],
    log: &[AuditEvent],
    operators: impl Iterator<Item = &'a Operator>,
) -> String {
    let mut report: String = problems.iter().flat_map(|problem| ["  ", problem, "\n"]).collect();
    report += "  The audit log:\n";
    for event in log.iter().filter(|event| event.resource != "events") {
        let AuditEvent { received, verb, resource, name, subresource, code, .. } = event;
        let who = event.user.rsplit(':').next().unwrap_or_default();
        let status =
            if subresource == "status" { crate::text(&event.response["status"]["phase"]) } else { "" };
        let _ = writeln!(
            report,
            "    {received:.3} {who}: {verb} {resource}/{name} {subresource} {code} {status}"
        );
    }
    for operator in operators {
        let _ = writeln!(report, "  The end of an operator's log:\n{}", operator.process.log_tail());
    }
    report
}
