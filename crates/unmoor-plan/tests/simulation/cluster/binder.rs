//! The volume binder, the scheduler's choice of a node, and a CSI provisioner. A binding takes four writes.

use serde_json::json;
use unmoor_core::SELECTED_NODE;

use super::controllers::Chore;
use super::{Actor, Propagation, Server, State, Stored, place_of, text};
use crate::names::*;

const COMPLETED: &str = "pv.kubernetes.io/bind-completed";
const BY_CONTROLLER: &str = "pv.kubernetes.io/bound-by-controller";
const PROVISIONED_BY: &str = "pv.kubernetes.io/provisioned-by";
const PROVISIONER: &str = "volume.kubernetes.io/storage-provisioner";

pub fn next(server: &Server, object: &Stored) -> Option<Chore> {
    match &*object.kind {
        CLAIM => of_claim(&server.state, object),
        VOLUME => reclaim(server, object).or_else(|| of_volume(&server.state, object)),
        _ => None,
    }
}

fn in_phase(object: &Stored, phase: &str) -> Option<Chore> {
    (object.phase() != phase).then(|| Chore::Patch(json!({"status": {"phase": phase}})))
}

fn is_for(volume: &Stored, claim: &Stored) -> bool {
    let reference = &volume.spec()["claimRef"];
    reference["name"] == claim.name
        && reference["namespace"] == claim.namespace()
        && ["", &claim.uid].contains(&volume.claim_uid())
}

fn of_claim(state: &State, claim: &Stored) -> Option<Chore> {
    let is_open = |volume: &Stored| volume.spec()["claimRef"].is_null();
    if claim.annotation(COMPLETED).is_some() {
        let volume = state.named_by(claim).filter(|it| is_open(it) || it.claim_uid() == claim.uid);
        return volume.map_or_else(|| in_phase(claim, "Lost"), |volume| bind(volume, claim));
    }
    if claim.spec()["volumeName"].is_string() {
        return bind(state.named_by(claim).filter(|it| is_open(it) || is_for(it, claim))?, claim);
    }
    let volumes = || state.all(VOLUME).filter(|volume| !volume.terminating);
    let fits = |volume: &Stored| {
        is_open(volume)
            && volume.phase() == "Available"
            && volume.spec()["storageClassName"] == claim.spec()["storageClassName"]
    };
    match volumes().find(|it| is_for(it, claim)).or_else(|| volumes().find(|it| fits(it))) {
        Some(volume) => bind(volume, claim),
        None if claim.terminating => None,
        None => provision(state, claim),
    }
}

fn bind(volume: &Stored, claim: &Stored) -> Option<Chore> {
    let of_volume = |patch| Some(Chore::PatchOther(volume.uid.clone(), patch));
    if volume.claim_uid() != claim.uid {
        let reference = json!({"namespace": claim.namespace(), "name": claim.name, "uid": claim.uid});
        let marks = if is_for(volume, claim) { json!({}) } else { json!({BY_CONTROLLER: "yes"}) };
        of_volume(json!({"metadata": {"annotations": marks}, "spec": {"claimRef": reference}}))
    } else if volume.phase() != "Bound" {
        of_volume(json!({"status": {"phase": "Bound"}}))
    } else if claim.annotation(COMPLETED).is_none() {
        Some(Chore::Patch(
            json!({"metadata": {"annotations": {COMPLETED: "yes"}}, "spec": {"volumeName": volume.name}}),
        ))
    } else {
        in_phase(claim, "Bound")
    }
}

fn provision(state: &State, claim: &Stored) -> Option<Chore> {
    let (class, name) = (&state.class_of(claim)?.json, format!("pvc-{}", claim.uid));
    if class["provisioner"] != CLOUD {
        let marks = json!({PROVISIONER: class["provisioner"], SELECTED_NODE: state.all(NODE).next()?.name});
        // The scheduler chooses only a node that has room, and one whose agent is down has none.
        let has_room = state.all("CSIStorageCapacity").any(|it| {
            it.json["capacity"] != "0"
                && it.json["nodeTopology"]["matchLabels"]["kubernetes.io/hostname"] == marks[SELECTED_NODE]
        });
        let is_due = class["provisioner"] == unmoor_api::names::DRIVER
            && has_room
            && claim.annotation(SELECTED_NODE).is_none();
        return is_due.then(|| Chore::Patch(json!({"metadata": {"annotations": marks}})));
    }
    let spec = json!({
        "accessModes": ["ReadWriteOnce"],
        "capacity": {"storage": "1Gi"},
        "claimRef": {"namespace": claim.namespace(), "name": claim.name, "uid": claim.uid},
        "csi": {"driver": CLOUD, "volumeHandle": format!("disk-{}", claim.uid)},
        "persistentVolumeReclaimPolicy": class["reclaimPolicy"],
        "storageClassName": class["metadata"]["name"],
    });
    let volume = annotated(PROVISIONED_BY, CLOUD, object(VOLUME, &name, spec));
    let volume =
        if class["reclaimPolicy"] == "Delete" { held_by(PROVISIONER_FINALIZER, volume) } else { volume };
    state.get(VOLUME, &name).is_none().then_some(Chore::Provision(volume))
}

fn of_volume(state: &State, volume: &Stored) -> Option<Chore> {
    if volume.claim_uid().is_empty() {
        return in_phase(volume, "Available");
    }
    let Some(claim) = state.by_uid(volume.claim_uid()) else { return in_phase(volume, "Released") };
    match text(&claim.spec()["volumeName"]) {
        name if name.is_empty() || name == volume.name => None,
        _ if volume.annotation(PROVISIONED_BY).is_some() && !volume.is_retained() => {
            in_phase(volume, "Released")
        }
        _ if volume.annotation(BY_CONTROLLER).is_some() => Some(Chore::Patch(
            json!({"metadata": {"annotations": {BY_CONTROLLER: null}}, "spec": {"claimRef": null}}),
        )),
        _ => Some(Chore::Patch(json!({"spec": {"claimRef": {"uid": null}}}))),
    }
}

/// Like external-provisioner, it goes by the phase alone.
fn reclaim(server: &Server, volume: &Stored) -> Option<Chore> {
    volume.annotation(PROVISIONED_BY).filter(|name| *name == CLOUD)?;
    let is_held = volume.has_finalizer(PROVISIONER_FINALIZER);
    match volume.phase() {
        _ if volume.is_retained() => is_held.then_some(Chore::Finalizer(PROVISIONER_FINALIZER, false)),
        _ if volume.terminating && !is_held => None,
        "Bound" => (!is_held).then_some(Chore::Finalizer(PROVISIONER_FINALIZER, true)),
        "Released" if server.disks.places.contains_key(place_of(volume)?) => Some(Chore::Erase),
        "Released" if volume.terminating => Some(Chore::Finalizer(PROVISIONER_FINALIZER, false)),
        "Released" => Some(Chore::Delete(Actor::Kubernetes, Propagation::Background)),
        _ => None,
    }
}
