//! Kubernetes' own controllers, one write at a time.

use std::rc::Rc;

use fastrand::Rng;

use super::{Actor, Propagation, Server, State, Stored, text};
use crate::manifests::*;

pub enum Chore {
    Delete(Actor, Propagation),
    DropFinalizer(&'static str),
    Disown,
    Provision,
    Bind,
}

pub fn pending(state: &State) -> Vec<(Rc<Stored>, Chore)> {
    let chore = |object: &Stored| collect_garbage(state, object).or_else(|| look_after(state, object));
    state.iter().filter_map(|object| Some((object.clone(), chore(object)?))).collect()
}

fn collect_garbage(state: &State, object: &Stored) -> Option<Chore> {
    let delete = |propagation| (!object.terminating).then_some(Chore::Delete(Actor::Kubernetes, propagation));
    let as_dependent = object.parent_uid().and_then(|uid| match state.by_uid(uid) {
        None => delete(Propagation::Background),
        Some(parent) if parent.has_finalizer("orphan") => Some(Chore::Disown),
        Some(parent) if parent.has_finalizer("foregroundDeletion") => delete(Propagation::Foreground),
        Some(_) => None,
    });
    as_dependent.or_else(|| {
        let waiting = |name: &&str| object.terminating && object.has_finalizer(name);
        let finalizer = ["orphan", "foregroundDeletion"].into_iter().find(waiting)?;
        let has_dependents = state.iter().any(|other| other.parent_uid() == Some(&object.uid));
        (!has_dependents).then_some(Chore::DropFinalizer(finalizer))
    })
}

fn look_after(state: &State, object: &Stored) -> Option<Chore> {
    let release =
        |name, free: bool| (free && object.has_finalizer(name)).then_some(Chore::DropFinalizer(name));
    match (object.kind.as_str(), object.terminating) {
        (POD, true) => release(KUBELET_FINALIZER, true),
        (CLAIM, true) => release(CLAIM_FINALIZER, !state.all(POD).any(|pod| mounts(pod, object))),
        (CLAIM, false) if object.spec()["volumeName"].is_null() => {
            Some(if volume_of(state, &object.uid).is_some() { Chore::Bind } else { Chore::Provision })
        }
        (VOLUME, false) => {
            let released = state.by_uid(text(&object.spec()["claimRef"]["uid"])).is_none();
            (released && !is_retained(object))
                .then_some(Chore::Delete(Actor::Kubernetes, Propagation::Background))
        }
        (OWNER, false) => (state.get(DEFINITION, DEFINITION_NAME)?.terminating)
            .then_some(Chore::Delete(Actor::DefinitionCleanup, Propagation::Background)),
        (DEFINITION, true) => release(CLEANUP_FINALIZER, state.all(OWNER).next().is_none()),
        _ => None,
    }
}

pub fn perform(server: &mut Server, object: &Stored, chore: &Chore, rng: &mut Rng) {
    server.actor = Actor::Kubernetes;
    match chore {
        Chore::Delete(actor, propagation) => {
            server.actor = *actor;
            server.delete(object, *propagation);
        }
        Chore::DropFinalizer(name) => server.drop_finalizer(object, name),
        Chore::Disown => server.edit(object, |json| drop(json["metadata"]["ownerReferences"].take())),
        Chore::Provision => drop(server.create(volume(object, rng.u8(..5) == 0))),
        Chore::Bind => {
            server.edit(object, |json| json["spec"]["volumeName"] = format!("pv-{}", object.uid).into())
        }
    }
}

pub fn mounts(pod: &Stored, claim: &Stored) -> bool {
    pod.namespace() == claim.namespace()
        && pod.spec()["volumes"][0]["persistentVolumeClaim"]["claimName"] == claim.name
}

pub fn volume_of<'a>(state: &'a State, claim_uid: &str) -> Option<&'a Rc<Stored>> {
    state.all(VOLUME).find(|volume| volume.spec()["claimRef"]["uid"] == claim_uid)
}

pub fn is_retained(volume: &Stored) -> bool {
    volume.spec()["persistentVolumeReclaimPolicy"] == "Retain"
}
