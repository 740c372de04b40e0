//! One subject's loop: plan, confirm, write, and wait for the next change.

use std::future::pending;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::FutureExt;
use jiff::Timestamp;
use tokio::time::{sleep, timeout};
use unmoor_core::{Action, Draft, Inputs, Node, Planner, Question, Spender, Written};

use super::failures::Failures;
use super::planners::Turn;
use super::shared::{REST_FACTOR, Shared};
use super::write_check::WriteCheck;
use crate::meters::Category;
use crate::{Backoff, Executed, Freshness, Outcome, Watcher};

const CHEAP: Duration = Duration::from_millis(5);
const LONGEST_WAITING_REST: Duration = Duration::from_secs(1);
/// Timers run on the monotonic clock and deadlines on the wall clock, so long waits are checked again.
const LONGEST_SLEEP: Duration = Duration::from_secs(600);

enum Next {
    /// At the next change, or after this long.
    Wait(Option<Duration>),
    Retire,
}

struct Loop<N: Node> {
    planner: &'static Planner<N>,
    watcher: Arc<Watcher>,
    shared: Arc<Shared<N>>,
    failures: Failures,
    /// Our writes that the index does not show yet.
    unseen: Vec<(Written, Instant)>,
    disputes: Backoff,
    planning_took: Duration,
    /// The policy that made the last plan costly.
    spender: Option<Spender>,
    /// Rounds in a row in which every write was called off.
    starved: u32,
    /// The last round left part of its batch undone.
    continuing: bool,
    /// Rests since its last plan that had more to write than statuses.
    rests: u32,
}

pub async fn run<N: Node>(planner: &'static Planner<N>, watcher: Arc<Watcher>, shared: Arc<Shared<N>>) {
    let (failures, unseen, disputes, planning_took, spender, starved, continuing, rests) = Default::default();
    let mut this = Loop {
        planner,
        watcher,
        shared,
        failures,
        unseen,
        disputes,
        planning_took,
        spender,
        starved,
        continuing,
        rests,
    };
    loop {
        // Boxed, because thousands of these tasks are idle at any time.
        let next = AssertUnwindSafe(Box::pin(this.round())).catch_unwind().await.unwrap_or_else(|_| {
            tracing::error!(subject = %this.watcher.subject, "planning panicked; this is a bug in unmoor");
            this.shared.api.meters().failed(Category::Panic);
            Next::Wait(Some(this.disputes.fail()))
        });
        match next {
            Next::Retire => {
                this.shared.runner.forget(&this.watcher.subject.id);
                if this.shared.index.retire(&this.watcher) {
                    return;
                }
            }
            Next::Wait(Some(span)) => drop(timeout(span.min(LONGEST_SLEEP), this.watcher.changed()).await),
            Next::Wait(None) => this.watcher.changed().await,
        }
    }
}

impl<N: Node> Loop<N> {
    async fn round(&mut self) -> Next {
        while let Some((written, answered)) = self.unseen.last() {
            if !self.shared.index.shows(written, *answered) {
                return Next::Wait(Some(LONGEST_SLEEP));
            }
            self.unseen.pop();
        }
        self.unseen.shrink_to_fit();
        let turn = match self.spender {
            Some(spender) => Some(self.shared.planners.turn_of(spender).await),
            None => None,
        };
        self.plan_and_write(turn.as_ref()).await.unwrap_or_else(|spender| {
            self.spender = Some(spender);
            Next::Wait(Some(Duration::ZERO))
        })
    }

    /// Fails if it has no turn in a lane, and needs one.
    async fn plan_and_write(&mut self, turn: Option<&Turn>) -> Result<Next, Spender> {
        let shared = self.shared.clone();
        let mut draft = self.draft(turn).await?;
        let has_writes = |draft: &Draft<N>, failures: &Failures| {
            draft.has_work() || draft.actions().iter().chain(draft.reports()).any(|a| failures.is_due(a))
        };
        if !draft.missing().is_empty() {
            return Ok(Next::Wait(None));
        }
        if !draft.actions().is_empty() {
            self.rests = 0;
        }
        if !has_writes(&draft, &self.failures) {
            let next = if draft.forget() { Next::Retire } else { self.wait(draft.wake_at(), None) };
            self.disputes = Backoff::default();
            shared.api.meters().reconciled(&self.watcher.subject, self.planning_took);
            drop(draft);
            self.rest().await;
            return Ok(next);
        }
        if !draft.has_work()
            && draft.actions().is_empty()
            && draft.reports().iter().all(Action::shows_only_progress)
        {
            let wake_at = draft.wake_at();
            drop(draft);
            self.rest().await;
            tokio::select! {
                biased;
                _ = async { shared.progress.lock().await.tick().await } => {}
                () = self.watcher.changed() => return Ok(self.wait(wake_at, Some(Duration::ZERO))),
            }
            draft = self.draft(turn).await?;
        }
        let place = match shared.confirmers.try_acquire() {
            Ok(place) => Ok(place),
            Err(_) => {
                drop(draft);
                let place = shared.confirmers.acquire().await;
                draft = self.draft(turn).await?;
                place
            }
        };
        let writing = Instant::now();
        // Boxed apart from the rest, because thousands of subjects may be queueing above.
        let (next, work) = Box::pin(self.write(draft)).await;
        drop(place);
        shared.api.meters().reconciled(&self.watcher.subject, self.planning_took + writing.elapsed());
        let Some(work) = work else { return Ok(next) };
        shared.runner.perform(*work).await;
        Ok(Next::Wait(Some(Duration::ZERO)))
    }

    /// Also returns the work that the live check has just borne out.
    async fn write(&mut self, draft: Draft<N>) -> (Next, Option<Box<N::Work>>) {
        let shared = self.shared.clone();
        let wake_at = draft.wake_at();
        let confirmation =
            draft.confirm(|action| self.failures.is_due(action)).filter(|_| !*shared.stopping.borrow());
        let Some(confirmation) = confirmation else { return (Next::Wait(None), None) };

        let asked = Instant::now();
        let turn = async {
            let slow_reads_took = asked.elapsed();
            (shared.writers.acquire().await, Instant::now(), slow_reads_took)
        };
        let (question, is_costly) = (confirmation.question().clone(), confirmation.is_costly());
        let (approved, work, oldest_read, (_turn, had_turn, slow_reads_took)) =
            shared.live.confirm(confirmation, turn).await;
        let freshness =
            Freshness::since(oldest_read, self.starved).in_batches(slow_reads_took + had_turn.elapsed());
        let check = WriteCheck::new(&shared, &self.watcher, question, is_costly);
        let allows = |action: &Action, is_report: bool| check.allows(action, is_report);
        // A teardown's first batch stays short, since its status is written only afterwards.
        let Executed { sent, called_off, acted } = tokio::select! {
            executed = shared.executor.execute(&approved, &freshness, &allows) => executed,
            never = async { check.renew(&approved, &freshness).await; pending().await }, if self.continuing => never,
        };
        let may_run = !*shared.stopping.borrow() && freshness.covers(Instant::now(), true);
        let called_off = called_off || (work.is_some() && !may_run);
        let work = work.filter(|_| may_run).map(Box::new);
        self.continuing = called_off;
        self.starved = if called_off && !acted { self.starved + 1 } else { 0 };

        let mut news = false;
        for sent in sent {
            news |= self.failures.note(&sent);
            if let Outcome::Written(written) = sent.outcome {
                self.unseen.push((written, sent.answered));
            }
        }
        if approved.disputed() {
            tracing::debug!(subject = %self.watcher.subject, "the API server does not bear out the cache");
        } else {
            self.disputes = Backoff::default();
        }
        let again = if news || called_off {
            Some(Duration::ZERO)
        } else {
            approved.disputed().then(|| self.disputes.fail())
        };
        (self.wait(wake_at, again), work)
    }

    /// Even a cheap plan must let other tasks run. A large one that only watches its objects go rests ever longer, and
    /// so leaves the processor to the controllers that remove them.
    async fn rest(&mut self) {
        if self.planning_took > CHEAP {
            let waiting = (self.planning_took * self.rests).min(LONGEST_WAITING_REST);
            self.rests = self.rests.saturating_add(REST_FACTOR);
            sleep(waiting.max(self.planning_took * REST_FACTOR)).await
        } else {
            tokio::task::yield_now().await
        }
    }

    async fn draft(&mut self, turn: Option<&Turn>) -> Result<Draft<N>, Spender> {
        let draft = self.draft_once(turn).await?;
        if draft.missing().is_empty() && self.failures.keep_only(&draft) {
            drop(draft);
            return self.draft_once(turn).await;
        }
        Ok(draft)
    }

    async fn draft_once(&mut self, turn: Option<&Turn>) -> Result<Draft<N>, Spender> {
        let (shared, watcher, failures) =
            (self.shared.clone(), self.watcher.clone(), self.failures.to_report());
        let (planner, only_if_cheap) = (self.planner, turn.is_none());
        let plan = move || {
            let (started, id) = (Instant::now(), &watcher.subject.id);
            let question = || Question {
                planner,
                id: id.clone(),
                inputs: Inputs { failures, ..shared.live.discovery().inputs() },
                state: shared.runner.state(id),
            };
            shared.index.draft(&watcher, question, only_if_cheap).map(|draft| (draft, started.elapsed()))
        };
        // On a node no plan has expressions, and more threads would only take memory.
        let (draft, took) = if N::IS_OPERATOR { self.shared.planners.run(turn, plan).await } else { plan() }?;
        (self.planning_took, self.spender) = (took, draft.overrun());
        Ok(draft)
    }

    fn wait(&self, deadline: Option<Timestamp>, again: Option<Duration>) -> Next {
        let deadline = deadline.map(|deadline| {
            Duration::try_from(deadline.duration_since(Timestamp::now())).unwrap_or_default()
        });
        Next::Wait([deadline, again, self.failures.next_retry()].into_iter().flatten().min())
    }
}
