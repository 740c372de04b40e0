//! A workflow's status, as schedulers read it.

use std::collections::BTreeMap;

use unmoor_api::{Driver, Finding, Reason, Standing, WorkflowState, WorkflowStatus};
use unmoor_core::finding::{self, Conditions, SHOWN};
use unmoor_core::sequence::Work;
use unmoor_core::{News, Plan, StatusWrite};
use unmoor_volume::{STORAGE_NODE, absence};

use super::job::Job;

const DRIVER: &str = "unmoor";
const STATES: [WorkflowState; 7] = {
    use WorkflowState::*;
    [Proposal, Setup, DataIn, PreRun, PostRun, DataOut, Teardown]
};
/// Waits that are part of the work. Any other is a transient condition.
const ORDINARY: [Reason; 5] =
    [Reason::StoragePending, Reason::Copying, Reason::Terminating, Reason::Wiping, Reason::InUse];

/// What one directive has left to do in the present state, or why it has failed.
pub type DirectiveResult = Result<Work, String>;

#[derive(Default)]
pub struct Progress {
    /// By the directive's index.
    pub tasks: Vec<DirectiveResult>,
    /// A directive that has no task now may have one in a later step of this state.
    pub has_more: bool,
    pub node: Option<String>,
    pub env: BTreeMap<String, String>,
    /// Storage that outlives the Teardown, for the results on it.
    pub kept: Vec<Finding>,
}

impl Progress {
    /// With nothing to do for any directive.
    pub fn of(job: &Job) -> Progress {
        Progress {
            tasks: job.directives.iter().map(|_| Ok(Work::default())).collect(),
            ..Progress::default()
        }
    }

    pub fn is_done(&self) -> bool {
        self.tasks.iter().all(|task| task.as_ref().is_ok_and(Work::is_done))
    }
}

fn is_ordinary(finding: &Finding) -> bool {
    ORDINARY.into_iter().any(|reason| finding.is(reason))
}

fn lost(node: &str) -> Finding {
    let message =
        "was left out, since its agent was down. What it has of the job stays there until it is back";
    finding::named(Reason::AgentUnreachable, &STORAGE_NODE, "", node, message.to_owned())
}

fn standing(waits: &[Finding]) -> Standing {
    if waits.iter().all(is_ordinary) { Standing::DriverWait } else { Standing::TransientCondition }
}

fn failure(job: &Job, index: usize, why: &str) -> String {
    finding::shortened(format!("directive {index} ({:?}): {why}", job.spec.dw_directives[index].trim()))
}

pub fn status(job: &Job, state: WorkflowState, progress: &Progress, is_done: bool) -> Option<StatusWrite> {
    let (object, earlier, view) = (job.object, job.status, job.view);
    let failures = progress
        .tasks
        .iter()
        .enumerate()
        .filter_map(|(index, task)| Some(failure(job, index, task.as_ref().err()?)));
    let failures: Vec<Finding> =
        failures.map(|message| finding::about(Reason::DirectiveFailed, object, message)).collect();
    let waits = progress.tasks.iter().flatten().flat_map(|work| work.waiting_for.iter().cloned());
    let (lost_nodes, awaited): (Vec<String>, Vec<String>) =
        job.down.borrow().iter().cloned().partition(|_| job.spec.force_ready);
    let mut waits = Vec::from_iter(view.refusals().map(|(_, refusal)| refusal).chain(waits));
    let is_named = |node: &str| waits.iter().any(|it| it.is(Reason::AgentUnreachable) && it.name == node);
    let absent =
        Vec::from_iter(awaited.iter().filter(|node| !is_named(node)).filter_map(|node| absence(node, view)));
    waits.extend(absent);
    // Among many nodes, the one in trouble must be among those that are shown.
    waits.sort_by_key(|wait| (is_ordinary(wait), !wait.is(Reason::AgentUnreachable)));
    let waits = finding::distinct(waits);
    let left = Vec::from_iter(progress.kept.iter().cloned().chain(lost_nodes.iter().map(|node| lost(node))));
    let (standing, message, blockers) = match failures.first() {
        Some(first) => (Standing::Error, first.message.clone(), failures),
        None if is_done => {
            let kept: Vec<String> = left.iter().map(Finding::to_string).collect();
            (Standing::Completed, finding::shortened(kept.join(". ")), Vec::new())
        }
        None => (
            standing(&waits),
            finding::summary(&waits).map(|(_, message)| message).unwrap_or_default(),
            waits,
        ),
    };
    let news = blockers
        .first()
        .filter(|_| standing >= Standing::TransientCondition && earlier.status != Some(standing));
    let kept = left.iter().take(SHOWN).filter(|_| is_done && message != earlier.message);
    let events: Vec<_> =
        news.into_iter().chain(kept).map(|it| News::warning(it).event(object, "Workflow", view)).collect();
    let own = [("DW_WORKFLOW_NAME", object.name()), ("DW_WORKFLOW_NAMESPACE", object.namespace())];
    let conditions =
        Conditions { earlier: &earlier.conditions, generation: object.generation, now: view.inputs.now };
    let status = WorkflowStatus {
        observed_generation: Some(object.generation),
        state: Some(state),
        ready: is_done,
        status: Some(standing),
        conditions: vec![conditions.make("Ready", is_done, (&format!("{standing:?}"), message.clone()))],
        message,
        env: earlier
            .env
            .clone()
            .into_iter()
            .chain(progress.env.clone())
            .chain(own.map(|(name, value)| (name.into(), value.into())))
            .collect(),
        drivers: drivers(job, state, progress),
        node_name: progress.node.clone().or(earlier.node_name.clone()),
        lost_nodes,
        blockers: finding::dated(blockers, SHOWN, &earlier.blockers, view.inputs.now),
    };
    (status != *earlier).then(|| StatusWrite::new(object, &status, events))
}

/// Reports a wait and leaves the rest of the status as it is.
pub fn keeping_state(job: &Job, work: Work) -> Plan {
    let waits: Vec<Finding> =
        job.view.refusals().map(|(_, refusal)| refusal).chain(work.waiting_for).collect();
    let status = WorkflowStatus {
        message: finding::summary(&waits).map(|(_, message)| message).unwrap_or_default(),
        blockers: finding::dated(waits, SHOWN, &job.status.blockers, job.view.inputs.now),
        ..job.status.clone()
    };
    let report = (status != *job.status).then(|| StatusWrite::new(job.object, &status, Vec::new()));
    Plan { status: report.into_iter().collect(), ..Plan::doing(work.actions) }
}

fn drivers(job: &Job, state: WorkflowState, progress: &Progress) -> Vec<Driver> {
    let mut drivers = Vec::new();
    for (index, parsed) in job.directives.iter().enumerate() {
        let is_watched = |watched: &WorkflowState| {
            parsed.as_ref().map_or(*watched == WorkflowState::Proposal, |it| job.works_in(it, *watched))
        };
        for watch_state in STATES.into_iter().filter(is_watched) {
            let known = job
                .status
                .drivers
                .iter()
                .find(|known| known.dwd_index == index as i32 && known.watch_state == watch_state);
            let (status, message, error) = match &progress.tasks[index] {
                _ if watch_state != state
                    && let Some(known) = known =>
                {
                    drivers.push(known.clone());
                    continue;
                }
                _ if watch_state != state => ("Pending", String::new(), String::new()),
                Err(why) => ("Error", String::new(), failure(job, index, why)),
                Ok(work) if work.is_done() && !progress.has_more => {
                    ("Completed", String::new(), String::new())
                }
                Ok(Work { waiting_for, .. }) => {
                    let word = if standing(waiting_for) == Standing::DriverWait {
                        "Running"
                    } else {
                        "TransientCondition"
                    };
                    (
                        word,
                        finding::summary(waiting_for).map(|(_, message)| message).unwrap_or_default(),
                        String::new(),
                    )
                }
            };
            let (driver_id, completed) = (DRIVER.to_owned(), status == "Completed");
            drivers.push(Driver {
                driver_id,
                dwd_index: index as i32,
                watch_state,
                status: status.to_owned(),
                completed,
                message,
                error,
            });
        }
    }
    drivers
}
