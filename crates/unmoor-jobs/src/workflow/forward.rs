//! The states from Setup to DataOut.

use serde_json::json;
use unmoor_api::names::{API_VERSION, OWNER_UID_LABEL, WORKFLOW_FINALIZER};
use unmoor_api::{
    DataMovementSpec, Endpoint, Finding, MountRequest, MovementResult, PersistentState,
    PersistentStorageSpec, Reason, Size, VolumeRef, WorkflowState,
};
use unmoor_core::sequence::Work;
use unmoor_core::{Action, Object, finding};

use super::directive::{Place, Storage};
use super::facts::{PERSISTENT, PersistentStorage};
use super::job::{Job, Persistent};
use super::report::{DirectiveResult, Progress};
use super::{Directive, placement, proposal, storage};
use crate::movement;
use crate::movement::{MOVEMENT, Movement};

/// Why a directive is not done.
enum Halt {
    Work(Work),
    Failed(String),
}

impl From<Box<Finding>> for Halt {
    fn from(finding: Box<Finding>) -> Halt {
        Halt::Work(Work::waiting(finding))
    }
}

impl From<Work> for Halt {
    fn from(work: Work) -> Halt {
        Halt::Work(work)
    }
}

fn task(outcome: Result<Work, Halt>) -> DirectiveResult {
    match outcome {
        Ok(work) | Err(Halt::Work(work)) => Ok(work),
        Err(Halt::Failed(why)) => Err(why),
    }
}

pub fn progress(job: &Job, state: WorkflowState) -> Progress {
    let mut progress = Progress {
        tasks: job.directives.iter().map(|_| Ok(Work::default())).collect(),
        ..Progress::default()
    };
    let node = (state == WorkflowState::Setup).then(|| node(job));
    progress.node = node.clone().and_then(|node| node.ok().flatten());
    for (index, directive) in job.parsed() {
        let outcome = match (Action::set_finalizer(job.object, WORKFLOW_FINALIZER, true), &node, directive) {
            (Some(hold), ..) => Ok(Work::doing([hold])),
            _ if !directive.works_in(state) => continue,
            (_, Some(Err(unknown)), _) => Err(unknown.clone().into()),
            (_, Some(Ok(node)), _) => set_up(job, index, directive, node.as_deref().unwrap_or_default()),
            (_, _, Directive::Copy(_, places)) => copy(job, index, state, places),
            _ if state == WorkflowState::PreRun => mount(job, index, directive, false).map(|(_, path)| {
                progress.env.extend(directive.mounted().map(|(_, variable)| (variable, path)));
                Work::default()
            }),
            _ => unmount(job, index, directive, false),
        };
        progress.tasks[index] = task(outcome);
    }
    progress
}

fn node(job: &Job) -> Result<Option<String>, Box<Finding>> {
    let needs = placement::needs(job)?;
    let has_storage = |(_, directive): (usize, &Directive)| directive.works_in(WorkflowState::Setup);
    match job.status.node_name.clone() {
        None if job.parsed().any(has_storage) => match placement::dictated(job)? {
            None if !needs.is_empty() => placement::roomiest(&needs, job.view).map(Some),
            dictated => Ok(dictated),
        },
        known => Ok(known),
    }
}

fn set_up(job: &Job, index: usize, directive: &Directive, node: &str) -> Result<Work, Halt> {
    match directive {
        Directive::Job(wanted) | Directive::Create(wanted) if node.is_empty() => {
            Err(Halt::Failed(wanted.backing(job.view)?.err().unwrap_or("no node was chosen".to_owned())))
        }
        Directive::Job(wanted) => Ok(match job.volume(index, directive)? {
            Some(volume) => storage::until_available(&volume),
            None => wanted.create(&job.child_name(index), node, job.object, job.view)?,
        }),
        Directive::Create(wanted) => create(job, index, wanted, node),
        Directive::Use(name) => match job.persistent(name)? {
            Some(found) if found.spec.consumers.contains(&job.reference()) => Ok(Work::default()),
            found => match (proposal::to_use(job, name, found.as_ref(), Some(node)), found) {
                (None, Some(Persistent { object, mut spec })) => {
                    spec.consumers.push(job.reference());
                    Ok(Work::doing([Action::set_spec(&object, &spec)]))
                }
                (objection, _) => Err(Halt::Failed(objection.unwrap_or_default())),
            },
        },
        Directive::Destroy(_) | Directive::Copy(..) => Ok(Work::default()),
    }
}

fn create(job: &Job, index: usize, wanted: &Storage, node: &str) -> Result<Work, Halt> {
    let Some(found) = job.persistent(&wanted.name)? else {
        let spec = PersistentStorageSpec {
            user_id: job.spec.user_id,
            storage_type: wanted.storage_type,
            capacity: Size::of(wanted.bytes),
            profile: wanted.profile.clone(),
            node_name: node.to_owned(),
            volume_name: job.child_name(index),
            results_of: None,
            state: PersistentState::Creating,
            owner: Some(job.reference()),
            consumers: Vec::new(),
        };
        let metadata = json!({"namespace": job.object.namespace(), "name": wanted.name});
        return Ok(Work::doing([Action::create_from(
            &PERSISTENT,
            json!({"metadata": metadata, "spec": spec}),
        )]));
    };
    if found.spec.volume_name != job.child_name(index) {
        return Err(Halt::Failed(proposal::exists(&wanted.name)));
    }
    if found.object.terminating {
        return Err(Halt::Failed(format!("{} has been deleted", found.object)));
    }
    if found.spec.state != PersistentState::Creating {
        return Ok(Work::default());
    }
    let causes = found
        .object
        .own::<PersistentStorage>()
        .map(|facts| facts.status.blockers.clone())
        .unwrap_or_default();
    let pending = finding::about(Reason::StoragePending, &found.object, "has yet to get its volume");
    Ok(match found.volume(job.view)?.map(|volume| storage::until_available(&volume)) {
        None => Work { actions: Vec::new(), waiting_for: causes.into_iter().chain([pending]).collect() },
        // The handover. From this write on, no Teardown of this workflow can take the storage with it.
        Some(work) if work.is_done() => Work::doing([Action::set_spec(
            &found.object,
            &PersistentStorageSpec { state: PersistentState::Active, owner: None, ..found.spec },
        )]),
        Some(work) => work,
    })
}

/// The volume's name, and the mount's path.
fn mount(job: &Job, index: usize, directive: &Directive, for_copies: bool) -> Result<(String, String), Halt> {
    let name = directive.mounted().map(|(name, _)| name.to_owned()).unwrap_or_default();
    let volume = job.volume(index, directive)?.filter(|volume| !volume.terminating);
    let volume = volume.ok_or_else(|| Halt::Failed(format!("the LocalVolume of {name} has been deleted")))?;
    let wanted = MountRequest {
        id: job.mount_id(for_copies),
        name,
        user_id: job.spec.user_id,
        group_id: job.spec.group_id,
    };
    Ok((volume.name().to_owned(), storage::mount(&volume, wanted)?))
}

fn unmount(job: &Job, index: usize, directive: &Directive, for_copies: bool) -> Result<Work, Halt> {
    let volume = job.volume(index, directive)?;
    Ok(volume
        .map(|volume| storage::unmount(&volume, |id| id == job.mount_id(for_copies)))
        .unwrap_or_default())
}

fn copy(job: &Job, index: usize, state: WorkflowState, places: &[Place; 2]) -> Result<Work, Halt> {
    let storages =
        places.each_ref().map(|place| place.variable.as_deref().and_then(|variable| job.behind(variable)));
    let found = job.movement(index)?;
    match found.as_deref().and_then(|found| Some((found, &found.own::<Movement>()?.status))) {
        Some((_, status)) if status.status == Some(MovementResult::Success) => {}
        Some((found, status)) if status.status.is_some() => {
            return Err(Halt::Failed(format!(
                "{found} ended as {:?}: {}",
                status.status.unwrap_or(MovementResult::Failed),
                status.message
            )));
        }
        Some((found, status)) => {
            let copying = finding::about(Reason::Copying, found, "is copying");
            let causes =
                status.blockers.iter().filter(|blocker| blocker.message != movement::ABOUT_TO_START).cloned();
            return Ok(Work { actions: Vec::new(), waiting_for: causes.chain([copying]).collect() });
        }
        None => {
            let endpoint = |side: usize| {
                let volume =
                    storages[side].map(|(index, storage)| mount(job, index, storage, true)).transpose()?;
                Ok::<_, Halt>(Endpoint {
                    volume_ref: volume.map(|(name, _)| VolumeRef { name }),
                    path: places[side].path.clone(),
                })
            };
            return Ok(Work::doing([start(job, index, endpoint(0)?, endpoint(1)?)]));
        }
    }
    // The copies share their mounts, which go when the last has succeeded.
    for (other, _) in
        job.parsed().filter(|(_, directive)| matches!(directive, Directive::Copy(when, _) if *when == state))
    {
        let has_succeeded = |found: &Object| {
            found.own::<Movement>().is_some_and(|found| found.status.status == Some(MovementResult::Success))
        };
        if !job.movement(other)?.as_deref().is_some_and(has_succeeded) {
            return Ok(Work::default());
        }
    }
    let mut work = Work::default();
    for (index, storage) in storages.into_iter().flatten() {
        work.add(unmount(job, index, storage, true)?);
    }
    Ok(work)
}

fn start(job: &Job, index: usize, source: Endpoint, destination: Endpoint) -> Action {
    let (object, spec) = (job.object, job.spec);
    // It holds no data, so the garbage collector may take one that was created too late.
    let owner = json!({"apiVersion": API_VERSION, "kind": object.kind.name(), "name": object.name(), "uid": object.uid, "controller": true});
    let metadata = json!({
        "namespace": object.namespace(), "name": job.child_name(index), "labels": {OWNER_UID_LABEL: object.uid}, "ownerReferences": [owner],
    });
    let spec = DataMovementSpec {
        source,
        destination,
        user_id: spec.user_id,
        group_id: spec.group_id,
        cancel: false,
    };
    Action::create_from(&MOVEMENT, json!({"metadata": metadata, "spec": spec}))
}
