//! The commands that explain deletions. They only read.

pub mod audit;
mod dot;
pub mod orphans;
pub mod plan;
mod sweep;
pub mod watch;
pub mod why;

use std::sync::Arc;

use anyhow::{Result, anyhow};
use serde::Serialize;
use unmoor_core::{Gap, Kind, Look, Object, Query, Store, Unseen, View};
use unmoor_explain::why::Cause;
use unmoor_explain::{Cluster, Reference, conversion_advice, details};

use crate::session::Session;
use crate::terminal;
use crate::terminal::WAITING;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Json,
    Dot,
}

#[derive(Serialize)]
struct Answer<T> {
    #[serde(flatten)]
    body: T,
    complete: bool,
    /// What could not be read or foreseen.
    gaps: Vec<String>,
}

async fn ask<T>(session: &Session, run: impl Fn(&Cluster) -> T) -> Answer<T> {
    let mut store = Store::keeping(details);
    let explain = |view: &View| {
        let cluster = Cluster::new(view, &session.served_kinds, &session.kinds);
        (run(&cluster), cluster.gaps())
    };
    let (body, others) = session.live.settle(&mut store, explain).await;
    let gaps: Vec<String> = store.gaps().iter().map(Gap::to_string).chain(others).collect();
    Answer { body, complete: gaps.is_empty(), gaps }
}

impl<T> Answer<Result<T>> {
    fn transpose(self) -> Result<Answer<T>> {
        let gaps = self.incompleteness().filter(|gaps| !gaps.contains("conversion webhook"));
        let qualify = |error: anyhow::Error| match gaps.filter(|gaps| !gaps.contains(&error.to_string())) {
            Some(gaps) => anyhow!("{error}, as far as can be seen: {gaps}"),
            None => error,
        };
        Ok(Answer { body: self.body.map_err(qualify)?, complete: self.complete, gaps: self.gaps })
    }
}

impl<T> Answer<T> {
    fn incompleteness(&self) -> Option<String> {
        const DENIED: &str = "you may not list ";
        let (denied, others): (Vec<&String>, Vec<&String>) =
            self.gaps.iter().partition(|gap| gap.starts_with(DENIED));
        let resources: Vec<&str> = denied.iter().map(|gap| &gap[DENIED.len()..]).collect();
        let denied = (!resources.is_empty()).then(|| format!("{DENIED}{}", resources.join(", ")));
        let all: Vec<String> = others.into_iter().cloned().chain(denied).collect();
        (!self.complete).then(|| all.join("; "))
    }

    /// A total, which is a lower bound if the answer is incomplete.
    fn size(&self, bytes: u64) -> String {
        format!("{}{}", if self.complete { "" } else { "at least " }, unmoor_api::readable_size(bytes))
    }

    /// The lines below a graph or a live tree.
    fn caption(&self, warnings: &[String], last: String) -> Vec<String> {
        let gaps = self.incompleteness().map(|gaps| format!("Incomplete: {gaps}"));
        let warnings = warnings.iter().map(|warning| format!("Warning: {warning}"));
        gaps.into_iter().chain(warnings).chain([last]).collect()
    }

    fn print_gaps(&self) {
        self.incompleteness().inspect(|gaps| paragraph("Incomplete", gaps));
    }
}

fn wording(cause: &Cause) -> String {
    format!("{}{}", cause.message, if cause.guess { " (a guess)" } else { "" })
}

fn paragraph(label: &str, text: &str) {
    terminal::spans(&[(WAITING, label), (terminal::PLAIN, ": "), (terminal::PLAIN, text)]);
}

/// The object that a command was pointed at.
struct Target {
    kind: Kind,
    name: Reference,
}

impl Target {
    async fn new(session: &Session, kind: &str, name: &str) -> Result<Target> {
        let served = session.kind(kind)?;
        session.first_read(&served.kind, session.namespace_for(served), name).await?;
        Ok(Target {
            kind: served.kind.clone(),
            name: Reference::new(&served.kind, session.namespace_for(served), name),
        })
    }

    fn find(&self, cluster: &Cluster) -> Result<Option<Arc<Object>>> {
        let query = Query::named(&self.kind, &self.name.namespace, &self.name.name, Look::Live);
        let unread = |cause: Unseen| {
            let advice = conversion_advice(&self.kind, &cause, cluster);
            anyhow!(advice.unwrap_or_else(|| Gap { kind: self.kind.clone(), cause }.to_string()))
        };
        Ok(cluster.view.read(&query).map_err(unread)?.first().cloned())
    }

    fn missing(&self) -> anyhow::Error {
        anyhow!("there is no {}", self.name.seen_from(""))
    }
}
