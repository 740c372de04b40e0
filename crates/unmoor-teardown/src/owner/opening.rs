//! Makes a record: first its slices, then the record, so that a record never lacks what was there.

use std::sync::Arc;

use serde_json::json;
use unmoor_api::names::{OWNER_UID_LABEL, POLICY_FINALIZER, POLICY_LABEL, TEARDOWN_FINALIZER};
use unmoor_api::{Definition, KnownKind, MicroTime, Mode, Outcome, OwnerRef, PolicyRef, TeardownSpec, Time};
use unmoor_core::{Action, Kind, Look, Object, Owner, Seen, View};

use super::facts::TEARDOWN;
use super::record::Record;
use super::record_plan::{RecordPlan, Vote};
use super::survey::Surveys;
use super::{presence, record, report, slices};
use crate::policy::{Policy, Program};

pub(super) fn plan(name: &str, owner: &Owner, policy: Option<&Arc<Object>>, view: &View) -> RecordPlan {
    let wanted = policy.filter(|policy| !policy.terminating).map(|policy| open(name, owner, policy, view));
    match (wanted, record::slices(name, view, Look::Cached)) {
        (Some(Ok(Some(planned))), _) => planned,
        (Some(Err(_)), _) | (_, Err(_)) => RecordPlan::default(),
        (_, Ok(leftovers)) => RecordPlan {
            vote: Vote::Release,
            ..RecordPlan::only(leftovers.iter().filter_map(|slice| Action::discard(slice)))
        },
    }
}

/// `None` if the policy does not govern this owner.
fn open(name: &str, owner: &Owner, object: &Object, view: &View) -> Seen<Option<RecordPlan>> {
    let Some(policy) = object.own::<Policy>() else { return Ok(None) };
    let Some((program, known_kinds)) = policy.in_force(object, view)? else { return Ok(None) };
    let found = presence::find(owner, &policy.owner_kind, &program.watched_owner_fields, None, view)?.owner;
    // Too late to ask for consent, but blockers must go on holding an owner whose record was lost.
    let still_held =
        |found: &Object| found.has_finalizer(TEARDOWN_FINALIZER) && policy.spec.rules.mode == Mode::Enforce;
    let Some(found) = found
        .filter(|found| presence::is_readable(found, program) && (!found.terminating || still_held(found)))
    else {
        return Ok(None);
    };
    let governs = program.owner.governs(&found, view);
    if governs == Ok(false) {
        return Ok(None);
    }
    if !object.has_finalizer(POLICY_FINALIZER) {
        return Ok(Some(RecordPlan::default()));
    }
    let spec = TeardownSpec {
        owner_in_doubt: governs.is_err(),
        ..first_spec(&found, object, policy, (program, known_kinds), view)?
    };
    let record = Record { name, spec: &spec, program, view };
    let surveys = Surveys::take(&record, true, Look::Cached);
    // Only the first slices come first, or a stream of new objects could put the record off for ever.
    let mut actions = if surveys.slices.is_empty() {
        slices::edits(&record, &surveys, slices::Pruning::None)
    } else {
        vec![]
    };
    if actions.is_empty() {
        let labels = json!({OWNER_UID_LABEL: owner.uid, POLICY_LABEL: object.name()});
        actions.push(Action::create(&TEARDOWN, name, labels, &spec));
    }
    // There is no status yet in which a refusal could be shown.
    let unprotected = report::unprotected(&found, object.name(), view);
    let actions = actions.into_iter().map(|action| action.on_failure(unprotected.clone()));
    Ok(Some(RecordPlan { owner: Some(found.clone()), ..RecordPlan::only(actions) }))
}

/// The record of the owner `found` under the policy `object`.
pub(super) fn first_spec(
    found: &Object,
    object: &Object,
    policy: &Policy,
    (program, known_kinds): (&Program, Vec<KnownKind>),
    view: &View,
) -> Seen<TeardownSpec> {
    Ok(TeardownSpec {
        uid: None,
        policy: policy_ref(object),
        owner: OwnerRef {
            api_version: found.kind.api_version().to_owned(),
            kind: found.kind.name().to_owned(),
            namespace: found.namespace().to_owned(),
            name: found.name().to_owned(),
            uid: found.uid.to_string(),
            created_at: found.created.map(Time),
        },
        owner_selector: policy.spec.owner.clone(),
        owner_in_doubt: false,
        owner_fields: program.owner_fields.project(&found.value()).into(),
        owner_definition: definition(&found.kind, view)?,
        kinds: known_kinds,
        rules: policy.spec.rules.clone(),
        repairs: Vec::new(),
        tracked_since: MicroTime(view.inputs.now),
        keep: if found.terminating {
            Some(Outcome::NoRecord)
        } else {
            found.keeps_all().then_some(Outcome::OwnerKept)
        },
        started_at: None,
        released_at: None,
        owner_gone_at: None,
        opened_stages: 0,
        finished: None,
    })
}

fn policy_ref(policy: &Object) -> PolicyRef {
    PolicyRef { name: policy.name().to_owned(), uid: policy.uid.to_string(), generation: policy.generation }
}

/// Gives a record that is still tracking the policy's present rules.
pub(super) fn adopt(spec: &mut TeardownSpec, object: &Object, policy: &Policy, mut kinds: Vec<KnownKind>) {
    // Discovery outlasts a deleted definition by a moment, and the name is needed for just that case.
    for kind in kinds.iter_mut().filter(|kind| kind.definition.is_none()) {
        let earlier =
            spec.kinds.iter().find(|old| old.api_version == kind.api_version && old.kind == kind.kind);
        kind.definition = earlier.and_then(|old| old.definition.clone());
    }
    spec.policy = policy_ref(object);
    spec.owner.api_version = policy.spec.owner.api_version.clone();
    spec.owner_selector = policy.spec.owner.clone();
    spec.rules = policy.spec.rules.clone();
    spec.kinds = kinds;
}

fn definition(kind: &Kind, view: &View) -> Seen<Option<Definition>> {
    if !kind.group().contains('.') {
        return Ok(None);
    }
    let found = view.definition(&view.describe(kind)?.resource(kind), Look::Live)?;
    Ok(found.map(|found| Definition { name: found.name().to_owned(), uid: found.uid.to_string() }))
}
