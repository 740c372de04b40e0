//! `unmoor abandon`

mod teardown;
mod volume;

use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use jiff::Timestamp;
use unmoor_plan::{Action, Approved, Inputs, Kind, KindInfo, Look, Object, Objects, Query, Subject, kinds};
use unmoor_runtime::{Discovery, Executor, Limits, Live, Outcome};

use crate::cluster::ClusterFlags;

#[derive(clap::Args)]
pub struct Flags {
    /// The owner, one of its Teardowns, or a LocalVolume
    #[arg(value_name = "KIND/NAME")]
    object: String,
    /// The name, if it is given apart from the kind
    #[arg(hide = true)]
    name: Option<String>,
    /// Do not ask
    #[arg(short, long)]
    yes: bool,
}

struct Cluster {
    discovery: Discovery,
    live: Live,
    executor: Executor,
}

pub async fn run(flags: Flags, cluster: &ClusterFlags) -> Result<()> {
    let (kind, name) = match (flags.object.split_once('/'), &flags.name) {
        (Some(both), None) => both,
        (None, Some(name)) => (flags.object.as_str(), name.as_str()),
        _ => bail!("expected KIND/NAME, such as postgresql/db or teardown/NAME"),
    };
    let connection = cluster.connect(Limits::default()).await?;
    let discovery = Discovery::new(connection.api);
    let cluster = Cluster {
        live: Live::new(discovery.clone(), None),
        executor: Executor::new(discovery.clone()),
        discovery,
    };
    let (kind, info) = cluster.resolve(kind).await?;
    if kind == *kinds::LOCAL_VOLUME {
        return volume::run(&cluster, name, flags.yes).await;
    }
    teardown::run(&cluster, &kind, if info.namespaced { &connection.namespace } else { "" }, name, flags.yes)
        .await
}

impl Cluster {
    async fn resolve(&self, word: &str) -> Result<(Kind, KindInfo)> {
        let mut named = self.discovery.named(word).await?;
        if named.kinds.len() > 1 {
            let choices: Vec<String> =
                named.kinds.iter().map(|(kind, info)| format!("{}.{}", info.plural, kind.group())).collect();
            bail!("`{word}` is ambiguous; write one of: {}", choices.join(", "));
        }
        named.kinds.pop().with_context(|| match &named.unreachable[..] {
            [] => format!("the cluster has no kind `{word}`"),
            groups => {
                format!("found no kind `{word}`, but these groups did not answer: {}", groups.join(", "))
            }
        })
    }

    async fn read(&self, query: Query) -> Result<Objects> {
        self.live.read(&query).await.map_err(|cause| match cause {
            unmoor_plan::Unseen::Forbidden { verb, resource } => anyhow!("you may not {verb} {resource}"),
            cause => anyhow!(cause.explain(&query.kind)),
        })
    }

    async fn get(&self, kind: &Kind, namespace: &str, name: &str) -> Result<Option<Arc<Object>>> {
        Ok(self.read(Query::named(kind, namespace, name, Look::Live)).await?.first().cloned())
    }

    /// Does one round of the operator's work, since it may be down, or lack the rights that the user has.
    async fn plan_once(&self, subject: &Subject, wanted: impl Fn(&Action) -> bool) -> Result<bool> {
        let draft = self.live.draft(subject, &Inputs { now: Timestamp::now(), ..Inputs::default() }).await;
        let Some(confirmation) = draft.confirm(wanted) else { return Ok(false) };
        let approved = self.live.confirm(confirmation, async {}).await.0;
        Ok(self.send(&approved).await? && !approved.actions().is_empty())
    }

    /// Returns whether every write went through.
    async fn send(&self, approved: &Approved) -> Result<bool> {
        let mut all_written = true;
        for sent in self.executor.execute(approved, &|_, _| true).await {
            let target = sent.action.target();
            match sent.outcome {
                Outcome::Written(_) => {}
                Outcome::Outdated => all_written = false,
                Outcome::Failed(error) => bail!("{} {}: {error}", target.kind.name(), target.name),
            }
        }
        Ok(all_written)
    }
}
