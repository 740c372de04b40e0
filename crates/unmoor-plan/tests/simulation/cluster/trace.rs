//! What a change did, in one line.

use serde_json::{Value, json};

use super::Change;

pub fn line(Change { old, object, removed, actor, at }: &Change) -> String {
    let what = match old {
        _ if *removed => " is gone".to_owned(),
        Some(old) => difference("", &old.json, &object.json),
        None => format!(" is created:{}", difference("", &json!({}), &object.json)),
    };
    format!("{} {actor:?}: {object}{what}", at.strftime("%d %T%.3f"))
}

fn difference(path: &str, old: &Value, new: &Value) -> String {
    const NOISE: &[&str] = &[
        "apiVersion",
        "conditions",
        "creationTimestamp",
        "generation",
        "kinds",
        "observedGeneration",
        "resourceVersion",
    ];
    match new.as_object() {
        _ if old == new => String::new(),
        Some(fields) if ["", "metadata", "annotations", "spec", "status"].contains(&path) => {
            let dropped = old
                .as_object()
                .into_iter()
                .flat_map(|old| old.keys())
                .filter(|key| !fields.contains_key(*key));
            let keys = fields.keys().chain(dropped).filter(|key| !NOISE.contains(&key.as_str()));
            keys.map(|key| difference(key, &old[key], &new[key])).collect()
        }
        _ => format!(" {path}={new}"),
    }
}
