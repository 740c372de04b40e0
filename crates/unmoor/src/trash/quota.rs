//! Whether a namespace's quotas have room for a claim once another has gone.

use serde::Deserialize;
use serde_json::Value;
use unmoor_api::Size;
use unmoor_core::{Fields, Look, Object, Query, Scope, Seen, View, kinds, text};

/// The API server's words when a quota refuses.
pub const EXCEEDED: &str = "exceeded quota";

/// What a claim of this class and size counts under a quota's key.
fn counts(key: &str, class: &str, bytes: u64) -> u64 {
    match key.strip_prefix(&format!("{class}.storageclass.storage.k8s.io/")).unwrap_or(key) {
        "requests.storage" => bytes,
        "persistentvolumeclaims" | "count/persistentvolumeclaims" => 1,
        _ => 0,
    }
}

fn amount(quantity: &Value) -> u64 {
    Size::deserialize(quantity).ok().and_then(|size| size.bytes()).unwrap_or_default()
}

pub fn has_room(manifest: &Value, displaced: &Object, view: &View) -> Seen<bool> {
    let quotas = Query::new(&kinds::QUOTA, Scope::All, Look::Live).within(displaced.namespace());
    let (spec, Some(old)) = (&manifest["spec"], displaced.claim()) else { return Ok(false) };
    let allows = |status: &Value, key: &str, hard: &Value| {
        let needed =
            counts(key, text(&spec["storageClassName"]), amount(&spec["resources"]["requests"]["storage"]));
        let others = amount(&status["used"][key]).saturating_sub(counts(key, &old.class, old.sizes.asked));
        needed == 0 || others.saturating_add(needed) <= amount(hard)
    };
    Ok(view.list(&quotas.reading(&Fields::of(&["status"])))?.iter().all(|quota| {
        let status = &quota.value()["status"];
        status["hard"].as_object().into_iter().flatten().all(|(key, hard)| allows(status, key, hard))
    }))
}
