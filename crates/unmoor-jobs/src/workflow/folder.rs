//! Shared storage: a private folder on a SharedFileSystem. A worker makes and removes it, as its user.
//!
//! The movements for that lie in unmoor's own namespace, since a namespace that is being deleted takes no new one.
//!
//! ```text
//! make ─▶ Active ─▶ deleted ─▶ no consumer, no mount ─▶ remove ─▶ marked as emptied ─▶ the movements go
//! ```

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use serde_json::json;
use unmoor_api::names::{EMPTIED_ANNOTATION, FOLDER_LABEL, MOVEMENT_FINALIZER, SCRATCH_FOLDER};
use unmoor_api::{
    DataMovementSpec, Endpoint, Finding, FolderAction, FolderTask, LabelOperator, MovementResult,
    MovementStatus, PersistentState, PersistentStorageSpec, Reason, SharedFileSystemSpec, SharedFolder,
};
use unmoor_core::{Action, Key, Look, Object, Query, Scope, Seen, View, Work, finding};
use unmoor_volume::{LOCAL_VOLUME, Volume, absence};

use super::directive::Storage;
use super::facts::PersistentStorage;
use super::job::Job;
use super::storage;
use crate::file_system::FILE_SYSTEM;
use crate::file_system::facts::FileSystem;
use crate::file_system::grant::{self, Asker};
use crate::movement::{ABOUT_TO_START, MOVEMENT, Movement};

const BETWEEN_TRIES: SignedDuration = SignedDuration::from_secs(15);

/// The file system that the profile names, or else the only one that the job may write to.
pub fn file_system_for(job: &Job, wanted: &Storage) -> Seen<Result<String, String>> {
    let asker = Asker { namespace: job.object.namespace(), user: job.spec.user_id, group: job.spec.group_id };
    let (mut usable, mut objections) = (Vec::new(), Vec::new());
    let all = job.view.all(&FILE_SYSTEM, Look::Live)?;
    for object in all.iter().filter(|it| wanted.profile.as_deref().is_none_or(|name| name == it.name())) {
        let objection = grant::objection(object, asker, true, job.view)?;
        match objection.or(object.terminating.then(|| "is being deleted".to_owned())) {
            Some(why) => objections.push(format!("the profile names {object}, which {why}")),
            None => usable.push(object.name()),
        }
    }
    Ok(match (&usable[..], &wanted.profile) {
        ([only], _) => Ok((*only).to_owned()),
        (_, Some(name)) => {
            Err(objections.pop().unwrap_or(format!("profile={name} names no SharedFileSystem")))
        }
        ([], None) => Err("type=lustre needs a SharedFileSystem that this user may write to".to_owned()),
        (several, None) => Err(format!("type=lustre needs profile=, with one of {}", several.join(", "))),
    })
}

fn inner_path(spec: &PersistentStorageSpec) -> String {
    format!("{}/{}", spec.volume_name, spec.folder.as_ref().map_or("", |folder| &folder.name))
}

fn file_system(spec: &PersistentStorageSpec, view: &View) -> Seen<Result<SharedFileSystemSpec, String>> {
    let name = spec.profile.as_deref().unwrap_or_default();
    let found = view.get(&FILE_SYSTEM, "", name, Look::Live)?;
    let found = found.and_then(|found| Some(found.own::<FileSystem>()?.spec.clone()));
    Ok(found.ok_or_else(|| format!("its SharedFileSystem {name} has gone")))
}

pub fn in_workers(spec: &PersistentStorageSpec, view: &View) -> Seen<Result<String, String>> {
    Ok(file_system(spec, view)?.map(|it| format!("{}/{SCRATCH_FOLDER}/{}", it.mount_root, inner_path(spec))))
}

pub fn on_nodes(spec: &PersistentStorageSpec, view: &View) -> Seen<Result<SharedFolder, String>> {
    let root = |it: SharedFileSystemSpec| it.host_path.map_or(it.mount_root, |host| host.path);
    Ok(file_system(spec, view)?.map(|it| SharedFolder { root: root(it), path: inner_path(spec) }))
}

/// For the LocalVolumes through which nodes mount it.
pub fn label(spec: &PersistentStorageSpec) -> String {
    Key::of(&spec.volume_name).to_string()
}

/// The nodes that may still have it mounted.
pub fn mounts(spec: &PersistentStorageSpec, view: &View) -> Seen<Vec<Finding>> {
    let query = Query::new(&LOCAL_VOLUME, Scope::All, Look::Live).labelled(
        FOLDER_LABEL,
        LabelOperator::In,
        &label(spec),
    );
    let mounting = |volume: Volume| {
        let (name, node) = (volume.object.name(), &volume.spec.node_name);
        let way_out =
            absence(node, view).map(|_| format!(", or is given up: unmoor abandon localvolume/{name}"));
        let message = format!(
            "may have the folder mounted, until node {node} has let go{}",
            way_out.unwrap_or_default()
        );
        finding::about(Reason::InUse, volume.object, message)
    };
    Ok(view.list(&query)?.iter().filter_map(|found| Volume::of(found)).map(mounting).collect())
}

/// The movement that makes a folder, or the one that removes it.
struct Errand<'a> {
    storage: &'a Object,
    spec: &'a PersistentStorageSpec,
    action: FolderAction,
    found: Option<Arc<Object>>,
}

impl<'a> Errand<'a> {
    fn find(
        storage: &'a Object,
        spec: &'a PersistentStorageSpec,
        action: FolderAction,
        view: &View,
    ) -> Seen<Self> {
        let mut errand = Errand { storage, spec, action, found: None };
        errand.found = view.get(&MOVEMENT, view.home(), &errand.name(), Look::Live)?;
        Ok(errand)
    }

    fn name(&self) -> String {
        format!("{:?}-{}", self.action, self.storage.uid).to_lowercase()
    }

    fn status(&self) -> Option<&MovementStatus> {
        Some(&self.found.as_ref()?.own::<Movement>()?.status)
    }

    fn failure(&self) -> Option<String> {
        let status =
            self.status().filter(|it| it.status.is_some_and(|result| result != MovementResult::Success))?;
        Some(format!("its folder could not be {}: {}", self.done(), status.message))
    }

    fn done(&self) -> &'static str {
        if self.action == FolderAction::Make { "made" } else { "removed" }
    }

    /// What is left until it has ended, well or not.
    fn run(&self, view: &View) -> Seen<Work> {
        let Some((found, status)) = self.found.as_ref().zip(self.status()) else { return self.start(view) };
        let causes = status.blockers.iter().filter(|blocker| blocker.message != ABOUT_TO_START).cloned();
        let going = finding::about(
            Reason::Copying,
            found,
            format!("is at work until the folder has been {}", self.done()),
        );
        let waiting_for = causes.chain([going]).filter(|_| status.status.is_none()).collect();
        Ok(Work { actions: Vec::new(), waiting_for })
    }

    fn start(&self, view: &View) -> Seen<Work> {
        let path = in_workers(self.spec, view)?.map_err(|why| self.trouble(why))?;
        let end = Endpoint { volume_ref: None, path };
        let spec = DataMovementSpec {
            source: end.clone(),
            destination: end,
            user_id: self.spec.user_id,
            group_id: self.spec.folder.as_ref().map_or(0, |folder| folder.group_id),
            folder: Some(FolderTask { action: self.action, of: storage::as_holder(self.storage) }),
            ..DataMovementSpec::default()
        };
        let metadata = json!({"namespace": view.home(), "name": self.name()});
        Ok(Work::doing([Action::create_from(&MOVEMENT, json!({"metadata": metadata, "spec": spec}))]))
    }

    fn trouble(&self, why: String) -> Finding {
        let way_out = if self.storage.terminating {
            "; to leave the folder, annotate this with unmoor.dev/keep=true"
        } else {
            ""
        };
        finding::about(Reason::DeviceError, self.storage, why + way_out)
    }

    fn discard(&self) -> Work {
        let Some(found) = &self.found else { return Work::default() };
        let causes = self.status().into_iter().flat_map(|status| status.blockers.clone());
        // Its own planner is about to write it, and a delete would only conflict with that.
        let is_settling =
            found.has_finalizer(MOVEMENT_FINALIZER) && self.status().is_some_and(|it| it.status.is_some());
        match Action::discard(found) {
            Some(_) if is_settling => Work::waiting(finding::about(Reason::Copying, found, "has just ended")),
            Some(delete) => Work::doing([delete]),
            None => Work {
                actions: Vec::new(),
                waiting_for: causes.chain([finding::terminating(found)]).collect(),
            },
        }
    }
}

/// The inner error says why it never will be.
pub fn is_made(storage: &Object, spec: &PersistentStorageSpec, view: &View) -> Seen<Result<bool, String>> {
    let make = Errand::find(storage, spec, FolderAction::Make, view)?;
    Ok(make.failure().map_or(Ok(make.status().is_some_and(|status| status.status.is_some())), Err))
}

/// For storage that is not being deleted.
pub fn upkeep(storage: &Object, spec: &PersistentStorageSpec, view: &View) -> Seen<Work> {
    let make = Errand::find(storage, spec, FolderAction::Make, view)?;
    match make.failure() {
        _ if spec.state != PersistentState::Creating => Ok(make.discard()),
        Some(why) => Ok(Work::waiting(make.trouble(why))),
        None => make.run(view),
    }
}

/// What is left to do for deleted storage that nothing uses, and when to look again.
pub fn remove(
    storage: &Object,
    spec: &PersistentStorageSpec,
    view: &View,
) -> Seen<(Work, Option<Timestamp>)> {
    let make = Errand::find(storage, spec, FolderAction::Make, view)?;
    let remove = Errand::find(storage, spec, FolderAction::Remove, view)?;
    if let Some(found) = make.found.as_ref().filter(|_| make.status().is_some_and(|it| it.status.is_none())) {
        let is_told = found.own::<Movement>().is_some_and(|movement| movement.spec.cancel);
        let cancel = Work::doing([Action::patch(found, json!({"spec": {"cancel": true}}))]);
        return Ok((if is_told { make.run(view)? } else { cancel }, None));
    }
    // A worker stores its target before it makes anything.
    let may_exist = spec.state != PersistentState::Creating
        || storage.label(FOLDER_LABEL).is_some()
        || make.status().is_some_and(|it| it.target.is_some());
    let is_emptied = storage.own::<PersistentStorage>().is_some_and(|facts| facts.emptied);
    if !may_exist || is_emptied || is_left(storage, view)? {
        let mut work = make.discard();
        work.add(remove.discard());
        return Ok((work, None));
    }
    let Some(why) = remove.failure() else {
        let work = remove.run(view)?;
        let emptied = Work::doing([Action::annotate(storage, EMPTIED_ANNOTATION, &*storage.uid)]);
        return Ok((if work.is_done() { emptied } else { work }, None));
    };
    let ended = remove.status().and_then(|status| status.end_time.as_ref());
    let again =
        ended.and_then(|ended| ended.0.checked_add(BETWEEN_TRIES).ok()).filter(|due| *due > view.inputs.now);
    let mut work = Work::waiting(remove.trouble(why));
    work.add(if again.is_none() { remove.discard() } else { Work::default() });
    Ok((work, again))
}

/// The deletion of the storage's definition is no consent to erase the folder.
pub fn is_left(storage: &Object, view: &View) -> Seen<bool> {
    Ok(storage.keeps_all() || !view.definition_stands(storage)?)
}
