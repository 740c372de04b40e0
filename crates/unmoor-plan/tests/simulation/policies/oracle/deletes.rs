//! Never in use, and never the wrong one: the checks on each delete of an owner's object.

use jiff::{SignedDuration, Timestamp};

use super::Window;
use super::history::Life;
use super::record::{Record, governs, protection, selects, stages, users};
use crate::cluster::{State, Stored, text};
use crate::policies::manifests::*;

/// Returns what the delete adds to the coverage.
pub fn check(window: &Window, child: &Stored) -> Vec<String> {
    let Window { server, round } = window;
    let owner = Life::of(server, &round.owner_uid);
    let wrong = |why: &str| panic!("Never the wrong one: {child} was deleted, although {why}");
    if child.terminating || child.is_annotated_keep() || child.namespace() != HOME {
        wrong("it is terminating, annotated keep or in another namespace");
    }
    if owner.deletion().is_none_or(|(place, _)| place >= round.since) {
        wrong("its owner is alive");
    }
    if owner.end().is_some_and(|(place, _)| place < Life::of(server, &child.uid).birth().0) {
        wrong("it was created after its owner had gone");
    }
    let final_version = owner.end().filter(|_| round.saw_owner_go).map(|(_, change)| &*change.object);
    if owner.as_released_before(round.since).into_iter().chain(final_version).any(Stored::is_annotated_keep) {
        wrong("its owner was annotated keep");
    }
    if child.kind == CLAIM {
        window
            .forbid(format_args!("Never in use: {child} was deleted"), |state| users(state, child).collect());
    }
    window.forbid(format_args!("Never the wrong one: {child} was deleted"), |state| {
        protection(state, child).into_iter().chain(live_owners(state, child)).collect()
    });

    let at_draft = server.state_at(round.since);
    let mut objections = Vec::new();
    for record in Record::all(&at_draft).filter(|record| record.owner_uid() == round.owner_uid) {
        let standing = window.throughout(|state| match state.by_uid(&record.stored.uid) {
            Some(stored) => against(Record::new(state, stored), child, &owner, window),
            None => vec!["the record is gone".to_owned()],
        });
        if standing.is_empty() {
            let shared = Record::all(&at_draft)
                .any(|other| other.owner_uid() != round.owner_uid && other.holds(child));
            let afterwards = stages(record.spec).any(|stage| stage.kind == child.kind && stage.afterwards);
            let events = [(true, &*child.kind), (shared, "a shared object"), (afterwards, "afterwards")];
            return events
                .iter()
                .filter(|(happened, _)| *happened)
                .map(|(_, what)| format!("deleted {what}"))
                .collect();
        }
        objections.extend(standing);
    }
    panic!("Never the wrong one: no record allows deleting {child}: {objections:?}")
}

fn live_owners(state: &State, child: &Stored) -> Vec<String> {
    let claimed_by = |owner: &Stored| {
        let mut policies = state.all(POLICY).filter(|policy| !policy.terminating && governs(policy, owner));
        owner.group() == child.group()
            && policies.any(|policy| stages(policy.spec()).any(|stage| stage.kind == child.kind))
    };
    let owners = state.all(OWNER).filter(|owner| !owner.terminating && claimed_by(owner));
    owners.map(|owner| format!("it belongs to {owner}")).collect()
}

/// Why this record does not allow the delete.
fn against(record: Record, child: &Stored, owner: &Life, window: &Window) -> Vec<String> {
    let mut objections = record.blockers();
    let mut object_if = |holds: bool, objection: &str| objections.extend(holds.then(|| objection.to_owned()));
    object_if(!record.has_begun() || record.outcome().is_some(), "the teardown is not running");
    object_if(record.was_stripped(), "its owner's finalizer was stripped");
    object_if(
        record.owner().is_some_and(|owner| !selects(&record.spec["ownerSelector"], owner)),
        "its owner has opted out",
    );
    object_if(!record.holds(child), "it is not recorded");
    object_if(
        record.keeps_all() || record.owner().is_some_and(|owner| owner.is_annotated_keep()),
        "all is kept",
    );
    let successor =
        record.state.get(OWNER, text(&record.spec["owner"]["name"])).filter(|found| !found.terminating);
    object_if(successor.is_some_and(|successor| successor.group() == child.group()), "a successor has it");
    let shares =
        |other: &Stored| other.group() == child.group() && selects(&record.spec["ownerSelector"], other);
    object_if(
        record.state.all(OWNER).any(|other| !other.terminating && shares(other)),
        "its own rules give it to a living owner too",
    );
    if let Some(stage) = stages(record.spec).find(|stage| stage.kind == child.kind) {
        let start = if stage.afterwards { owner.end() } else { owner.deletion() };
        let delay = SignedDuration::from_secs(if stage.delayed { DELAY_SECONDS } else { 0 });
        object_if(
            start.is_none_or(|(_, start)| window.server.now < start.at + delay),
            "its time has not come",
        );
    }
    for earlier in stages(record.spec).take_while(|stage| stage.kind != child.kind) {
        objections.extend(record.left_to_do(earlier.kind, window.server));
    }
    let others =
        Record::all(record.state).filter(|other| other.stored.uid != record.stored.uid && other.holds(child));
    objections.extend(others.flat_map(|other| say_of(other, record, owner.birth().1.at)));
    objections
}

/// The objections of another record that holds the object. `created` is when our owner was.
fn say_of(other: Record, ours: Record, created: Timestamp) -> Vec<String> {
    let same_owner = other.owner_uid() == ours.owner_uid();
    let objection = |what: &str| vec![format!("{} {what}", other.stored)];
    let refuses =
        other.keeps_all() || other.outcome().map_or(other.was_stripped(), |outcome| outcome != "Completed");
    if same_owner && !other.enforces() {
        Vec::new()
    } else if other.outcome().is_none() && other.has_live_owner() {
        objection("has it for a live owner")
    } else if refuses
        || other.owner().is_some_and(|owner| {
            other.outcome().is_none() && (owner.is_annotated_keep() || owner.has_finalizer("orphan"))
        })
    {
        let ended = other.spec["startedAt"].as_str().or(other.spec["finished"]["at"].as_str());
        let is_forfeitr =
            ended.is_some_and(|ended| ended.parse::<Timestamp>().is_ok_and(|ended| ended < created));
        let namesake = !same_owner && other.spec["owner"]["name"] == ours.spec["owner"]["name"];
        if is_forfeitr || namesake { Vec::new() } else { objection("keeps it") }
    } else if other.outcome().is_some() {
        Vec::new()
    } else if other.has_begun() {
        other.blockers()
    } else {
        objection("has not begun")
    }
}
