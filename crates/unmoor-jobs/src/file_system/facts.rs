//! What is read of a SharedFileSystem.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde_json::Value;
use unmoor_api::names::{FILE_SYSTEM_LABEL, GRANTED_ANNOTATION};
use unmoor_api::{FileSystemStatus, SharedFileSystemSpec};
use unmoor_core::{Facts, Kind, OwnFacts, Part, kinds, read_status, text};

pub static FILE_SYSTEM: LazyLock<Kind> = LazyLock::new(|| Kind::own("SharedFileSystem"));

/// The claims and volumes of shared file systems.
pub static SHARED_CLAIM: LazyLock<Kind> =
    LazyLock::new(|| kinds::CLAIM.only(Part::Labelled(FILE_SYSTEM_LABEL)));
pub static SHARED_VOLUME: LazyLock<Kind> =
    LazyLock::new(|| kinds::VOLUME.only(Part::Labelled(FILE_SYSTEM_LABEL)));

#[derive(Debug)]
pub struct FileSystem {
    pub spec: SharedFileSystemSpec,
    pub status: FileSystemStatus,
    /// The UID of each namespace that it was granted to. A copy from a backup starts with none.
    pub granted: BTreeMap<String, String>,
}

impl OwnFacts for FileSystem {}

pub fn read(json: &Value) -> Facts {
    let stored = text(&json["metadata"]["annotations"][GRANTED_ANNOTATION]).split_once(':');
    let stored = stored.filter(|(uid, _)| json["metadata"]["uid"] == *uid);
    let granted = stored.and_then(|(_, granted)| serde_json::from_str(granted).ok()).unwrap_or_default();
    Facts::own(json, |spec| FileSystem { spec, status: read_status(json).unwrap_or_default(), granted })
}
