//! What each edit of a live object comes to.

use serde_json::Value;
use unmoor_api::readable_size;
use unmoor_core::{Facts, Kind, Look, Object, kinds};

use super::answer::{Diff, Item};
use super::change::Change;
use super::deletes::{Delete, Origin};
use super::survey::{Edit, is_manager};
use super::{claims, forced, immutable, managers, merge, safeguards, scaling};
use crate::cluster::Cluster;
use crate::details::awaits_reclaim;
use crate::reference::Reference;

/// Returns the deletes that are sure. Those that only an invalid edit would bring are added to `if_invalid`.
pub fn judge(
    edit: &Edit,
    change: &Change,
    cluster: &Cluster,
    diff: &mut Diff,
    if_invalid: &mut Vec<Delete>,
) -> Vec<Delete> {
    let Edit { entry, live, after, manifest } = edit;
    let (was, is, place) = (live.value(), after.value(), entry.place());
    let item = |clause: &str| {
        Item::new(
            live,
            claims::size_behind(live, cluster),
            place,
            format!("{} {clause}", Reference::of(live)),
        )
    };
    let replace = |clause: &str, advice: &str| -> Vec<Delete> {
        Origin { is_replaced: true, ..Origin::new(live, place, clause, advice) }
            .deletes([live.clone()])
            .collect()
    };
    let lost = safeguards::lost(edit, cluster);
    diff.weakened.extend(lost.iter().map(|clause| item(clause).advising("leave that setting as it is")));
    let handling = change.rules.of(live, cluster);
    if let Some(cause) = handling.always_replaced_by(manifest) {
        return replace(&format!("is made again, since {cause}"), "take that annotation or option off it");
    }
    let violated = immutable::violated(&live.kind, &was, &is).filter(|_| has_data(live));
    let (force, alters) =
        (handling.forced_by(manifest), !entry.is_unchanged() && merge::alters(&was, manifest));
    let refuse = |fault: &str| item(&format!("is rejected, since {fault}")).advising(way_through(&live.kind));
    match (violated, force) {
        (Some(fault), Some(force)) => {
            return replace(
                &format!("is deleted and made again under {force}, since {fault}"),
                "undo that edit",
            );
        }
        // A manifest that was as wrong before is not this change's doing.
        (Some(_), None) if entry.is_unchanged() => {}
        (Some(fault), None) => diff.refused.push(refuse(&fault)),
        (None, Some(force))
            if !handling.only_replaces(manifest) && forced::may_be_invalid(edit, &was, &is) =>
        {
            let clause =
                format!("is edited under {force}, which deletes it if the edit is invalid in any way");
            if_invalid.extend(replace(
                &clause,
                "try the edit with kubectl apply --dry-run=server, or do not force it",
            ));
        }
        (None, _) if let Some(fault) = cannot_grow(edit, &was, &is, cluster) => {
            diff.refused.push(refuse(&fault))
        }
        (None, _) if alters && handling.only_replaces(manifest) => {
            let unbinds = live.bound_volume().is_some() && manifest["spec"]["volumeName"].is_null();
            diff.refused.extend(unbinds.then(|| refuse("Replace=true would take its spec.volumeName away")));
        }
        (None, _) => {}
    }
    reassigned(edit, cluster, diff);
    if awaits_reclaim(after) && !awaits_reclaim(live) {
        return Origin::new(
            live,
            place,
            "has no claim, and is no longer set to Retain",
            "leave it at Retain",
        )
        .deletes([after.clone()])
        .collect();
    }
    if is_manager(&live.kind) {
        return managers::judge([&was, &is], edit, cluster, diff);
    }
    let of_operator = scaling::of_operated(edit, cluster).map_err(|unjudged| diff.unjudged.push(*unjudged));
    [scaling::of_stateful_set(edit, cluster), of_operator.unwrap_or_default()].concat()
}

/// A bound volume whose `claimRef` gets another name keeps the old UID, so Kubernetes takes its claim to be gone,
/// unless it happens to bind the two again first.
fn reassigned(
    Edit { live, after, manifest, entry }: &Edit,
    cluster: &Cluster,
    diff: &mut Diff,
) -> Option<()> {
    let (claim, given) =
        (cluster.view.claim_of(live.volume()?, Look::Live).ok()??, &manifest["spec"]["claimRef"]);
    let differs = |(field, was): &(&str, &str)| given[field].as_str().is_some_and(|is| is != *was);
    [("namespace", claim.namespace()), ("name", claim.name())].into_iter().find(differs)?;
    let cause =
        format!("{} gets another claimRef, which can release it from this claim", Reference::of(live));
    let item = Item {
        through: vec![Reference::of(live)],
        ..Item::new(&claim, claims::size(live), entry.place(), cause)
    };
    let list = if after.volume()?.retained { &mut diff.recoverable } else { &mut diff.destroyed };
    list.push(item.advising("keep its claimRef. To rename a claim, use unmoor move"));
    Some(())
}

/// A StatefulSet without claims is no storage.
fn has_data(object: &Object) -> bool {
    object.kind != *kinds::STATEFUL_SET || !matches!(object.facts, Facts::None)
}

fn way_through(kind: &Kind) -> &'static str {
    match kind.name() {
        "StatefulSet" => {
            "undo that edit, or first delete the set with --cascade=orphan, which leaves its claims"
        }
        "StorageClass" => "undo that edit, or give the class a new name",
        _ => "undo that edit. Forcing it deletes the object",
    }
}

/// This is forbidden and not invalid, so no force turns it into a delete.
fn cannot_grow(
    Edit { live, after, entry, .. }: &Edit,
    was: &Value,
    is: &Value,
    cluster: &Cluster,
) -> Option<String> {
    let name = &live
        .claim()
        .filter(|claim| claim.is_bound && immutable::grows(was, is) && !entry.is_unchanged())?
        .class;
    let class =
        if name.is_empty() { None } else { cluster.view.get(&kinds::CLASS, "", name, Look::Live).ok()? };
    let size = readable_size(after.claim()?.sizes.asked);
    class
        .is_none_or(|class| class.class().is_some_and(|facts| !facts.allows_growth))
        .then(|| format!("it asks for {size} and has no class that allows volume expansion"))
}
