//! Commands that take one entry out of an object's metadata. Each fails if the list has changed since.

use serde_json::{Value, json};
use unmoor_core::Object;

use crate::reference::{arguments, quote};

/// `field` of each entry must still have `value`. The indexes come from the highest down.
pub fn remove_at(
    object: &Object,
    list: &str,
    indexes: impl IntoIterator<Item = usize>,
    field: &str,
    value: &str,
) -> String {
    let steps = |index: usize| {
        let path = format!("/metadata/{list}/{index}");
        [
            json!({"op": "test", "path": format!("{path}{field}"), "value": value}),
            json!({"op": "remove", "path": path}),
        ]
    };
    let patch: Value = indexes.into_iter().flat_map(steps).collect();
    format!("kubectl patch {} --type=json -p {}", arguments(object), quote(&patch.to_string()))
}

pub fn strip(object: &Object, finalizer: &str) -> String {
    let places = (0..object.finalizers.len()).rev().filter(|index| *object.finalizers[*index] == *finalizer);
    remove_at(object, "finalizers", places, "", finalizer)
}

pub fn disown(dependent: &Object, owner: &Object) -> String {
    let places =
        (0..dependent.parents.len()).rev().filter(|index| *dependent.parents[*index].uid == *owner.uid);
    remove_at(dependent, "ownerReferences", places, "/uid", &owner.uid)
}
