//! What each edit of a live object comes to.

use serde_json::Value;
use unmoor_api::readable_size;
use unmoor_core::{Kind, Object, kinds};

use super::answer::{Diff, Item};
use super::change::Change;
use super::deletes::{Delete, Origin};
use super::survey::{Edit, is_storage};
use super::{claims, immutable, safeguards, scaling};
use crate::cluster::Cluster;
use crate::details::awaits_reclaim;
use crate::managed::{self, Sort};
use crate::reference::Reference;

/// The fields of an Application, a Kustomization or a HelmRelease that decide what it applies.
const SOURCES: [&str; 15] = [
    "chart",
    "chartRef",
    "components",
    "destination",
    "namePrefix",
    "nameSuffix",
    "patches",
    "path",
    "postBuild",
    "postRenderers",
    "source",
    "sourceRef",
    "sources",
    "values",
    "valuesFrom",
];
/// With another of these, Flux uninstalls a Helm release and installs a new one.
const RELEASE_IDENTITY: [&str; 3] = ["releaseName", "storageNamespace", "targetNamespace"];

pub fn judge(edit: &Edit, change: &Change, cluster: &Cluster, diff: &mut Diff) -> Vec<Delete> {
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
    let replace = |clause: &str, advice: &str| {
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
    match (&violated, violated.as_ref().and_then(|_| handling.forced_by(manifest))) {
        (Some(fault), Some(force)) => {
            return replace(
                &format!("is deleted and made again under {force}, since {fault}"),
                "undo that edit",
            );
        }
        // A manifest that was as wrong before is not this change's doing.
        (Some(_), None) if entry.is_unchanged() => {}
        (Some(fault), None) => {
            diff.refused.push(item(&format!("is rejected, since {fault}")).advising(way_through(&live.kind)))
        }
        (None, _) => diff.refused.extend(cannot_grow(edit, &was, &is, cluster).map(|clause| item(&clause))),
    }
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
    if let Some(sort) = managed::sort(&live.kind) {
        return of_manager(edit, sort, [&was, &is], cluster, diff);
    }
    let of_operator = scaling::of_operated(edit, cluster).map_err(|unjudged| diff.unjudged.push(*unjudged));
    [scaling::of_stateful_set(edit, cluster), of_operator.unwrap_or_default()].concat()
}

/// A StatefulSet without claims is no storage.
fn has_data(object: &Object) -> bool {
    object.kind != *kinds::STATEFUL_SET || !matches!(object.facts, unmoor_core::Facts::None)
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
    let class = if name.is_empty() {
        None
    } else {
        cluster.view.get(&kinds::CLASS, "", name, unmoor_core::Look::Live).ok()?
    };
    let size = readable_size(after.claim()?.sizes.asked);
    class.is_none_or(|class| class.class().is_some_and(|facts| !facts.allows_growth)).then(|| {
        format!("is rejected, since it asks for {size} and has no class that allows volume expansion")
    })
}

fn of_manager(
    edit: &Edit,
    sort: Sort,
    [was, is]: [&Value; 2],
    cluster: &Cluster,
    diff: &mut Diff,
) -> Vec<Delete> {
    let (live, place) = (&edit.live, edit.entry.place());
    let changed = |fields: &[&'static str]| {
        fields.iter().copied().find(|field| was["spec"][field] != is["spec"][field])
    };
    if let Some(field) = changed(&RELEASE_IDENTITY).filter(|_| sort == Sort::HelmRelease) {
        let origin = Origin::new(
            live,
            place,
            &format!("has another spec.{field}, so Flux uninstalls its release"),
            "undo that edit",
        );
        return origin.deletes([live.clone()]).collect();
    }
    if let Some(field) =
        changed(&SOURCES).or(changed(&RELEASE_IDENTITY)).filter(|_| manages_storage(live, sort, was, cluster))
    {
        let cause = format!(
            "{} has storage, and what it applies with this spec.{field} cannot be seen",
            Reference::of(live)
        );
        diff.unjudged.push(
            Item::new(live, 0, place, cause)
                .advising("render what it will apply, and run unmoor diff on that"),
        );
    }
    Vec::new()
}

fn manages_storage(manager: &Object, sort: Sort, json: &Value, cluster: &Cluster) -> bool {
    if let Some(listed) = managed::listed(sort, &json["status"]) {
        return listed
            .iter()
            .filter_map(|[group, kind, ..]| cluster.served(group, kind))
            .any(|kind| is_storage(kind, cluster));
    }
    let namespace = json["spec"]["targetNamespace"].as_str().unwrap_or(manager.namespace());
    let is_its =
        |object: &Object| managed::applied_by(object, manager) == Some((manager.namespace(), manager.name()));
    [&kinds::CLAIM, &kinds::STATEFUL_SET]
        .iter()
        .any(|kind| cluster.visible(kind, namespace).iter().any(|object| is_its(object)))
}
