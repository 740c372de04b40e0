//! Results that were not copied out. Their storage outlives the Teardown, as persistent storage of the same user.
//!
//! ```text
//! note that the job ran ─▶ copies end ─▶ create the PersistentStorage ─▶ hold it ─▶ give it the LocalVolumes
//! ```

use std::sync::Arc;

use serde_json::json;
use unmoor_api::names::{KEEP_ANNOTATION, PERSISTENT_FINALIZER, UNSAVED_ANNOTATION};
use unmoor_api::{
    Finding, MovementResult, PersistentState, PersistentStorageSpec, Reason, Size, StoragePart, WorkflowState,
};
use unmoor_core::sequence::Work;
use unmoor_core::{Action, Look, Object, Seen, View, finding, kinds};

use super::directive::Storage;
use super::facts::{PERSISTENT, PersistentStorage, WORKFLOW, Workflow};
use super::job::{Job, Persistent};
use super::{Directive, storage};
use crate::movement::Movement;

pub const COMING: &str = "has yet to be handed over by its workflow";

/// Stores that the job has run, before Teardown overwrites the status that shows it.
pub fn note_unsaved(job: &Job) -> Option<Work> {
    let has_results = match job.status.state {
        Some(WorkflowState::DataOut) => !job.status.ready || !job.status.lost_nodes.is_empty(),
        None => true,
        Some(_) => job.may_have_run(),
    };
    let is_due = has_results && wants_results(job) && !is_noted(job) && copies_out(job).next().is_some();
    is_due.then(|| Work::doing([Action::annotate(job.object, UNSAVED_ANNOTATION, &*job.object.uid)]))
}

/// What is left to do to keep the unsaved parts of a local `jobdw`, and the volumes that are not to be kept.
pub fn keep(job: &Job, index: usize, wanted: &Storage) -> Seen<(Work, Vec<Arc<Object>>)> {
    let (keeper, unsaved) = (keeper(job, index)?, unsaved_parts(job, index)?);
    // Once begun it is finished, whatever has been asked since.
    let promised = keeper.as_ref().map(|keeper| keeper.spec.parts());
    let (mut kept, mut volumes, mut others) = (Vec::new(), Vec::new(), Vec::new());
    for (number, part) in job.own_parts(index)?.into_iter().enumerate() {
        let Some(volume) = part.volume else { continue };
        let part = StoragePart { node_name: part.node, volume_name: part.name };
        let is_kept =
            promised.as_ref().map_or(wants_results(job) && unsaved(number), |all| all.contains(&part));
        if is_kept && !volume.terminating {
            kept.push(part);
            volumes.push(volume);
        } else {
            others.push(volume);
        }
    }
    let work = match (keeper, kept.split_first()) {
        (_, None) => Work::default(),
        // One that is held waits for its volumes even once it is deleted, since a patch may be on its way.
        (Some(Persistent { object, .. }), _)
            if object.terminating && !object.has_finalizer(PERSISTENT_FINALIZER) =>
        {
            Work::waiting(finding::terminating(&object))
        }
        // Its delete came too early to be meant for them.
        (Some(Persistent { object, .. }), _) if object.terminating && !object.keeps_all() => {
            Work::doing([Action::annotate(&object, KEEP_ANNOTATION, "true")])
        }
        (Some(Persistent { object, .. }), _) => {
            let patch = json!({"spec": {"holder": storage::as_holder(&object)}});
            match Action::set_finalizer(&object, PERSISTENT_FINALIZER, true) {
                Some(hold) => Work::doing([hold]),
                None => Work::doing(volumes.iter().map(|volume| Action::patch(volume, patch.clone()))),
            }
        }
        _ if !can_have_keeper(job, index)? => {
            Work::doing(volumes.iter().flat_map(|volume| storage::leave_on_its_node(volume).actions))
        }
        (None, Some((first, more))) => Work::doing([create_keeper(job, index, wanted, first, more)]),
    };
    Ok((work, others))
}

fn create_keeper(
    job: &Job,
    index: usize,
    wanted: &Storage,
    first: &StoragePart,
    more: &[StoragePart],
) -> Action {
    let spec = PersistentStorageSpec {
        user_id: job.spec.user_id,
        storage_type: wanted.storage_type,
        capacity: Size::of(wanted.bytes),
        profile: wanted.profile.clone(),
        node_name: first.node_name.clone(),
        volume_name: first.volume_name.clone(),
        more_parts: more.to_vec(),
        folder: None,
        created_by: None,
        results_of: Some(job.object.name().to_owned()),
        state: PersistentState::Active,
        owner: None,
        consumers: Vec::new(),
    };
    // No create can name a precondition. One that comes too late is told by the finalizer that it never gets.
    let metadata = json!({"namespace": job.object.namespace(), "name": keeper_name(job, index)});
    Action::create_from(&PERSISTENT, json!({"metadata": metadata, "spec": spec}))
}

/// The volumes that a workflow has promised to kept storage, and still holds.
pub fn still_coming(keeper: &Object, spec: &PersistentStorageSpec, view: &View) -> Seen<Vec<Finding>> {
    let Some(workflow) = spec.results_of.as_ref().filter(|_| spec.folder.is_none()) else {
        return Ok(Vec::new());
    };
    let Some(workflow) = view.get(&WORKFLOW, keeper.namespace(), workflow, Look::Live)? else {
        return Ok(Vec::new());
    };
    let volumes = storage::parts_of(&workflow, spec, view)?.into_iter().filter_map(|part| part.volume);
    Ok(volumes
        .filter(|it| !it.terminating)
        .map(|it| finding::about(Reason::StoragePending, &it, COMING))
        .collect())
}

/// The write that keeps the storage of a shared `jobdw`, if it is to be kept and that is not stored yet.
pub fn keep_folder(
    job: &Job,
    index: usize,
    Persistent { object, spec }: &Persistent,
) -> Seen<Option<Action>> {
    // It is settled before the workflow stops being a consumer. After that, the movements that tell may have gone.
    let is_open = spec.owner == Some(job.reference()) && spec.consumers.contains(&job.reference());
    if !is_open || spec.state == PersistentState::Creating {
        return Ok(None);
    }
    let is_consent = job.view.definition_stands(job.object)? && !job.object.keeps_all();
    if is_consent && !(wants_results(job) && unsaved_parts(job, index)?(0)) {
        return Ok(None);
    }
    Ok(match object.terminating {
        true => (!object.keeps_all()).then(|| Action::annotate(object, KEEP_ANNOTATION, "true")),
        false => {
            let results_of = Some(job.object.name().to_owned());
            Some(Action::set_spec(object, &PersistentStorageSpec { results_of, owner: None, ..spec.clone() }))
        }
    })
}

/// Each storage that was kept, and how to have its contents.
pub fn kept(job: &Job) -> Vec<Finding> {
    let mut sources: Vec<usize> = copies_out(job).map(|(_, source)| source).collect();
    sources.sort_unstable();
    sources.dedup();
    let keepers = sources.into_iter().filter_map(|index| match job.directives[index].as_ref().ok()? {
        directive if directive.local().is_none() => job.storage(index, directive).ok()?,
        _ => keeper(job, index).ok()?,
    });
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

/// Tells whether the part of a `jobdw` at some position has results that are nowhere else.
fn unsaved_parts(job: &Job, storage: usize) -> Seen<impl Fn(usize) -> bool> {
    let (is_noted, is_shared) =
        (is_noted(job), job.directives[storage].as_ref().is_ok_and(|it| it.local().is_none()));
    let own = copies_out(job).filter(|(_, source)| *source == storage);
    let copies = own.map(|(index, _)| job.movements(index)).collect::<Seen<Vec<_>>>()?;
    let has_failed = |found: &Arc<Object>| {
        found.own::<Movement>().is_none_or(|found| found.status.status != Some(MovementResult::Success))
    };
    Ok(move |part: usize| {
        copies.iter().any(|movements| {
            movements.get(&part).map_or(is_noted, has_failed)
                || (is_shared && movements.values().any(has_failed))
        })
    })
}

/// Short, since its user has to type it.
fn keeper_name(job: &Job, index: usize) -> String {
    format!("kept-{:.8}-{index}", job.object.uid)
}

fn keeper(job: &Job, index: usize) -> Seen<Option<Persistent>> {
    Ok(job
        .persistent(&keeper_name(job, index))?
        .filter(|found| found.spec.volume_name.starts_with(&job.child_name(index, 0))))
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
