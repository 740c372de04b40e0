use std::collections::BTreeMap;

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Condition, Finding, Ids, is_default};

#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "unmoor.dev",
    version = "v1alpha1",
    kind = "SharedFileSystem",
    category = "unmoor",
    status = "FileSystemStatus",
    doc = "A file system that exists already, and the namespaces that get a claim on it. Only the folders that unmoor made on it are ever erased.",
    printcolumn(name = "Mount Root", type_ = "string", json_path = ".spec.mountRoot"),
    printcolumn(
        name = "Ready",
        type_ = "string",
        json_path = ".status.conditions[?(@.type==\"Ready\")].status"
    ),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp"),
    printcolumn(
        name = "Message",
        type_ = "string",
        json_path = ".status.conditions[?(@.type==\"Ready\")].message"
    )
)]
#[serde(rename_all = "camelCase")]
pub struct SharedFileSystemSpec {
    /// A Lustre file system, mounted by the driver `lustre-csi.hpe.com`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lustre: Option<Lustre>,
    /// An NFS export.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub nfs: Option<Nfs>,
    /// A volume of any CSI driver.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub csi: Option<Csi>,
    /// A folder that every node has mounted already.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host_path: Option<HostPath>,
    /// Given to each PersistentVolume.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(length(max = 32), inner(length(max = 256)))]
    pub mount_options: Vec<String>,
    /// Where workers mount it, and so how a DataMovement names its files.
    #[schemars(length(max = 255))]
    pub mount_root: String,
    /// Each namespace gets a claim for each of its modes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub namespaces: BTreeMap<String, Grant>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Lustre {
    /// The file system's name in Lustre.
    #[schemars(length(min = 1, max = 8), regex(pattern = "^[-A-Za-z0-9_]+$"))]
    pub name: String,
    /// Each is `host@net`. A comma joins those of one server, and a colon joins servers.
    #[schemars(length(max = 1024))]
    pub mgs_nids: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Nfs {
    /// Its host name or address.
    #[schemars(length(max = 253), regex(pattern = r"^[A-Za-z0-9\[:][-A-Za-z0-9._:\]]*$"))]
    pub server: String,
    /// The exported folder.
    #[schemars(length(max = 1024), regex(pattern = "^/"))]
    pub path: String,
}

/// As in a PersistentVolume.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Csi {
    /// The driver's name.
    #[schemars(length(min = 1, max = 63))]
    pub driver: String,
    /// What the driver knows the volume by.
    #[schemars(length(min = 1, max = 4096))]
    pub volume_handle: String,
    /// The type of file system to mount.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fs_type: Option<String>,
    /// Passed to the driver.
    #[serde(default, skip_serializing_if = "is_default")]
    pub volume_attributes: BTreeMap<String, String>,
    /// The Secret for attaching the volume to a node.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub controller_publish_secret_ref: Option<SecretRef>,
    /// The Secret for staging it on a node.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub node_stage_secret_ref: Option<SecretRef>,
    /// The Secret for mounting it in a pod.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub node_publish_secret_ref: Option<SecretRef>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SecretRef {
    /// The Secret's namespace.
    pub namespace: String,
    /// The Secret's name.
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct HostPath {
    /// The folder's path on the nodes.
    #[schemars(length(max = 1024), regex(pattern = "^/"))]
    pub path: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Grant {
    /// The access modes that the namespace may use.
    #[schemars(length(min = 1, max = 3))]
    pub modes: Vec<AccessMode>,
    /// The UID of the namespace. The default is that of the first one of this name that the operator sees.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 64))]
    pub uid: Option<String>,
    /// The user IDs that its movements may take. The default is any from 1000 up but 65534.
    #[serde(default, rename = "userIDs", skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 256))]
    pub user_ids: Option<Vec<Ids>>,
    /// The same for group IDs.
    #[serde(default, rename = "groupIDs", skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 256))]
    pub group_ids: Option<Vec<Ids>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub enum AccessMode {
    ReadWriteMany,
    ReadWriteOnce,
    ReadOnlyMany,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FileSystemStatus {
    /// The generation that this status describes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub observed_generation: Option<i64>,
    /// `Ready` says whether it can be used, and if not, why.
    #[serde(default, skip_serializing_if = "is_default")]
    pub conditions: Vec<Condition>,
    /// What a claim's creation or removal waits for: the first 20.
    #[serde(default, skip_serializing_if = "is_default")]
    pub blockers: Vec<Finding>,
    /// How many blockers there are in all.
    #[serde(default)]
    pub blocker_count: i64,
    /// The workers' own claim is among them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub claims: Vec<SharedClaim>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SharedClaim {
    /// The claim's namespace.
    pub namespace: String,
    /// Its access mode.
    pub mode: AccessMode,
    /// Its name.
    pub name: String,
    /// Ready once it is bound.
    pub state: ClaimState,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum ClaimState {
    Pending,
    Ready,
    Terminating,
}
