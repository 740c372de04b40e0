use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::Toleration;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Condition, Finding, is_default};

#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "unmoor.dev",
    version = "v1alpha1",
    kind = "DataMover",
    category = "unmoor",
    status = "MoverStatus",
    doc = "A DaemonSet of workers that mount every SharedFileSystem, and run DataMovements.",
    printcolumn(name = "Workers", type_ = "integer", json_path = ".status.workers"),
    printcolumn(name = "Ready", type_ = "integer", json_path = ".status.readyWorkers"),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp"),
    printcolumn(
        name = "Message",
        type_ = "string",
        json_path = ".status.conditions[?(@.type==\"Ready\")].message"
    )
)]
#[serde(rename_all = "camelCase")]
pub struct DataMoverSpec {
    /// An image whose entry point is `unmoor`.
    #[schemars(length(min = 1, max = 1024))]
    pub image: String,
    /// As in a container.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(regex(pattern = "^(Always|IfNotPresent|Never)$"))]
    pub image_pull_policy: Option<String>,
    /// The labels of the nodes that get a worker.
    #[serde(default, skip_serializing_if = "is_default")]
    pub node_selector: BTreeMap<String, String>,
    /// The workers' tolerations.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tolerations: Vec<Toleration>,
    /// The agents' `--run-dir`, under which workers find job storage. The default is `/run/unmoor`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 1024), regex(pattern = "^/"))]
    pub run_dir: Option<String>,
    /// Lets a DataMovement of any namespace run with user or group ID 0.
    #[serde(default, skip_serializing_if = "is_default")]
    pub allow_root: bool,
    /// The workers' SELinux type. Where SELinux is enforced, as on OpenShift, they need `spc_t` to reach host paths.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 128), regex(pattern = "^[A-Za-z0-9_.]+$"))]
    pub se_linux_type: Option<String>,
    /// How workers write their logs: `text`, the default, or `json`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(regex(pattern = "^(text|json)$"))]
    pub log_format: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MoverStatus {
    /// The generation that this status describes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub observed_generation: Option<i64>,
    /// `Ready` says whether it can be used, and if not, why.
    #[serde(default, skip_serializing_if = "is_default")]
    pub conditions: Vec<Condition>,
    /// What the rollout waits for: the first 20.
    #[serde(default, skip_serializing_if = "is_default")]
    pub blockers: Vec<Finding>,
    /// How many blockers there are in all.
    #[serde(default)]
    pub blocker_count: i64,
    /// How many workers there should be.
    #[serde(default)]
    pub workers: i64,
    /// How many are ready, and run the present template.
    #[serde(default)]
    pub ready_workers: i64,
}
