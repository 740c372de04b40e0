//! Plans all of an owner's records, and its finalizer.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;
use unmoor_api::names::{OWNER_UID_LABEL, TEARDOWN_FINALIZER};
use unmoor_api::{Finding, LabelOperator, Phase, Reason};
use unmoor_core::{
    Action, Cache, Fields, Kind, KindSpec, Look, Object, Owner, Plan, Planner, Query, Scope, SubjectId, View,
    effort, finding,
};

use super::facts::{AsRecord, SLICE, TEARDOWN};
use super::record::Record;
use super::record_plan::{RecordPlan, Vote};
use super::report::Report;
use super::{closing, facts, opening, presence, record, release, running, tracking};
use crate::policy;
use crate::policy::{POLICY, Policy, Program};

pub static TEARDOWN_SPEC: KindSpec = KindSpec {
    verbs: &["create", "patch", "delete"],
    blockers: Some(|record| record.record_status().map_or(&[], |status| &status.blockers)),
    ..KindSpec::new(&TEARDOWN, facts::read_record)
};

pub static SLICE_SPEC: KindSpec = KindSpec {
    verbs: &["create", "patch", "delete"],
    barrier: Some(facts::barrier),
    ..KindSpec::new(&SLICE, facts::read_slice)
};

pub static OWNER_PLANNER: Planner = Planner {
    name: "teardown",
    watches: &[],
    affected,
    plan: |id, view, ()| if let SubjectId::Owner(owner) = id { plan(owner, view) } else { Plan::finished() },
};

fn affected(changed: &Object, cache: &dyn Cache) -> Vec<SubjectId> {
    let all = |kind: &Kind| cache.table(kind).into_iter().flat_map(|table| table.iter(None));
    let governs =
        |other: &Arc<Object>| other.own::<Policy>().is_some_and(|policy| policy.owner_kind == changed.kind);
    let is_owner = changed.has_finalizer(TEARDOWN_FINALIZER) || all(&POLICY).any(governs);
    let recorded = changed.record().map(|spec| &spec.owner).or(changed.slice().map(|spec| &spec.owner));
    let mut owners = Vec::from_iter(is_owner.then(|| Owner::of(changed)));
    // The barrier is a slice of no owner.
    owners.extend(recorded.filter(|owner| !owner.uid.is_empty()).map(Owner::from));
    if let Some(policy) = changed.own::<Policy>() {
        owners.extend(all(&policy.owner_kind).map(|owner| Owner::of(owner)));
    }
    owners.into_iter().map(SubjectId::owner).collect()
}

fn plan(owner: &Owner, view: &View) -> Plan {
    let mut plan = Plan::default();
    let of_owner = |kind: &Kind, look: Look| {
        view.list(&Query::new(kind, Scope::All, look).labelled(
            OWNER_UID_LABEL,
            LabelOperator::In,
            &owner.uid,
        ))
    };
    let (Ok(policies), Ok(records), Ok(slices)) = (
        policy::governing(&owner.kind, view),
        of_owner(&TEARDOWN, Look::Cached),
        of_owner(&SLICE, Look::Cached),
    ) else {
        return plan;
    };

    let known = records
        .iter()
        .map(|record| record.name())
        .chain(slices.iter().filter_map(|s| Some(&*s.slice()?.teardown)));
    let mut names: BTreeMap<String, Option<&Arc<Object>>> =
        known.map(|name| (name.to_owned(), None)).collect();
    names.extend(policies.iter().map(|policy| (record::name(policy.name(), owner), Some(policy))));

    let mut plans: Vec<(Option<Arc<Object>>, RecordPlan)> =
        names.iter().map(|(name, policy)| plan_under(name, owner, *policy, view)).collect();

    // Receipts alone are no reason to keep watching the owner's kind.
    let governed = names.values().any(Option::is_some);
    let found = plans.iter().find_map(|(_, planned)| planned.owner.clone()).or_else(|| {
        let look = || presence::find(owner, &owner.kind, &Fields::default(), None, view).ok()?.owner;
        (governed || records.is_empty()).then(look).flatten()
    });
    let holders: Vec<Finding> = (plans.iter().filter(|(_, planned)| planned.vote == Vote::Hold))
        .filter_map(|(record, _)| record.as_ref())
        .map(|record| finding::about(Reason::TeardownPending, record, format!("also holds {owner}")))
        .collect();
    let hold = found.as_ref().filter(|_| !holders.is_empty());
    let hold = hold.and_then(|found| Action::set_finalizer(found, TEARDOWN_FINALIZER, true));
    let is_about_to_hold = hold.is_some();
    plan.actions.extend(hold);
    if let Some(found) = found.as_ref().filter(|found| found.has_finalizer(TEARDOWN_FINALIZER)) {
        let unheard = |record: &Arc<Object>| {
            plans.iter().filter_map(|(heard, _)| heard.as_ref()).all(|heard| heard.uid != record.uid)
        };
        let is_due = plans.iter().all(|(_, planned)| planned.vote == Vote::Release)
            && of_owner(&TEARDOWN, Look::Live).is_ok_and(|live| !live.iter().any(unheard));
        plan.actions.extend(release::plan(found, &plans, is_due, view));
    }
    let watched = found.as_ref().is_some_and(|found| governed || found.has_finalizer(TEARDOWN_FINALIZER));
    plan.forget = records.is_empty() && slices.is_empty() && !watched;

    // A receipt promises that the record no longer holds the owner.
    let releasing =
        holders.is_empty() && found.as_ref().is_some_and(|found| found.has_finalizer(TEARDOWN_FINALIZER));
    for (record, planned) in &mut plans {
        plan.actions.append(&mut planned.actions);
        planned.wake_at.inspect(|deadline| plan.wake_by(*deadline));
        let Some(record) = record else { continue };
        let report = planned.report.take().filter(|report| !(report.outcome.is_some() && releasing));
        if let Some(report) = &report
            && report.outcome.is_some()
        {
            plan.actions.extend(report.write(record, found.as_deref(), view).map(Action::from));
        } else if record.record_status().is_none_or(|status| status.phase != Phase::Done) {
            let refusals: Vec<Finding> = view.refusals().map(|(_, refusal)| refusal).collect();
            // The finalizer may meet a conflict, and whoever sees `Ready` may delete the owner at once.
            if is_about_to_hold && refusals.is_empty() {
                continue;
            }
            let Some(mut report) =
                report.or_else(|| (!refusals.is_empty()).then(|| Report::stalled(Vec::new())))
            else {
                continue;
            };
            report.blockers.splice(..0, refusals);
            if planned.vote == Vote::Release && !report.tracking {
                report.blockers.extend(holders.iter().cloned());
            }
            plan.status.extend(report.write(record, found.as_deref(), view));
        }
    }
    plan
}

/// The record of this name if there is one, and what is to be done about it.
fn plan_under(
    name: &str,
    owner: &Owner,
    policy: Option<&Arc<Object>>,
    view: &View,
) -> (Option<Arc<Object>>, RecordPlan) {
    let get = |look: Look| view.get(&TEARDOWN, "", name, look);
    let open = || {
        policy.inspect(|policy| effort::work_for(policy.name()));
        opening::plan(name, owner, policy, view)
    };
    // A policy that wants nothing of this owner costs no request. A release looks for records once more.
    match matches!(get(Look::Cached), Ok(None)).then(open) {
        Some(idle) if idle.vote == Vote::Release && idle.actions.is_empty() => (None, idle),
        opened => match get(Look::Live) {
            Ok(Some(record)) => (Some(record.clone()), plan_record(&record, view)),
            Ok(None) => (None, opened.unwrap_or_else(open)),
            Err(_) => (None, RecordPlan::default()),
        },
    }
}

fn plan_record(object: &Arc<Object>, view: &View) -> RecordPlan {
    let Some(spec) = object.record().filter(|_| !object.terminating) else { return RecordPlan::default() };
    effort::work_for(&spec.policy.name);
    if record::is_restored(object) {
        return closing::plan_restored(object, spec, view);
    }
    let program = match Program::compile(&spec.owner_selector, &spec.rules) {
        Ok(program) => program,
        Err(_) if spec.finished.is_some() => return closing::plan(object, spec, None, view),
        Err(error) => return RecordPlan::blocked(finding::about(Reason::InvalidPolicy, object, error)),
    };
    let record = Record { name: object.name(), spec, program: &program, view };
    if spec.finished.is_some() {
        return closing::plan(object, spec, Some(&record), view);
    }
    let planned = policy::named(&spec.policy.name, view).and_then(|policy| match spec.started_at {
        Some(_) => running::plan(object, &record, policy.as_ref()),
        None => tracking::plan(object, &record, policy.as_ref()),
    });
    planned.unwrap_or_else(|unknown| RecordPlan::blocked(*unknown))
}

/// Ends a teardown that has not finished, keeping what is left.
pub fn abandon(record: &Object, now: Timestamp) -> Option<Action> {
    let spec = record.record().filter(|spec| spec.finished.is_none())?;
    Some(record::finish(record, spec, unmoor_api::Outcome::Abandoned, now))
}
