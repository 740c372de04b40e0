//! Which file systems a movement's paths lie on, and whether its namespace may have them.

use std::sync::Arc;

use unmoor_api::names::{FILE_SYSTEM_FINALIZER, OWNER_UID_LABEL, SCRATCH_FOLDER, WORKER_MOUNTS};
use unmoor_api::{
    DataMovementSpec, Endpoint, FolderAction, FolderTask, Mount, MountRequest, Route, VolumeMode,
};
use unmoor_core::{Look, Object, Seen, View};
use unmoor_volume::{LOCAL_VOLUME, Volume, holder_kind, holding};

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
    let ends = match &spec.folder {
        Some(task) => find_folder(task, movement, spec, view)?.map(|mount| (mount.clone(), mount)),
        None => {
            let (source, destination) =
                (mount("source", &spec.source)?, mount("destination", &spec.destination)?);
            source.and_then(|source| Ok((source, destination?)))
        }
    };
    let (source, destination) = match ends {
        Ok(ends) => ends,
        Err(why) => return Ok(Err(why)),
    };
    if let Some((from, to)) =
        source.node_name.as_ref().zip(destination.node_name.as_ref()).filter(|(a, b)| a != b)
    {
        return Ok(Err(format!("the source is on node {from}, and the destination on {to}")));
    }
    let mut group_ids = spec.supplementary_group_ids.clone();
    group_ids.retain(|group| *group != 0);
    for mount in [&source, &destination].into_iter().filter(|mount| mount.node_name.is_none()) {
        let found = view.get(&FILE_SYSTEM, "", &mount.file_system, Look::Live)?;
        let allows =
            |group: &i64| found.as_ref().is_some_and(|it| grant::allows_group(it, asker.namespace, *group));
        group_ids.retain(allows);
    }
    Ok(Ok(Route { source, destination, group_ids }))
}

/// The storage whose folder a movement makes or removes, if that still exists.
pub fn folder_holder(task: &FolderTask, view: &View) -> Seen<Option<Arc<Object>>> {
    let found = view.get(&holder_kind(&task.of), &task.of.namespace, &task.of.name, Look::Live)?;
    Ok(found.filter(|found| *found.uid == task.of.uid))
}

/// A folder is removed only for storage that is being deleted, and then whatever has become of its grant.
fn find_folder(
    task: &FolderTask,
    movement: &Object,
    spec: &DataMovementSpec,
    view: &View,
) -> Seen<Result<Mount, String>> {
    if movement.namespace() != view.home() {
        return Ok(Err(format!("spec.folder is allowed only in namespace {}", view.home())));
    }
    let (path, removes) = (&spec.destination.path, task.action == FolderAction::Remove);
    let found = file_system_at(path, view)?;
    let Some((object, root)) =
        found.as_ref().and_then(|it| Some((it, &it.own::<FileSystem>()?.spec.mount_root)))
    else {
        return Ok(Err(format!("{path:?} is under the mountRoot of no SharedFileSystem")));
    };
    let own = path.strip_prefix(&format!("{root}/{SCRATCH_FOLDER}/")).and_then(|rest| rest.split('/').next());
    let is_asked = folder_holder(task, view)?.is_some_and(|holder| {
        holder.terminating == removes && own.is_some_and(|own| holder.has_link(holding(own)))
    });
    let asker = Asker { namespace: &task.of.namespace, user: spec.user_id, group: spec.group_id };
    match (is_asked, removes) {
        (false, _) => Ok(Err("its storage does not ask for that".to_owned())),
        (true, true) => Ok(Ok(mount_of(object))),
        (true, false) => find_file_system("destination", path, asker, view),
    }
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
                root: match &mount.folder {
                    Some(folder) => format!("{WORKER_MOUNTS}/{folder}/{}", mount.name),
                    None => format!("{WORKER_MOUNTS}/{}.{}/{}", volume.uuid(), mount.id, mount.name),
                },
            }),
        },
    )
}

fn file_system_at(path: &str, view: &View) -> Seen<Option<Arc<Object>>> {
    for object in view.all(&FILE_SYSTEM, Look::Live)?.iter() {
        let has_it =
            object.own::<FileSystem>().is_some_and(|facts| within(path, &facts.spec.mount_root).is_some());
        let is_rejected = object.terminating && !object.has_finalizer(FILE_SYSTEM_FINALIZER);
        if has_it && !is_rejected && overlap(object, view, Look::Live)?.is_none() {
            return Ok(Some(object.clone()));
        }
    }
    Ok(None)
}

fn mount_of(file_system: &Object) -> Mount {
    Mount {
        file_system: file_system.name().to_owned(),
        uid: file_system.uid.to_string(),
        node_name: None,
        root: file_system.own::<FileSystem>().map(|facts| facts.spec.mount_root.clone()).unwrap_or_default(),
    }
}

pub fn find_file_system(side: &str, path: &str, asker: Asker, view: &View) -> Seen<Result<Mount, String>> {
    let Some(object) = file_system_at(path, view)? else {
        return Ok(Err(format!("the {side} {path:?} is under the mountRoot of no SharedFileSystem")));
    };
    let objection = grant::objection(&object, asker, side == "destination", view)?;
    Ok(match objection.or(object.terminating.then(|| "is being deleted".to_owned())) {
        Some(why) => Err(format!("the {side} {path:?} is on {object}, which {why}")),
        None => Ok(mount_of(&object)),
    })
}
