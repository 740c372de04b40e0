//! The claims that go because an edit asks for fewer replicas.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use unmoor_api::names::SCALED_DOWN_AFTER_ANNOTATION;
use unmoor_core::{Facts, Fields, Link, Look, Object, Query, Scope, kinds, ordinal_in, stem};
use unmoor_teardown::operators::{Dropped, Member, Operated};
use unmoor_teardown::scaled_down_claims;

use super::answer::Item;
use super::claims;
use super::deletes::{Delete, Origin};
use super::survey::Edit;
use crate::cluster::Cluster;

const RETENTION: &str = "persistentVolumeClaimRetentionPolicy";

fn deletes_when_scaled(set: &Object) -> bool {
    set.value()["spec"][RETENTION]["whenScaled"] == "Delete"
}

fn pods(set: &Object) -> Option<std::ops::Range<i64>> {
    if let Facts::Mounts(mounts) = &set.facts { mounts.ordinals.clone() } else { None }
}

/// Kubernetes deletes the claims of the pods that it removes, by the policy that the edit leaves.
pub fn of_stateful_set(Edit { live, after, entry, .. }: &Edit, cluster: &Cluster) -> Vec<Delete> {
    let Some((before, now)) = pods(live).zip(pods(after)).filter(|(before, now)| before != now) else {
        return Vec::new();
    };
    if !deletes_when_scaled(after) {
        return Vec::new();
    }
    let is_dropped = |claim: &Arc<Object>| {
        let is_anothers =
            claim.parents.iter().any(|it| it.controller && *it.uid != *live.uid && it.kind != *kinds::POD);
        !is_anothers
            && ordinal_in(live, claim)
                .is_some_and(|(ordinal, _)| before.contains(&ordinal) && !now.contains(&ordinal))
    };
    let change = match before.start == now.start {
        true => format!("goes from {} to {} replicas", before.end - before.start, now.end - now.start),
        false => format!("starts its ordinals at {} and not {}", now.start, before.start),
    };
    let advice = format!("set spec.{RETENTION}.whenScaled to Retain, in this change or before it");
    let origin = Origin::new(live, entry.place(), &format!("{change}, under whenScaled: Delete"), advice);
    origin.deletes(claims::of_ordinals(live, cluster).into_iter().filter(is_dropped)).collect()
}

/// By what the catalogue says of the owner's operator.
pub fn of_operated(
    Edit { live, after, entry, .. }: &Edit,
    cluster: &Cluster,
) -> Result<Vec<Delete>, Box<Item>> {
    let Some((before, edited)) = cluster.operators.as_given(live).zip(cluster.operators.as_given(after))
    else {
        return Ok(Vec::new());
    };
    if live.value()["spec"] == after.value()["spec"] {
        return Ok(Vec::new());
    }
    let unjudged = |cause: String| Box::new(Item::new(live, 0, entry.place(), cause));
    let mut members = before.claims(cluster.view, Look::Live).unwrap_or_default();
    members.retain(|member| claims::holds_data(&member.claim));
    if let Some(doubt) = before.version_doubt().filter(|_| !members.is_empty()) {
        return Err(unjudged(doubt));
    }
    let dropped = before.dropped_by(&edited, &members).map_err(unjudged)?;
    let by_unmoor = |claim: &Arc<Object>| {
        members.iter().any(|it| it.claim.uid == claim.uid && is_cleaned_up(&edited, it, cluster))
    };
    let delete = |Dropped { claim, replicas: [from, to], is_deleted, is_guess }: Dropped| {
        let deleter = match is_deleted.unwrap_or_else(|| set_deletes(&claim, cluster)) {
            true => before.operator().to_owned(),
            false => by_unmoor(&claim).then(|| format!("under {SCALED_DOWN_AFTER_ANNOTATION} unmoor"))?,
        };
        let which = if is_guess { ", most likely this one" } else { "" };
        let change = format!(
            "takes the claim's set from {from} to {to}, and {deleter} deletes the claims that are left over{which}"
        );
        Origin::new(live, entry.place(), &change, "keep the number, or see that the data has another copy")
            .deletes([claim])
            .next()
    };
    let deletes = Vec::from_iter(dropped.into_iter().filter_map(delete));
    match before.unforeseen_in(&edited).filter(|_| deletes.is_empty() && !members.is_empty()) {
        Some(path) => Err(unjudged(format!(
            "{path} gets smaller, and {} may delete claims for that",
            before.operator()
        ))),
        None => Ok(deletes),
    }
}

fn set_deletes(claim: &Object, cluster: &Cluster) -> bool {
    let sets = Query::new(
        &kinds::STATEFUL_SET,
        Scope::linked(stem(claim.name()).map(Link::UsesClaimStem)),
        Look::Live,
    );
    let sets = sets.within(claim.namespace()).reading(&Fields::of(&[&format!("spec / {RETENTION}")]));
    cluster.view.list(&sets).unwrap_or_default().iter().any(|set| deletes_when_scaled(set))
}

fn is_cleaned_up(owner: &Operated, member: &Member, cluster: &Cluster) -> bool {
    owner.owner.marks().scaled_down_after.is_some()
        && owner.known.kind.source().scale_down.is_some()
        && !owner.owner.keeps_all()
        && !is_marked_kept(&member.claim, cluster)
        && owner.is_asleep() != Ok(true)
        && owner.keeps_when_scaled(member) != Ok(true)
}

fn is_marked_kept(claim: &Object, cluster: &Cluster) -> bool {
    claim.keep.is_some() || cluster.volume_of(claim).is_some_and(|volume| volume.keep.is_some())
}

/// Those that unmoor's own clean-up takes afterwards, and would not take now.
pub fn by_unmoor(edits: &[Edit], now: &Cluster, after: &Cluster) -> Vec<Delete> {
    let annotated = edits.iter().filter(|edit| edit.after.marks().scaled_down_after.is_some());
    let annotated: HashMap<&str, &Edit> = annotated.map(|edit| (&*edit.live.uid, edit)).collect();
    let mut deletes = Vec::new();
    for namespace in BTreeSet::from_iter(annotated.values().map(|edit| edit.live.namespace())) {
        let due: HashSet<Box<str>> =
            scaled_down_claims(namespace, now.view).iter().map(|(claim, _)| claim.uid.clone()).collect();
        for (claim, owner) in scaled_down_claims(namespace, after.view) {
            let Some(edit) = annotated
                .get(&*owner.uid)
                .filter(|_| !due.contains(&claim.uid) && !is_marked_kept(&claim, after))
            else {
                continue;
            };
            let time = edit.after.marks().scaled_down_after.as_deref().unwrap_or_default();
            let change = format!("is left without a pod for the claim, so unmoor deletes that after {time}");
            let advice =
                format!("annotate the claim with unmoor.dev/keep, or remove {SCALED_DOWN_AFTER_ANNOTATION}");
            deletes.extend(Origin::new(&edit.live, edit.entry.place(), &change, advice).deletes([claim]));
        }
    }
    deletes
}
