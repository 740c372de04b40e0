//! What an owner's teardowns would do, judged by the code that does it.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::json;
use unmoor_api::{Entry, Finding, Mode, OnBlocked, Outcome, Reason, TeardownSliceSpec, TeardownSpec};
use unmoor_core::{Fields, Look, Object, Owner, Seen, View};

use super::facts::{AsRecord, SLICE, records_of};
use super::hazards::Schedule;
use super::judgement::{Judgement, Notes};
use super::record::Record;
use super::survey::{Member, Recorded, Survey, Surveys};
use super::{consent, facts, gate, judge, opening, presence, record};
use crate::policy::{POLICY, Policy, Program};

/// One policy's teardown of one owner.
#[derive(Default)]
pub struct Forecast {
    pub policy: String,
    pub members: Vec<Foreseen>,
    /// What keeps the stages from running.
    pub blockers: Vec<Finding>,
    pub warnings: Vec<Finding>,
    /// Admission would refuse the owner's delete for these blockers.
    pub refuses: bool,
}

pub struct Foreseen {
    pub object: Arc<Object>,
    pub stage: String,
    /// Why it stays, if it does.
    pub kept: Option<String>,
    pub waits: Vec<Finding>,
}

/// `later` is the cluster without the owner, and without whatever else is known to go.
pub fn forecast(owner: &Object, now: &View, later: &View) -> Vec<Forecast> {
    let policies = now.all(&POLICY, Look::Live).unwrap_or_default();
    let governs = |object: &&Arc<Object>| {
        !object.terminating
            && object.own::<Policy>().is_some_and(|policy| policy.owner_kind.same_objects(&owner.kind))
    };
    let governing: Vec<&Arc<Object>> = policies.iter().filter(governs).collect();
    if governing.is_empty() && !owner.terminating {
        return Vec::new();
    }
    let records = records_of(&owner.uid, now, Look::Live).unwrap_or_default();
    let records =
        || records.iter().filter(|object| !record::is_restored(object)).filter_map(|object| object.record());
    let begun = records().filter(|spec| spec.started_at.is_some() && spec.finished.is_none());
    let mut specs: Vec<(&str, Seen<Option<TeardownSpec>>)> =
        begun.map(|spec| (&*spec.policy.name, Ok(Some(spec.clone())))).collect();
    for policy in governing {
        let stored = records().find(|spec| spec.policy.name == policy.name());
        if stored
            .is_none_or(|spec| spec.started_at.is_none() && (spec.finished.is_none() || !owner.terminating))
        {
            specs.push((policy.name(), beginning(owner, policy, stored, now, later)));
        }
    }
    let run = |(policy, spec): (&str, Seen<Option<TeardownSpec>>)| {
        let forecast = match spec {
            Ok(spec) => foresee(&record::name(policy, &Owner::of(owner)), Some(owner), &spec?, now, later)?,
            Err(problem) => Forecast { blockers: vec![*problem], ..Forecast::default() },
        };
        let is_refusing = |object: &Arc<Object>| {
            object.name() == policy
                && object.own::<Policy>().is_some_and(|it| {
                    it.spec.on_blocked == OnBlocked::Refuse && it.spec.rules.mode == Mode::Enforce
                })
        };
        // What this reader could not see, the operator may.
        let is_verdict = |blocker: &Finding| {
            [Reason::InUse, Reason::ObjectExists, Reason::VolumeExists, Reason::WouldDeadlock]
                .into_iter()
                .any(|reason| blocker.is(reason))
        };
        let refuses = !owner.terminating
            && policies.iter().any(is_refusing)
            && forecast.blockers.iter().any(is_verdict);
        Some(Forecast { policy: policy.to_owned(), refuses, ..forecast })
    };
    specs.into_iter().filter_map(run).collect()
}

/// The record as it would be when the teardown begins. `None` if the policy does not govern the owner.
fn beginning(
    owner: &Object,
    object: &Object,
    stored: Option<&TeardownSpec>,
    now: &View,
    later: &View,
) -> Seen<Option<TeardownSpec>> {
    let Some(policy) = object.own::<Policy>() else { return Ok(None) };
    let (program, known_kinds) =
        policy.check(object, now).map_err(|mut problems| Box::new(problems.remove(0)))?;
    let found =
        presence::find(&Owner::of(owner), &policy.owner_kind, &program.watched_owner_fields, None, now)?;
    let Some(found) = found.owner else { return Ok(None) };
    if !program.owner.governs(&found, now)? {
        return Ok(None);
    }
    let mut spec = opening::first_spec(&found, object, policy, (program, known_kinds), now)?;
    if let Some(stored) = stored.filter(|stored| stored.finished.is_none()) {
        spec.tracked_since = stored.tracked_since.clone();
        spec.keep = stored.keep.filter(|keep| *keep == Outcome::NoRecord).or(consent::withheld(&found));
    }
    spec.keep =
        spec.keep.or(consent::unconfirmed(program, &found)?).or(consent::unreleased(&spec, Some(&found)));
    if let Some(definition) = &spec.owner_definition
        && later.definition(&definition.name, Look::Live)?.is_none_or(|found| found.terminating)
    {
        spec.keep = Some(Outcome::DefinitionDeleted);
    }
    if spec.rules.mode == Mode::Observe {
        spec.keep = Some(Outcome::Observed);
    }
    Ok(Some(spec))
}

/// What a Teardown that has begun is yet to do, whether or not its owner is still there.
pub fn forecast_rest(record: &Object, view: &View) -> Option<Forecast> {
    let spec = record.record().filter(|_| !record::is_restored(record))?;
    foresee(record.name(), None, spec, view, view)
}

fn foresee(
    name: &str,
    owner: Option<&Object>,
    spec: &TeardownSpec,
    now: &View,
    later: &View,
) -> Option<Forecast> {
    let program = Program::compile(&spec.owner_selector, &spec.rules).ok()?;
    let inputs = now.inputs.as_operator();
    let [now, later] = &[now, later].map(|view| View::new(view.snapshot(), &inputs));
    let stored = Record { name, spec, program: &program, view: now };
    // The operator may not have stored yet that consent is lacking.
    let reviewed = || consent::review(&stored, stored.presence().ok()?.owner.as_ref()).ok()?;
    let is_running = spec.started_at.is_some() && spec.finished.is_none();
    let spec = &TeardownSpec { keep: spec.keep.or_else(|| is_running.then(reviewed)?), ..spec.clone() };
    let record = Record { spec, ..stored };
    let mut surveys = Surveys::take(&record, owner.is_some(), Look::Live);
    surveys.stages.iter_mut().flatten().for_each(|survey| record_newcomers(survey, spec));
    let schedule = Schedule::new(&record, &surveys, owner);

    let mut forecast = Forecast { warnings: schedule.hazards().warnings, ..Forecast::default() };
    if !matches!(spec.keep, Some(Outcome::Observed | Outcome::DefinitionDeleted)) {
        forecast.blockers.extend(gate::suspension(&record));
        forecast.blockers.extend(schedule.explain(gate::obstacles(&record, Look::Live).concat(), None));
    }
    if spec.keep.is_none() {
        forecast.blockers.extend(surveys.failures(0).cloned().chain(schedule.deadlocks()));
        let with_members: BTreeSet<usize> =
            surveys.iter().filter(|(_, survey)| !survey.present.is_empty()).map(|(step, _)| step).collect();
        forecast.blockers.extend(with_members.into_iter().filter_map(|step| record.delay(step)));
    }
    let then = Record { view: later, ..record };
    for (step, survey) in surveys.iter() {
        let foreseen = |object: Arc<Object>, kept: Option<String>, waits: Vec<Finding>| Foreseen {
            object,
            stage: program.stages[step].name.clone(),
            kept,
            waits,
        };
        if let Some(outcome) = spec.keep {
            let why = || Some(format!("its teardown deletes nothing: {}", outcome.explanation()));
            forecast.members.extend(
                survey.present.iter().map(|member| foreseen(member.object.clone(), why(), Vec::new())),
            );
            continue;
        }
        let judged = judge::all(&then, step, survey, &schedule, &mut Notes::default());
        forecast.members.extend(judged.into_iter().map(|(object, judgement)| match judgement {
            Judgement::Delete(_) => foreseen(object, None, Vec::new()),
            Judgement::Keep(why) => foreseen(object, Some(why.message), Vec::new()),
            Judgement::Wait(obstacles) => {
                let waits = obstacles.into_iter().map(|obstacle| obstacle.finding);
                let lasting =
                    waits.filter(|wait| !wait.is(Reason::Recording) && !wait.is(Reason::Terminating));
                foreseen(object, None, lasting.collect())
            }
        }));
    }
    Some(forecast)
}

/// Does on paper what the last sweep would do.
fn record_newcomers(survey: &mut Survey, spec: &TeardownSpec) {
    for object in std::mem::take(&mut survey.newcomers) {
        let entry = Entry {
            name: object.name().to_owned(),
            uid: object.uid.to_string(),
            volume: object.bound_volume().map(String::from),
            late: false,
        };
        let slice = TeardownSliceSpec {
            teardown: String::new(),
            owner: spec.owner.clone(),
            selector: survey.selector.id.to_string(),
            owner_fields: Default::default(),
            kind: object.kind.name().to_owned(),
            namespace: object.namespace().to_owned(),
            objects: vec![entry],
        };
        let slice = Arc::new(Object::new(
            &SLICE,
            json!({"spec": slice}),
            &Fields::default(),
            Some(facts::read_slice),
        ));
        survey.present.push(Member { entry: Recorded { slice, index: 0 }, object });
    }
    survey.present.sort_by(|a, b| a.object.id().cmp(b.object.id()));
}
