//! Accepts a movement, gives it to a worker, and ends it if no worker has it.

use std::collections::BTreeSet;

use jiff::Timestamp;
use unmoor_api::names::{ACCEPTED_ANNOTATION, FOLDER_LABEL, MOVEMENT_FINALIZER};
use unmoor_api::{
    Finding, FolderAction, FolderTask, MicroTime, MovementResult, MovementState, MovementStatus, Reason,
    Route, WorkerRef,
};
use unmoor_core::finding::{self, Conditions, SHOWN};
use unmoor_core::{
    Action, KindSpec, Look, MoverFacts, Object, Plan, Planner, Seen, StatusWrite, SubjectId, View, each,
    kinds,
};

use super::facts::{MOVEMENT, Movement, Mover};
use super::search::Search;
use super::{facts, route, spare};
use crate::file_system::FILE_SYSTEM;

/// The one wait for a worker that is no sign of trouble.
pub const ABOUT_TO_START: &str = "has yet to start the copy";

enum Next {
    Wait(Vec<Finding>),
    Write(Action),
    /// No worker can take it. From `spare_due` on, a spare is wanted for these file systems.
    Seek {
        waits: Vec<Finding>,
        file_systems: Vec<String>,
        spare_due: Option<Timestamp>,
    },
    /// With the file systems of the worker, if it is a spare.
    Assign(Route, WorkerRef, Option<Vec<String>>),
    End(MovementResult, String),
}

pub static MOVEMENT_SPEC: KindSpec = KindSpec {
    verbs: &["patch"],
    blockers: Some(|object| object.own::<Movement>().map_or(&[], |facts| &facts.status.blockers)),
    ..KindSpec::new(&MOVEMENT, facts::read_movement)
};

pub static MOVEMENT_PLANNER: Planner = Planner {
    name: "movement",
    watches: &[],
    affected: each::<Movement>,
    plan: |id, view, ()| plan(id, view),
};

fn plan(id: &SubjectId, view: &View) -> Plan {
    let (namespace, name) = id.names();
    let Ok(found) = view.get(&MOVEMENT, namespace, name, Look::Live) else { return Plan::default() };
    let Some((object, movement)) =
        found.as_deref().and_then(|object| Some((object, object.own::<Movement>()?)))
    else {
        return Plan::finished();
    };
    let task = movement.spec.folder.as_ref().filter(|_| !object.terminating && namespace == view.home());
    // It can have no owner reference, which cannot leave its namespace.
    if task.is_some_and(|task| matches!(route::folder_holder(task, view), Ok(None))) {
        return Plan::doing(Action::discard(object));
    }
    let mut status = movement.status.clone();
    if status.state == Some(MovementState::Finished) {
        let Ok(note) = note_folder(movement, view) else { return Plan::default() };
        let release = Action::set_finalizer(object, MOVEMENT_FINALIZER, false);
        return Plan { forget: task.is_none(), ..Plan::doing(note.or(release)) };
    }
    status.state = status.state.or(Some(MovementState::Starting));
    let waiting = |mut status: MovementStatus, blockers: Vec<Finding>| {
        status.blockers = view.refusals().map(|(_, refusal)| refusal).chain(blockers).collect();
        report(object, status, view).into_iter().collect()
    };
    // Unlike most statuses these two are decisions, and so are confirmed like any action.
    match next(object, movement, view).unwrap_or_else(|unknown| Next::Wait(vec![*unknown])) {
        Next::Wait(blockers) => return Plan { status: waiting(status, blockers), ..Plan::default() },
        Next::Write(action) => return Plan { status: waiting(status, Vec::new()), ..Plan::doing([action]) },
        Next::Seek { waits, file_systems, spare_due } => {
            let wake_at = spare_due.filter(|due| *due > view.inputs.now);
            status.spare_mounts = (spare_due.is_some() && wake_at.is_none()).then_some(file_systems);
            return Plan { status: waiting(status, waits), wake_at, ..Plan::default() };
        }
        Next::Assign(route, worker, spare_mounts) => {
            (status.route, status.worker, status.spare_mounts) = (Some(route), Some(worker), spare_mounts)
        }
        Next::End(result, message) => (status.status, status.message) = (Some(result), message),
    }
    status.blockers.clear();
    Plan::doing(report(object, status, view).map(Action::from))
}

/// Anyone may delete a movement that has ended, so its storage must know by then that it may have a folder.
fn note_folder(movement: &Movement, view: &View) -> Seen<Option<Action>> {
    let has_begun =
        |task: &&FolderTask| task.action == FolderAction::Make && movement.status.target.is_some();
    let Some(task) = movement.spec.folder.as_ref().filter(has_begun) else { return Ok(None) };
    let unaware = route::folder_holder(task, view)?.filter(|storage| storage.label(FOLDER_LABEL).is_none());
    Ok(unaware.map(|storage| Action::label(&storage, FOLDER_LABEL, "begun")))
}

/// Fills in what follows from the rest, for the operator and the worker alike.
pub fn report(object: &Object, mut status: MovementStatus, view: &View) -> Option<StatusWrite> {
    let (earlier, now) = (&object.own::<Movement>()?.status, view.inputs.now);
    if status.status.is_some() {
        (status.state, status.end_time, status.blockers) =
            (Some(MovementState::Finished), Some(MicroTime(now)), Vec::new());
        status.message = finding::shortened(status.message);
    } else {
        status.message = finding::summary(&status.blockers).map(|(_, message)| message).unwrap_or_default();
    }
    let reason =
        status.status.map_or(format!("{:?}", status.state.unwrap_or(MovementState::Starting)), |result| {
            format!("{result:?}")
        });
    let conditions = Conditions { earlier: &earlier.conditions, generation: object.generation, now };
    status.conditions =
        vec![conditions.make("Finished", status.status.is_some(), (&reason, status.message.clone()))];
    status.blockers = finding::dated(status.blockers, SHOWN, &earlier.blockers, now);
    status.observed_generation = Some(object.generation);
    (status != *earlier).then(|| StatusWrite::new(object, &status, Vec::new()))
}

fn next(object: &Object, movement: &Movement, view: &View) -> Seen<Next> {
    let Movement { spec, status, accepted } = movement;
    let must_stop = spec.cancel || object.terminating;
    if accepted.as_deref().is_some_and(|uid| *uid != *object.uid) {
        let message = "this is a copy of an earlier movement, as from a backup; to copy again, create it without annotations";
        return Ok(Next::End(MovementResult::Invalid, message.to_owned()));
    }
    if let Some(assigned) = &status.worker {
        let pod = view.get(&kinds::POD, view.home(), &assigned.name, Look::Live)?;
        // Only a pod that is gone, or has ended, is known not to be copying.
        if let Some(pod) = pod.filter(|pod| {
            *pod.uid == assigned.uid && pod.mover_facts().is_none_or(|(mounts, _)| !mounts.finished)
        }) {
            return Ok(Next::Wait(
                wait_for(&pod, must_stop, status.state == Some(MovementState::Running)).into_iter().collect(),
            ));
        }
    }
    // Before any ending, so that no backup has a movement that has ended and lacks the mark.
    if !object.terminating && (accepted.is_none() || !object.has_finalizer(MOVEMENT_FINALIZER)) {
        let hold = Action::set_finalizer(object, MOVEMENT_FINALIZER, true);
        let hold = hold.unwrap_or_else(|| Action::annotate(object, ACCEPTED_ANNOTATION, &*object.uid));
        return Ok(Next::Write(hold.and_annotate(ACCEPTED_ANNOTATION, &*object.uid)));
    }
    if must_stop {
        return Ok(Next::End(MovementResult::Cancelled, "cancelled while no worker had it".to_owned()));
    }
    let allowed = route::find(object, spec, view)?;
    let route = match (&status.route, &allowed) {
        (Some(route), _) | (None, Ok(route)) => route,
        (None, Err(why)) => return Ok(Next::End(MovementResult::Invalid, why.clone())),
    };
    let (own, shared): (Vec<_>, Vec<_>) =
        [&route.source, &route.destination].into_iter().partition(|mount| mount.node_name.is_some());
    for mount in &shared {
        if view
            .get(&FILE_SYSTEM, "", &mount.file_system, Look::Live)?
            .is_none_or(|found| *found.uid != mount.uid)
        {
            return Ok(Next::End(
                MovementResult::Failed,
                format!("SharedFileSystem {} has gone", mount.file_system),
            ));
        }
    }
    let as_root = spec.user_id == 0 || spec.group_id == 0;
    let mut movers = facts::live_movers(view, Look::Live)?;
    movers.retain(|mover| !as_root || mover.own::<Mover>().is_some_and(|mover| mover.spec.allow_root));
    if as_root && movers.is_empty() {
        let result = if status.route.is_some() { MovementResult::Failed } else { MovementResult::Invalid };
        return Ok(Next::End(result, "user or group ID 0 needs a DataMover with allowRoot: true".to_owned()));
    }
    let file_systems =
        Vec::from_iter(BTreeSet::from_iter(shared.iter().map(|mount| mount.file_system.clone())));
    let only_on = own.first().and_then(|mount| mount.node_name.as_deref());
    let search = Search { movers: &movers, file_systems: &file_systems, only_on, as_root };
    if let Some((worker, is_spare)) = search.best(&object.uid, view)? {
        return Ok(Next::Assign(route.clone(), worker, is_spare.then_some(file_systems)));
    }
    // A movement that has begun holds its file systems, so it waits only for a worker that can still come.
    if let Err(why) = &allowed
        && !search.is_worker_coming(view)?
    {
        return Ok(Next::End(
            MovementResult::Failed,
            format!("no worker is left to finish the copy, and {why}"),
        ));
    }
    Ok(Next::Seek { waits: search.waits(view)?, spare_due: spare::due(&movers), file_systems })
}

fn wait_for(pod: &Object, must_stop: bool, is_running: bool) -> Option<Finding> {
    let message = match pod.mover_facts() {
        _ if pod.terminating => {
            "is terminating; the copy has stopped, or moves on, once it is gone".to_owned()
        }
        Some((_, MoverFacts::Worker { idle: Some(cause), .. })) => {
            format!("is not ready ({cause}); deleting it frees the copy")
        }
        _ if must_stop => "has yet to stop the copy; deleting it does that too".to_owned(),
        _ if is_running => return None,
        _ => ABOUT_TO_START.to_owned(),
    };
    Some(finding::about(Reason::WorkerPending, pod, message))
}
