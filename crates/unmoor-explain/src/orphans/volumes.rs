//! Volumes whose claim or node is gone, attachments to nodes that are gone, and data that no object holds.

use std::sync::Arc;

use serde_json::Value;
use unmoor_api::Leftover;
use unmoor_core::{Facts, Object, items, kinds, text};
use unmoor_teardown::trash::Trashed;
use unmoor_volume::{LOCAL_VOLUME, LocalVolume, STORAGE_NODE, StorageNode, Volume};

use super::{Orphan, Reason};
use crate::Cluster;
use crate::details::{satisfies, time};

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
        .filter_map(|object| Some(with_doubts(volume(object, nodes.as_deref(), cluster)?, object, cluster)))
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

fn volume(object: &Object, nodes: Option<&[Arc<Object>]>, cluster: &Cluster) -> Option<Orphan> {
    let (facts, json) = (object.volume()?, object.value());
    let stranded = nodes.and_then(|nodes| missing_node(&json["spec"], nodes));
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
        (_, "Failed") => (Reason::Failed, format!("reclaiming it failed: {}", facts.message)),
        (_, "Released") if facts.retained => (Reason::Released, "its reclaim policy is Retain".to_owned()),
        (_, "Released") => (Reason::Released, "its provisioner has yet to erase it".to_owned()),
        _ => return stranded.map(|evidence| Orphan::new(object, Reason::NodeGone, facts.bytes, evidence)),
    };
    let mut orphan = Orphan::new(object, reason, facts.bytes, unclaimed);
    orphan.evidence.extend([fate].into_iter().chain(stranded));
    Some(orphan)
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

/// A zone with no nodes may only be scaled down, so this is for volumes that are tied to a machine.
fn missing_node(spec: &Value, nodes: &[Arc<Object>]) -> Option<String> {
    let terms: Vec<&Value> = items(&spec["nodeAffinity"]["required"]["nodeSelectorTerms"]).collect();
    let fits = |term: &Value, node: &Object| {
        items(&term["matchExpressions"]).all(|rule| satisfies(rule, node.label(text(&rule["key"]))))
            && items(&term["matchFields"]).all(|rule| satisfies(rule, Some(node.name())))
    };
    let names_machine = |rule: &&Value| {
        spec["local"].is_object()
            || ["hostname", "node", "nodename", "metadata.name"]
                .iter()
                .any(|end| text(&rule["key"]).ends_with(end))
    };
    let rule = terms
        .iter()
        .flat_map(|term| items(&term["matchExpressions"]).chain(items(&term["matchFields"])))
        .find(names_machine)?;
    let wanted: Vec<&str> = items(&rule["values"]).map(text).collect();
    (!terms.iter().any(|term| nodes.iter().any(|node| fits(term, node)))).then(|| {
        format!("it needs the node with {}={}, and there is none", text(&rule["key"]), wanted.join(","))
    })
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
