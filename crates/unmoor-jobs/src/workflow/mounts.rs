//! A workflow's mounts: the job's own, at one path on all of its nodes, and those for its copies.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;
use unmoor_api::names::{FOLDER_LABEL, RUN_DIR};
use unmoor_api::{LocalVolumeSpec, MountRequest, SharedFolder};
use unmoor_core::{Action, Look, Query, Scope, Seen, Work};
use unmoor_volume::{LOCAL_VOLUME, STORAGE_NODE, StorageNode};

use super::halt::Halt;
use super::job::Job;
use super::storage::{self, Part};
use super::{Directive, folder};

/// The job's variables, before anything is mounted. With no node yet, any agent's run folder stands for all.
pub fn foreseen(job: &Job, node: Option<&String>) -> BTreeMap<String, String> {
    let run_dir = || {
        let scope = node.map_or(Scope::All, |name| Scope::names([name.as_str()]));
        let nodes = job.view.list(&Query::new(&STORAGE_NODE, scope, Look::Cached)).unwrap_or_default();
        let mut known = nodes.iter().filter_map(|node| Some(&node.own::<StorageNode>()?.status.run_dir));
        known.find(|folder| !folder.is_empty()).map_or(RUN_DIR, String::as_str).to_owned()
    };
    let mounted = job.parsed().filter(|(_, directive)| directive.mounted().is_some());
    mounted.filter_map(|(_, it)| it.variable(&run_dir(), job.object.namespace(), job.object.name())).collect()
}

/// Mounts a directive's storage on each of the job's nodes, and returns its path.
pub fn for_the_job(job: &Job, index: usize, directive: &Directive) -> Result<Option<String>, Halt> {
    let shared = match job.storage(index, directive)? {
        Some(found) if found.spec.folder.is_some() => {
            Some((folder::on_nodes(&found.spec, job.view)??, folder::label(&found.spec)))
        }
        _ => None,
    };
    let (mut work, mut paths) = (Work::default(), BTreeSet::new());
    let is_used = |part: &Part| job.nodes().is_empty() || job.nodes().contains(&part.node);
    for part in job.parts(index, directive)?.into_iter().filter(is_used) {
        let mounted = match (&part.volume, &shared) {
            (None, None) if job.never_got(&part) => continue,
            (None, _) if job.does_without(&part.node) => continue,
            (None, Some((folder, label))) => Err(sharing(job, &part, folder, label).into()),
            _ => mount(job, directive, &part, false),
        };
        match mounted {
            Ok(path) => drop(paths.insert(path)),
            Err(Halt::Work(left)) => work.add(job.on_node(&part.node, left)),
            Err(failed) => return Err(failed),
        }
    }
    match paths.len() {
        _ if !work.is_done() => Err(work.into()),
        0 | 1 => Ok(paths.pop_first()),
        _ => Err(format!("the nodes' agents differ in their run folder or version: {paths:?}").into()),
    }
}

/// The volume through which one node mounts a shared folder.
fn sharing(job: &Job, part: &Part, folder: &SharedFolder, label: &str) -> Work {
    let spec = LocalVolumeSpec {
        node_name: part.node.clone(),
        shared_folder: Some(folder.clone()),
        publish: Some(false),
        holder: Some(storage::as_holder(job.object)),
        ..LocalVolumeSpec::default()
    };
    Work::doing([Action::create(&LOCAL_VOLUME, &part.name, json!({FOLDER_LABEL: label}), &spec)])
}

/// Returns the mount's path.
pub fn mount(job: &Job, directive: &Directive, part: &Part, for_copies: bool) -> Result<String, Halt> {
    let name = directive.mounted().map(|(name, _)| name.to_owned()).unwrap_or_default();
    let volume = part.volume.as_ref().filter(|volume| !volume.terminating);
    let volume =
        volume.ok_or_else(|| format!("the LocalVolume of {name} on node {} has been deleted", part.node))?;
    let wanted = MountRequest {
        id: job.mount_id(for_copies),
        folder: (!for_copies).then(|| directive.mount_folder(job.object.namespace(), job.object.name())),
        name,
        user_id: job.spec.user_id,
        group_id: job.spec.group_id,
    };
    Ok(storage::mount(volume, wanted)?)
}

/// Takes these mounts of a directive's storage away, on every node.
pub fn remove(job: &Job, index: usize, directive: &Directive, is_ours: impl Fn(&str) -> bool) -> Seen<Work> {
    let mut work = Work::default();
    for part in job.parts(index, directive)? {
        let left = part.volume.map(|volume| storage::unmount(&volume, &is_ours));
        work.add(job.on_node(&part.node, left.unwrap_or_default()));
    }
    Ok(work)
}
