use kube::CustomResource;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::validation::{NAME_PATTERN, PART_PATTERN};
use crate::{Condition, Finding, Size, is_default};

/// LVM's own rule, which keeps a name from passing for an option.
const GROUP_PATTERN: &str = "^[A-Za-z0-9+_.][-A-Za-z0-9+_.]*$";

#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "unmoor.dev",
    version = "v1alpha1",
    kind = "LocalVolume",
    category = "unmoor",
    status = "VolumeStatus",
    selectable = ".spec.nodeName",
    doc = "Storage on one node. Its agent prepares the device, and the operator publishes a PersistentVolume.",
    printcolumn(name = "Node", type_ = "string", json_path = ".spec.nodeName"),
    printcolumn(name = "Class", type_ = "string", json_path = ".spec.storageClassName"),
    printcolumn(name = "Phase", type_ = "string", json_path = ".status.phase"),
    printcolumn(name = "Device", type_ = "string", json_path = ".status.deviceName"),
    printcolumn(name = "Capacity", type_ = "string", json_path = ".status.capacity"),
    printcolumn(name = "Reclaim", type_ = "string", json_path = ".status.reclaimPolicy"),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp"),
    printcolumn(
        name = "Message",
        type_ = "string",
        json_path = ".status.conditions[?(@.type==\"Ready\")].message"
    )
)]
#[serde(rename_all = "camelCase")]
pub struct LocalVolumeSpec {
    /// The node, whose agent prepares the device.
    #[schemars(length(max = 253), regex(pattern = NAME_PATTERN))]
    pub node_name: String,
    /// Gives the parameters `fsType` and `mkfsOptions`, and `mountOptions`. Optional with `publish: false`.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(length(max = 253), regex(pattern = NAME_PATTERN))]
    pub storage_class_name: String,
    /// Whether it has a file system.
    #[serde(default)]
    pub mode: VolumeMode,
    /// A file in the agent's state folder, on a loop device.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sparse_loop_device: Option<SparseLoopDevice>,
    /// A blank disk or partition.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub raw_block_device: Option<RawBlockDevice>,
    /// A new logical volume, with the name of this object.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lvm_logical_volume: Option<LvmLogicalVolume>,
    /// A job's folder on a shared file system, which the agent only mounts. The operator sets it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shared_folder: Option<SharedFolder>,
    /// What the PersistentVolume starts from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub template: Option<VolumeTemplate>,
    /// What deleting this object does to the data. The default is Delete for a sparse file, else Retain.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reclaim_policy: Option<ReclaimPolicy>,
    /// Takes over existing data, and never formats.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub adopt: Option<Adopt>,
    /// The only claim that may be bound to this volume. Adopted data is not published without one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub claim_ref: Option<ClaimRef>,
    /// `false` makes no PersistentVolume. The storage is then reached through `mounts`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub publish: Option<bool>,
    /// Overrides the class's `fsType`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 4), regex(pattern = "^(ext4|xfs)$"))]
    pub fs_type: Option<String>,
    /// The agent makes these on the node, and removes any other.
    #[serde(default, skip_serializing_if = "is_default")]
    pub mounts: Vec<MountRequest>,
    /// The size that the storage is growing to. The operator sets it from the claim, and removes it afterwards.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub grow_to: Option<Size>,
    /// The object that this is job storage of. The operator sets it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub holder: Option<Holder>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SharedFolder {
    /// Where the node has the file system mounted.
    #[schemars(length(max = 1024), regex(pattern = "^/"))]
    pub root: String,
    /// The folder, below `unmoor-scratch` in that.
    #[schemars(length(max = 320), regex(pattern = "^[a-z0-9][-a-z0-9.]*/[a-z0-9][-a-z0-9]*$"))]
    pub path: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct MountRequest {
    /// Tells this mount from the volume's others.
    #[schemars(length(max = 63), regex(pattern = PART_PATTERN))]
    pub id: String,
    /// Where it lies in the agent's `mounts` folder. The default is `<uuid>.<id>`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 400), regex(pattern = "^[a-z0-9][-a-z0-9]*(/[a-z0-9][-a-z0-9.]*){2}$"))]
    pub folder: Option<String>,
    /// The last part of its path.
    #[schemars(length(max = 63), regex(pattern = PART_PATTERN))]
    pub name: String,
    /// The user that gets the top folder, or in Block mode the device.
    #[serde(rename = "userID")]
    #[schemars(range(min = 0, max = 4294967294_i64))]
    pub user_id: i64,
    /// The group that gets it.
    #[serde(rename = "groupID")]
    #[schemars(range(min = 0, max = 4294967294_i64))]
    pub group_id: i64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct MountReport {
    /// As in `spec.mounts`.
    pub id: String,
    /// Where it is on the node.
    pub path: String,
    /// Why it could not be made, or removed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub problem: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Holder {
    /// The holder's kind.
    pub kind: HolderKind,
    /// Its namespace.
    #[schemars(length(max = 63))]
    pub namespace: String,
    /// Its name.
    #[schemars(length(max = 253))]
    pub name: String,
    /// Its UID.
    #[schemars(length(max = 64))]
    pub uid: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum HolderKind {
    Workflow,
    PersistentStorage,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum VolumeMode {
    #[default]
    Filesystem,
    Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum ReclaimPolicy {
    Retain,
    Delete,
    Wipe,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SparseLoopDevice {
    /// Rounded up to 4 KiB.
    pub size: Size,
    /// Takes all of its room at once, so that a write in it does not fail when the node's disk is full.
    #[serde(default, skip_serializing_if = "is_default")]
    pub allocated: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RawBlockDevice {
    /// Read once. From then on the device is found by its identity.
    #[schemars(length(max = 1024), regex(pattern = "^/"))]
    pub device_path: String,
    /// In Block mode: zero whatever it holds first. Without this it must be all zeros already.
    #[serde(default, skip_serializing_if = "is_default")]
    pub zero: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LvmLogicalVolume {
    /// A volume group that exists on the node.
    #[schemars(length(max = 127), regex(pattern = GROUP_PATTERN))]
    pub vg_name: String,
    /// Rounded up to whole extents.
    pub size: Size,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct VolumeTemplate {
    /// Its labels and annotations are used.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(schema_with = "any_object")]
    pub metadata: Map<String, Value>,
    /// A PersistentVolume's spec. What unmoor sets itself overrides it.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(schema_with = "any_object")]
    pub spec: Map<String, Value>,
}

fn any_object(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"type": "object", "x-kubernetes-preserve-unknown-fields": true})
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Adopt {
    /// As the StorageNode lists it, or the UUID of a file system that unmoor did not make.
    #[schemars(length(max = 64), regex(pattern = "^[0-9A-Za-z][-0-9A-Za-z]*$"))]
    pub uuid: String,
    /// Takes a raw device in Block mode as it is, if it has no signature to check. Any new UUID will then do.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unmarked: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ClaimRef {
    /// The claim's namespace.
    #[schemars(length(max = 63))]
    pub namespace: String,
    /// Its name.
    #[schemars(length(max = 253))]
    pub name: String,
    /// Its UID, if the volume was provisioned for it, and so goes with it. The operator sets it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 64))]
    pub uid: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct VolumeStatus {
    /// The generation that this status describes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub observed_generation: Option<i64>,
    /// A Failed volume recovers when the cause is mended.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub phase: Option<VolumePhase>,
    /// The kernel's name for the device, which a reboot may change.
    #[serde(default, skip_serializing_if = "is_default")]
    pub device_name: String,
    /// The size of the device.
    #[serde(default, skip_serializing_if = "is_default")]
    pub capacity: String,
    /// What deleting this object does to the data, with the default filled in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reclaim_policy: Option<ReclaimPolicy>,
    /// `Ready` says whether it can be used, and if not, why.
    #[serde(default, skip_serializing_if = "is_default")]
    pub conditions: Vec<Condition>,
    /// What the volume waits for, or why it has failed: the first 20.
    #[serde(default, skip_serializing_if = "is_default")]
    pub blockers: Vec<Finding>,
    /// How many blockers there are in all.
    #[serde(default)]
    pub blocker_count: i64,
    /// The agent writes this, and the operator the rest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<AgentReport>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum VolumePhase {
    Pending,
    Available,
    Terminating,
    Failed,
}

/// Has either a device or a reason.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AgentReport {
    /// The UID of the object that the agent acted on. A restored status has another.
    pub uid: String,
    /// The generation that the agent acted on.
    pub observed_generation: i64,
    /// It has seen the order to release the device.
    #[serde(default, skip_serializing_if = "is_default")]
    pub releasing: bool,
    /// Set while the device is ready.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub device: Option<ReadyDevice>,
    /// Why it is not, as a blocker's reason.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reason: String,
    /// The cause, in words.
    #[serde(default, skip_serializing_if = "is_default")]
    pub message: String,
    /// How far a wipe has come.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub wiped_percent: Option<i32>,
    /// Each that exists, or was asked for and has failed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub mounts: Vec<MountReport>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReadyDevice {
    /// Names the data for as long as it exists, whichever object holds it.
    pub uuid: String,
    /// The link that leads to the device.
    pub path: String,
    /// The kernel's name for it.
    pub name: String,
    /// Its size.
    pub bytes: i64,
    /// Empty in Block mode.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fs_type: String,
    /// What has come of `spec.growTo`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub growth: Option<GrowthReport>,
}

/// Without a reason, the device and its file system have grown.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct GrowthReport {
    /// Why they have not, as a blocker's reason.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reason: String,
    /// The cause, in words.
    #[serde(default, skip_serializing_if = "is_default")]
    pub message: String,
}
