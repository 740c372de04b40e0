use serde_json::{Value, json};

use crate::marks::cel;
use crate::names::{KEEP_ANNOTATION, TEARDOWN_FINALIZER};

/// Refuses an orphaning delete of a held owner.
///
/// The garbage collector removes its `orphan` finalizer within a second, so the operator could not
/// tell such a delete from consent.
pub fn rules() -> Value {
    // With no policy in the request, the `orphan` finalizer and two old kinds still orphan.
    let orphans = "request.options != null && has(request.options.propagationPolicy) \
        ? request.options.propagationPolicy == 'Orphan' \
        : request.options != null && has(request.options.orphanDependents) \
        ? request.options.orphanDependents \
        : 'orphan' in oldObject.metadata.finalizers || \
          request.resource.group + '/' + request.resource.resource in ['batch/jobs', '/replicationcontrollers']";
    let keeps = cel::is_on("oldObject", KEEP_ANNOTATION);
    let message = format!(
        "'unmoor cannot tell an orphaning delete from consent to delete what this object has. \
         To keep it all, first run: kubectl annotate ' + request.resource.resource + \
         (request.resource.group == '' ? '' : '.' + request.resource.group) + '/' + oldObject.metadata.name + \
         (has(oldObject.metadata.namespace) ? ' -n ' + oldObject.metadata.namespace : '') + \
         ' --overwrite {KEEP_ANNOTATION}=true'"
    );
    let held = format!(
        "oldObject != null && has(oldObject.metadata.finalizers) && \
         '{TEARDOWN_FINALIZER}' in oldObject.metadata.finalizers"
    );
    json!({
        "matchConstraints": {"resourceRules": [
            {"apiGroups": ["*"], "apiVersions": ["*"], "resources": ["*"], "operations": ["DELETE"]}
        ]},
        "matchConditions": [{"name": "held-by-unmoor", "expression": held}],
        "validations": [{
            "expression": format!("!({orphans}) || {keeps}"),
            "messageExpression": message,
            "reason": "Forbidden",
        }],
    })
}
