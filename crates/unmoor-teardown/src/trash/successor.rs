//! The claim that a restored volume gets, whether a restore makes it or a controller does.

use std::sync::Arc;

use serde_json::{Value, json};
use unmoor_api::names::{MOVED_ANNOTATION, RESTORED_ANNOTATION};
use unmoor_api::{RestoreOrder, SavedClaim, Size, TrashMark};
use unmoor_core::{Action, Exception, Object, Unused, View, VolumeFacts, trash_mark};

use super::mark;

/// Whether a restore of this volume has made or taken up this claim.
pub fn is_restored_from(claim: &Object, object: &Object) -> bool {
    claim.cover().restored_from.as_ref().is_some_and(|from| from.starts_with(&*object.uid))
}

/// `source` is the claim that still has the volume. The size is that of a claim `in_the_way`, for which a quota has room.
pub fn manifest(
    order: &RestoreOrder,
    object: &Object,
    volume: &VolumeFacts,
    source: Option<&Object>,
    in_the_way: Option<&Object>,
) -> Value {
    let saved = match source.zip(source.and_then(Object::claim)) {
        Some((source, claim)) => SavedClaim {
            labels: source.labels.iter().map(|(key, value)| (key.to_string(), value.to_string())).collect(),
            access_modes: claim.shape.access_modes().into_iter().map(String::from).collect(),
            storage: Size::of(claim.sizes.asked).to_string(),
            ..SavedClaim::default()
        },
        None => volume.trash.as_ref().map(|mark| mark.claim.clone()).unwrap_or_default(),
    };
    let reserved = trash_mark::reservation(object).and_then(|reserved| reserved.bytes);
    let asked = in_the_way
        .and_then(Object::claim)
        .map(|claim| claim.sizes.asked)
        .or(reserved)
        .map_or(Size::Text(saved.storage), Size::of);
    let fits = asked.bytes().is_some_and(|bytes| bytes <= volume.bytes);
    let (mut labels, mut annotations) = (saved.labels, saved.annotations);
    // By anything else a tool or an operator might take it for its own.
    if volume.claim_name() != (&order.namespace, &order.claim) {
        for entries in [&mut labels, &mut annotations] {
            entries.retain(|key, _| mark::is_safeguard(key));
        }
        annotations.insert(MOVED_ANNOTATION.to_owned(), volume.claim_id());
    }
    annotations.insert(RESTORED_ANNOTATION.to_owned(), object.uid.to_string());
    json!({
        "metadata": {"namespace": order.namespace, "name": order.claim, "labels": labels, "annotations": annotations},
        "spec": {
            "volumeName": object.name(),
            "storageClassName": volume.class,
            "volumeMode": volume.shape.volume_mode(),
            "volumeAttributesClassName": volume.shape.attributes_class,
            "accessModes": if saved.access_modes.is_empty() { json!(volume.shape.access_modes()) } else { json!(saved.access_modes) },
            "resources": {"requests": {"storage": if fits { asked } else { Size::of(volume.bytes) }}},
        },
    })
}

/// Kubernetes looks at a claim again when it changes, and otherwise only every 15 s, also after it has lost a race
/// with itself. So the claim changes with its volume, and once a second.
pub fn nudge(claim: &Object, object: &Object, view: &View) -> Option<Action> {
    let seen = format!("{}:{}:{}", object.uid, object.version, view.inputs.now.as_second());
    (claim.cover().restored_from.as_ref() != Some(&seen)).then(|| take_up(claim, object, &seen))
}

/// A claim that a controller made also gets what the old one had.
fn take_up(claim: &Object, object: &Object, restored_from: &str) -> Action {
    let saved = trash_mark::reservation(object).and(trash_mark::own_mark(object)).map(|mark| &mark.claim);
    let patch = match saved.filter(|_| !is_restored_from(claim, object)) {
        Some(saved) => json!({"metadata": {"labels": saved.labels, "annotations": saved.annotations}}),
        None => json!({}),
    };
    Action::patch(claim, patch).and_annotate(RESTORED_ANNOTATION, restored_from)
}

/// For the claim that has bound a reserved volume. From then on the restore ends like any other.
///
/// Kubernetes names the volume in the claim last. The reservation stays until [`begun`] can tell from the claim, or a
/// second run would see no restore, and swap the displaced volume back in.
pub fn adopt(object: &Object, claim: &Object) -> Option<Action> {
    match claim.bound_volume() {
        Some(other) if other != object.name() => None,
        _ if !is_restored_from(claim, object) => Some(take_up(claim, object, &object.uid)),
        None => None,
        Some(_) => Some(mark::set(object, &given_to(claim, trash_mark::own_mark(object)?))),
    }
}

pub fn given_to(claim: &Object, mark: &TrashMark) -> TrashMark {
    TrashMark {
        restored_to: Some(claim.uid.to_string()),
        restoring_as: None,
        reservation: None,
        ..mark.clone()
    }
}

/// The restores that have made these claims, whether or not they have come to their end.
pub fn begun<'a>(claims: impl Iterator<Item = &'a Arc<Object>>) -> Vec<RestoreOrder> {
    let order = |claim: &Arc<Object>| {
        let from = claim.cover().restored_from.as_deref()?;
        Some(RestoreOrder {
            volume: claim.bound_volume()?.to_owned(),
            volume_uid: from.split(':').next().map(String::from),
            namespace: claim.namespace().to_owned(),
            claim: claim.name().to_owned(),
            ..RestoreOrder::default()
        })
    };
    claims.filter(|claim| !claim.terminating).filter_map(order).collect()
}

/// The delete of a claim that a restore has made in vain.
pub fn take_back(claim: &Object, order: &RestoreOrder) -> Option<Action> {
    let from = claim.cover().restored_from.as_ref()?;
    let is_its = from.starts_with(order.volume_uid.as_deref().unwrap_or_default())
        && claim.bound_volume() == Some(&order.volume);
    let facts = claim.claim().filter(|_| is_its)?;
    Action::delete(Unused::excepted(claim, Exception::UnboundRestore))
        .filter(|_| !facts.is_bound && !facts.is_lost)
}
