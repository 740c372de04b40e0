//! `/metrics`. A scrape reads the index, and never the API server.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use prometheus::{IntGaugeVec, Opts, Registry, Result, TEXT_FORMAT, TextEncoder};
use unmoor_core::Kinds;
use unmoor_plan::census::{Blockers, Census, TrashHealth};
use unmoor_runtime::{Api, Index, lock};

#[derive(Clone)]
pub struct Metrics {
    api: Api,
    kinds: Kinds,
    /// `None` on a standby, which watches nothing.
    index: Arc<Mutex<Option<Arc<Index>>>>,
}

impl Metrics {
    pub fn new(api: Api, kinds: Kinds) -> Metrics {
        Metrics { api, kinds, index: Arc::default() }
    }

    pub fn read_from(&self, index: Option<Arc<Index>>) {
        *lock(&self.index) = index;
    }

    pub fn route(&self) -> Router {
        let metrics = self.clone();
        let scrape = async move || {
            let text = tokio::task::spawn_blocking(move || metrics.scrape()).await;
            let text = text.ok().and_then(Result::ok).ok_or(StatusCode::INTERNAL_SERVER_ERROR);
            text.map(|text| ([(CONTENT_TYPE, TEXT_FORMAT)], text))
        };
        Router::new().route("/metrics", get(scrape))
    }

    fn scrape(&self) -> Result<String> {
        let (scrape, index) = (Scrape::default(), lock(&self.index).clone());
        scrape.gauge("leader", "Whether this replica is the one at work", index.is_some().into())?;
        if let Some(index) = index {
            let unreadable = index.unreadable_roots().len() as u64;
            scrape.gauge(
                "unreadable_kinds",
                "Kinds that the operator needs, and has not read",
                unreadable,
            )?;
            scrape.census(&index.view(|view| Census::take(&self.kinds, view)))?;
        }
        TextEncoder.encode_to_string(&[scrape.0.gather(), self.api.meters().gather()].concat())
    }
}

/// Made anew for each scrape, so that no series outlives what it counted.
#[derive(Default)]
struct Scrape(Registry);

impl Scrape {
    fn census(&self, census: &Census) -> Result<()> {
        if let Some(uninstalling) = census.uninstalling {
            self.gauge("uninstalling", "Whether operators stand down for an uninstall", uninstalling.into())?;
        }
        let policies = census
            .policies
            .iter()
            .flat_map(|roll| [(["true"], roll.up.len() as u64), (["false"], roll.down.len() as u64)]);
        self.gauges("policies", "TeardownPolicies", ["ready"], policies)?;
        let phases = census.teardowns.iter().flat_map(|teardowns| teardowns.by_phase());
        self.gauges("teardowns", "Teardowns", ["phase"], phases.map(|(phase, count)| ([phase], count)))?;

        let blockers = |value: fn(&Blockers) -> u64| {
            census.blockers.iter().map(move |group| ([group.kind, group.reason], value(group)))
        };
        let (labels, ages) = (["kind", "reason"], blockers(|group| group.age_seconds));
        self.gauges("blockers", "Blockers that statuses list", labels, blockers(|group| group.count))?;
        self.gauges("blocker_age_seconds", "Age of the oldest blocker", labels, ages)?;

        let kept =
            || census.kept.by_state().into_iter().filter_map(|(state, amount)| Some(([state], amount?)));
        let volumes = kept().map(|(state, amount)| (state, amount.volumes));
        self.gauges("kept_volumes", "Volumes that have outlived their claims", ["state"], volumes)?;
        let bytes = kept().map(|(state, amount)| (state, amount.bytes));
        self.gauges("kept_bytes", "Capacity of the kept volumes", ["state"], bytes)?;
        census.trash.as_ref().map_or(Ok(()), |trash| self.trash(trash))
    }

    /// Prometheus gives `namespace` to the operator's own pod.
    fn trash(&self, trash: &TrashHealth) -> Result<()> {
        for (name, help, sums) in [
            ("trash_bytes", "Capacity of the volumes in the trash", &trash.bytes),
            (
                "trash_over_limit_bytes",
                "The part of it that is beyond its classes' limits",
                &trash.bytes_over_limit,
            ),
        ] {
            self.gauges(
                name,
                help,
                ["claim_namespace"],
                sums.iter().map(|(name, bytes)| ([&**name], *bytes)),
            )?;
        }
        self.gauge(
            "trash_uncovered_claims",
            "Claims that ask for the trash and would not go there",
            trash.uncovered_claims,
        )?;
        let removed = trash.classes_removed.iter().map(|class| ([&**class], 1));
        self.gauges(
            "trash_removed",
            "Classes that have lost their trash in the last day",
            ["storage_class"],
            removed,
        )?;
        self.gauge(
            "trash_purge_overdue_seconds",
            "Age of the oldest purge that is due and not done",
            trash.purge_overdue_seconds,
        )
    }

    fn gauge(&self, name: &str, help: &str, value: u64) -> Result<()> {
        self.gauges(name, help, [], [([], value)])
    }

    fn gauges<'a, const N: usize>(
        &self,
        name: &str,
        help: &str,
        labels: [&str; N],
        series: impl IntoIterator<Item = ([&'a str; N], u64)>,
    ) -> Result<()> {
        let family = IntGaugeVec::new(Opts::new(name, help).namespace("unmoor"), &labels)?;
        for (words, value) in series {
            family.with_label_values(&words).set(value.try_into().unwrap_or(i64::MAX));
        }
        self.0.register(Box::new(family))
    }
}
