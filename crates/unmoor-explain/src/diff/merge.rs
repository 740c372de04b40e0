//! What an object becomes when a manifest is applied to it.

use serde_json::{Map, Value, json};
use unmoor_core::{APPLIED_FIELDS, items, text};

use super::tools::LAST_APPLIED;

/// A field that was applied before and that `new` lacks goes, as does one that is null there. Any other stays.
pub fn apply(live: &Value, old: Option<&Value>, new: &Value) -> Value {
    let last = last_applied(live, old);
    let mut after = live.clone();
    lay(&mut after, &settable(&last), &settable(new));
    // A volume must go on leading to the claim whose data it has.
    if live["spec"]["claimRef"]["uid"].is_string() {
        after["spec"]["claimRef"] = live["spec"]["claimRef"].clone();
    }
    let [was, last, new] =
        [live, &last, new].map(|json| Vec::from_iter(items(&json["metadata"]["finalizers"])));
    let staying = was.into_iter().filter(|name| !last.contains(name) && !new.contains(name));
    after["metadata"]["finalizers"] = staying.chain(new.iter().copied()).cloned().collect();
    after
}

/// A manifest that was exported from a cluster has more.
fn settable(manifest: &Value) -> Value {
    let is_own =
        |(key, _): &(&String, &Value)| !["apiVersion", "kind", "metadata", "status"].contains(&key.as_str());
    let fields = manifest.as_object().into_iter().flatten().filter(is_own);
    let mut settable: Value = fields.map(|(key, value)| (key, value.clone())).collect();
    for part in ["labels", "annotations"] {
        settable["metadata"][part] =
            manifest["metadata"][part].as_object().cloned().unwrap_or_default().into();
    }
    settable
}

/// The manifest that kubectl last applied on the client's side.
pub fn kubectls_copy(live: &Value) -> Option<Value> {
    serde_json::from_str(text(&live["metadata"]["annotations"][LAST_APPLIED])).ok()
}

/// An apply on the server goes by the fields that the tool still owns, and any other by the last manifest.
fn last_applied(live: &Value, old: Option<&Value>) -> Value {
    let entries = || items(&live["metadata"][APPLIED_FIELDS]);
    let copy = kubectls_copy(live);
    let is_server_side = copy.is_none() && entries().any(|entry| entry["operation"] == "Apply");
    old.cloned().or(copy).filter(|_| !is_server_side).unwrap_or_else(|| {
        let mut all = json!({});
        entries().for_each(|entry| lay(&mut all, &Value::Null, &outline(&entry["fieldsV1"])));
        all
    })
}

/// Whether `whole` has all that `part` has, and maybe more: other fields, or other items in any order.
pub fn contains(whole: &Value, part: &Value) -> bool {
    match part {
        Value::Null => true,
        Value::Object(fields) => fields.iter().all(|(key, field)| contains(&whole[key], field)),
        Value::Array(all) => all.iter().all(|item| items(whole).any(|candidate| contains(candidate, item))),
        scalar => scalar == whole,
    }
}

/// Whether a manifest sets anything that the object does not have.
pub fn alters(live: &Value, new: &Value) -> bool {
    !contains(live, &settable(new))
}

/// Turns `fieldsV1` into an object that has those fields.
fn outline(owned: &Value) -> Value {
    let Some(keys) = owned.as_object().filter(|keys| !keys.is_empty()) else { return true.into() };
    let members = Vec::from_iter(
        keys.keys().filter_map(|key| serde_json::from_str::<Value>(key.strip_prefix("v:")?).ok()),
    );
    if !members.is_empty() {
        return members.into();
    }
    keys.iter().filter_map(|(key, inner)| Some((key.strip_prefix("f:")?, outline(inner)))).collect()
}

fn lay(live: &mut Value, last: &Value, new: &Value) {
    if !live.is_object() {
        *live = Value::Object(Map::new());
    }
    let Value::Object(fields) = live else { return };
    for (key, value) in new.as_object().into_iter().flatten() {
        match value {
            Value::Null => drop(fields.remove(key)),
            Value::Object(_) => lay(fields.entry(key).or_insert(Value::Null), &last[key], value),
            _ => drop(fields.insert(key.clone(), value.clone())),
        }
    }
    for (key, was) in
        last.as_object().into_iter().flatten().filter(|(key, was)| new[*key].is_null() && !was.is_null())
    {
        let Some(field) = fields.get_mut(key).filter(|field| was.is_object() && field.is_object()) else {
            fields.remove(key);
            continue;
        };
        lay(field, was, &Value::Null);
        if field.as_object().is_some_and(Map::is_empty) {
            fields.remove(key);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn live() -> Value {
        let metadata = json!({"uid": "a", "annotations": {"chart": "x", "by-hand": "x"}, "finalizers": ["theirs", "chart"]});
        json!({"metadata": metadata, "spec": {"replicas": 3, "defaulted": 1}, "status": {"phase": "Bound"}})
    }

    #[test]
    fn only_what_was_applied_before_goes_however_that_is_known() {
        let old = json!({"metadata": {"annotations": {"chart": "x"}, "finalizers": ["chart"]}, "spec": {"replicas": 3}});
        let owned = json!({"f:metadata": {"f:annotations": {".": {}, "f:chart": {}}, "f:finalizers": {"v:\"chart\"": {}}}, "f:spec": {"f:replicas": {}}});
        let (mut with_copy, mut with_fields) = (live(), live());
        with_copy["metadata"]["annotations"][LAST_APPLIED] = old.to_string().into();
        with_fields["metadata"][APPLIED_FIELDS] = json!([{"fieldsV1": owned}]);
        let new = json!({"metadata": {"uid": "b", "annotations": null}, "spec": {"more": true}, "status": {"phase": "Lost"}});
        for (live, old) in [(live(), Some(&old)), (with_copy, None), (with_fields, None)] {
            let after = apply(&live, old, &new);
            let Value::Object(annotations) = &after["metadata"]["annotations"] else { panic!("{after}") };
            assert_eq!(Vec::from_iter(annotations.keys().filter(|key| *key != LAST_APPLIED)), ["by-hand"]);
            assert_eq!(after["spec"], json!({"defaulted": 1, "more": true}));
            assert_eq!(
                (&after["metadata"]["finalizers"], &after["metadata"]["uid"]),
                (&json!(["theirs"]), &json!("a"))
            );
            assert_eq!(after["status"], live["status"]);
        }
    }

    #[test]
    fn a_field_that_no_manifest_ever_had_stays() {
        assert_eq!(apply(&live(), Some(&json!({"spec": {}})), &json!({"spec": {}}))["spec"], live()["spec"]);
    }
}
