//! One subject's loop, cut into steps that anything can come between: the draft, each read, each write.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use fastrand::Rng;
use jiff::{SignedDuration, Timestamp};
use unmoor_core::{
    Action, Approved, Confirmation, Confirming, Draft, Failure, Inputs, Key, Object, Query, Question,
    Subject, SubjectId, Target, Unseen, Written,
};

use super::index::Index;
use super::{Faults, REGISTRY};
use crate::cluster::{Actor, Server, api};
use crate::oracle;
use crate::oracle::Round;

const BACKOFF: SignedDuration = SignedDuration::from_secs(1);

pub struct Task {
    pub subject: Subject,
    pub woken: bool,
    pub paused: bool,
    pub retired: bool,
    pub timer: Option<Timestamp>,
    pub last_seen: Option<Arc<Object>>,
    /// Sorted.
    keys: Vec<Key>,
    phase: Phase,
    round: Round,
    /// Our writes that the index may not show yet, each with the number of lists before it.
    unseen: Vec<(Written, usize)>,
    /// The versions that our writes have replaced.
    replaced: Vec<Target>,
    failures: Vec<Failure>,
}

enum Phase {
    Idle,
    Confirming(Box<Confirmation>, Vec<Query>),
    /// The last is sent first.
    Sending(Vec<Action>, Approved),
}

impl Task {
    pub fn new(subject: Subject) -> Task {
        let (paused, retired, timer, last_seen, keys, round, unseen, replaced, failures) = Default::default();
        let (woken, phase) = (true, Phase::Idle);
        Task {
            subject,
            woken,
            paused,
            retired,
            timer,
            last_seen,
            keys,
            phase,
            round,
            unseen,
            replaced,
            failures,
        }
    }

    pub fn is_idle(&self) -> bool {
        matches!(self.phase, Phase::Idle)
    }

    pub fn is_ready(&self, now: Timestamp) -> bool {
        !self.paused && (self.woken || !self.is_idle() || self.timer.is_some_and(|timer| timer <= now))
    }

    pub fn listens_to(&self, key: Key) -> bool {
        self.keys.binary_search(&key).is_ok()
    }

    pub fn about_to_send(&self) -> Option<&Action> {
        if let Phase::Sending(queue, _) = &self.phase { queue.last() } else { None }
    }

    /// A cache that has gone back in time cannot know better.
    pub fn excuse_repeats(&mut self) {
        self.replaced.clear();
        self.unseen.clear();
    }

    pub fn step(&mut self, index: &mut Index, server: &mut Server, faults: Faults, rng: &mut Rng) {
        self.phase = match std::mem::replace(&mut self.phase, Phase::Idle) {
            Phase::Idle => match self.draft(index, server, rng) {
                Some(confirmation) => self.confirm(confirmation, server, rng),
                None => Phase::Idle,
            },
            Phase::Confirming(mut confirmation, mut queries) => {
                let query = queries.swap_remove(rng.usize(..queries.len()));
                let mut objects = api::read(server, &query);
                if rng.u8(..100) < faults.failed_read {
                    server.trace(format_args!("     {} fails to read {}", self.subject, query.kind));
                    objects = Err(Unseen::Failed("500".to_owned()));
                }
                let info = api::discover(server, &query.kind);
                confirmation.answer(query, info, objects);
                if queries.is_empty() {
                    self.confirm(confirmation, server, rng)
                } else {
                    Phase::Confirming(confirmation, queries)
                }
            }
            Phase::Sending(mut queue, approved) => {
                let action = queue.pop().expect("an empty queue is not kept");
                if self.send(&action, index, server, faults, rng)
                    && !action.is_delete()
                    && approved.actions().contains(&action)
                {
                    queue.retain(|queued| !approved.reports().contains(queued));
                }
                if queue.is_empty() { Phase::Idle } else { Phase::Sending(queue, approved) }
            }
        };
    }

    fn draft(&mut self, index: &mut Index, server: &mut Server, rng: &mut Rng) -> Option<Box<Confirmation>> {
        (self.woken, self.timer) = (false, None);
        while let Some((written, lists)) = self.unseen.last() {
            if !index.shows(written, *lists) {
                server.coverage.note("waited for our own write");
                return None;
            }
            self.replaced.extend(self.unseen.pop().map(|(written, _)| written.target));
        }
        let planner = REGISTRY.planner(self.subject.planner).unwrap();
        let inputs = Inputs {
            now: server.now,
            failures: self.failures.clone(),
            last_seen: self.last_seen.clone(),
            ..Inputs::default()
        };
        let draft = Draft::new(Question { planner, id: self.subject.id.clone(), inputs, state: () }, index);
        let missing = draft.missing();
        missing.iter().for_each(|query| index.want(&query.kind, &query.fields));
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
            return self.draft(index, server, rng);
        }
        self.timer = draft.wake_at();
        if draft.actions().is_empty() && draft.reports().is_empty() {
            self.retired = draft.forget();
            return None;
        }
        server.trace(format_args!("     {} drafts {}", self.subject, describe(&draft, server.tracing)));
        let owner_uid =
            if let SubjectId::Owner(owner) = &self.subject.id { owner.uid.clone() } else { String::new() };
        self.round = Round { owner_uid, since: server.revision(), saw_owner_go: self.last_seen.is_some() };
        draft.confirm(|_| true).map(Box::new)
    }

    fn confirm(&mut self, mut confirmation: Box<Confirmation>, server: &mut Server, rng: &mut Rng) -> Phase {
        let approved = match confirmation.step() {
            Confirming::Ready(approved, _) => approved,
            Confirming::Fetch(mut queries) => {
                // They come in a hash map's order, which differs from run to run.
                queries
                    .sort_by_cached_key(|query| BuildHasherDefault::<DefaultHasher>::new().hash_one(query));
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
        let queue: Vec<Action> = approved.reports().iter().cloned().chain(actions).collect();
        if queue.is_empty() { Phase::Idle } else { Phase::Sending(queue, approved) }
    }

    /// Returns whether the write is known to have succeeded.
    fn send(
        &mut self,
        action: &Action,
        index: &Index,
        server: &mut Server,
        faults: Faults,
        rng: &mut Rng,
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
        server.actor = Actor::Operator;
        let answer = (!fails || commits).then(|| oracle::watch_over(server, &self.round, action));
        let earlier = self.failures.len();
        if !action.is_status() {
            self.failures.retain(|failure| !is_same_object(&failure.target, target));
        }
        match answer.filter(|_| !fails) {
            Some(Ok(answer)) => {
                let version = answer.map(|stored| stored.version().to_owned());
                self.unseen.push((Written { target: target.clone(), version }, index.lists));
                return true;
            }
            Some(Err(api::Outdated)) => {
                server.trace(format_args!("     {} gets a conflict on {}", self.subject, target.name));
                server.coverage.note("conflict");
            }
            None => {
                server.trace(format_args!("     {} gets an error on {}", self.subject, target.name));
                server.coverage.note(if commits { "failed after commit" } else { "failed before commit" });
                if !action.is_status() {
                    self.failures.push(Failure { target: target.clone(), message: "500".to_owned() });
                    self.woken |= self.failures.len() > earlier;
                }
            }
        }
        self.retry(server);
        false
    }

    fn retry(&mut self, server: &Server) {
        self.timer = self.timer.into_iter().chain([server.now + BACKOFF]).min();
    }
}

fn is_same_object(a: &Target, b: &Target) -> bool {
    (&a.name, &a.uid) == (&b.name, &b.uid)
}

fn describe(draft: &Draft, wanted: bool) -> String {
    let describe = |action: &Action| {
        let Target { kind, name, version, .. } = action.target();
        let part = if action.is_status() { " status" } else { "" };
        format!("{:?} {} {name}@{version}{part}", action.request().method, kind.name())
    };
    let actions = draft.actions().iter().chain(draft.reports()).filter(|_| wanted);
    actions.map(describe).collect::<Vec<_>>().join(", ")
}
