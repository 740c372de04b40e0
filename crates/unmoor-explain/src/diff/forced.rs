//! Force deletes an object whose edit is invalid in any way. Only a dry run would tell every such edit, and that takes
//! the right to write, so an edit counts as valid only if it keeps to the fields that are checked here.

use foldhash::HashSet;
use serde_json::Value;
use unmoor_core::{Kind, is_label_key, is_label_value, items, kinds, text};

use super::answer::{Diff, Item};
use super::deletes::Delete;
use super::immutable::without_defaults;
use super::survey::Edit;
use super::{losses, merge, stored};
use crate::cluster::Cluster;
use crate::details::bytes;

/// Annotations may take 256 KiB, and kubectl's copy of the manifest doubles them.
const ANNOTATION_BYTES: usize = 100 << 10;

/// Parts of the keys of annotations whose values Kubernetes checks.
const CHECKED_ANNOTATIONS: [&str; 5] = [
    "alpha.kubernetes.io/",
    "beta.kubernetes.io/",
    "controller.kubernetes.io/",
    "kubernetes.io/config.",
    "api-approved.",
];

/// `was` and `is` are the live object before and after the edit.
pub fn may_be_invalid(Edit { entry, live, manifest, .. }: &Edit, was: &Value, is: &Value) -> bool {
    let rest = |json: &Value| unchecked(&live.kind, json);
    let mut earlier = entry.old.iter().map(|old| old.json.clone()).chain(merge::kubectls_copy(was));
    was_exported(manifest, was)
        || !(earlier.any(|old| rest(&old) == rest(manifest)) || stored::is_same(&rest(was), &rest(is)))
}

/// Such a manifest is in conflict with the live object, and force deletes on that too.
fn was_exported(manifest: &Value, live: &Value) -> bool {
    let (given, live) = (&manifest["metadata"], &live["metadata"]);
    let differs = |field: &&str| !without_defaults(&given[field]).is_null() && given[field] != live[field];
    !text(&given["resourceVersion"]).is_empty()
        || ["uid", "ownerReferences", "deletionTimestamp", "deletionGracePeriodSeconds"].iter().any(differs)
}

/// Lists the data that would go with these objects, unless it is lost anyway.
pub fn doubt<'a>(deletes: &[Delete], cluster: &'a Cluster<'a>, lenient: &'a Cluster<'a>, diff: &mut Diff) {
    let mut worst = Diff::default();
    losses::find(deletes, cluster, lenient, &mut worst);
    let told: HashSet<_> = diff.destroyed.iter().chain(&diff.recoverable).map(Item::object).collect();
    let at_risk = worst.destroyed.into_iter().chain(worst.recoverable).chain(worst.unjudged);
    diff.unjudged.extend(at_risk.filter(|item| !told.contains(&item.object())));
}

/// An object without what is known to be valid.
fn unchecked(kind: &Kind, json: &Value) -> Value {
    let mut rest = json.clone();
    let mut drop_if = |parent: &str, is_valid: &dyn Fn(&str, &Value) -> bool| {
        if let Some(Value::Object(fields)) = rest.pointer_mut(parent) {
            fields.retain(|key, value| !is_valid(key, value));
        }
    };
    let is_label = |key: &str, value: &Value| is_label_key(key) && value.as_str().is_some_and(is_label_value);
    let is_note = |key: &str, value: &Value| {
        let is_free = !CHECKED_ANNOTATIONS.iter().any(|part| key.contains(part));
        is_free && is_label_key(&key.to_lowercase()) && value.is_string()
    };
    drop_if("", &|key, _| key == "status");
    drop_if("/metadata", &|key, _| !["labels", "annotations", "finalizers"].contains(&key));
    drop_if("/metadata/labels", &is_label);
    if json["metadata"]["annotations"].to_string().len() <= ANNOTATION_BYTES {
        drop_if("/metadata/annotations", &is_note);
    }
    if kinds::CLAIM.same_objects(kind) {
        drop_if("/spec/resources/requests", &|key, value| key == "storage" && bytes(value) > 0);
    } else if kinds::STATEFUL_SET.same_objects(kind) {
        let (selector, pods) = (&json["spec"]["selector"], &json["spec"]["template"]["spec"]);
        let is_count = |value: &Value| value.as_u64().is_some_and(|count| i32::try_from(count).is_ok());
        drop_if("/spec", &|key, value| key == "replicas" && is_count(value));
        drop_if("/spec/template/metadata/annotations", &is_note);
        drop_if("/spec/template/metadata/labels", &|key, value| {
            is_label(key, value)
                && selector["matchLabels"][key].is_null()
                && selector["matchExpressions"].is_null()
        });
        let is_image = |value: &Value| value.as_str().is_some_and(|it| !it.is_empty() && it.trim() == it);
        for list in ["containers", "initContainers"] {
            for (index, container) in items(&pods[list]).enumerate() {
                let path = format!("/spec/template/spec/{list}/{index}");
                drop_if(&path, &|key, value| key == "image" && is_image(value));
                for (place, _) in
                    items(&container["env"]).enumerate().filter(|(_, it)| it["valueFrom"].is_null())
                {
                    drop_if(&format!("{path}/env/{place}"), &|key, value| {
                        key == "value" && value.is_string()
                    });
                }
            }
        }
    }
    stored::without_omitted(&rest)
}
