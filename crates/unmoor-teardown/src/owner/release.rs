//! The owner's finalizer.
//!
//! A finalizer that is gone does not show who removed it. So each teardown that may yet delete stores
//! `releasedAt` first, and gives it up again if the release is put off.
//!
//! A patch that removes the finalizer may be on its way by then. So before a `releasedAt` is given up, the owner is
//! marked with it. The mark makes that patch conflict, and only a later `releasedAt` allows another.

use std::sync::Arc;

use jiff::SignedDuration;
use unmoor_api::names::{BLOCKED_ANNOTATION, ORDERED_ANNOTATION, PUT_OFF_ANNOTATION, TEARDOWN_FINALIZER};
use unmoor_api::{MicroTime, TeardownSpec};
use unmoor_core::{Action, Object, View};

use super::facts::AsRecord;
use super::record;
use super::record_plan::RecordPlan;

/// The least by which two stored times differ.
const TICK: SignedDuration = SignedDuration::from_micros(1);

/// For an owner that has the finalizer. `is_due` if every record lets it go.
pub(super) fn plan(
    owner: &Object,
    plans: &[(Option<Arc<Object>>, RecordPlan)],
    is_due: bool,
    view: &View,
) -> Vec<Action> {
    let valid_from = owner.marks().put_off.and_then(|time| time.checked_add(TICK).ok());
    let valid_release = |spec: &TeardownSpec| {
        spec.released_at.as_ref().map(|time| time.0).filter(|time| Some(*time) >= valid_from)
    };
    let is_outdated =
        |spec: &TeardownSpec| if is_due { valid_release(spec).is_none() } else { spec.released_at.is_some() };
    let outdated: Vec<_> = (plans.iter())
        .filter_map(|(record, planned)| Some((record.as_deref()?, record.as_ref()?.record()?, planned)))
        .filter(|(record, spec, _)| may_delete(record, spec) && is_outdated(spec))
        .collect();
    if is_due && outdated.is_empty() {
        let release = Action::set_finalizer(owner, TEARDOWN_FINALIZER, false);
        return Vec::from_iter(release.map(|release| without_notes(release, owner)));
    }
    let to_void = outdated.iter().filter_map(|(_, spec, _)| valid_release(spec)).max();
    let mark = to_void.map(|time| Action::annotate(owner, PUT_OFF_ANNOTATION, time.to_string().as_str()));
    // If the owner cannot be marked, a release that stayed stored would turn a later strip into consent.
    if mark.as_ref().is_some_and(|mark| !mark.has_failed(view)) {
        return Vec::from_iter(mark);
    }
    let now = view.inputs.now;
    let released_at = is_due.then(|| MicroTime(valid_from.map_or(now, |from| from.max(now))));
    (outdated.into_iter())
        // A second write to the same version could only conflict.
        .filter(|(record, _, planned)| planned.actions.iter().all(|other| other.target().uid != *record.uid))
        .map(|(record, spec, _)| {
            Action::set_spec(record, &TeardownSpec { released_at: released_at.clone(), ..spec.clone() })
        })
        .chain(mark)
        .collect()
}

fn may_delete(record: &Object, spec: &TeardownSpec) -> bool {
    spec.started_at.is_some()
        && spec.finished.is_none()
        && spec.keep.is_none()
        && !record::is_restored(record)
}

/// Once an owner is released, the operator may lose the right to tidy it.
fn without_notes(release: Action, owner: &Object) -> Action {
    let marks = owner.marks();
    let notes = [
        (BLOCKED_ANNOTATION, marks.blocked.is_some()),
        (ORDERED_ANNOTATION, marks.ordered.is_some()),
        (PUT_OFF_ANNOTATION, marks.put_off.is_some()),
    ];
    let present = notes.into_iter().filter(|(_, is_present)| *is_present);
    present.fold(release, |release, (key, _)| release.and_annotate(key, None))
}
