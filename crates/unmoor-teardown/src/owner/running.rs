//! A teardown that has begun: `stages`, the owner's release, then `afterwards`.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

use foldhash::HashSet;
use unmoor_api::names::TEARDOWN_FINALIZER;
use unmoor_api::{Finding, MicroTime, Outcome, TeardownSpec};
use unmoor_core::sequence::{self, Position, Step, Work};
use unmoor_core::{Action, Look, Object, Obstacle, Seen, finding};

use super::hazards::Schedule;
use super::judgement::{Judgement, Notes};
use super::record::Record;
use super::record_plan::{RecordPlan, Vote};
use super::report::Report;
use super::slices::Pruning;
use super::survey::{Survey, Surveys};
use super::{consent, gate, judge, record, repair, slices, volumes};
use crate::policy::Policy;

pub(super) fn plan(object: &Object, record: &Record, policy: Option<&Arc<Object>>) -> Seen<RecordPlan> {
    let (spec, view) = (record.spec, record.view);
    let owner = record.presence()?.owner;
    let mut next = spec.clone();
    if let Some(policy) = policy.and_then(|policy| policy.own::<Policy>()) {
        next.rules.suspend = policy.spec.rules.suspend;
    }
    next.keep = consent::review(record, owner.as_ref())?;
    if owner.is_none() {
        next.owner_gone_at.get_or_insert(MicroTime(view.inputs.now));
    }
    if next != *spec {
        return Ok(RecordPlan::only([Action::set_spec(object, &next)]));
    }

    let surveys = Surveys::take(record, owner.is_some(), Look::Cached);
    let schedule = Schedule::new(record, &surveys, owner.as_deref());
    let run = Run {
        record,
        surveys: &surveys,
        schedule: &schedule,
        owner: owner.as_deref(),
        notes: RefCell::default(),
    };
    let Standing { vote, stage, opened, work, finished } = run.standing();
    let notes = run.notes.take();
    let Work { mut actions, waiting_for } = work;
    let refused: HashSet<&str> = view.inputs.failures.iter().map(|failure| &*failure.target.uid).collect();
    let deleting = actions.iter().any(|action| !refused.contains(&*action.target().uid));
    if finished {
        actions.push(record::finish(object, spec, spec.keep.unwrap_or(Outcome::Completed), view.inputs.now));
    } else {
        actions.extend(slices::edits(record, &surveys, Pruning::Left));
        let failing = waiting_for.iter().any(repair::can_mend);
        let repaired = failing.then(|| repair::repaired(record, &surveys, policy)).flatten();
        let announce = notes.shares && spec.opened_stages != opened as i32;
        let next = repaired
            .or_else(|| announce.then(|| TeardownSpec { opened_stages: opened as i32, ..spec.clone() }));
        actions.extend(next.map(|next| Action::set_spec(object, &next)));
    }
    let report = Report {
        stage: stage.map(|step| record.program.stages[step].name.clone()),
        blockers: waiting_for,
        deleting,
        ..Report::of(record, &surveys, &schedule, notes.kept)
    };
    Ok(RecordPlan { vote, actions, report: Some(report), wake_at: notes.wake_at, owner })
}

struct Run<'a> {
    record: &'a Record<'a>,
    surveys: &'a Surveys<'a>,
    schedule: &'a Schedule<'a>,
    owner: Option<&'a Object>,
    notes: RefCell<Notes>,
}

#[derive(Default)]
struct Standing {
    vote: Vote,
    stage: Option<usize>,
    /// How many stages are done or may delete.
    opened: usize,
    work: Work,
    finished: bool,
}

impl Run<'_> {
    fn standing(&self) -> Standing {
        let (held, all) = (self.record.program.held_stages, self.record.program.stages.len());
        let deletes = self.record.spec.keep.is_none();
        let waiting = |vote: Vote, waiting_for: Vec<Finding>| Standing {
            vote,
            opened: held,
            work: Work { actions: Vec::new(), waiting_for },
            ..Standing::default()
        };
        if let Some(standing) = deletes.then(|| self.advance(0..held, Vote::Hold)).flatten() {
            return standing;
        }
        match self.owner {
            Some(owner) if owner.has_finalizer(TEARDOWN_FINALIZER) => {
                let mut blockers = self.gate(held..all);
                if blockers.is_empty() {
                    blockers = self.last_sweep(if deletes { held..all } else { 0..all });
                }
                return waiting(if blockers.is_empty() { Vote::Release } else { Vote::Hold }, blockers);
            }
            Some(owner) if deletes && held < all => {
                return waiting(Vote::Release, vec![finding::terminating(owner)]);
            }
            _ => {}
        }
        let afterwards = deletes.then(|| self.advance(held..all, Vote::Release)).flatten();
        afterwards.unwrap_or(Standing { vote: Vote::Release, finished: true, ..Standing::default() })
    }

    fn advance(&self, steps: Range<usize>, vote: Vote) -> Option<Standing> {
        let stages: Vec<StageStep> = steps.clone().map(|step| StageStep { run: self, step }).collect();
        let Position { step, gate_open, work } = sequence::advance(&stages)?;
        let step = steps.start + step;
        Some(Standing {
            vote,
            stage: Some(step),
            opened: step + usize::from(gate_open),
            work,
            finished: false,
        })
    }

    /// The policy's blockers, and whatever could not be looked at in the stages that lie `ahead`.
    fn gate(&self, ahead: Range<usize>) -> Vec<Finding> {
        let mut blockers: Vec<Finding> = gate::suspension(self.record).into_iter().collect();
        blockers.extend(self.schedule.explain(gate::obstacles(self.record, Look::Live).concat(), None));
        if self.record.spec.keep.is_none() {
            blockers.extend(self.surveys.failures(ahead.start).cloned());
        }
        blockers
    }

    /// Once the owner is released nothing more can be recorded, so nothing may be missing.
    fn last_sweep(&self, steps: Range<usize>) -> Vec<Finding> {
        let swept = steps.flat_map(|step| Survey::of_stage(self.record, step, true, Look::Live));
        let must_see = self.record.spec.keep.is_none();
        swept
            .flat_map(|survey| {
                survey
                    .unrecorded()
                    .chain(survey.failures.iter().filter(|_| must_see).cloned())
                    .collect::<Vec<_>>()
            })
            .collect()
    }
}

struct StageStep<'a> {
    run: &'a Run<'a>,
    step: usize,
}

impl Step for StageStep<'_> {
    fn gate(&self) -> Vec<Finding> {
        let record = self.run.record;
        let mut blockers = self.run.gate(self.step..record.program.stages.len());
        if let Some((deadline, delay)) = record.deadline(self.step).zip(record.delay(self.step)) {
            blockers.push(delay);
            self.run.notes.borrow_mut().wake_by(deadline);
        }
        blockers
    }

    fn work(&self, look: Look) -> Work {
        let Run { record, schedule, owner, .. } = self.run;
        let live;
        let surveys = match look {
            Look::Cached => &self.run.surveys.stages[self.step],
            Look::Live => {
                live = Survey::of_stage(record, self.step, owner.is_some(), look);
                &live
            }
        };
        let mut work = Work::default();
        let mut obstacles: Vec<Obstacle> = Vec::new();
        let notes = &mut self.run.notes.borrow_mut();
        for survey in surveys {
            work.waiting_for.extend(survey.failures.iter().cloned());
            if owner.is_some() {
                work.waiting_for.extend(survey.unrecorded());
            }
            for (object, judgement) in judge::all(record, self.step, survey, schedule, notes) {
                match judgement {
                    Judgement::Delete(delete) => work.actions.push(delete),
                    Judgement::Keep(why) => notes.kept.push((object.uid.to_string(), why)),
                    Judgement::Wait(waits) => obstacles.extend(waits),
                }
            }
            work.waiting_for.extend(volumes::of_gone_claims(record, survey, look).waits);
        }
        work.waiting_for.splice(..0, schedule.explain(obstacles, Some(self.step)));
        work
    }
}
