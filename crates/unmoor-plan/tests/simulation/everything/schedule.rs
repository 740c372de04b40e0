//! One schedule: some of the features are in use, people act among faults, and then everything must end.

use std::sync::Arc;

use jiff::SignedDuration;

use super::claims::{OF_CLAIMS, OF_OWNERS};
use super::jobs::OF_JOBS;
use super::volumes::OF_VOLUMES;
use super::{Deed, Person, ending, site};
use crate::cluster::{Server, Stored};
use crate::engine::{BEYOND_RETRIES, Cast, Engine};
use crate::judge;
use crate::names::*;
use crate::programs::{Operator, Program, REGISTRY};

pub struct People {
    pub(super) deeds: Vec<Deed>,
    pub(super) has_jobs: bool,
}

impl Cast for People {
    fn act(&mut self, engine: &mut Engine) {
        // Many deeds need an object that may not be there.
        (0..4).find_map(|_| {
            let mut lot = engine.world.rng.u32(..self.deeds.iter().map(|(weight, _)| weight).sum::<u32>());
            let (_, deed) = self
                .deeds
                .iter()
                .find(|(weight, _)| lot.checked_sub(*weight).map(|rest| lot = rest).is_none())?;
            deed(&mut Person(engine))
        });
    }

    fn tamper_with(&mut self, engine: &mut Engine, target: &Arc<Stored>) {
        match &*target.kind {
            CLAIM | VOLUME => Person(engine).tamper_with_storage(target),
            LOCAL_VOLUME => Person(engine).tamper_with_volume(target),
            WORKFLOW | PERSISTENT | MOVEMENT => Person(engine).tamper_with_job(target),
            _ => {}
        }
    }

    fn react(&mut self, engine: &mut Engine) {
        if self.has_jobs {
            Person(engine).keep_jobs_going();
        }
    }
}

pub fn installed(seed: u64, tracing: bool) -> Engine {
    let mut engine = Engine::new(seed, tracing, judge::watch_over);
    site::install(&mut engine.world.server);
    for number in 0..if engine.world.rng.u8(..4) == 0 { 2 } else { 1 } {
        engine.start(&format!("operator {number}"), Program::start(Operator, REGISTRY.clone()));
    }
    engine
}

/// Panics if a promise is broken.
pub fn run(seed: u64, tracing: bool) -> Server {
    let mut engine = installed(seed, tracing);
    let mut people = set_up(&mut Person(&mut engine));
    if engine.world.rng.u8(..4) > 0 {
        engine.settle(BEYOND_RETRIES, &mut people);
    }
    engine.start_faults();
    for _ in 0..engine.world.rng.u8(3..12) {
        if engine.world.rng.u8(..5) < 2 {
            fault(&mut engine);
        }
        people.act(&mut engine);
        engine.run_a_little(400, &mut people);
    }
    engine.stop_faults();
    ending::calm(&mut engine, &mut people);
    engine.world.server
}

fn set_up(person: &mut Person) -> People {
    let (claims, owners, volumes, jobs) = person.pick(&[
        (true, false, false, false),
        (true, false, false, false),
        (true, true, false, false),
        (true, true, false, false),
        (true, false, true, false),
        (true, false, true, false),
        (false, false, false, true),
        (false, false, false, true),
        (true, true, true, true),
    ]);
    let nodes = if jobs && person.one_in(3) { 2 } else { usize::from(volumes || jobs) };
    for node in &site::NODES[..nodes] {
        site::add(person.server(), site::node(node));
        person.switch_agent(node);
    }
    if volumes {
        site::add(person.server(), site::local_classes());
        person.create_volume();
    }
    if owners {
        let (class, list) = (person.class(), person.pick(&["stages", "afterwards"]));
        site::add(person.server(), [site::database_policy(list), site::stateful_set_policy()]);
        match person.one_in(2) {
            true => site::add(person.server(), [site::database("ann"), site::database_claim(class)]),
            false => site::add(person.server(), [site::stateful_set(class)]),
        }
    } else if claims {
        person.create_claim();
    }
    if jobs {
        site::add(person.server(), [site::file_system(), site::mover()]);
    }
    let lists = [(claims, OF_CLAIMS), (owners, OF_OWNERS), (volumes, OF_VOLUMES), (jobs, OF_JOBS)];
    let mut deeds =
        Vec::from_iter(lists.into_iter().filter(|(is_on, _)| *is_on).flat_map(|(_, list)| list).copied());
    if !claims {
        deeds.extend(
            OF_CLAIMS.iter().chain(OF_VOLUMES).filter(|(weight, _)| *weight <= 2).map(|(_, deed)| (1, *deed)),
        );
    }
    People { deeds, has_jobs: jobs }
}

fn fault(engine: &mut Engine) {
    let server = &mut engine.world.server;
    match engine.world.rng.u8(..8) {
        0 => server.pass(SignedDuration::from_mins(20)),
        1 => server.pass(SignedDuration::from_mins(61)),
        _ => {
            let changed = server.log.iter().rev().take(20).map(|change| change.object.kind.clone());
            let kinds = Vec::from_iter(changed);
            engine.disturb(&Vec::from_iter(kinds.iter().map(String::as_str).chain([POD, CLAIM, VOLUME])));
        }
    }
}
