//! What any of the programs answers at `/metrics`. A scrape never asks the API server.

use std::sync::{Arc, Mutex};

use prometheus::{IntGaugeVec, Opts, Registry, Result, TextEncoder};

use crate::{Meters, lock};

type Source = Arc<dyn Fn(&Scrape) -> Result<()> + Send + Sync>;

/// What a program has to say of its present state. Clones share that.
#[derive(Clone, Default)]
pub struct Gauges(Arc<Mutex<Option<Source>>>);

impl Gauges {
    /// Takes the place of any earlier source.
    pub fn read_from(&self, source: impl Fn(&Scrape) -> Result<()> + Send + Sync + 'static) {
        *lock(&self.0) = Some(Arc::new(source));
    }

    /// In Prometheus' text format. It may block.
    pub fn scrape(&self, meters: &Meters, is_ready: bool) -> Result<String> {
        let (scrape, source) = (Scrape::default(), lock(&self.0).clone());
        scrape.gauge("ready", "Whether /readyz succeeds", is_ready.into())?;
        source.map(|source| source(&scrape)).transpose()?;
        TextEncoder.encode_to_string(&[scrape.0.gather(), meters.gather()].concat())
    }
}

/// Made anew for each scrape, so that no series outlives what it counted.
#[derive(Default)]
pub struct Scrape(Registry);

impl Scrape {
    pub fn gauge(&self, name: &str, help: &str, value: u64) -> Result<()> {
        self.gauges(name, help, [], [([], value)])
    }

    /// Values with the same labels add up.
    pub fn gauges<'a, const N: usize>(
        &self,
        name: &str,
        help: &str,
        labels: [&str; N],
        series: impl IntoIterator<Item = ([&'a str; N], u64)>,
    ) -> Result<()> {
        let family = IntGaugeVec::new(Opts::new(name, help).namespace("unmoor"), &labels)?;
        for (words, value) in series {
            let gauge = family.with_label_values(&words);
            gauge.set(gauge.get().saturating_add_unsigned(value));
        }
        self.0.register(Box::new(family))
    }
}
