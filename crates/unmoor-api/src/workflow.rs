use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::validation::NAME_PATTERN;
use crate::{Condition, Finding, Size, is_default};

#[derive(CustomResource, Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "unmoor.dev",
    version = "v1alpha1",
    kind = "Workflow",
    namespaced,
    category = "unmoor",
    status = "WorkflowStatus",
    doc = "One batch job's storage, which its scheduler walks through seven states.",
    printcolumn(name = "Desired", type_ = "string", json_path = ".spec.desiredState"),
    printcolumn(name = "State", type_ = "string", json_path = ".status.state"),
    printcolumn(name = "Ready", type_ = "boolean", json_path = ".status.ready"),
    printcolumn(name = "Status", type_ = "string", json_path = ".status.status"),
    printcolumn(name = "Node", type_ = "string", json_path = ".status.nodeName"),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp"),
    printcolumn(name = "Message", type_ = "string", json_path = ".status.message")
)]
#[serde(rename_all = "camelCase")]
pub struct WorkflowSpec {
    /// The state that the scheduler asks for.
    pub desired_state: WorkflowState,
    /// With Teardown: abandon copies, and erase results that were not copied out.
    #[serde(default)]
    pub hurry: bool,
    /// Completes a state without the nodes whose agent is down. `status.lostNodes` names them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub force_ready: bool,
    /// Names the scheduler.
    #[serde(rename = "wlmID")]
    #[schemars(length(max = 253))]
    pub wlm_id: String,
    /// The job's ID in that scheduler.
    #[serde(rename = "jobID")]
    pub job_id: IntOrString,
    /// The user that gets the storage, and that copies run as.
    #[serde(rename = "userID")]
    #[schemars(range(min = 0, max = 4294967294_i64))]
    pub user_id: i64,
    /// That user's group.
    #[serde(rename = "groupID")]
    #[schemars(range(min = 0, max = 4294967294_i64))]
    pub group_id: i64,
    /// The user's other groups, for copies.
    #[serde(default, rename = "supplementaryGroupIDs", skip_serializing_if = "is_default")]
    #[schemars(length(max = 1024), inner(range(min = 0, max = 4294967294_i64)))]
    pub supplementary_group_ids: Vec<i64>,
    /// The most persistent and kept storage that the user may have in this namespace.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub user_limit: Option<Size>,
    /// The job's `#DW` lines.
    #[serde(default)]
    #[schemars(length(max = 100), inner(length(max = 1024)))]
    pub dw_directives: Vec<String>,
    /// Where its storage is to lie. The default is the node with most room.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 253), regex(pattern = NAME_PATTERN))]
    pub node_name: Option<String>,
    /// The nodes that the scheduler allocated, each of which gets the storage. It is set once.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(length(min = 1, max = MOST_NODES), inner(length(max = 253), regex(pattern = NAME_PATTERN)))]
    pub node_names: Vec<String>,
    /// For a scheduler that allocates nodes only after DataIn. All that needs a node is then done in PreRun,
    /// which waits for `nodeNames`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub defer_nodes: bool,
}

impl WorkflowSpec {
    pub fn job_id_text(&self) -> String {
        match &self.job_id {
            IntOrString::Int(number) => number.to_string(),
            IntOrString::String(text) => text.clone(),
        }
    }
}

pub const MOST_NODES: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub enum WorkflowState {
    Proposal,
    Setup,
    DataIn,
    PreRun,
    PostRun,
    DataOut,
    Teardown,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WorkflowStatus {
    /// The generation that this status describes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub observed_generation: Option<i64>,
    /// The state that work has started on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub state: Option<WorkflowState>,
    /// Whether that state is complete.
    #[serde(default)]
    pub ready: bool,
    /// How the work stands. A TransientCondition may pass.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<Standing>,
    /// What it waits for, which directive failed and why, or how to fetch results that were kept.
    #[serde(default, skip_serializing_if = "is_default")]
    pub message: String,
    /// For the job's environment.
    #[serde(default, skip_serializing_if = "is_default")]
    pub env: BTreeMap<String, String>,
    /// One for each directive and each state in which it has work.
    #[serde(default, skip_serializing_if = "is_default")]
    pub drivers: Vec<Driver>,
    /// Without `spec.nodeNames`: the node that has the storage, and so must run the job.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub node_name: Option<String>,
    /// The nodes that the present state does without, under `forceReady`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub lost_nodes: Vec<String>,
    /// `Ready` is true when the state is complete.
    #[serde(default, skip_serializing_if = "is_default")]
    pub conditions: Vec<Condition>,
    /// What the state waits for: the first 20.
    #[serde(default, skip_serializing_if = "is_default")]
    pub blockers: Vec<Finding>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub enum Standing {
    Completed,
    DriverWait,
    TransientCondition,
    Error,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Driver {
    /// Names what does the work.
    #[serde(rename = "driverID")]
    pub driver_id: String,
    /// The directive's position in `dwDirectives`, from 0.
    pub dwd_index: i32,
    /// The state in which the work is done.
    pub watch_state: WorkflowState,
    /// Pending, Running, Completed, TransientCondition or Error.
    pub status: String,
    /// Whether it is done.
    pub completed: bool,
    /// What it waits for.
    #[serde(default, skip_serializing_if = "is_default")]
    pub message: String,
    /// Why it has failed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub error: String,
}
