//! One schedule: a storm of user actions and faults, then calm, in which everything must come to an end.

use std::sync::Arc;

use jiff::SignedDuration;
use serde_json::Value;
use unmoor_core::kinds;

use super::manifests::*;
use super::oracle::{self, at_rest};
use super::people::Person;
use crate::cluster::{Actor, Server, Stored};
use crate::engine::{BEYOND_DELAYS, BEYOND_RECEIPTS, BEYOND_RETRIES, Cast, Engine};
use crate::programs::{Operator, Program, REGISTRY, World};

const CHANGING_KINDS: [&str; 11] =
    [OWNER, OWNER, CLAIM, CLAIM, CONFIG, POD, LOCK, VOLUME, POLICY, RECORD, SLICE];

struct People;

fn person(engine: &mut Engine) -> Person<'_> {
    Person::new(&mut engine.world.server, &mut engine.world.rng)
}

impl Cast for People {
    fn act(&mut self, engine: &mut Engine) {
        person(engine).act();
    }

    fn tamper_with(&mut self, engine: &mut Engine, target: &Arc<Stored>) {
        if [OWNER, CLAIM, CONFIG].contains(&&*target.kind) {
            person(engine).tamper_with(target);
        }
    }

    /// These people force objects out and lose whole clusters, so what becomes of bytes is not unmoor's doing.
    fn react(&mut self, engine: &mut Engine) {
        engine.world.server.ledger = Default::default();
        engine.world.server.disks.mounts.clear();
    }
}

fn start_operator(engine: &mut Engine) {
    let roots = [
        &unmoor_teardown::POLICY,
        &unmoor_teardown::TEARDOWN,
        &unmoor_teardown::SLICE,
        &kinds::DEFINITION,
        &kinds::ROLE,
    ];
    let name = format!("operator {}", engine.processes.len());
    engine.start(&name, Program::start(Operator, REGISTRY.clone()).rooted_in(&roots.map(|kind| &**kind)));
}

/// Panics if a promise is broken.
pub fn run(seed: u64, tracing: bool) -> Server {
    let mut engine = Engine::new(seed, tracing, oracle::watch_over);
    start_operator(&mut engine);
    if engine.world.rng.u8(..4) == 0 {
        start_operator(&mut engine);
    }
    engine.start_faults();
    // What has yet to arrive of a backup.
    let mut restoring = Vec::new();
    storm(&mut engine, &mut restoring);
    engine.stop_faults();
    restore(&mut engine, &mut restoring, usize::MAX);
    calm(&mut engine);
    engine.world.server
}

fn storm(engine: &mut Engine, restoring: &mut Vec<Value>) {
    person(engine).set_up();
    if engine.world.rng.u8(..4) > 0 {
        engine.run_for(300, &mut People);
    }
    for _ in 0..engine.world.rng.u8(3..12) {
        if engine.world.rng.u8(..5) < 2 {
            fault(engine, restoring);
        }
        person(engine).act();
        let arrivals = engine.world.rng.usize(..4);
        restore(engine, restoring, arrivals);
        engine.run_a_little(400, &mut People);
    }
    if engine.world.rng.bool() {
        person(engine).delete_every_owner();
        let steps = engine.world.rng.usize(..60);
        engine.run_for(steps, &mut People);
        if engine.world.rng.bool() {
            obstruct_unseen(engine);
        }
        engine.run_for(300, &mut People);
    }
}

/// Only a live check can find this obstacle.
fn obstruct_unseen(engine: &mut Engine) {
    let kind = [POD, STATEFUL_SET, LOCK, OWNER, POLICY, VOLUME][engine.world.rng.usize(..6)];
    engine.world.server.trace(format_args!("     every {kind} watch stalls"));
    engine.processes.iter_mut().for_each(|(_, operator)| operator.stall(kind));
    person(engine).obstruct(kind);
}

fn fault(engine: &mut Engine, restoring: &mut Vec<Value>) {
    let World { server, rng, .. } = &mut engine.world;
    match rng.u8(..24) {
        0..19 => engine.disturb(&CHANGING_KINDS),
        19..21 => server.pass(SignedDuration::from_secs(DELAY_SECONDS * 2 / 3)),
        21..23 => {
            server.forbidden = server.forbidden.xor(Some([POD, CLAIM, VOLUME, LOCK, OWNER][rng.usize(..5)]));
            server.trace(format_args!("     forbidden: {:?}", server.forbidden));
        }
        _ => {
            *restoring = person(engine).lose_cluster();
            engine.world.server.rolled_back_at = engine.world.server.revision();
            (0..engine.processes.len()).for_each(|number| engine.crash(number));
        }
    }
}

fn restore(engine: &mut Engine, restoring: &mut Vec<Value>, most: usize) {
    engine.world.server.actor = Actor::Person;
    let arriving = restoring.split_off(restoring.len().saturating_sub(most));
    arriving.into_iter().rev().for_each(|object| drop(engine.world.server.create(object)));
}

fn calm(engine: &mut Engine) {
    engine.settle(BEYOND_RETRIES, &mut People);
    at_rest::check_every_wait_is_explained(&engine.world.server);

    engine.world.server.trace(format_args!("---- the blockers clear"));
    person(engine).clear_the_way();
    engine.settle(BEYOND_DELAYS, &mut People);
    while let Some(record) = at_rest::in_a_declared_deadlock(&engine.world.server.state) {
        engine.world.server.coverage.note("abandoned a deadlock");
        person(engine).abandon(&record);
        engine.settle(BEYOND_DELAYS, &mut People);
    }
    at_rest::check_everything_finished(&engine.world.server);

    if engine.world.rng.u8(..3) == 0 {
        engine.check_that_a_restart_writes_nothing(&mut People);
    }
    engine.world.server.trace(format_args!("---- a day passes"));
    engine.settle(BEYOND_RECEIPTS, &mut People);
    at_rest::check_receipts_expired(&engine.world.server.state);
}
