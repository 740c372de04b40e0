//! Seeded requests. Each is worked out for one server, from the versions that this server has given the object.

use fastrand::Rng;
use serde_json::{Value, json};
use unmoor_api::names::*;
use unmoor_core::{Body, Method, WireRequest};

use crate::cluster::{items, text};
use crate::everything::site::{self, CLASSES, OTHER};
use crate::names::*;

pub const DYING: &str = "dying";

fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}

/// The one object of a sequence.
pub fn subject(rng: &mut Rng, name: &str) -> Value {
    let (namespace, class) =
        (pick(rng, &[HOME, HOME, HOME, HOME, HOME, OTHER, OTHER, DYING, "absent"]), pick(rng, &CLASSES[..2]));
    let mut object = match rng.u8(..8) {
        0..3 => within(namespace, claim(name, class)),
        3..6 => object(
            VOLUME,
            name,
            json!({
                "accessModes": ["ReadWriteOnce"], "capacity": {"storage": "1Gi"}, "storageClassName": class,
                "csi": {"driver": CLOUD, "volumeHandle": name}, "persistentVolumeReclaimPolicy": "Retain",
                "claimRef": {"namespace": HOME, "name": "data", "uid": "first"},
            }),
        ),
        6 => within(namespace, object(CONFIG, name, Value::Null)),
        _ => site::mover(),
    };
    object["metadata"]["name"] = name.into();
    if object["kind"] == CLAIM {
        object["spec"]["volumeName"] = "disk".into();
    }
    object
}

/// `history` has each version that the object has had, the latest last.
pub fn next(rng: &mut Rng, manifest: &Value, history: &[Value]) -> WireRequest {
    let (kind, now) = (text(&manifest["kind"]), history.last().unwrap_or(&Value::Null));
    let judged =
        if rng.u8(..6) == 0 && !history.is_empty() { &history[rng.usize(..history.len())] } else { now };
    let conditions = match rng.u8(..4) {
        0 => json!({}),
        _ if judged.is_null() => json!({}),
        _ => {
            json!({"uid": judged["metadata"]["uid"], "resourceVersion": judged["metadata"]["resourceVersion"]})
        }
    };
    let merge = |status: bool, mut patch: Value| {
        conditions
            .as_object()
            .into_iter()
            .flatten()
            .for_each(|(field, value)| patch["metadata"][field] = value.clone());
        WireRequest { method: Method::Patch, status, body: Body::MergePatch(patch) }
    };
    let replace = |part: &str, value: Value| {
        let guard =
            |(field, value)| json!({"op": "replace", "path": format!("/metadata/{field}"), "value": value});
        let steps = conditions.as_object().into_iter().flatten().map(guard);
        let steps = steps.chain([json!({"op": "add", "path": format!("/{part}"), "value": value})]);
        WireRequest {
            method: Method::Patch,
            status: part == "status",
            body: Body::JsonPatch(steps.collect()),
        }
    };
    match (rng.u8(..if now.is_null() { 1 } else { 16 }), kind) {
        (0..2, _) => {
            WireRequest { method: Method::Create, status: false, body: Body::Json(manifest.clone()) }
        }
        (2..5, _) => {
            let propagation = pick(rng, &["Background", "Background", "Background", "Foreground", "Orphan"]);
            let options = json!({"preconditions": conditions, "propagationPolicy": propagation});
            WireRequest { method: Method::Delete, status: false, body: Body::Json(options) }
        }
        (5..8, _) => merge(false, json!({"metadata": {"finalizers": finalizers(rng, now)}})),
        (8..10, CLAIM) => {
            merge(true, json!({"status": {"phase": pick(rng, &["Bound", "Bound", "Bound", "Lost"])}}))
        }
        (8, VOLUME) => merge(true, json!({"status": {"phase": pick(rng, &["Bound", "Released"])}})),
        (9..12, VOLUME) => {
            let specs = [
                json!({"persistentVolumeReclaimPolicy": "Retain"}),
                json!({"persistentVolumeReclaimPolicy": "Delete"}),
                json!({"claimRef": {"namespace": HOME, "name": "data", "uid": pick(rng, &["first", "second"])}}),
                json!({"claimRef": null}),
            ];
            let marks = if rng.bool() { mark(rng, now) } else { json!({}) };
            merge(false, json!({"metadata": {"annotations": marks}, "spec": pick(rng, &specs)}))
        }
        (8..10, MOVER) => replace("status", json!({"workers": rng.u8(..2)})),
        (10..12, MOVER) => replace("spec", json!({"image": pick(rng, &["one", "two"]), "allowRoot": false})),
        _ => merge(false, json!({"metadata": {"annotations": mark(rng, now)}})),
    }
}

fn finalizers(rng: &mut Rng, now: &Value) -> Vec<String> {
    let has = Vec::from_iter(items(&now["metadata"]["finalizers"]).map(|name| text(name).to_owned()));
    let name = pick(rng, &[TRASH_FINALIZER, TRASH_FINALIZER, TEARDOWN_FINALIZER, FOREIGN_FINALIZER]);
    match rng.u8(..3) {
        0 => Vec::new(),
        _ if has.iter().any(|other| other == name) => has.into_iter().filter(|other| other != name).collect(),
        _ => has.into_iter().chain([name.to_owned()]).collect(),
    }
}

fn mark(rng: &mut Rng, now: &Value) -> Value {
    let uid = text(&now["metadata"]["uid"]);
    let trash =
        |more: &str| format!(r#"{{"volumeUID":"{uid}","reclaimPolicy":"Delete","claimDeleted":true{more}}}"#);
    let (in_trash, restored) = (trash(""), trash(r#","restoredTo":"second""#));
    let own: &[(&str, &str)] = match text(&now["kind"]) {
        CLAIM => &[
            (DELETE_AFTER_ANNOTATION, "0s"),
            (DELETE_AFTER_ANNOTATION, "1h"),
            (COVER_ANNOTATION, COVER_KEPT),
            (LET_GO_ANNOTATION, uid),
            (RESTORED_ANNOTATION, "disk"),
        ],
        VOLUME => &[
            (TRASH_ANNOTATION, &in_trash),
            (TRASH_ANNOTATION, &in_trash),
            (TRASH_ANNOTATION, &restored),
            (PURGED_ANNOTATION, "now"),
        ],
        _ => &[],
    };
    let any = [
        (KEEP_ANNOTATION, "true"),
        (PROTECT_ANNOTATION, "audit"),
        (PROTECT_ANNOTATION, "false"),
        (BLOCKED_ANNOTATION, "why"),
        (ORDERED_ANNOTATION, "why"),
    ];
    let (key, value) = pick(rng, &[own, own, &any].concat());
    json!({key: now["metadata"]["annotations"][key].is_null().then_some(value)})
}
