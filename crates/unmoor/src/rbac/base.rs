//! The accounts and roles that unmoor needs with no policy at all.

use serde_json::{Value, json};
use unmoor_api::names::{AGENT_NAME, AGGREGATE_LABEL, GROUP, OPERATOR_NAME, OPERATOR_NAMESPACE};
use unmoor_plan::{kinds, user_kinds};

use super::{RBAC, READ, aggregated, rule};

const LEASES: &str = "coordination.k8s.io";

pub fn objects() -> Vec<Value> {
    let collector =
        json!({"aggregationRule": {"clusterRoleSelectors": [{"matchLabels": {AGGREGATE_LABEL: "true"}}]}});
    let agent = json!({"rules": [
        rule(GROUP, &["localvolumes"], &read_and(&["patch"])),
        rule(GROUP, &["storagenodes"], &read_and(&["create"])),
        rule(GROUP, &["localvolumes/status", "storagenodes/status"], &["patch"]),
        rule("storage.k8s.io", &["storageclasses"], &READ),
    ]});
    [
        vec![json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": OPERATOR_NAMESPACE}})],
        account(
            OPERATOR_NAME,
            collector,
            vec![rule(LEASES, &["leases"], &read_and(&["create", "update", "delete"]))],
        ),
        vec![aggregated(&format!("{OPERATOR_NAME}-base"), own_kinds())],
        vec![aggregated(&format!("{OPERATOR_NAME}-volumes"), volumes())],
        account(AGENT_NAME, agent, vec![rule(LEASES, &["leases"], &["get", "create", "update"])]),
    ]
    .concat()
}

fn read_and<'a>(writes: &[&'a str]) -> Vec<&'a str> {
    [&READ[..], writes].concat()
}

fn own_kinds() -> Vec<Value> {
    let statuses =
        ["teardownpolicies/status", "teardowns/status", "localvolumes/status", "storagenodes/status"];
    vec![
        rule(GROUP, &["teardownpolicies"], &read_and(&["patch"])),
        rule(
            GROUP,
            &["teardowns", "teardownslices", "localvolumes", "storagenodes"],
            &read_and(&["create", "patch", "delete"]),
        ),
        rule(GROUP, &statuses, &["patch"]),
        rule("apiextensions.k8s.io", &["customresourcedefinitions"], &READ),
        rule(RBAC, &["clusterroles"], &READ),
        rule("", &["namespaces", "persistentvolumes"], &READ),
        rule("events.k8s.io", &["events"], &["create"]),
    ]
}

/// A cluster without local volumes can do without this role.
fn volumes() -> Vec<Value> {
    let writes = [
        rule("", &["persistentvolumes"], &["create", "patch", "delete"]),
        rule("", &["persistentvolumeclaims"], &["patch"]),
    ];
    let read = user_kinds().into_iter().chain([&*kinds::NODE, &*kinds::CLASS, &*kinds::ATTACHMENT]);
    let mut by_group = std::collections::BTreeMap::<&str, Vec<&str>>::new();
    read.for_each(|kind| by_group.entry(kind.group()).or_default().extend(kinds::plural(kind)));
    writes.into_iter().chain(by_group.iter().map(|(group, plurals)| rule(group, plurals, &READ))).collect()
}

/// A service account, with a ClusterRole and a Role of the same name.
fn account(name: &str, mut cluster_role: Value, own_namespace: Vec<Value>) -> Vec<Value> {
    let api_version = format!("{RBAC}/v1");
    let (named, namespaced) = (json!({"name": name}), json!({"name": name, "namespace": OPERATOR_NAMESPACE}));
    let binding = |role: &str, metadata: &Value| {
        json!({
            "apiVersion": api_version,
            "kind": format!("{role}Binding"),
            "metadata": metadata,
            "roleRef": {"apiGroup": RBAC, "kind": role, "name": name},
            "subjects": [{"kind": "ServiceAccount", "name": name, "namespace": OPERATOR_NAMESPACE}],
        })
    };
    (cluster_role["apiVersion"], cluster_role["kind"]) = (json!(api_version), json!("ClusterRole"));
    cluster_role["metadata"] = named.clone();
    vec![
        json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": namespaced}),
        cluster_role,
        binding("ClusterRole", &named),
        json!({"apiVersion": api_version, "kind": "Role", "metadata": namespaced, "rules": own_namespace}),
        binding("Role", &namespaced),
    ]
}
