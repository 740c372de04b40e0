//! The kubelet, and the controllers of StatefulSets and DaemonSets.

use std::sync::Arc;

use serde_json::{Value, json};

use super::controllers::Chore;
use super::{Actor, Propagation, Server, State, Stored, items, place_of, text};
use crate::names::*;

const DELETE: Chore = Chore::Delete(Actor::Kubernetes, Propagation::Background);

fn claims(pod: &Stored) -> impl Iterator<Item = &str> {
    items(&pod.spec()["volumes"]).filter_map(|volume| volume["persistentVolumeClaim"]["claimName"].as_str())
}

pub fn mounts(pod: &Stored, claim: &Stored) -> bool {
    pod.namespace() == claim.namespace() && claims(pod).any(|name| name == claim.name)
}

pub fn next(server: &Server, object: &Stored) -> Option<Chore> {
    let state = &server.state;
    let can_create = || state.get(NAMESPACE, object.namespace()).is_some_and(|home| !home.terminating);
    match (&*object.kind, object.terminating) {
        (POD, true) => object.has_finalizer(KUBELET_FINALIZER).then_some(Chore::Stop),
        (POD, false) if is_unwanted(state, object) => Some(DELETE),
        (POD, false) if object.phase().is_empty() => start(server, object),
        (STATEFUL_SET, false) if can_create() => fill_stateful_set(state, object),
        (DAEMON_SET, false) => fill_daemon_set(state, object),
        _ => None,
    }
}

fn is_unwanted(state: &State, pod: &Stored) -> bool {
    pod.parent_uid().and_then(|uid| state.by_uid(uid)).is_some_and(|parent| match &*parent.kind {
        STATEFUL_SET => {
            pod.name.rsplit('-').next().and_then(|it| it.parse().ok()) >= parent.spec()["replicas"].as_u64()
        }
        DAEMON_SET => pod.meta()["labels"] != parent.spec()["template"]["metadata"]["labels"],
        _ => false,
    })
}

fn start(server: &Server, pod: &Stored) -> Option<Chore> {
    let place = |name: &str| {
        let claim = server
            .state
            .find(CLAIM, pod.namespace(), name)
            .filter(|it| it.phase() == "Bound" && !it.terminating)?;
        let volume = server.state.named_by(claim).filter(|volume| volume.claim_uid() == claim.uid)?;
        let place = place_of(volume).unwrap_or_default();
        let is_there = volume.spec()["local"].is_null() || server.disks.places.get(place)?.linked;
        is_there.then(|| place.to_owned())
    };
    claims(pod).map(place).collect::<Option<_>>().map(Chore::Start)
}

fn fill_stateful_set(state: &State, set: &Stored) -> Option<Chore> {
    let missing = |ordinal: u64| {
        let name = format!("{}-{ordinal}", set.name);
        let claim_name = format!("data-{name}");
        let manifest = match state.find(CLAIM, set.namespace(), &claim_name) {
            _ if state.find(POD, set.namespace(), &name).is_some() => return None,
            Some(claim) if claim.terminating => return None,
            Some(_) => controlled_by(set, pod(&name, &claim_name)),
            None => {
                claim(&claim_name, text(&set.spec()["volumeClaimTemplates"][0]["spec"]["storageClassName"]))
            }
        };
        Some(Chore::Create(within(set.namespace(), manifest)))
    };
    (0..set.spec()["replicas"].as_u64()?).find_map(missing)
}

fn fill_daemon_set(state: &State, set: &Stored) -> Option<Chore> {
    let status = json!({"observedGeneration": set.meta()["generation"], "desiredNumberScheduled": state.all(NODE).count()});
    if *set.status() != status {
        return Some(Chore::Patch(json!({"status": status})));
    }
    let name = |node: &Arc<Stored>| format!("{}-{}", set.name, node.name);
    let node = state.all(NODE).find(|node| state.find(POD, set.namespace(), &name(node)).is_none())?;
    let template: &Value = &set.spec()["template"];
    let mut pod =
        object(POD, &name(node), json!({"nodeName": node.name, "volumes": template["spec"]["volumes"]}));
    pod["metadata"]["labels"] = template["metadata"]["labels"].clone();
    Some(Chore::Create(within(set.namespace(), controlled_by(set, held_by(KUBELET_FINALIZER, pod)))))
}
