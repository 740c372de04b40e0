//! Why an object is not gone: a tree from it down to the root causes, and the safest next step.

mod advice;
mod answer;
mod commands;
mod content;
mod controllers;
mod cover;
mod events;
mod finalizers;
mod operators;
mod ours;
mod pending;
mod pods;
mod snapshots;
mod storage;
mod sweep;
mod trace;
mod volumes;

use std::sync::Arc;

use unmoor_core::Object;
use unmoor_teardown::AsRecord;

use crate::cluster::is_done;
use crate::details::awaits_reclaim;
use crate::pending::Pending;
use crate::reference::arguments;
use crate::{Cluster, Reference};
use trace::{Role, Tracer};

pub use answer::{Cause, Node, Reason, State, Why};

pub use sweep::{Group, Sweep, sweep};

pub fn why(object: &Arc<Object>, cluster: &Cluster) -> Why {
    let state = match object {
        _ if object.terminating => State::Terminating,
        _ if awaits_reclaim(object) => State::Reclaiming,
        _ => State::NotDeleted,
    };
    let is_running_teardown =
        object.record().is_some_and(|spec| spec.started_at.is_some()) && !is_done(object);
    let mut tracer = Tracer::new(cluster, state == State::NotDeleted && !is_running_teardown);
    let pending = tracer.is_hypothetical.then(|| cluster.pending_delete(object)).flatten();
    let note = |pending: &Pending| {
        Cause::new(Reason::DeletePending, format!("its delete is pending: {}", pending.cause))
    };
    let mut tree = tracer.trace(object, pending.as_ref().map(note), Role::Doomed);
    if object.claim().is_some() {
        tracer.tell_whose(&mut tree, object);
    }
    if state == State::Terminating {
        tracer.warn_of_cascade(object);
    } else if pending.is_some() {
        tracer.warn_of_pending_erasure(std::slice::from_ref(object));
    }
    let mut why = tracer.conclude(state, tree);
    match pending.map(|pending| pending.through) {
        Some(Some(through)) => {
            why.next = format!("see what that deletion waits for: unmoor why {}", arguments(&through))
        }
        Some(None) => {}
        None if tracer.is_hypothetical && !tracer.is_refused(object) => {
            why.next =
                format!("nothing. To see what a delete would remove: unmoor plan {}", arguments(object));
        }
        None => {}
    }
    why
}

/// For an owner that is gone. `None` if none of its `records` is unfinished.
pub fn why_gone(owner: &Reference, records: &[Arc<Object>], cluster: &Cluster) -> Option<Why> {
    let (mut tracer, mut tree) = (Tracer::new(cluster, false), Node::about(owner.clone()));
    for record in records.iter().filter(|record| !is_done(record)) {
        tree.waits_for.push(tracer.trace(record, None, Role::Obstacle));
    }
    (!tree.waits_for.is_empty()).then(|| tracer.conclude(State::Gone, tree))
}
