//! Takes a workflow to its desired state.

use std::collections::HashSet;

use unmoor_api::WorkflowState;
use unmoor_api::names::WORKFLOW_FINALIZER;
use unmoor_core::{Action, KindSpec, Look, Plan, Planner, SubjectId, View, each};

use super::facts::{WORKFLOW, Workflow};
use super::job::Job;
use super::report::Progress;
use super::{facts, forward, proposal, report, results, teardown};

pub static WORKFLOW_SPEC: KindSpec = KindSpec {
    verbs: &["patch"],
    blockers: Some(|object| object.own::<Workflow>().map_or(&[], |facts| &facts.status.blockers)),
    takes: |object, view| Job::of(object, view).map_or(Ok(Vec::new()), |job| teardown::takes(&job)),
    ..KindSpec::new(&WORKFLOW, facts::read_workflow)
};

pub static WORKFLOW_PLANNER: Planner = Planner {
    name: "workflow",
    watches: &[],
    affected: each::<Workflow>,
    plan: |id, view, ()| plan(id, view),
};

fn plan(id: &SubjectId, view: &View) -> Plan {
    let (namespace, name) = id.names();
    let Ok(found) = view.get(&WORKFLOW, namespace, name, Look::Live) else { return Plan::default() };
    let Some(job) = found.as_deref().and_then(|object| Job::of(object, view)) else {
        return Plan::finished();
    };
    let state = if job.object.terminating { WorkflowState::Teardown } else { job.spec.desired_state };
    let has_begun = job.status.state == Some(state);
    let progress = match state {
        WorkflowState::Teardown => match teardown::consent(&job).or_else(|| results::note_unsaved(&job)) {
            // Until that is stored, the old status is the only proof that PreRun was reached.
            Some(storing) => return report::keeping_state(&job, storing),
            None => teardown::progress(&job),
        },
        _ if has_begun && job.status.ready => return Plan::default(),
        WorkflowState::Proposal => proposal::progress(&job),
        _ => forward::progress(&job, state),
    };
    let is_done = progress.is_done();
    if is_done && job.object.terminating {
        return Plan::doing(Action::set_finalizer(job.object, WORKFLOW_FINALIZER, false));
    }
    let actions = progress.actions();
    let is_placing = progress.node.is_some() && progress.node != job.status.node_name;
    let status = report::status(&job, state, &progress, is_done);
    // The state, and the node, are written before anything is done on their word. "Ready" is a decision too.
    if !job.directives.is_empty() && (!has_begun || is_placing || is_done) {
        return Plan::doing(status.map(Action::from));
    }
    Plan { status: status.into_iter().collect(), wake_at: job.wake_at.get(), ..Plan::doing(actions) }
}

impl Progress {
    /// Nothing is allocated for a workflow that has failed.
    fn actions(&self) -> Vec<Action> {
        let (mut seen, has_failed) = (HashSet::new(), self.tasks.iter().any(Result::is_err));
        let actions = self.tasks.iter().flatten().flat_map(|work| &work.actions);
        actions.filter(|action| !has_failed && seen.insert(*action)).cloned().collect()
    }
}
