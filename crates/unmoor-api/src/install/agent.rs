use serde_json::{Value, json};

use crate::Home;
use crate::names::{AGENT_NAME, DEVICE_FINALIZER, GROUP, agent_lease};

/// Confines an agent to its own node's objects, and there to what is its to write. RBAC can do neither.
pub fn rules(home: &Home) -> Value {
    let is_agent = format!("request.userInfo.username == '{}'", home.user(AGENT_NAME));
    let node = "request.userInfo.?extra[?'authentication.kubernetes.io/node-name'].orValue([''])[0]";
    let own = format!(
        "variables.node != '' && (variables.resource == 'localvolumes' ? oldObject.spec.nodeName == variables.node \
         : variables.resource == 'leases' ? object.metadata.name == '{}' + variables.node \
         : object.metadata.name == variables.node)",
        agent_lease("")
    );
    let foreign = |object: &str| {
        format!("{object}.metadata.?finalizers.orValue([]).filter(name, name != '{DEVICE_FINALIZER}')")
    };
    let same = ["?spec", "metadata.?labels", "metadata.?annotations", "metadata.?ownerReferences"]
        .map(|field| format!("object.{field} == oldObject.{field}"))
        .join(" && ");
    json!({
        "matchConstraints": {"resourceRules": [
            {
                "apiGroups": [GROUP],
                "apiVersions": ["*"],
                "resources": ["localvolumes", "localvolumes/status", "storagenodes", "storagenodes/status"],
                "operations": ["*"],
            },
            {"apiGroups": ["coordination.k8s.io"], "apiVersions": ["*"], "resources": ["leases"], "operations": ["*"]},
        ]},
        "matchConditions": [{"name": "by-an-agent", "expression": is_agent}],
        "variables": [
            {"name": "node", "expression": node},
            {"name": "resource", "expression": "request.resource.resource"},
        ],
        "validations": [
            {
                "expression": own,
                "messageExpression": "variables.node == '' ? 'an agent needs a token that is bound to its pod or its node' \
                    : 'the agent of node ' + variables.node + ' may change only the objects of that node'",
                "reason": "Forbidden",
            },
            {
                "expression": format!(
                    "variables.resource != 'localvolumes' || ({same} && {} == {})",
                    foreign("object"),
                    foreign("oldObject")
                ),
                "message": format!("an agent may change only the status of a LocalVolume, and {DEVICE_FINALIZER}"),
                "reason": "Forbidden",
            },
        ],
    })
}
