//! Checks that every directive can be met. Nothing is written but the status.

use unmoor_api::{PersistentState, StorageType};
use unmoor_core::sequence::Work;
use unmoor_core::{Look, Seen};

use super::directive::{Place, Storage};
use super::job::{Job, Persistent};
use super::report::Progress;
use super::{Directive, placement};
use crate::file_system::grant::Asker;
use crate::movement;
use crate::movement::Mover;

/// What stands against a directive.
type Objection = Seen<Option<String>>;

pub fn progress(job: &Job) -> Progress {
    let check = |(index, parsed): (usize, &Result<Directive, super::Rejection>)| {
        let directive = parsed.as_ref().map_err(|rejection| rejection.message().to_owned())?;
        objection(job, index, directive)
            .map_or_else(|unknown| Ok(Work::waiting(unknown)), |found| found.map_or(Ok(Work::default()), Err))
    };
    let has_storage = job
        .parsed()
        .any(|(_, directive)| directive.mounted().is_some() || matches!(directive, Directive::Create(_)));
    let node = placement::dictated(job).ok().flatten().filter(|_| has_storage);
    Progress { tasks: job.directives.iter().enumerate().map(check).collect(), node, ..Progress::default() }
}

fn objection(job: &Job, index: usize, directive: &Directive) -> Objection {
    if let Some((name, variable)) = directive.mounted()
        && job.behind(&variable).is_some_and(|(first, _)| first != index)
    {
        return Ok(Some(format!("the name {name} is used twice")));
    }
    match directive {
        Directive::Create(_) | Directive::Destroy(_) if job.directives.len() > 1 => {
            Ok(Some("it must be the only directive of its workflow".to_owned()))
        }
        Directive::Create(storage) if storage.name.ends_with('-') => {
            Ok(Some("a persistent name may not end in a hyphen".to_owned()))
        }
        Directive::Create(storage) if job.persistent(&storage.name)?.is_some() => {
            Ok(Some(exists(&storage.name)))
        }
        Directive::Job(storage) | Directive::Create(storage) => to_new_storage(job, storage),
        Directive::Use(name) => {
            Ok(to_use(job, name, job.persistent(name)?.as_ref(), placement::dictated(job)?.as_deref()))
        }
        Directive::Destroy(name) => Ok(job.persistent(name)?.and_then(|found| of_another_user(job, &found))),
        Directive::Copy(_, [source, destination]) => Ok(to_place(job, "source", source)?
            .or(to_place(job, "destination", destination)?)
            .or(to_copying(job)?)),
    }
}

pub fn exists(name: &str) -> String {
    format!("the persistent storage {name} exists already")
}

fn of_another_user(job: &Job, found: &Persistent) -> Option<String> {
    (found.spec.user_id != job.spec.user_id)
        .then(|| format!("{} belongs to user {}", found.object, found.spec.user_id))
}

pub fn to_use(job: &Job, name: &str, found: Option<&Persistent>, node: Option<&str>) -> Option<String> {
    let Some(found @ Persistent { object, spec }) = found else {
        return Some(format!("there is no persistent storage {name}"));
    };
    of_another_user(job, found).or(match spec.state {
        _ if object.terminating || spec.state == PersistentState::Destroying => {
            Some(format!("{object} is being destroyed"))
        }
        PersistentState::Creating => Some(format!("{object} is not complete yet")),
        _ => node.filter(|node| *node != spec.node_name).map(|node| {
            format!("{object} is on node {}, and the job's other storage on {node}", spec.node_name)
        }),
    })
}

fn to_new_storage(job: &Job, storage: &Storage) -> Objection {
    if let Err(why) = storage.backing(job.view)? {
        return Ok(Some(why));
    }
    let (needs, node) = (placement::needs(job)?, placement::dictated(job)?);
    let which = node
        .as_ref()
        .map_or("no StorageNode can".to_owned(), |node| format!("StorageNode {node} is missing, or cannot"));
    Ok((!placement::could_ever_fit(&needs, node.as_deref(), job.view)?)
        .then(|| format!("{which} hold {}", placement::describe(&needs))))
}

fn to_place(job: &Job, side: &str, place: &Place) -> Objection {
    let Some(variable) = &place.variable else {
        let asker =
            Asker { namespace: job.object.namespace(), user: job.spec.user_id, group: job.spec.group_id };
        return Ok(movement::find_file_system(side, &place.path, asker, job.view)?.err());
    };
    let storage_type = match job.behind(variable) {
        Some((_, Directive::Job(storage))) => Some(storage.storage_type),
        Some((_, Directive::Use(name))) => job.persistent(name)?.map(|found| found.spec.storage_type),
        _ => return Ok(Some(format!("the {side} ${variable} needs a jobdw or persistentdw of that name"))),
    };
    Ok((storage_type == Some(StorageType::Raw))
        .then(|| format!("the {side} ${variable} is raw storage, which cannot be copied")))
}

fn to_copying(job: &Job) -> Objection {
    let as_root = job.spec.user_id == 0 || job.spec.group_id == 0;
    let movers = movement::live_movers(job.view, Look::Cached)?;
    let is_possible =
        movers.iter().filter_map(|mover| mover.own::<Mover>()).any(|mover| !as_root || mover.spec.allow_root);
    Ok((!is_possible).then(|| {
        format!("copies need a DataMover{}", if as_root { " with allowRoot: true, for ID 0" } else { "" })
    }))
}
