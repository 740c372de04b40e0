//! Counts what this process has done. No label holds the name of an object.

use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;
use unmoor_core::{Action, Subject};

use crate::{Error, Outcome};

const SECONDS: [f64; 9] = [0.001, 0.005, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0, 60.0];

type Label = [(&'static str, &'static str); 1];

pub struct Meters {
    deletes: Family<[(&'static str, String); 2], Counter>,
    reclaimed: Counter,
    rounds: Family<Label, Histogram, fn() -> Histogram>,
    errors: Family<Label, Counter>,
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

    fn label(self) -> Label {
        let word = match self {
            Category::Forbidden => "forbidden",
            Category::Refused => "refused",
            Category::Throttled => "throttled",
            Category::Server => "server",
            Category::Network => "network",
            Category::Panic => "panic",
        };
        [("category", word)]
    }
}

impl Default for Meters {
    fn default() -> Meters {
        let (deletes, reclaimed, errors) = Default::default();
        let meters = Meters {
            deletes,
            reclaimed,
            errors,
            rounds: Family::new_with_constructor(|| Histogram::new(SECONDS)),
        };
        // Prometheus cannot see the first rise of a series that did not exist before.
        Category::ALL.into_iter().for_each(|category| drop(meters.errors.get_or_create(&category.label())));
        meters
    }
}

impl Meters {
    pub fn register(&self, registry: &mut Registry) {
        registry.register("deletes", "Deletes that were sent", self.deletes.clone());
        registry.register(
            "reclaimed_bytes",
            "Capacity that was handed over to be erased",
            self.reclaimed.clone(),
        );
        registry.register(
            "reconcile_duration_seconds",
            "Time to plan one subject, and to confirm and send its writes",
            self.rounds.clone(),
        );
        registry.register("errors", "Requests that failed, and plans that panicked", self.errors.clone());
    }

    pub(crate) fn sent(&self, action: &Action, outcome: &Outcome) {
        let word = match outcome {
            Outcome::Written(_) => {
                self.reclaimed.inc_by(action.reclaims());
                "deleted"
            }
            Outcome::Outdated => "outdated",
            Outcome::Failed(_) => "failed",
        };
        if action.is_delete() {
            let kind = action.target().kind.name().to_owned();
            self.deletes.get_or_create(&[("kind", kind), ("outcome", word.to_owned())]).inc();
        }
    }

    pub(crate) fn reconciled(&self, subject: &Subject, took: Duration) {
        self.rounds.get_or_create(&[("subject", subject.planner)]).observe(took.as_secs_f64());
    }

    pub(crate) fn failed(&self, category: Category) {
        self.errors.get_or_create(&category.label()).inc();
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
