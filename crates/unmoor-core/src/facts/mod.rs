//! What planners need from the kinds that they know by heart, read once for each version.

mod claim;
mod class;
mod cover;
mod group_snapshot;
pub(crate) mod keep;
pub(crate) mod marks;
mod mounts;
mod place;
mod shape;
mod sizes;
mod source;
mod volume;

use std::any::Any;
use std::fmt::Debug;

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;
use unmoor_api::names::{GROUP, WAITING_ANNOTATION};

use super::{Key, Kind, kinds};
use crate::json::{annotation, bytes, text};
use crate::link::Link;
use crate::requirement::Requirement;

pub use claim::{Claim, Request, SELECTED_NODE};
pub use class::Class;
pub(crate) use cover::NO_COVER;
pub use cover::{Cover, KEPT_FOR_CLAIM};
pub use mounts::{Mounts, MoverFacts};
pub use place::Overlap;
pub use shape::Shape;
pub use sizes::Sizes;
pub use volume::{ANY_FILE_SYSTEM, BY_HAND, VolumeFacts};

#[derive(Debug)]
pub enum Facts {
    None,
    Claim(Claim),
    Volume(Box<VolumeFacts>),
    Class(Box<Class>),
    /// `None` if nobody holds it.
    Lease {
        expires: Option<jiff::Timestamp>,
        /// What its holder lacks.
        trouble: Option<String>,
    },
    /// The bytes that a CSIStorageCapacity offers.
    Capacity(Option<u64>),
    Mounts(Box<Mounts>),
    /// It uses the claims in its namespace that meet all of these.
    SelectsClaims(Box<[Requirement]>),
    Attachment {
        volume: Box<str>,
        node: Box<str>,
    },
    Role {
        waiting_for: Option<String>,
    },
    /// Of one of unmoor's own kinds.
    Own(Box<dyn OwnFacts>),
    /// One of unmoor's own objects that does not fit its type.
    Unreadable(String),
}

/// What the planners of one of unmoor's own kinds read of it.
pub trait OwnFacts: Any + Debug + Send + Sync {
    /// The keys of the [`Link`]s by which its object is found.
    fn links(&self) -> Vec<Key> {
        Vec::new()
    }
}

pub type Reader = fn(&Value) -> Facts;

impl Facts {
    /// For a [`Reader`]. An object whose spec does not fit its type is unreadable.
    pub fn own<'a, Spec: Deserialize<'a>, T: OwnFacts>(
        json: &'a Value,
        wrap: impl FnOnce(Spec) -> T,
    ) -> Facts {
        match Spec::deserialize(&json["spec"]) {
            Ok(spec) => Facts::Own(Box::new(wrap(spec))),
            Err(error) => Facts::Unreadable(error.to_string()),
        }
    }

    pub(crate) fn exist_for(kind: &Kind) -> bool {
        kind.group() == GROUP || reader(kind).is_some()
    }

    pub(crate) fn read(kind: &Kind, json: &Value, own: Option<Reader>) -> Facts {
        if *kind == *kinds::ROLE {
            return Facts::Role { waiting_for: annotation(json, WAITING_ANNOTATION) };
        }
        own.or_else(|| reader(kind)).map_or(Facts::None, |read| read(json))
    }

    pub(crate) fn links(&self) -> Vec<Key> {
        match self {
            Facts::Claim(Claim { cloning: Some(source), .. }) => vec![Link::UsesClaim(source).key()],
            Facts::Volume(volume) => {
                let own = [Link::BoundTo { claim_uid: volume.claim_uid() }, Link::Handle(volume.handle)];
                let local = volume.local.as_ref().map(|local| Link::LeadsTo(&local.uuid));
                own.into_iter()
                    .chain(local)
                    .chain(volume.trash.as_ref().map(|_| Link::TrashOf(volume.claim_name().0)))
                    .chain(volume.place.lies_in().map(Link::Near))
                    .map(Link::key)
                    .collect()
            }
            Facts::Attachment { volume, .. } => vec![Link::Attaches(volume).key()],
            Facts::Mounts(mounts) => {
                let stems = mounts.stems.iter().map(|stem| Link::UsesClaimStem(stem));
                mounts.claims.iter().map(|claim| Link::UsesClaim(claim)).chain(stems).map(Link::key).collect()
            }
            Facts::Own(own) => own.links(),
            _ => Vec::new(),
        }
    }
}

impl From<Option<Box<Mounts>>> for Facts {
    fn from(mounts: Option<Box<Mounts>>) -> Facts {
        mounts.map_or(Facts::None, Facts::Mounts)
    }
}

fn reader(kind: &Kind) -> Option<Reader> {
    Some(match (kind.group(), kind.name()) {
        ("", "PersistentVolumeClaim") => |json| Facts::Claim(claim::read(json)),
        ("", "PersistentVolume") => |json| Facts::Volume(Box::new(volume::read(json))),
        ("", "Pod") => |json| mounts::pod(json).into(),
        ("", "ReplicationController") | ("apps", "Deployment" | "DaemonSet" | "StatefulSet") => {
            |json| mounts::workload(json).into()
        }
        ("apps", "ReplicaSet") => |json| mounts::replica_set(json).into(),
        ("batch", "Job") => |json| mounts::job(json).into(),
        ("batch", "CronJob") => |json| mounts::workload(&json["spec"]["jobTemplate"]).into(),
        ("snapshot.storage.k8s.io", "VolumeSnapshot") => |json| mounts::snapshot(json).into(),
        ("groupsnapshot.storage.k8s.io", "VolumeGroupSnapshot") => {
            |json| group_snapshot::read(json).map_or(Facts::None, Facts::SelectsClaims)
        }
        ("storage.k8s.io", "StorageClass") => |json| Facts::Class(Box::new(class::read(json))),
        ("storage.k8s.io", "CSIStorageCapacity") => |json| Facts::Capacity(bytes(&json["capacity"])),
        ("storage.k8s.io", "VolumeAttachment") => |json| Facts::Attachment {
            volume: text(&json["spec"]["source"]["persistentVolumeName"]).into(),
            node: text(&json["spec"]["nodeName"]).into(),
        },
        ("coordination.k8s.io", "Lease") => lease,
        _ => return None,
    })
}

fn lease(json: &Value) -> Facts {
    let spec = &json["spec"];
    let renewed = text(&spec["renewTime"]).parse::<Timestamp>().ok();
    let lasts = jiff::SignedDuration::from_secs(spec["leaseDurationSeconds"].as_i64().unwrap_or_default());
    let is_held = !text(&spec["holderIdentity"]).is_empty();
    let expires = renewed.filter(|_| is_held).and_then(|renewed| renewed.checked_add(lasts).ok());
    Facts::Lease { expires, trouble: annotation(json, WAITING_ANNOTATION) }
}
