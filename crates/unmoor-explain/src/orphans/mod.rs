//! Storage that nothing uses or owns.

mod claims;
mod volumes;

use foldhash::HashSet;
use jiff::Timestamp;
use serde::Serialize;
use unmoor_plan::Object;

use crate::reference::mention;
use crate::{Cluster, Reference};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Orphans {
    pub orphans: Vec<Orphan>,
    /// A claim and its volume count once.
    pub total_bytes: u64,
    /// The part of the total that only uncertain orphans have.
    pub uncertain_bytes: u64,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Orphan {
    /// For data that no object holds: its StorageNode.
    pub object: Reference,
    pub reason: Reason,
    pub bytes: u64,
    /// Unknown for data that no object holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub created_at: Option<Timestamp>,
    pub uncertain: bool,
    pub evidence: Vec<String>,
    /// The name of the PersistentVolume that has the bytes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub volume: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Reason {
    Unused,
    ScaledDown,
    StatefulSetGone,
    Released,
    Failed,
    NodeGone,
    InTrash,
    Kept,
    Abandoned,
}

/// The empty namespace stands for the whole cluster. A volume belongs to the namespace of its last claim.
pub fn orphans(namespace: &str, cluster: &Cluster) -> Orphans {
    let mut orphans = claims::find(namespace, cluster);
    orphans.extend(volumes::find(namespace, cluster));
    let total = |wanted: fn(&Orphan) -> bool| {
        let mut counted = HashSet::default();
        let once = orphans.iter().filter(|orphan| {
            wanted(orphan) && orphan.volume.as_ref().is_none_or(|name| counted.insert(name))
        });
        once.map(|orphan| orphan.bytes).fold(0, u64::saturating_add)
    };
    let total_bytes = total(|_| true);
    let uncertain_bytes = total_bytes.saturating_sub(total(|orphan| !orphan.uncertain));
    Orphans { orphans, total_bytes, uncertain_bytes }
}

impl Orphan {
    fn new(object: &Object, reason: Reason, bytes: u64, evidence: String) -> Orphan {
        Orphan {
            object: Reference::of(object),
            reason,
            bytes,
            created_at: object.created,
            uncertain: false,
            evidence: vec![evidence],
            volume: object.bound_volume().or(object.volume().map(|_| object.name())).map(String::from),
        }
    }

    fn doubt_if_shared(&mut self, volume: &Object, cluster: &Cluster) {
        if let Some(other) = cluster.sharers_of(volume).first() {
            self.doubt(format!("{} {}, so its storage may be in use", mention(&other.object), other.overlap));
        }
    }

    fn doubt(&mut self, evidence: String) {
        self.uncertain = true;
        self.evidence.push(evidence);
    }
}
