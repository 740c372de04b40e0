//! The deletes that only wait for a cause to be cleared.

use std::sync::Arc;

use unmoor_api::readable_size;
use unmoor_core::{Object, kinds, lineage};

use super::trace::Tracer;
use crate::details::{handle, will_leak};
use crate::reference::{arguments, mention};
use crate::{plan, snapshots};

const NAMED: usize = 5;

impl Tracer<'_> {
    /// For the claims among `objects`, which are being deleted or would have to be.
    pub(super) fn warn_of_erasure(&mut self, objects: &[Arc<Object>]) {
        if self.is_hypothetical {
            return;
        }
        for warning in objects.iter().filter_map(|claim| self.cluster.unknown_erasure(claim)).take(NAMED) {
            self.advice.warn(warning);
        }
        let volumes = objects.iter().filter_map(|claim| Some((claim, self.cluster.volume_of(claim)?)));
        let volumes = Vec::from_iter(volumes);
        volumes.iter().take(NAMED).for_each(|(_, volume)| self.warn_of_deleted_volume(volume));
        let volumes = volumes
            .into_iter()
            .filter(|(claim, volume)| !self.cluster.is_saved(claim, volume) && !will_leak(volume));
        let doomed: Vec<_> =
            volumes.filter(|(_, volume)| volume.volume().is_some_and(|facts| !facts.retained)).collect();
        let bytes = |volume: &Object| volume.volume().map_or(0, |facts| facts.bytes);
        for (claim, volume) in doomed.iter().take(NAMED) {
            self.advice.warn(format!(
                r#"once {} goes, its volume is erased ({}). To keep the data, first run: kubectl patch {} -p '{{"spec":{{"persistentVolumeReclaimPolicy":"Retain"}}}}'"#,
                mention(claim), readable_size(bytes(volume)), arguments(volume)
            ));
        }
        if doomed.len() > NAMED {
            let total = doomed.iter().map(|(_, volume)| bytes(volume)).fold(0, u64::saturating_add);
            self.advice.warn(format!(
                "in all, {} volumes will be erased ({})",
                doomed.len(),
                readable_size(total)
            ));
        }
    }

    /// A volume that is being deleted takes the cluster's only record of its disk along.
    pub(super) fn warn_of_deleted_volume(&mut self, volume: &Object) {
        let Some(facts) = volume.volume().filter(|facts| volume.terminating && facts.local.is_none()) else {
            return;
        };
        let (is_bound, disk_stays) = (facts.phase == "Bound", !facts.deletes || will_leak(volume));
        if !is_bound && !disk_stays {
            return;
        }
        let pods =
            if is_bound { " Its pods go on working, and it goes as soon as its claim does." } else { "" };
        let disk = handle(volume).map(|handle| format!(" {handle}")).unwrap_or_default();
        let fate = if disk_stays {
            "then stays, with no object that names it"
        } else {
            "is then erased, unless it is set to Retain"
        };
        self.advice.warn(format!(
        "the delete of {} cannot be undone.{pods} Its disk{disk} {fate}. To get it back, create it again from its manifest, set to Retain and without its finalizers and its claimRef's uid. Save that: kubectl get {} -o yaml",
        mention(volume),
        arguments(volume)
    ));
    }

    /// The garbage collector and the namespace controller retry a delete that was refused.
    pub(super) fn warn_of_retry(&mut self, object: &Arc<Object>) {
        if lineage::is_going(object, self.cluster.view) == Ok(true) {
            self.advice.warn(format!(
                "the delete of {} is pending, and goes through as soon as it is no longer refused",
                mention(object)
            ));
            self.warn_of_pending_erasure(std::slice::from_ref(object));
        }
    }

    /// For claims that go whether or not anyone deletes the object that is asked about.
    pub(super) fn warn_of_pending_erasure(&mut self, claims: &[Arc<Object>]) {
        let was = std::mem::replace(&mut self.is_hypothetical, false);
        self.warn_of_erasure(claims);
        self.is_hypothetical = was;
    }

    /// A pod takes its own claims along, and may be all that holds others.
    pub(super) fn warn_of_claims(&mut self, pod: &Object) {
        let (leaving, mut others): (Vec<_>, Vec<_>) =
            self.cluster.claims_of(pod).into_iter().partition(|claim| self.cluster.is_leaving(claim));
        self.warn_of_pending_erasure(&leaving);
        others.retain(|claim| claim.parents.iter().any(|parent| parent.uid == *pod.uid));
        self.warn_of_erasure(&others);
    }

    /// Finding dependents takes a list of every kind. These kinds seldom have any, and have warnings of their own.
    pub(super) fn warn_of_cascade(&mut self, object: &Arc<Object>) {
        if [&kinds::CLAIM, &kinds::VOLUME, &kinds::POD, &kinds::NAMESPACE, &kinds::ATTACHMENT]
            .iter()
            .any(|kind| ***kind == object.kind)
            || snapshots::family(&object.kind).is_some()
        {
            return;
        }
        let (more, erased, is_all) = plan::extent(object, self.cluster);
        let objects = (more > 0)
            .then(|| format!("deletes {more} more {}", if more == 1 { "object" } else { "objects" }));
        let bytes = (erased > 0)
            .then(|| format!("erases {}{}", if is_all { "" } else { "at least " }, readable_size(erased)));
        let pending: Vec<String> = objects.into_iter().chain(bytes).collect();
        if !pending.is_empty() {
            self.advice.warn(format!(
                "once nothing is in its way, this deletion {}. See: unmoor plan {}",
                pending.join(" and "),
                arguments(object)
            ));
        }
    }
}
