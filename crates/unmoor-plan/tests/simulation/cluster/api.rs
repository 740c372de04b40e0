//! What a program can ask of the API server. Only a request's body makes a write conditional.

use std::sync::Arc;

use serde_json::Value;
use unmoor_core::{
    Action, Body, Kind, KindInfo, Lookup, Method, Objects, Query, Snapshot, Unseen, WireRequest, kinds,
};

use super::{Propagation, Server, State, Stored, items, text};
use crate::names::*;

/// Each is its HTTP status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    Forbidden = 403,
    NotFound = 404,
    Conflict = 409,
    Invalid = 422,
}

/// The object in the answer, if that has one.
pub type Answer = Result<Option<Arc<Stored>>, Refusal>;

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

pub fn matching(state: &State, query: &Query) -> Objects {
    let all = state.all(query.kind.name()).filter(|stored| stored.is_of(&query.kind));
    let all = all.map(|stored| stored.seen_as(&query.kind, &query.fields));
    Vec::from_iter(all.filter(|object| query.matches(object))).into()
}

impl Snapshot for Server {
    fn read(&self, query: &Query) -> Lookup<Objects> {
        availability(self, query.kind.name()).map(|()| matching(&self.state, query))
    }

    fn describe(&self, kind: &Kind) -> Lookup<KindInfo> {
        if let Err(cause @ Unseen::NotServed { .. }) = availability(self, kind.name()) {
            return Err(cause);
        }
        let plural = kinds::plural(kind).map_or_else(|| kinds::own_plural(kind), String::from);
        Ok(KindInfo { plural, namespaced: is_namespaced(kind.name()) })
    }
}

pub fn write(server: &mut Server, action: &Action) -> Answer {
    let target = action.target();
    send(server, [target.kind.name(), &target.namespace, &target.name], action.request())
}

pub fn send(server: &mut Server, [kind, namespace, name]: [&str; 3], request: WireRequest) -> Answer {
    let found = server.state.find(kind, namespace, name).cloned().ok_or(Refusal::NotFound);
    match (request.method, request.body) {
        (Method::Create, Body::Json(object)) => server.create(object).map(Some),
        (Method::Delete, Body::Json(options)) => {
            let old = found?;
            check_preconditions(&old, &options["preconditions"])?;
            // When a second delete would end the object, the real server loses the version that it was to compare.
            let would_end = options["propagationPolicy"] == "Background"
                && old.finalizers().all(|name| ["foregroundDeletion", "orphan"].contains(&name));
            if old.terminating && would_end && options["preconditions"]["resourceVersion"].is_string() {
                return Err(Refusal::Conflict);
            }
            let propagation = match text(&options["propagationPolicy"]) {
                "Foreground" => Propagation::Foreground,
                "Orphan" => Propagation::Orphan,
                _ => Propagation::Background,
            };
            server.delete(&old, propagation)
        }
        (Method::Patch, body) => {
            let old = found?;
            let mut json = patch(old.json.clone(), &body);
            check_preconditions(&old, &json["metadata"])?;
            let untouched = if request.status { &["metadata", "spec"][..] } else { &["status"] };
            untouched.iter().for_each(|part| json[part] = old.json[part].clone());
            server.update(&old, json).map(Some)
        }
        _ => panic!("415: {kind} {name}"),
    }
}

fn check_preconditions(stored: &Stored, given: &Value) -> Result<(), Refusal> {
    let holds = |field: &&str| given[field].is_null() || given[field] == stored.meta()[field];
    ["uid", "resourceVersion"].iter().all(holds).then_some(()).ok_or(Refusal::Conflict)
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

pub fn merge(json: &mut Value, patch: &Value) {
    match patch.as_object() {
        Some(fields) => fields.iter().for_each(|(field, value)| merge(&mut json[field], value)),
        None => *json = patch.clone(),
    }
}
