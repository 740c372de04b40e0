//! Whether the API server would store a manifest's fields as they already are.
//!
//! Only what it is known to leave out or to fill in is overlooked. Any other difference may be an invalid edit.

use serde_json::Value;

use crate::details::bytes;

/// Fields within lists that get a default.
const FILLED_IN: [&str; 15] = [
    "apiVersion",
    "defaultMode",
    "divisor",
    "expirationSeconds",
    "failureThreshold",
    "imagePullPolicy",
    "periodSeconds",
    "protocol",
    "scheme",
    "status",
    "successThreshold",
    "terminationMessagePath",
    "terminationMessagePolicy",
    "timeoutSeconds",
    "volumeMode",
];

fn is_omitted(key: &str, value: &Value) -> bool {
    let is_one_of = |keys: &[&str]| keys.contains(&key);
    match value {
        Value::Null => true,
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => {
            fields.is_empty()
                && is_one_of(&[
                    "annotations",
                    "labels",
                    "limits",
                    "metadata",
                    "nodeSelector",
                    "requests",
                    "resources",
                ])
        }
        Value::Bool(on) => {
            !on && is_one_of(&["hostIPC", "hostNetwork", "hostPID", "readOnly", "stdin", "tty"])
        }
        Value::Number(_) => *value == 0 && is_one_of(&["hostPort", "initialDelaySeconds", "minReadySeconds"]),
        Value::String(text) => {
            text.is_empty()
                && is_one_of(&["priorityClassName", "serviceAccountName", "subPath", "workingDir"])
        }
    }
}

pub fn without_omitted(value: &Value) -> Value {
    match value {
        Value::Object(fields) => {
            // The keys of these are the user's own.
            let is_free = |key: &str| ["annotations", "labels", "matchLabels", "nodeSelector"].contains(&key);
            let fields = fields
                .iter()
                .map(|(key, field)| (key, if is_free(key) { field.clone() } else { without_omitted(field) }));
            fields.filter(|(key, field)| !is_omitted(key, field)).collect()
        }
        Value::Array(items) => items.iter().map(without_omitted).collect(),
        other => other.clone(),
    }
}

/// Neither has omitted fields.
pub fn is_same(live: &Value, after: &Value) -> bool {
    is_same_within(live, after, false)
}

/// A manifest's list replaces the live one, so its items lack their defaults.
fn is_same_within(was: &Value, is: &Value, in_list: bool) -> bool {
    match (was, is) {
        (Value::Object(old), Value::Object(new)) => {
            let stays = |(key, value): (&String, &Value)| match &**key {
                "requests" | "limits" => amounts(&was[key]) == amounts(value),
                _ => is_same_within(&was[key], value, in_list),
            };
            let comes_back = |key: &str| {
                let is_default = matches!(
                    (key, was[key].as_str()),
                    ("path", Some("/"))
                        | ("kind", Some("PersistentVolumeClaim"))
                        | ("service" | "type", Some(""))
                );
                in_list && (is_default || FILLED_IN.contains(&key))
            };
            new.iter().all(stays) && old.keys().all(|key| new.contains_key(key) || comes_back(key))
        }
        (Value::Array(old), Value::Array(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(was, is)| is_same_within(was, is, true))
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
