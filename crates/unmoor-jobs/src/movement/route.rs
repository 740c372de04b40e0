//! Which file systems a movement's paths lie on, and whether its namespace may have them.

use unmoor_api::names::{FILE_SYSTEM_FINALIZER, OWNER_UID_LABEL, WORKER_MOUNTS};
use unmoor_api::{DataMovementSpec, Endpoint, Mount, MountRequest, Route, VolumeMode};
use unmoor_core::{Look, Object, Seen, View};
use unmoor_volume::{LOCAL_VOLUME, Volume};

use crate::file_system::facts::FileSystem;
use crate::file_system::grant::Asker;
use crate::file_system::overlap::{overlap, within};
use crate::file_system::{FILE_SYSTEM, grant};

/// The inner error says why the movement is not allowed.
pub fn find(movement: &Object, spec: &DataMovementSpec, view: &View) -> Seen<Result<Route, String>> {
    let asker = Asker { namespace: movement.namespace(), user: spec.user_id, group: spec.group_id };
    let mount = |side: &str, end: &Endpoint| match &end.volume_ref {
        _ if end.path.split('/').any(|part| part == "..") => {
            Ok(Err(format!("the {side} {:?} has .. in it", end.path)))
        }
        Some(volume) => find_job_storage(side, &volume.name, movement, spec.user_id, view),
        None => find_file_system(side, &end.path, asker, view),
    };
    let (source, destination) = (mount("source", &spec.source)?, mount("destination", &spec.destination)?);
    Ok(source.and_then(|source| Ok(Route { source, destination: destination? })).and_then(
        |route| match route.source.node_name.as_ref().zip(route.destination.node_name.as_ref()) {
            Some((from, to)) if from != to => {
                Err(format!("the source is on node {from}, and the destination on {to}"))
            }
            _ => Ok(route),
        },
    ))
}

fn find_job_storage(
    side: &str,
    name: &str,
    movement: &Object,
    user: i64,
    view: &View,
) -> Seen<Result<Mount, String>> {
    let namespace = movement.namespace();
    let found = view.get(&LOCAL_VOLUME, "", name, Look::Live)?;
    let is_ours =
        |volume: &Volume| volume.spec.holder.as_ref().is_some_and(|holder| holder.namespace == namespace);
    let Some(volume) = found.as_deref().and_then(Volume::of).filter(is_ours) else {
        return Ok(Err(format!("the {side} {name:?} is no job storage of namespace {namespace}")));
    };
    let is_made = |wanted: &&MountRequest| {
        wanted.user_id == user && volume.mount(&wanted.id).is_some_and(|mount| mount.problem.is_empty())
    };
    // Another workflow's mount may go at any time, and this copy would hold that workflow up.
    let own = movement.label(OWNER_UID_LABEL).map(|workflow| format!("{workflow}-copy"));
    Ok(
        match volume
            .spec
            .mounts
            .iter()
            .filter(is_made)
            .find(|mount| own.as_ref().is_none_or(|own| *own == mount.id))
        {
            _ if volume.spec.mode == VolumeMode::Block => {
                Err(format!("the {side} {name:?} is raw storage, which cannot be copied"))
            }
            None => Err(format!("the {side} {name:?} is not mounted for user {user}")),
            Some(mount) => Ok(Mount {
                file_system: String::new(),
                uid: volume.object.uid.to_string(),
                node_name: Some(volume.spec.node_name.clone()),
                root: format!("{WORKER_MOUNTS}/{}.{}/{}", volume.uuid(), mount.id, mount.name),
            }),
        },
    )
}

pub fn find_file_system(side: &str, path: &str, asker: Asker, view: &View) -> Seen<Result<Mount, String>> {
    for object in view.all(&FILE_SYSTEM, Look::Live)?.iter() {
        let Some(spec) = object.own::<FileSystem>().map(|facts| &facts.spec) else { continue };
        let is_rejected = object.terminating && !object.has_finalizer(FILE_SYSTEM_FINALIZER);
        if within(path, &spec.mount_root).is_none()
            || is_rejected
            || overlap(object, view, Look::Live)?.is_some()
        {
            continue;
        }
        let refuse = |why: &str| Err(format!("the {side} {path:?} is on {object}, which {why}"));
        return Ok(if let Some(why) = grant::objection(object, asker, side == "destination", view)? {
            refuse(&why)
        } else if object.terminating {
            refuse("is being deleted")
        } else {
            Ok(Mount {
                file_system: object.name().to_owned(),
                uid: object.uid.to_string(),
                node_name: None,
                root: spec.mount_root.clone(),
            })
        });
    }
    Ok(Err(format!("the {side} {path:?} is under the mountRoot of no SharedFileSystem")))
}
