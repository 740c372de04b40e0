//! A record whose teardown has not begun: keeps it current, and decides whether a deletion is consent.

use std::sync::Arc;

use unmoor_api::{Finding, MicroTime, Mode, Outcome, Reason, TeardownSpec};

use super::presence::{self, Presence};
use super::record::{self, Record};
use super::report::Report;
use super::slices::{self, Pruning};
use super::survey::Surveys;
use super::{Verdict, Vote, gate, hazards, opening};
use crate::action::Action;
use crate::index::{Look, Object};
use crate::policy::Program;
use crate::snapshot::Seen;

pub(super) fn plan(object: &Object, record: &Record, policy: Option<&Arc<Object>>) -> Seen<Verdict> {
    let (spec, view) = (record.spec, record.view);
    let end = |outcome: Outcome| Ok(Verdict::only([record::finish(object, spec, outcome, view.inputs.now)]));
    let Some(policy_object) = policy.filter(|policy| !policy.terminating && *policy.uid == spec.policy.uid)
    else {
        return end(Outcome::PolicyDeleted);
    };
    // A policy that is unreadable, or older than the record, is no basis for anything.
    let Some(policy) = policy_object.policy().filter(|_| policy_object.generation >= spec.policy.generation)
    else {
        return Ok(Verdict::default());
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

    let last = presence.owner.clone().or_else(|| presence::last_seen(&spec.owner.uid, view));
    match last.as_ref().filter(|owner| presence::is_readable(owner, program)) {
        Some(owner) => {
            let governs = program.owner.governs(owner, view);
            next.owner_in_doubt = governs != Ok(true);
            match governs {
                Ok(false) if problems.is_empty() => return end(Outcome::NoLongerMatches),
                Ok(_) => {}
                Err(unknown) => problems.push(*unknown),
            }
            next.owner_fields = program.owner_fields.project(&owner.value()).into();
        }
        None if spec.owner_in_doubt => return end(Outcome::NoLongerMatches),
        None if edited && known_kinds.is_some() && !can_adopt_blind(record, &policy.spec.owner, program) => {
            return end(Outcome::PolicyChanged);
        }
        None => {}
    }
    if let Some(owner) = &last
        && spec.keep != Some(Outcome::NoRecord)
    {
        next.keep = withheld(owner);
    }
    if let Some(known_kinds) = known_kinds {
        opening::adopt(&mut next, policy_object, policy, known_kinds);
    }
    if !presence.is_live() && problems.is_empty() {
        next.started_at = Some(MicroTime(view.inputs.now));
        next.owner_gone_at = presence.owner.is_none().then_some(MicroTime(view.inputs.now));
    }
    if next != *spec {
        return Ok(Verdict::only([Action::set_spec(object, &next)]));
    }
    Ok(track(record, presence, problems))
}

/// Why the owner's present version forbids deleting what it has.
pub(super) fn withheld(owner: &Object) -> Option<Outcome> {
    let orphaned = owner.terminating && owner.has_finalizer("orphan");
    owner.keeps_all().then_some(Outcome::OwnerKept).or(orphaned.then_some(Outcome::Orphaned))
}

fn definition_went(record: &Record) -> Seen<bool> {
    let Some(recorded) = &record.spec.owner_definition else { return Ok(false) };
    let found = record.view.definition(&recorded.name, Look::Live)?;
    Ok(found.is_none_or(|found| found.terminating || *found.uid != recorded.uid))
}

/// Whether an edited policy can be applied from what the record has stored of an owner that is gone.
fn can_adopt_blind(record: &Record, selector: &unmoor_api::Selector, program: &Program) -> bool {
    *selector == record.spec.owner_selector && record.program.owner_fields.covers(&program.owner_fields)
}

fn track(record: &Record, presence: Presence, mut problems: Vec<Finding>) -> Verdict {
    let TeardownSpec { rules, .. } = record.spec;
    let surveys = Surveys::take(record, presence.owner.is_some(), Look::Cached);
    let order = hazards::Order::new(record, &surveys, presence.owner.as_deref());
    // An owner that is going but has not begun is reported by its problems alone.
    if presence.is_live() {
        problems.extend(surveys.failures(0).cloned());
        problems.extend(order.deadlocks());
        problems.extend(order.explain(gate::obstacles(record, Look::Cached).concat(), None));
        problems.sort_by_key(|problem| !problem.is(Reason::WouldDeadlock));
    }
    let report = Report {
        tracking: presence.is_live(),
        blockers: problems,
        ..Report::of(record, &surveys, &order, [])
    };
    Verdict {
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
