//! Makes a directive's storage, or becomes its consumer.

use serde_json::json;
use unmoor_api::{PersistentState, PersistentStorageSpec, Reason, ScratchFolder, Size, StoragePart};
use unmoor_core::{Action, Work, finding};

use super::directive::Storage;
use super::facts::{PERSISTENT, PersistentStorage};
use super::halt::Halt;
use super::job::{Job, Persistent};
use super::{Directive, folder, limit, placement, proposal, storage};

/// All that can be done while a job waits for its nodes.
pub fn without_nodes(job: &Job, index: usize, directive: &Directive) -> Result<Work, Halt> {
    match directive {
        Directive::Job(wanted) if wanted.is_shared() => scratch(job, index, directive, wanted),
        Directive::Create(wanted) if wanted.is_shared() => {
            create(job, index, wanted).map(|_| Work::default())
        }
        Directive::Use(name) => match job.persistent(name)? {
            Some(found) if found.spec.consumers.contains(&job.reference()) => Ok(Work::default()),
            found => match (proposal::to_use(job, name, found.as_ref(), job.nodes()), found) {
                (None, Some(Persistent { object, mut spec })) => {
                    spec.consumers.push(job.reference());
                    Ok(Work::doing([Action::set_spec(&object, &spec)]))
                }
                (objection, _) => Err(Halt::Failed(objection.unwrap_or_default())),
            },
        },
        _ => Ok(Work::default()),
    }
}

pub fn on_nodes(job: &Job, index: usize, directive: &Directive) -> Result<Work, Halt> {
    match (directive, directive.local()) {
        (_, Some(wanted)) if job.nodes().is_empty() => {
            Err(Halt::Failed(wanted.backing(job.view)?.err().unwrap_or("no node was chosen".to_owned())))
        }
        (Directive::Job(_), Some(wanted)) => {
            let mut work = Work::default();
            for part in job.own_parts(index)? {
                work.add(match &part.volume {
                    Some(volume) => job.on_node(&part.node, storage::until_available(volume)),
                    None if job.does_without(&part.node) => Work::default(),
                    None => wanted.create(&part.name, &part.node, job.object, job.view)?,
                });
            }
            Ok(work)
        }
        (Directive::Create(wanted), _) => {
            let Persistent { object, spec } = create(job, index, wanted)?;
            if spec.state != PersistentState::Creating {
                return Ok(Work::default());
            }
            // Two jobs can both have passed Proposal, and each now sees the other's storage.
            limit::objection(job, 0)?.map_or(Ok(()), Err)?;
            // The handover. From this write on, no Teardown of this workflow can take the storage with it.
            let active = PersistentStorageSpec { state: PersistentState::Active, owner: None, ..spec };
            Ok(Work::doing([Action::set_spec(&object, &active)]))
        }
        (Directive::Use(_), _) if let Some(found) = job.storage(index, directive)? => {
            placement::lacks(&found, job.nodes()).map_or(Ok(Work::default()), |why| Err(why.into()))
        }
        _ => without_nodes(job, index, directive),
    }
}

/// A shared `jobdw` is storage that its workflow goes on owning.
fn scratch(job: &Job, index: usize, directive: &Directive, wanted: &Storage) -> Result<Work, Halt> {
    let Some(found) = job.storage(index, directive)? else {
        let spec =
            PersistentStorageSpec { consumers: vec![job.reference()], ..new_spec(job, index, wanted)? };
        return Ok(creating(job, &job.scratch_name(index), &spec));
    };
    let Persistent { object, spec } = until_made(job, found)?;
    let activate = (spec.state == PersistentState::Creating).then(|| {
        Action::set_spec(&object, &PersistentStorageSpec { state: PersistentState::Active, ..spec })
    });
    Ok(Work::doing(activate))
}

/// The storage of `create_persistent`, once all of it has been made.
fn create(job: &Job, index: usize, wanted: &Storage) -> Result<Persistent, Halt> {
    match job.persistent(&wanted.name)? {
        None => {
            let created_by = Some(job.object.name().to_owned());
            let spec = PersistentStorageSpec { created_by, ..new_spec(job, index, wanted)? };
            Err(creating(job, &wanted.name, &spec).into())
        }
        Some(found) if found.spec.volume_name == job.child_name(index, 0) => until_made(job, found),
        Some(found) if proposal::is_from_earlier_run(job, wanted, &found) => Ok(found),
        Some(_) => Err(proposal::exists(&wanted.name).into()),
    }
}

fn new_spec(job: &Job, index: usize, wanted: &Storage) -> Result<PersistentStorageSpec, Halt> {
    let (nodes, profile) = match wanted.is_shared() {
        true => (&[][..], Some(folder::file_system_for(job, wanted)??)),
        false => (job.nodes(), wanted.profile.clone()),
    };
    let part = |(part, node): (usize, &String)| StoragePart {
        node_name: node.clone(),
        volume_name: job.child_name(index, part),
    };
    Ok(PersistentStorageSpec {
        user_id: job.spec.user_id,
        storage_type: wanted.storage_type,
        capacity: Size::of(wanted.bytes),
        profile,
        node_name: nodes.first().cloned().unwrap_or_default(),
        volume_name: job.child_name(index, 0),
        more_parts: nodes.iter().enumerate().skip(1).map(part).collect(),
        folder: wanted
            .is_shared()
            .then(|| ScratchFolder { name: wanted.name.clone(), group_id: job.spec.group_id }),
        created_by: None,
        results_of: None,
        state: PersistentState::Creating,
        owner: Some(job.reference()),
        consumers: Vec::new(),
    })
}

fn creating(job: &Job, name: &str, spec: &PersistentStorageSpec) -> Work {
    let metadata = json!({"namespace": job.object.namespace(), "name": name});
    Work::doing([Action::create_from(&PERSISTENT, json!({"metadata": metadata, "spec": spec}))])
}

fn until_made(job: &Job, found: Persistent) -> Result<Persistent, Halt> {
    let Persistent { object, spec } = &found;
    if object.terminating {
        return Err(format!("{object} has been deleted").into());
    }
    if spec.state != PersistentState::Creating {
        return Ok(found);
    }
    let (mut work, mut is_missing) =
        (Work::default(), spec.folder.is_some() && !folder::is_made(object, spec, job.view)??);
    for part in found.parts(job.view)? {
        is_missing |= part.volume.is_none();
        work.add(part.volume.as_deref().map(storage::until_available).unwrap_or_default());
    }
    if is_missing {
        let causes = object.own::<PersistentStorage>().map(|facts| facts.status.blockers.clone());
        let pending = finding::about(Reason::StoragePending, object, "has yet to be made");
        work.waiting_for.extend(causes.into_iter().flatten().chain([pending]));
    }
    if work.is_done() { Ok(found) } else { Err(work.into()) }
}
