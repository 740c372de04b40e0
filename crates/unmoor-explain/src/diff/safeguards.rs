//! The safeguards that an edit takes away.

use jiff::SignedDuration;
use serde_json::Value;
use unmoor_api::marks::{delete_after, switched_on, trash_limit, values};
use unmoor_api::names::{
    DELETE_AFTER_ANNOTATION, DELETE_CLAIMS_LABEL, KEEP_ANNOTATION, PROTECT_ANNOTATION,
    SCALED_DOWN_AFTER_ANNOTATION, TRASH_LIMIT_ANNOTATION,
};
use unmoor_api::{ReclaimPolicy, Size, parse_duration};
use unmoor_core::{Facts, Look, kinds, other_tools_marks, text};
use unmoor_teardown::protection;
use unmoor_volume::Volume;

use super::manifest::is_workload;
use super::survey::{Edit, is_storage};
use crate::cluster::Cluster;

/// Each kind's field that can say `Retain`, and its default.
const POLICIES: [(&str, &str, &str); 8] = [
    ("PersistentVolume", "spec.persistentVolumeReclaimPolicy", "Retain"),
    ("StorageClass", "reclaimPolicy", "Delete"),
    ("StatefulSet", "spec.persistentVolumeClaimRetentionPolicy.whenDeleted", "Retain"),
    ("StatefulSet", "spec.persistentVolumeClaimRetentionPolicy.whenScaled", "Retain"),
    ("VolumeSnapshotClass", "deletionPolicy", "Delete"),
    ("VolumeSnapshotContent", "spec.deletionPolicy", "Delete"),
    ("VolumeGroupSnapshotClass", "deletionPolicy", "Delete"),
    ("VolumeGroupSnapshotContent", "spec.deletionPolicy", "Delete"),
];

/// Each as a clause that follows the object's name.
pub fn lost(edit: &Edit, cluster: &Cluster) -> Vec<String> {
    let Edit { live, after, .. } = edit;
    let has_claims = matches!(&live.facts, Facts::Mounts(mounts) if !mounts.stems.is_empty());
    if is_workload(&live.kind) && !has_claims {
        return Vec::new();
    }
    let (was, is) = (live.value(), after.value());
    let mut lost = marks(&was, &is);
    if is_storage(&live.kind, cluster) {
        lost.extend(policies(live.kind.name(), &was, &is).chain(trash(&was, &is)).chain(consent(&was, &is)));
    }
    let retains = |object| Volume::of(object).map(|local| local.reclaim_policy() == ReclaimPolicy::Retain);
    lost.extend(
        (lost.is_empty() && retains(live) > retains(after))
            .then(|| "no longer has the reclaim policy Retain".to_owned()),
    );
    let is_exempted =
        live.inherits_protection() && !after.inherits_protection() && after.protection().is_none();
    if is_exempted
        && live.kind == *kinds::CLAIM
        && matches!(protection::inherited(live, cluster.view, Look::Live), Ok(Some(_)))
    {
        lost.push(format!("gets {PROTECT_ANNOTATION}: false, so its namespace no longer protects it"));
    }
    lost.extend(of_operator(edit, cluster).filter(|_| was != is));
    lost
}

fn marks(was: &Value, is: &Value) -> Vec<String> {
    let ours = [KEEP_ANNOTATION, PROTECT_ANNOTATION]
        .into_iter()
        .filter(|key| switched_on(was, key).is_some() && switched_on(is, key).is_none());
    let theirs = other_tools_marks(was).filter(|mark| other_tools_marks(is).all(|kept| kept != *mark));
    ours.map(|key| format!("loses {key}"))
        .chain(theirs.map(|(key, word)| format!("loses {key}: {word}")))
        .collect()
}

fn policies<'a>(kind: &'a str, was: &'a Value, is: &'a Value) -> impl Iterator<Item = String> {
    POLICIES.into_iter().filter(move |(of, ..)| *of == kind).filter_map(move |(_, path, default)| {
        let [before, after] = [was, is]
            .map(|json| path.split('.').fold(json, |part, key| &part[key]).as_str().unwrap_or(default));
        (before == "Retain" && after != "Retain")
            .then(|| format!("has {path} changed from Retain to {after}"))
    })
}

/// One that cannot be read never runs out.
fn span(time: &str) -> SignedDuration {
    parse_duration(time).unwrap_or(SignedDuration::MAX)
}

fn trash(was: &Value, is: &Value) -> impl Iterator<Item = String> {
    let time = match (delete_after(was), delete_after(is)) {
        (Some(before), None) if !span(before).is_zero() => {
            Some(format!("loses its trash, {DELETE_AFTER_ANNOTATION}: {before}"))
        }
        (Some(before), Some(after)) if span(after) < span(before) => {
            Some(format!("has its time in the trash cut from {before} to {after}"))
        }
        (None, Some(after)) if span(after).is_zero() && text(&is["kind"]) == kinds::CLAIM.name() => {
            Some(format!("gets {DELETE_AFTER_ANNOTATION}: {after}, and so skips the trash"))
        }
        _ => None,
    };
    let room = |json: &Value| {
        trash_limit(json).and_then(|limit| Size::Text(limit.to_owned()).bytes()).unwrap_or(u64::MAX)
    };
    let limit = trash_limit(is).filter(|_| room(is) < room(was) && delete_after(was).is_some());
    time.into_iter().chain(limit.map(|limit| {
        format!("has {TRASH_LIMIT_ANNOTATION} lowered to {limit}, so older volumes may be purged")
    }))
}

fn consent(was: &Value, is: &Value) -> impl Iterator<Item = String> {
    let opts_in = |json: &Value| json["metadata"]["labels"][DELETE_CLAIMS_LABEL] == "true";
    let label = (opts_in(is) && !opts_in(was))
        .then(|| format!("gets {DELETE_CLAIMS_LABEL}, so its claims go with it"));
    let [before, after] = [was, is].map(|json| values(json, SCALED_DOWN_AFTER_ANNOTATION).next());
    let sooner = after.filter(|after| span(after) < before.map_or(SignedDuration::MAX, span));
    label.into_iter().chain(sooner.map(|time| format!("has its claims deleted {time} after a scale-down")))
}

fn of_operator(Edit { live, after, .. }: &Edit, cluster: &Cluster) -> Option<String> {
    let (before, edited) = (cluster.operators.as_given(live)?, cluster.operators.as_given(after)?);
    let members = before.claims(cluster.view, Look::Live).ok()?;
    let when = members.iter().find_map(|member| before.newly_deletes(&edited, member))?;
    Some(format!("no longer tells {} to keep its data when {when}", before.operator()))
}
