//! A worker's planner: from a movement that is assigned to it, to an order for its copy, and back to a status.

use std::sync::Arc;

use unmoor_api::{CopyProgress, FolderAction, MicroTime, Mount, MovementResult, MovementState};
use unmoor_core::{Look, Node, Object, Plan, Planner, Registry, SubjectId, View, WatchSpec, each};

use super::facts::{MOVEMENT, Movement};
use super::planner::{MOVEMENT_SPEC, report};
use crate::file_system::overlap::within;

#[derive(Clone, Debug)]
pub struct WorkerState {
    pub pod_uid: Arc<str>,
    pub allow_root: bool,
    /// What this worker has done for the subject.
    pub run: Option<Run>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    /// The movement's.
    pub uid: String,
    pub restarts: i32,
    pub state: CopyState,
    pub progress: Option<CopyProgress>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum CopyState {
    Working,
    Stopping,
    /// No process is running, and nothing has been written.
    Located(String),
    /// No process is running.
    Ended(MovementResult, String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum CopyCommand {
    Run(Box<CopySpec>),
    Stop(SubjectId),
}

#[derive(Clone, Debug, PartialEq)]
pub struct CopySpec {
    /// The movement's.
    pub id: SubjectId,
    pub uid: String,
    /// Each is a root, and a path from there.
    pub source: (String, String),
    pub destination: (String, String),
    /// Job storage. With nothing mounted there, it would pass for empty.
    pub mount_points: Vec<String>,
    pub user: u32,
    pub group: u32,
    pub other_groups: Vec<u32>,
    pub errand: Errand,
    /// `None` asks only where the copy would land.
    pub restarts: Option<i32>,
}

/// What a movement does to its destination.
#[derive(Clone, Debug, PartialEq)]
pub enum Errand {
    Copy { exact: bool },
    Write(String),
    Folder(FolderAction),
}

pub enum Worker {}

impl Node for Worker {
    type State = WorkerState;
    type Work = CopyCommand;
}

pub static COPY_PLANNER: Planner<Worker> = Planner {
    name: "copy",
    watches: &[WatchSpec::on_node(&MOVEMENT, "status.worker.nodeName")],
    affected: each::<Movement>,
    plan,
};

/// For a worker on the node with this name.
pub fn registry(node: &str) -> Registry<Worker> {
    Registry::on_node(node).with(&MOVEMENT_SPEC, &COPY_PLANNER)
}

fn plan(id: &SubjectId, view: &View, local: &WorkerState) -> Plan<Worker> {
    let (namespace, name) = id.names();
    let Ok(found) = view.get(&MOVEMENT, namespace, name, Look::Live) else { return Plan::default() };
    let is_ours = |(object, movement): &(&Object, &Movement)| {
        movement.holds().is_some()
            && movement.accepted.as_deref() == Some(&object.uid)
            && movement.status.worker.as_ref().is_some_and(|worker| *worker.uid == *local.pod_uid)
    };
    let ours = found.as_deref().and_then(|object| Some((object, object.own::<Movement>()?))).filter(is_ours);
    let ordering = |order: CopyCommand| Plan { work: Some(order), ..Plan::default() };
    let stop = || ordering(CopyCommand::Stop(id.clone()));
    let (run, stale) = match &local.run {
        Some(run) if ours.is_some_and(|(object, _)| *object.uid == run.uid) => (Some(run), None),
        other => (None, other.as_ref()),
    };
    match stale.map(|run| &run.state) {
        Some(CopyState::Working) => return stop(),
        Some(CopyState::Stopping) => return Plan::default(),
        _ => {}
    }
    let Some((object, movement)) = ours else { return Plan::finished() };
    let must_stop = movement.spec.cancel || object.terminating;
    let mut status = movement.status.clone();
    if let Some(run) = run {
        (status.restarts, status.progress) =
            (run.restarts.max(status.restarts), run.progress.clone().or(status.progress));
    }
    match (run.map(|run| &run.state), &movement.status.target) {
        (Some(CopyState::Ended(result, message)), _) => {
            (status.status, status.message) = (Some(*result), message.clone())
        }
        (Some(CopyState::Working), _) if must_stop => return stop(),
        (Some(CopyState::Working | CopyState::Stopping), _) => {}
        _ if must_stop => {
            (status.status, status.message) = (Some(MovementResult::Cancelled), "cancelled".to_owned())
        }
        (Some(CopyState::Located(target)), None) => {
            (status.target, status.state) = (Some(target.clone()), Some(MovementState::Running));
            (status.start_time, status.blockers) = (Some(MicroTime(view.inputs.now)), Vec::new());
        }
        (state, target) => {
            let restarts = target.as_ref().map(|_| status.restarts + i32::from(state.is_none()));
            match copy_spec(object, movement, restarts)
                .filter(|copy| local.allow_root || (copy.user != 0 && copy.group != 0))
            {
                Some(copy) => return ordering(CopyCommand::Run(Box::new(copy))),
                None => {
                    (status.status, status.message) =
                        (Some(MovementResult::Invalid), "this worker may not run it".to_owned())
                }
            }
        }
    }
    let only_progress = status.status.is_none() && status.target == movement.status.target;
    let report = report(object, status, view).map(|write| write.showing_only_progress(only_progress));
    Plan { status: report.into_iter().collect(), ..Plan::default() }
}

fn copy_spec(object: &Object, movement: &Movement, restarts: Option<i32>) -> Option<CopySpec> {
    let (spec, route) = (&movement.spec, movement.holds()?);
    let place = |mount: &Mount, path: &str| {
        let rest = if mount.node_name.is_some() { path } else { within(path, &mount.root)? };
        Some((mount.root.clone(), if rest.is_empty() { "/" } else { rest }.to_owned()))
    };
    let (root, path) = place(&route.destination, &spec.destination.path)?;
    Some(CopySpec {
        id: SubjectId::of(object),
        uid: object.uid.to_string(),
        source: with_own_name(place(&route.source, &spec.source.path)?),
        destination: (root, movement.status.target.clone().unwrap_or(path)),
        mount_points: [&route.source, &route.destination]
            .into_iter()
            .filter(|mount| mount.node_name.is_some())
            .map(|mount| mount.root.clone())
            .collect(),
        user: spec.user_id.try_into().ok()?,
        group: spec.group_id.try_into().ok()?,
        other_groups: route.group_ids.iter().filter_map(|id| (*id).try_into().ok()).collect(),
        errand: match (&spec.folder, &spec.text) {
            (Some(task), _) => Errand::Folder(task.action),
            (None, Some(text)) => Errand::Write(text.clone()),
            (None, None) => Errand::Copy { exact: spec.exact },
        },
        restarts,
    })
}

/// A whole file system is copied under the name of its mount point, like any other directory. The walk
/// follows no symlink, so the wider root lets it reach nothing more.
fn with_own_name((root, path): (String, String)) -> (String, String) {
    match root.rsplit_once('/').filter(|_| path.bytes().all(|byte| byte == b'/')) {
        Some((parent, name)) => (format!("{parent}/"), name.to_owned()),
        None => (root, path),
    }
}
