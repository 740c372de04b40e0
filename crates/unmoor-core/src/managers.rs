//! What is kept of an object's `managedFields`, which tell who wrote what.

use serde_json::Value;

use crate::fields::Fields;
use crate::json::{items, text};

/// A field of `metadata` that only [`Fields`] can ask for: who set each finalizer.
pub const FINALIZER_MANAGERS: &str = "finalizer managers";

/// Another: the managers of a claim's access modes, which are set when it is made.
pub const CREATORS: &str = "creators";

/// And the managers of Helm's annotation that keeps an object.
pub const HELM_KEEPERS: &str = "helm keepers";

/// And the whole entries of the programs that apply manifests.
pub const APPLIED_FIELDS: &str = "applied fields";

/// The API server takes it from the user agent.
const OURS: &str = "unmoor";

/// Adds those of the fields above that are asked for.
pub fn note(json: &mut Value, fields: &Fields) {
    let is_wanted = |field: &&str| fields.paths().any(|path| *path == ["metadata", field]);
    for field in [FINALIZER_MANAGERS, CREATORS, HELM_KEEPERS, APPLIED_FIELDS].into_iter().filter(is_wanted) {
        let entries = items(&json["metadata"]["managedFields"]);
        let noted = match field {
            FINALIZER_MANAGERS => entries.flat_map(finalizers).collect(),
            CREATORS => managers_of(entries, "/f:spec/f:accessModes"),
            HELM_KEEPERS => managers_of(entries, "/f:metadata/f:annotations/f:helm.sh~1resource-policy"),
            _ => entries.filter(|entry| applies(entry)).cloned().collect(),
        };
        if let Some(metadata) = json.get_mut("metadata").and_then(Value::as_object_mut) {
            metadata.insert(field.to_owned(), noted);
        }
    }
}

/// The API server makes a writer the manager of a field when it changes the value, or applies it.
pub fn others_set_reclaim_policy(volume: &Value) -> bool {
    items(&volume["metadata"]["managedFields"]).any(|entry| {
        entry["manager"] != OURS && entry["fieldsV1"]["f:spec"]["f:persistentVolumeReclaimPolicy"].is_object()
    })
}

fn finalizers(entry: &Value) -> impl Iterator<Item = (&str, Value)> {
    let owned = entry["fieldsV1"]["f:metadata"]["f:finalizers"].as_object().into_iter().flatten();
    owned.filter_map(|(key, _)| Some((key.strip_prefix("v:")?.trim_matches('"'), entry["manager"].clone())))
}

fn managers_of<'a>(entries: impl Iterator<Item = &'a Value>, owned: &str) -> Value {
    entries
        .filter(|entry| entry["fieldsV1"].pointer(owned).is_some())
        .map(|entry| entry["manager"].clone())
        .collect()
}

fn applies(entry: &Value) -> bool {
    let manager = text(&entry["manager"]);
    let is_tool = ["helm", "helm-controller", "kustomize-controller"].contains(&manager)
        || manager.starts_with("argocd-");
    entry["subresource"].is_null() && (is_tool || (manager == "kubectl" && entry["operation"] == "Apply"))
}
