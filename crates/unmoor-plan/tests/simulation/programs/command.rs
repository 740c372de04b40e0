//! One run of a command, cut into its reads and writes.

use unmoor_core::{Action, Approved, Snapshot, Store};

use super::{Errand, Move, Process, Round, World, inputs};
use crate::cluster::{Actor, Intent, Refusal, Server, digest};

/// A real command gives up after a minute without progress.
const ROUNDS: usize = 60;
/// So many decisions without a write show that it waits.
const WAITING: usize = 3;

pub struct Command {
    errand: Errand,
    intent: Intent,
    store: Store,
    queue: Vec<Action>,
    round: Round,
    rounds: usize,
    /// How many decisions have had no write since this revision.
    idle: (usize, usize),
    paused: bool,
}

impl Command {
    pub fn new(errand: Errand) -> Command {
        let (store, queue, round, rounds, idle, paused) = Default::default();
        Command { intent: errand.intent(), errand, store, queue, round, rounds, idle, paused }
    }

    fn decide(&mut self, World { server, rng, .. }: &mut World) {
        let decided =
            Approved::on_live_reads(&self.store, &inputs(server.now), |view| self.errand.decide(view));
        let mut fetches = self.store.take_misses();
        if fetches.is_empty() {
            let (errand, approved) = decided.unwrap_or((Errand::Ended, Approved::default()));
            (self.errand, self.queue, self.store) = (errand, approved.actions().to_vec(), Store::default());
            let is_idle = self.queue.is_empty() && self.idle.1 == server.revision();
            (self.idle, self.rounds) =
                ((if is_idle { self.idle.0 + 1 } else { 0 }, server.revision()), self.rounds + 1);
        }
        fetches.sort_by_cached_key(|fetch| digest(&fetch.query));
        rng.shuffle(&mut fetches);
        // Those that are left out are missed again.
        fetches.truncate(rng.usize(1..=fetches.len().max(1)));
        for fetch in fetches {
            let (info, objects) = (server.describe(&fetch.query.kind), server.read(&fetch.query));
            self.store.answer(fetch, info, objects);
        }
    }
}

impl Process for Command {
    fn actor(&self) -> Actor {
        Actor::Command(self.intent)
    }

    fn tasks_ready(&self, server: &Server, found: &mut dyn FnMut(Move)) {
        let waits = self.idle.0 >= WAITING && self.idle.1 == server.revision();
        let goes_on = !matches!(self.errand, Errand::Ended) && self.rounds < ROUNDS && !waits;
        if !self.paused && (goes_on || !self.queue.is_empty()) {
            found(Move::Run(0));
        }
    }

    fn make(&mut self, _: Move, world: &mut World) {
        let Some(action) = self.queue.pop() else { return self.decide(world) };
        world.server.actor = self.actor();
        match (world.send)(&mut world.server, &self.round, &action) {
            Err(Refusal::Forbidden) => self.crash(&mut world.server),
            Err(_) => {}
            Ok(_) => world.server.coverage.note(format!("{:?} wrote", self.intent)),
        }
    }

    fn about_to_send(&self, _: Move) -> Option<(&Action, &Round)> {
        Some((self.queue.last()?, &self.round))
    }

    fn pause(&mut self, _: Move) {
        self.paused = true;
    }

    fn resume(&mut self) {
        self.paused = false;
    }

    fn crash(&mut self, _: &mut Server) {
        (self.errand, self.queue) = (Errand::Ended, Vec::new());
    }
}
