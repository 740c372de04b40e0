//! One subject's loop: plan, confirm, write, and wait for the next change.

use std::collections::HashSet;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use futures::FutureExt;
use jiff::Timestamp;
use tokio::sync::{Semaphore, watch};
use tokio::time::{sleep, timeout};
use unmoor_plan::{Action, Draft, Inputs, Target, Written};
use unmoor_runtime::{Backoff, Executor, Index, Live, Outcome, Watcher};

use crate::failures::Failures;

/// How long one live check justifies deletes. The rest of a batch waits for the next check.
const FRESH_FOR: Duration = Duration::from_secs(1);
/// A check that is itself slow would otherwise leave no time for deleting.
const FRESH_AT_MOST: Duration = Duration::from_secs(10);
/// A subject that is costly to plan rests this many times as long, so that it cannot crowd out others.
const REST_FACTOR: u32 = 3;
const CHEAP: Duration = Duration::from_millis(5);
/// Timers run on the monotonic clock and deadlines on the wall clock, so long waits are checked again.
const LONGEST_SLEEP: Duration = Duration::from_secs(600);

pub struct Shared {
    pub index: Arc<Index>,
    pub live: Live,
    pub executor: Executor,
    pub writers: Semaphore,
    pub stopping: watch::Receiver<bool>,
}

enum Next {
    /// At the next change, or after this long.
    Wait(Option<Duration>),
    Retire,
}

struct Loop {
    watcher: Arc<Watcher>,
    shared: Arc<Shared>,
    failures: Failures,
    /// Our writes that the index does not show yet.
    unseen: Vec<(Written, Instant)>,
    disputes: Backoff,
    planning_took: Duration,
}

pub async fn run(watcher: Arc<Watcher>, shared: Arc<Shared>) {
    let (failures, unseen, disputes, planning_took) = Default::default();
    let mut this = Loop { watcher, shared, failures, unseen, disputes, planning_took };
    loop {
        // Boxed, because thousands of these tasks are idle at any time.
        let next = AssertUnwindSafe(Box::pin(this.round())).catch_unwind().await.unwrap_or_else(|_| {
            tracing::error!(subject = %this.watcher.subject, "planning panicked; this is a bug in unmoor");
            Next::Wait(Some(this.disputes.fail()))
        });
        match next {
            Next::Retire if this.shared.index.retire(&this.watcher) => return,
            Next::Retire => {}
            Next::Wait(Some(span)) => drop(timeout(span.min(LONGEST_SLEEP), this.watcher.changed()).await),
            Next::Wait(None) => this.watcher.changed().await,
        }
    }
}

impl Loop {
    async fn round(&mut self) -> Next {
        let shared = self.shared.clone();
        while let Some((written, answered)) = self.unseen.last() {
            if !shared.index.shows(written, *answered) {
                return Next::Wait(Some(LONGEST_SLEEP));
            }
            self.unseen.pop();
        }
        self.unseen.shrink_to_fit();

        let mut draft = self.draft();
        let has_writes = |draft: &Draft, failures: &Failures| {
            draft.actions().iter().chain(draft.reports()).any(|a| failures.is_due(a))
        };
        if !draft.missing().is_empty() {
            return Next::Wait(None);
        }
        if !has_writes(&draft, &self.failures) {
            let next = if draft.forget() { Next::Retire } else { self.wait(draft.wake_at(), None) };
            self.disputes = Backoff::default();
            drop(draft);
            // Even a plan with nothing to write must let other tasks run.
            if self.planning_took > CHEAP {
                sleep(self.planning_took * REST_FACTOR).await
            } else {
                tokio::task::yield_now().await
            }
            return next;
        }
        let _turn = match shared.writers.try_acquire() {
            Ok(turn) => Ok(turn),
            Err(_) => {
                drop(draft);
                let turn = shared.writers.acquire().await;
                draft = self.draft();
                turn
            }
        };
        let wake_at = draft.wake_at();
        let confirmation =
            draft.confirm(|action| self.failures.is_due(action)).filter(|_| !*shared.stopping.borrow());
        let Some(confirmation) = confirmation else { return Next::Wait(None) };

        let asked = Instant::now();
        let approved = shared.live.confirm(confirmation).await;
        let guard = Guard {
            subject: self,
            expires: Instant::now() + (asked.elapsed() * 2).clamp(FRESH_FOR, FRESH_AT_MOST),
            second_thoughts: Mutex::new(None),
        };
        let sent = shared.executor.execute(&approved, &|action, first| guard.allows(action, first)).await;
        let cut_short = sent.iter().filter(|sent| sent.action.is_delete()).count()
            < approved.actions().iter().filter(|a| a.is_delete()).count();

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
        let again = if news || cut_short {
            Some(Duration::ZERO)
        } else {
            approved.disputed().then(|| self.disputes.fail())
        };
        self.wait(wake_at, again)
    }

    fn inputs(&self) -> Inputs {
        Inputs { now: Timestamp::now(), failures: self.failures.to_report(), last_seen: None }
    }

    fn draft(&mut self) -> Draft {
        let started = Instant::now();
        let mut draft = self.shared.index.draft(&self.watcher, self.inputs());
        if draft.missing().is_empty() && self.failures.keep_only(&draft) {
            draft = self.shared.index.draft(&self.watcher, self.inputs());
        }
        self.planning_took = started.elapsed();
        draft
    }

    fn wait(&self, deadline: Option<Timestamp>, again: Option<Duration>) -> Next {
        let deadline = deadline.map(|deadline| {
            Duration::try_from(deadline.duration_since(Timestamp::now())).unwrap_or_default()
        });
        Next::Wait([deadline, again, self.failures.next_retry()].into_iter().flatten().min())
    }
}

/// Calls off deletes whose justification has grown old, or has changed since it was confirmed.
struct Guard<'a> {
    subject: &'a Loop,
    expires: Instant,
    /// The deletes that the cache still bore out when it was last asked, and when to ask again.
    second_thoughts: Mutex<Option<(HashSet<Target>, Instant)>>,
}

impl Guard<'_> {
    /// The first few go however late it is, so that a slow API server still sees progress.
    fn allows(&self, delete: &Action, among_first: bool) -> bool {
        let Loop { watcher, shared, .. } = self.subject;
        let now = Instant::now();
        if *shared.stopping.borrow() || (now > self.expires && !among_first) {
            return false;
        }
        let mut second_thoughts = self.second_thoughts.lock().unwrap_or_else(PoisonError::into_inner);
        if watcher.is_disturbed() && second_thoughts.as_ref().is_none_or(|(_, again)| now >= *again) {
            let draft = shared.index.second_thoughts(watcher, self.subject.inputs());
            let wanted = draft
                .actions()
                .iter()
                .filter(|action| action.is_delete())
                .map(|action| action.target().clone());
            *second_thoughts = Some((wanted.collect(), Instant::now() + now.elapsed() * REST_FACTOR));
        }
        second_thoughts.as_ref().is_none_or(|(wanted, _)| wanted.contains(delete.target()))
    }
}
