//! What must be true once nothing moves any more.

use std::sync::Arc;

use unmoor_api::names::{POLICY_FINALIZER, TEARDOWN_FINALIZER};

use super::history::{Life, owners_ever_in};
use super::record::{Record, governs, stages};
use crate::cluster::{Server, State, Stored, items, text};
use crate::policies::manifests::*;

fn unfinished(state: &State) -> impl Iterator<Item = Record<'_>> {
    Record::all(state).filter(|record| !record.has_live_owner() && record.status()["phase"] != "Done")
}

pub fn check_every_wait_is_explained(server: &Server) {
    for record in unfinished(&server.state) {
        let (stored, blockers) = (record.stored, &record.status()["blockers"]);
        assert!(items(blockers).next().is_some(), "Never silent: {stored} waits, and does not say why");
        let is_stale = record.is_released()
            && record.has_held_owner()
            && !record.keeps_all()
            && record.outcome().is_none();
        assert!(
            !is_stale || server.forbidden == Some(OWNER),
            "Never the wrong one: {stored} would take a stripped finalizer for its own release"
        );
        for blocker in items(blockers) {
            let (kind, name) = (text(&blocker["kind"]), text(&blocker["name"]));
            let is_real = match text(&blocker["reason"]) {
                "Forbidden" => server.forbidden == Some(kind),
                "Delayed" => stages(record.spec).any(|stage| stage.delayed),
                _ => server.state.get(kind, name).is_some(),
            };
            let complete = blocker["since"].is_string() && !text(&blocker["message"]).is_empty();
            assert!(is_real && complete, "Never silent: {stored} gives a wrong reason: {blocker}");
        }
    }
}

/// A teardown that waits for another with the opposite order of stages, and says so.
pub fn in_a_declared_deadlock(state: &State) -> Option<Arc<Stored>> {
    let order =
        |record: Record| -> Vec<String> { stages(record.spec).map(|stage| stage.kind.to_owned()).collect() };
    let waits_for = |record: Record, other: Record| {
        items(&record.status()["blockers"]).any(|b| b["reason"] == "Shared" && b["name"] == other.stored.name)
    };
    let opposed = |a: Record, b: Record| order(a).len() > 1 && order(a).iter().eq(order(b).iter().rev());
    let mut stuck = unfinished(state).filter(|record| record.outcome().is_none());
    let found =
        stuck.find(|a| unfinished(state).any(|b| opposed(*a, b) && waits_for(*a, b) && waits_for(b, *a)));
    found.map(|record| record.stored.clone())
}

pub fn check_everything_finished(server: &Server) {
    let state = &server.state;
    if let Some(record) = unfinished(state).next() {
        panic!("Always finishes: {} is stuck: {}", record.stored, record.status()["blockers"]);
    }
    for object in state.iter() {
        assert!(!object.terminating, "Always finishes: {object} is still terminating");
        match object.kind.as_str() {
            OWNER => check_live_owner(state, object),
            CLAIM | CONFIG => check_survivor(server, object),
            ROLE if object.has_finalizer(POLICY_FINALIZER) => {
                let needed = state.all(POLICY).any(|policy| role_name(&policy.name) == object.name);
                assert!(needed, "Always finishes: our finalizer is stranded on {object}");
            }
            _ => {}
        }
    }
}

fn check_live_owner(state: &State, owner: &Stored) {
    let mut enforced = false;
    for policy in state.all(POLICY).filter(|policy| governs(policy, owner)) {
        let record = Record::all(state)
            .find(|record| record.owner_uid() == owner.uid && record.spec["policy"]["uid"] == policy.uid)
            .unwrap_or_else(|| panic!("{owner} has no record under {policy}"));
        let current = record.outcome().is_none()
            && record.group() == owner.group()
            && record.spec["policy"]["generation"] == policy.meta()["generation"]
            && record.status()["phase"] == "Tracking"
            && record.unrecorded().next().is_none();
        assert!(current, "{} is out of date", record.stored);
        enforced |= record.enforces();
    }
    let held = owner.has_finalizer(TEARDOWN_FINALIZER);
    assert!(held || !enforced, "{owner} is not held");
    assert!(enforced || !held, "Always finishes: our finalizer is stranded on {owner}");
}

/// An object goes with the last of its owners, if all of them agreed.
fn check_survivor(server: &Server, child: &Stored) {
    let state = &server.state;
    let volume = state.volume_of(&child.uid).map(|volume| Life::of(server, &volume.uid));
    let had_cause_to_stay = Life::of(server, &child.uid).ever(|version| {
        version.group() != child.group() || version.is_annotated_keep() || version.parent_uid().is_some()
    }) || volume.is_some_and(|volume| volume.ever(Stored::is_annotated_keep));
    let agreed = |uid: &&str| {
        let versions = server.log.iter().map(|change| &change.object).filter(|object| object.kind == RECORD);
        let mut records = versions.filter(|record| record.spec()["owner"]["uid"] == *uid).peekable();
        records.peek().is_some()
            && records.all(|record| {
                let record = state.by_uid(&record.uid).map(|record| Record::new(state, record));
                record.is_some_and(|record| record.outcome() == Some("Completed") && record.holds(child))
            })
    };
    let owners = owners_ever_in(server, child.group());
    let due = !had_cause_to_stay && !owners.is_empty() && owners.iter().all(agreed);
    assert!(!due, "Nothing left: {child} outlived all of its owners");
}

pub fn check_receipts_expired(state: &State) {
    for record in state.all(RECORD).map(|stored| Record::new(state, stored)) {
        // A refusal lasts for as long as there is a co-owner for it to bind.
        let co_owns = |other: Record| {
            let mut entries = state.all(SLICE).flat_map(|slice| items(&slice.spec()["objects"]));
            other.outcome().is_none()
                && entries.any(|entry| {
                    [record, other].iter().all(|r| r.entries(text(&entry["uid"])).next().is_some())
                })
        };
        let heeded = record.outcome() != Some("Completed") && Record::all(state).any(co_owns);
        assert!(record.has_live_owner() || heeded, "Always finishes: {} is never removed", record.stored);
    }
    for slice in state.all(SLICE) {
        let record = state.get(RECORD, text(&slice.spec()["teardown"]));
        assert!(record.is_some(), "Nothing left: {slice} has no record");
    }
}
