use serde_json::{Value, json};

use crate::names::GROUP;

/// A worker takes its orders from a movement's status, so a right within one namespace must not reach it.
pub fn rules() -> Value {
    let everywhere = format!(
        "authorizer.group('{GROUP}').resource('datamovements').subresource('status').check('patch').allowed()"
    );
    json!({
        "matchConstraints": {"resourceRules": [
            {"apiGroups": [GROUP], "apiVersions": ["*"], "resources": ["datamovements/status"], "operations": ["UPDATE"]}
        ]},
        "validations": [{
            "expression": everywhere,
            "message": "the status of a DataMovement takes the right to write it in every namespace",
            "reason": "Forbidden",
        }],
    })
}
