use serde_json::{Value, json};

use super::heeding::{self, variable};
use crate::Home;
use crate::marks::cel;
use crate::names::{
    BLOCKED_ANNOTATION, FILE_SYSTEM_LABEL, ORDERED_ANNOTATION, PROTECT_ANNOTATION, RESTORED_ANNOTATION,
};
use crate::text::STEERING;

/// Refuses the DELETE of an object that is protected, or that bears the operator's verdict.
///
/// It reads only the object and its Namespace, so it holds while the operator is down, and for each item of a
/// collection.
pub fn rules(home: &Home) -> Value {
    let marks = [PROTECT_ANNOTATION, BLOCKED_ANNOTATION, ORDERED_ANNOTATION]
        .map(|mark| format!("'{mark}' in oldObject.metadata.annotations"))
        .join(" || ");
    // A match condition is not given the Namespace, so every claim that holds data gets past it.
    let marked = format!(
        "oldObject != null && ((has(oldObject.metadata.annotations) && ({marks})) || \
         (has(oldObject.metadata.labels) && '{PROTECT_ANNOTATION}' in oldObject.metadata.labels) || ({}))",
        is_claim_in("Bound")
    );
    let foreground = "request.options != null && has(request.options.propagationPolicy) \
        ? request.options.propagationPolicy == 'Foreground' \
        : 'foregroundDeletion' in oldObject.metadata.?finalizers.orValue([])";
    // Refusing a second delete would take nothing back, and would stall the rest of a namespace.
    let going = "has(oldObject.metadata.deletionTimestamp)";
    json!({
        "matchConstraints": {"resourceRules": [
            {"apiGroups": ["*"], "apiVersions": ["*"], "resources": ["*"], "operations": ["DELETE"]}
        ]},
        "matchConditions": [{"name": "marked", "expression": marked}],
        "variables": variables(home),
        "validations": [
            protected(going),
            protected_by_namespace(going),
            verdict(BLOCKED_ANNOTATION, going, "unmoor refuses this delete"),
            verdict(ORDERED_ANNOTATION, &format!("!({foreground})"), "unmoor refuses a foreground delete"),
        ],
    })
}

fn variables(home: &Home) -> Vec<Value> {
    let protect = |object: &str, part: &str| cel::switched_on(object, part, PROTECT_ANNOTATION);
    let target = "variables.resource + '/' + oldObject.metadata.name + \
        (has(oldObject.metadata.namespace) ? ' -n ' + oldObject.metadata.namespace : '')";
    let of_namespace = format!(
        "namespaceObject == null ? [] : {} + {}",
        protect("namespaceObject", "annotations"),
        protect("namespaceObject", "labels")
    );
    let restoring = format!("'{RESTORED_ANNOTATION}' in variables.marks && {}", is_claim_in("Pending"));
    let mut variables = heeding::variables("oldObject", home);
    variables.extend([
        variable("marks", "oldObject.metadata.?annotations.orValue({})"),
        variable("labels", "oldObject.metadata.?labels.orValue({})"),
        variable("target", target),
        // A restore that has lost its race takes its claim back, which has copies of marks and no data.
        variable("restoring", &restoring),
        variable("annotated", &protect("oldObject", "annotations")),
        variable("labelled", &protect("oldObject", "labels")),
        variable("reasons", "variables.annotated + variables.labelled"),
        variable("inherited", &of_namespace),
    ]);
    variables
}

fn is_claim_in(phase: &str) -> String {
    format!(
        "request.resource.resource == 'persistentvolumeclaims' && request.resource.group == '' && \
         oldObject.?status.?phase.orValue('') == '{phase}'"
    )
}

fn protected(going: &str) -> Value {
    // Nothing could refuse that namespace's delete, or show why it hangs.
    let lapses =
        "namespaceObject != null && has(namespaceObject.metadata.deletionTimestamp) && !variables.watched";
    let holds = format!("variables.heeded || (variables.standalone && !({lapses}))");
    let lift = |verb: &str| format!("'kubectl {verb} ' + variables.target + ' {PROTECT_ANNOTATION}-'");
    let (annotate, label) = (lift("annotate"), lift("label"));
    refuse(
        &format!("size(variables.reasons) == 0 || {going} || variables.restoring || !({holds})"),
        &format!(
            "'it is protected: ' + {} + '. To lift that: ' + (size(variables.labelled) == 0 ? {annotate} \
             : size(variables.annotated) == 0 ? {label} : {annotate} + ' && ' + {label})",
            printable("variables.reasons[0]")
        ),
        PROTECT_ANNOTATION,
    )
}

fn protected_by_namespace(going: &str) -> Value {
    // A shared file system's claim holds no data of its own, and a tenant must not hold up the end of a grant.
    let exempt = format!(
        "'{PROTECT_ANNOTATION}' in variables.marks || '{PROTECT_ANNOTATION}' in variables.labels || \
         '{FILE_SYSTEM_LABEL}' in variables.labels || variables.temporary"
    );
    refuse(
        &format!("!({}) || size(variables.inherited) == 0 || {going} || {exempt}", is_claim_in("Bound")),
        &format!(
            "'its namespace is protected: ' + {} + '. To lift that for this claim: kubectl annotate ' + \
             variables.target + ' {PROTECT_ANNOTATION}=false'",
            printable("variables.inherited[0]")
        ),
        PROTECT_ANNOTATION,
    )
}

fn verdict(mark: &str, unless: &str, lead: &str) -> Value {
    refuse(
        &format!("!('{mark}' in variables.marks) || !variables.heeded || variables.restoring || {unless}"),
        &format!(
            "'{lead}: ' + {} + '. Only while the operator is down, overrule it with: kubectl annotate ' + \
             variables.target + ' {mark}-'",
            printable(&format!("variables.marks['{mark}']"))
        ),
        mark,
    )
}

/// kubectl prints a refusal as it is. A reason that was written as a YAML block has line breaks.
fn printable(text: &str) -> String {
    let line = format!(r"{text}.replace('\r', '').replace('\n', ' ').replace('\t', ' ').trim()");
    format!("(size({text}) > 2000 || {line}.matches(r'{STEERING}') ? 'see its annotation' : {line})")
}

fn refuse(unless: &str, message: &str, mark: &str) -> Value {
    json!({
        "expression": unless,
        "messageExpression": message,
        "message": format!("unmoor refuses this delete; see {mark}"),
        "reason": "Forbidden",
    })
}
