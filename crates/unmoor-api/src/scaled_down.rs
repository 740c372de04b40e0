use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// On a claim that its StatefulSet has shrunk past: its clock, or why none runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ScaledDown {
    /// A copy of the claim has another UID, and starts afresh.
    pub claim_uid: String,
    pub set_uid: String,
    /// The set's, as last seen. In one that was missed, the set may have grown again.
    pub generation: i64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unused_since: Option<Timestamp>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub goes_at: Option<Timestamp>,
    /// Why it stays.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stays: Option<String>,
}
