use serde_json::{Value, json};

use crate::names::{BLOCKED_ANNOTATION, GROUP, ORDERED_ANNOTATION, PROTECT_ANNOTATION};

/// Refuses the DELETE of an object that is protected, or that bears the operator's verdict.
///
/// It reads only the object, so it holds while the operator is down, and for each item of a collection.
pub fn rules() -> Value {
    let marks = [PROTECT_ANNOTATION, BLOCKED_ANNOTATION, ORDERED_ANNOTATION]
        .map(|mark| format!("'{mark}' in oldObject.metadata.annotations"))
        .join(" || ");
    // Controllers copy annotations to their children, which must stay free to go.
    let marked = format!(
        "oldObject != null && has(oldObject.metadata.annotations) && ({marks}) && (\
         request.resource.group == '{GROUP}' || \
         request.resource.group + '/' + request.resource.resource in ['/persistentvolumeclaims', \
         '/persistentvolumes', '/namespaces', 'apiextensions.k8s.io/customresourcedefinitions'] || \
         oldObject.metadata.?finalizers.orValue([]).exists(name, name.startsWith('{GROUP}/')))"
    );
    let annotate = "'kubectl annotate ' + request.resource.resource + \
        (request.resource.group == '' ? '' : '.' + request.resource.group) + '/' + oldObject.metadata.name + \
        (has(oldObject.metadata.namespace) ? ' -n ' + oldObject.metadata.namespace : '')";
    let foreground = "request.options != null && has(request.options.propagationPolicy) \
        ? request.options.propagationPolicy == 'Foreground' \
        : 'foregroundDeletion' in oldObject.metadata.?finalizers.orValue([])";
    let refuse = |mark: &str, unless: &str, lead: &str, lift: &str| {
        let text = format!("variables.marks['{mark}']");
        json!({
            "expression": format!("!('{mark}' in variables.marks) || {unless}"),
            "messageExpression": format!(
                "'{lead}: ' + (size({text}) > 2000 || {text}.matches('\\\\p{{Cc}}') ? 'see its annotation' : {text}) + \
                 '. {lift}: ' + variables.annotate + ' {mark}-'"
            ),
            "message": format!("unmoor refuses this delete; see the annotation {mark}"),
            "reason": "Forbidden",
        })
    };
    let overrule = "Only while the operator is down, overrule it with";
    // Refusing a second delete would take nothing back, and would stall the rest of a namespace.
    let going = "has(oldObject.metadata.deletionTimestamp)";
    json!({
        "matchConstraints": {"resourceRules": [
            {"apiGroups": ["*"], "apiVersions": ["*"], "resources": ["*"], "operations": ["DELETE"]}
        ]},
        "matchConditions": [{"name": "marked", "expression": marked}],
        "variables": [
            {"name": "marks", "expression": "oldObject.metadata.annotations"},
            {"name": "annotate", "expression": annotate},
        ],
        "validations": [
            refuse(
                PROTECT_ANNOTATION,
                &format!("{going} || variables.marks['{PROTECT_ANNOTATION}'] == 'false'"),
                "it is protected",
                "To lift that",
            ),
            refuse(BLOCKED_ANNOTATION, going, "unmoor refuses this delete", overrule),
            refuse(ORDERED_ANNOTATION, &format!("!({foreground})"), "unmoor refuses a foreground delete", overrule),
        ],
    })
}
