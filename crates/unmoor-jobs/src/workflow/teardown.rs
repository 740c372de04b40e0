//! Teardown, and the deletion of a workflow: movements, mounts, and then storage.

use std::sync::Arc;

use unmoor_api::names::DESTROYS_ANNOTATION;
use unmoor_api::{Finding, MovementState, PersistentState, PersistentStorageSpec, Reason, WorkflowState};
use unmoor_core::sequence::{self, Step, Work};
use unmoor_core::{Action, Look, Object, Seen, finding};

use super::facts::PersistentStorage;
use super::job::{Job, Persistent};
use super::report::Progress;
use super::{Directive, persistent, results, storage};
use crate::movement::Movement;

#[derive(Clone, Copy)]
enum TeardownStep {
    Movements,
    Mounts,
    Storage,
    /// The movements that have ended. Until now they show which results are safe.
    Receipts,
}

/// What is left to do to store which storage a `destroy_persistent` may destroy. It is settled once, so
/// that storage of the same name that comes later is safe.
pub fn consent(job: &Job) -> Option<Work> {
    let Some((_, Directive::Destroy(name))) = job.parsed().next() else { return None };
    let has_run = job.status.state.is_some_and(|state| {
        state != WorkflowState::Teardown
            && (state > WorkflowState::PreRun || (state == WorkflowState::PreRun && job.status.ready))
    });
    if !has_run || job.spec.desired_state != WorkflowState::Teardown || job.destroys.is_some() {
        return None;
    }
    let store = |found: Option<Persistent>| {
        let target = found.as_ref().map_or("", |found| &found.object.uid);
        Work::doing([Action::annotate(
            job.object,
            DESTROYS_ANNOTATION,
            format!("{}:{target}", job.object.uid).as_str(),
        )])
    };
    Some(job.persistent(name).map_or_else(Work::waiting, store))
}

/// The storage that its Teardown deletes. Its movements have it as their owner.
pub fn takes(job: &Job) -> Seen<Vec<Arc<Object>>> {
    let mut taken = Vec::new();
    for (index, directive) in job.parsed() {
        taken.extend(match (directive, directive.persistent_name()) {
            (Directive::Job(wanted), _) => match job.volume(index, directive)? {
                Some(volume) if results::keep(job, index, wanted, &volume)?.is_none() => Some(volume),
                _ => None,
            },
            (_, Some(name)) => {
                job.persistent(name)?.filter(|found| goes_with(job, found)).map(|found| found.object)
            }
            _ => None,
        });
    }
    Ok(taken)
}

/// Whether the job has not finished creating this storage, or is to destroy it.
fn goes_with(job: &Job, Persistent { object, spec }: &Persistent) -> bool {
    spec.owner == Some(job.reference())
        || (job.destroys == Some(&object.uid) && spec.user_id == job.spec.user_id)
}

pub fn progress(job: &Job) -> Progress {
    let steps =
        [TeardownStep::Movements, TeardownStep::Mounts, TeardownStep::Storage, TeardownStep::Receipts]
            .map(|step| Ending(step, job));
    let mut progress = Progress {
        tasks: job.directives.iter().map(|_| Ok(Work::default())).collect(),
        kept: results::kept(job),
        ..Progress::default()
    };
    if let Some(position) = sequence::advance(&steps) {
        progress.has_more = position.step < TeardownStep::Storage as usize;
        job.parsed().for_each(|(index, directive)| {
            progress.tasks[index] = Ok(work(steps[position.step].0, job, index, directive))
        });
    }
    progress
}

struct Ending<'a>(TeardownStep, &'a Job<'a>);

impl Step for Ending<'_> {
    /// Each thing that is removed here has a gate of its own, and stays until that is clear.
    fn gate(&self) -> Vec<Finding> {
        Vec::new()
    }

    fn work(&self, _: Look) -> Work {
        let Ending(step, job) = *self;
        let mut all = Work::default();
        job.parsed().for_each(|(index, directive)| all.add(work(step, job, index, directive)));
        all
    }
}

fn work(step: TeardownStep, job: &Job, index: usize, directive: &Directive) -> Work {
    let work = match (step, directive) {
        (TeardownStep::Movements, Directive::Copy(state, _)) => end_copy(job, index, *state),
        (TeardownStep::Receipts, Directive::Copy(..)) => {
            job.movement(index).map(|found| found.map(|found| remove_copy(&found)).unwrap_or_default())
        }
        (TeardownStep::Movements | TeardownStep::Receipts, _) => Ok(Work::default()),
        (TeardownStep::Mounts, _) => job.volume(index, directive).map(|volume| {
            volume
                .map(|volume| storage::unmount(&volume, |id| id.starts_with(&*job.object.uid)))
                .unwrap_or_default()
        }),
        (TeardownStep::Storage, Directive::Job(wanted)) => job.volume(index, directive).and_then(|volume| {
            let Some(volume) = volume else { return Ok(Work::default()) };
            results::keep(job, index, wanted, &volume)?
                .map_or_else(|| storage::remove(&volume, job.object, job.view), Ok)
        }),
        (TeardownStep::Storage, _) => directive
            .persistent_name()
            .map_or(Ok(None), |name| job.persistent(name))
            .map(|found| found.map(|found| leave(job, found)).unwrap_or_default()),
    };
    work.unwrap_or_else(Work::waiting)
}

fn end_copy(job: &Job, index: usize, state: WorkflowState) -> Seen<Work> {
    let Some(found) = job.movement(index)? else { return Ok(Work::default()) };
    let status = found.own::<Movement>().map(|movement| movement.status.clone()).unwrap_or_default();
    let is_waited_for = state == WorkflowState::DataOut && !job.spec.hurry && !job.object.terminating;
    Ok(if status.state == Some(MovementState::Finished) {
        Work::default()
    } else if is_waited_for && status.worker.is_some() && !found.terminating {
        let saving = finding::about(
            Reason::Copying,
            &found,
            "is copying results out, until it ends or spec.hurry is set",
        );
        Work { actions: Vec::new(), waiting_for: [saving].into_iter().chain(status.blockers).collect() }
    } else {
        remove_copy(&found)
    })
}

fn remove_copy(found: &Object) -> Work {
    let causes = found.own::<Movement>().into_iter().flat_map(|movement| movement.status.blockers.clone());
    match Action::discard(found) {
        Some(delete) => Work::doing([delete]),
        None => Work {
            actions: Vec::new(),
            waiting_for: [finding::terminating(found)].into_iter().chain(causes).collect(),
        },
    }
}

/// Each write names the version that was judged, so one that was planned on a stale owner fails.
fn leave(job: &Job, found: Persistent) -> Work {
    let (us, goes) = (job.reference(), goes_with(job, &found));
    let Persistent { object, mut spec } = found;
    if spec.consumers.contains(&us) {
        spec.consumers.retain(|consumer| *consumer != us);
        return Work::doing([Action::set_spec(&object, &spec)]);
    }

    let is_ours = spec.owner.as_ref() == Some(&us);
    if !goes {
        return Work::default();
    }
    let consumers = persistent::consumers(&object, &spec);
    let causes =
        object.own::<PersistentStorage>().map(|facts| facts.status.blockers.clone()).unwrap_or_default();
    match &spec.owner {
        _ if object.terminating => Work {
            actions: Vec::new(),
            waiting_for: causes.into_iter().chain([finding::terminating(&object)]).collect(),
        },
        Some(creator) if !is_ours && spec.state == PersistentState::Creating => {
            let message = format!(
                "is still being created by workflow {}, until that completes or is torn down",
                creator.name
            );
            let pending = finding::about(Reason::StoragePending, &object, message);
            Work { actions: Vec::new(), waiting_for: causes.into_iter().chain([pending]).collect() }
        }
        // A second destroyer takes nothing over, or the two would never stop.
        None => Work::doing([Action::set_spec(
            &object,
            &PersistentStorageSpec { state: PersistentState::Destroying, owner: Some(us), ..spec },
        )]),
        Some(_) if consumers.is_empty() => Work::doing(Action::discard(&object)),
        Some(_) => Work { actions: Vec::new(), waiting_for: consumers },
    }
}
