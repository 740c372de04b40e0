//! The names of kinds and finalizers, and the start of every manifest.

use serde_json::{Value, json};
use unmoor_api::names::API_VERSION;

use crate::cluster::Stored;

pub const POLICY: &str = "TeardownPolicy";
pub const RECORD: &str = "Teardown";
pub const SLICE: &str = "TeardownSlice";
pub const REQUEST: &str = "TrashRequest";
pub const LOCAL_VOLUME: &str = "LocalVolume";
pub const STORAGE_NODE: &str = "StorageNode";
pub const FILE_SYSTEM: &str = "SharedFileSystem";
pub const MOVER: &str = "DataMover";
pub const MOVEMENT: &str = "DataMovement";
pub const WORKFLOW: &str = "Workflow";
pub const PERSISTENT: &str = "PersistentStorage";

pub const DEFINITION: &str = "CustomResourceDefinition";
pub const ROLE: &str = "ClusterRole";
pub const NAMESPACE: &str = "Namespace";
pub const NODE: &str = "Node";
pub const CLASS: &str = "StorageClass";
pub const CLAIM: &str = "PersistentVolumeClaim";
pub const VOLUME: &str = "PersistentVolume";
pub const CONFIG: &str = "ConfigMap";
pub const POD: &str = "Pod";
pub const STATEFUL_SET: &str = "StatefulSet";
pub const DAEMON_SET: &str = "DaemonSet";
pub const LEASE: &str = "Lease";
/// Another operator's custom resource.
pub const OWNER: &str = "Database";
pub const DEFINITION_NAME: &str = "databases.example.com";

/// The namespace of a manifest that is given no other.
pub const HOME: &str = "shop";
pub const SYSTEM: &str = "unmoor-system";
/// A CSI driver with a provisioner.
pub const CLOUD: &str = "disks.example.com";

pub const FOREIGN_FINALIZER: &str = "example.com/hold";
/// Stands for a pod's grace period.
pub const KUBELET_FINALIZER: &str = "example.com/kubelet";
/// Stands for a Namespace's `spec.finalizers`.
pub const NAMESPACE_FINALIZER: &str = "kubernetes";
pub const CLAIM_FINALIZER: &str = "kubernetes.io/pvc-protection";
pub const BOUND_FINALIZER: &str = "kubernetes.io/pv-protection";
pub const PROVISIONER_FINALIZER: &str = "external-provisioner.volume.kubernetes.io/finalizer";
pub const CLEANUP_FINALIZER: &str = "customresourcecleanup.apiextensions.k8s.io";

pub fn is_namespaced(kind: &str) -> bool {
    let own = [POLICY, RECORD, SLICE, LOCAL_VOLUME, STORAGE_NODE, FILE_SYSTEM, MOVER, "CatalogEntry"];
    !own.contains(&kind)
        && ![DEFINITION, ROLE, NAMESPACE, NODE, CLASS, VOLUME, "VolumeAttachment"].contains(&kind)
}

pub fn api_version(kind: &str) -> &'static str {
    match kind {
        POLICY | REQUEST | LOCAL_VOLUME | STORAGE_NODE | FILE_SYSTEM | MOVER | MOVEMENT | WORKFLOW
        | PERSISTENT => API_VERSION,
        DEFINITION => "apiextensions.k8s.io/v1",
        ROLE => "rbac.authorization.k8s.io/v1",
        CLASS => "storage.k8s.io/v1",
        OWNER => "example.com/v1",
        STATEFUL_SET => "apps/v1",
        LEASE => "coordination.k8s.io/v1",
        _ => "v1",
    }
}

pub fn object(kind: &str, name: &str, spec: Value) -> Value {
    let mut object = json!({"apiVersion": api_version(kind), "kind": kind, "metadata": {"name": name}});
    object["spec"] = spec;
    if is_namespaced(kind) { within(HOME, object) } else { object }
}

pub fn within(namespace: &str, mut object: Value) -> Value {
    object["metadata"]["namespace"] = namespace.into();
    object
}

pub fn annotated(key: &str, value: &str, mut object: Value) -> Value {
    object["metadata"]["annotations"][key] = value.into();
    object
}

pub fn held_by(finalizer: &str, mut object: Value) -> Value {
    object["metadata"]["finalizers"] = json!([finalizer]);
    object
}

pub fn controlled_by(parent: &Stored, mut object: Value) -> Value {
    object["metadata"]["ownerReferences"] = json!([{
        "apiVersion": parent.json["apiVersion"], "kind": parent.kind, "name": parent.name, "uid": parent.uid,
        "controller": true,
    }]);
    object
}

pub fn definition() -> Value {
    held_by(CLEANUP_FINALIZER, object(DEFINITION, DEFINITION_NAME, json!({})))
}

pub fn class(name: &str, provisioner: &str, reclaim_policy: &str) -> Value {
    let mut class = object(CLASS, name, Value::Null);
    (class["provisioner"], class["reclaimPolicy"]) = (provisioner.into(), reclaim_policy.into());
    if provisioner != CLOUD {
        class["volumeBindingMode"] = "WaitForFirstConsumer".into();
    }
    class
}

pub fn claim(name: &str, class: &str) -> Value {
    let resources = json!({"requests": {"storage": "1Gi"}});
    object(
        CLAIM,
        name,
        json!({"storageClassName": class, "accessModes": ["ReadWriteOnce"], "resources": resources}),
    )
}

pub fn pod(name: &str, claim: &str) -> Value {
    let volumes = json!({"volumes": [{"persistentVolumeClaim": {"claimName": claim}}]});
    held_by(KUBELET_FINALIZER, object(POD, name, volumes))
}
