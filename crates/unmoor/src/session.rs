//! What the commands that read and write a cluster on a person's behalf have in common.

use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use serde_json::{Value, json};
use unmoor_api::Home;
use unmoor_core::catalog::TO_IGNORE;
use unmoor_core::{
    Action, Approved, Gap, Kind, Kinds, Look, Object, Objects, Query, Seen, Served, ServedKinds, Store, View,
};
use unmoor_plan::Features;
use unmoor_plan::registry;
use unmoor_runtime::{Api, Discovery, Executed, Executor, Freshness, Lane, Limits, Live, Outcome, Sent};

use crate::catalog::Given;
use crate::cluster::ClusterFlags;
use crate::spelling::{ALIKE, likeness};

/// A cluster that has not answered by then counts as unreachable.
const FIRST_ANSWER: Duration = Duration::from_secs(8);

/// `KIND/NAME` or `KIND NAME`.
#[derive(clap::Args)]
pub struct ObjectName {
    /// The object, in any of kubectl's spellings
    #[arg(value_name = "KIND/NAME")]
    object: String,
    /// The name, if it is given apart from the kind
    #[arg(hide = true)]
    name: Option<String>,
}

impl ObjectName {
    pub fn split(&self) -> Result<(&str, &str)> {
        split(&self.object, self.name.as_deref())
    }
}

pub fn split<'a>(object: &'a str, name: Option<&'a str>) -> Result<(&'a str, &'a str)> {
    match (object.split_once('/'), name) {
        (Some((kind, name)), None) if !kind.is_empty() && !name.is_empty() => Ok((kind, name)),
        (None, Some(name)) => Ok((object, name)),
        _ => bail!("expected KIND/NAME, such as pvc/data or namespace/shop"),
    }
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Json {
    Json,
}

pub struct Session {
    pub served_kinds: Arc<ServedKinds>,
    pub kinds: Kinds,
    pub live: Live,
    pub home: Home,
    /// From `-n`, or else from the kubeconfig.
    pub namespace: String,
    pub executor: Executor,
    api: Api,
    /// Rounds in a row whose reads were too old for any write.
    starved: AtomicU32,
}

impl Session {
    pub async fn open(cluster: &ClusterFlags) -> Result<Session> {
        Session::with(&Given::read(&cluster.catalog)?, cluster).await
    }

    pub async fn with(given: &Given, cluster: &ClusterFlags) -> Result<Session> {
        let connection = cluster.connect(Limits::default()).await?;
        crate::clock::follow(&connection.api);
        let kinds = registry(Features::ALL).kinds().clone();
        let first_look = async {
            let home = cluster.home.find(&connection.api).await?;
            let discovery = Discovery::new(connection.api.clone().at_home(home.clone()), &kinds);
            anyhow::Ok((discovery.served_kinds().await?, discovery, home))
        };
        let answer = tokio::time::timeout(FIRST_ANSWER, first_look).await;
        let (served_kinds, discovery, home) = answer
            .unwrap_or_else(|_| Err(anyhow!("no answer within {} s", FIRST_ANSWER.as_secs())))
            .with_context(|| format!("cannot reach the cluster at {}", connection.server))?;
        let served_kinds = Arc::new(served_kinds);
        let discovery = discovery.for_command(served_kinds.clone(), given.checked_against(&served_kinds)?);
        Ok(Session {
            served_kinds,
            kinds,
            home,
            live: Live::new(discovery.clone(), None),
            api: connection.api,
            executor: Executor::new(discovery),
            starved: AtomicU32::new(0),
            namespace: connection.namespace,
        })
    }

    /// The kind that kubectl would take a word for.
    pub fn kind(&self, word: &str) -> Result<&Served> {
        self.served_kinds.named(word).first().copied().ok_or_else(|| self.unknown(word))
    }

    /// For a command that writes.
    pub fn only_kind(&self, word: &str) -> Result<&Served> {
        match &self.served_kinds.named(word)[..] {
            [] | [_] => self.kind(word),
            several => {
                let choices: Vec<String> = several
                    .iter()
                    .map(|served| format!("{}.{}", served.info.plural, served.kind.group()))
                    .collect();
                bail!("`{word}` is ambiguous; write one of: {}", choices.join(", "))
            }
        }
    }

    fn unknown(&self, word: &str) -> anyhow::Error {
        let lower = word.to_lowercase();
        let name = lower.split('.').next().unwrap_or_default();
        let spellings = self
            .served_kinds
            .kinds
            .iter()
            .flat_map(|served| served.spellings.iter().map(move |word| (served, word)));
        let scored = spellings.map(|(served, spelling)| (likeness(name, spelling), served, spelling));
        let best = scored.rev().filter(|(score, ..)| *score >= ALIKE).max_by(|a, b| a.0.total_cmp(&b.0));
        let suggestion = best.map(|(_, served, spelling)| {
            let group = Some(served.kind.group()).filter(|group| name != lower && !group.is_empty());
            format!(
                "; did you mean `{spelling}{}`?",
                group.map(|group| format!(".{group}")).unwrap_or_default()
            )
        });
        let silent = match &self.served_kinds.stale[..] {
            [] => String::new(),
            groups => format!(" (these groups did not answer: {})", groups.join(", ")),
        };
        anyhow!("the cluster has no kind `{word}`{}{silent}", suggestion.unwrap_or_default())
    }

    /// Empty for a cluster-scoped kind.
    pub fn namespace_for(&self, served: &Served) -> &str {
        if served.info.namespaced { &self.namespace } else { "" }
    }

    pub async fn read(&self, query: Query) -> Result<Objects> {
        self.live.read(&query).await.map_err(|cause| anyhow!("{}", Gap { kind: query.kind.clone(), cause }))
    }

    pub async fn get(&self, kind: &Kind, namespace: &str, name: &str) -> Result<Option<Arc<Object>>> {
        Ok(self.read(Query::named(kind, namespace, name, Look::Live)).await?.first().cloned())
    }

    /// One of the core group's objects with all its data, of which queries get none from a Secret.
    pub async fn whole(&self, resource: &str, object: &Object) -> Result<Value> {
        let path = format!("/api/v1/namespaces/{}/{resource}/{}", object.namespace(), object.name());
        Ok(self.api.get(&path, Lane::Normal).await?)
    }

    /// Fails if the API server, which may know its kinds without etcd, gives no answer about an object.
    /// Returns whether it said that there is none.
    pub async fn first_read(&self, kind: &Kind, namespace: &str, name: &str) -> Result<bool> {
        let answer = tokio::time::timeout(FIRST_ANSWER, self.get(kind, namespace, name)).await;
        let late = |_| anyhow!("the cluster gave no answer within {} s", FIRST_ANSWER.as_secs());
        Ok(matches!(answer.map_err(late)?, Ok(None)))
    }

    /// Runs a pure function on fresh reads, none of which it can do without.
    pub async fn ask<T>(&self, run: impl Fn(&View) -> Seen<T>) -> Result<T> {
        Ok(self.decide(|view| Ok((run(view)?, Vec::new()))).await?.0)
    }

    /// Like [`Session::ask`], for a function that also asks for writes.
    pub async fn decide<T>(&self, run: impl Fn(&View) -> Seen<(T, Vec<Action>)>) -> Result<(T, Decision)> {
        let (mut store, freshness) = (Store::default(), self.fresh_since(Instant::now()));
        let (answer, approved) = self.live.decide(&mut store, run).await.map_err(|unknown| {
            let gap = store.gaps().into_iter().find(|gap| gap.kind.name() == unknown.kind);
            match gap {
                Some(_) if unknown.message.contains(TO_IGNORE) => anyhow!(unknown.message),
                Some(gap) => anyhow!(gap.to_string()),
                None => anyhow!(unknown.to_string()),
            }
        })?;
        Ok((answer, Decision { approved, freshness }))
    }

    /// Decides on one write, and sends it. Returns whether none was left undone.
    pub async fn write(&self, run: impl Fn(&View) -> Seen<Option<Action>>) -> Result<bool> {
        let ((), decision) = self.decide(|view| Ok(((), Vec::from_iter(run(view)?)))).await?;
        Ok(self.send(&decision).await?.all)
    }

    /// Whether this user may do that to one of the core group's resources.
    pub async fn may(&self, verb: &str, resource: &str, namespace: &str) -> Result<bool> {
        Ok(self
            .api
            .review_access(json!({"verb": verb, "resource": resource, "namespace": namespace}))
            .await?)
    }

    pub fn fresh_since(&self, oldest_read: Instant) -> Freshness {
        Freshness::since(oldest_read, self.starved.load(Relaxed))
    }

    /// Fails with the first write that does.
    pub async fn send(&self, decision: &Decision) -> Result<Written> {
        let (approved, mut count) = (&decision.approved, 0);
        for Sent { action, outcome, .. } in self.execute(decision).await {
            match outcome {
                Outcome::Written(_) => count += usize::from(!approved.reports().contains(action)),
                Outcome::Outdated => {}
                Outcome::Failed(error) => {
                    bail!("{} {}: {error}", action.target().kind.name(), action.target().name)
                }
            }
        }
        Ok(Written { any: count > 0, all: count == approved.actions().len() })
    }

    /// Leaves out the writes for which the reads have grown too old.
    pub async fn execute<'a>(&self, Decision { approved, freshness }: &'a Decision) -> Vec<Sent<'a>> {
        let Executed { sent, called_off, acted } =
            self.executor.execute(approved, freshness, &|_, _| true).await;
        match (called_off, acted) {
            (_, true) => self.starved.store(0, Relaxed),
            (true, false) => drop(self.starved.fetch_add(1, Relaxed)),
            (false, false) => {}
        }
        sent
    }
}

/// Writes, and until when the reads behind them count.
pub struct Decision {
    pub approved: Approved,
    pub freshness: Freshness,
}

/// A write that did not go through met a newer version, or came too long after its reads. It must be decided again.
pub struct Written {
    pub any: bool,
    pub all: bool,
}
