use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Condition, Finding, Holder, MicroTime, is_default};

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
    /// The file or tree to copy.
    pub source: Endpoint,
    /// Where to copy it, as for `cp -a`.
    pub destination: Endpoint,
    /// The copy runs as this user.
    #[serde(rename = "userID")]
    #[schemars(range(min = 0, max = 4294967294_i64))]
    pub user_id: i64,
    /// The copy runs in this group.
    #[serde(rename = "groupID")]
    #[schemars(range(min = 0, max = 4294967294_i64))]
    pub group_id: i64,
    /// It also runs in those of these groups that the grants allow.
    #[serde(default, rename = "supplementaryGroupIDs", skip_serializing_if = "is_default")]
    #[schemars(length(max = 1024), inner(range(min = 0, max = 4294967294_i64)))]
    pub supplementary_group_ids: Vec<i64>,
    /// The destination is the copy itself, as for `cp -T`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub exact: bool,
    /// Writes this text as the destination, and copies nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 16384))]
    pub text: Option<String>,
    /// Makes or removes the folder of shared job storage, and copies nothing. The operator sets it, in unmoor's
    /// own namespace.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub folder: Option<FolderTask>,
    /// Stops the copy. Files that are complete stay.
    #[serde(default)]
    pub cancel: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FolderTask {
    /// What to do.
    pub action: FolderAction,
    /// The PersistentStorage whose folder it is.
    pub of: Holder,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum FolderAction {
    Make,
    Remove,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Endpoint {
    /// Job storage of the same namespace, while it is mounted for the same user.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub volume_ref: Option<VolumeRef>,
    /// Within `volumeRef`, or else under the `mountRoot` of a SharedFileSystem.
    #[schemars(length(max = 4095), regex(pattern = r"^/[^\x00]*$"))]
    pub path: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MovementStatus {
    /// The generation that this status describes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub observed_generation: Option<i64>,
    /// How far the copy has come.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub state: Option<MovementState>,
    /// How it ended.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<MovementResult>,
    /// What it waits for, or the path and cause of a failure.
    #[serde(default, skip_serializing_if = "is_default")]
    pub message: String,
    /// When the copy began.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub start_time: Option<MicroTime>,
    /// When it ended.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub end_time: Option<MicroTime>,
    /// How often a worker has taken the copy up again.
    #[serde(default)]
    pub restarts: i32,
    /// Updated about once a second.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub progress: Option<CopyProgress>,
    /// `Finished` is true once it has ended, well or not.
    #[serde(default, skip_serializing_if = "is_default")]
    pub conditions: Vec<Condition>,
    /// What it waits for: the first 20.
    #[serde(default, skip_serializing_if = "is_default")]
    pub blockers: Vec<Finding>,
    /// Set once the movement has been accepted. From then on it holds these file systems until it ends.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub route: Option<Route>,
    /// The file systems that a spare worker is to mount, since those that mount every one are not ready.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub spare_mounts: Option<Vec<String>>,
    /// The worker that has the copy.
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
    /// Files done so far.
    pub files: i64,
    /// Files in the source.
    pub total_files: i64,
    /// Bytes done so far.
    pub bytes: i64,
    /// Bytes in the source.
    pub total_bytes: i64,
    /// 100 only once all is synced.
    pub percent: i32,
    /// The speed of the copy.
    pub bytes_per_second: i64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Route {
    /// The storage that is read.
    pub source: Mount,
    /// The storage that is written.
    pub destination: Mount,
    /// The supplementary groups that the grants allow.
    #[serde(default, rename = "groupIDs", skip_serializing_if = "is_default")]
    pub group_ids: Vec<i64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Mount {
    /// The SharedFileSystem's name. Empty for job storage.
    #[serde(default, skip_serializing_if = "is_default")]
    pub file_system: String,
    /// The file system's, or the LocalVolume's.
    pub uid: String,
    /// For job storage: where it lies.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub node_name: Option<String>,
    /// Where the worker sees it.
    pub root: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WorkerRef {
    /// A pod in unmoor's namespace.
    pub name: String,
    /// The pod's UID.
    pub uid: String,
    /// The pod's node.
    pub node_name: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct VolumeRef {
    /// A LocalVolume.
    #[schemars(length(max = 253))]
    pub name: String,
}
