//! Volumes whose claim or node is gone, attachments to nodes that are gone, and data that no object holds.

use std::sync::Arc;

use unmoor_api::Leftover;
use unmoor_core::{Facts, Object, VolumeFacts, kinds};
use unmoor_teardown::trash::Trashed;
use unmoor_volume::{LOCAL_VOLUME, LocalVolume, STORAGE_NODE, StorageNode, Volume};

use super::{Orphan, Reason};
use crate::Cluster;
use crate::details::{time, will_leak};
use crate::placement::missing_node;
use crate::reference::mention;

pub fn find(namespace: &str, cluster: &Cluster) -> Vec<Orphan> {
    let mut volumes = cluster.visible(&kinds::VOLUME, "").to_vec();
    volumes.retain(|object| {
        namespace.is_empty() || object.volume().is_some_and(|facts| facts.claim_name().0 == namespace)
    });
    let nodes = cluster.list(&kinds::NODE, "");
    let is_gone =
        |name: &str| nodes.as_ref().is_some_and(|nodes| nodes.iter().all(|node| node.name() != name));
    let mut orphans: Vec<Orphan> = volumes
        .iter()
        .filter_map(|object| Some(with_doubts(volume(object, cluster)?, object, cluster)))
        .collect();
    let is_listed = |name: &str| volumes.binary_search_by(|object| object.name().cmp(name)).is_ok();
    for attachment in cluster.visible(&kinds::ATTACHMENT, "").iter() {
        if let Facts::Attachment { volume, node } = &attachment.facts
            && (namespace.is_empty() || is_listed(volume))
            && is_gone(node)
        {
            orphans.push(Orphan::new(
                attachment,
                Reason::NodeGone,
                0,
                format!("it attaches volume {volume} to node {node}, which is gone"),
            ));
        }
    }
    if !namespace.is_empty() {
        return orphans;
    }
    for object in cluster.visible(&LOCAL_VOLUME, "").iter().filter(|object| !is_listed(object.name())) {
        if let Some((local, node)) =
            Volume::of(object).zip(object.own::<LocalVolume>().map(|facts| &facts.spec.node_name))
            && is_gone(node)
        {
            orphans.push(Orphan::new(
                object,
                Reason::NodeGone,
                size(&local.leftover()),
                format!("it lies on node {node}, which is gone"),
            ));
        }
    }
    orphans.extend(cluster.visible(&STORAGE_NODE, "").iter().flat_map(|node| leftovers(node)));
    orphans
}

fn volume(object: &Object, cluster: &Cluster) -> Option<Orphan> {
    let (facts, json) = (object.volume()?, object.value());
    let stranded = missing_node(object, cluster).map(|missing| missing.evidence);
    let since = time(&json["status"]["lastPhaseTransitionTime"])
        .map(|since| format!(", and it has been {} for {}", facts.phase, cluster.age(since)));
    let unclaimed = format!("its claim {} is gone{}", facts.claim_id(), since.unwrap_or_default());
    let (reason, fate) = match (Trashed::of(object), &*facts.phase) {
        (Some(trashed), _) => (
            Reason::InTrash,
            match trashed.expires().filter(|_| trashed.reprieve(cluster.view) == Ok(None)) {
                Some(expires) => format!(
                    "it leaves the trash in {}",
                    unmoor_api::readable_duration(expires.duration_since(cluster.now()))
                ),
                None => "it is in the trash, with no expiry".to_owned(),
            },
        ),
        (_, "Released") if object.terminating && (facts.retained || will_leak(object)) => {
            (Reason::Released, "it is being deleted, and its disk will stay".to_owned())
        }
        (_, "Available") if stranded.is_none() => return Some(available(object, facts, cluster)),
        (_, "Failed") => (Reason::Failed, format!("reclaiming it failed: {}", facts.message)),
        (_, "Released") if facts.retained => (Reason::Released, "its reclaim policy is Retain".to_owned()),
        (_, "Released") => (Reason::Released, "its provisioner has yet to erase it".to_owned()),
        _ => return stranded.map(|evidence| Orphan::new(object, Reason::NodeGone, facts.bytes, evidence)),
    };
    let mut orphan = Orphan::new(object, reason, facts.bytes, unclaimed);
    orphan.evidence.extend([fate].into_iter().chain(stranded));
    Some(orphan)
}

fn available(object: &Object, facts: &VolumeFacts, cluster: &Cluster) -> Orphan {
    let mut orphan = Orphan::new(object, Reason::Available, facts.bytes, "no claim has it".to_owned());
    let claims = cluster.list(&kinds::CLAIM, facts.claim_name().0);
    let may_take = |claim: &&Arc<Object>| {
        let is_like =
            |claim: &Object| claim.claim().is_some_and(|it| !it.is_bound && *it.class == facts.class);
        claim.bound_volume().map_or_else(|| is_like(claim), |name| name == object.name())
    };
    match claims.as_ref().map(|claims| claims.iter().find(may_take)) {
        _ if facts.claim.is_some() => {
            orphan.doubt(format!("it is reserved for the claim {}", facts.claim_id()))
        }
        Some(Some(claim)) => orphan.doubt(format!("the Pending {} may get it", mention(claim))),
        Some(None) => {}
        None => orphan.doubt("the claims that may get it could not be read".to_owned()),
    }
    if let Some(provisioner) = facts
        .provisioners
        .last()
        .filter(|_| facts.local.is_some() || object.value()["spec"]["local"].is_object())
    {
        orphan.doubt(format!("{provisioner} keeps it ready for a claim"));
    }
    orphan
}

fn with_doubts(mut orphan: Orphan, object: &Object, cluster: &Cluster) -> Orphan {
    orphan.doubt_if_shared(object, cluster);
    for attachment in cluster.attachments(object).iter() {
        if let Facts::Attachment { node, .. } = &attachment.facts
            && !cluster.is_absent(&kinds::NODE, "", node)
        {
            orphan.doubt(format!("it is still attached to node {node}"));
        }
    }
    orphan
}

fn size(leftover: &Leftover) -> u64 {
    u64::try_from(leftover.bytes).unwrap_or(0)
}

fn leftovers(object: &Object) -> Vec<Orphan> {
    let Some(node) = object.own::<StorageNode>() else { return Vec::new() };
    // An agent that is back lists what was abandoned a second time.
    let kept = node
        .status
        .kept
        .iter()
        .filter(|kept| node.spec.abandoned.iter().all(|known| known.uuid != kept.uuid));
    let orphan = |left: &Leftover| {
        let reason = if left.reason == "Abandoned" { Reason::Abandoned } else { Reason::Kept };
        let evidence = format!(
            "LocalVolume {} left its data ({}): {}; adopt it with uuid {}",
            left.name, left.reason, left.location, left.uuid
        );
        Orphan { created_at: None, ..Orphan::new(object, reason, size(left), evidence) }
    };
    node.spec.abandoned.iter().chain(kept).map(orphan).collect()
}
