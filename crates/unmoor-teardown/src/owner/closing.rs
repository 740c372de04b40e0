//! A record that has finished: its receipt, and its removal.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use unmoor_api::names::TEARDOWN_FINALIZER;
use unmoor_api::{Finished, Outcome, Phase, Reason, TeardownSpec};
use unmoor_core::{Action, Fields, Look, Object, View, finding};

use super::facts::AsRecord;
use super::hazards::Schedule;
use super::judgement::{Judgement, Notes};
use super::record::Record;
use super::record_plan::{RecordPlan, Vote};
use super::report::Report;
use super::survey::Surveys;
use super::{judge, presence, sharing};

const RECEIPT_LIFETIME: SignedDuration = SignedDuration::from_hours(24);

/// `record` is `None` if its rules cannot be compiled.
pub(super) fn plan(object: &Object, spec: &TeardownSpec, record: Option<&Record>, view: &View) -> RecordPlan {
    let Some(Finished { outcome, at }) = &spec.finished else { return RecordPlan::default() };
    let released = RecordPlan { vote: Vote::Release, ..RecordPlan::default() };
    let presence = || presence::of_record(spec, &Fields::default(), view);
    let done = object.record_status().is_some_and(|status| status.phase == Phase::Done);
    // Abandoning yields a receipt even if the owner cannot be looked at. That owner may turn out to
    // have our finalizer still, or to be alive and in need of its next record.
    let unchecked = done && *outcome == Outcome::Abandoned && spec.owner_gone_at.is_none();
    let overlooked = unchecked.then(|| presence().ok()?.owner).flatten();
    if done && overlooked.as_ref().is_none_or(|owner| owner.terminating) {
        let released = RecordPlan { owner: overlooked, ..released };
        // Teardowns that share an object read this record's delays and its refusal.
        let deadlines =
            record.iter().flat_map(|r| (0..r.program.stages.len()).filter_map(|step| r.deadline(step)));
        let expiry = deadlines.fold(expiry(at.0), Timestamp::max);
        if view.inputs.now < expiry {
            return RecordPlan { wake_at: Some(expiry), ..released };
        }
        let needed =
            presence().is_ok_and(|found| found.owner.is_some()) || record.is_some_and(sharing::is_heeded);
        return RecordPlan {
            actions: Action::discard(object).into_iter().filter(|_| !needed).collect(),
            ..released
        };
    }
    let owner = match presence() {
        Ok(found) => found.owner,
        Err(_) if *outcome == Outcome::Abandoned => None,
        Err(unknown) => return RecordPlan::blocked(*unknown),
    };
    if let Some(live) = owner.as_ref().filter(|owner| !owner.terminating) {
        // Nothing happened to this owner, so no receipt is due. The record is what keeps the owner's
        // kind watched, so it goes last.
        let held_for_nothing =
            live.has_finalizer(TEARDOWN_FINALIZER) && !sharing::has_sibling(object, spec, view);
        let actions = Action::discard(object).into_iter().filter(|_| !held_for_nothing).collect();
        return RecordPlan { actions, owner, ..released };
    }
    let report = record.map_or_else(Report::default, |record| receipt(record, *outcome, owner.as_ref()));
    RecordPlan { report: Some(Report { outcome: Some(*outcome), ..report }), owner, ..released }
}

/// A copy from a backup never acts.
pub(super) fn plan_restored(object: &Object, spec: &TeardownSpec, view: &View) -> RecordPlan {
    let owner = presence::of_record(spec, &Fields::default(), view).ok().and_then(|found| found.owner);
    let expiry = expiry(object.created.unwrap_or(view.inputs.now));
    // If its owner is still there, the copy has the name that the owner's real record needs.
    if owner.is_some() || view.inputs.now >= expiry {
        return RecordPlan::only(Action::discard(object));
    }
    let report = Report { outcome: Some(Outcome::Restored), ..Report::default() };
    RecordPlan { vote: Vote::Release, report: Some(report), wake_at: Some(expiry), ..RecordPlan::default() }
}

fn expiry(finished: Timestamp) -> Timestamp {
    finished.saturating_add(RECEIPT_LIFETIME).unwrap_or(Timestamp::MAX)
}

/// Names everything that is left.
fn receipt(record: &Record, outcome: Outcome, owner: Option<&Arc<Object>>) -> Report {
    let surveys = Surveys::take(record, false, Look::Live);
    let schedule = Schedule::new(record, &surveys, owner.map(|owner| &**owner));
    let mut kept = Vec::new();
    for (step, survey) in surveys.iter() {
        let why = outcome.explanation();
        if outcome == Outcome::Completed {
            for (object, judgement) in judge::all(record, step, survey, &schedule, &mut Notes::default()) {
                let finding = match judgement {
                    Judgement::Keep(finding) => finding,
                    _ => {
                        finding::about(Reason::Shared, &object, "was someone else's when this teardown ended")
                    }
                };
                kept.push((object.uid.to_string(), finding));
            }
        } else {
            let left =
                survey.present.iter().map(|member| &member.object).filter(|object| !object.terminating);
            kept.extend(
                left.map(|object| (object.uid.to_string(), finding::about(Reason::NoConsent, object, why))),
            );
        }
        for entry in &survey.unseen {
            let message = format!("{why}; it could not be looked at, and may be left");
            let finding = finding::named(
                Reason::NoConsent,
                &survey.selector.kind,
                entry.namespace(),
                &entry.name,
                message,
            );
            kept.push((entry.uid.clone(), finding));
        }
    }
    let mut report = Report::of(record, &surveys, &schedule, kept);
    let strangers =
        surveys.iter().flat_map(|(_, survey)| &survey.newcomers).filter(|object| !object.terminating);
    let message = "matches, but was not seen while the owner existed";
    report.kept.extend(strangers.map(|object| finding::about(Reason::NotRecorded, object, message)));
    // Where we could not look, something may be left.
    let unknown = surveys.iter().flat_map(|(_, survey)| survey.failures.iter().chain(&survey.blind_spots));
    report.kept.extend(unknown.cloned());
    // What a teardown that was cut short would have waited for is left too.
    report.kept.append(&mut report.reclaiming);
    report
}
