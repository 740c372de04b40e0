//! Where the bytes are. A *place* is a volume's handle, the UUID of a file on a node, or a job's shared folder.

use std::collections::{BTreeMap, BTreeSet};

use super::{Server, Stored};
use crate::judge::{self, Eraser};

#[derive(Clone, Default, Hash)]
pub struct Disks {
    pub places: BTreeMap<String, Disk>,
    pub mounts: BTreeSet<Mount>,
    /// The agents' records as JSON, by node and UUID.
    pub records: BTreeMap<(String, String), String>,
    /// The places that each running copy has open, by its movement's UID.
    pub copies: BTreeMap<String, Vec<String>>,
    pub copies_fail: bool,
}

/// All that it says is of a file on a node.
#[derive(Clone, Default, Hash)]
pub struct Disk {
    pub bytes: u64,
    pub attached: bool,
    pub formatted: bool,
    pub linked: bool,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Mount {
    pub place: String,
    /// A pod's UID, or the ID in a LocalVolume's `spec.mounts`.
    pub user: String,
    /// The UUID of the LocalVolume that asked for it, and the name that it gave. Both are empty for a pod.
    pub through: String,
    pub name: String,
}

pub fn place_of(volume: &Stored) -> Option<&str> {
    let local = || volume.spec()["local"]["path"].as_str()?.rsplit('/').next();
    volume.spec()["csi"]["volumeHandle"].as_str().or_else(local)
}

impl Server {
    /// The bytes at `place` are lost.
    pub fn erase(&mut self, place: &str, eraser: Eraser) {
        self.trace(format_args!("     {place} is erased"));
        judge::witness_erasure(self, place, eraser);
        self.disks.places.remove(place);
    }
}
