//! The checks on finalizers, and on what records and receipts say.

use std::sync::Arc;

use serde_json::Value;
use unmoor_api::names::{POLICY_FINALIZER, TEARDOWN_FINALIZER};
use unmoor_core::Action;

use super::Window;
use super::history::Life;
use super::record::{Record, governs, stages};
use crate::cluster::{Actor, Change, State, Stored, items, text};
use crate::policies::manifests::*;

/// Returns what the write adds to the coverage.
pub fn check(window: &Window, change: &Change, action: &Action) -> Vec<String> {
    let new = &change.object;
    match (new.kind.as_str(), &change.old) {
        (RECORD, Some(old)) if action.is_delete() => check_removal(window, old),
        (RECORD, Some(old)) if action.is_status() => return check_status(window, old, new),
        (RECORD, Some(old)) => return check_spec(window, old, new),
        (SLICE, old) => check_slice(window, old.as_deref(), change),
        (RECORD, None) => check_opening(window, new),
        (_, old) => {
            let old = old.as_deref().filter(|_| !action.is_delete()).expect("only ever patched");
            let foreign = |object: &Stored| -> Vec<String> {
                let all =
                    object.finalizers().filter(|name| ![TEARDOWN_FINALIZER, POLICY_FINALIZER].contains(name));
                all.map(String::from).collect()
            };
            let left = if change.removed { Vec::new() } else { foreign(new) };
            assert!(foreign(old) == left, "the finalizers of others changed on {old}");
            if old.kind == OWNER && old.terminating && (change.removed || !is_held(new)) {
                window.forbid(format_args!("Nothing left: {old} was released"), |state| {
                    holding(window, state, old)
                });
                window.forbid(format_args!("Nothing left: {old} was released"), |state| {
                    let unaware =
                        running(state, old).filter(|record| !record.keeps_all() && !record.is_released());
                    unaware.map(|record| format!("{} will take it for stripped", record.stored)).collect()
                });
                return vec!["released an owner".to_owned()];
            }
            if old.kind == OWNER && new.has_finalizer(TEARDOWN_FINALIZER) {
                window.forbid(format_args!("{old} got the finalizer"), |state| {
                    let recorded = Record::all(state).any(|record| record.owner_uid() == old.uid);
                    Vec::from_iter((!recorded).then(|| "it has no record".to_owned()))
                });
            }
        }
    }
    Vec::new()
}

/// A record comes after its policy's finalizer.
fn check_opening(window: &Window, record: &Stored) {
    let policy = Life::of(window.server, text(&record.spec()["policy"]["uid"]));
    assert!(
        policy.ever(|policy| policy.has_finalizer(POLICY_FINALIZER)),
        "Always finishes: {record} came before its policy was held"
    );
}

fn running<'a>(state: &'a State, owner: &'a Stored) -> impl Iterator<Item = Record<'a>> {
    Record::all(state).filter(|r| r.owner_uid() == owner.uid && r.outcome().is_none() && r.enforces())
}

/// Why a terminating owner must not be released.
fn holding(window: &Window, state: &State, owner: &Stored) -> Vec<String> {
    let mut objections = Vec::new();
    for record in running(state, owner) {
        objections.extend(record.blockers());
        objections.extend((!record.has_begun()).then(|| format!("{} has not begun", record.stored)));
        if !record.keeps_all() {
            objections.extend(record.unrecorded().map(|child| format!("the last sweep missed {child}")));
            let held = stages(record.spec).filter(|stage| !stage.afterwards);
            objections.extend(held.flat_map(|stage| record.left_to_do(stage.kind, window.server)));
        }
    }
    objections
}

/// Runs `objections` on the record with this UID, in every state of the window.
fn forbid(window: &Window, stored: &Stored, deed: &str, objections: impl Fn(Record) -> Vec<String>) {
    window.forbid(format_args!("Nothing left: {stored} {deed}"), |state| {
        state.by_uid(&stored.uid).map(|stored| objections(Record::new(state, stored))).unwrap_or_default()
    });
}

fn is_held(owner: &Stored) -> bool {
    owner.terminating && owner.has_finalizer(TEARDOWN_FINALIZER)
}

fn check_spec(window: &Window, old: &Arc<Stored>, new: &Arc<Stored>) -> Vec<String> {
    let Window { server, round } = window;
    let (before, after) = (Record::new(&server.state, old), Record::new(&server.state, new));
    assert!(!before.is_copy() && before.outcome().is_none(), "{old} is inert, and was changed");
    let (owner, policy) =
        (Life::of(server, after.owner_uid()), Life::of(server, text(&after.spec["policy"]["uid"])));
    let lately = round.since..usize::MAX;
    let rules = |spec: &Value| {
        ["blockers", "stages", "afterwards"].map(|list| Vec::from_iter(items(&spec[list]).cloned()))
    };
    if before.has_begun() {
        let frozen = rules(before.spec) == rules(after.spec) && before.group() == after.group();
        assert!(frozen && after.keeps_all() >= before.keeps_all(), "{old} was rewritten after it had begun");
    } else if after.has_begun() {
        let (place, deletion) =
            owner.deletion().unwrap_or_else(|| panic!("{new} began, but its owner is alive"));
        let as_recorded = |policy: &Stored| {
            !policy.terminating
                && policy.spec()["mode"] == "Enforce"
                && rules(policy.spec()) == rules(after.spec)
        };
        let consent = deletion.actor != Actor::DefinitionCleanup
            && policy.at_some_time(0..place, |policy| policy.spec()["mode"] == "Enforce")
            && policy.at_some_time(lately.clone(), as_recorded);
        assert!(consent || after.keeps_all(), "Never the wrong one: {new} began without consent");
        let known = if owner.end().is_some() { 0..usize::MAX } else { lately };
        assert!(
            owner.at_some_time(known, |owner| owner.group() == after.group()),
            "{new} began with stale fields"
        );
    }
    if after.is_released() && !before.is_released() {
        window.forbid(format_args!("Never the wrong one: {new} took its owner for released"), |state| {
            match state.by_uid(after.owner_uid()) {
                Some(owner) if is_held(owner) => holding(window, state, owner),
                _ => vec!["it was not held".to_owned()],
            }
        });
    }
    if before.is_released() && !after.is_released() {
        return vec!["put a release off".to_owned()];
    }
    let Some(outcome) = after.outcome() else { return Vec::new() };
    let has_cause = match outcome {
        "Completed" => {
            forbid(window, old, "was completed", |record| {
                stages(record.spec).flat_map(|stage| record.left_to_do(stage.kind, server)).collect()
            });
            before.has_begun()
        }
        "OwnerKept" => owner.ever(Stored::is_annotated_keep),
        "Orphaned" => owner.ever(|owner| owner.has_finalizer("orphan")),
        "NoRecord" => {
            let born = Life::of(server, &old.uid).birth().0;
            before.spec["uid"].is_null() || owner.deletion().is_some_and(|(place, _)| place < born)
        }
        "Observed" => policy.ever(|policy| policy.spec()["mode"] == "Observe"),
        "PolicyDeleted" => policy.deletion().is_some(),
        "NotReleased" => before.was_stripped(),
        "NoLongerMatches" => {
            let versions = || server.log.iter().map(|change| &change.object);
            let is_its = |found: &Stored| found.kind == POLICY && before.spec["policy"]["name"] == found.name;
            owner.ever(|owner| versions().any(|policy| is_its(policy) && !governs(policy, owner)))
        }
        "DefinitionDeleted" => {
            Life::of(server, text(&before.spec["ownerDefinition"]["uid"])).deletion().is_some()
        }
        _ => false,
    };
    assert!(has_cause, "Always finishes: {new} ended as {outcome} without cause");
    Vec::new()
}

fn check_status(window: &Window, old: &Stored, new: &Arc<Stored>) -> Vec<String> {
    let record = Record::new(&window.server.state, new);
    let status = record.status();
    let reasons = |list: &str, label: &str| -> Vec<String> {
        items(&status[list]).map(|finding| format!("{label} {}", text(&finding["reason"]))).collect()
    };
    if status["phase"] != "Done" {
        assert!(old.json["status"]["phase"] != "Done", "the receipt of {old} was taken back");
        let is_ready = status["phase"] == "Tracking" && status["conditions"][0]["status"] == "True";
        let was_held =
            || Life::of(window.server, record.owner_uid()).ever(|it| it.has_finalizer(TEARDOWN_FINALIZER));
        assert!(
            !(is_ready && record.enforces()) || was_held(),
            "Nothing left: {new} is Ready, and does not hold its owner"
        );
        return reasons("blockers", "blocker");
    }
    if record.is_copy() {
        return vec!["outcome Restored".to_owned()];
    }
    let outcome =
        record.outcome().unwrap_or_else(|| panic!("Nothing left: {new} is Done before it has finished"));
    let is_named = |object: &Stored| {
        items(&status["kept"]).any(|kept| kept["kind"] == object.kind && kept["name"] == object.name)
    };
    // A receipt cannot wait for ever for the right to look.
    let blind =
        items(&status["kept"]).any(|kept| ["Forbidden", "CouldNotLook"].contains(&text(&kept["reason"])));
    forbid(window, old, "is Done", |record| {
        let recorded = record
            .state
            .iter()
            .filter(|child| [CLAIM, CONFIG].contains(&&*child.kind) && record.holds(child));
        let left = recorded.chain(record.unrecorded()).chain(record.released_volumes());
        let unnamed = left.filter(|object| !object.terminating && !is_named(object) && !blind);
        unnamed.map(|object| format!("{object} is left, and not named")).collect()
    });
    [reasons("kept", "kept"), vec![format!("outcome {outcome}")]].concat()
}

fn check_removal(window: &Window, old: &Arc<Stored>) {
    let record = Record::new(&window.server.state, old);
    assert!(record.is_copy() || record.outcome().is_some(), "Always finishes: {old} was deleted unfinished");
}

fn check_slice(window: &Window, old: Option<&Stored>, change: &Change) {
    let Window { server, round } = window;
    let uids = |slice: &Stored| -> Vec<String> {
        items(&slice.spec()["objects"]).map(|entry| text(&entry["uid"]).to_owned()).collect()
    };
    let (before, slice) = (old.map(uids).unwrap_or_default(), &change.object);
    let after = if change.removed { Vec::new() } else { uids(slice) };
    let group = text(&slice.spec()["ownerFields"]["spec"]["group"]);
    for uid in after.iter().filter(|uid| !before.contains(uid)) {
        let (child, owner) = (Life::of(server, uid), Life::of(server, &round.owner_uid));
        let in_time = 0..owner.end().map_or(usize::MAX, |(place, _)| place);
        let belongs = child
            .at_some_time(in_time, |child| child.group() == group && child.namespace() == HOME)
            && owner.ever(|owner| owner.group() == group);
        assert!(belongs, "Never the wrong one: {slice} took in {uid}, which its owner never had");
    }
    for uid in before.iter().filter(|uid| !after.contains(uid)) {
        window.forbid(format_args!("Nothing left: {slice} forgot {uid}"), |state| {
            let record = Record::all(state).find(|record| slice.spec()["teardown"] == record.stored.name);
            let child = state.by_uid(uid).filter(|child| child.group() == group);
            let held = record.zip(child).filter(|(record, child)| record.holds(child));
            Vec::from_iter(held.map(|(record, _)| format!("it still belongs to {}", record.stored)))
        });
    }
}
