//! Edits of the objects by which Argo CD and Flux apply others. What those will render cannot be seen.

use std::sync::Arc;

use serde_json::Value;
use unmoor_core::{Object, items, kinds};

use super::answer::{Diff, Item};
use super::deletes::{Delete, Origin};
use super::merge::contains;
use super::survey::{Edit, is_manager, is_storage};
use super::tools::{Pruned, Rules, Tool};
use crate::cluster::Cluster;
use crate::managed::{self, Sort, has_option};
use crate::reference::Reference;

/// The fields that decide what is applied.
const SOURCES: &str = "chart chartRef components destination namePrefix nameSuffix patches path postBuild postRenderers \
    source sourceRef sources targetNamespace template values valuesFrom";
/// With another of these, Flux uninstalls a Helm release and installs a new one.
const RELEASE_IDENTITY: [&str; 3] = ["releaseName", "storageNamespace", "targetNamespace"];
/// An application of applications is followed so far, which also ends one that manages itself.
const LEVELS: usize = 4;

pub fn judge([was, is]: [&Value; 2], edit: &Edit, cluster: &Cluster, diff: &mut Diff) -> Vec<Delete> {
    let (live, place, [before, after]) = (&edit.live, edit.entry.place(), [&was["spec"], &is["spec"]]);
    let differs = |field: &&str| without_images(&before[field]) != without_images(&after[field]);
    if let Some(field) = RELEASE_IDENTITY
        .into_iter()
        .find(differs)
        .filter(|_| managed::sort(&live.kind) == Some(Sort::HelmRelease))
    {
        let change = format!("has another spec.{field}, so Flux uninstalls its release");
        return Origin::new(live, place, &change, "undo that edit").deletes([live.clone()]).collect();
    }
    let generates_fewer = !contains(&after["generators"], &before["generators"]);
    let source = SOURCES.split_whitespace().find(differs).or(generates_fewer.then_some("generators"));
    let loosened = loosened(was, is);
    if (source.is_none() && loosened.is_empty()) || !have_storage(live, cluster) {
        return Vec::new();
    }
    let item = |clause: String| {
        Item::new(live, 0, place, format!("{} has storage, and {clause}", Reference::of(live)))
    };
    let unseen = source.map(|field| item(format!("what it applies with this spec.{field} cannot be seen")));
    diff.unjudged
        .extend(unseen.map(|item| item.advising("render what it will apply, and run unmoor diff on that")));
    diff.weakened
        .extend(loosened.into_iter().map(|clause| item(clause).advising("leave that setting as it is")));
    let prunes =
        |spec: &Value| spec["syncPolicy"]["automated"]["prune"] == true && !has_option(spec, "Prune=false");
    if prunes(before) || !prunes(after) {
        return Vec::new();
    }
    let origin = Origin::new(
        live,
        place,
        "starts to prune what has left its source",
        "first give that the sync option Prune=false",
    );
    origin.deletes(awaiting_prune(was, cluster)).collect()
}

/// Another image changes no storage.
fn without_images(value: &Value) -> Value {
    let is_other = |(key, _): &(&String, &Value)| {
        !key.to_lowercase().contains("image") && !["digest", "tag"].contains(&key.as_str())
    };
    match value {
        Value::Object(fields) => {
            let rest = fields.iter().filter(is_other).map(|(key, field)| (key, without_images(field)));
            Some(Value::from_iter(rest.filter(|(_, field)| !field.is_null())))
                .filter(|rest| *rest != serde_json::json!({}))
                .unwrap_or_default()
        }
        Value::Array(items) => items.iter().map(without_images).collect(),
        other => other.clone(),
    }
}

/// The settings by which the tool deletes more than it did.
fn loosened(was: &Value, is: &Value) -> Vec<String> {
    let settings = |json: &Value| {
        let spec = &json["spec"];
        let cascades = items(&json["metadata"]["finalizers"])
            .any(|name| name.as_str().is_some_and(|name| name.starts_with("resources-finalizer.")));
        [
            (spec["prune"] == true || spec["syncPolicy"]["automated"]["prune"] == true, "starts to prune"),
            (
                spec["force"] == true || has_option(spec, "Force=true") || has_option(spec, "Replace=true"),
                "starts to force or replace",
            ),
            (!has_option(spec, "Prune=false"), "loses Prune=false"),
            (!has_option(spec, "Delete=false"), "loses Delete=false"),
            (spec["deletionPolicy"] != "Orphan", "loses deletionPolicy: Orphan"),
            (spec["syncPolicy"]["preserveResourcesOnDeletion"] != true, "loses preserveResourcesOnDeletion"),
            (cascades, "gets the finalizer by which its own delete takes that along"),
        ]
    };
    let turned_on =
        settings(was).into_iter().zip(settings(is)).filter(|((before, _), (after, _))| *after && !before);
    turned_on.map(|((_, clause), _)| clause.to_owned()).collect()
}

fn awaiting_prune(application: &Value, cluster: &Cluster) -> Vec<Arc<Object>> {
    let rules = Rules { tool: Some(Tool::Argo), ..Rules::default() };
    let read = |[group, kind, namespace, name]: [String; 4]| {
        let kind = cluster.served(&group, &kind).filter(|kind| cluster.matters(kind, &namespace))?;
        cluster.read(kind, &namespace, &name, &["metadata / annotations"])?
    };
    let found = managed::awaiting_prune(&application["status"]).into_iter().filter_map(read);
    found.filter(|object| rules.of(object, cluster).pruned(None) == Pruned::Yes).collect()
}

/// Whether any of the objects that a manager has applied may be storage, or own some.
pub fn have_storage(manager: &Object, cluster: &Cluster) -> bool {
    within(manager, LEVELS, cluster)
}

fn within(manager: &Object, levels: usize, cluster: &Cluster) -> bool {
    let deeper =
        |inner: &Object| levels > 0 && inner.uid != manager.uid && within(inner, levels - 1, cluster);
    let Some(sort) = managed::sort(&manager.kind) else {
        let applications = cluster
            .served(manager.kind.group(), "Application")
            .map(|kind| cluster.visible(kind, manager.namespace()));
        return applications
            .unwrap_or_default()
            .iter()
            .any(|it| it.parents.iter().any(|parent| *parent.uid == *manager.uid) && deeper(it));
    };
    let Some(json) = managed::whole(manager, cluster) else { return false };
    let Some(listed) = managed::listed(sort, &json["status"]) else {
        let namespace = json["spec"]["targetNamespace"].as_str().unwrap_or(manager.namespace());
        let is_its = |object: &Arc<Object>| {
            managed::applied_by(object, manager) == Some((manager.namespace(), manager.name()))
        };
        let is_unlisted = sort == Sort::Application || managed::other_cluster(sort, &json["spec"]).is_some();
        return is_unlisted || cluster.possible_dependents(namespace).objects.iter().any(is_its);
    };
    listed.iter().any(|[group, kind, namespace, name]| match cluster.served(group, kind) {
        None => false,
        Some(kind) if is_manager(kind) => {
            cluster.get(kind, namespace, name).is_some_and(|inner| deeper(&inner))
        }
        Some(kind) if *kind == *kinds::NAMESPACE => !cluster.visible(&kinds::CLAIM, name).is_empty(),
        Some(kind) if *kind == *kinds::DEFINITION => cluster
            .served_kinds
            .kinds
            .iter()
            .any(|it| it.info.resource(&it.kind) == *name && is_storage(&it.kind, cluster)),
        Some(kind) => {
            is_storage(kind, cluster)
                || (!namespace.is_empty() && cluster.sieve.is_some_and(|sieve| sieve(kind, namespace)))
        }
    })
}
