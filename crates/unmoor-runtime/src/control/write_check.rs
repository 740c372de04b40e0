//! Calls off writes whose justification has changed since it was confirmed, and keeps it fresh while it has not.

use std::collections::HashSet;
use std::sync::Mutex;
use std::time::Instant;

use tokio::time::sleep;
use unmoor_core::{Action, Approved, Node, Question};

use super::shared::{REST_FACTOR, Shared};
use crate::freshness::BATCH;
use crate::sync::aside_if;
use crate::{Freshness, Watcher, lock};

/// A long batch ends after this many, so that its status shows progress.
const RENEWALS: usize = 7;

pub struct WriteCheck<'a, N: Node> {
    shared: &'a Shared<N>,
    watcher: &'a Watcher,
    /// The draft's own, so that only a change in the cache makes a second plan differ.
    question: Question<N>,
    is_costly: bool,
    replanned: Mutex<Option<Replanned>>,
}

struct Replanned {
    /// The writes that the cache still bore out, and whether each is a delete.
    wanted: HashSet<Action>,
    ask_again: Instant,
}

impl<'a, N: Node> WriteCheck<'a, N> {
    pub fn new(
        shared: &'a Shared<N>,
        watcher: &'a Watcher,
        question: Question<N>,
        is_costly: bool,
    ) -> WriteCheck<'a, N> {
        WriteCheck { shared, watcher, question, is_costly, replanned: Mutex::new(None) }
    }

    pub fn allows(&self, action: &Action, is_report: bool) -> bool {
        !*self.shared.stopping.borrow() && (is_report || self.is_still_wanted(action))
    }

    /// Repeats the live check while the deletes go on, so that a long batch need not stop for it.
    pub async fn renew(&self, approved: &Approved, freshness: &Freshness) {
        for _ in 0..RENEWALS {
            sleep(BATCH * 2 / 3).await;
            let checked = Instant::now();
            if !self.shared.live.still_holds(approved).await {
                return freshness.end_at(checked);
            }
            freshness.replace(Freshness::since(checked, 0).in_batches(checked.elapsed()));
        }
    }

    fn is_still_wanted(&self, action: &Action) -> bool {
        let (mut last, now) = (lock(&self.replanned), Instant::now());
        if self.watcher.is_disturbed() && last.as_ref().is_none_or(|last| now >= last.ask_again) {
            let question = self.question.clone();
            let draft = aside_if(self.is_costly, || self.shared.index.replan(self.watcher, question));
            let wanted = draft.actions().iter().map(Action::bare).collect();
            *last = Some(Replanned { wanted, ask_again: Instant::now() + now.elapsed() * REST_FACTOR });
        }
        last.as_ref().is_none_or(|last| last.wanted.contains(&action.bare()))
    }
}
