//! Accepts a movement, gives it to a worker, and ends it if no worker has it.

use unmoor_api::names::{
    ACCEPTED_ANNOTATION, MOVEMENT_FINALIZER, MOVER_LABEL, OPERATOR_NAMESPACE, ROOT_LABEL,
};
use unmoor_api::{
    Finding, MicroTime, MovementResult, MovementState, MovementStatus, Reason, Route, WorkerRef,
};

use super::mover::daemon_set_name;
use super::pair::Pair;
use super::route;
use crate::action::{Action, Plan};
use crate::finding::{self, Conditions, SHOWN};
use crate::index::{Crew, Key, Look, Movement, Object, kinds};
use crate::snapshot::{Seen, View};

/// The one wait for a worker that is no sign of trouble.
pub const ABOUT_TO_START: &str = "has yet to start the copy";

enum Next {
    Wait(Vec<Finding>),
    Write(Action),
    Assign(Route, WorkerRef),
    End(MovementResult, String),
}

pub fn plan(id: &str, view: &View) -> Plan {
    let (namespace, name) = id.split_once('/').unwrap_or_default();
    let Ok(found) = view.get(&kinds::MOVEMENT, namespace, name, Look::Live) else { return Plan::default() };
    let Some((object, movement)) = found.as_deref().and_then(|object| Some((object, object.movement()?)))
    else {
        return Plan::finished();
    };
    let mut status = movement.status.clone();
    if status.state == Some(MovementState::Finished) {
        return Plan {
            forget: true,
            ..Plan::doing(Action::set_finalizer(object, MOVEMENT_FINALIZER, false))
        };
    }
    status.state = status.state.or(Some(MovementState::Starting));
    let waiting = |mut status: MovementStatus, blockers: Vec<Finding>| {
        status.blockers = view.refusals().map(|(_, refusal)| refusal).chain(blockers).collect();
        report(object, status, view).into_iter().collect()
    };
    // Unlike most statuses these two are decisions, and so are confirmed like any action.
    match next(object, movement, view).unwrap_or_else(|unknown| Next::Wait(vec![*unknown])) {
        Next::Wait(blockers) => return Plan { reports: waiting(status, blockers), ..Plan::default() },
        Next::Write(action) => return Plan { reports: waiting(status, Vec::new()), ..Plan::doing([action]) },
        Next::Assign(route, worker) => (status.route, status.worker) = (Some(route), Some(worker)),
        Next::End(result, message) => (status.status, status.message) = (Some(result), message),
    }
    status.blockers.clear();
    Plan::doing(report(object, status, view))
}

/// Fills in what follows from the rest, for the operator and the worker alike.
pub fn report(object: &Object, mut status: MovementStatus, view: &View) -> Option<Action> {
    let (earlier, now) = (&object.movement()?.status, view.inputs.now);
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
    (status != *earlier).then(|| Action::set_status(object, &status, Vec::new()))
}

fn next(object: &Object, movement: &Movement, view: &View) -> Seen<Next> {
    let Movement { spec, status, accepted } = movement;
    let must_stop = spec.cancel || object.terminating;
    if accepted.as_deref().is_some_and(|uid| *uid != *object.uid) {
        let message = "this is a copy of an earlier movement, as from a backup; to copy again, create it without annotations";
        return Ok(Next::End(MovementResult::Invalid, message.to_owned()));
    }
    if let Some(assigned) = &status.worker {
        let pod = view.get(&kinds::POD, OPERATOR_NAMESPACE, &assigned.name, Look::Live)?;
        // Only a pod that is gone, or has ended, is known not to be copying.
        if let Some(pod) = pod
            .filter(|pod| *pod.uid == assigned.uid && pod.crew().is_none_or(|(mounts, _)| !mounts.finished))
        {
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
            .get(&kinds::FILE_SYSTEM, "", &mount.file_system, Look::Live)?
            .is_none_or(|found| *found.uid != mount.uid)
        {
            return Ok(Next::End(
                MovementResult::Failed,
                format!("SharedFileSystem {} has gone", mount.file_system),
            ));
        }
    }
    let as_root = spec.user_id == 0 || spec.group_id == 0;
    let mut movers = super::live_movers(view, Look::Live)?;
    movers.retain(|mover| !as_root || mover.mover().is_some_and(|mover| mover.spec.allow_root));
    if as_root && movers.is_empty() {
        let result = if status.route.is_some() { MovementResult::Failed } else { MovementResult::Invalid };
        return Ok(Next::End(result, "user or group ID 0 needs a DataMover with allowRoot: true".to_owned()));
    }
    let claims: Vec<String> =
        shared.iter().map(|mount| Pair::of_workers(&mount.file_system).claim()).collect();
    let only_on = own.first().and_then(|mount| mount.node_name.as_ref());
    let workers = super::workers(None, view)?;
    let able = workers.iter().filter_map(|pod| {
        let (mounts, Crew::Worker { node, idle: None }) = pod.crew()? else { return None };
        let is_able = !pod.terminating
            && only_on.is_none_or(|only| only == node)
            && movers.iter().any(|mover| pod.label(MOVER_LABEL) == Some(mover.name()))
            && (!as_root || pod.label(ROOT_LABEL) == Some("true"))
            && claims.iter().all(|claim| mounts.claims.contains(claim));
        is_able.then(|| WorkerRef {
            name: pod.name().to_owned(),
            uid: pod.uid.to_string(),
            node_name: node.clone(),
        })
    });
    if let Some(worker) = able.max_by_key(|worker| Key::of(&worker.node_name).and(&object.uid)) {
        return Ok(Next::Assign(route.clone(), worker));
    }
    // A movement that has begun holds its file systems, so it waits only for a worker that can still come.
    if let Err(why) = &allowed
        && !is_worker_coming(&movers, &claims, view)?
    {
        return Ok(Next::End(
            MovementResult::Failed,
            format!("no worker is left to finish the copy, and {why}"),
        ));
    }
    let causes =
        movers.iter().filter_map(|mover| mover.mover()).flat_map(|mover| mover.status.blockers.clone());
    let message = match only_on {
        _ if movers.is_empty() => "there is none; create one".to_owned(),
        Some(node) => format!(
            "node {node}, which has the job storage, has no ready worker that mounts the file system yet"
        ),
        None => "no ready worker mounts both file systems yet".to_owned(),
    };
    Ok(Next::Wait(
        [finding::named(Reason::NoWorker, &kinds::MOVER, "", "", message)]
            .into_iter()
            .chain(causes)
            .collect(),
    ))
}

fn wait_for(pod: &Object, must_stop: bool, is_running: bool) -> Option<Finding> {
    let message = match pod.crew() {
        _ if pod.terminating => {
            "is terminating; the copy has stopped, or moves on, once it is gone".to_owned()
        }
        Some((_, Crew::Worker { idle: Some(cause), .. })) => {
            format!("is not ready ({cause}); deleting it frees the copy")
        }
        _ if must_stop => "has yet to stop the copy; deleting it does that too".to_owned(),
        _ if is_running => return None,
        _ => ABOUT_TO_START.to_owned(),
    };
    Some(finding::about(Reason::WorkerPending, pod, message))
}

fn is_worker_coming(movers: &[std::sync::Arc<Object>], claims: &[String], view: &View) -> Seen<bool> {
    for claim in claims {
        if view
            .get(&kinds::SHARED_CLAIM, OPERATOR_NAMESPACE, claim, Look::Live)?
            .is_none_or(|claim| claim.terminating)
        {
            return Ok(false);
        }
    }
    for mover in movers {
        let daemon_set =
            view.get(&kinds::DAEMON_SET, OPERATOR_NAMESPACE, &daemon_set_name(mover.name()), Look::Live)?;
        if !matches!(
            daemon_set.as_ref().and_then(|found| found.crew()),
            Some((_, Crew::DaemonSet { wanted: Some(0), .. }))
        ) {
            return Ok(true);
        }
    }
    Ok(false)
}
