//! `unmoor restore`

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use futures::{StreamExt, stream};
use unmoor_api::names::TRASH_ANNOTATION;
use unmoor_api::readable_size;
use unmoor_core::{Look, Query, Scope, View, kinds};
use unmoor_teardown::trash::{Entry, Progress, Restore, State};

use super::entries::{Sort, one_for_each_name, select, show};
use crate::cluster::ClusterFlags;
use crate::session::{ObjectName, Session};
use crate::terminal;
use crate::terminal::GOOD;

const PARALLEL: usize = 8;
const POLL: Duration = Duration::from_millis(50);
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
pub struct Flags {
    #[command(flatten)]
    object: ObjectName,
    /// Bring the claim back under this name. The namespace is created if need be
    #[arg(long, value_name = "NAMESPACE/NAME", value_parser = place)]
    to: Option<(String, String)>,
    /// The volume to take, where a name has several. It can be repeated
    #[arg(long, value_name = "NAME")]
    volume: Vec<String>,
    /// Changes nothing, since a restore destroys nothing and never asks
    #[arg(short, long)]
    yes: bool,
}

fn place(text: &str) -> Result<(String, String), &'static str> {
    let is_name = |part: &str| crate::agent::node_name(part).is_ok();
    let parts = text.split_once('/').filter(|(namespace, name)| is_name(namespace) && is_name(name));
    parts
        .map(|(namespace, name)| (namespace.to_owned(), name.to_owned()))
        .ok_or("expected NAMESPACE/NAME, such as shop/data-old")
}

pub async fn run(flags: Flags, cluster: &ClusterFlags) -> Result<()> {
    let (word, name) = flags.object.split()?;
    let session = Session::open(cluster).await?;
    let (sort, entries) = select(&session, (word, name)).await?;
    if sort == Sort::Namespace && flags.to.is_some() {
        bail!("--to names one claim; use it with pvc/NAME");
    }
    let (purged, mut entries): (Vec<Entry>, Vec<Entry>) =
        entries.into_iter().partition(|entry| entry.state == State::Purged);
    let lost = |entry: &Entry| {
        format!(
            "{} of claim {}/{} has been purged, and its data is being erased",
            entry.object, entry.namespace, entry.claim
        )
    };
    let mut begun = begun(&session, sort, name, flags.to.as_ref()).await?;
    begun.retain(|restore| entries.iter().all(|entry| entry.object.uid != restore.volume.uid));
    // `--volume` may name one whose restore has got so far that it has left the trash.
    let (chosen_before, chosen): (Vec<String>, Vec<String>) =
        flags.volume.into_iter().partition(|name| begun.iter().any(|restore| restore.volume.name() == name));
    let is_settled = |entry: &Entry| {
        let mut settled =
            begun.iter().filter(|restore| chosen_before.iter().any(|it| it == restore.volume.name()));
        settled.any(|restore| sort != Sort::Namespace || restore.name == entry.claim)
    };
    entries.retain(|entry| !is_settled(entry));
    match (&entries[..], &purged[..]) {
        ([], _) if sort != Sort::Namespace && !begun.is_empty() => {}
        _ if !begun.is_empty() => purged.iter().for_each(|entry| terminal::warning(&lost(entry))),
        ([], [first, ..]) => bail!(lost(first)),
        ([], []) if sort == Sort::Claim => {
            bail!("the trash holds no claim {}/{name}; see: unmoor trash", session.namespace)
        }
        ([], []) => bail!("the trash holds nothing of {word}/{name}; see: unmoor trash"),
        _ => purged.iter().for_each(|entry| terminal::warning(&lost(entry))),
    }
    choose(&mut entries, &chosen)?;

    let restore = |entry: &Entry| {
        let (namespace, name) =
            flags.to.clone().unwrap_or_else(|| (entry.namespace.clone(), entry.claim.clone()));
        Restore { volume: entry.object.clone(), namespace, name }
    };
    let restores: Vec<Restore> = entries.iter().map(restore).chain(begun).collect();
    let first_steps = session.ask(|view| {
        restores.iter().map(|restore| restore.next(view)).collect::<Vec<_>>().into_iter().collect()
    });
    let first_steps: Vec<Progress> = first_steps.await?;
    let refusals: Vec<&str> = first_steps
        .iter()
        .filter_map(|step| if let Progress::Refused(cause, _) = step { Some(&**cause) } else { None })
        .collect();
    if !refusals.is_empty() {
        show(&entries);
        refusals.iter().skip(1).for_each(|refusal| terminal::warning(refusal));
        bail!("nothing was changed: {}", refusals[0]);
    }

    let mut outcomes = stream::iter(&restores)
        .map(|restore| carry_out(&session, restore))
        .buffered(PARALLEL)
        .zip(stream::iter(&restores));
    let mut failures = Vec::new();
    while let Some((outcome, Restore { volume, namespace, name })) = outcomes.next().await {
        let size = readable_size(volume.volume().map_or(0, |facts| facts.bytes));
        match outcome {
            Ok(awaits_cover) => {
                terminal::line(
                    GOOD,
                    &format!("claim {namespace}/{name} is bound to {volume} again, with {size}"),
                );
                if awaits_cover {
                    terminal::warning(&format!(
                        "it gets its reclaim policy Delete back once the operator has covered the claim. To leave it \
                         Retain: kubectl annotate pv/{} {TRASH_ANNOTATION}-",
                        volume.name()
                    ));
                }
            }
            Err(cause) => failures
                .push(terminal::inert(&format!("claim {namespace}/{name} is not restored: {cause:#}"))),
        }
    }
    if failures.is_empty() { Ok(()) } else { bail!(failures.join("\n")) }
}

/// What an earlier run of the same command has made a claim for, so that this one ends as that would have.
async fn begun(
    session: &Session,
    sort: Sort,
    name: &str,
    to: Option<&(String, String)>,
) -> Result<Vec<Restore>> {
    let find = |view: &View| {
        let named = |namespace: &str, name: &str| Query::named(&kinds::CLAIM, namespace, name, Look::Live);
        let query = match (to, sort) {
            (Some((namespace, name)), _) => named(namespace, name),
            (None, Sort::Claim) => named(&session.namespace, name),
            (None, Sort::Namespace) => Query::new(&kinds::CLAIM, Scope::All, Look::Live).within(name),
            (None, Sort::Volume) => {
                let found = view.get(&kinds::VOLUME, "", name, Look::Live)?;
                match found.as_ref().and_then(|found| found.volume()).map(|volume| volume.claim_name()) {
                    Some((namespace, name)) if !name.is_empty() => named(namespace, name),
                    _ => return Ok(Vec::new()),
                }
            }
        };
        Restore::behind(&view.list(&query)?, view)
    };
    let mut begun = session.ask(find).await?;
    begun.retain(|restore| sort != Sort::Volume || restore.volume.name() == name);
    Ok(begun)
}

/// Leaves one volume for each name.
fn choose(entries: &mut Vec<Entry>, chosen: &[String]) -> Result<()> {
    if let Some(stranger) = chosen.iter().find(|name| entries.iter().all(|entry| entry.volume != **name)) {
        show(entries);
        bail!("nothing was changed: volume {stranger} is not among these");
    }
    let settled: Vec<String> = entries
        .iter()
        .filter(|entry| chosen.contains(&entry.volume))
        .map(|entry| entry.claim.clone())
        .collect();
    entries.retain(|entry| chosen.contains(&entry.volume) || !settled.contains(&entry.claim));
    one_for_each_name(entries, "--volume NAME")
}

/// Returns whether the volume still waits for its claim to be covered.
async fn carry_out(session: &Session, restore: &Restore) -> Result<bool> {
    let started = Instant::now();
    while started.elapsed() < PATIENCE {
        let decide = |view: &View| {
            let progress = restore.next(view)?;
            let write = match &progress {
                Progress::Write(action) | Progress::Refused(_, Some(action)) => vec![action.clone()],
                _ => Vec::new(),
            };
            Ok((progress, write))
        };
        let (progress, decision) = session.decide(decide).await?;
        let written = session.send(&decision).await?;
        match progress {
            Progress::Binding => tokio::time::sleep(POLL).await,
            Progress::Bound { awaits_cover } => return Ok(awaits_cover),
            Progress::Refused(cause, _) if written.all => bail!(cause),
            Progress::Write(_) | Progress::Refused(..) => {}
        }
    }
    bail!(
        "Kubernetes has not bound it within {} s; see: kubectl describe pvc/{} -n {}",
        PATIENCE.as_secs(),
        restore.name,
        restore.namespace
    )
}
