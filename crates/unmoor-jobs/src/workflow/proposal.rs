//! Checks that every directive can be met. Nothing is written but the status.

use unmoor_api::{PersistentState, StorageType, WorkflowState};
use unmoor_core::sequence::Work;
use unmoor_core::{Look, Seen};

use super::directive::{self, Place, Storage};
use super::job::{Job, Persistent};
use super::report::Progress;
use super::{Directive, folder, limit, mounts, placement};
use crate::file_system::grant::Asker;
use crate::movement;
use crate::movement::Mover;

/// What stands against a directive.
type Objection = Seen<Option<String>>;

pub fn progress(job: &Job) -> Progress {
    let node = placement::dictated(job).ok().flatten().filter(|_| job.has_storage());
    let nodes = if job.spec.node_names.is_empty() { node.as_slice() } else { &job.spec.node_names };
    let check = |(index, parsed): (usize, &Result<Directive, super::Rejection>)| {
        let directive = parsed.as_ref().map_err(|rejection| rejection.message().to_owned())?;
        directive::conflict(job.directives, index).map_or(Ok(()), Err)?;
        objection(job, directive, nodes)
            .map_or_else(|unknown| Ok(Work::waiting(unknown)), |found| found.map_or(Ok(Work::default()), Err))
    };
    let tasks = job.directives.iter().enumerate().map(check).collect();
    Progress { tasks, env: mounts::foreseen(job, nodes.first()), node, ..Progress::default() }
}

fn objection(job: &Job, directive: &Directive, nodes: &[String]) -> Objection {
    match directive {
        Directive::Create(storage) => match job.persistent(&storage.name)? {
            Some(found) => Ok((!is_from_earlier_run(job, storage, &found)).then(|| exists(&storage.name))),
            None => {
                let copies = if storage.is_shared() { 1 } else { nodes.len().max(1) as u64 };
                Ok(to_new_storage(job, storage, nodes)?
                    .or(limit::objection(job, storage.bytes.saturating_mul(copies))?))
            }
        },
        Directive::Job(storage) => to_new_storage(job, storage, nodes),
        Directive::Use(name) => Ok(to_use(job, name, job.persistent(name)?.as_ref(), nodes)),
        Directive::Destroy(name) => Ok(job.persistent(name)?.and_then(|found| of_another_user(job, &found))),
        Directive::Copy(state, [source, destination]) => {
            // Results are never dropped for a limit, so a user who is over it gets no job that could leave more.
            let from = source.variable.as_deref().and_then(|variable| job.behind(variable));
            let may_be_kept =
                *state == WorkflowState::DataOut && matches!(from, Some((_, Directive::Job(_))));
            Ok(to_place(job, "source", source)?
                .or(to_place(job, "destination", destination)?)
                .or(to_workers(job, "copies need")?)
                .or(if may_be_kept { limit::objection(job, 0)? } else { None }))
        }
    }
}

pub fn exists(name: &str) -> String {
    format!("the persistent storage {name} exists already")
}

/// A job that is requeued gets a new workflow of the same name, and must not fail over its own storage.
pub fn is_from_earlier_run(job: &Job, wanted: &Storage, Persistent { object, spec }: &Persistent) -> bool {
    job.spec.defer_nodes
        && spec.created_by.as_deref() == Some(job.object.name())
        && (spec.user_id, spec.storage_type) == (job.spec.user_id, wanted.storage_type)
        && spec.capacity.bytes() == Some(wanted.bytes)
        && spec.state == PersistentState::Active
        && !object.terminating
}

fn of_another_user(job: &Job, found: &Persistent) -> Option<String> {
    (found.spec.user_id != job.spec.user_id)
        .then(|| format!("{} belongs to user {}", found.object, found.spec.user_id))
}

pub fn to_use(job: &Job, name: &str, found: Option<&Persistent>, nodes: &[String]) -> Option<String> {
    let Some(found @ Persistent { object, spec }) = found else {
        return Some(format!("there is no persistent storage {name}"));
    };
    of_another_user(job, found).or(match spec.state {
        _ if object.terminating || spec.state == PersistentState::Destroying => {
            Some(format!("{object} is being destroyed"))
        }
        PersistentState::Creating => Some(format!("{object} is not complete yet")),
        _ if spec.is_scratch() => Some(format!("{object} is another job's scratch")),
        _ => placement::lacks(found, nodes),
    })
}

fn to_new_storage(job: &Job, storage: &Storage, nodes: &[String]) -> Objection {
    if storage.is_shared() {
        return Ok(folder::file_system_for(job, storage)?.err().or(to_workers(job, "shared storage needs")?));
    }
    if let Err(why) = storage.backing(job.view)? {
        return Ok(Some(why));
    }
    let demand = placement::Demand::of(job)?;
    for node in nodes.iter().filter(|node| !job.does_without(node)) {
        if let Some(why) = demand.never_fits(node, job.view)? {
            return Ok(Some(why));
        }
    }
    if nodes.is_empty() { demand.fits_nowhere(job.view) } else { Ok(None) }
}

fn to_place(job: &Job, side: &str, place: &Place) -> Objection {
    let Some(variable) = &place.variable else {
        let asker =
            Asker { namespace: job.object.namespace(), user: job.spec.user_id, group: job.spec.group_id };
        return Ok(movement::find_file_system(side, &place.path, asker, job.view)?.err());
    };
    let Some((_, Directive::Use(name))) = job.behind(variable) else { return Ok(None) };
    let is_raw = job.persistent(name)?.is_some_and(|found| found.spec.storage_type == StorageType::Raw);
    Ok(is_raw.then(|| directive::is_raw(side, variable)))
}

fn to_workers(job: &Job, what_needs: &str) -> Objection {
    let as_root = job.spec.user_id == 0 || job.spec.group_id == 0;
    let movers = movement::live_movers(job.view, Look::Cached)?;
    let is_possible =
        movers.iter().filter_map(|mover| mover.own::<Mover>()).any(|mover| !as_root || mover.spec.allow_root);
    Ok((!is_possible).then(|| {
        format!("{what_needs} a DataMover{}", if as_root { " with allowRoot: true, for ID 0" } else { "" })
    }))
}
