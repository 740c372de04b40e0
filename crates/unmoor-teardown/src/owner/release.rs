//! The owner's finalizer.
//!
//! A finalizer that is gone does not show who removed it. So each teardown that may yet delete stores
//! `releasedAt` first, and gives it up again if the release is put off.

use std::sync::Arc;

use jiff::Timestamp;
use unmoor_api::names::{BLOCKED_ANNOTATION, ORDERED_ANNOTATION, TEARDOWN_FINALIZER};
use unmoor_api::{MicroTime, TeardownSpec};
use unmoor_core::{Action, Object};

use super::facts::AsRecord;
use super::record;
use super::record_plan::RecordPlan;

/// For an owner that has the finalizer. `is_due` if every record lets it go.
pub(super) fn plan(
    owner: &Object,
    plans: &[(Option<Arc<Object>>, RecordPlan)],
    is_due: bool,
    now: Timestamp,
) -> Vec<Action> {
    let outdated: Vec<_> = (plans.iter())
        .filter_map(|(record, planned)| Some((record.as_deref()?, record.as_ref()?.record()?, planned)))
        .filter(|(record, spec, _)| may_delete(record, spec) && spec.released_at.is_some() != is_due)
        .collect();
    if is_due && outdated.is_empty() {
        let release = Action::set_finalizer(owner, TEARDOWN_FINALIZER, false);
        return Vec::from_iter(release.map(|release| without_verdicts(release, owner)));
    }
    let released_at = is_due.then_some(MicroTime(now));
    (outdated.into_iter())
        // A second write to the same version could only conflict.
        .filter(|(record, _, planned)| planned.actions.iter().all(|other| other.target().uid != *record.uid))
        .map(|(record, spec, _)| {
            Action::set_spec(record, &TeardownSpec { released_at: released_at.clone(), ..spec.clone() })
        })
        .collect()
}

fn may_delete(record: &Object, spec: &TeardownSpec) -> bool {
    spec.started_at.is_some()
        && spec.finished.is_none()
        && spec.keep.is_none()
        && !record::is_restored(record)
}

/// Once an owner is released, the operator may lose the right to tidy it.
fn without_verdicts(release: Action, owner: &Object) -> Action {
    let marks = owner.marks();
    if marks.blocked.is_none() && marks.ordered.is_none() {
        return release;
    }
    release.and_annotate(BLOCKED_ANNOTATION, None).and_annotate(ORDERED_ANNOTATION, None)
}
