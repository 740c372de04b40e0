//! Results that were not copied out. Their storage outlives the Teardown, as persistent storage of the same user.
//!
//! ```text
//! note that the job ran ─▶ copies end ─▶ create the PersistentStorage ─▶ give it the LocalVolume
//! ```

use serde_json::json;
use unmoor_api::names::{PERSISTENT_FINALIZER, UNSAVED_ANNOTATION};
use unmoor_api::{
    Finding, MovementResult, PersistentState, PersistentStorageSpec, Reason, Size, WorkflowState,
};
use unmoor_core::sequence::Work;
use unmoor_core::{Action, Look, Object, Seen, finding, kinds};
use unmoor_volume::LocalVolume;

use super::directive::Storage;
use super::facts::{PERSISTENT, PersistentStorage, Workflow};
use super::job::{Job, Persistent};
use super::{Directive, storage};
use crate::movement::Movement;

/// Stores that the job has run, before Teardown overwrites the status that shows it.
pub fn note_unsaved(job: &Job) -> Option<Work> {
    let has_results = match job.status.state {
        Some(WorkflowState::PreRun) => job.status.ready,
        Some(WorkflowState::DataOut) => !job.status.ready,
        state => matches!(state, None | Some(WorkflowState::PostRun)),
    };
    let is_due = has_results && wants_results(job) && !is_noted(job) && copies_out(job).next().is_some();
    is_due.then(|| Work::doing([Action::annotate(job.object, UNSAVED_ANNOTATION, &*job.object.uid)]))
}

/// What is left to do to keep the volume of a `jobdw`. `None` if it is not to be kept.
pub fn keep(job: &Job, index: usize, wanted: &Storage, volume: &Object) -> Seen<Option<Work>> {
    let Some(local) = volume.own::<LocalVolume>().filter(|_| !volume.terminating) else { return Ok(None) };
    // Once begun it is finished, whatever has been asked since.
    if let Some(Persistent { object, .. }) = keeper(job, index)? {
        return Ok(Some(if object.terminating {
            Work::waiting(finding::terminating(&object))
        } else {
            Work::doing([Action::patch(volume, json!({"spec": {"holder": storage::as_holder(&object)}}))])
        }));
    }
    if !wants_results(job) || !is_unsaved(job, index)? {
        return Ok(None);
    }
    if !can_have_keeper(job, index)? {
        return Ok(Some(storage::leave_on_its_node(volume)));
    }
    let spec = PersistentStorageSpec {
        user_id: job.spec.user_id,
        storage_type: wanted.storage_type,
        capacity: Size::of(wanted.bytes),
        profile: wanted.profile.clone(),
        node_name: local.spec.node_name.clone(),
        volume_name: volume.name().to_owned(),
        results_of: Some(job.object.name().to_owned()),
        state: PersistentState::Active,
        owner: None,
        consumers: Vec::new(),
    };
    let metadata = json!({
        "namespace": job.object.namespace(), "name": keeper_name(job, index), "finalizers": [PERSISTENT_FINALIZER],
    });
    Ok(Some(Work::doing([Action::create_from(&PERSISTENT, json!({"metadata": metadata, "spec": spec}))])))
}

/// Each storage that was kept, and how to have its contents.
pub fn kept(job: &Job) -> Vec<Finding> {
    let mut sources: Vec<usize> = copies_out(job).map(|(_, source)| source).collect();
    sources.sort_unstable();
    sources.dedup();
    let keepers = sources.into_iter().filter_map(|index| keeper(job, index).ok()?);
    keepers
        .filter_map(|it| Some(finding::about(Reason::ResultsKept, &it.object, advice(&it.object)?)))
        .collect()
}

/// For a PersistentStorage that holds results.
pub fn advice(object: &Object) -> Option<String> {
    let (name, workflow) = (object.name(), object.own::<PersistentStorage>()?.spec.results_of.as_ref()?);
    Some(format!(
        "holds results of {workflow} that were not copied out. Fetch them in a job with \
         `#DW persistentdw name={name}`, where they are under $DW_PERSISTENT_{}. Then free the storage in a job \
         with `#DW destroy_persistent name={name}`",
        name.replace('-', "_")
    ))
}

fn wants_results(job: &Job) -> bool {
    job.spec.desired_state == WorkflowState::Teardown && !job.spec.hurry
}

fn is_noted(job: &Job) -> bool {
    job.object.own::<Workflow>().is_some_and(|facts| facts.unsaved)
}

/// The index of each `copy_out` from a `jobdw`, and of that `jobdw`.
fn copies_out(job: &Job) -> impl Iterator<Item = (usize, usize)> {
    job.parsed().filter_map(|(index, directive)| {
        let Directive::Copy(WorkflowState::DataOut, [source, _]) = directive else { return None };
        let (source, storage) = job.behind(source.variable.as_deref()?)?;
        matches!(storage, Directive::Job(_)).then_some((index, source))
    })
}

fn is_unsaved(job: &Job, storage: usize) -> Seen<bool> {
    for (index, _) in copies_out(job).filter(|(_, source)| *source == storage) {
        let found = job.movement(index)?;
        let result =
            found.as_ref().and_then(|found| found.own::<Movement>()).map(|found| found.status.status);
        if result.map_or(is_noted(job), |result| result != Some(MovementResult::Success)) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Short, since its user has to type it.
fn keeper_name(job: &Job, index: usize) -> String {
    format!("kept-{:.8}-{index}", job.object.uid)
}

fn keeper(job: &Job, index: usize) -> Seen<Option<Persistent>> {
    Ok(job
        .persistent(&keeper_name(job, index))?
        .filter(|found| found.spec.volume_name == job.child_name(index)))
}

/// Nothing can be created in a namespace, or under a definition, that is being deleted.
fn can_have_keeper(job: &Job, index: usize) -> Seen<bool> {
    let namespace = job.view.get(&kinds::NAMESPACE, "", job.object.namespace(), Look::Live)?;
    let definition = job.view.definition(&kinds::definition(&PERSISTENT).unwrap_or_default(), Look::Live)?;
    let stand =
        [namespace, definition].iter().all(|found| found.as_ref().is_some_and(|found| !found.terminating));
    Ok(stand
        && job.view.definition_stands(job.object)?
        && job.persistent(&keeper_name(job, index))?.is_none())
}
