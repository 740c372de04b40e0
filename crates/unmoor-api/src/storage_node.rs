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
    /// The mode to adopt it in.
    pub mode: VolumeMode,
    /// Its size.
    #[serde(default, skip_serializing_if = "is_default")]
    pub bytes: i64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StorageNodeStatus {
    /// The generation that this status describes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub observed_generation: Option<i64>,
    /// `Ready` says whether the agent is there.
    #[serde(default, skip_serializing_if = "is_default")]
    pub conditions: Vec<Condition>,
    /// Why it is not ready: the first 20.
    #[serde(default, skip_serializing_if = "is_default")]
    pub blockers: Vec<Finding>,
    /// The agent's `--state-dir`. An agent with another refuses to start while that would lose it a volume.
    #[serde(default, skip_serializing_if = "is_default")]
    pub state_dir: String,
    /// Its `--run-dir`, likewise.
    #[serde(default, skip_serializing_if = "is_default")]
    pub run_dir: String,
    /// Why the agent refused to start, or cannot write its Lease.
    #[serde(default, skip_serializing_if = "is_default")]
    pub agent_trouble: String,
    /// Room for new sparse files, once the present ones have grown to their full size.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sparse_free: String,
    /// The size of the file system that holds the sparse files.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sparse_size: String,
    /// The node's LVM volume groups.
    #[serde(default, skip_serializing_if = "is_default")]
    pub volume_groups: Vec<VolumeGroup>,
    /// What the agent has on its node that no LocalVolume holds: the first 2,000.
    #[serde(default, skip_serializing_if = "is_default")]
    pub kept: Vec<Leftover>,
    /// How many there are in all.
    #[serde(default)]
    pub kept_count: i64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct VolumeGroup {
    /// The group's name.
    pub name: String,
    /// Its room for new logical volumes.
    pub free: String,
    /// Its whole size.
    #[serde(default)]
    pub size: String,
}
