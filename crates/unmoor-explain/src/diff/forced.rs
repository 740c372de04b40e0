//! Force deletes an object whose edit is invalid in any way. Only a dry run would tell every such edit, and that takes
//! the right to write, so an edit counts as valid only if it keeps to the fields that are checked here.

use foldhash::HashSet;
use serde_json::Value;
use unmoor_core::{Kind, kinds};

use super::answer::{Diff, Item};
use super::deletes::Delete;
use super::immutable::{is_label_value, without_defaults};
use super::losses;
use super::survey::Edit;
use crate::cluster::Cluster;
use crate::details::bytes;

/// Annotations may take 256 KiB, and kubectl keeps a copy of them among them.
const ANNOTATION_BYTES: usize = 100 << 10;

/// `was` and `is` are the live object before and after the edit.
pub fn may_be_invalid(Edit { entry, live, manifest, .. }: &Edit, was: &Value, is: &Value) -> bool {
    let rest = |json: &Value| unchecked(&live.kind, json);
    let is_as_before = entry.old.as_ref().is_some_and(|old| rest(&old.json) == rest(manifest));
    !is_as_before && !is_same(&rest(was), &rest(is), false)
}

/// Lists the data that would go with these objects, unless it is lost anyway.
pub fn doubt<'a>(deletes: &[Delete], cluster: &'a Cluster<'a>, lenient: &'a Cluster<'a>, diff: &mut Diff) {
    let mut worst = Diff::default();
    losses::find(deletes, cluster, lenient, &mut worst);
    let told: HashSet<_> = diff.destroyed.iter().chain(&diff.recoverable).map(Item::object).collect();
    let at_risk = worst.destroyed.into_iter().chain(worst.recoverable).chain(worst.unjudged);
    diff.unjudged.extend(at_risk.filter(|item| !told.contains(&item.object())));
}

/// An object without what is known to be valid, or is judged by `immutable`.
fn unchecked(kind: &Kind, json: &Value) -> Value {
    let mut rest = json.clone();
    let mut drop_if = |parent: &str, is_valid: &dyn Fn(&str, &Value) -> bool| {
        if let Some(Value::Object(fields)) = rest.pointer_mut(parent) {
            fields.retain(|key, value| !is_valid(key, value));
        }
    };
    let is_label = |key: &str, value: &Value| is_key(key) && value.as_str().is_some_and(is_label_value);
    // Kubernetes checks the values of its own.
    let is_note = |key: &str, value: &Value| {
        let is_free = !key.contains("kubernetes.io/") || key.starts_with("kubectl.kubernetes.io/");
        is_free && is_key(&key.to_lowercase()) && value.is_string()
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
        drop_if("/spec", &|key, value| {
            key == "volumeClaimTemplates" || (key == "replicas" && is_count(value))
        });
        drop_if("/spec/template/metadata/annotations", &is_note);
        drop_if("/spec/template/metadata/labels", &|key, value| {
            is_label(key, value)
                && selector["matchLabels"][key].is_null()
                && selector["matchExpressions"].is_null()
        });
        let is_image = |value: &Value| value.as_str().is_some_and(|it| !it.is_empty() && it.trim() == it);
        for list in ["containers", "initContainers"] {
            for index in 0..pods[list].as_array().map_or(0, Vec::len) {
                drop_if(&format!("/spec/template/spec/{list}/{index}"), &|key, value| {
                    key == "image" && is_image(value)
                });
            }
        }
    }
    without_defaults(&rest)
}

fn is_key(key: &str) -> bool {
    let is_host = |part: &str| {
        !part.is_empty() && is_label_value(part) && !part.contains(|c: char| c == '_' || c.is_uppercase())
    };
    let (domain, name) = key.split_once('/').map_or((None, key), |(domain, name)| (Some(domain), name));
    !name.is_empty()
        && is_label_value(name)
        && domain.is_none_or(|it| it.len() <= 253 && it.split('.').all(is_host))
}

/// A manifest's list replaces the live one, so its items lack what the API server would fill in again.
fn is_same(was: &Value, is: &Value, in_list: bool) -> bool {
    match (was, is) {
        (Value::Object(old), Value::Object(new)) => {
            let stays = |(key, value): (&String, &Value)| match &**key {
                "requests" | "limits" => amounts(&was[key]) == amounts(value),
                _ => is_same(&was[key], value, in_list),
            };
            new.iter().all(stays) && (in_list || old.keys().all(|key| new.contains_key(key)))
        }
        (Value::Array(old), Value::Array(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(was, is)| is_same(was, is, true))
        }
        _ => was == is,
    }
}

/// In thousandths, since the API server writes `0.5` as `500m`.
fn amounts(resources: &Value) -> Value {
    let amount = |value: &Value| {
        let text = value.as_str().map_or_else(|| value.to_string(), String::from);
        let parts = text.strip_suffix('m').and_then(|parts| parts.parse::<f64>().ok());
        let whole = text.parse::<f64>().ok().or(Some(bytes(value) as f64).filter(|bytes| *bytes > 0.0));
        parts.or(whole.map(|whole| whole * 1000.0)).map_or(text.into(), |parts| Value::from(parts.round()))
    };
    resources
        .as_object()
        .map_or_else(|| resources.clone(), |all| all.iter().map(|(key, it)| (key, amount(it))).collect())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_the_api_server_fills_in_or_rewrites_is_no_edit() {
        let pod = |container: Value, volumes: Value| json!({"containers": [container], "volumes": volumes});
        let asking = |cpu: Value, memory: &str| json!({"name": "db", "resources": {"requests": {"cpu": cpu, "memory": memory}}});
        let mut filled = asking(json!("500m"), "1Gi");
        filled["imagePullPolicy"] = json!("Always");
        let live = pod(filled, json!([{"name": "a"}]));
        assert!(is_same(&live, &pod(asking(json!(0.5), "1024Mi"), json!([{"name": "a"}])), false));
        assert!(!is_same(&live, &pod(asking(json!(0.6), "1Gi"), json!([{"name": "a"}])), false));
        assert!(!is_same(&live, &pod(asking(json!(0.5), "1Gi"), json!([])), false));
        assert!(!is_same(&live, &json!({"containers": live["containers"]}), false));
    }
}
