//! Kubernetes' own kinds that planners know by heart.

use std::sync::LazyLock;

use unmoor_api::names::API_VERSION;

use super::Kind;
use crate::kind::Part;

macro_rules! kinds {
    ($($constant:ident = $api_version:expr, $name:literal, $plural:literal;)*) => {
        $(pub static $constant: LazyLock<Kind> = LazyLock::new(|| Kind::new($api_version, $name));)*

        pub fn all() -> impl Iterator<Item = &'static Kind> {
            [$(&*$constant),*].into_iter()
        }

        /// The resource name of a kind that is listed here.
        pub fn plural(kind: &Kind) -> Option<&'static str> {
            $(if kind.same_objects(&$constant) { return Some($plural); })*
            None
        }
    };
}

kinds! {
    DEFINITION = "apiextensions.k8s.io/v1", "CustomResourceDefinition", "customresourcedefinitions";
    ROLE = "rbac.authorization.k8s.io/v1", "ClusterRole", "clusterroles";
    NAMESPACE = "v1", "Namespace", "namespaces";
    NODE = "v1", "Node", "nodes";
    QUOTA = "v1", "ResourceQuota", "resourcequotas";
    SECRET = "v1", "Secret", "secrets";
    CLAIM = "v1", "PersistentVolumeClaim", "persistentvolumeclaims";
    VOLUME = "v1", "PersistentVolume", "persistentvolumes";
    CLASS = "storage.k8s.io/v1", "StorageClass", "storageclasses";
    DRIVER = "storage.k8s.io/v1", "CSIDriver", "csidrivers";
    CAPACITY = "storage.k8s.io/v1", "CSIStorageCapacity", "csistoragecapacities";
    ATTACHMENT = "storage.k8s.io/v1", "VolumeAttachment", "volumeattachments";
    SNAPSHOT = "snapshot.storage.k8s.io/v1", "VolumeSnapshot", "volumesnapshots";
    GROUP_SNAPSHOT = "groupsnapshot.storage.k8s.io/v1", "VolumeGroupSnapshot", "volumegroupsnapshots";
    ADMISSION_POLICY = "admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", "validatingadmissionpolicies";
    ADMISSION_BINDING = "admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicyBinding", "validatingadmissionpolicybindings";
    POD = "v1", "Pod", "pods";
    REPLICATION_CONTROLLER = "v1", "ReplicationController", "replicationcontrollers";
    STATEFUL_SET = "apps/v1", "StatefulSet", "statefulsets";
    DEPLOYMENT = "apps/v1", "Deployment", "deployments";
    REPLICA_SET = "apps/v1", "ReplicaSet", "replicasets";
    DAEMON_SET = "apps/v1", "DaemonSet", "daemonsets";
    JOB = "batch/v1", "Job", "jobs";
    CRON_JOB = "batch/v1", "CronJob", "cronjobs";
}

/// The Leases in unmoor's namespace.
pub static OWN_LEASE: LazyLock<Kind> =
    LazyLock::new(|| Kind::new("coordination.k8s.io/v1", "Lease").only(Part::AtHome));

/// The resource name of one of unmoor's own kinds.
pub fn own_plural(kind: &Kind) -> String {
    let name = kind.name().to_lowercase();
    name.strip_suffix('y').map_or_else(|| format!("{name}s"), |stem| format!("{stem}ies"))
}

/// The name of the CustomResourceDefinition behind one of unmoor's kinds, or behind one that is listed here.
pub fn definition(kind: &Kind) -> Option<String> {
    let plural = match kind.api_version() {
        API_VERSION => own_plural(kind),
        _ => plural(kind).filter(|_| *kind == *SNAPSHOT || *kind == *GROUP_SNAPSHOT)?.to_owned(),
    };
    Some(format!("{plural}.{}", kind.group()))
}
