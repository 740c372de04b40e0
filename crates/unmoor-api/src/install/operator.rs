use serde_json::{Value, json};

use crate::Home;
use crate::names::{GROUP, OPERATOR_NAME};

/// Confines the operator's right to patch Namespaces, definitions, classes and StatefulSets to its own marks.
pub fn rules(home: &Home) -> Value {
    let is_operator = format!("request.userInfo.username == '{}'", home.user(OPERATOR_NAME));
    let keeps = |from: &str, to: &str| {
        format!(
            "{from}.metadata.?annotations.orValue({{}}).all(key, key.startsWith('{GROUP}/') || \
             {to}.metadata.?annotations[?key] == {from}.metadata.?annotations[?key]) && \
             {from}.metadata.?finalizers.orValue([]).all(name, name.startsWith('{GROUP}/') || \
             name in {to}.metadata.?finalizers.orValue([]))"
        )
    };
    // A generation counts each change to a spec. The rest of a class cannot change.
    let same = [
        "metadata.?labels",
        "metadata.?ownerReferences",
        "metadata.?generation",
        "?mountOptions",
        "?allowVolumeExpansion",
        "?allowedTopologies",
    ]
    .map(|field| format!("object.{field} == oldObject.{field}"))
    .join(" && ");
    let updates = |group: &str, resource: &str| json!({"apiGroups": [group], "apiVersions": ["*"], "resources": [resource], "operations": ["UPDATE"]});
    json!({
        "matchConstraints": {"resourceRules": [
            updates("", "namespaces"),
            updates("apiextensions.k8s.io", "customresourcedefinitions"),
            updates("storage.k8s.io", "storageclasses"),
            updates("apps", "statefulsets"),
        ]},
        "matchConditions": [
            {"name": "by-the-operator", "expression": is_operator},
            // It starts no more pods, and a mutating webhook's changes must not keep it from being released.
            {"name": "not-a-deleted-set", "expression": "request.resource.group != 'apps' || !has(oldObject.metadata.deletionTimestamp)"},
        ],
        "validations": [{
            "expression": format!("{same} && {} && {}", keeps("object", "oldObject"), keeps("oldObject", "object")),
            "message": format!("unmoor may change only the annotations and finalizers under {GROUP}/ here"),
            "reason": "Forbidden",
        }],
    })
}
