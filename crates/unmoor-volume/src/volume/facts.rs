//! What is read of LocalVolumes and StorageNodes.

use std::sync::LazyLock;

use serde_json::Value;
use unmoor_api::names::{ABANDONED_ANNOTATION, DATA_ANNOTATION, PUBLISHED_ANNOTATION, RELEASE_ANNOTATION};
use unmoor_api::{LocalVolumeSpec, Size, StorageNodeSpec, StorageNodeStatus, VolumeStatus};
use unmoor_core::{Facts, Key, Kind, Link, OwnFacts, annotation, read_status};

pub static LOCAL_VOLUME: LazyLock<Kind> = LazyLock::new(|| Kind::own("LocalVolume"));
pub static STORAGE_NODE: LazyLock<Kind> = LazyLock::new(|| Kind::own("StorageNode"));

#[derive(Debug)]
pub struct LocalVolume {
    pub spec: LocalVolumeSpec,
    pub status: VolumeStatus,
    pub data: Option<String>,
    pub published: Option<String>,
    pub release: String,
    pub abandoned: String,
}

#[derive(Debug)]
pub struct StorageNode {
    pub spec: StorageNodeSpec,
    pub status: StorageNodeStatus,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pool {
    pub free: u64,
    pub size: u64,
}

impl StorageNode {
    /// The room in a volume group, or else for files. `None` if the node has no such group.
    pub fn pool(&self, group: Option<&str>) -> Option<Pool> {
        let status = &self.status;
        let (free, size) = match group {
            None => (&status.sparse_free, &status.sparse_size),
            Some(name) => {
                status.volume_groups.iter().find(|found| found.name == name).map(|it| (&it.free, &it.size))?
            }
        };
        let [free, size] = [free, size].map(|text| Size::Text(text.clone()).bytes());
        Some(Pool { free: free?, size: size.unwrap_or_default() })
    }
}

/// A LocalVolume on this node.
pub fn on_node(node: &str) -> Link<'_> {
    Link::Own("node", node)
}

impl OwnFacts for LocalVolume {
    fn links(&self) -> Vec<Key> {
        vec![on_node(&self.spec.node_name).key()]
    }
}

/// A StorageNode that has this volume group.
pub fn with_group(group: &str) -> Link<'_> {
    Link::Own("group", group)
}

impl OwnFacts for StorageNode {
    fn links(&self) -> Vec<Key> {
        self.status.volume_groups.iter().map(|group| with_group(&group.name).key()).collect()
    }
}

pub fn read_volume(json: &Value) -> Facts {
    Facts::own(json, |spec| LocalVolume {
        spec,
        status: read_status(json).unwrap_or_default(),
        data: annotation(json, DATA_ANNOTATION),
        published: annotation(json, PUBLISHED_ANNOTATION),
        release: annotation(json, RELEASE_ANNOTATION).unwrap_or_default(),
        abandoned: annotation(json, ABANDONED_ANNOTATION).unwrap_or_default(),
    })
}

pub fn read_node(json: &Value) -> Facts {
    Facts::own(json, |spec| StorageNode { spec, status: read_status(json).unwrap_or_default() })
}
