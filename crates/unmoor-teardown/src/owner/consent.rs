//! Whether an owner's deletion is consent to delete what it has. Each check gives the cause if it is not.

use std::sync::Arc;

use unmoor_api::names::TEARDOWN_FINALIZER;
use unmoor_api::{Outcome, Reason, TeardownSpec};
use unmoor_core::{Object, Seen, View, finding};

use super::presence;
use super::record::Record;
use crate::policy;
use crate::policy::{Policy, Program};

/// What the owner says itself, under any policy.
pub fn withheld(owner: &Object) -> Option<Outcome> {
    let orphaned = owner.terminating && owner.has_finalizer("orphan");
    owner.keeps_all().then_some(Outcome::OwnerKept).or(orphaned.then_some(Outcome::Orphaned))
}

/// `owner` is `None` once it has gone.
pub fn unreleased(spec: &TeardownSpec, owner: Option<&Object>) -> Option<Outcome> {
    let is_loose = owner.is_none_or(|owner| owner.terminating && !owner.has_finalizer(TEARDOWN_FINALIZER));
    (is_loose && spec.released_at.is_none()).then_some(Outcome::NotReleased)
}

pub fn unconfirmed(program: &Program, owner: &Object) -> Seen<Option<Outcome>> {
    let Some(condition) = &program.delete_if else { return Ok(None) };
    let value = owner.value();
    let holds = condition.holds(&value, &value).map_err(|error| {
        finding::about(Reason::ExpressionFailed, owner, format!("spec.deleteIf: {error}"))
    })?;
    Ok((!holds).then_some(Outcome::NotConfirmed))
}

/// For a teardown that has begun. Consent can be taken back for as long as the owner exists.
pub fn review(record: &Record, owner: Option<&Arc<Object>>) -> Seen<Option<Outcome>> {
    let Record { spec, program, view, .. } = record;
    if spec.keep.is_some() {
        return Ok(spec.keep);
    }
    let last = owner.cloned().or_else(|| presence::last_seen(&spec.owner.uid, view));
    let as_recorded = (last.as_deref())
        .filter(|last| owner.is_some() || presence::is_readable(last, program))
        .map_or(Ok(None), |last| unmet(program, last, view));
    let refusal = (last.as_deref().and_then(withheld))
        .or(as_recorded.clone().unwrap_or_default())
        .or(unreleased(spec, owner.map(Arc::as_ref)));
    if refusal.is_some() || owner.is_none() {
        return Ok(refusal);
    }
    // A policy that has since been narrowed must spare the owners that are held already.
    let policy = policy::named(&spec.policy.name, view)?;
    let edited = (policy.as_ref())
        .filter(|policy| *policy.uid != spec.policy.uid || policy.generation > spec.policy.generation)
        .and_then(|policy| policy.own::<Policy>()?.program.as_ref().ok())
        .filter(|edited| edited.owner.kind.same_objects(&program.owner.kind));
    let Some(edited) = edited else { return as_recorded };
    let found =
        presence::find(&record.owner(), &edited.owner.kind, &edited.watched_owner_fields, None, view)?;
    found.owner.map_or(Ok(unreleased(spec, None)), |owner| unmet(edited, &owner, view))
}

fn unmet(program: &Program, owner: &Object, view: &View) -> Seen<Option<Outcome>> {
    if program.owner.governs(owner, view)? {
        unconfirmed(program, owner)
    } else {
        Ok(Some(Outcome::NoLongerMatches))
    }
}
