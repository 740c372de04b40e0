//! What must be true once nothing moves any more. Each check returns the first promise that is broken.

use serde_json::Value;
use unmoor_api::names::*;

use super::jobs::is_ending;
use super::ledger::{Grace, Stake};
use super::writes::claim_with_data_of;
use crate::cluster::{Server, State, Stored, items, place_of, text};
use crate::names::*;

fn trash_mark(volume: &Stored) -> Value {
    serde_json::from_str(volume.annotation(TRASH_ANNOTATION).unwrap_or_default()).unwrap_or_default()
}

fn is_behind(workflow: &Stored) -> bool {
    workflow.status()["state"] != workflow.spec()["desiredState"] || workflow.status()["ready"] != true
}

/// While blockers stand.
pub fn silence(server: &Server) -> Option<String> {
    let state = &server.state;
    let is_silent = |object: &Stored| {
        let is_held = |name: &str| object.terminating && object.has_finalizer(name);
        let says_why = items(&object.status()["blockers"]).any(|it| !text(&it["message"]).is_empty());
        match &*object.kind {
            LOCAL_VOLUME => (is_held(VOLUME_FINALIZER) || is_held(DEVICE_FINALIZER)) && !says_why,
            FILE_SYSTEM => is_held(FILE_SYSTEM_FINALIZER) && !says_why,
            PERSISTENT => is_held(PERSISTENT_FINALIZER) && !says_why,
            MOVEMENT => is_held(MOVEMENT_FINALIZER) && !says_why,
            WORKFLOW => {
                (is_held(WORKFLOW_FINALIZER) || (!object.terminating && is_behind(object))) && !says_why
            }
            RECORD => object.spec()["startedAt"].is_string() && object.phase() != "Done" && !says_why,
            CLAIM => {
                is_held(TRASH_FINALIZER)
                    && object.finalizers().count() == 1
                    && object.annotation(WAITING_ANNOTATION).is_none()
            }
            _ => false,
        }
    };
    let silent = state.iter().find(|object| is_silent(object));
    silent
        .map(|object| format!("Never silent: {object} waits, and does not say why"))
        .or_else(|| open_door(state))
        .or_else(|| rash_order(state))
}

/// An order that an agent would follow on its return, although a claim has the data.
fn rash_order(state: &State) -> Option<String> {
    let is_ordered = |it: &Stored| {
        it.has_finalizer(DEVICE_FINALIZER)
            && it.annotation(RELEASE_ANNOTATION).is_some_and(|order| order.starts_with("reclaim:"))
    };
    let claim = state
        .all(LOCAL_VOLUME)
        .filter(|it| is_ordered(it))
        .find_map(|local| claim_with_data_of(state, local))?;
    Some(format!("Never in use: the order to erase the data of {claim} stands"))
}

/// A delete that would take a protected claim's data, and is not refused.
fn open_door(state: &State) -> Option<String> {
    let protected = state
        .all(CLAIM)
        .filter(|it| !it.terminating && it.phase() == "Bound" && it.annotation(PROTECT_ANNOTATION).is_some());
    protected.into_iter().find_map(|claim| {
        let volume = state.named_by(claim).filter(|volume| volume.claim_uid() == claim.uid);
        let local = volume.and_then(|volume| state.get(LOCAL_VOLUME, &volume.name));
        let mut doors = [state.get(NAMESPACE, claim.namespace()), volume, local].into_iter().flatten();
        let open = doors.find(|door| !door.terminating && door.annotation(BLOCKED_ANNOTATION).is_none())?;
        Some(format!("Never the wrong one: {claim} is protected, and {open} is not"))
    })
}

/// Once the blockers have cleared.
pub fn unfinished(server: &Server) -> Option<String> {
    let state = &server.state;
    let is_stuck = |object: &Stored| match &*object.kind {
        // Kubernetes may hold it for as long as it likes, and unmoor while its LocalVolume exists.
        VOLUME => {
            object.terminating
                && object.has_finalizer(VOLUME_FINALIZER)
                && state.get(LOCAL_VOLUME, &object.name).is_none()
        }
        LOCAL_VOLUME | PERSISTENT | FILE_SYSTEM | WORKFLOW | NAMESPACE
            if object.terminating && has_a_user(state, object) =>
        {
            false
        }
        _ if object.terminating => true,
        WORKFLOW => is_ending(object) && is_behind(object) && !has_a_user(state, object),
        RECORD => object.spec()["startedAt"].is_string() && object.phase() != "Done",
        _ => false,
    };
    let stuck = state.iter().find(|object| is_stuck(object))?;
    Some(format!("Always finishes: {stuck} is stuck: {}", stuck.status()["blockers"]))
}

/// Whether something that nobody has deleted may rightly hold it.
fn has_a_user(state: &State, object: &Stored) -> bool {
    match &*object.kind {
        LOCAL_VOLUME => state.get(VOLUME, &object.name).is_some_and(|volume| {
            let reference = &volume.spec()["claimRef"];
            let claim = state.find(CLAIM, text(&reference["namespace"]), text(&reference["name"]));
            claim.is_some_and(|claim| !claim.terminating) || trash_mark(volume)["reclaimPolicy"] == "Delete"
        }),
        FILE_SYSTEM => state.all(PERSISTENT).any(|it| !it.terminating && it.spec()["folder"].is_object()),
        _ => false,
    }
}

/// Once every trash's time is up.
pub fn leak(server: &Server) -> Option<String> {
    let Server { state, disks, ledger, .. } = server;
    let blank = Stake::default();
    let is_leaked = |place: &str| {
        let stake = ledger.stakes.get(place).unwrap_or(&blank);
        match state.all(VOLUME).find(|volume| place_of(volume) == Some(place)) {
            Some(volume) => is_overdue(state, volume, stake),
            None => !stake.disowned && !is_named(server, place),
        }
    };
    let place = disks.places.keys().find(|place| is_leaked(place));
    let stray = || state.iter().find(|object| is_stray(state, object)).map(ToString::to_string);
    let mount = || disks.mounts.iter().find(|it| state.by_uid(it.user.trim_end_matches("-copy")).is_none());
    let left = place.cloned().or_else(stray).or_else(|| Some(format!("the mount of {}", mount()?.user)));
    left.map(|left| format!("Nothing left: {left} is still there"))
}

fn is_overdue(state: &State, volume: &Stored, stake: &Stake) -> bool {
    let mark = trash_mark(volume);
    let is_held = [KEEP_ANNOTATION, PROTECT_ANNOTATION].iter().any(|key| volume.annotation(key).is_some())
        || state.all(CLAIM).any(|claim| claim.spec()["volumeName"] == volume.name);
    let should_go = !stake.retained && !stake.may_stay && stake.grace <= Grace::TrashTime;
    let says_it_goes =
        mark["reclaimPolicy"] == "Delete" && mark["deleteAfter"].is_string() && mark["noExpiry"].is_null();
    let has_provisioner = volume.annotation("pv.kubernetes.io/provisioned-by").is_some();
    volume.phase() == "Released"
        && has_provisioner
        && !is_held
        && (should_go || says_it_goes || !volume.is_retained())
}

/// Whether a person could find storage that has no PersistentVolume.
fn is_named(server: &Server, place: &str) -> bool {
    let Server { state, ledger, .. } = server;
    let is_its =
        |volume: &Stored| [Some(&*volume.uid), volume.annotation(DATA_ANNOTATION)].contains(&Some(place));
    let mut kept = state.all(STORAGE_NODE).flat_map(|node| items(&node.status()["kept"]));
    // A folder that is kept is named only in an Event.
    let is_a_kept_folder = ledger.stakes.get(place).is_some_and(|stake| stake.may_stay);
    state.all(LOCAL_VOLUME).any(|volume| is_its(volume))
        || kept.any(|left| left["uuid"] == place && left["reason"] == "Retained")
        || state.all(PERSISTENT).any(|storage| storage.spec()["volumeName"] == place)
        || is_a_kept_folder
}

/// What unmoor made, and whose reason has gone.
fn is_stray(state: &State, object: &Stored) -> bool {
    let is_over = |uid: &Value| state.by_uid(text(uid)).is_none_or(|it| it.kind == WORKFLOW && is_ending(it));
    let spec = object.spec();
    let lacks_file_system =
        object.label(FILE_SYSTEM_LABEL).is_some_and(|name| state.get(FILE_SYSTEM, name).is_none());
    let is_protected = || state.iter().any(|it| it.annotation(PROTECT_ANNOTATION).is_some());
    (object.annotation(BLOCKED_ANNOTATION).is_some() && !is_protected())
        || match &*object.kind {
            LOCAL_VOLUME => spec["holder"].is_object() && is_over(&spec["holder"]["uid"]),
            PERSISTENT => spec["owner"].is_object() && is_over(&spec["owner"]["uid"]),
            MOVEMENT => {
                spec["folder"].is_object() || object.parent_uid().is_some_and(|uid| is_over(&uid.into()))
            }
            CLAIM | VOLUME => lacks_file_system,
            REQUEST => true,
            _ => false,
        }
}
