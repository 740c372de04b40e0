//! What is read of a SharedFileSystem.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde_json::Value;
use unmoor_api::names::{FILE_SYSTEM_LABEL, GRANTED_ANNOTATION};
use unmoor_api::{FileSystemStatus, SharedFileSystemSpec};
use unmoor_core::{
    Facts, Kind, Link, Look, Objects, OwnFacts, Part, Query, Scope, Seen, View, kinds, read_status, text,
};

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

/// Job storage that is a folder on this file system.
pub fn with_folder_on(file_system: &str) -> Link<'_> {
    Link::Own("has a folder on", file_system)
}

/// That storage. It holds the file system, since only a worker that mounts it can remove the folder.
pub fn folders_on(file_system: &str, view: &View) -> Seen<Objects> {
    let kind = Kind::own("PersistentStorage");
    if !view.inputs.served.contains(&kind) {
        return Ok(Objects::default());
    }
    view.list(&Query::new(&kind, Scope::linked([with_folder_on(file_system)]), Look::Live))
}
