//! The parameters that a binding gives its policy.

use serde_json::Value;
use unmoor_core::{Fields, Kind, Look, Query, Scope, kinds, text};

use super::rules::{Request, selects};
use crate::Reference;

/// The path of all that may be read of a kind.
pub fn readable(kind: &Kind) -> &'static str {
    if kind.same_objects(&kinds::SECRET) { "metadata" } else { "" }
}

/// One for each evaluation, and `None` for one that is not known. The error names what is missing.
pub fn find(kind: &Value, reference: &Value, request: &Request) -> Result<Vec<Option<Value>>, String> {
    let Request { object, cluster, .. } = *request;
    let Some(version) = kind["apiVersion"].as_str() else { return Ok(vec![None]) };
    let kind = Kind::new(version, text(&kind["kind"]));
    let served = match cluster.served_kinds.find(&kind) {
        Some(served) if reference.is_object() => served,
        None if !cluster.served_kinds.stale.iter().any(|silent| silent == version) => {
            return Err(format!("parameters of the kind {kind}, which the cluster does not have"));
        }
        _ => return Ok(vec![None]),
    };
    let namespace = reference["namespace"].as_str().unwrap_or(if served.info.namespaced {
        object.namespace()
    } else {
        ""
    });
    if served.info.namespaced && namespace.is_empty() {
        return Err(format!("a {} in the object's own namespace, and this one has none", kind.name()));
    }
    let name = reference["name"].as_str();
    let query = Query::new(&kind, name.map_or(Scope::All, |name| Scope::names([name])), Look::Live);
    let Ok(all) = cluster.view.list(&query.within(namespace).reading(&Fields::of(&[readable(&kind)]))) else {
        return Ok(vec![None]);
    };
    let found = Vec::from_iter(
        all.iter().filter(|found| selects(&reference["selector"], found)).map(|found| Some(found.value())),
    );
    match Reference::new(&kind, namespace, name.unwrap_or_default()).seen_from("") {
        _ if !found.is_empty() || reference["parameterNotFoundAction"] == "Allow" => Ok(found),
        missing if name.is_some() => Err(format!("the parameter {missing}, which is gone")),
        missing => Err(format!("parameters by their labels, and no {missing} has those")),
    }
}
