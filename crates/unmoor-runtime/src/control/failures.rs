//! One subject's writes that did not go through, and when to try each again.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use unmoor_core::{Action, Draft, Failure, Node};

use crate::{Backoff, Outcome, Sent};

#[derive(Default)]
pub struct Failures(BTreeMap<Write, Attempt>);

/// The object's name and UID, and whether the write is to its status.
type Write = (String, String, bool);

struct Attempt {
    action: Action,
    /// `None` after a conflict, which is nothing to report.
    error: Option<String>,
    backoff: Backoff,
    retry_at: Instant,
}

fn write(action: &Action) -> Write {
    (action.target().name.clone(), action.target().uid.clone(), action.is_status())
}

impl Failures {
    pub fn is_due(&self, action: &Action) -> bool {
        let judged_again =
            |attempt: &Attempt| attempt.error.is_none() && attempt.action.target() != action.target();
        self.0.is_empty()
            || self.0.get(&write(action)).is_none_or(|a| a.retry_at <= Instant::now() || judged_again(a))
    }

    /// Returns whether there is something new to put in a status.
    pub fn note(&mut self, sent: &Sent) -> bool {
        let earlier = if self.0.is_empty() { None } else { self.0.remove(&write(sent.action)) };
        let error = match &sent.outcome {
            Outcome::Written(_) => return false,
            Outcome::Outdated => None,
            Outcome::Failed(error) => Some(error.clone()),
        };
        let news = error.is_some() && earlier.as_ref().is_none_or(|earlier| earlier.error.is_none());
        let mut backoff = earlier.map(|earlier| earlier.backoff).unwrap_or_default();
        let retry_at = Instant::now() + backoff.fail();
        self.0.insert(write(sent.action), Attempt { action: sent.action.bare(), error, backoff, retry_at });
        news
    }

    /// Forgets the writes that a plan no longer asks for. Returns whether any had been reported.
    pub fn keep_only<N: Node>(&mut self, draft: &Draft<N>) -> bool {
        if self.0.is_empty() {
            return false;
        }
        let wanted: BTreeSet<Write> = draft.actions().iter().chain(draft.reports()).map(write).collect();
        self.0
            .extract_if(.., |write, _| !wanted.contains(write))
            .filter(|(_, attempt)| attempt.error.is_some())
            .count()
            > 0
    }

    /// A status cannot usefully say that it could not be written.
    pub fn to_report(&self) -> Vec<Failure> {
        let reportable = self.0.iter().filter(|((_, _, status), _)| !status).map(|(_, attempt)| attempt);
        reportable.filter_map(|a| Some(a.action.failure(a.error.clone()?))).collect()
    }

    /// Never at once: a write that is due but was not approved would make a busy loop.
    pub fn next_retry(&self) -> Option<Duration> {
        const SOONEST: Duration = Duration::from_millis(40);
        const OVERDUE: Duration = Duration::from_secs(1);
        let wait = |attempt: &Attempt| {
            attempt.retry_at.checked_duration_since(Instant::now()).map_or(OVERDUE, |wait| wait.max(SOONEST))
        };
        self.0.values().map(wait).min()
    }
}
