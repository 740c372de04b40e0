//! The calm after the faults: waits are explained, blockers clear, and at last people delete all that they have.

use std::sync::Arc;

use unmoor_api::names::{PROTECT_ANNOTATION, SCALED_DOWN_ANNOTATION};

use super::schedule::People;
use super::{Person, site};
use crate::cluster::{Actor, Server, Stored};
use crate::engine::{BEYOND_DELAYS, BEYOND_RECEIPTS, BEYOND_RETRIES, Engine};
use crate::judge::at_rest;
use crate::names::*;
use crate::programs::Errand;

fn check(engine: &Engine, check: fn(&Server) -> Option<String>) {
    if let Some(promise) = check(&engine.world.server) {
        panic!("{promise}");
    }
}

pub fn calm(engine: &mut Engine, people: &mut People) {
    // The removals of two folders would be tried in turns, with no pause that is long enough to count as rest.
    let Server { disks, state, .. } = &mut engine.world.server;
    disks.copies_fail &= [WORKFLOW, PERSISTENT].iter().all(|kind| state.all(kind).count() < 2);
    engine.settle(BEYOND_RETRIES, people);
    check(engine, at_rest::silence);

    engine.world.server.trace(format_args!("---- the blockers clear"));
    engine.stop(|name| name == "a command");
    for span in [BEYOND_RETRIES, BEYOND_DELAYS, BEYOND_RECEIPTS] {
        Person(engine).clear_the_way();
        engine.resume();
        engine.settle(span, people);
    }
    check(engine, at_rest::unfinished);
    check(engine, at_rest::leak);
    note_coverage(&mut engine.world.server);
    match engine.world.rng.u8(..4) {
        0 => engine.check_that_a_restart_writes_nothing(people),
        1 => delete_everything(engine, people),
        _ => {}
    }
}

fn delete_everything(engine: &mut Engine, people: &mut People) {
    engine.world.server.trace(format_args!("---- everything is deleted"));
    for kinds in
        [&[OWNER, STATEFUL_SET, WORKFLOW, PERSISTENT, FILE_SYSTEM][..], &[CLAIM, LOCAL_VOLUME, MOVER]]
    {
        Person(engine).each(kinds, |person, object| person.server().discard(object));
        engine.settle(BEYOND_DELAYS, people);
    }
    Person(engine).each(&[VOLUME], |person, volume| _ = person.command(Errand::Purge(volume.object(), true)));
    engine.settle(BEYOND_RECEIPTS, people);
    check(engine, at_rest::unfinished);
    check(engine, at_rest::leak);
    let left = engine
        .world
        .server
        .state
        .iter()
        .find(|it| [CLAIM, FILE_SYSTEM, PERSISTENT, MOVEMENT, RECORD, DAEMON_SET].contains(&&*it.kind));
    assert_eq!(left.map(ToString::to_string), None, "Nothing left");
}

fn note_coverage(server: &mut Server) {
    let is_scaled_down = |it: &Stored| it.annotation(SCALED_DOWN_ANNOTATION).is_some() && it.terminating;
    if server.log.iter().any(|change| change.actor == Actor::Operator && is_scaled_down(&change.object)) {
        server.coverage.note("scaled down");
    }
    if server.ledger.stakes.values().any(|stake| stake.unsaved) {
        server.coverage.note("kept results");
    }
}

impl Person<'_> {
    fn each(&mut self, kinds: &[&str], deed: impl Fn(&mut Self, &Arc<Stored>)) {
        let state = self.server().state.clone();
        kinds.iter().flat_map(|kind| state.all(kind)).for_each(|object| deed(self, object));
    }

    /// Takes away everything that a deletion may rightly wait for, but no claim that is alive.
    fn clear_the_way(&mut self) {
        let server = self.server();
        server.ledger.running.clear();
        server.disks.copies_fail = false;
        server
            .disks
            .mounts
            .retain(|mount| !mount.through.is_empty() || server.state.by_uid(&mount.user).is_some());
        for object in server.state.clone().iter() {
            if object.has_finalizer(FOREIGN_FINALIZER) || object.annotation(PROTECT_ANNOTATION).is_some() {
                server.set_finalizer(object, FOREIGN_FINALIZER, false);
                server.annotate(object, PROTECT_ANNOTATION, None);
            }
        }
        self.each(&[POD], |person, pod| {
            if pod.parent_uid().is_none() || pod.phase().is_empty() {
                person.server().discard(pod);
            }
        });
        let has_deleted_claims = self.server().state.all(CLAIM).any(|claim| claim.terminating);
        self.each(&[STATEFUL_SET], |person, set| {
            person.server().edit(set, |json| {
                json["spec"]["replicas"] =
                    if has_deleted_claims { 0.into() } else { json["spec"]["replicas"].take() }
            });
        });
        // A teardown waits for a volume that is to go, and one that was made by hand goes only with its LocalVolume.
        self.each(&[LOCAL_VOLUME], |person, local| {
            let is_to_go = |volume: &Arc<Stored>| {
                volume.phase() == "Released" && (volume.terminating || !volume.is_retained())
            };
            let is_by_hand = local.spec()["claimRef"]["uid"].is_null();
            if person
                .server()
                .state
                .get(VOLUME, &local.name)
                .is_some_and(|it| is_to_go(it) && (is_by_hand || it.terminating))
            {
                person.server().discard(local);
            }
        });
        self.each(&[NODE], |person, node| {
            if person.0.processes.iter().all(|(name, _)| *name != format!("the agent of {}", node.name)) {
                person.switch_agent(&node.name);
            }
        });
        self.each(&[WORKFLOW], |person, workflow| _ = person.advance(workflow));
        if self.any(&[PERSISTENT, MOVEMENT]).is_some() {
            self.create(site::mover());
        }
    }
}
