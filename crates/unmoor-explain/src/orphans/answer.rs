//! The answer of `unmoor orphans`, as its JSON has it.

use jiff::Timestamp;
use serde::Serialize;
use unmoor_core::Object;

use crate::cluster::Cluster;
use crate::details::time;
use crate::reference::{Reference, mention};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Orphans {
    pub orphans: Vec<Orphan>,
    /// A claim and its volume count once.
    pub total_bytes: u64,
    /// The part of the total that only uncertain orphans have.
    pub uncertain_bytes: u64,
    /// For each namespace, the command that sends its sure claims to the trash.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub commands: Vec<String>,
    /// With `--unused-for`: the orphans that are left out, since nobody has noted when they were last used.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undated: Option<usize>,
    /// What to do about a kind of user that could not be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advice: Option<String>,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unused_since: Option<Timestamp>,
    /// The one that made a claim, by the catalogue.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operator: Option<String>,
    pub uncertain: bool,
    pub evidence: Vec<String>,
    /// The name of the PersistentVolume that has the bytes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub volume: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub storage_class: String,
    /// A claim that `trash put` would take.
    #[serde(skip)]
    pub(super) can_be_put: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Reason {
    Unused,
    ScaledDown,
    StatefulSetGone,
    OwnerGone,
    Available,
    Released,
    Failed,
    NodeGone,
    InTrash,
    Kept,
    Abandoned,
}

impl Orphan {
    pub(super) fn new(object: &Object, reason: Reason, bytes: u64, evidence: String) -> Orphan {
        Orphan {
            object: Reference::of(object),
            reason,
            bytes,
            created_at: object.created,
            unused_since: object
                .volume()
                .filter(|facts| facts.phase != "Bound")
                .and_then(|_| time(&object.value()["status"]["lastPhaseTransitionTime"])),
            operator: None,
            uncertain: false,
            can_be_put: false,
            evidence: vec![evidence],
            volume: object.bound_volume().or(object.volume().map(|_| object.name())).map(String::from),
            storage_class: object
                .claim()
                .map(|claim| &*claim.class)
                .or(object.volume().map(|facts| &*facts.class))
                .unwrap_or_default()
                .to_owned(),
        }
    }

    pub(super) fn doubt_if_shared(&mut self, volume: &Object, cluster: &Cluster) {
        if let Some(other) = cluster.sharers_of(volume).first() {
            self.doubt(format!("{} {}, so its storage may be in use", mention(&other.object), other.overlap));
        }
    }

    pub(super) fn doubt(&mut self, evidence: String) {
        self.uncertain = true;
        self.evidence.push(evidence);
    }
}
