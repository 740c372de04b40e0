//! A cluster with unmoor installed, and the manifests of its users.

use serde_json::{Value, json};
use unmoor_api::names::*;
use unmoor_core::kinds;

use crate::cluster::Server;
use crate::judge::{SCALE_DOWN_TIME, TRASH_TIME};
use crate::names::*;
use crate::programs::REGISTRY;

pub const NODES: [&str; 2] = ["a", "b"];
pub const OTHER: &str = "lab";
/// Classes of [`CLOUD`]: with a trash, without one, and `Retain`.
pub const CLASSES: [&str; 3] = ["safe", "plain", "lasting"];
/// Classes of local volumes: provisioned with a trash, provisioned without one, and made by hand.
pub const LOCAL_CLASSES: [&str; 3] = ["local-safe", "local", "manual"];

pub fn install(server: &mut Server) {
    let own = REGISTRY.kinds().all().filter_map(|spec| kinds::definition(spec.kind));
    let definitions = own.map(|name| object(DEFINITION, &name, json!({}))).chain([definition()]);
    let with_trash = |class| annotated(DELETE_AFTER_ANNOTATION, TRASH_TIME.0, class);
    let classes = [
        with_trash(class(CLASSES[0], CLOUD, "Delete")),
        class(CLASSES[1], CLOUD, "Delete"),
        class(CLASSES[2], CLOUD, "Retain"),
    ];
    add(server, definitions.chain([HOME, OTHER, SYSTEM].map(namespace)).chain(classes));
    server.has_admission = true;
}

pub fn add(server: &mut Server, objects: impl IntoIterator<Item = Value>) {
    objects.into_iter().for_each(|object| drop(server.create(object)));
}

pub fn namespace(name: &str) -> Value {
    held_by(NAMESPACE_FINALIZER, object(NAMESPACE, name, json!({})))
}

pub fn local_classes() -> [Value; 3] {
    let [safe, plain, manual] = LOCAL_CLASSES;
    let safe = annotated(DELETE_AFTER_ANNOTATION, TRASH_TIME.0, class(safe, DRIVER, "Delete"));
    [safe, class(plain, DRIVER, "Delete"), class(manual, "kubernetes.io/no-provisioner", "Retain")]
}

pub fn node(name: &str) -> [Value; 2] {
    let lease =
        json!({"holderIdentity": name, "renewTime": "2027-01-01T00:00:00Z", "leaseDurationSeconds": 1 << 30});
    [object(NODE, name, json!({})), within(SYSTEM, object(LEASE, &agent_lease(name), lease))]
}

pub fn local_volume(name: &str, node: &str, reclaim_policy: &str) -> Value {
    let source = json!({"size": "1Gi"});
    object(
        LOCAL_VOLUME,
        name,
        json!({
            "nodeName": node, "storageClassName": LOCAL_CLASSES[2], "sparseLoopDevice": source, "reclaimPolicy": reclaim_policy,
        }),
    )
}

/// It takes over the data with this UUID, for the claim `heir`.
pub fn adopter(server: &mut Server, name: &str, node: &str, uuid: &str) -> Value {
    server.ledger.stake(uuid).heirs.insert(format!("{HOME}/heir"));
    let mut volume = local_volume(name, node, "Delete");
    volume["spec"]["adopt"] = json!({"uuid": uuid});
    volume["spec"]["claimRef"] = json!({"namespace": HOME, "name": "heir"});
    volume
}

/// A Database has the claims of its group.
pub fn database_policy(list: &str) -> Value {
    let claims = json!({"apiVersion": "v1", "kind": CLAIM, "matchLabels": {"group": "${owner.spec.group}"}});
    let owner = json!({"apiVersion": api_version(OWNER), "kind": OWNER});
    object(POLICY, "databases", json!({"owner": owner, list: [{"name": "claims", "delete": [claims]}]}))
}

pub fn database(name: &str) -> Value {
    object(OWNER, name, json!({"group": "red"}))
}

pub fn database_claim(class: &str) -> Value {
    let mut claim = claim("tables", class);
    claim["metadata"]["labels"] = json!({"group": "red"});
    claim
}

pub fn stateful_set_policy() -> Value {
    let is_its = "object.metadata.name.startsWith('data-' + owner.metadata.name + '-')";
    let owner =
        json!({"apiVersion": "apps/v1", "kind": STATEFUL_SET, "matchLabels": {DELETE_CLAIMS_LABEL: "true"}});
    let claims = json!({"apiVersion": "v1", "kind": CLAIM, "where": is_its});
    object(
        POLICY,
        STATEFUL_SET_POLICY,
        json!({"owner": owner, "afterwards": [{"name": "claims", "delete": [claims]}]}),
    )
}

pub fn stateful_set(class: &str) -> Value {
    let template = json!({"metadata": {"name": "data"}, "spec": {"storageClassName": class}});
    let mut set = object(STATEFUL_SET, "web", json!({"replicas": 2, "volumeClaimTemplates": [template]}));
    set["metadata"]["labels"] = json!({DELETE_CLAIMS_LABEL: "true"});
    annotated(SCALED_DOWN_AFTER_ANNOTATION, SCALE_DOWN_TIME.0, set)
}

pub fn grant() -> Value {
    json!({"modes": ["ReadWriteMany"]})
}

pub fn file_system() -> Value {
    let source = json!({"server": "nas", "path": "/kauai"});
    object(
        FILE_SYSTEM,
        "kauai",
        json!({"nfs": source, "mountRoot": "/lus/kauai", "namespaces": {HOME: grant()}}),
    )
}

pub fn mover() -> Value {
    object(MOVER, "default", json!({"image": "unmoor"}))
}

pub fn workflow(name: &str, directives: &[&str], nodes: &[&str]) -> Value {
    let spec = json!({
        "desiredState": "Proposal", "wlmID": "slurm", "jobID": 1, "userID": 1000, "groupID": 1000,
        "dwDirectives": directives, "nodeNames": Some(nodes).filter(|nodes| !nodes.is_empty()),
    });
    object(WORKFLOW, name, spec)
}
