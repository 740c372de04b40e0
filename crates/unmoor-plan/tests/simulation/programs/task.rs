//! One subject's loop, cut into steps that anything can come between: the draft, each read, each write.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use unmoor_core::{
    Action, Approved, Confirmation, Confirming, Draft, Failure, Inputs, Key, Object, Planner, Query,
    Question, Snapshot, Subject, SubjectId, Target, Unseen, Written,
};

use super::index::Index;
use super::{Host, Round, Work, World, inputs};
use crate::cluster::{Refusal, Server, digest};

/// Back-off doubles from one second this often.
const DOUBLINGS: u32 = 8;

pub struct Task<H: Host> {
    pub subject: Subject,
    pub woken: bool,
    pub paused: bool,
    pub retired: bool,
    pub timer: Option<Timestamp>,
    pub last_seen: Option<Arc<Object>>,
    planner: &'static Planner<H::Node>,
    /// Sorted.
    keys: Vec<Key>,
    phase: Phase<H>,
    round: Round,
    /// Our writes that the index may not show yet, each with the number of lists before it.
    unseen: Vec<(Written, usize)>,
    /// The versions that our writes have replaced.
    replaced: Vec<Target>,
    failures: Vec<Failure>,
    retries: u32,
}

enum Phase<H: Host> {
    Idle,
    Confirming(Box<Confirmation<H::Node>>, Vec<Query>),
    /// The last is sent first.
    Sending(Vec<Action>, Approved, Option<Work<H>>),
    Working(Work<H>),
}

impl<H: Host> Task<H> {
    pub fn new(planner: &'static Planner<H::Node>, subject: Subject) -> Task<H> {
        let (paused, retired, timer, last_seen, keys, round, unseen, replaced, failures, retries) =
            Default::default();
        let (woken, phase) = (true, Phase::Idle);
        Task {
            subject,
            woken,
            paused,
            retired,
            timer,
            last_seen,
            planner,
            keys,
            phase,
            round,
            unseen,
            replaced,
            failures,
            retries,
        }
    }

    pub fn is_idle(&self) -> bool {
        matches!(self.phase, Phase::Idle)
    }

    pub fn is_working(&self) -> bool {
        matches!(self.phase, Phase::Working(_))
    }

    pub fn is_ready(&self, now: Timestamp) -> bool {
        !self.paused && (self.woken || !self.is_idle() || self.timer.is_some_and(|timer| timer <= now))
    }

    pub fn listens_to(&self, key: Key) -> bool {
        self.keys.binary_search(&key).is_ok()
    }

    pub fn about_to_send(&self) -> Option<(&Action, &Round)> {
        if let Phase::Sending(queue, ..) = &self.phase { Some((queue.last()?, &self.round)) } else { None }
    }

    /// A cache that has gone back in time cannot know better.
    pub fn excuse_repeats(&mut self) {
        self.replaced.clear();
        self.unseen.clear();
    }

    pub fn resume(&mut self) {
        self.paused = false;
        self.woken |= std::mem::take(&mut self.retries) > 0;
    }

    pub fn step(&mut self, index: &mut Index, host: &mut H, world: &mut World) {
        self.phase = match std::mem::replace(&mut self.phase, Phase::Idle) {
            Phase::Idle => {
                self.draft(index, host, world).map_or(Phase::Idle, |drafted| self.confirm(drafted, world))
            }
            Phase::Confirming(mut confirmation, mut queries) => {
                let World { server, rng, faults, .. } = world;
                for _ in 0..rng.usize(1..=queries.len()) {
                    let query = queries.swap_remove(rng.usize(..queries.len()));
                    let mut objects = server.read(&query);
                    if rng.u8(..100) < faults.failed_read {
                        server.trace(format_args!("     {} fails to read {}", self.subject, query.kind));
                        objects = Err(Unseen::Failed("500".to_owned()));
                    }
                    let info = server.describe(&query.kind);
                    confirmation.answer(query, info, objects);
                }
                if queries.is_empty() {
                    self.confirm(confirmation, world)
                } else {
                    Phase::Confirming(confirmation, queries)
                }
            }
            Phase::Sending(mut queue, approved, work) => {
                let action = queue.pop().expect("an empty queue is not kept");
                if self.send(&action, index, world)
                    && !action.is_delete()
                    && approved.actions().contains(&action)
                {
                    queue.retain(|queued| !approved.reports().contains(queued));
                }
                Phase::after(queue, approved, work)
            }
            Phase::Working(work) if host.work(&work, self.round.since, &mut world.server) => {
                self.woken = true;
                Phase::Idle
            }
            working => working,
        };
    }

    fn draft(
        &mut self,
        index: &mut Index,
        host: &H,
        world: &mut World,
    ) -> Option<Box<Confirmation<H::Node>>> {
        let World { server, rng, .. } = world;
        (self.woken, self.timer) = (false, None);
        while let Some((written, lists)) = self.unseen.last() {
            if !index.shows(written, *lists) {
                server.coverage.note("waited for our own write");
                return None;
            }
            self.replaced.extend(self.unseen.pop().map(|(written, _)| written.target));
        }
        let inputs = Inputs {
            failures: self.failures.clone(),
            last_seen: self.last_seen.clone(),
            ..inputs(server.now)
        };
        let id = self.subject.id.clone();
        let draft =
            Draft::new(Question { planner: self.planner, state: host.state(&id, server), id, inputs }, index);
        let missing = draft.missing();
        let mut wanted = Vec::from_iter(&missing);
        wanted.sort_by_cached_key(|query| digest(&query.kind));
        wanted.iter().for_each(|query| _ = index.want(&query.kind, &query.fields));
        if missing.is_empty() {
            self.keys.clear();
        }
        let choice = rng.usize(..4);
        self.keys.extend(draft.queries().flat_map(|query| query.keys(|keys| keys[choice % keys.len()])));
        self.keys.sort_unstable();
        self.keys.dedup();
        if !missing.is_empty() {
            return None;
        }
        let failures = self.failures.len();
        self.failures
            .retain(|failure| draft.actions().iter().any(|a| is_same_object(a.target(), &failure.target)));
        if self.failures.len() < failures {
            return self.draft(index, host, world);
        }
        self.timer = draft.wake_at();
        if draft.actions().is_empty() && draft.reports().is_empty() && !draft.has_work() {
            (self.retired, self.retries) = (draft.forget(), 0);
            return None;
        }
        if server.tracing {
            let writes = Vec::from_iter(draft.actions().iter().chain(draft.reports()).map(describe));
            eprintln!("     {} drafts {}", self.subject, writes.join(", "));
        }
        let owner_uid =
            if let SubjectId::Owner(owner) = &self.subject.id { owner.uid.clone() } else { String::new() };
        self.round = Round { owner_uid, since: server.revision(), saw_owner_go: self.last_seen.is_some() };
        draft.confirm(|_| true).map(Box::new)
    }

    fn confirm(
        &mut self,
        mut confirmation: Box<Confirmation<H::Node>>,
        World { server, rng, .. }: &mut World,
    ) -> Phase<H> {
        let (approved, work) = match confirmation.step() {
            Confirming::Ready(approved, work) => (approved, work),
            Confirming::Fetch(mut queries) => {
                // They come in a hash map's order, which differs from run to run.
                queries.sort_by_cached_key(digest);
                return Phase::Confirming(confirmation, queries);
            }
        };
        if approved.disputed() {
            server.trace(format_args!("     {} is disputed", self.subject));
            server.coverage.note("dispute");
            self.retry(server);
        }
        let mut actions = approved.actions().to_vec();
        rng.shuffle(&mut actions);
        actions.sort_by_key(|action| !action.is_delete());
        Phase::after(approved.reports().iter().cloned().chain(actions).collect(), approved, work)
    }

    /// Returns whether the write is known to have succeeded.
    fn send(
        &mut self,
        action: &Action,
        index: &Index,
        World { server, rng, faults, send }: &mut World,
    ) -> bool {
        let target = action.target();
        assert!(
            target.uid.is_empty() || !self.replaced.contains(target),
            "{} wrote to {} again, from a view that lacks its own earlier write",
            self.subject,
            target.name
        );
        let present = server.state.get(target.kind.name(), &target.name);
        if present.is_some_and(|present| present.version() == target.version && present.uid != target.uid) {
            server.coverage.note("same version, other UID");
        }
        let (fails, commits) = (rng.u8(..100) < faults.failed_write, rng.bool());
        let answer = (!fails || commits).then(|| send(server, &self.round, action));
        let earlier = self.failures.len();
        if !action.is_status() {
            self.failures.retain(|failure| !is_same_object(&failure.target, target));
        }
        let error = match answer.filter(|_| !fails) {
            Some(Ok(answer)) => {
                let version = answer.map(|stored| stored.version().to_owned());
                self.unseen.push((Written { target: target.clone(), version }, index.lists));
                return true;
            }
            Some(Err(Refusal::Conflict)) => "conflict",
            Some(Err(Refusal::NotFound)) if !target.uid.is_empty() => "conflict",
            Some(Err(_)) => "refused",
            None if commits => "failed after commit",
            None => "failed before commit",
        };
        server.trace(format_args!("     {}: {}: {error}", self.subject, target.name));
        server.coverage.note(error);
        if error != "conflict" && !action.is_status() {
            self.failures.push(action.failure("the write failed".to_owned()));
            self.woken |= self.failures.len() > earlier;
        }
        self.retry(server);
        false
    }

    fn retry(&mut self, server: &Server) {
        let pause = SignedDuration::from_secs(1 << self.retries.min(DOUBLINGS));
        (self.timer, self.retries) =
            (self.timer.into_iter().chain([server.now + pause]).min(), self.retries + 1);
    }
}

impl<H: Host> Phase<H> {
    fn after(queue: Vec<Action>, approved: Approved, work: Option<Work<H>>) -> Phase<H> {
        if queue.is_empty() {
            work.map_or(Phase::Idle, Phase::Working)
        } else {
            Phase::Sending(queue, approved, work)
        }
    }
}

fn is_same_object(a: &Target, b: &Target) -> bool {
    (&a.name, &a.uid) == (&b.name, &b.uid)
}

pub fn describe(action: &Action) -> String {
    let Target { kind, name, version, .. } = action.target();
    let part = if action.is_status() { " status" } else { "" };
    format!("{:?} {} {name}@{version}{part}", action.request().method, kind.name())
}
