//! A LocalVolume, as the operator and the agent both read it.

use unmoor_api::names::{ABANDONED_ANNOTATION, RELEASE_ANNOTATION};
use unmoor_api::{
    AgentReport, ClaimRef, Leftover, LocalVolumeSpec, MountReport, ReadyDevice, ReclaimPolicy, Size,
    VolumeStatus,
};
use unmoor_core::{Action, Data, Erasure, Object, Unused};

use super::facts::LocalVolume;

/// Devices end on a whole block, and a claim must get no less than it asked for.
const BLOCK_BYTES: u64 = 4096;

fn bytes(size: &Size) -> Option<u64> {
    size.bytes().filter(|bytes| *bytes > 0)?.checked_next_multiple_of(BLOCK_BYTES)
}

#[derive(Clone, Copy)]
pub struct Volume<'a> {
    pub object: &'a Object,
    pub spec: &'a LocalVolumeSpec,
    pub status: &'a VolumeStatus,
    pub facts: &'a LocalVolume,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    File { bytes: u64, allocated: bool },
    Raw { path: String, zero: bool },
    Logical { group: String, bytes: u64 },
}

/// What the operator tells the agent, once nothing in the cluster leads to the device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReleaseOrder {
    /// The deletion was no consent to erase.
    Keep,
    Reclaim,
}

impl ReleaseOrder {
    fn wording(self, volume: &Object) -> String {
        format!("{}:{}", if self == ReleaseOrder::Keep { "keep" } else { "reclaim" }, volume.uid)
    }
}

/// Lets the agent erase a volume. It takes the proof that no claim leads to the data:
///
/// ```compile_fail,E0308
/// fn reclaim(volume: &unmoor_core::Object) {
///     unmoor_volume::order_reclaim(volume);
/// }
/// ```
///
/// That the LocalVolume itself may be deleted is not enough:
///
/// ```compile_fail,E0308
/// fn reclaim(volume: &unmoor_core::Object) {
///     unmoor_volume::order_reclaim(unmoor_core::Unused::by_kind(volume).unwrap());
/// }
/// ```
pub fn order_reclaim(unused: Unused<Data>) -> Action {
    let volume = unused.object();
    // A provisioned volume's erasure was recorded at its purge or its claim's delete, if unmoor had a part in it.
    let erased = Volume::of(volume)
        .filter(|it| it.reclaim_policy() != ReclaimPolicy::Retain && it.provisioned_for().is_none());
    let erasure = erased.map(|local| {
        let Leftover { name, location, bytes, .. } = local.leftover();
        Erasure {
            claim: local.named_claim().map(|claim| <[&str; 2]>::from(claim).join("/")).unwrap_or_default(),
            volume: name,
            handle: format!("{location} on node {}", local.spec.node_name),
            bytes: bytes.unsigned_abs(),
            cause: "its LocalVolume was deleted".to_owned(),
            is_put_off: false,
        }
    });
    Action::annotate(volume, RELEASE_ANNOTATION, ReleaseOrder::Reclaim.wording(volume).as_str())
        .erasing(erasure)
}

impl<'a> Volume<'a> {
    pub fn of(object: &'a Object) -> Option<Volume<'a>> {
        object.own::<LocalVolume>().map(|facts| Volume {
            object,
            spec: &facts.spec,
            status: &facts.status,
            facts,
        })
    }

    pub fn source(&self) -> Option<Source> {
        match (&self.spec.sparse_loop_device, &self.spec.raw_block_device, &self.spec.lvm_logical_volume) {
            (Some(file), None, None) => {
                Some(Source::File { bytes: bytes(&file.size)?, allocated: file.allocated })
            }
            (None, Some(raw), None) => Some(Source::Raw { path: raw.device_path.clone(), zero: raw.zero }),
            (None, None, Some(lvm)) => {
                Some(Source::Logical { group: lvm.vg_name.clone(), bytes: bytes(&lvm.size)? })
            }
            _ => None,
        }
    }

    pub fn grow_to(&self) -> Option<u64> {
        self.spec.grow_to.as_ref().map(|size| bytes(size).unwrap_or(u64::MAX))
    }

    pub fn report(&self) -> Option<&'a AgentReport> {
        self.status.agent.as_ref().filter(|report| *report.uid == *self.object.uid)
    }

    pub fn device(&self) -> Option<&'a ReadyDevice> {
        self.report()?.device.as_ref()
    }

    /// Whether an agent has made or taken storage for this very object, as far as the cluster knows.
    pub fn has_storage(&self) -> bool {
        self.device().is_some() || (self.facts.data.is_some() && self.report().is_some())
    }

    /// Whether the agent's report is of the present spec.
    pub fn is_acted_on(&self) -> bool {
        self.report().is_some_and(|report| report.observed_generation == self.object.generation)
    }

    pub fn mount(&self, id: &str) -> Option<&'a MountReport> {
        self.report()?.mounts.iter().find(|mount| mount.id == id)
    }

    pub fn is_for_jobs(&self) -> bool {
        self.spec.publish == Some(false)
    }

    /// The UUID of the data that this object stands for, by what a backup keeps of it.
    pub fn uuid(&self) -> &'a str {
        let adopted = self.spec.adopt.as_ref().map(|adopt| adopt.uuid.as_str());
        adopted.or(self.facts.data.as_deref()).unwrap_or(&self.object.uid)
    }

    /// Whether its data was another object's first: it is adopted, or back from a backup.
    pub fn has_earlier_data(&self) -> bool {
        *self.uuid() != *self.object.uid
    }

    /// Every UUID that its data may have, should the annotation have been changed.
    pub fn uuids(&self) -> impl Iterator<Item = &'a str> {
        [self.uuid(), &self.object.uid].into_iter().chain(self.device().map(|device| device.uuid.as_str()))
    }

    /// Whether `published` leads to this volume's data. Its path says so, since a backup tool overwrites labels.
    pub fn is_behind(&self, published: &Object) -> bool {
        let local = published.volume().and_then(|volume| volume.local.as_ref());
        local.is_some_and(|local| self.uuids().any(|uuid| uuid == local.uuid))
    }

    /// The claim that it was made for and goes with, and that claim's UID.
    pub fn provisioned_for(&self) -> Option<(&'a ClaimRef, &'a str)> {
        self.spec.claim_ref.as_ref().and_then(|claim| Some((claim, claim.uid.as_deref()?)))
    }

    /// The namespace and name of the claim that its spec names, or else of the one that had it last.
    pub fn named_claim(&self) -> Option<(&'a str, &'a str)> {
        let by_template = || {
            let claim = self.spec.template.as_ref()?.spec.get("claimRef")?;
            claim["namespace"].as_str().zip(claim["name"].as_str())
        };
        let by_spec =
            self.spec.claim_ref.as_ref().map(|claim| (claim.namespace.as_str(), claim.name.as_str()));
        let named = by_spec.or_else(by_template).or_else(|| self.facts.published.as_ref()?.split_once('/'));
        named.filter(|(namespace, name)| !namespace.is_empty() && !name.is_empty())
    }

    pub fn reclaim_policy(&self) -> ReclaimPolicy {
        // Someone who deletes an adoption that never worked means to try again.
        let is_trial = self.spec.adopt.is_some() && self.facts.data.is_none();
        match self.spec.reclaim_policy {
            _ if self.object.keeps_all()
                || self.order() == Some(ReleaseOrder::Keep)
                || self.is_abandoned() =>
            {
                ReclaimPolicy::Retain
            }
            Some(policy) => policy,
            None if self.spec.sparse_loop_device.is_some() && !is_trial => ReclaimPolicy::Delete,
            None => ReclaimPolicy::Retain,
        }
    }

    /// Like the mark of abandonment, an order names its object's UID, so a restored copy has none.
    pub fn order(&self) -> Option<ReleaseOrder> {
        [ReleaseOrder::Keep, ReleaseOrder::Reclaim]
            .into_iter()
            .find(|order| self.facts.release == order.wording(self.object))
    }

    pub(crate) fn order_keep(&self) -> Action {
        Action::annotate(self.object, RELEASE_ANNOTATION, ReleaseOrder::Keep.wording(self.object).as_str())
    }

    pub fn is_abandoned(&self) -> bool {
        *self.facts.abandoned == *self.object.uid
    }

    /// The mark comes first, so that an agent that returns just now erases nothing.
    pub fn abandon(&self) -> Option<Action> {
        if self.is_abandoned() {
            Action::discard(self.object)
        } else {
            Some(Action::annotate(self.object, ABANDONED_ANNOTATION, &*self.object.uid))
        }
    }

    /// What abandoning it leaves on its node.
    pub fn leftover(&self) -> Leftover {
        let (name, uuid) = (self.object.name(), self.uuid());
        let (location, bytes) = match self.source() {
            Some(Source::File { bytes, .. }) => {
                (format!("file volumes/{uuid}.img in the agent's state folder"), bytes)
            }
            Some(Source::Logical { group, bytes }) => (format!("logical volume {group}/{name}"), bytes),
            Some(Source::Raw { path, .. }) => (format!("the device that was {path}"), 0),
            None => (String::new(), 0),
        };
        Leftover {
            uuid: uuid.to_owned(),
            name: name.to_owned(),
            reason: "Abandoned".to_owned(),
            location,
            mode: self.spec.mode,
            bytes: self.device().map_or(bytes as i64, |device| device.bytes),
        }
    }
}
