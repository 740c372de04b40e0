//! A record's status and Events.

use foldhash::HashSet;
use serde_json::Value;
use unmoor_api::{Finding, Outcome, Phase, Progress, Reason, TeardownStatus};
use unmoor_core::finding::{self, Conditions, SHOWN};
use unmoor_core::{News, Object, StatusWrite, View};

use super::facts::AsRecord;
use super::hazards::{Hazards, Schedule};
use super::record::Record;
use super::survey::Surveys;
use super::{judge, volumes};

/// How many kept objects a receipt names. The slices have the rest.
const RECEIPT_LENGTH: usize = 1000;

#[derive(Default)]
pub struct Report {
    pub tracking: bool,
    pub deleting: bool,
    /// Set on a receipt.
    pub outcome: Option<Outcome>,
    pub stage: Option<String>,
    /// `None` if nothing could be counted, so that the last count stands.
    pub progress: Option<Progress>,
    pub blockers: Vec<Finding>,
    pub kept: Vec<Finding>,
    /// Volumes that outlive their claims.
    pub reclaiming: Vec<Finding>,
    /// `None` if they could not be worked out, so that the last ones stand.
    pub hazards: Option<Hazards>,
}

impl Report {
    /// For a record that could not be planned at all.
    pub fn stalled(blockers: Vec<Finding>) -> Report {
        Report { blockers, ..Report::default() }
    }

    /// Counts the recorded objects. `kept` is by UID, and the first finding for each stands.
    pub fn of(
        record: &Record,
        surveys: &Surveys,
        schedule: &Schedule,
        kept: impl IntoIterator<Item = (String, Finding)>,
    ) -> Report {
        let mut kept: Vec<(String, Finding)> = kept.into_iter().collect();
        let (mut all, mut gone, mut reclaiming) = (HashSet::default(), HashSet::default(), Vec::new());
        for (_, survey) in surveys.iter() {
            let entries =
                survey.present.iter().map(|member| &member.entry).chain(&survey.gone).chain(&survey.unseen);
            all.extend(entries.map(|entry| &*entry.uid));
            let staying = survey.present.iter().filter(|member| !member.object.terminating);
            kept.extend(staying.filter_map(|member| {
                judge::annotated(&member.object).map(|why| (member.entry.uid.clone(), why))
            }));
            let fates = volumes::of_gone_claims(record, survey, survey.look);
            gone.extend(fates.gone.into_iter().map(|entry| &*entry.uid));
            kept.extend(fates.retained);
            reclaiming.extend(fates.waits);
        }
        let mut named = HashSet::default();
        let kept: Vec<Finding> =
            kept.into_iter().filter_map(|(uid, finding)| named.insert(uid).then_some(finding)).collect();
        let progress = Progress { total: all.len() as i64, gone: gone.len() as i64, kept: kept.len() as i64 };
        Report {
            progress: Some(progress),
            kept,
            reclaiming,
            hazards: Some(schedule.hazards()),
            ..Report::default()
        }
    }

    fn phase(&self, record: &Object, owner: Option<&Object>) -> Phase {
        let passing = |blocker: &Finding| {
            [Reason::Terminating, Reason::Reclaiming, Reason::Recording].into_iter().any(|r| blocker.is(r))
        };
        let begun = record.record().is_some_and(|spec| spec.started_at.is_some() || spec.finished.is_some());
        match self.outcome {
            Some(_) => Phase::Done,
            None if self.tracking || (!begun && owner.is_some_and(|owner| !owner.terminating)) => {
                Phase::Tracking
            }
            None if self.deleting || self.blockers.iter().all(passing) => Phase::Deleting,
            None => Phase::Blocked,
        }
    }

    /// The write that brings the record's status up to date, if one is needed.
    pub fn write(&self, record: &Object, owner: Option<&Object>, view: &View) -> Option<StatusWrite> {
        let (now, blank) = (view.inputs.now, TeardownStatus::default());
        let earlier = record.record_status().unwrap_or(&blank);
        let phase = self.phase(record, owner);
        let blockers = finding::distinct(self.blockers.clone());
        let conditions = Conditions { earlier: &earlier.conditions, generation: record.generation, now };
        let clear = |reason: &'static str| (reason, String::new());
        let faults: Vec<Finding> = blockers.iter().filter(|blocker| is_fault(blocker)).cloned().collect();
        let (warnings, taken_by_foreground) = match &self.hazards {
            Some(Hazards { warnings, taken_by_foreground: taken }) => {
                let taken = taken.as_ref().map(ToString::to_string).unwrap_or_default();
                (warnings, (!warnings.is_empty()).then_some(taken))
            }
            None => (&earlier.warnings, earlier.taken_by_foreground.clone()),
        };
        let risks = risks(warnings);
        let ending = self.outcome.map(|outcome| (format!("{outcome:?}"), outcome.explanation()));
        let status = TeardownStatus {
            observed_generation: Some(record.generation),
            phase,
            stage: if self.progress.is_some() || phase == Phase::Done {
                self.stage.clone()
            } else {
                earlier.stage.clone()
            },
            progress: self.progress.unwrap_or(earlier.progress),
            conditions: vec![
                conditions.make(
                    "Ready",
                    faults.is_empty(),
                    finding::summary(&faults).unwrap_or(clear("Recorded")),
                ),
                conditions.make(
                    "Blocked",
                    !blockers.is_empty(),
                    finding::summary(&blockers).unwrap_or(clear("Clear")),
                ),
                conditions.make(
                    "AtRisk",
                    !risks.is_empty(),
                    finding::summary(&risks).unwrap_or(clear("Clear")),
                ),
                conditions.make(
                    "Done",
                    ending.is_some(),
                    ending
                        .as_ref()
                        .map_or(clear("NotFinished"), |(reason, message)| (reason, (*message).to_owned())),
                ),
            ],
            blocker_count: blockers.len() as i64,
            blockers: finding::dated(blockers, SHOWN, &earlier.blockers, now),
            kept: finding::dated(
                finding::distinct(self.kept.clone()),
                if phase == Phase::Done { RECEIPT_LENGTH } else { SHOWN },
                &earlier.kept,
                now,
            ),
            warnings: finding::dated(warnings.clone(), SHOWN, &earlier.warnings, now),
            taken_by_foreground,
        };
        if Some(&status) == record.record_status() {
            return None;
        }
        let regarding = [Some(record), owner.filter(|_| phase != Phase::Done)];
        let events = news(earlier, &status).flat_map(|news| {
            regarding.iter().flatten().map(move |object| news.event(object, "Teardown", view))
        });
        Some(
            StatusWrite::new(record, &status, events.collect())
                .showing_only_progress(only_progress(earlier, &status)),
        )
    }
}

/// Neither a costly policy endangers data, nor a selector that matches nothing, which every new owner has.
fn risks(warnings: &[Finding]) -> Vec<Finding> {
    warnings
        .iter()
        .filter(|warning| !warning.is(Reason::NoMatch) && !warning.is(Reason::Costly))
        .cloned()
        .collect()
}

fn only_progress(earlier: &TeardownStatus, status: &TeardownStatus) -> bool {
    let just_deleting = |status: &TeardownStatus| {
        status.phase == Phase::Deleting
            && status.blockers.iter().all(|blocker| blocker.is(Reason::Terminating))
    };
    just_deleting(earlier)
        && just_deleting(status)
        && (&earlier.stage, &earlier.warnings) == (&status.stage, &status.warnings)
}

/// A blocker that says that unmoor itself cannot do its work.
pub fn is_fault(blocker: &Finding) -> bool {
    use Reason::*;
    let faults = [
        WouldDeadlock,
        Refused,
        Forbidden,
        UnknownKind,
        CouldNotLook,
        ExpressionFailed,
        InvalidPolicy,
        OutsideNamespace,
    ];
    faults.into_iter().any(|reason| blocker.is(reason))
}

fn news(earlier: &TeardownStatus, status: &TeardownStatus) -> impl Iterator<Item = News> + use<> {
    let (warning, normal) = (News::warning, News::normal);
    let Progress { total, gone, kept } = status.progress;
    let new_in = |now: &[Finding], before: &[Finding]| {
        now.first().filter(|first| before.iter().all(|old| old.reason != first.reason)).cloned()
    };
    let of_phase = match status.phase {
        Phase::Blocked if earlier.phase != Phase::Blocked => status.blockers.first().map(warning),
        Phase::Blocked => new_in(&status.blockers, &earlier.blockers).as_ref().map(warning),
        Phase::Tracking => new_in(&status.blockers, &earlier.blockers).filter(is_fault).as_ref().map(warning),
        Phase::Deleting => (status.stage.as_ref())
            .filter(|_| (earlier.phase, &earlier.stage) != (status.phase, &status.stage))
            .map(|stage| normal("Deleting", format!("stage {stage} is deleting"))),
        Phase::Done => (status.conditions.last().filter(|_| earlier.phase != Phase::Done))
            .map(|done| normal("Done", format!("{}: {gone} of {total} gone, {kept} kept", done.message))),
    };
    of_phase.into_iter().chain(new_in(&risks(&status.warnings), &earlier.warnings).as_ref().map(warning))
}

/// The Event for an owner whose record cannot be created. The executor adds the cause.
pub fn unprotected(owner: &Object, policy: &str, view: &View) -> Value {
    let note = format!("policy {policy} does not hold this object yet, because its record ");
    News::trouble(Reason::Refused.as_str(), note).event(owner, "Teardown", view)
}
