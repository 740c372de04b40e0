//! Reads fields of objects. One of an unexpected type counts as absent.

use serde::Deserialize;
use serde_json::Value;
use unmoor_api::Size;

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

pub fn annotation(json: &Value, key: &str) -> Option<String> {
    json["metadata"]["annotations"][key].as_str().map(String::from)
}

pub fn bytes(quantity: &Value) -> Option<u64> {
    Size::deserialize(quantity).ok()?.bytes()
}

/// Of a claim or a volume.
pub fn class_name(json: &Value) -> &str {
    let by_annotation = json["metadata"]["annotations"]["volume.beta.kubernetes.io/storage-class"].as_str();
    by_annotation.unwrap_or(text(&json["spec"]["storageClassName"]))
}

/// A status holds nothing that cannot be worked out again, so an unreadable one counts as none.
pub fn read_status<'a, Status: Deserialize<'a>>(json: &'a Value) -> Option<Status> {
    Status::deserialize(&json["status"]).ok()
}
