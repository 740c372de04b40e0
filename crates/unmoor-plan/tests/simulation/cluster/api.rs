//! What the operator can ask of the API server. Only a request's body makes a write conditional.

use std::rc::Rc;

use serde_json::Value;
use unmoor_core::{Action, Body, Kind, KindInfo, Lookup, Method, Objects, Query, Unseen, kinds};

use super::{Propagation, Server, Stored, items, text};
use crate::manifests::{DEFINITION, DEFINITION_NAME, OWNER, is_namespaced};

/// 404 or 409.
pub struct Outdated;

pub fn availability(server: &Server, kind: &str) -> Lookup<()> {
    if kind == "VolumeSnapshot" || (kind == OWNER && server.state.get(DEFINITION, DEFINITION_NAME).is_none())
    {
        Err(Unseen::NotServed { served_as: None })
    } else if server.forbidden == Some(kind) {
        Err(Unseen::Forbidden { verb: "list", resource: kind.to_owned() })
    } else {
        Ok(())
    }
}

pub fn discover(server: &Server, kind: &Kind) -> Lookup<KindInfo> {
    if let Err(cause @ Unseen::NotServed { .. }) = availability(server, kind.name()) {
        return Err(cause);
    }
    let plural = kinds::plural(kind).map_or_else(|| kind.name().to_lowercase() + "s", String::from);
    Ok(KindInfo { plural, namespaced: is_namespaced(kind.name()) })
}

pub fn read(server: &Server, query: &Query) -> Lookup<Objects> {
    availability(server, query.kind.name())?;
    let all = server.state.all(query.kind.name()).map(|stored| stored.object(&query.fields));
    let mut found: Vec<_> = all.filter(|object| query.matches(object)).collect();
    found.sort_by(|a, b| a.id().cmp(b.id()));
    Ok(found.into())
}

/// The object in the answer, if that has one.
pub fn write(server: &mut Server, action: &Action) -> Result<Option<Rc<Stored>>, Outdated> {
    let (target, request) = (action.target(), action.request());
    let found = server.state.get(target.kind.name(), &target.name);
    let found = found.filter(|found| found.namespace() == target.namespace).cloned();
    match (request.method, request.body) {
        (Method::Create, Body::Json(object)) => server.create(object).map(Some).ok_or(Outdated),
        (Method::Delete, Body::Json(options)) => {
            let old = found.ok_or(Outdated)?;
            check_preconditions(&old, &options["preconditions"])?;
            let propagation = match text(&options["propagationPolicy"]) {
                "Foreground" => Propagation::Foreground,
                "Orphan" => Propagation::Orphan,
                _ => Propagation::Background,
            };
            Ok(server.delete(&old, propagation))
        }
        (Method::Patch, body) => {
            let old = found.ok_or(Outdated)?;
            let patched = patch(old.json.clone(), &body);
            check_preconditions(&old, &patched["metadata"])?;
            let mut json = old.json.clone();
            for part in if request.status { &["status"][..] } else { &["metadata", "spec"] } {
                json[part] = patched[part].clone();
            }
            let adds_finalizer =
                items(&json["metadata"]["finalizers"]).any(|name| !old.has_finalizer(text(name)));
            assert!(
                !(old.terminating && adds_finalizer),
                "422: {old} is terminating, and takes no finalizer"
            );
            Ok(Some(server.update(&old, json)))
        }
        _ => panic!("415: {action:?}"),
    }
}

fn check_preconditions(stored: &Stored, given: &Value) -> Result<(), Outdated> {
    let holds = |field: &&str| given[field].is_null() || given[field] == stored.meta()[field];
    ["uid", "resourceVersion"].iter().all(holds).then_some(()).ok_or(Outdated)
}

fn patch(mut json: Value, body: &Body) -> Value {
    match body {
        Body::MergePatch(patch) => merge(&mut json, patch),
        Body::JsonPatch(operations) => {
            for operation in items(operations) {
                assert!(["add", "replace"].contains(&text(&operation["op"])), "not modelled: {operation}");
                let path = text(&operation["path"]).split('/').skip(1);
                *path.fold(&mut json, |parent, field| &mut parent[field]) = operation["value"].clone();
            }
        }
        Body::Json(body) => panic!("415: {body}"),
    }
    json
}

fn merge(json: &mut Value, patch: &Value) {
    match patch.as_object() {
        Some(fields) => fields.iter().for_each(|(field, value)| merge(&mut json[field], value)),
        None => *json = patch.clone(),
    }
}
