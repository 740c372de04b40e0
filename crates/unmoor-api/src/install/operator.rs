use serde_json::{Value, json};

use crate::Home;
use crate::names::{GROUP, OPERATOR_NAME};

/// Confines the operator's right to patch to its own marks, on every kind but those that it manages. RBAC has no
/// narrower right with which to set a finalizer.
pub fn rules(home: &Home) -> Value {
    let is_operator = format!("request.userInfo.username == '{}'", home.user(OPERATOR_NAME));
    let is_its_own = format!(
        "request.resource.resource in ['daemonsets', 'csistoragecapacities'] && \
         request.resource.group in ['apps', 'storage.k8s.io'] && request.namespace == '{home}'"
    );
    let both_ways = |test: fn(&str, &str) -> String| {
        format!("{} && {}", test("object", "oldObject"), test("oldObject", "object"))
    };
    let finalizers = both_ways(|from, to| {
        format!(
            "{from}.metadata.?finalizers.orValue([]).all(name, name.startsWith('{GROUP}/') || \
             name in {to}.metadata.?finalizers.orValue([]))"
        )
    });
    let content = both_ways(|from, to| {
        format!(
            "{from}.metadata.?annotations.orValue({{}}).all(key, key.startsWith('{GROUP}/') || \
             {to}.metadata.?annotations[?key] == {from}.metadata.?annotations[?key]) && \
             dyn({from}).all(field, field == 'metadata' || (field in dyn({to}) && dyn({to})[field] == dyn({from})[field]))"
        )
    });
    let same = |field: &str| format!("object.metadata.?{field} == oldObject.metadata.?{field}");
    // What a mutating webhook changes counts as the operator's doing, and must not keep a deleted owner from being released.
    let is_released = format!(
        "has(oldObject.metadata.deletionTimestamp) && oldObject.metadata.?finalizers.orValue([]).exists(name, \
         name.startsWith('{GROUP}/') && !(name in object.metadata.?finalizers.orValue([])))"
    );
    let updates = |groups: &[&str], resources: &[&str]| json!({"apiGroups": groups, "apiVersions": ["*"], "resources": resources, "operations": ["UPDATE"]});
    json!({
        "matchConstraints": {
            "resourceRules": [updates(&["*"], &["*"])],
            "excludeResourceRules": [
                updates(&[""], &["persistentvolumeclaims", "persistentvolumes", "events"]),
                updates(&[GROUP, "coordination.k8s.io", "events.k8s.io"], &["*"]),
            ],
        },
        "matchConditions": [{"name": "by-the-operator", "expression": format!("{is_operator} && !({is_its_own})")}],
        "validations": [{
            "expression": format!(
                "{finalizers} && {} && (({is_released}) || ({} && {content}))",
                same("ownerReferences"),
                same("labels")
            ),
            "message": format!(
                "unmoor may change only the annotations and finalizers under {GROUP}/ here. If a mutating webhook \
                 changed more, update the object once yourself"
            ),
            "reason": "Forbidden",
        }],
    })
}
