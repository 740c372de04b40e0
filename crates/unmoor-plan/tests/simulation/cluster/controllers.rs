//! Kubernetes' own controllers, one write at a time.

use std::sync::Arc;

use serde_json::Value;

use super::{Actor, Disk, Mount, Propagation, Server, State, Stored, api, binder, place_of, workloads};
use crate::judge::Eraser;
use crate::names::*;

#[derive(Clone, Debug, PartialEq)]
pub enum Chore {
    Delete(Actor, Propagation),
    Finalizer(&'static str, bool),
    /// A merge patch of the object, status and all.
    Patch(Value),
    /// A patch of the object with this UID.
    PatchOther(String, Value),
    Create(Value),
    /// Creates this volume and its disk.
    Provision(Value),
    Erase,
    /// Mounts these places for a pod, and makes it ready.
    Start(Vec<String>),
    Stop,
}

pub fn pending(server: &Server) -> Vec<(Arc<Stored>, Chore)> {
    let state = &server.state;
    let is_allowed = |object: &Stored, chore: &Chore| match chore {
        Chore::Delete(_, propagation) => !server.refuses_delete(object, *propagation),
        _ => true,
    };
    let leaving = Vec::from_iter(state.all(NAMESPACE).filter(|it| it.terminating).map(|it| &*it.name));
    let mut chores = Vec::new();
    for object in state.iter() {
        let empties = !object.terminating && leaving.contains(&object.namespace());
        let each = [
            empties.then_some(Chore::Delete(Actor::NamespaceCleanup, Propagation::Background)),
            collect_garbage(state, object),
            release(state, object),
            binder::next(server, object),
            workloads::next(server, object),
        ];
        chores.extend(
            each.into_iter().flatten().filter(|it| is_allowed(object, it)).map(|it| (object.clone(), it)),
        );
    }
    chores
}

fn collect_garbage(state: &State, object: &Stored) -> Option<Chore> {
    let delete = |propagation| (!object.terminating).then_some(Chore::Delete(Actor::Kubernetes, propagation));
    let as_dependent = object.parent_uid().and_then(|uid| match state.by_uid(uid) {
        None => delete(Propagation::Background),
        Some(parent) if !parent.terminating => None,
        Some(parent) if parent.has_finalizer("orphan") => {
            Some(Chore::Patch(serde_json::json!({"metadata": {"ownerReferences": null}})))
        }
        Some(parent) if parent.has_finalizer("foregroundDeletion") => delete(Propagation::Foreground),
        Some(_) => None,
    });
    as_dependent.or_else(|| {
        let waiting = |name: &&str| object.terminating && object.has_finalizer(name);
        let finalizer = ["orphan", "foregroundDeletion"].into_iter().find(waiting)?;
        let has_dependents = state.iter().any(|other| other.parent_uid() == Some(&object.uid));
        (!has_dependents).then_some(Chore::Finalizer(finalizer, false))
    })
}

/// The ends of what has a finalizer of Kubernetes' own.
fn release(state: &State, object: &Stored) -> Option<Chore> {
    let release =
        |name, free: bool| (free && object.has_finalizer(name)).then_some(Chore::Finalizer(name, false));
    match (object.kind.as_str(), object.terminating) {
        (CLAIM, true) => release(CLAIM_FINALIZER, !state.all(POD).any(|pod| workloads::mounts(pod, object))),
        (VOLUME, true) => release(BOUND_FINALIZER, object.phase() != "Bound"),
        (NAMESPACE, true) => {
            release(NAMESPACE_FINALIZER, state.iter().all(|it| it.namespace() != object.name))
        }
        (OWNER, false) => (state.get(DEFINITION, DEFINITION_NAME)?.terminating)
            .then_some(Chore::Delete(Actor::DefinitionCleanup, Propagation::Background)),
        (DEFINITION, true) => release(CLEANUP_FINALIZER, state.all(OWNER).next().is_none()),
        _ => None,
    }
}

pub fn perform(server: &mut Server, object: &Stored, chore: &Chore) {
    server.actor = Actor::Kubernetes;
    match chore {
        Chore::Delete(actor, propagation) => {
            server.actor = *actor;
            let _ = server.delete(object, *propagation);
        }
        Chore::Finalizer(name, wanted) => server.set_finalizer(object, name, *wanted),
        Chore::Patch(patch) => server.edit(object, |json| api::merge(json, patch)),
        Chore::PatchOther(uid, patch) => {
            let other = server.state.by_uid(uid).expect("chores are made afresh after each write").clone();
            server.edit(&other, |json| api::merge(json, patch));
        }
        Chore::Create(manifest) => drop(server.create(manifest.clone())),
        Chore::Provision(manifest) => {
            let volume = server.create(manifest.clone()).expect("its name is free");
            server.disks.places.extend(place_of(&volume).map(|place| (place.to_owned(), Disk::default())));
        }
        Chore::Erase => server.erase(place_of(object).unwrap_or_default(), Eraser::Provisioner),
        Chore::Start(places) => {
            let mount = |place: &String| Mount {
                place: place.clone(),
                user: object.uid.clone(),
                through: String::new(),
                name: String::new(),
            };
            server.disks.mounts.extend(places.iter().map(mount));
            let status =
                serde_json::json!({"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]});
            server.edit(object, |json| json["status"] = status);
        }
        Chore::Stop => {
            server.disks.mounts.retain(|mount| mount.user != object.uid);
            server.set_finalizer(object, KUBELET_FINALIZER, false);
        }
    }
}
