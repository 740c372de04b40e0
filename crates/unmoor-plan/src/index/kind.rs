use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::Key;

/// An `apiVersion` and a `kind`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Kind(Arc<Names>);

#[derive(Debug, PartialEq, Eq)]
struct Names {
    key: Key,
    api_version: String,
    name: String,
    is_alias: bool,
}

impl Kind {
    pub fn new(api_version: &str, name: &str) -> Kind {
        let key = Key::of(api_version).and(name);
        Kind(Arc::new(Names {
            key,
            api_version: api_version.to_owned(),
            name: name.to_owned(),
            is_alias: false,
        }))
    }

    fn aliased(api_version: &str, name: &str, alias: &str) -> Kind {
        let key = Key::of(api_version).and(name).and(alias);
        Kind(Arc::new(Names {
            key,
            api_version: api_version.to_owned(),
            name: name.to_owned(),
            is_alias: true,
        }))
    }

    /// Whether this stands for a part of a kind, which has a watch of its own.
    pub fn is_alias(&self) -> bool {
        self.0.is_alias
    }

    pub fn api_version(&self) -> &str {
        &self.0.api_version
    }

    pub fn name(&self) -> &str {
        &self.0.name
    }

    pub fn group(&self) -> &str {
        self.0.api_version.split_once('/').map_or("", |(group, _)| group)
    }

    /// Whether both name the same objects, in whichever version.
    pub fn same_objects(&self, other: &Kind) -> bool {
        self.name() == other.name() && self.group() == other.group()
    }

    /// Fires when the kind's watch starts, fails or recovers.
    pub fn key(&self) -> Key {
        self.0.key
    }
}

impl Hash for Kind {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.key.hash(state);
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.api_version(), self.name())
    }
}

/// The kinds that planners know by heart.
pub mod kinds {
    use std::sync::LazyLock;

    use unmoor_api::names::API_VERSION;

    use super::Kind;

    macro_rules! kinds {
        ($($constant:ident = $api_version:expr, $name:literal, $plural:literal;)*) => {
            $(pub static $constant: LazyLock<Kind> = LazyLock::new(|| Kind::new($api_version, $name));)*

            /// The resource name of a kind that is listed here.
            pub fn plural(kind: &Kind) -> Option<&'static str> {
                $(if kind.same_objects(&$constant) { return Some($plural); })*
                None
            }
        };
    }

    kinds! {
        POLICY = API_VERSION, "TeardownPolicy", "teardownpolicies";
        TEARDOWN = API_VERSION, "Teardown", "teardowns";
        SLICE = API_VERSION, "TeardownSlice", "teardownslices";
        LOCAL_VOLUME = API_VERSION, "LocalVolume", "localvolumes";
        STORAGE_NODE = API_VERSION, "StorageNode", "storagenodes";
        FILE_SYSTEM = API_VERSION, "SharedFileSystem", "sharedfilesystems";
        MOVER = API_VERSION, "DataMover", "datamovers";
        MOVEMENT = API_VERSION, "DataMovement", "datamovements";
        WORKFLOW = API_VERSION, "Workflow", "workflows";
        PERSISTENT = API_VERSION, "PersistentStorage", "persistentstorages";
        DEFINITION = "apiextensions.k8s.io/v1", "CustomResourceDefinition", "customresourcedefinitions";
        ROLE = "rbac.authorization.k8s.io/v1", "ClusterRole", "clusterroles";
        NAMESPACE = "v1", "Namespace", "namespaces";
        NODE = "v1", "Node", "nodes";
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

    /// The Leases in unmoor's namespace. The alias keeps this watch apart from a policy's, which has them all.
    pub static AGENT_LEASE: LazyLock<Kind> =
        LazyLock::new(|| Kind::aliased("coordination.k8s.io/v1", "Lease", "agents"));

    /// The CSIStorageCapacities there, likewise.
    pub static OWN_CAPACITY: LazyLock<Kind> =
        LazyLock::new(|| Kind::aliased("storage.k8s.io/v1", "CSIStorageCapacity", "own"));

    /// The claims and volumes of shared file systems, likewise apart from all the others.
    pub static SHARED_CLAIM: LazyLock<Kind> =
        LazyLock::new(|| Kind::aliased("v1", "PersistentVolumeClaim", "shared"));
    pub static SHARED_VOLUME: LazyLock<Kind> =
        LazyLock::new(|| Kind::aliased("v1", "PersistentVolume", "shared"));

    /// The name of the CustomResourceDefinition behind a kind that is listed here, if one is.
    pub(crate) fn definition(kind: &Kind) -> Option<String> {
        let custom = kind.api_version() == API_VERSION || *kind == *SNAPSHOT || *kind == *GROUP_SNAPSHOT;
        plural(kind).filter(|_| custom).map(|plural| format!("{plural}.{}", kind.group()))
    }
}
