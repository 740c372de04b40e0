//! Teardown, and the deletion of a workflow: movements, mounts, and then storage.

use std::sync::Arc;

use unmoor_api::names::DESTROYS_ANNOTATION;
use unmoor_api::{Finding, MovementState, PersistentState, PersistentStorageSpec, Reason, WorkflowState};
use unmoor_core::sequence::{self, Step, Work};
use unmoor_core::{Action, Look, Object, Seen, finding};
use unmoor_volume::Volume;

use super::facts::PersistentStorage;
use super::job::{Job, Persistent};
use super::persistent::consumers;
use super::report::Progress;
use super::{Directive, mounts, results, storage};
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
    if !job.may_have_run() || job.spec.desired_state != WorkflowState::Teardown || job.destroys.is_some() {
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
        if let Directive::Job(wanted) = directive
            && !wanted.is_shared()
        {
            taken.extend(results::keep(job, index, wanted)?.1);
        } else if let Some(found) = persistent(job, index, directive)?.filter(|found| goes_with(job, found)) {
            let is_kept =
                matches!(directive, Directive::Job(_)) && results::keep_folder(job, index, &found)?.is_some();
            taken.extend((!is_kept).then_some(found.object));
        }
    }
    Ok(taken)
}

/// The PersistentStorage that a directive has to do with.
fn persistent(job: &Job, index: usize, directive: &Directive) -> Seen<Option<Persistent>> {
    directive.persistent_name().map_or_else(|| job.storage(index, directive), |name| job.persistent(name))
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
    let mut progress = Progress { kept: results::kept(job), ..Progress::of(job) };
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
        (TeardownStep::Movements, Directive::Copy(state, _)) => {
            each_copy(job, index, |it| end_copy(job, it, *state))
        }
        (TeardownStep::Receipts, Directive::Copy(..)) => each_copy(job, index, remove_copy),
        (TeardownStep::Movements | TeardownStep::Receipts, _) => Ok(Work::default()),
        (TeardownStep::Mounts, _) => {
            mounts::remove(job, index, directive, |id| id.starts_with(&*job.object.uid))
        }
        (TeardownStep::Storage, _) => remove_storage(job, index, directive),
    };
    work.unwrap_or_else(Work::waiting)
}

fn remove_storage(job: &Job, index: usize, directive: &Directive) -> Seen<Work> {
    let (mut work, volumes) = match directive {
        Directive::Job(wanted) if !wanted.is_shared() => results::keep(job, index, wanted)?,
        Directive::Job(_) | Directive::Use(_) => {
            (Work::default(), job.own_parts(index)?.into_iter().filter_map(|part| part.volume).collect())
        }
        _ => Default::default(),
    };
    for volume in volumes.iter().filter_map(|volume| Volume::of(volume)) {
        work.add(job.on_node(&volume.spec.node_name, storage::remove(volume.object, job.object, job.view)?));
    }
    let Some(found) = persistent(job, index, directive)?.filter(|_| work.is_done()) else { return Ok(work) };
    if let Directive::Job(_) = directive
        && let Some(keep) = results::keep_folder(job, index, &found)?
    {
        return Ok(Work::doing([keep]));
    }
    // Storage that is being deleted goes by itself once its lost nodes are back.
    let own_nodes = Vec::from_iter(found.spec.parts().into_iter().map(|part| part.node_name));
    let is_held_up = found.object.terminating
        && (own_nodes.iter().any(|node| job.does_without(node))
            || (own_nodes.is_empty() && !volumes.is_empty()));
    let left = leave(job, found);
    Ok(if is_held_up { Work::doing(left.actions) } else { left })
}

fn each_copy(job: &Job, index: usize, step: impl Fn(&Object) -> Work) -> Seen<Work> {
    let mut work = Work::default();
    for found in job.movements(index)?.values() {
        let worker = found.own::<Movement>().and_then(|movement| movement.status.worker.as_ref());
        let is_lost =
            |left: &Work| !left.is_done() && worker.is_some_and(|it| job.does_without(&it.node_name));
        let left = step(found);
        work.add(if is_lost(&left) { Work::doing(Action::discard(found)) } else { left });
    }
    Ok(work)
}

fn end_copy(job: &Job, found: &Object, state: WorkflowState) -> Work {
    let status = found.own::<Movement>().map(|movement| movement.status.clone()).unwrap_or_default();
    let is_waited_for = state == WorkflowState::DataOut && !job.spec.hurry && !job.object.terminating;
    if status.state == Some(MovementState::Finished) {
        Work::default()
    } else if is_waited_for && status.worker.is_some() && !found.terminating {
        let saving = finding::about(
            Reason::Copying,
            found,
            "is copying results out, until it ends or spec.hurry is set",
        );
        Work { actions: Vec::new(), waiting_for: [saving].into_iter().chain(status.blockers).collect() }
    } else {
        remove_copy(found)
    }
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
    let consumers = consumers(&object, &spec);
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
