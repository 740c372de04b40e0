use serde_json::{Value, json};
use unmoor_core::testing::TestCluster;
use unmoor_core::{Inputs, Kind, kinds};
use unmoor_volume::{LOCAL_VOLUME, STORAGE_NODE};

use super::*;
use crate::Features;
use crate::registry::registry;

const NOON: &str = "2027-01-05T12:00:00Z";

fn cluster(objects: Vec<(&Kind, Value)>, forbidden: Option<&Kind>) -> TestCluster {
    TestCluster::of(registry(Features::ALL).kinds(), objects, forbidden)
}

fn at_noon(cluster: &TestCluster) -> Overview {
    let inputs = Inputs { now: NOON.parse().unwrap(), ..Inputs::default() };
    Overview::take(registry(Features::ALL).kinds(), &View::new(cluster, &inputs))
}

fn blocker(reason: &str, since: &str) -> Value {
    let since = format!("2027-01-05T{since}:00Z");
    json!({"reason": reason, "apiVersion": "v1", "kind": "Pod", "name": "a", "message": "", "since": since})
}

fn teardown(name: &str, phase: &str, began: Option<&str>, blockers: &[Value]) -> (&'static Kind, Value) {
    let spec = json!({
        "policy": {"name": "p", "uid": "p", "generation": 1},
        "owner": {"apiVersion": "v1", "kind": "Service", "namespace": "shop", "name": name, "uid": name},
        "ownerSelector": {"apiVersion": "v1", "kind": "Service"},
        "kinds": [],
        "trackedSince": "2027-01-01T00:00:00.000000Z",
        "startedAt": began.map(|time| format!("2027-01-05T{time}:00.000000Z")),
    });
    let status = json!({"phase": phase, "blockers": blockers});
    (&TEARDOWN, json!({"metadata": {"name": name}, "spec": spec, "status": status}))
}

/// A retained volume whose data has the UUID `data`.
fn volume(name: &str, phase: &str, data: &str, bytes: u64) -> (&'static Kind, Value) {
    let mark = json!({"volumeUID": "trashed", "reclaimPolicy": "Delete", "claim": {}}).to_string();
    let metadata = json!({"name": name, "uid": name, "annotations": {"unmoor.dev/trash": mark}});
    let spec = json!({"persistentVolumeReclaimPolicy": "Retain", "capacity": {"storage": bytes}, "local": {"path": format!("/run/unmoor/volumes/{data}")}});
    (&kinds::VOLUME, json!({"metadata": metadata, "spec": spec, "status": {"phase": phase}}))
}

fn node(name: &str, spec: Value, status: Value) -> (&'static Kind, Value) {
    (&STORAGE_NODE, json!({"metadata": {"name": name}, "spec": spec, "status": status}))
}

fn lease(name: &str, renewed: &str) -> (&'static Kind, Value) {
    let spec = json!({"holderIdentity": "holder", "leaseDurationSeconds": 90, "renewTime": format!("2027-01-05T{renewed}:00Z")});
    (&kinds::OWN_LEASE, json!({"metadata": {"namespace": "unmoor-system", "name": name}, "spec": spec}))
}

fn roll(up: &[&str], down: &[&str]) -> Option<Roll> {
    Some(up.iter().map(|name| (name, true)).chain(down.iter().map(|name| (name, false))).collect())
}

fn brief(census: &Census) -> Vec<String> {
    let line = |Blockers { kind, reason, count, age_seconds, waiting, .. }: &Blockers| {
        format!("{kind} {reason} x{count} {}m {waiting}", age_seconds / 60)
    };
    census.blockers.iter().map(line).collect()
}

#[test]
fn a_blocker_counts_from_when_it_began_to_hold_something_up() {
    let objects = vec![
        teardown("alive", "Tracking", None, &[blocker("InUse", "01:00"), blocker("Forbidden", "11:55")]),
        teardown("begun", "Blocked", Some("11:50"), &[blocker("InUse", "02:00")]),
        teardown("older", "Blocked", Some("09:00"), &[blocker("InUse", "11:00"), blocker("InUse", "11:30")]),
        teardown("skewed", "Deleting", Some("11:00"), &[blocker("Terminating", "12:05")]),
        teardown("abandoned", "Done", Some("03:00"), &[blocker("InUse", "03:00")]),
    ];
    let census = at_noon(&cluster(objects, None)).census;
    assert_eq!(census.teardowns, Some(Teardowns { tracking: 1, blocked: 2, deleting: 1, done: 1 }));
    assert_eq!(
        brief(&census),
        [
            "Teardown InUse x3 60m Service shop/older",
            "Teardown Forbidden x1 5m Service shop/alive",
            "Teardown Terminating x1 0m Service shop/skewed"
        ]
    );
}

#[test]
fn a_made_up_reason_makes_no_new_label_and_an_unreadable_object_is_a_blocker() {
    let invented = json!({"blockers": [blocker("a\"b", "11:00"), blocker("c", "11:30")], "keptCount": 0});
    let misfit =
        json!({"metadata": {"name": "misfit", "creationTimestamp": "2027-01-05T11:58:00Z"}, "spec": 1});
    let census = at_noon(&cluster(vec![node("a", json!({}), invented), (&POLICY, misfit)], None)).census;
    assert_eq!(
        brief(&census),
        ["StorageNode Other x2 60m StorageNode a", "TeardownPolicy InvalidSpec x1 2m TeardownPolicy misfit"]
    );
    assert_eq!(census.policies, roll(&[], &["misfit"]));
}

#[test]
fn storage_that_is_listed_twice_is_counted_once() {
    let left = |uuid: &str, bytes: u64| json!({"uuid": uuid, "name": "", "reason": "", "location": "", "mode": "Block", "bytes": bytes});
    let objects = vec![
        volume("copy-of-trashed", "Released", "a", 1),
        volume("trashed", "Released", "a", 1),
        volume("retained", "Released", "b", 20),
        volume("before-reuse", "Released", "c", 300),
        volume("reused", "Bound", "c", 300),
        node(
            "node",
            json!({"abandoned": [left("b", 20), left("d", 4000)]}),
            json!({"kept": [left("a", 1), left("d", 4000), left("e", 50000)]}),
        ),
    ];
    let kept = at_noon(&cluster(objects, None)).census.kept;
    assert_eq!(
        kept.by_state().map(|(_, amount)| amount),
        [1, 20, 4000, 50000].map(|bytes| Some(Amount { volumes: 1, bytes }))
    );
}

#[test]
fn what_cannot_be_read_is_unknown_and_not_zero() {
    let without = |kind: &'static Kind| at_noon(&cluster(vec![node("a", json!({}), json!({}))], Some(kind)));
    let census = without(&TEARDOWN).census;
    assert_eq!((census.teardowns, census.kept.trash), (None, Some(Amount::default())));
    let kept = without(&kinds::VOLUME).census.kept;
    assert_eq!((kept.trash, kept.retained, kept.leftover), (None, None, Some(Amount::default())));
    assert_eq!(without(&kinds::DEFINITION).census.uninstalling, None);
    assert_eq!(without(&kinds::ADMISSION_BINDING).admission_policies, None);
    let overview = without(&kinds::OWN_LEASE);
    assert_eq!((overview.operator, overview.agents), (None, None));
}

#[test]
fn a_component_is_up_while_its_lease_lasts() {
    let homeless =
        json!({"metadata": {"name": "v"}, "spec": {"nodeName": "unknown", "storageClassName": "local"}});
    let objects = vec![
        lease("unmoor-operator", "11:58"),
        node("alive", json!({}), json!({})),
        lease("unmoor-agent-alive", "11:59"),
        node("lapsed", json!({}), json!({})),
        lease("unmoor-agent-lapsed", "11:58"),
        (&LOCAL_VOLUME, homeless),
    ];
    let overview = at_noon(&cluster(objects, None));
    assert_eq!(overview.operator, roll(&[], &["holder"]));
    assert_eq!(overview.agents, roll(&["alive"], &["lapsed", "unknown"]));
}
