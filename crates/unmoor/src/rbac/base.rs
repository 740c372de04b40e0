//! The accounts and roles that unmoor needs with no policy at all.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use unmoor_api::names::{AGENT_NAME, AGGREGATE_LABEL, GROUP, MOVER_NAME, OPERATOR_NAME, SCHEDULER_NAME};
use unmoor_api::{CatalogKind, Home};
use unmoor_core::catalog::Catalog;
use unmoor_core::{kinds, user_kinds};
use unmoor_operator::Needs;
use unmoor_plan::registry;
use unmoor_plan::{Features, own_rules};

use super::rules::{RBAC, READ, aggregated, rule};

const LEASES: &str = "coordination.k8s.io";
const STORAGE: &str = "storage.k8s.io";
const WRITE: [&str; 3] = ["create", "patch", "delete"];
const VOLUMES_ROLE: &str = "volumes";

pub fn objects(features: Features, home: &Home) -> Vec<Value> {
    let mut objects =
        vec![json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": home.name()}})];
    objects.extend(operator(features, home));
    objects.extend([claim_users(), teams()]);
    objects.extend(catalog_readers());
    if features.volumes {
        objects.extend(agent(home));
    }
    if features.movers {
        let rules = [rule(GROUP, &["datamovements"], &READ), statuses(&["datamovements"])];
        objects.extend(account(MOVER_NAME, json!({"rules": rules}), vec![host_access()], home));
    }
    if features.workflows {
        objects.extend(scheduler(home));
    }
    objects
}

/// A batch scheduler may read the nodes. `unmoor-scheduler-jobs` is to be bound in the namespace of its jobs.
fn scheduler(home: &Home) -> Vec<Value> {
    let reads =
        [rule(GROUP, &["storagenodes"], &["get", "list"]), rule(STORAGE, &["storageclasses"], &["get"])];
    let mut objects = account(SCHEDULER_NAME, json!({"rules": reads}), Vec::new(), home);
    objects.retain(|object| !["Role", "RoleBinding"].iter().any(|kind| object["kind"] == *kind));
    let rules = [
        rule(GROUP, &["workflows"], &read_and(&WRITE)),
        rule(GROUP, &["persistentstorages"], &read_and(&["patch"])),
        rule(GROUP, &["datamovements"], &["get", "create", "delete"]),
    ];
    let metadata = json!({"name": format!("{SCHEDULER_NAME}-jobs")});
    objects.push(json!({"apiVersion": format!("{RBAC}/v1"), "kind": "ClusterRole", "metadata": metadata, "rules": rules}));
    objects
}

/// An operator that was not told its features may be meant for policies alone, and lack the volumes role.
pub fn operator_needs(features: Option<Features>, home: &Home) -> Needs {
    let mut roles = operator(features.unwrap_or(Features::ALL), home);
    roles.retain(|role| features.is_some() || role["metadata"]["name"] != role_name(VOLUMES_ROLE));
    // Few clusters have group snapshots. Where one does, the missing right is a blocker on what needs it.
    for rules in roles.iter_mut().filter_map(|role| role["rules"].as_array_mut()) {
        rules.retain(|rule| rule["apiGroups"][0] != kinds::GROUP_SNAPSHOT.group());
    }
    Needs::granted_by(&roles)
}

#[cfg(target_os = "linux")]
pub fn agent_needs(home: &Home) -> Needs {
    Needs::granted_by(&agent(home))
}

fn operator(features: Features, home: &Home) -> Vec<Value> {
    let collector =
        json!({"aggregationRule": {"clusterRoleSelectors": [{"matchLabels": {AGGREGATE_LABEL: "true"}}]}});
    let mut own_namespace = vec![rule(LEASES, &["leases"], &read_and(&["create", "update", "delete"]))];
    own_namespace.extend(features.movers.then(|| rule("apps", &["daemonsets"], &WRITE)));
    own_namespace
        .extend(features.volumes.then(|| rule(STORAGE, &["csistoragecapacities"], &read_and(&WRITE))));
    let roles = [
        ("base", true, base()),
        (VOLUMES_ROLE, features.volumes || features.movers, volumes(features)),
        // To show a claim's growth.
        ("local-volumes", features.volumes, vec![rule("", &["persistentvolumeclaims/status"], &["patch"])]),
        // A movement may name job storage, and must then be told whether there is any.
        ("movers", features.movers, vec![rule(GROUP, &["localvolumes"], &READ)]),
        ("workflows", features.workflows, copies()),
    ];
    let roles = roles.into_iter().filter(|(_, is_on, _)| *is_on);
    let registry = registry(features);
    let roles = roles.map(|(part, _, others)| {
        aggregated(&role_name(part), [own_rules(registry.kinds(), part), others].concat())
    });
    account(OPERATOR_NAME, collector, own_namespace, home).into_iter().chain(roles).collect()
}

/// Not among the operator's needs: a missing right blocks only where its kind is installed.
fn claim_users() -> Value {
    let (catalog, mut by_group) = (Catalog::with([]), BTreeMap::<&str, Vec<&str>>::new());
    for CatalogKind { group, plural, .. } in
        catalog.entries().flat_map(|(_, spec)| &spec.users).map(|user| &user.resource)
    {
        by_group.entry(group).or_default().push(plural);
    }
    aggregated(
        &role_name("claim-users"),
        by_group.iter().map(|(group, plurals)| rule(group, plurals, &READ)).collect(),
    )
}

/// Everyone's commands go by the cluster's entries, and no role in a namespace can grant these.
fn catalog_readers() -> [Value; 2] {
    let (name, api_version) = ("unmoor-catalog-readers", format!("{RBAC}/v1"));
    let rules = [rule(GROUP, &["catalogentries"], &["get", "list"])];
    [
        json!({"apiVersion": api_version, "kind": "ClusterRole", "metadata": {"name": name}, "rules": rules}),
        json!({
            "apiVersion": api_version,
            "kind": "ClusterRoleBinding",
            "metadata": {"name": name},
            "roleRef": {"apiGroup": RBAC, "kind": "ClusterRole", "name": name},
            "subjects": [{"apiGroup": RBAC, "kind": "Group", "name": "system:authenticated"}],
        }),
    ]
}

/// Kubernetes adds this to its own `edit` role, and that to `admin`.
fn teams() -> Value {
    json!({
        "apiVersion": format!("{RBAC}/v1"),
        "kind": "ClusterRole",
        "metadata": {"name": "unmoor-trash-requests", "labels": {format!("{RBAC}/aggregate-to-edit"): "true"}},
        "rules": [rule(GROUP, &["trashrequests"], &read_and(&["create", "delete"]))],
    })
}

fn agent(home: &Home) -> Vec<Value> {
    let rules = [
        rule(GROUP, &["localvolumes"], &read_and(&["patch"])),
        rule(GROUP, &["storagenodes"], &read_and(&["create"])),
        statuses(&["localvolumes", "storagenodes"]),
        rule(STORAGE, &["storageclasses"], &READ),
    ];
    account(
        AGENT_NAME,
        json!({"rules": rules}),
        vec![rule(LEASES, &["leases"], &["get", "create", "update"]), host_access()],
        home,
    )
}

/// OpenShift admits a pod with host paths only if its account has this. Elsewhere it means nothing.
fn host_access() -> Value {
    let mut rule = rule("security.openshift.io", &["securitycontextconstraints"], &["use"]);
    rule["resourceNames"] = json!(["privileged"]);
    rule
}

fn base() -> Vec<Value> {
    let marks = read_and(&["patch"]);
    vec![
        rule("apiextensions.k8s.io", &["customresourcedefinitions"], &marks),
        rule(RBAC, &["clusterroles"], &READ),
        rule("", &["namespaces", "persistentvolumes", "persistentvolumeclaims"], &marks),
        rule(STORAGE, &["storageclasses"], &marks),
        rule(STORAGE, &["volumeattachments"], &READ),
        // To guard the Namespace of one that is protected.
        rule("apps", &["statefulsets"], &READ),
        rule("events.k8s.io", &["events"], &["create"]),
    ]
}

/// Making and removing Kubernetes' own storage objects, and seeing who uses them.
fn volumes(features: Features) -> Vec<Value> {
    let mut written = vec!["persistentvolumes"];
    written.extend(features.movers.then_some("persistentvolumeclaims"));
    let mut by_group = BTreeMap::<&str, Vec<&str>>::new();
    for kind in user_kinds().into_iter().chain(features.volumes.then_some(&*kinds::NODE)) {
        by_group.entry(kind.group()).or_default().extend(kinds::plural(kind));
    }
    let reads = by_group.iter().map(|(group, plurals)| rule(group, plurals, &READ));
    [rule("", &written, &["create", "delete"])].into_iter().chain(reads).collect()
}

/// Also without movers: a job that asks for a copy must get its Error, and then its Teardown.
fn copies() -> Vec<Value> {
    vec![
        rule(GROUP, &["sharedfilesystems", "datamovers"], &READ),
        rule(GROUP, &["datamovements"], &read_and(&["create", "delete"])),
    ]
}

fn role_name(part: &str) -> String {
    format!("{OPERATOR_NAME}-{part}")
}

fn read_and<'a>(writes: &[&'a str]) -> Vec<&'a str> {
    [&READ[..], writes].concat()
}

fn statuses(resources: &[&str]) -> Value {
    let statuses: Vec<String> = resources.iter().map(|resource| format!("{resource}/status")).collect();
    rule(GROUP, &statuses.iter().map(String::as_str).collect::<Vec<_>>(), &["patch"])
}

/// A service account, with a ClusterRole and a Role of the same name.
fn account(name: &str, mut cluster_role: Value, own_namespace: Vec<Value>, home: &Home) -> Vec<Value> {
    let api_version = format!("{RBAC}/v1");
    let (named, namespaced) = (json!({"name": name}), json!({"name": name, "namespace": home.name()}));
    let binding = |role: &str, metadata: &Value| {
        json!({
            "apiVersion": api_version,
            "kind": format!("{role}Binding"),
            "metadata": metadata,
            "roleRef": {"apiGroup": RBAC, "kind": role, "name": name},
            "subjects": [{"kind": "ServiceAccount", "name": name, "namespace": home.name()}],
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
