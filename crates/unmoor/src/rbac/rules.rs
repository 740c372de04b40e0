//! The parts of roles.

use serde_json::{Value, json};
use unmoor_api::names::AGGREGATE_LABEL;

pub const RBAC: &str = "rbac.authorization.k8s.io";

pub const READ: [&str; 3] = ["get", "list", "watch"];

pub fn rule(group: &str, resources: &[&str], verbs: &[&str]) -> Value {
    json!({"apiGroups": [group], "resources": resources, "verbs": verbs})
}

pub fn aggregated(name: &str, rules: Vec<Value>) -> Value {
    json!({
        "apiVersion": format!("{RBAC}/v1"),
        "kind": "ClusterRole",
        "metadata": {"name": name, "labels": {AGGREGATE_LABEL: "true"}},
        "rules": rules,
    })
}
