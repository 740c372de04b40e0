//! The log of requests, and the traps that wait for them.

use std::collections::HashSet;
use std::time::Duration;

use jiff::Timestamp;
use tokio::sync::watch;
use tokio::time::Instant;

use super::state::{until, update};
use super::{Fault, Request, Target, When};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct RequestId(usize);

#[derive(Clone, Copy)]
pub(super) struct TrapId(usize);

/// A trap that a request has sprung.
#[derive(Clone, Copy)]
pub(super) struct Sprung {
    pub(super) trap: TrapId,
    pub(super) when: When,
    pub(super) fault: Fault,
}

#[derive(Clone, Default)]
pub(super) struct Ledger(watch::Sender<State>);

#[derive(Default)]
struct State {
    requests: Vec<Request>,
    traps: Vec<TrapState>,
    unanswered_writes: HashSet<RequestId>,
    numbered_writes: usize,
    last_numbered_activity: Option<Instant>,
    skip_events: bool,
    crashed: bool,
    stopped: bool,
}

struct TrapState {
    target: Target,
    when: When,
    fault: Fault,
    victim: Option<RequestId>,
    fired: bool,
    released: bool,
}

impl Ledger {
    /// Logs a request and picks its trap in one step, so that no write can overtake a crash. `None`
    /// means that it came after one.
    pub(super) fn admit(&self, request: &mut Request) -> Option<(RequestId, Option<Sprung>)> {
        update(&self.0, |state| {
            if state.is_numbered(request) {
                state.numbered_writes += 1;
                state.last_numbered_activity = Some(Instant::now());
                request.number = Some(state.numbered_writes);
            }
            let id = RequestId(state.requests.len());
            state.requests.push(request.clone());
            if request.is_write() {
                if state.crashed {
                    return None;
                }
                state.unanswered_writes.insert(id);
            }
            Some((id, state.spring(id, request)))
        })
    }

    pub(super) fn note_upstream_status(&self, id: RequestId, status: u16) {
        update(&self.0, |state| state.requests[id.0].upstream_status = Some(status));
    }

    pub(super) fn note_returned(&self, id: RequestId, objects: usize) {
        update(&self.0, |state| state.requests[id.0].returned = objects);
    }

    pub(super) fn complete(&self, id: RequestId, status: Option<u16>) {
        update(&self.0, |state| {
            let request = &mut state.requests[id.0];
            (request.status, request.completed) = (status, Some(Timestamp::now()));
            if request.number.is_some() {
                state.last_numbered_activity = Some(Instant::now());
            }
            state.unanswered_writes.remove(&id);
        });
    }

    pub(super) fn requests(&self, wanted: impl Fn(&Request) -> bool) -> Vec<Request> {
        self.0.borrow().requests.iter().filter(|request| wanted(request)).cloned().collect()
    }

    pub(super) fn count(&self, wanted: impl Fn(&Request) -> bool) -> usize {
        self.0.borrow().requests.iter().filter(|request| wanted(request)).count()
    }

    pub(super) fn skip_events(&self) {
        update(&self.0, |state| state.skip_events = true);
    }

    pub(super) async fn quiet(&self, span: Duration) {
        loop {
            let idle = |state: &State| (!state.has_write_in_flight()).then_some(state.last_numbered_activity);
            match until(&self.0, idle).await {
                Some(activity) if activity.elapsed() < span => {
                    tokio::time::sleep_until(activity + span).await
                }
                _ => return,
            }
        }
    }

    pub(super) fn arm(&self, target: Target, when: When, fault: Fault) -> TrapId {
        update(&self.0, |state| {
            state.traps.push(TrapState { target, when, fault, victim: None, fired: false, released: false });
            TrapId(state.traps.len() - 1)
        })
    }

    pub(super) fn fire(&self, id: TrapId) {
        update(&self.0, |state| state.traps[id.0].fired = true);
    }

    pub(super) fn has_fired(&self, id: TrapId) -> bool {
        self.0.borrow().traps[id.0].fired
    }

    pub(super) async fn fired(&self, id: TrapId) -> Request {
        until(&self.0, |state| {
            let trap = &state.traps[id.0];
            trap.victim.filter(|_| trap.fired).map(|victim| state.requests[victim.0].clone())
        })
        .await
    }

    pub(super) fn release(&self, id: TrapId) {
        update(&self.0, |state| state.traps[id.0].released = true);
    }

    pub(super) async fn released(&self, id: TrapId) {
        until(&self.0, |state| state.traps[id.0].released.then_some(())).await;
    }

    pub(super) fn stop(&self) {
        update(&self.0, |state| state.stopped = true);
    }

    pub(super) async fn stopped(&self) {
        until(&self.0, |state| state.stopped.then_some(())).await;
    }
}

impl State {
    /// Leases are renewed on a timer, and reviews and the barrier store nothing, so none is a step of a scenario.
    fn is_numbered(&self, request: &Request) -> bool {
        match (request.group.as_str(), request.resource.as_str()) {
            _ if !request.is_write() || request.is_barrier() => false,
            ("coordination.k8s.io", "leases") | ("authorization.k8s.io" | "authentication.k8s.io", _) => {
                false
            }
            ("" | "events.k8s.io", "events") => !self.skip_events,
            _ => true,
        }
    }

    fn spring(&mut self, id: RequestId, request: &Request) -> Option<Sprung> {
        let is_armed = |trap: &TrapState| trap.victim.is_none() && !trap.released;
        let index = self.traps.iter().position(|trap| is_armed(trap) && trap.target.matches(request))?;
        let trap = &mut self.traps[index];
        trap.victim = Some(id);
        self.crashed |= trap.fault == Fault::Crash;
        Some(Sprung { trap: TrapId(index), when: trap.when, fault: trap.fault })
    }

    fn has_write_in_flight(&self) -> bool {
        self.unanswered_writes.iter().any(|&write| !self.traps.iter().any(|trap| trap.is_stopping(write)))
    }
}

impl TrapState {
    fn is_stopping(&self, request: RequestId) -> bool {
        let stops = self.fault == Fault::Crash || (self.fault == Fault::Hold && !self.released);
        stops && self.fired && self.victim == Some(request)
    }
}
