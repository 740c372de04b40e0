//! The states from Setup to DataOut.

use unmoor_api::names::WORKFLOW_FINALIZER;
use unmoor_api::{Reason, WorkflowState};
use unmoor_core::{Action, Work, finding};

use super::halt::settle;
use super::job::Job;
use super::report::{DirectiveResult, Progress};
use super::{Directive, copies, mounts, placement, room, setup};

pub fn progress(job: &Job, state: WorkflowState) -> Progress {
    let mut progress = Progress::of(job);
    let deferred = job.spec.defer_nodes;
    let is_placing = state == WorkflowState::Setup && !deferred && job.nodes().is_empty();
    let placed = if is_placing { placement::one_node(job) } else { Ok(None) };
    progress.node = placed.clone().ok().flatten();
    let for_all = |work: &dyn Fn() -> Work| each(job, state, |_, _| Ok(work()));
    progress.tasks = match (Action::set_finalizer(job.object, WORKFLOW_FINALIZER, true), placed) {
        (Some(hold), _) => job.directives.iter().map(|_| Ok(Work::doing([hold.clone()]))).collect(),
        (_, Err(unknown)) => for_all(&|| Work::waiting(unknown.clone())),
        // The status names the node before anything is made there.
        (_, Ok(Some(node))) => {
            let message = format!("has yet to get its storage on node {node}");
            for_all(&|| Work::waiting(finding::about(Reason::StoragePending, job.object, message.clone())))
        }
        _ if state == WorkflowState::Setup && deferred => {
            each(job, state, |index, directive| settle(setup::without_nodes(job, index, directive)))
        }
        _ if state == WorkflowState::Setup => allocate(job, state),
        _ if state == WorkflowState::PreRun && deferred && job.nodes().is_empty() => {
            let message = "has no spec.nodeNames, until its scheduler sets them";
            for_all(&|| Work::waiting(finding::about(Reason::NodesPending, job.object, message)))
        }
        _ => {
            if state == WorkflowState::PreRun && deferred {
                progress.tasks = allocate(job, state);
            }
            progress.has_more = !progress.is_done();
            if !progress.has_more {
                use_storage(job, state, &mut progress);
            }
            return progress;
        }
    };
    if state == WorkflowState::Setup {
        progress.env = mounts::foreseen(job, progress.node.as_ref().or(job.nodes().first()));
    }
    progress
}

/// The result of each directive that has work in this state.
fn each(
    job: &Job,
    state: WorkflowState,
    mut task: impl FnMut(usize, &Directive) -> DirectiveResult,
) -> Vec<DirectiveResult> {
    let mut tasks = Progress::of(job).tasks;
    for (index, directive) in job.parsed().filter(|(_, directive)| job.works_in(directive, state)) {
        tasks[index] = task(index, directive);
    }
    tasks
}

/// Nothing is made on any node until all of them have room.
fn allocate(job: &Job, state: WorkflowState) -> Vec<DirectiveResult> {
    let obstacle = settle(room::obstacle(job));
    each(job, state, |index, directive| match &obstacle {
        Ok(work) if work.is_done() || directive.local().is_none() => {
            settle(setup::on_nodes(job, index, directive))
        }
        Err(_) if directive.local().is_none() => Ok(Work::default()),
        _ => obstacle.clone(),
    })
}

fn use_storage(job: &Job, state: WorkflowState, progress: &mut Progress) {
    let mut copies = copies::run(job, state);
    progress.tasks = each(job, state, |index, directive| match directive {
        Directive::Copy(..) => copies.remove(&index).unwrap_or(Ok(Work::default())),
        Directive::Job(_) | Directive::Use(_) if state == WorkflowState::PreRun => {
            settle(mounts::for_the_job(job, index, directive).map(|path| {
                progress.env.extend(directive.mounted().map(|(_, variable)| variable).zip(path));
                Work::default()
            }))
        }
        _ => {
            settle(mounts::remove(job, index, directive, |id| id == job.mount_id(false)).map_err(Into::into))
        }
    });
}
