//! What the trash stores on a PersistentVolume.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::is_default;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TrashMark {
    /// A copy from a backup has another UID, and is never purged on this mark's word.
    #[serde(rename = "volumeUID")]
    pub volume_uid: String,
    /// What the volume had before it was marked.
    pub reclaim_policy: String,
    /// Absent if the class never had a duration that could be read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub delete_after: Option<String>,
    pub claim: SavedClaim,
    #[serde(default, skip_serializing_if = "is_default")]
    pub namespace_labels: BTreeMap<String, String>,
    /// When the claim with `claim.uid` was seen to be gone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deleted_at: Option<Timestamp>,
}

impl TrashMark {
    /// Whether the volume would outlive its claim for good, but for the trash.
    pub fn was_retained(&self) -> bool {
        self.reclaim_policy != "Delete"
    }
}

/// What a restored claim gets that its volume cannot tell.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SavedClaim {
    pub uid: String,
    #[serde(skip_serializing_if = "is_default")]
    pub labels: BTreeMap<String, String>,
    /// Only those by which Helm knows its own.
    #[serde(skip_serializing_if = "is_default")]
    pub annotations: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "is_default")]
    pub access_modes: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub storage: String,
}
