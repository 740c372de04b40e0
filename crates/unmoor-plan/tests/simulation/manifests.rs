//! The objects that people create. An owner has whatever is in its *group*.

use fastrand::Rng;
use serde_json::{Value, json};
use unmoor_api::names::{API_VERSION, POLICY_ROLE_PREFIX};

use crate::cluster::Stored;

pub const POLICY: &str = "TeardownPolicy";
pub const RECORD: &str = "Teardown";
pub const SLICE: &str = "TeardownSlice";
pub const DEFINITION: &str = "CustomResourceDefinition";
pub const ROLE: &str = "ClusterRole";
pub const OWNER: &str = "Database";
pub const CLAIM: &str = "PersistentVolumeClaim";
pub const CONFIG: &str = "ConfigMap";
pub const VOLUME: &str = "PersistentVolume";
pub const POD: &str = "Pod";
pub const STATEFUL_SET: &str = "StatefulSet";
/// What `objects` blockers look for.
pub const LOCK: &str = "Lease";
/// A controller that has nothing to do with any owner.
pub const STRANGER: &str = "Service";

pub const HOME: &str = "shop";
pub const DEFINITION_NAME: &str = "databases.example.com";
pub const FOREIGN_FINALIZER: &str = "example.com/hold";
/// Stands for a pod's grace period.
pub const KUBELET_FINALIZER: &str = "example.com/kubelet";
pub const CLAIM_FINALIZER: &str = "kubernetes.io/pvc-protection";
pub const CLEANUP_FINALIZER: &str = "customresourcecleanup.apiextensions.k8s.io";
/// Also what claims wait by default, under `afterwards`.
pub const DELAY_SECONDS: i64 = 600;

pub fn is_namespaced(kind: &str) -> bool {
    ![POLICY, RECORD, SLICE, DEFINITION, ROLE, VOLUME, "VolumeAttachment"].contains(&kind)
}

fn api_version(kind: &str) -> &'static str {
    match kind {
        POLICY => API_VERSION,
        DEFINITION => "apiextensions.k8s.io/v1",
        ROLE => "rbac.authorization.k8s.io/v1",
        OWNER => "example.com/v1",
        STATEFUL_SET => "apps/v1",
        LOCK => "coordination.k8s.io/v1",
        _ => "v1",
    }
}

pub fn object(kind: &str, name: &str, spec: Value) -> Value {
    let mut object = json!({"apiVersion": api_version(kind), "kind": kind, "metadata": {"name": name}});
    object["spec"] = spec;
    if is_namespaced(kind) {
        object["metadata"]["namespace"] = HOME.into();
    }
    object
}

pub fn held_by(finalizer: &str, mut object: Value) -> Value {
    object["metadata"]["finalizers"] = json!([finalizer]);
    object
}

pub fn controlled_by(parent: &Stored, mut object: Value) -> Value {
    object["metadata"]["ownerReferences"] = json!([{
        "apiVersion": parent.json["apiVersion"], "kind": parent.kind, "name": parent.name, "uid": parent.uid,
        "controller": true,
    }]);
    object
}

pub fn set_group(object: &mut Value, group: &str) {
    match object["kind"].as_str() {
        Some(OWNER | CONFIG) => object["spec"]["group"] = group.into(),
        _ => object["metadata"]["labels"]["group"] = group.into(),
    }
}

pub fn member(kind: &str, name: &str, group: &str) -> Value {
    let mut member = object(kind, name, json!({}));
    set_group(&mut member, group);
    match kind {
        CLAIM => member = held_by(CLAIM_FINALIZER, member),
        OWNER => member["metadata"]["labels"] = json!({"governed": "yes"}),
        _ => {}
    }
    member
}

pub fn definition() -> Value {
    held_by(CLEANUP_FINALIZER, object(DEFINITION, DEFINITION_NAME, json!({})))
}

pub fn role_name(policy: &str) -> String {
    format!("{POLICY_ROLE_PREFIX}{policy}")
}

pub fn pod(name: &str, claim: &str) -> Value {
    let volumes = json!({"volumes": [{"persistentVolumeClaim": {"claimName": claim}}]});
    held_by(KUBELET_FINALIZER, object(POD, name, volumes))
}

/// Uses the claims `data-<name>-<ordinal>`.
pub fn stateful_set(name: &str) -> Value {
    object(
        STATEFUL_SET,
        name,
        json!({"replicas": 0, "volumeClaimTemplates": [{"metadata": {"name": "data"}}]}),
    )
}

pub fn volume(claim: &Stored, retained: bool) -> Value {
    let spec = json!({
        "claimRef": {"namespace": claim.namespace(), "name": claim.name, "uid": claim.uid},
        "persistentVolumeReclaimPolicy": if retained { "Retain" } else { "Delete" },
    });
    object(VOLUME, &format!("pv-{}", claim.uid), spec)
}

pub fn selector(kind: &str) -> Value {
    let mut selector = json!({"apiVersion": api_version(kind), "kind": kind});
    match kind {
        CONFIG => selector["where"] = "object.spec.group == owner.spec.group".into(),
        _ => selector["matchLabels"] = json!({"group": "${owner.spec.group}"}),
    }
    selector
}

pub fn owner_selector(labelled: bool) -> Value {
    let mut selector = json!({"apiVersion": api_version(OWNER), "kind": OWNER});
    if labelled {
        selector["matchLabels"] = json!({"governed": "yes"});
    }
    selector
}

pub fn policy_spec(rng: &mut Rng) -> Value {
    let mut kinds = vec![CLAIM];
    if rng.u8(..5) < 2 {
        kinds.insert(rng.usize(..2), CONFIG);
    }
    policy_deleting(&kinds, rng)
}

/// Has one stage for each kind.
pub fn policy_deleting(kinds: &[&str], rng: &mut Rng) -> Value {
    let held = rng.usize(..=kinds.len());
    let stage = |kind: &&str| {
        let mut stage = json!({"name": kind.to_lowercase(), "delete": [selector(kind)]});
        match rng.u8(..6) {
            0 => stage["delay"] = format!("{DELAY_SECONDS}s").into(),
            1 => {}
            _ => stage["delay"] = "0s".into(),
        }
        stage
    };
    let stages: Vec<Value> = kinds.iter().map(stage).collect();
    let blockers = match rng.u8(..6) {
        0 | 1 => json!([{"name": "locks", "objects": selector(LOCK)}]),
        2 => json!([{"name": "users", "usersOf": selector(CLAIM)}]),
        _ => json!([]),
    };
    json!({
        "owner": owner_selector(rng.u8(..4) > 0),
        "mode": if rng.u8(..12) == 0 { "Observe" } else { "Enforce" },
        "suspend": false,
        "blockers": blockers,
        "stages": stages[..held],
        "afterwards": stages[held..],
    })
}
