use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Condition, Finding, MicroTime, is_default};

#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "unmoor.dev",
    version = "v1alpha1",
    kind = "DataMovement",
    namespaced,
    category = "unmoor",
    status = "MovementStatus",
    selectable = ".status.worker.nodeName",
    doc = "One copy, run by a worker of a DataMover.",
    printcolumn(name = "State", type_ = "string", json_path = ".status.state"),
    printcolumn(name = "Status", type_ = "string", json_path = ".status.status"),
    printcolumn(name = "Percent", type_ = "integer", json_path = ".status.progress.percent"),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp"),
    printcolumn(name = "Message", type_ = "string", json_path = ".status.message")
)]
#[serde(rename_all = "camelCase")]
pub struct DataMovementSpec {
    pub source: Endpoint,
    pub destination: Endpoint,
    /// The copy runs as this user.
    #[serde(rename = "userID")]
    #[schemars(range(min = 0, max = 4294967294_i64))]
    pub user_id: i64,
    /// The copy runs in this group, and in no other.
    #[serde(rename = "groupID")]
    #[schemars(range(min = 0, max = 4294967294_i64))]
    pub group_id: i64,
    /// Stops the copy. Files that are complete stay.
    #[serde(default)]
    pub cancel: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Endpoint {
    /// Job storage of the same namespace, while it is mounted for the same user.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub volume_ref: Option<VolumeRef>,
    /// Within that, or else under the `mountRoot` of a SharedFileSystem.
    #[schemars(length(max = 4095), regex(pattern = r"^/[^\x00]*$"))]
    pub path: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MovementStatus {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub observed_generation: Option<i64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub state: Option<MovementState>,
    /// How it ended.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<MovementResult>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub start_time: Option<MicroTime>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub end_time: Option<MicroTime>,
    /// How often a worker has taken the copy up again.
    #[serde(default)]
    pub restarts: i32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub progress: Option<CopyProgress>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub conditions: Vec<Condition>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub blockers: Vec<Finding>,
    /// Set once the movement has been accepted. From then on it holds these file systems until it ends.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub route: Option<Route>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub worker: Option<WorkerRef>,
    /// Where the copy lands, from the destination's root. It is fixed before the first try, which changes
    /// what the destination means.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum MovementState {
    Starting,
    Running,
    Finished,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum MovementResult {
    Success,
    Failed,
    Invalid,
    Cancelled,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct CopyProgress {
    pub files: i64,
    pub total_files: i64,
    pub bytes: i64,
    pub total_bytes: i64,
    /// 100 only once all is synced.
    pub percent: i32,
    pub bytes_per_second: i64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Route {
    pub source: Mount,
    pub destination: Mount,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Mount {
    /// Empty for job storage.
    #[serde(default, skip_serializing_if = "is_default")]
    pub file_system: String,
    /// The file system's, or the LocalVolume's.
    pub uid: String,
    /// For job storage: where it lies.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub node_name: Option<String>,
    pub root: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WorkerRef {
    /// A pod in unmoor's namespace.
    pub name: String,
    pub uid: String,
    pub node_name: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct VolumeRef {
    /// A LocalVolume.
    #[schemars(length(max = 253))]
    pub name: String,
}
