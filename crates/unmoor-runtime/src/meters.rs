//! Counts what this process has done. No label holds the name of an object.

use std::time::Duration;

use prometheus::core::Collector;
use prometheus::proto::MetricFamily;
use prometheus::{HistogramOpts, HistogramVec, IntCounter, IntCounterVec, Opts, Registry};
use unmoor_core::{Action, Subject};

use crate::{Error, Outcome};

const SECONDS: [f64; 9] = [0.001, 0.005, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0, 60.0];

pub struct Meters {
    registry: Registry,
    deletes: IntCounterVec,
    reclaimed: IntCounter,
    rounds: HistogramVec,
    errors: IntCounterVec,
    dead_watches: IntCounter,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Category {
    Forbidden,
    Refused,
    Throttled,
    Server,
    Network,
    Panic,
}

impl Category {
    const ALL: [Category; 6] = {
        use Category::*;
        [Forbidden, Refused, Throttled, Server, Network, Panic]
    };

    /// `None` for the answers of an ordinary day: not found, a conflict, and a version too old to watch from.
    pub(crate) fn of(error: &Error) -> Option<Category> {
        match error {
            Error::Status { code: 404 | 409 | 410, .. } => None,
            Error::Status { code: 401 | 403, .. } => Some(Category::Forbidden),
            Error::Status { code: 429, .. } => Some(Category::Throttled),
            Error::Status { code: 400..500, .. } => Some(Category::Refused),
            Error::Status { .. } | Error::Unreadable(_) => Some(Category::Server),
            Error::Transport(_) => Some(Category::Network),
        }
    }

    fn label(self) -> &'static str {
        match self {
            Category::Forbidden => "forbidden",
            Category::Refused => "refused",
            Category::Throttled => "throttled",
            Category::Server => "server",
            Category::Network => "network",
            Category::Panic => "panic",
        }
    }
}

impl Default for Meters {
    fn default() -> Meters {
        Meters::new().expect("the names of the meters are valid and distinct")
    }
}

impl Meters {
    fn new() -> prometheus::Result<Meters> {
        let rounds = HistogramOpts::new(
            "unmoor_reconcile_duration_seconds",
            "Time to plan one subject, and to confirm and send its writes",
        );
        let errors = Opts::new("unmoor_errors_total", "Requests that failed, and plans that panicked");
        let meters = Meters {
            registry: Registry::new(),
            deletes: IntCounterVec::new(
                Opts::new("unmoor_deletes_total", "Deletes that were sent"),
                &["kind", "outcome"],
            )?,
            reclaimed: IntCounter::new(
                "unmoor_reclaimed_bytes_total",
                "Capacity that was handed over to be erased",
            )?,
            rounds: HistogramVec::new(rounds.buckets(SECONDS.into()), &["subject"])?,
            errors: IntCounterVec::new(errors, &["category"])?,
            dead_watches: IntCounter::new(
                "unmoor_dead_watches_total",
                "Watches that fell silent, and were replaced",
            )?,
        };
        meters.registry.register(Box::new(meters.deletes.clone()))?;
        meters.registry.register(Box::new(meters.reclaimed.clone()))?;
        meters.registry.register(Box::new(meters.rounds.clone()))?;
        meters.registry.register(Box::new(meters.errors.clone()))?;
        meters.registry.register(Box::new(meters.dead_watches.clone()))?;
        // Prometheus cannot see the first rise of a series that did not exist before.
        Category::ALL
            .into_iter()
            .for_each(|category| meters.errors.with_label_values(&[category.label()]).reset());
        Ok(meters)
    }

    /// Adds a counter of one program's own.
    pub fn add<T: Collector + Clone + 'static>(&self, counter: prometheus::Result<T>) -> T {
        let added =
            counter.and_then(|counter| self.registry.register(Box::new(counter.clone())).map(|()| counter));
        added.expect("the names of the meters are valid and distinct")
    }

    pub(crate) fn gather(&self) -> Vec<MetricFamily> {
        self.registry.gather()
    }

    pub(crate) fn sent(&self, action: &Action, outcome: &Outcome) {
        let word = match outcome {
            Outcome::Written(_) => {
                let erased = action.erasure().filter(|erasure| !erasure.is_put_off);
                self.reclaimed.inc_by(erased.map_or(0, |erasure| erasure.bytes));
                "deleted"
            }
            Outcome::Outdated => "outdated",
            Outcome::Failed(_) => "failed",
        };
        if action.is_delete() {
            self.deletes.with_label_values(&[action.target().kind.name(), word]).inc();
        }
    }

    pub(crate) fn reconciled(&self, subject: &Subject, took: Duration) {
        self.rounds.with_label_values(&[subject.planner]).observe(took.as_secs_f64());
    }

    pub(crate) fn watch_died(&self) {
        self.dead_watches.inc();
    }

    pub(crate) fn failed(&self, category: Category) {
        self.errors.with_label_values(&[category.label()]).inc();
    }
}

#[cfg(test)]
mod tests {
    use super::Category::*;
    use super::*;

    #[test]
    fn a_lost_race_is_no_error_and_every_other_answer_has_a_category() {
        let of = |code: u16| Category::of(&Error::from_status(code, &Default::default()));
        assert_eq!([404, 409, 410].map(of), [None; 3]);
        assert_eq!(
            [401, 403, 400, 422, 429, 500, 503].map(of),
            [Forbidden, Forbidden, Refused, Refused, Throttled, Server, Server].map(Some)
        );
    }
}
