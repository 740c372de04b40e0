//! `/metrics`. A scrape reads the index, and never the API server.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::registry::Registry;
use unmoor_core::Kinds;
use unmoor_plan::census::{Blockers, Census};
use unmoor_runtime::{Api, Index, lock};

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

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
            text.map(|text| ([(CONTENT_TYPE, OPEN_METRICS)], text))
                .map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)
        };
        Router::new().route("/metrics", get(scrape))
    }

    fn scrape(&self) -> String {
        let (mut scrape, index) = (Scrape(Registry::with_prefix("unmoor")), lock(&self.index).clone());
        scrape.gauge("leader", "Whether this replica is the one at work", index.is_some().into());
        if let Some(index) = index {
            let unreadable = index.unreadable_roots().len() as u64;
            scrape.gauge("unreadable_kinds", "Kinds that the operator needs, and has not read", unreadable);
            scrape.census(&index.view(|view| Census::take(&self.kinds, view)));
        }
        self.api.meters().register(&mut scrape.0);
        let mut text = String::new();
        // Writing to a String cannot fail.
        let _ = encode(&mut text, &scrape.0);
        text
    }
}

/// Made anew for each scrape, so that no series outlives what it counted.
struct Scrape(Registry);

impl Scrape {
    fn census(&mut self, census: &Census) {
        if let Some(uninstalling) = census.uninstalling {
            self.gauge("uninstalling", "Whether operators stand down for an uninstall", uninstalling.into());
        }
        let policies =
            census.policies.iter().flat_map(|roll| [("true", roll.up.len()), ("false", roll.down.len())]);
        self.gauges(
            "policies",
            "TeardownPolicies",
            ["ready"],
            policies.map(|(ready, count)| ([ready], count as u64)),
        );
        let phases = census.teardowns.iter().flat_map(|teardowns| teardowns.by_phase());
        self.gauges("teardowns", "Teardowns", ["phase"], phases.map(|(phase, count)| ([phase], count)));

        let blockers = |value: fn(&Blockers) -> u64| {
            census.blockers.iter().map(move |group| ([group.kind, group.reason], value(group)))
        };
        let labels = ["kind", "reason"];
        self.gauges("blockers", "Blockers that statuses list", labels, blockers(|group| group.count));
        self.gauges(
            "blocker_age_seconds",
            "Age of the oldest blocker",
            labels,
            blockers(|group| group.age_seconds),
        );

        let kept =
            || census.kept.by_state().into_iter().filter_map(|(state, amount)| Some(([state], amount?)));
        let volumes = kept().map(|(state, amount)| (state, amount.volumes));
        self.gauges("kept_volumes", "Volumes that have outlived their claims", ["state"], volumes);
        let bytes = kept().map(|(state, amount)| (state, amount.bytes));
        self.gauges("kept_bytes", "Capacity of the kept volumes", ["state"], bytes);
    }

    fn gauge(&mut self, name: &str, help: &str, value: u64) {
        self.0.register(name, help, ConstGauge::new(value));
    }

    fn gauges<const N: usize>(
        &mut self,
        name: &str,
        help: &str,
        labels: [&'static str; N],
        series: impl Iterator<Item = ([&'static str; N], u64)>,
    ) {
        let family = Family::<Vec<_>, Gauge>::default();
        for (words, value) in series {
            family
                .get_or_create(&labels.into_iter().zip(words).collect())
                .set(value.try_into().unwrap_or(i64::MAX));
        }
        self.0.register(name, help, family);
    }
}
