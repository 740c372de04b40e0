//! Calls off writes whose justification has grown old, or has changed since it was confirmed.

use std::collections::HashSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::{Watcher, lock};
use jiff::Timestamp;
use tokio::time::sleep;
use unmoor_plan::{Action, Approved, Inputs, Target};

use super::subject::{REST_FACTOR, Shared};

const BATCH: Duration = Duration::from_secs(1);
/// A long batch ends after this many, so that its status shows progress.
const RENEWALS: usize = 7;
const OLDEST: Duration = Duration::from_secs(10);

/// Until when one live check justifies writes.
pub struct Freshness {
    batch_ends: Instant,
    expires: Instant,
}

impl Freshness {
    /// `checked` is when the last reads began, and `took` how long all of them did. Each round that
    /// was `starved` of time doubles the limit, so that the slowest API server still sees progress.
    pub fn new(checked: Instant, took: Duration, starved: u32) -> Freshness {
        // A check that is itself slow would otherwise leave little time for deleting.
        let batch_ends = Instant::now() + BATCH.max(took * 2);
        Freshness { batch_ends, expires: checked + OLDEST * (1 << starved.min(8)) }
    }

    fn covers(&self, now: Instant, among_first: bool) -> bool {
        now <= self.expires && (among_first || now <= self.batch_ends)
    }
}

pub struct Guard<'a> {
    shared: &'a Shared,
    watcher: &'a Watcher,
    inputs: Inputs,
    freshness: Mutex<Freshness>,
    second_thoughts: Mutex<Option<SecondThoughts>>,
    called_off: AtomicBool,
}

struct SecondThoughts {
    /// The writes that the cache still bore out, and whether each is a delete.
    wanted: HashSet<(Target, bool)>,
    ask_again: Instant,
}

impl<'a> Guard<'a> {
    pub fn new(shared: &'a Shared, watcher: &'a Watcher, inputs: Inputs, freshness: Freshness) -> Guard<'a> {
        Guard {
            shared,
            watcher,
            inputs,
            freshness: Mutex::new(freshness),
            second_thoughts: Mutex::new(None),
            called_off: AtomicBool::new(false),
        }
    }

    pub fn allows(&self, action: &Action, among_first: bool) -> bool {
        let now = Instant::now();
        let allowed = !*self.shared.stopping.borrow()
            && (action.is_status()
                || (lock(&self.freshness).covers(now, among_first) && self.is_still_wanted(action, now)));
        self.called_off.fetch_or(!allowed, Relaxed);
        allowed
    }

    pub fn allows_errand(&self) -> bool {
        let allowed = !*self.shared.stopping.borrow() && lock(&self.freshness).covers(Instant::now(), true);
        self.called_off.fetch_or(!allowed, Relaxed);
        allowed
    }

    /// Repeats the live check while the deletes go on, so that a long batch need not stop for it.
    pub async fn renew(&self, approved: &Approved) {
        for _ in 0..RENEWALS {
            sleep(BATCH * 2 / 3).await;
            let checked = Instant::now();
            if !self.shared.live.still_holds(approved).await {
                lock(&self.freshness).expires = checked;
                return;
            }
            *lock(&self.freshness) = Freshness::new(checked, checked.elapsed(), 0);
        }
    }

    pub fn called_off(&self) -> bool {
        self.called_off.load(Relaxed)
    }

    fn is_still_wanted(&self, action: &Action, now: Instant) -> bool {
        let write = |action: &Action| (action.target().clone(), action.is_delete());
        let mut thoughts = lock(&self.second_thoughts);
        if self.watcher.is_disturbed() && thoughts.as_ref().is_none_or(|thoughts| now >= thoughts.ask_again) {
            let inputs = Inputs { now: Timestamp::now(), ..self.inputs.clone() };
            let wanted =
                self.shared.index.second_thoughts(self.watcher, inputs).actions().iter().map(write).collect();
            *thoughts =
                Some(SecondThoughts { wanted, ask_again: Instant::now() + now.elapsed() * REST_FACTOR });
        }
        thoughts.as_ref().is_none_or(|thoughts| thoughts.wanted.contains(&write(action)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_check_covers_a_short_batch_and_nothing_after_a_long_pause() {
        let checked = Instant::now();
        let after = |seconds: u64| checked + Duration::from_secs(seconds);
        let fresh = Freshness::new(checked, Duration::ZERO, 0);
        assert!(fresh.covers(after(0), false) && fresh.covers(after(9), true));
        assert!(!fresh.covers(after(9), false) && !fresh.covers(after(11), true));
        assert!(!Freshness::new(checked, Duration::from_secs(60), 0).covers(after(11), false));
        assert!(Freshness::new(checked, Duration::ZERO, 1).covers(after(11), true));
    }
}
