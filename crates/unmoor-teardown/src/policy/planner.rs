//! Plans a policy's status, and the finalizers on it and on its role.

use unmoor_api::names::{POLICY_FINALIZER, POLICY_LABEL, POLICY_ROLE_PREFIX, WAITING_ANNOTATION};
use unmoor_api::{Finding, LabelOperator, Phase, PolicyStatus, Reason};
use unmoor_core::finding::{self, Conditions};
use unmoor_core::{
    Action, Cache, Facts, Fields, KindSpec, Look, Object, Plan, Planner, Query, Scope, StatusWrite,
    SubjectId, View, WatchSpec, kinds,
};

use super::facts::{POLICY, Policy};
use crate::owner::facts::FINDS_COSTLY;
use crate::owner::{AsRecord, TEARDOWN};

pub static POLICY_SPEC: KindSpec = KindSpec {
    verbs: &["patch"],
    blockers: Some(|object| object.own::<Policy>().map_or(&[], |facts| &facts.status.blockers)),
    ..KindSpec::new(&POLICY, super::facts::read)
};

pub static POLICY_PLANNER: Planner = Planner {
    name: "policy",
    watches: &[WatchSpec::of(&kinds::DEFINITION), WatchSpec::of(&kinds::ROLE)],
    affected,
    plan: |id, view, ()| plan(id.name(), view),
};

fn affected(changed: &Object, _: &dyn Cache) -> Vec<SubjectId> {
    let policy = match changed.facts {
        Facts::Role { .. } if changed.has_finalizer(POLICY_FINALIZER) => {
            changed.name().strip_prefix(POLICY_ROLE_PREFIX)
        }
        _ => (changed.kind == *POLICY).then(|| changed.name()),
    };
    Vec::from_iter(policy.map(SubjectId::named))
}

fn plan(name: &str, view: &View) -> Plan {
    let mut plan = Plan::default();
    let Ok(policy) = view.get(&POLICY, "", name, Look::Live) else { return plan };
    let role = view.get(&kinds::ROLE, "", &format!("{POLICY_ROLE_PREFIX}{name}"), Look::Live);
    let live = policy.as_ref().is_some_and(|policy| !policy.terminating);
    if let Some(policy) = &policy {
        let mut problems = problems(policy, view);
        let mut hold = live;
        if !live {
            // Teardowns that have begun go on without the policy, once they have its last `suspend`.
            let suspend = policy.own::<Policy>().map(|policy| policy.spec.rules.suspend);
            let independent = |record: &Object| {
                let running =
                    record.record().filter(|spec| spec.started_at.is_some() && spec.finished.is_none());
                running.is_some_and(|spec| suspend.is_none_or(|suspend| spec.rules.suspend == suspend))
            };
            let waiting = unfinished(name, view, independent, "has not let go of its owner yet");
            hold = !waiting.is_empty();
            problems.extend(waiting);
        }
        plan.actions.extend(Action::set_finalizer(policy, POLICY_FINALIZER, hold));
        problems.extend(
            view.refusals().filter(|(target, _)| target.kind == policy.kind).map(|(_, refusal)| refusal),
        );
        plan.status.extend(status(policy, problems, view));
    }
    match role {
        Ok(Some(role)) => {
            plan.forget = policy.is_none() && !role.has_finalizer(POLICY_FINALIZER);
            plan.actions.extend(hold_role(&role, name, live, policy.is_some(), view));
        }
        Ok(None) => plan.forget = policy.is_none(),
        Err(_) => {}
    }
    plan
}

/// `kubectl delete -f` removes a policy and its role together, but releasing owners takes the role's
/// rights. Deleting the role alone revokes them at once.
fn hold_role(role: &Object, policy: &str, live: bool, exists: bool, view: &View) -> Option<Action> {
    if live {
        return Action::set_finalizer(role, POLICY_FINALIZER, !role.terminating);
    }
    if !role.has_finalizer(POLICY_FINALIZER) {
        return None;
    }
    let waiting = unfinished(policy, view, |_| false, "still needs this role");
    match (finding::summary(&waiting), &role.facts) {
        (None, _) => Action::set_finalizer(role, POLICY_FINALIZER, exists),
        (Some((_, message)), Facts::Role { waiting_for })
            if !exists && waiting_for.as_ref() != Some(&message) =>
        {
            Some(Action::annotate(role, WAITING_ANNOTATION, message.as_str()))
        }
        (Some(_), _) => None,
    }
}

fn unfinished(policy: &str, view: &View, except: impl Fn(&Object) -> bool, message: &str) -> Vec<Finding> {
    let query =
        Query::new(&TEARDOWN, Scope::All, Look::Live).labelled(POLICY_LABEL, LabelOperator::In, policy);
    let done = |record: &Object| record.record_status().is_some_and(|status| status.phase == Phase::Done);
    match view.list(&query) {
        Ok(records) => (records.iter().filter(|record| !done(record) && !except(record)))
            .map(|record| finding::about(Reason::TeardownPending, record, message))
            .collect(),
        Err(unknown) => vec![*unknown],
    }
}

/// Also starts the watches that the policy's teardowns will need.
fn problems(object: &Object, view: &View) -> Vec<Finding> {
    if let Facts::Unreadable(error) = &object.facts {
        return vec![finding::about(Reason::InvalidPolicy, object, error.clone())];
    }
    let Some(policy) = object.own::<Policy>() else { return Vec::new() };
    let program = match policy.check(object, view) {
        Ok((program, _)) => program,
        Err(problems) => return problems,
    };
    let selected = program.selectors().map(|selector| (&selector.kind, &selector.object_fields));
    let of_volumes = program.volume_blockers().map(|volumes| (&*kinds::VOLUME, &volumes.object_fields));
    let reads: Vec<_> =
        selected.chain(of_volumes).chain([(&program.owner.kind, &program.watched_owner_fields)]).collect();
    let unreadable = program.access().into_iter().filter_map(|(kind, _)| {
        let fields = reads
            .iter()
            .filter(|(read, _)| **read == kind)
            .fold(Fields::default(), |all, (_, f)| all.union(f));
        view.list(&Query::new(&kind, Scope::Nothing, Look::Cached).reading(&fields)).err()
    });
    finding::distinct(unreadable.map(|unknown| *unknown).collect())
}

/// What the first record that finds the policy costly says.
fn costly(policy: &str, view: &View) -> Option<String> {
    let query = Query::new(&TEARDOWN, Scope::linked([FINDS_COSTLY]), Look::Cached);
    let records = view.list(&query.labelled(POLICY_LABEL, LabelOperator::In, policy)).ok()?;
    let warnings = &records.first()?.record_status()?.warnings;
    warnings.iter().find(|warning| warning.is(Reason::Costly)).map(Finding::to_string)
}

fn status(policy: &Object, problems: Vec<Finding>, view: &View) -> Option<StatusWrite> {
    // An unreadable policy keeps no status to compare with, and would be written without end.
    let earlier = &policy.own::<Policy>()?.status;
    let now = view.inputs.now;
    let conditions = Conditions { earlier: &earlier.conditions, generation: policy.generation, now };
    let summary = finding::summary(&problems).unwrap_or(("Valid", "every kind can be read".to_owned()));
    let costly = costly(policy.name(), view)
        .map(|why| conditions.make("Costly", true, (Reason::Costly.as_str(), why)));
    let status = PolicyStatus {
        observed_generation: Some(policy.generation),
        conditions: [conditions.make("Ready", problems.is_empty(), summary)]
            .into_iter()
            .chain(costly)
            .collect(),
        blocker_count: problems.len() as i64,
        blockers: finding::dated(problems, finding::SHOWN, &earlier.blockers, now),
    };
    (status != *earlier).then(|| StatusWrite::new(policy, &status, Vec::new()))
}
