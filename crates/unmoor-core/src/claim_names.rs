//! Finds the claims that an object of any kind names in the way that a pod does.

use serde_json::{Value, json};

use crate::json::{items, text};

/// A field that only `Fields` can ask for. It spares keeping the whole object.
pub const CLAIM_NAMES: &str = "claim names";

pub fn note(json: &mut Value) {
    let templates = template_names(json);
    let mut found = Vec::new();
    // A status is history, and the metadata has old copies.
    let parts =
        json.as_object().into_iter().flatten().filter(|(key, _)| !["metadata", "status"].contains(&&***key));
    parts.for_each(|(_, part)| search(part, &templates, &mut found));
    found.sort_unstable();
    found.dedup();
    let found = json!(found);
    if let Some(fields) = json.as_object_mut() {
        fields.insert(CLAIM_NAMES.to_owned(), found);
    }
}

pub fn template_names(json: &Value) -> Vec<&str> {
    items(&json["spec"]["volumeClaimTemplates"]).map(|template| text(&template["metadata"]["name"])).collect()
}

fn search<'a>(value: &'a Value, templates: &[&str], found: &mut Vec<&'a str>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| search(item, templates, found)),
        Value::Object(fields) => {
            // A claim template takes the place of the volume that has its name.
            let is_replaced = value["name"].as_str().is_some_and(|name| templates.contains(&name));
            found.extend(value["persistentVolumeClaim"]["claimName"].as_str().filter(|_| !is_replaced));
            fields.values().for_each(|field| search(field, templates, found));
        }
        _ => {}
    }
}
