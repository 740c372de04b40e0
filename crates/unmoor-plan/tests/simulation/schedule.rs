//! One schedule: a storm of user actions and faults, then calm, in which everything must come to an end.

use std::rc::Rc;

use fastrand::Rng;
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use crate::cluster::controllers::{self, Chore};
use crate::cluster::{Actor, Server, Stored};
use crate::manifests::*;
use crate::operator::{Faults, Move, Operator};
use crate::oracle::at_rest;
use crate::people::Person;

const STEP: SignedDuration = SignedDuration::from_millis(20);
/// Far more than any schedule needs to come to rest.
const MOST_STEPS: usize = 20_000;
const BEYOND_RETRIES: SignedDuration = SignedDuration::from_secs(5);
const BEYOND_DELAYS: SignedDuration = SignedDuration::from_hours(1);
const BEYOND_RECEIPTS: SignedDuration = SignedDuration::from_hours(25);
const CHANGING_KINDS: [&str; 11] =
    [OWNER, OWNER, CLAIM, CLAIM, CONFIG, POD, LOCK, VOLUME, POLICY, RECORD, SLICE];

struct Schedule {
    rng: Rng,
    server: Server,
    operators: Vec<Operator>,
    faults: Faults,
    /// The chance, in percent, that a write of the operator is raced by something aimed at it.
    ambush: u8,
    /// The chance, in percent, that a watch gets its turn before a task does.
    promptness: u8,
    /// What Kubernetes has to do, and at which revision that was worked out.
    chores: (Vec<(Rc<Stored>, Chore)>, usize),
    /// What has yet to arrive of a backup.
    restoring: Vec<Value>,
}

/// Panics if a promise is broken.
pub fn run(seed: u64, tracing: bool) -> Server {
    let mut rng = Rng::with_seed(seed);
    let mut server = Server::default();
    (server.tracing, server.now) = (tracing, Timestamp::constant(1_800_000_000, 0));
    let operators = (0..if rng.u8(..4) == 0 { 2 } else { 1 }).map(|_| Operator::start()).collect();
    let mut one_of = |rates: &[u8]| rates[rng.usize(..rates.len())];
    let faults = Faults {
        failed_read: one_of(&[0, 0, 2]),
        failed_write: one_of(&[0, 0, 15]),
        relist: one_of(&[0, 5, 40]),
    };
    let (ambush, promptness) = (one_of(&[0, 10, 25]), one_of(&[20, 80, 100, 100]));
    let (chores, restoring) = Default::default();
    let mut schedule = Schedule { rng, server, operators, faults, ambush, promptness, chores, restoring };
    schedule.storm();
    schedule.calm();
    schedule.server
}

impl Schedule {
    fn person(&mut self) -> Person<'_> {
        Person::new(&mut self.server, &mut self.rng)
    }

    fn storm(&mut self) {
        self.person().set_up();
        if self.rng.u8(..4) > 0 {
            self.run_for(300);
        }
        for _ in 0..self.rng.u8(3..12) {
            if self.rng.u8(..5) < 2 {
                self.fault();
            }
            self.person().act();
            for _ in 0..self.rng.u8(..4) {
                self.restore_one();
            }
            let most = [1, 1, 10, 40, 150, 400][self.rng.usize(..6)];
            let steps = self.rng.usize(..most);
            self.run_for(steps);
            if self.rng.u8(..4) == 0 {
                self.operators.iter_mut().for_each(Operator::resume);
            }
        }
        if self.rng.bool() {
            self.person().delete_every_owner();
            let steps = self.rng.usize(..60);
            self.run_for(steps);
            if self.rng.bool() {
                self.obstruct_unseen();
            }
            self.run_for(300);
        }
    }

    /// Only a live check can find this obstacle.
    fn obstruct_unseen(&mut self) {
        let kind = [POD, STATEFUL_SET, LOCK, OWNER, POLICY, VOLUME][self.rng.usize(..6)];
        self.server.trace(format_args!("     every {kind} watch stalls"));
        self.operators.iter_mut().for_each(|operator| operator.stall(kind));
        self.person().obstruct(kind);
    }

    fn fault(&mut self) {
        let number = self.rng.usize(..self.operators.len());
        let kind = CHANGING_KINDS[self.rng.usize(..CHANGING_KINDS.len())];
        match self.rng.u8(..24) {
            0..3 => self.crash(number),
            3..15 => {
                self.server.trace(format_args!("     the {kind} watch of operator {number} stalls"));
                self.operators[number].stall(kind);
            }
            15..19 => {
                let revision = self.rng.usize(self.server.rolled_back_at..=self.server.revision());
                self.operators[number].rewind(kind, &mut self.server, revision);
                self.operators[number].stall(kind);
            }
            19..21 => self.server.pass(SignedDuration::from_secs(DELAY_SECONDS * 2 / 3)),
            21..23 => {
                let kind = [POD, CLAIM, VOLUME, LOCK, OWNER][self.rng.usize(..5)];
                self.server.forbidden = self.server.forbidden.xor(Some(kind));
                self.server.trace(format_args!("     forbidden: {:?}", self.server.forbidden));
            }
            _ => {
                self.restoring = self.person().lose_cluster();
                self.server.rolled_back_at = self.server.revision();
                (0..self.operators.len()).for_each(|number| self.crash(number));
            }
        }
    }

    fn crash(&mut self, number: usize) {
        self.server.trace(format_args!("     operator {number} restarts"));
        self.server.coverage.note("crash");
        self.operators[number] = Operator::start();
    }

    fn restore_one(&mut self) {
        self.server.actor = Actor::Person;
        self.restoring.pop().and_then(|object| self.server.create(object));
    }

    fn calm(&mut self) {
        self.server.trace(format_args!("---- the faults stop"));
        (self.faults, self.ambush, self.promptness) = (Faults::default(), 0, 100);
        self.operators.iter_mut().for_each(Operator::resume);
        while !self.restoring.is_empty() {
            self.restore_one();
        }
        self.settle(BEYOND_RETRIES);
        at_rest::check_every_wait_is_explained(&self.server);

        self.server.trace(format_args!("---- the blockers clear"));
        self.person().clear_the_way();
        self.settle(BEYOND_DELAYS);
        while let Some(record) = at_rest::in_a_declared_deadlock(&self.server.state) {
            self.server.coverage.note("abandoned a deadlock");
            self.person().abandon(&record);
            self.settle(BEYOND_DELAYS);
        }
        at_rest::check_everything_finished(&self.server);

        if self.rng.u8(..3) == 0 {
            self.server.trace(format_args!("---- a new operator takes over"));
            let revision = self.server.revision();
            self.operators = vec![Operator::start()];
            self.settle(BEYOND_RETRIES);
            let rewritten = self.server.log.get(revision).map(|change| change.object.to_string());
            assert_eq!(rewritten, None, "a restart wrote something");
        }
        self.server.trace(format_args!("---- a day passes"));
        self.settle(BEYOND_RECEIPTS);
        at_rest::check_receipts_expired(&self.server.state);
    }

    fn run_for(&mut self, steps: usize) {
        let horizon = self.server.now + BEYOND_RETRIES;
        (0..steps).all(|_| self.step() || self.skip_to_timer(horizon));
    }

    /// Runs until nothing is left to do within `span` of the last write.
    fn settle(&mut self, span: SignedDuration) {
        let start = self.server.now;
        let quiet = (0..MOST_STEPS).any(|_| {
            let last_write = self.server.log.last().map_or(start, |change| change.at.max(start));
            !self.step() && !self.skip_to_timer(last_write + span)
        });
        assert!(quiet, "Always finishes: the operator is still busy after {MOST_STEPS} steps");
    }

    fn skip_to_timer(&mut self, horizon: Timestamp) -> bool {
        let timer =
            self.operators.iter().filter_map(Operator::next_timer).min().filter(|timer| *timer <= horizon);
        timer.map(|timer| self.server.now = self.server.now.max(timer)).is_some()
    }

    /// Returns whether anything could move.
    fn step(&mut self) -> bool {
        if self.chores.1 != self.server.revision() {
            self.chores = (controllers::pending(&self.server.state), self.server.revision());
        }
        let operators = || self.operators.iter().enumerate();
        let watches = || -> Vec<_> {
            operators().flat_map(|(n, o)| o.watches_behind(&self.server).map(move |next| (n, next))).collect()
        };
        let tasks = || -> Vec<_> {
            operators().flat_map(|(n, o)| o.tasks_ready(self.server.now).map(move |next| (n, next))).collect()
        };
        let (first, second): (&dyn Fn() -> _, &dyn Fn() -> _) =
            if self.rng.u8(..100) < self.promptness { (&watches, &tasks) } else { (&tasks, &watches) };
        let next = self.rng.choice(first()).or_else(|| self.rng.choice(second()));
        match next.filter(|_| self.chores.0.is_empty() || self.rng.u8(..8) > 0) {
            Some((number, next)) => self.make(number, &next),
            None => {
                let Some((object, chore)) = self.rng.choice(&self.chores.0) else { return false };
                controllers::perform(&mut self.server, object, chore, &mut self.rng);
            }
        }
        self.server.pass(STEP);
        true
    }

    fn make(&mut self, number: usize, next: &Move) {
        let sending = self.operators[number].about_to_send(next).filter(|action| !action.is_status());
        if let Some(action) = sending.filter(|_| self.rng.u8(..100) < self.ambush) {
            let target = self.server.state.by_uid(&action.target().uid).cloned();
            match (self.rng.u8(..6), target.filter(|target| [OWNER, CLAIM, CONFIG].contains(&&*target.kind)))
            {
                (0, _) => return self.crash(number),
                (1, _) => return self.operators[number].pause(next),
                (2, _) => self.person().act(),
                (_, Some(target)) => self.person().tamper_with(&target),
                (_, None) => {}
            }
        }
        self.operators[number].make(next, &mut self.server, self.faults, &mut self.rng);
    }
}
