//! The objects that people create. An owner has whatever is in its *group*.

use fastrand::Rng;
use serde_json::{Value, json};
use unmoor_api::names::POLICY_ROLE_PREFIX;

pub use crate::names::*;

/// What `objects` blockers look for.
pub const LOCK: &str = LEASE;
/// A controller that has nothing to do with any owner.
pub const STRANGER: &str = "Service";

/// Also what claims wait by default, under `afterwards`.
pub const DELAY_SECONDS: i64 = 600;

pub fn set_group(object: &mut Value, group: &str) {
    match object["kind"].as_str() {
        Some(OWNER | CONFIG) => object["spec"]["group"] = group.into(),
        _ => object["metadata"]["labels"]["group"] = group.into(),
    }
}

pub fn member(kind: &str, name: &str, group: &str) -> Value {
    let mut member = if kind == CLAIM { claim(name, "Delete") } else { object(kind, name, json!({})) };
    set_group(&mut member, group);
    if kind == OWNER {
        member["metadata"]["labels"] = json!({"governed": "yes"});
    }
    member
}

pub fn role_name(policy: &str) -> String {
    format!("{POLICY_ROLE_PREFIX}{policy}")
}

/// Uses the claims `data-<name>-<ordinal>`.
pub fn stateful_set(name: &str) -> Value {
    object(
        STATEFUL_SET,
        name,
        json!({"replicas": 0, "volumeClaimTemplates": [{"metadata": {"name": "data"}}]}),
    )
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
