//! Keeps a volume for the next claim of its old name, which a controller may make at any moment.

use std::sync::Arc;

use jiff::SignedDuration;
use serde_json::json;
use unmoor_api::names::TRASH_ANNOTATION;
use unmoor_api::{Reservation, TrashMark};
use unmoor_core::{Action, Link, Look, Object, Plan, Query, Scope, Seen, View, kinds, trash_mark};

use super::{mark, origin};

const LASTS: SignedDuration = SignedDuration::from_hours(24);
/// With this on a volume whose claim gets another, Kubernetes clears all of its `claimRef`, and any claim can bind it.
const BOUND_BY_CONTROLLER: &str = "pv.kubernetes.io/bound-by-controller";

/// `write` sets the rest of the mark. The name stays in `claimRef`, so no claim of another name has a chance.
pub fn make(write: Action, object: &Object, mark: TrashMark, reservation: Reservation) -> Action {
    let mark = TrashMark { reservation: Some(reservation), restoring_as: None, ..mark };
    origin::noted(write, object)
        .and_annotate(TRASH_ANNOTATION, json!(mark).to_string().as_str())
        .and_annotate(BOUND_BY_CONTROLLER, None)
        .and_set_claim_uid(None)
}

/// The end of another volume's reservation for this name. With two, either could be bound.
pub fn end_rival(object: &Object, claim: &str, view: &View) -> Seen<Option<Action>> {
    let (namespace, _) = claim.split_once('/').unwrap_or_default();
    let marked =
        view.list(&Query::new(&kinds::VOLUME, Scope::linked([Link::TrashOf(namespace)]), Look::Live))?;
    let is_rival =
        |other: &&Arc<Object>| other.uid != object.uid && open(other).is_some_and(|it| it.claim == claim);
    Ok(marked.iter().find(is_rival).and_then(|other| end(other)))
}

/// A reservation that no claim has taken up yet.
pub fn open(object: &Object) -> Option<&Reservation> {
    trash_mark::reservation(object)
        .filter(|_| object.volume().is_some_and(|volume| volume.claim_uid().is_empty()))
}

/// A reservation ends with its namespace, which someone else may make again, and once its restore seems given up.
pub fn plan(object: &Object, reserved: &Reservation, view: &View) -> Seen<Plan> {
    let (namespace, name) = reserved.claim.split_once('/').unwrap_or_default();
    let stands = view.get(&kinds::NAMESPACE, "", namespace, Look::Live)?;
    let stands = stands.is_some_and(|found| *found.uid == *reserved.namespace_uid && !found.terminating);
    let is_passed_over = view.get(&kinds::CLAIM, namespace, name, Look::Live)?.is_some_and(|claim| {
        reserved.displaces.as_deref() != Some(&claim.uid)
            && claim.bound_volume().is_some_and(|it| it != object.name())
    });
    Ok(match reserved.since.checked_add(LASTS) {
        Ok(until) if stands && !is_passed_over && until > view.inputs.now => {
            Plan { wake_at: Some(until), ..Plan::default() }
        }
        _ => Plan::doing(end(object)),
    })
}

/// Someone wanted the volume back, so it no longer expires.
fn end(object: &Object) -> Option<Action> {
    let mark = trash_mark::own_mark(object)?;
    let no_expiry = Some("a restore of it was not finished".to_owned());
    let write = mark::set(object, &TrashMark { reservation: None, no_expiry, ..mark.clone() });
    Some(write.and_set_claim_uid(Some(&mark.claim.uid)))
}
