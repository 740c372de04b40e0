//! The accounts and roles that unmoor needs with no policy at all.

use serde_json::{Value, json};
use unmoor_api::names::{AGENT_NAME, AGGREGATE_LABEL, GROUP, MOVER_NAME, OPERATOR_NAME, OPERATOR_NAMESPACE};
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
    let worker = json!({"rules": [rule(GROUP, &["datamovements"], &READ), rule(GROUP, &["datamovements/status"], &["patch"])]});
    [
        vec![json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": OPERATOR_NAMESPACE}})],
        account(
            OPERATOR_NAME,
            collector,
            vec![
                rule(LEASES, &["leases"], &read_and(&["create", "update", "delete"])),
                rule("apps", &["daemonsets"], &["create", "patch", "delete"]),
            ],
        ),
        vec![aggregated(&format!("{OPERATOR_NAME}-base"), own_kinds())],
        vec![aggregated(&format!("{OPERATOR_NAME}-volumes"), volumes())],
        account(AGENT_NAME, agent, vec![rule(LEASES, &["leases"], &["get", "create", "update"])]),
        account(MOVER_NAME, worker, Vec::new()),
    ]
    .concat()
}

fn read_and<'a>(writes: &[&'a str]) -> Vec<&'a str> {
    [&READ[..], writes].concat()
}

fn own_kinds() -> Vec<Value> {
    let statuses = [
        "teardownpolicies/status",
        "teardowns/status",
        "localvolumes/status",
        "storagenodes/status",
        "sharedfilesystems/status",
        "datamovers/status",
        "datamovements/status",
        "workflows/status",
        "persistentstorages/status",
    ];
    vec![
        rule(GROUP, &["teardownpolicies", "sharedfilesystems", "workflows"], &read_and(&["patch"])),
        rule(GROUP, &["datamovers"], &READ),
        rule(
            GROUP,
            &[
                "teardowns",
                "teardownslices",
                "localvolumes",
                "storagenodes",
                "datamovements",
                "persistentstorages",
            ],
            &read_and(&["create", "patch", "delete"]),
        ),
        rule(GROUP, &statuses, &["patch"]),
        rule("apiextensions.k8s.io", &["customresourcedefinitions"], &READ),
        rule(RBAC, &["clusterroles"], &READ),
        rule("", &["namespaces", "persistentvolumes", "persistentvolumeclaims"], &READ),
        rule("events.k8s.io", &["events"], &["create"]),
    ]
}

/// A cluster with neither local volumes nor shared file systems can do without this role.
fn volumes() -> Vec<Value> {
    let writes = [rule("", &["persistentvolumes", "persistentvolumeclaims"], &["create", "patch", "delete"])];
    let read = user_kinds().into_iter().chain([&*kinds::NODE, &*kinds::CLASS, &*kinds::ATTACHMENT]);
    let mut by_group = std::collections::BTreeMap::<&str, Vec<&str>>::new();
    read.for_each(|kind| by_group.entry(kind.group()).or_default().extend(kinds::plural(kind)));
    writes.into_iter().chain(by_group.iter().map(|(group, plurals)| rule(group, plurals, &READ))).collect()
}

/// A service account, with a ClusterRole and, if it needs one, a Role of the same name.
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
    let needed = if own_namespace.is_empty() { 3 } else { 5 };
    let mut objects = vec![
        json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": namespaced}),
        cluster_role,
        binding("ClusterRole", &named),
        json!({"apiVersion": api_version, "kind": "Role", "metadata": namespaced, "rules": own_namespace}),
        binding("Role", &namespaced),
    ];
    objects.truncate(needed);
    objects
}
