use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Condition, Finding, VolumeMode, is_default};

#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "unmoor.dev",
    version = "v1alpha1",
    kind = "StorageNode",
    category = "unmoor",
    status = "StorageNodeStatus",
    doc = "One agent's free room, and the storage that was kept or abandoned on its node.",
    printcolumn(
        name = "Ready",
        type_ = "string",
        json_path = ".status.conditions[?(@.type==\"Ready\")].status"
    ),
    printcolumn(name = "Free", type_ = "string", json_path = ".status.sparseFree"),
    printcolumn(name = "Kept", type_ = "integer", json_path = ".status.keptCount"),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp"),
    printcolumn(name = "Message", type_ = "string", json_path = ".status.blockers[0].message")
)]
#[serde(rename_all = "camelCase")]
pub struct StorageNodeSpec {
    /// What `unmoor abandon` left on the node. An entry goes when its data is adopted, or by hand.
    #[serde(default, skip_serializing_if = "is_default")]
    pub abandoned: Vec<Leftover>,
}

/// Storage that no LocalVolume holds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Leftover {
    /// What to give as `spec.adopt.uuid`.
    pub uuid: String,
    /// The LocalVolume that held it last.
    pub name: String,
    /// Retained, NotErased, Abandoned or Orphaned.
    pub reason: String,
    /// Where the data lies.
    pub location: String,
    pub mode: VolumeMode,
    #[serde(default, skip_serializing_if = "is_default")]
    pub bytes: i64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StorageNodeStatus {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub observed_generation: Option<i64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub conditions: Vec<Condition>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub blockers: Vec<Finding>,
    /// Room for new sparse files, once the present ones have grown to their full size.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sparse_free: String,
    /// The size of the file system that holds them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sparse_size: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub volume_groups: Vec<VolumeGroup>,
    /// What the agent has on its node that no LocalVolume holds: the first 2,000.
    #[serde(default, skip_serializing_if = "is_default")]
    pub kept: Vec<Leftover>,
    #[serde(default)]
    pub kept_count: i64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct VolumeGroup {
    pub name: String,
    pub free: String,
    #[serde(default)]
    pub size: String,
}
