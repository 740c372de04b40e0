//! Lets processes and Kubernetes take turns, in an order that a seed decides.

use std::sync::Arc;

use fastrand::Rng;
use jiff::{SignedDuration, Timestamp};
use unmoor_core::Action;

use crate::cluster::api::Answer;
use crate::cluster::controllers::{self, Chore};
use crate::cluster::{Actor, Server, Stored};
use crate::programs::{Faults, Move, Process, Round, World};

const STEP: SignedDuration = SignedDuration::from_millis(5);
/// Far more than any schedule needs to come to rest.
const MOST_STEPS: usize = 50_000;
pub const BEYOND_RETRIES: SignedDuration = SignedDuration::from_secs(10);
pub const BEYOND_DELAYS: SignedDuration = SignedDuration::from_hours(2);
pub const BEYOND_RECEIPTS: SignedDuration = SignedDuration::from_hours(25);

type Chores = Vec<(Arc<Stored>, Chore)>;

/// The people of a schedule.
pub trait Cast {
    fn act(&mut self, engine: &mut Engine);
    /// Changes an object that is about to be written, in a way that should change the decision.
    fn tamper_with(&mut self, engine: &mut Engine, target: &Arc<Stored>);
    /// What follows by itself from a change.
    fn react(&mut self, _: &mut Engine) {}
}

pub struct Engine {
    pub world: World,
    /// Each with a name.
    pub processes: Vec<(String, Box<dyn Process>)>,
    /// The chance, in percent, that a write is raced by something aimed at it.
    ambush: u8,
    /// The chance, in percent, that a watch gets its turn before a task does.
    promptness: u8,
    /// What Kubernetes has to do, unless something has changed since.
    chores: Option<(Chores, usize)>,
    /// Writes whose process has died, and that are still on their way.
    late: Vec<(Actor, Action, Round)>,
    moves: Vec<(usize, Move)>,
}

impl Engine {
    pub fn new(seed: u64, tracing: bool, send: fn(&mut Server, &Round, &Action) -> Answer) -> Engine {
        let world = World {
            server: Server::new(tracing),
            rng: Rng::with_seed(seed),
            faults: Faults::default(),
            send,
        };
        Engine {
            world,
            processes: Vec::new(),
            ambush: 0,
            promptness: 100,
            chores: None,
            late: Vec::new(),
            moves: Vec::new(),
        }
    }

    pub fn start(&mut self, name: &str, process: impl Process + 'static) {
        self.processes.push((name.to_owned(), Box::new(process)));
    }

    pub fn stop(&mut self, is_it: impl Fn(&str) -> bool) {
        self.processes
            .extract_if(.., |(name, _)| is_it(name))
            .for_each(|(_, mut process)| process.crash(&mut self.world.server));
    }

    pub fn start_faults(&mut self) {
        let mut one_of = |rates: &[u8]| rates[self.world.rng.usize(..rates.len())];
        let faults = Faults {
            failed_read: one_of(&[0, 0, 2]),
            failed_write: one_of(&[0, 0, 15]),
            relist: one_of(&[0, 5, 40]),
        };
        (self.ambush, self.promptness) = (one_of(&[0, 10, 25]), one_of(&[20, 80, 100, 100]));
        self.world.faults = faults;
    }

    pub fn stop_faults(&mut self) {
        self.world.server.trace(format_args!("---- the faults stop"));
        (self.world.faults, self.ambush, self.promptness) = (Faults::default(), 0, 100);
        while !self.late.is_empty() {
            self.deliver();
        }
        self.resume();
    }

    /// Crashes a process, or holds back or rewinds its watch of one of these kinds.
    pub fn disturb(&mut self, kinds: &[&str]) {
        let World { server, rng, .. } = &mut self.world;
        // The operators come first, and get more than their share.
        let number = if rng.bool() { 0 } else { rng.usize(..self.processes.len()) };
        let (kind, (name, process)) = (kinds[rng.usize(..kinds.len())], &mut self.processes[number]);
        match rng.u8(..19) {
            0..3 => return self.crash(number),
            3..15 => server.trace(format_args!("     the {kind} watch of {name} stalls")),
            _ => {
                let revision = rng.usize(server.rolled_back_at..=server.revision());
                process.rewind(kind, server, revision);
            }
        }
        process.stall(kind);
    }

    pub fn crash(&mut self, number: usize) {
        let (server, (name, process)) = (&mut self.world.server, &mut self.processes[number]);
        server.trace(format_args!("     {name} is killed"));
        server.coverage.note("crash");
        process.crash(server);
    }

    pub fn resume(&mut self) {
        self.processes.iter_mut().for_each(|(_, process)| process.resume());
    }

    /// Lets one write of a dead process arrive, if there is one.
    pub fn deliver(&mut self) {
        let Some((actor, action, round)) = self.late.pop() else { return };
        self.world.server.actor = actor;
        if (self.world.send)(&mut self.world.server, &round, &action).is_ok() {
            self.world.server.coverage.note(if action.target().uid.is_empty() {
                "late create"
            } else {
                "late write"
            });
        }
    }

    /// For a while that is seldom long enough to come to rest.
    pub fn run_a_little(&mut self, longest: usize, cast: &mut dyn Cast) {
        let rng = &mut self.world.rng;
        let most = [1, 1, longest / 40, longest / 10, longest / 3, longest][rng.usize(..6)];
        let steps = rng.usize(..most);
        self.run_for(steps, cast);
        match self.world.rng.u8(..4) {
            0 => self.resume(),
            1 => self.deliver(),
            _ => {}
        }
    }

    pub fn run_for(&mut self, steps: usize, cast: &mut dyn Cast) {
        let horizon = self.world.server.now + BEYOND_RETRIES;
        (0..steps).all(|_| self.step(cast) || self.skip_to_timer(horizon));
    }

    /// Or until all is at rest.
    pub fn run_until(&mut self, cast: &mut dyn Cast, is_reached: impl Fn(&Server) -> bool) {
        let horizon = self.world.server.now + BEYOND_RETRIES;
        while !is_reached(&self.world.server) && (self.step(cast) || self.skip_to_timer(horizon)) {}
    }

    /// Runs until nothing is left to do within `span` of the last write.
    pub fn settle(&mut self, span: SignedDuration, cast: &mut dyn Cast) {
        let start = self.world.server.now;
        let quiet = (0..MOST_STEPS).any(|_| {
            let last_write = self.world.server.log.last().map_or(start, |change| change.at.max(start));
            !self.step(cast) && !self.skip_to_timer(last_write + span)
        });
        assert!(quiet, "Always finishes: still busy after {MOST_STEPS} steps");
    }

    /// A write would show that something had not been woken.
    pub fn check_that_a_restart_writes_nothing(&mut self, cast: &mut dyn Cast) {
        self.world.server.trace(format_args!("---- the operator restarts"));
        let (revision, now) = (self.world.server.revision(), self.world.server.now);
        self.crash(0);
        while self.step(cast) && self.world.server.revision() == revision {
            // No timer may fall due meanwhile.
            self.world.server.now = now;
        }
        let rewritten = self.world.server.log.get(revision).map(|change| change.object.to_string());
        assert_eq!(rewritten, None, "a restart wrote something");
    }

    fn skip_to_timer(&mut self, horizon: Timestamp) -> bool {
        let timer = self
            .processes
            .iter()
            .filter_map(|(_, it)| it.next_timer())
            .min()
            .filter(|timer| *timer <= horizon);
        timer.map(|timer| self.world.server.now = self.world.server.now.max(timer)).is_some()
    }

    fn find_move(&mut self) -> Option<(usize, Move)> {
        let World { server, rng, .. } = &mut self.world;
        let watches_first = rng.u8(..100) < self.promptness;
        self.moves.clear();
        for watches in [watches_first, !watches_first] {
            for (number, (_, process)) in self.processes.iter_mut().enumerate() {
                let found = &mut |next| self.moves.push((number, next));
                if watches {
                    process.watches_behind(server, found)
                } else {
                    process.tasks_ready(server, found)
                }
            }
            if !self.moves.is_empty() {
                break;
            }
        }
        rng.choice(&self.moves).copied()
    }

    /// Returns whether anything could move.
    fn step(&mut self, cast: &mut dyn Cast) -> bool {
        if self.chores.as_ref().is_none_or(|(_, revision)| *revision != self.world.server.revision()) {
            cast.react(self);
            self.chores = Some((controllers::pending(&self.world.server), self.world.server.revision()));
        }
        let next = self.find_move();
        let World { server, rng, .. } = &mut self.world;
        let chores = self.chores.as_ref().map_or(&[][..], |(chores, _)| chores);
        match next.filter(|_| chores.is_empty() || rng.u8(..8) > 0) {
            Some((number, next)) => self.make(number, next, cast),
            None => {
                let Some((object, chore)) = rng.choice(chores) else { return false };
                controllers::perform(server, object, chore);
                self.chores = None;
            }
        }
        self.world.server.pass(STEP);
        if let Some(promise) = &self.world.server.ledger.broken {
            panic!("{promise}");
        }
        true
    }

    fn make(&mut self, number: usize, next: Move, cast: &mut dyn Cast) {
        let (World { server, rng, .. }, process) = (&mut self.world, &mut self.processes[number].1);
        let sending = process.about_to_send(next).filter(|(action, _)| !action.is_status());
        if let Some((action, round)) = sending.filter(|_| rng.u8(..100) < self.ambush) {
            match (rng.u8(..7), server.state.by_uid(&action.target().uid).cloned()) {
                (0, _) => return self.crash(number),
                (1, _) => {
                    self.late.push((process.actor(), action.clone(), round.clone()));
                    return self.crash(number);
                }
                (2, _) => return process.pause(next),
                (3, _) => return cast.act(self),
                (_, Some(target)) => return cast.tamper_with(self, &target),
                (_, None) => {}
            }
        }
        process.make(next, &mut self.world);
    }
}
