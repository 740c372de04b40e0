//! A record whose teardown has not begun: keeps it current, and decides whether a deletion is consent.

use std::sync::Arc;

use unmoor_api::{Finding, MicroTime, Mode, Outcome, Reason, TeardownSpec};
use unmoor_core::{Action, Look, Object, Seen, effort};

use super::presence::Presence;
use super::record::Record;
use super::record_plan::{RecordPlan, Vote};
use super::report::Report;
use super::slices::Pruning;
use super::survey::Surveys;
use super::{consent, gate, hazards, opening, presence, record, slices};
use crate::policy::Policy;

/// The effort of one look at an owner's objects from which its policy is named: about a tenth of a second.
const COSTLY: u64 = 1_000_000;

pub(super) fn plan(object: &Object, record: &Record, policy: Option<&Arc<Object>>) -> Seen<RecordPlan> {
    let (spec, view) = (record.spec, record.view);
    let end =
        |outcome: Outcome| Ok(RecordPlan::only([record::finish(object, spec, outcome, view.inputs.now)]));
    let Some(policy_object) = policy.filter(|policy| !policy.terminating && *policy.uid == spec.policy.uid)
    else {
        return end(Outcome::PolicyDeleted);
    };
    // A policy that is unreadable, or older than the record, is no basis for anything.
    let Some(policy) =
        policy_object.own::<Policy>().filter(|_| policy_object.generation >= spec.policy.generation)
    else {
        return Ok(RecordPlan::default());
    };
    if !policy.owner_kind.same_objects(&record.owner().kind) {
        return end(Outcome::NoLongerMatches);
    }
    // An unedited policy was checked when the record was made. A kind that has gone since shows up
    // in the lookups.
    let edited = policy_object.generation != spec.policy.generation;
    let (program, known_kinds, mut problems) = match policy.check(policy_object, view) {
        Ok((program, known_kinds)) => (program, Some(known_kinds), Vec::new()),
        Err(problems) => (record.program, None, if edited { problems } else { Vec::new() }),
    };
    let definition = spec.owner_definition.as_ref().map(|definition| &*definition.name);
    let presence = presence::find(
        &record.owner(),
        &program.owner.kind,
        &program.watched_owner_fields,
        definition,
        view,
    )?;
    let mut next = spec.clone();
    if spec.uid.is_none() {
        // Until it holds its own UID, only a living owner shows that the record is no restored copy.
        if presence.owner.is_none() {
            return end(Outcome::NoRecord);
        }
        next.uid = Some(object.uid.to_string());
    }
    if !presence.is_live() {
        if [spec.rules.mode, policy.spec.rules.mode].contains(&Mode::Observe) {
            return end(Outcome::Observed);
        }
        if definition_went(record)? {
            return end(Outcome::DefinitionDeleted);
        }
    }

    let Some(owner) = presence.owner.clone() else {
        let withheld = presence::last_seen(&spec.owner.uid, view).and_then(|last| consent::withheld(&last));
        return end(withheld.or(spec.keep).unwrap_or(Outcome::NotReleased));
    };
    let mut unconfirmed = spec.keep.filter(|keep| *keep == Outcome::NotConfirmed);
    if presence::is_readable(&owner, program) {
        let governs = program.owner.governs(&owner, view);
        next.owner_in_doubt = governs != Ok(true);
        match governs {
            Ok(false) if problems.is_empty() => return end(Outcome::NoLongerMatches),
            Ok(_) => {}
            Err(unknown) => problems.push(*unknown),
        }
        match consent::unconfirmed(program, &owner) {
            Ok(answer) => unconfirmed = answer,
            Err(unknown) => problems.push(*unknown),
        }
        next.owner_fields = program.owner_fields.project(&owner.value()).into();
    } else if spec.owner_in_doubt {
        return end(Outcome::NoLongerMatches);
    } else if edited && known_kinds.is_some() {
        // Discovery still shows a version that has just been retired.
        return Ok(RecordPlan::default());
    }
    if spec.keep != Some(Outcome::NoRecord) {
        next.keep = consent::withheld(&owner).or(unconfirmed).or(consent::unreleased(spec, Some(&owner)));
    }
    if let Some(known_kinds) = known_kinds {
        opening::adopt(&mut next, policy_object, policy, known_kinds);
    }
    if !presence.is_live() && problems.is_empty() {
        next.started_at = Some(MicroTime(view.inputs.now));
    }
    if next != *spec {
        return Ok(RecordPlan::only([Action::set_spec(object, &next)]));
    }
    Ok(track(record, presence, problems))
}

fn definition_went(record: &Record) -> Seen<bool> {
    let Some(recorded) = &record.spec.owner_definition else { return Ok(false) };
    let found = record.view.definition(&recorded.name, Look::Live)?;
    Ok(found.is_none_or(|found| found.terminating || *found.uid != recorded.uid))
}

fn track(record: &Record, presence: Presence, mut problems: Vec<Finding>) -> RecordPlan {
    let TeardownSpec { rules, .. } = record.spec;
    let spent_before = effort::spent();
    let surveys = Surveys::take(record, true, Look::Cached);
    let schedule = hazards::Schedule::new(record, &surveys, presence.owner.as_deref());
    // An owner that is going but has not begun is reported by its problems alone.
    if presence.is_live() {
        problems.extend(surveys.failures(0).cloned());
        problems.extend(schedule.deadlocks());
        problems.extend(schedule.explain(gate::obstacles(record, Look::Cached).concat(), None));
        problems.sort_by_key(|problem| !problem.is(Reason::WouldDeadlock));
    }
    let mut report = Report {
        tracking: presence.is_live(),
        blockers: problems,
        ..Report::of(record, &surveys, &schedule, [])
    };
    if let Some(hazards) = report.hazards.as_mut().filter(|_| effort::spent() - spent_before > COSTLY) {
        let message = "takes much work to evaluate, and slows this policy's teardowns; narrow its selectors \
            by name, by labels, or with object.metadata.name.startsWith";
        hazards.warnings.insert(0, record.about_owner(Reason::Costly, message.to_owned()));
    }
    RecordPlan {
        vote: if rules.mode == Mode::Enforce { Vote::Hold } else { Vote::Release },
        actions: slices::edits(
            record,
            &surveys,
            if presence.is_live() { Pruning::LeftAndGone } else { Pruning::Left },
        ),
        owner: presence.owner,
        report: Some(report),
        wake_at: None,
    }
}
