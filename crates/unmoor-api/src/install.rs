//! What a cluster needs before the operator can run.

use kube::CustomResourceExt;
use serde_json::{Value, json};

use crate::names::{KEEP_ANNOTATION, TEARDOWN_FINALIZER};
use crate::{Teardown, TeardownPolicy, TeardownSlice, validation};

/// The CustomResourceDefinitions.
pub fn definitions() -> Vec<Value> {
    let [mut policy, teardown, slice] =
        [TeardownPolicy::crd(), Teardown::crd(), TeardownSlice::crd()].map(|crd| {
            let mut crd = json!(crd);
            open_up(schema(&mut crd));
            crd
        });
    validation::constrain_policy(schema(&mut policy));
    vec![policy, teardown, slice]
}

fn schema(crd: &mut Value) -> &mut Value {
    &mut crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
}

/// Kubernetes forbids `additionalProperties: false`. It finds unknown fields by itself.
fn open_up(schema: &mut Value) {
    if let Value::Object(fields) = schema {
        fields.retain(|key, value| key != "additionalProperties" || *value != false);
        fields.values_mut().for_each(open_up);
    }
}

/// The ValidatingAdmissionPolicy, with its binding, that refuses an orphaning delete of a held owner.
///
/// The garbage collector removes its `orphan` finalizer within a second, so the operator could not
/// tell such a delete from consent.
pub fn admission_policies() -> Vec<Value> {
    const NAME: &str = "unmoor-orphaning-delete";
    // With no policy in the request, the `orphan` finalizer and two old kinds still orphan.
    let orphans = "request.options != null && has(request.options.propagationPolicy) \
        ? request.options.propagationPolicy == 'Orphan' \
        : request.options != null && has(request.options.orphanDependents) \
        ? request.options.orphanDependents \
        : 'orphan' in oldObject.metadata.finalizers || \
          request.resource.group + '/' + request.resource.resource in ['batch/jobs', '/replicationcontrollers']";
    let keeps = format!("oldObject.metadata.?annotations[?'{KEEP_ANNOTATION}'].orValue('') == 'true'");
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
    vec![
        json!({
            "apiVersion": "admissionregistration.k8s.io/v1",
            "kind": "ValidatingAdmissionPolicy",
            "metadata": {"name": NAME},
            "spec": {
                "failurePolicy": "Fail",
                "matchConstraints": {"resourceRules": [
                    {"apiGroups": ["*"], "apiVersions": ["*"], "resources": ["*"], "operations": ["DELETE"]}
                ]},
                "matchConditions": [{"name": "held-by-unmoor", "expression": held}],
                "validations": [{
                    "expression": format!("!({orphans}) || {keeps}"),
                    "messageExpression": message,
                    "reason": "Forbidden",
                }],
            },
        }),
        json!({
            "apiVersion": "admissionregistration.k8s.io/v1",
            "kind": "ValidatingAdmissionPolicyBinding",
            "metadata": {"name": NAME},
            "spec": {"policyName": NAME, "validationActions": ["Deny"]},
        }),
    ]
}
