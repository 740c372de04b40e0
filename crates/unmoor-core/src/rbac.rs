//! Reads the rules of roles.

use serde_json::Value;

use crate::json::items;

/// Whether a rule allows a verb on every object of a resource.
pub fn rule_allows(rule: &Value, group: &str, resource: &str, verb: &str) -> bool {
    let has = |field: &str, wanted: &str| items(&rule[field]).any(|word| word == wanted || word == "*");
    has("apiGroups", group)
        && has("resources", resource)
        && has("verbs", verb)
        && items(&rule["resourceNames"]).next().is_none()
}
