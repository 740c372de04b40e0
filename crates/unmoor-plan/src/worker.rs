//! A worker's planner: from a movement that is assigned to it, to an order for its copy, and back to a status.

use std::sync::Arc;

use unmoor_api::{CopyProgress, MicroTime, Mount, MovementResult, MovementState};

use crate::action::Plan;
use crate::errand::{self, Errand};
use crate::index::{Look, Movement, Object, kinds};
use crate::shared::{report, within};
use crate::snapshot::View;

#[derive(Clone, Debug)]
pub struct Local {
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
    pub stage: Stage,
    pub progress: Option<CopyProgress>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Stage {
    Working,
    Stopping,
    /// No process is running, and nothing has been written.
    Located(String),
    /// No process is running.
    Ended(MovementResult, String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Order {
    Run(Box<Task>),
    /// By the movement's `namespace/name`.
    Stop(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Task {
    /// The movement's `namespace/name`.
    pub id: String,
    pub uid: String,
    /// Each is a root, and a path from there.
    pub source: (String, String),
    pub destination: (String, String),
    /// Job storage. With nothing mounted there, it would pass for empty.
    pub mount_points: Vec<String>,
    pub user: u32,
    pub group: u32,
    /// `None` asks only where the copy would land.
    pub restarts: Option<i32>,
}

pub(crate) fn plan(id: &str, view: &View) -> Plan {
    let Some(errand::Local::Worker(local)) = &view.inputs.local else { return Plan::default() };
    let (namespace, name) = id.split_once('/').unwrap_or_default();
    let Ok(found) = view.get(&kinds::MOVEMENT, namespace, name, Look::Live) else { return Plan::default() };
    let is_ours = |(object, movement): &(&Object, &Movement)| {
        movement.holds().is_some()
            && movement.accepted.as_deref() == Some(&object.uid)
            && movement.status.worker.as_ref().is_some_and(|worker| *worker.uid == *local.pod_uid)
    };
    let ours = found.as_deref().and_then(|object| Some((object, object.movement()?))).filter(is_ours);
    let ordering = |order: Order| Plan { errand: Some(Errand::Copy(order)), ..Plan::default() };
    let stop = || ordering(Order::Stop(id.to_owned()));
    let (run, stale) = match &local.run {
        Some(run) if ours.is_some_and(|(object, _)| *object.uid == run.uid) => (Some(run), None),
        other => (None, other.as_ref()),
    };
    match stale.map(|run| &run.stage) {
        Some(Stage::Working) => return stop(),
        Some(Stage::Stopping) => return Plan::default(),
        _ => {}
    }
    let Some((object, movement)) = ours else { return Plan::finished() };
    let must_stop = movement.spec.cancel || object.terminating;
    let mut status = movement.status.clone();
    if let Some(run) = run {
        (status.restarts, status.progress) =
            (run.restarts.max(status.restarts), run.progress.clone().or(status.progress));
    }
    match (run.map(|run| &run.stage), &movement.status.target) {
        (Some(Stage::Ended(result, message)), _) => {
            (status.status, status.message) = (Some(*result), message.clone())
        }
        (Some(Stage::Working), _) if must_stop => return stop(),
        (Some(Stage::Working | Stage::Stopping), _) => {}
        _ if must_stop => {
            (status.status, status.message) = (Some(MovementResult::Cancelled), "cancelled".to_owned())
        }
        (Some(Stage::Located(target)), None) => {
            (status.target, status.state) = (Some(target.clone()), Some(MovementState::Running));
            (status.start_time, status.blockers) = (Some(MicroTime(view.inputs.now)), Vec::new());
        }
        (stage, target) => {
            let restarts = target.as_ref().map(|_| status.restarts + i32::from(stage.is_none()));
            match task(object, movement, restarts)
                .filter(|task| local.allow_root || (task.user != 0 && task.group != 0))
            {
                Some(task) => return ordering(Order::Run(Box::new(task))),
                None => {
                    (status.status, status.message) =
                        (Some(MovementResult::Invalid), "this worker may not run it".to_owned())
                }
            }
        }
    }
    let only_progress = status.status.is_none() && status.target == movement.status.target;
    let report = report(object, status, view).map(|write| write.showing_only_progress(only_progress));
    Plan { reports: report.into_iter().collect(), ..Plan::default() }
}

fn task(object: &Object, movement: &Movement, restarts: Option<i32>) -> Option<Task> {
    let (spec, route) = (&movement.spec, movement.holds()?);
    let place = |mount: &Mount, path: &str| {
        let rest = if mount.node_name.is_some() { path } else { within(path, &mount.root)? };
        Some((mount.root.clone(), if rest.is_empty() { "/" } else { rest }.to_owned()))
    };
    let (root, path) = place(&route.destination, &spec.destination.path)?;
    Some(Task {
        id: object.id().to_owned(),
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
