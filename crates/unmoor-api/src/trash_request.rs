use jiff::Timestamp;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::is_default;
use crate::validation::NAME_PATTERN;

#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "unmoor.dev",
    version = "v1alpha1",
    kind = "TrashRequest",
    namespaced,
    status = "TrashAnswer",
    doc = "One question about a namespace's trash, from someone with no right on volumes. unmoor's commands write \
           it, and the operator answers it once and deletes it after two minutes.",
    printcolumn(name = "Volume", type_ = "string", json_path = ".spec.restore.volume"),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp")
)]
#[serde(rename_all = "camelCase")]
pub struct TrashRequestSpec {
    /// Lists only the volumes of claims with this name, and the volume with this name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 253))]
    pub only: Option<String>,
    /// A restore to take further. Without it, the trash is listed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub restore: Option<RestoreOrder>,
    /// Only checks the restore.
    #[serde(default, skip_serializing_if = "is_default")]
    pub dry_run: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RestoreOrder {
    /// The PersistentVolume.
    #[schemars(length(max = 253))]
    pub volume: String,
    /// Its UID. It can be left out for a move.
    #[serde(rename = "volumeUID", default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 64))]
    pub volume_uid: Option<String>,
    /// The namespace of the claim that is to have it.
    #[schemars(length(max = 63), regex(pattern = NAME_PATTERN))]
    pub namespace: String,
    /// That claim's name.
    #[schemars(length(max = 253), regex(pattern = NAME_PATTERN))]
    pub claim: String,
    /// Reserves the volume for that name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub replace: bool,
    /// With `replace`: the UID of the claim that has the name now, and may go.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 64))]
    pub displaces: Option<String>,
    /// For a move: the `namespace/name` of the claim that gives the volume up.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 317))]
    pub moves: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TrashAnswer {
    /// The request's UID, once it has been answered.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answered: Option<String>,
    /// The volumes: the 1,000 whose claims were deleted last.
    #[serde(default, skip_serializing_if = "is_default")]
    pub volumes: Vec<TrashEntry>,
    /// How many more there are.
    #[serde(default, skip_serializing_if = "is_default")]
    pub omitted: u32,
    /// What the command does next, with its user's own rights.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "any_object")]
    pub next: Option<RestoreStep>,
}

/// What is left to whoever asked for a restore, once its volumes need no more writes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "step", rename_all_fields = "camelCase")]
pub enum RestoreStep {
    /// Only in a dry run: a write is due first.
    Prepare,
    Create {
        claim: Value,
    },
    /// The claim that is displaced or moved. It is covered, and marked as leaving.
    Delete {
        uid: String,
    },
    /// That claim is deleted, and its volume is safe. Its pods and finalizers must let go.
    Release {
        uid: String,
    },
    /// Kubernetes has yet to act.
    Wait,
    Done {
        /// The volume is `Retain` only until an operator has covered the claim.
        awaits_cover: bool,
    },
    Refused {
        cause: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TrashEntry {
    /// The PersistentVolume.
    pub volume: String,
    /// Its UID.
    #[serde(rename = "volumeUID")]
    pub volume_uid: String,
    /// The namespace of its claim.
    pub namespace: String,
    /// That claim's name.
    pub claim: String,
    /// That claim's UID.
    #[serde(rename = "claimUID", default, skip_serializing_if = "is_default")]
    pub claim_uid: String,
    /// The volume's class.
    pub storage_class: String,
    /// Its capacity.
    pub bytes: u64,
    /// Where it stands.
    pub state: TrashState,
    /// Since when it had held the claim's data.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub bound_at: Option<Timestamp>,
    /// When its claim was deleted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub deleted_at: Option<Timestamp>,
    /// When it is purged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub expires: Option<Timestamp>,
    /// Why a restore of the whole namespace leaves it out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub left_out: Option<String>,
    /// The Secrets that mounting or erasing it takes, each as `namespace/name`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub secrets: Vec<String>,
    /// What else there is to know. It is for people, and its wording may change.
    #[serde(default, skip_serializing_if = "is_default")]
    pub note: String,
}

// The variants have no doc comments, which would make the schema a `oneOf`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum TrashState {
    InTrash,
    // Its claim is deleted, and has yet to go.
    Held,
    // A restore has reserved it.
    Restoring,
    // Retained with no claim, and its user's. It can be restored, and never expires.
    Retained,
    // Its provisioner has yet to remove it.
    Purged,
    // Bound, and its claim's delete would not send it to the trash that is asked for.
    NotCovered,
}

fn any_object(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
    schemars::json_schema!({"type": "object", "x-kubernetes-preserve-unknown-fields": true})
}
