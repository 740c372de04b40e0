//! What the agent keeps on its node about each piece of storage. Nodes store this, so it may only gain fields.

use serde::{Deserialize, Serialize};
use unmoor_api::VolumeMode;

/// Written before the storage is touched, and removed after it is gone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DiskRecord {
    pub uuid: String,
    /// The name and UID of the LocalVolume that holds it, or held it last.
    pub name: String,
    pub holder: String,
    pub place: Place,
    pub mode: VolumeMode,
    pub bytes: u64,
    /// It may have data, and is never formatted again.
    pub prepared: bool,
    /// A file that has all of its room on the disk.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub allocated: bool,
    /// The UUID of a partition's entry in its table, which tells one that has grown from another at its start.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub partition: Option<String>,
    /// Its release has begun, so an agent that starts does not bring it back into service.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub releasing: bool,
    /// How many bytes have been overwritten, once a wipe has begun. A new Block volume has one too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub wiped: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kept: Option<Kept>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", tag = "kind")]
pub enum Place {
    /// `volumes/<uuid>.img` in the state folder.
    File,
    Raw {
        identity: String,
    },
    Logical {
        group: String,
        name: String,
        /// Until this is known, the logical volume is found by its tag.
        identity: Option<String>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kept {
    Retained,
    /// It was to be erased, but could not be reached.
    NotErased,
}

impl DiskRecord {
    pub fn is_raw(&self) -> bool {
        matches!(self.place, Place::Raw { .. })
    }

    /// Whether `text` can name a record. Annotations are not checked by the schema.
    pub fn is_uuid(text: &str) -> bool {
        (1..=64).contains(&text.len())
            && !text.starts_with('-')
            && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    }
}
