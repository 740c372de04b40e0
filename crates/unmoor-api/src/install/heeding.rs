//! Which objects' marks count, as CEL. Controllers copy marks to their children, which must stay free to go.
//!
//! The index of the planners has the same tests.

use serde_json::{Value, json};

use crate::marks::BUILT_IN_GROUPS;
use crate::names::{GROUP, OPERATOR_NAME};
use crate::{Home, temporary};

/// The request's resource as kubectl spells it.
const RESOURCE: &str =
    "request.resource.resource + (request.resource.group == '' ? '' : '.' + request.resource.group)";

/// Variables about the object in the variable `object`. The API server evaluates each only if it is used.
pub fn variables(object: &str, home: &Home) -> Vec<Value> {
    let is_claim = "variables.resource == 'persistentvolumeclaims'";
    let heeded = format!(
        "!variables.temporary && (request.resource.group == '{GROUP}' || variables.resource in \
         ['persistentvolumeclaims', 'persistentvolumes', 'namespaces', \
         'customresourcedefinitions.apiextensions.k8s.io'] || \
         {object}.metadata.?finalizers.orValue([]).exists(name, name.startsWith('{GROUP}/')))"
    );
    let controlled = format!(
        "{object}.metadata.?ownerReferences.orValue([]).exists(owner, has(owner.controller) && owner.controller)"
    );
    let standalone = format!(
        "!variables.controlled && (variables.resource == 'statefulsets.apps' || \
         (request.resource.group.contains('.') && !(request.resource.group in {})))",
        json!(BUILT_IN_GROUPS)
    );
    let watched = ["list", "watch"].map(|verb| {
        format!(
            "authorizer.serviceAccount('{home}', '{OPERATOR_NAME}').group(request.resource.group)\
             .resource(request.resource.resource).check('{verb}').allowed()"
        )
    });
    vec![
        variable("resource", RESOURCE),
        variable("temporary", &format!("{is_claim} && {}", temporary::cel(object))),
        // Every mark counts.
        variable("heeded", &heeded),
        variable("controlled", &controlled),
        // `protect` counts, since no controller can have copied it.
        variable("standalone", &standalone),
        variable("watched", &watched.join(" && ")),
    ]
}

pub fn variable(name: &str, expression: &str) -> Value {
    json!({"name": name, "expression": expression})
}
