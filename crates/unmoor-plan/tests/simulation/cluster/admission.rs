//! What admission refuses. It knows the marks as annotations only, and no temporary claims.

use serde_json::Value;
use unmoor_api::names::*;

use super::{Propagation, Refusal, Server, Stored, items, text};
use crate::names::*;

fn refuse_if(holds: bool) -> Result<(), Refusal> {
    if holds { Err(Refusal::Forbidden) } else { Ok(()) }
}

fn mark<'a>(json: &'a Value, key: &str) -> Option<&'a str> {
    json["metadata"]["annotations"][key].as_str()
}

fn is_on(json: &Value, key: &str) -> bool {
    mark(json, key).is_some_and(|value| value != "false")
}

fn asks_for_time(json: &Value) -> bool {
    mark(json, DELETE_AFTER_ANNOTATION).is_some_and(|time| time != "0s")
}

pub fn of_create(server: &Server, kind: &str, namespace: &str) -> Result<(), Refusal> {
    let home =
        (server.has_admission && !namespace.is_empty()).then(|| server.state.get(NAMESPACE, namespace));
    let definition = (kind == OWNER).then(|| server.state.get(DEFINITION, DEFINITION_NAME));
    home.into_iter()
        .chain(definition)
        .try_for_each(|found| refuse_if(found.ok_or(Refusal::NotFound)?.terminating))
}

pub fn of_update(server: &Server, old: &Stored, new: &Value) -> Result<(), Refusal> {
    refuse_if(
        server.has_admission
            && match &*old.kind {
                CLAIM => {
                    let stays_covered =
                        items(&new["metadata"]["finalizers"]).any(|name| name == TRASH_FINALIZER);
                    old.terminating
                        && old.has_finalizer(TRASH_FINALIZER)
                        && !stays_covered
                        && !may_go_uncovered(old, new)
                }
                VOLUME => is_tampering(old, new),
                _ => false,
            },
    )
}

pub fn of_delete(server: &Server, object: &Stored, propagation: Propagation) -> Result<(), Refusal> {
    if !server.has_admission {
        return Ok(());
    }
    let is_ours = |name: &str| name.starts_with(GROUP);
    let heeded = [CLAIM, VOLUME, NAMESPACE, DEFINITION].contains(&&*object.kind)
        || is_ours(text(&object.json["apiVersion"]))
        || object.finalizers().any(is_ours);
    let says = |key: &str| heeded && object.annotation(key).is_some();
    refuse_if(match propagation {
        Propagation::Orphan => {
            object.has_finalizer(TEARDOWN_FINALIZER) && !is_on(&object.json, KEEP_ANNOTATION)
        }
        Propagation::Foreground => says(ORDERED_ANNOTATION),
        Propagation::Background => false,
    })?;
    if object.terminating {
        return Ok(());
    }
    let stands_alone = [STATEFUL_SET, OWNER].contains(&&*object.kind) && object.parent_uid().is_none();
    let is_protected = is_on(&object.json, PROTECT_ANNOTATION) && (heeded || stands_alone);
    let is_being_restored = object.annotation(RESTORED_ANNOTATION).is_some()
        && object.kind == CLAIM
        && object.phase() == "Pending";
    refuse_if((is_protected || says(BLOCKED_ANNOTATION)) && !is_being_restored)?;
    let has_trash = || server.state.class_of(object).is_some_and(|class| asks_for_time(&class.json));
    refuse_if(match (&*object.kind, object.phase()) {
        (CLAIM, "Bound") => {
            let inherits =
                object.annotation(PROTECT_ANNOTATION).is_none() && object.label(FILE_SYSTEM_LABEL).is_none();
            let home = server.state.get(NAMESPACE, object.namespace());
            let needs_cover =
                is_on(&object.json, KEEP_ANNOTATION) || asks_for_time(&object.json) || has_trash();
            (inherits && home.is_some_and(|home| is_on(&home.json, PROTECT_ANNOTATION)))
                || (needs_cover
                    && !object.has_finalizer(TRASH_FINALIZER)
                    && !may_go_uncovered(object, &object.json))
        }
        (VOLUME, phase) => is_held(object) || (phase == "Bound" && !object.is_retained() && has_trash()),
        _ => false,
    })
}

fn may_go_uncovered(old: &Stored, new: &Value) -> bool {
    let is_kept = is_on(new, KEEP_ANNOTATION) || mark(new, COVER_ANNOTATION) == Some(COVER_KEPT);
    old.phase() != "Bound"
        || mark(new, LET_GO_ANNOTATION) == Some(&old.uid)
        || (mark(new, DELETE_AFTER_ANNOTATION) == Some("0s") && !is_kept)
}

fn is_held(volume: &Stored) -> bool {
    let mark = volume.annotation(TRASH_ANNOTATION).unwrap_or_default();
    volume.is_retained() && mark.contains(&volume.uid) && mark.contains(r#""reclaimPolicy":"Delete""#)
}

fn is_tampering(old: &Stored, new: &Value) -> bool {
    let (spec, purged) = (&new["spec"], old.annotation(PURGED_ANNOTATION));
    if purged.is_some() && !old.is_retained() && text(&spec["claimRef"]["uid"]) != old.claim_uid() {
        return true;
    }
    let has = |field: &str| old.annotation(TRASH_ANNOTATION).is_some_and(|mark| mark.contains(field));
    let is_unclaimed = old.phase() != "Bound" || (has(r#""claimDeleted":true"#) && !has(r#""restoredTo":"#));
    let is_purge = mark(new, PURGED_ANNOTATION).is_some_and(|time| Some(time) != purged);
    let erases = is_unclaimed && spec["persistentVolumeReclaimPolicy"] != "Retain" && !is_purge;
    let opens = text(&spec["claimRef"]["name"]).is_empty() && mark(new, TRASH_ANNOTATION).is_some();
    is_held(old) && (erases || opens)
}
