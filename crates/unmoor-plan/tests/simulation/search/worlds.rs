//! The small worlds. Each person does their deeds in order, at any moment.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use jiff::SignedDuration;

use crate::cluster::{Server, Stored, place_of};
use crate::everything::site::{self, CLASSES, LOCAL_CLASSES};
use crate::names::*;
use crate::programs::Errand;

/// What it is called, and what it does. It may start a command.
type Deed = (&'static str, fn(&mut Server) -> Option<Errand>);

pub struct World {
    /// All comes to rest after each.
    pub set_up: &'static [fn(&mut Server)],
    pub people: &'static [&'static [Deed]],
    /// The kinds whose watch can stand still.
    pub watches: &'static [&'static str],
    /// How many faults a quick search allows.
    pub faults: u8,
    /// Exactly these fates of the data must be reached.
    pub outcomes: &'static [&'static str],
    pub ends: Mutex<BTreeSet<&'static str>>,
}

fn only(server: &Server, kind: &str) -> Option<Arc<Stored>> {
    server.state.all(kind).next().cloned()
}

fn delete(server: &mut Server, kind: &str, name: &str) -> Option<Errand> {
    let object = server.state.get(kind, name)?.clone();
    server.discard(&object);
    None
}

fn create(server: &mut Server, object: serde_json::Value) -> Option<Errand> {
    site::add(server, [object]);
    None
}

fn pass_an_hour(server: &mut Server) -> Option<Errand> {
    server.pass(SignedDuration::from_mins(61));
    None
}

/// What has become of the one piece of data.
pub fn fate(server: &Server) -> &'static str {
    let Some(place) = server.ledger.stakes.iter().find(|(_, stake)| stake.has_data).map(|(place, _)| place)
    else {
        return "erased";
    };
    match server.state.all(VOLUME).find(|volume| place_of(volume) == Some(place)) {
        Some(volume) if volume.phase() == "Bound" => "bound",
        _ => "kept",
    }
}

pub fn restore_against_purge() -> World {
    World {
        set_up: &[
            site::install,
            |server| _ = create(server, claim("data", CLASSES[0])),
            |server| _ = delete(server, CLAIM, "data"),
        ],
        people: &[
            &[("restores it", |server| {
                only(server, VOLUME).map(|volume| Errand::restore(server, &volume, false))
            })],
            &[("purges it", |server| Some(Errand::Purge(only(server, VOLUME)?.object(), false)))],
            &[("lets its time run out", pass_an_hour)],
        ],
        watches: &[CLAIM, VOLUME],
        faults: 1,
        outcomes: &["bound", "erased", "kept"],
        ends: Mutex::default(),
    }
}

pub fn restore_against_a_second_delete() -> World {
    World {
        people: &[
            &[("restores it", |server| {
                only(server, VOLUME).map(|volume| Errand::restore(server, &volume, false))
            })],
            &[("deletes the new claim", |server| delete(server, CLAIM, "data"))],
        ],
        ..restore_against_purge()
    }
}

pub fn delete_against_re_create() -> World {
    World {
        set_up: &[site::install, |server| {
            site::add(
                server,
                [
                    site::database_policy("afterwards"),
                    site::database("ann"),
                    site::database_claim(CLASSES[1]),
                ],
            )
        }],
        people: &[
            &[
                ("deletes the owner", |server| delete(server, OWNER, "ann")),
                ("creates it again", |server| create(server, site::database("ann"))),
            ],
            &[("lets the delay run out", pass_an_hour)],
        ],
        watches: &[OWNER, CLAIM, RECORD, SLICE],
        faults: 1,
        outcomes: &["bound", "erased"],
        ends: Mutex::default(),
    }
}

pub fn two_owners_of_one_claim() -> World {
    World {
        set_up: &[site::install, |server| {
            let owners = ["ann", "bob"].map(site::database);
            site::add(
                server,
                [site::database_policy("stages"), site::database_claim(CLASSES[1])].into_iter().chain(owners),
            )
        }],
        people: &[
            &[("deletes one owner", |server| delete(server, OWNER, "ann"))],
            &[("deletes the other", |server| delete(server, OWNER, "bob"))],
            &[
                ("starts a pod", |server| create(server, pod("p", "tables"))),
                ("stops it", |server| delete(server, POD, "p")),
            ],
        ],
        watches: &[OWNER, POD, RECORD, SLICE],
        faults: 0,
        outcomes: &["erased"],
        ends: Mutex::default(),
    }
}

/// The part of the world above that is small enough to search with a fault in every run of the tests.
pub fn an_owners_release_against_a_new_user() -> World {
    World {
        set_up: &[site::install, |server| {
            site::add(
                server,
                [site::database_policy("stages"), site::database_claim(CLASSES[1]), site::database("ann")],
            )
        }],
        people: &[
            &[("deletes the owner", |server| delete(server, OWNER, "ann"))],
            &[
                ("starts a pod", |server| create(server, pod("p", "tables"))),
                ("stops it", |server| delete(server, POD, "p")),
            ],
        ],
        faults: 1,
        ..two_owners_of_one_claim()
    }
}

pub fn release_against_adoption() -> World {
    World {
        set_up: &[
            site::install,
            |server| site::add(server, site::node("a").into_iter().chain(site::local_classes())),
            |server| {
                site::add(
                    server,
                    [site::local_volume("disk", "a", "Retain"), claim("files", LOCAL_CLASSES[2])],
                )
            },
            |server| _ = delete(server, CLAIM, "files"),
            |server| _ = create(server, claim("heir", LOCAL_CLASSES[2])),
        ],
        people: &[
            &[("deletes the volume", |server| delete(server, LOCAL_VOLUME, "disk"))],
            &[("sets it to Delete", |server| {
                let volume = server.state.get(LOCAL_VOLUME, "disk")?.clone();
                server.edit(&volume, |json| json["spec"]["reclaimPolicy"] = "Delete".into());
                None
            })],
            &[("adopts its data", |server| {
                let uuid = server.disks.places.keys().next()?.clone();
                let adopter = site::adopter(server, "adopter", "a", &uuid);
                create(server, adopter)
            })],
        ],
        watches: &[LOCAL_VOLUME, VOLUME],
        faults: 1,
        outcomes: &["bound", "erased"],
        ends: Mutex::default(),
    }
}
