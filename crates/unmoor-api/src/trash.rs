//! What the trash stores on a PersistentVolume.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{is_default, parse_duration};

/// Room for the longest names of a namespace and a claim.
const LONGEST_WORDING: usize = 400;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TrashMark {
    /// A copy from a backup has another UID, and is never purged on this mark's word.
    #[serde(rename = "volumeUID")]
    pub volume_uid: String,
    /// The volume's own policy. Unless it is `Delete`, the volume is its user's and the mark only helps a restore.
    pub reclaim_policy: String,
    /// Absent if neither the class nor the claim had a duration that could be read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub delete_after: Option<String>,
    pub claim: SavedClaim,
    #[serde(default, skip_serializing_if = "is_default")]
    pub namespace_labels: BTreeMap<String, String>,
    /// When the claim with `claim.uid` was seen to be gone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deleted_at: Option<Timestamp>,
    /// The claim had been deleted when the mark was made. 0.1.0 marked a volume as soon as it was bound.
    #[serde(default, skip_serializing_if = "is_default")]
    pub claim_deleted: bool,
    /// Why the volume never expires.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub no_expiry: Option<String>,
    /// The `namespace/name` under which a restore is making a claim, if that is not the old claim's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub restoring_as: Option<String>,
    /// The UID of the claim to which a restore gave the volume. Any other was bound by hand.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub restored_to: Option<String>,
    /// The volume had external-provisioner's finalizer, which that takes off a `Retain` volume.
    #[serde(default, skip_serializing_if = "is_default")]
    pub provisioner_finalizer: bool,
    /// That of the claim's Namespace, whose users alone may ask for the volume.
    #[serde(rename = "namespaceUID", default, skip_serializing_if = "Option::is_none")]
    pub namespace_uid: Option<String>,
    /// The claim was deleted while its Namespace was.
    #[serde(default, skip_serializing_if = "is_default")]
    pub with_namespace: bool,
    /// Since when the volume had held the claim's data.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bound_at: Option<Timestamp>,
    /// When the claim's delete was asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub claim_deleted_at: Option<Timestamp>,
    /// One of unmoor's commands deleted the claim.
    #[serde(default, skip_serializing_if = "is_default")]
    pub on_purpose: bool,
    /// A person gave up this `Retain` volume by name. A restore leaves it `Retain`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub given_up: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reservation: Option<Reservation>,
}

/// A restore has taken the UID out of the volume's `claimRef`, so that the next claim of that name gets it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reservation {
    /// `namespace/name`
    pub claim: String,
    #[serde(rename = "namespaceUID")]
    pub namespace_uid: String,
    pub since: Timestamp,
    /// The UID of the claim that had the name then.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub displaces: Option<String>,
    /// What that claim asked for, and so what the quota has room for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bytes: Option<u64>,
}

/// Why a command deletes a claim. Its volume then goes to the trash in any class.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Leaving {
    Displaced,
    /// With `namespace/name`.
    MovedTo(String),
    /// With a duration.
    PutFor(String),
}

impl Leaving {
    /// The value of the annotation. It starts with the claim's UID, so that a copy says nothing.
    pub fn wording(&self, uid: &str) -> String {
        match self {
            Leaving::Displaced => format!("{uid}:displaced"),
            Leaving::MovedTo(claim) => format!("{uid}:moved:{claim}"),
            Leaving::PutFor(time) => format!("{uid}:put:{time}"),
        }
    }

    pub fn read(wording: &str, uid: &str) -> Option<Leaving> {
        let why = wording.strip_prefix(uid)?.strip_prefix(':').filter(|why| why.len() <= LONGEST_WORDING)?;
        match why.split_once(':') {
            None if why == "displaced" => Some(Leaving::Displaced),
            Some(("moved", claim)) => Some(Leaving::MovedTo(claim.to_owned())),
            Some(("put", time)) => parse_duration(time).map(|_| Leaving::PutFor(time.to_owned())),
            _ => None,
        }
    }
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
    #[serde(skip_serializing_if = "is_default")]
    pub annotations: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "is_default")]
    pub access_modes: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub storage: String,
}
