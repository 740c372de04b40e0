//! Keeps a PersistentVolume that exists as its LocalVolume needs it.

use serde_json::json;
use unmoor_api::names::{DATA_LABEL, OWNER_UID_LABEL, VOLUME_FINALIZER, WAITING_ANNOTATION};
use unmoor_core::{Action, Object, Seen, Users, View, VolumeFacts, trash_mark};

use super::Volume;

pub fn next(volume: &Volume, published: &Object, view: &View) -> Seen<Option<Action>> {
    let Some(facts) = published.volume() else { return Ok(None) };
    let is_open_to_all = volume.has_earlier_data() && facts.claim.is_none();
    Ok(match published.terminating {
        true if is_open_to_all => Action::set_finalizer(published, VOLUME_FINALIZER, false),
        true => say_why_held(published, facts),
        false if is_open_to_all && volume.named_claim().is_none() => {
            Action::delete(Users::check_one(published, view)?)
        }
        false => reserve(volume, published, facts, is_open_to_all)
            .or_else(|| forbid_formatting(published, facts))
            .or_else(|| relabel(volume, published, facts))
            .or_else(|| Action::set_finalizer(published, VOLUME_FINALIZER, true)),
    })
}

fn say_why_held(published: &Object, facts: &VolumeFacts) -> Option<Action> {
    let waiting = format!("this goes when its data does: kubectl delete localvolume/{}", published.name());
    let is_silent = published.has_finalizer(VOLUME_FINALIZER) && facts.waiting_for.as_ref() != Some(&waiting);
    is_silent.then(|| Action::annotate(published, WAITING_ANNOTATION, waiting.as_str()))
}

/// Until a claim has the volume, its reservation follows `spec.claimRef`.
fn reserve(volume: &Volume, published: &Object, facts: &VolumeFacts, is_open_to_all: bool) -> Option<Action> {
    let is_asked_for = volume.spec.claim_ref.is_some() && volume.provisioned_for().is_none();
    let (namespace, name) = volume.named_claim().filter(|_| is_open_to_all || is_asked_for)?;
    let reference = json!({"spec": {"claimRef": {"namespace": namespace, "name": name}}});
    (facts.claim_uid().is_empty()
        && trash_mark::reservation(published).is_none()
        && facts.claim_name() != (namespace, name))
        .then(|| Action::patch(published, reference))
}

/// 0.1.0 named the file system, and that cannot be changed. But the kubelet formats nothing that has the option
/// `ro`, and since it sorts options, `mount` obeys the `rw` that follows.
fn forbid_formatting(published: &Object, facts: &VolumeFacts) -> Option<Action> {
    let is_exposed =
        facts.local.as_ref()?.may_be_formatted && !facts.mount_options.iter().any(|it| it == "ro");
    let is_read_only = facts.mount_options.iter().flat_map(|options| options.split(',')).any(|it| it == "ro");
    let options =
        facts.mount_options.iter().map(String::as_str).chain(["ro"]).chain((!is_read_only).then_some("rw"));
    is_exposed.then(|| Action::patch(published, json!({"spec": {"mountOptions": Vec::from_iter(options)}})))
}

/// The label of the owner says that this very LocalVolume has seen the volume bound.
fn relabel(volume: &Volume, published: &Object, facts: &VolumeFacts) -> Option<Action> {
    let (uid, uuid) = (&*volume.object.uid, facts.local.as_ref()?.uuid.as_str());
    let is_stale = [OWNER_UID_LABEL, DATA_LABEL].map(|key| published.label(key)) != [Some(uid), Some(uuid)];
    let labels = json!({"metadata": {"labels": {OWNER_UID_LABEL: uid, DATA_LABEL: uuid}}});
    (facts.phase == "Bound" && is_stale).then(|| Action::patch(published, labels))
}
