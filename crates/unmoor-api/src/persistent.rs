use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::validation::{NAME_PATTERN, PART_PATTERN};
use crate::{Condition, Finding, MOST_NODES, Size, is_default};

#[derive(CustomResource, Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "unmoor.dev",
    version = "v1alpha1",
    kind = "PersistentStorage",
    namespaced,
    category = "unmoor",
    status = "PersistentStatus",
    doc = "Job storage that outlives the workflow that creates it. Workflows write it.",
    printcolumn(name = "User", type_ = "integer", json_path = ".spec.userID"),
    printcolumn(name = "Type", type_ = "string", json_path = ".spec.type"),
    printcolumn(name = "Capacity", type_ = "string", json_path = ".spec.capacity"),
    printcolumn(name = "Node", type_ = "string", json_path = ".spec.nodeName"),
    printcolumn(name = "State", type_ = "string", json_path = ".spec.state"),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp"),
    printcolumn(
        name = "Message",
        type_ = "string",
        json_path = ".status.conditions[?(@.type==\"Ready\")].message"
    )
)]
#[serde(rename_all = "camelCase")]
pub struct PersistentStorageSpec {
    /// Its user. Nobody else's workflow may use or destroy it.
    #[serde(rename = "userID")]
    pub user_id: i64,
    /// A file system, `raw` for a block device, or `lustre` for a folder that all nodes share.
    #[serde(rename = "type")]
    pub storage_type: StorageType,
    /// Its size, on each of its nodes.
    pub capacity: Size,
    /// The StorageClass whose parameters it is made with, or for `lustre` its SharedFileSystem.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 253))]
    pub profile: Option<String>,
    /// The node that it lies on. Shared storage has none.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(length(max = 253), regex(pattern = NAME_PATTERN))]
    pub node_name: String,
    /// Its LocalVolume, whose name also tells which workflow created it.
    #[schemars(length(max = 253), regex(pattern = NAME_PATTERN))]
    pub volume_name: String,
    /// Its parts on other nodes, if it comes from a job that had several.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(length(max = MOST_NODES))]
    pub more_parts: Vec<StoragePart>,
    /// What shared storage has in place of a LocalVolume.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub folder: Option<ScratchFolder>,
    /// The name of the workflow that created it. A job that is requeued finds its storage by this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 253))]
    pub created_by: Option<String>,
    /// The workflow whose `jobdw` storage this was. It was kept since its results were not copied out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 253))]
    pub results_of: Option<String>,
    /// Only Active storage takes new consumers.
    pub state: PersistentState,
    /// The workflow whose Teardown deletes it: its creator until it is complete, and later its destroyer. The
    /// shared storage of a `jobdw` keeps its creator.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub owner: Option<WorkflowRef>,
    /// The workflows that use it. It is not destroyed while it has any.
    #[serde(default, skip_serializing_if = "is_default")]
    pub consumers: Vec<WorkflowRef>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum StorageType {
    Raw,
    Xfs,
    Ext4,
    Lustre,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StoragePart {
    /// The node that it lies on.
    #[schemars(length(max = 253), regex(pattern = NAME_PATTERN))]
    pub node_name: String,
    /// Its LocalVolume.
    #[schemars(length(max = 253), regex(pattern = NAME_PATTERN))]
    pub volume_name: String,
}

/// The folder `unmoor-scratch/<volumeName>/<name>` on a SharedFileSystem.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ScratchFolder {
    /// The last part of its path.
    #[schemars(length(max = 63), regex(pattern = PART_PATTERN))]
    pub name: String,
    /// The group that it is made and removed in.
    #[serde(rename = "groupID")]
    #[schemars(range(min = 0, max = 4294967294_i64))]
    pub group_id: i64,
}

impl PersistentStorageSpec {
    /// Whether it is the shared `jobdw` of a job that has not ended.
    pub fn is_scratch(&self) -> bool {
        self.folder.is_some() && self.created_by.is_none() && self.results_of.is_none()
    }

    /// One for each node. Shared storage has none.
    pub fn parts(&self) -> Vec<StoragePart> {
        let first = StoragePart { node_name: self.node_name.clone(), volume_name: self.volume_name.clone() };
        self.folder.is_none().then_some(first).into_iter().chain(self.more_parts.iter().cloned()).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum PersistentState {
    Creating,
    Active,
    Destroying,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct WorkflowRef {
    /// The workflow's name.
    pub name: String,
    /// The workflow's UID.
    pub uid: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PersistentStatus {
    /// The generation that this status describes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub observed_generation: Option<i64>,
    /// That of the spec, or Destroying once the object is being deleted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub state: Option<PersistentState>,
    /// `Ready` says whether it can be used, and if not, why.
    #[serde(default, skip_serializing_if = "is_default")]
    pub conditions: Vec<Condition>,
    /// What it waits for: the first 20.
    #[serde(default, skip_serializing_if = "is_default")]
    pub blockers: Vec<Finding>,
}
