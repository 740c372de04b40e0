//! `unmoor trash put`

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use unmoor_api::{TrashState, parse_duration, readable_size};
use unmoor_core::{Look, Seen, View, kinds, trash_mark};
use unmoor_explain::Cluster;
use unmoor_runtime::{Outcome, Sent};
use unmoor_teardown::trash::{self, Put, PutProgress};

use super::desk::check_version;
use super::entries::{Sort, show, sorted};
use crate::cluster::ClusterFlags;
use crate::session::Session;
use crate::terminal::{DIM, PLAIN};
use crate::{session, terminal};

const POLL: Duration = Duration::from_millis(50);
/// How long it waits before it says for what.
const QUIET: Duration = Duration::from_secs(5);
/// Since the last write.
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
pub struct Flags {
    /// pvc/NAME, or pv/NAME to give up a volume that is set to Retain
    #[arg(value_name = "KIND/NAME", required = true)]
    objects: Vec<String>,
    /// How long the data stays, such as 7d. A longer time on its class or claim counts instead
    #[arg(long = "for", value_name = "DURATION", value_parser = time)]
    time: String,
    /// Do not ask
    #[arg(short, long)]
    yes: bool,
}

fn time(text: &str) -> Result<String, &'static str> {
    let is_time = text.len() <= 40 && parse_duration(text).is_some_and(|span| !span.is_zero());
    is_time.then(|| text.to_owned()).ok_or("expected a duration above zero, such as 72h or 7d")
}

pub async fn run(flags: Flags, cluster: &ClusterFlags) -> Result<()> {
    let names =
        flags.objects.iter().map(|object| session::split(object, None)).collect::<Result<Vec<_>>>()?;
    let session = Session::open(cluster).await?;
    check_version(&session)?;
    let names = names
        .into_iter()
        .map(|(word, name)| Ok((Sort::of(word, &session)?, name)))
        .collect::<Result<Vec<_>>>()?;
    let find_all = |view: &View| {
        let cluster = Cluster::new(view, &session.served_kinds, &session.kinds);
        let found = names.iter().map(|(sort, name)| {
            match find(*sort, (&session.namespace, name), &flags.time, view)? {
                Ok(put) => unless_asleep(put, &cluster),
                refused => Ok(refused),
            }
        });
        Vec::from_iter(found).into_iter().collect::<Seen<Vec<_>>>()
    };
    let (mut puts, mut refusals) = (BTreeMap::<String, Put>::new(), Vec::new());
    for found in session.ask(find_all).await? {
        match found {
            Ok(put) => drop(puts.entry(put.volume.name().to_owned()).or_insert(put)),
            Err(cause) => refusals.push(terminal::inert(&cause)),
        }
    }
    if !refusals.is_empty() {
        bail!("nothing was changed: {}", refusals.join("\n"));
    }
    let row = |put: &Put| {
        let volume = put.volume.volume()?;
        let policy = if volume.retained && !trash_mark::covers(&put.volume) { "Retain" } else { "Delete" };
        Some(vec![
            volume.claim_id(),
            put.volume.name().to_owned(),
            readable_size(volume.bytes),
            policy.to_owned(),
        ])
    };
    if !flags.yes {
        let heading = ["CLAIM", "VOLUME", "SIZE", "RECLAIM POLICY"].map(String::from).to_vec();
        terminal::table(&Vec::from_iter([heading].into_iter().chain(puts.values().filter_map(row))));
        terminal::confirm(&format!("Delete these claims, and erase their data in {}?", flags.time))?;
    }
    let failures = put_all(&session, puts.values().collect()).await?;
    for volume in puts.values().filter_map(|put| put.volume.volume()).filter(|_| !failures.is_empty()) {
        session.write(|view| trash::unmark(volume.claim_name(), view)).await?;
    }
    let mut entries = session.ask(|view| trash::list(false, view)).await?;
    entries.retain(|entry| puts.contains_key(&entry.volume));
    show(&sorted(entries));
    if !failures.is_empty() {
        bail!(failures.join("\n"));
    }
    terminal::line(PLAIN, "");
    terminal::line(DIM, "To bring one back: unmoor restore pvc/NAME -n NAMESPACE");
    Ok(())
}

/// An owner that has stopped its pods leaves its claims with no user, and still needs them.
fn unless_asleep(put: Put, cluster: &Cluster) -> Seen<Result<Put, String>> {
    let claim = put.volume.volume().map_or(Ok(None), |volume| cluster.view.claim_of(volume, Look::Live))?;
    let refusal = claim.and_then(|claim| Some(format!("{claim} {}", cluster.why_still_needed(&claim)?)));
    Ok(refusal.map_or(Ok(put), Err))
}

/// The error is why it cannot go to the trash.
fn find(sort: Sort, (namespace, name): (&str, &str), time: &str, view: &View) -> Seen<Result<Put, String>> {
    let volume = match sort {
        Sort::Namespace => Err("name each claim; `unmoor orphans` lists those that nothing uses".to_owned()),
        Sort::Volume => {
            view.get(&kinds::VOLUME, "", name, Look::Live)?.ok_or(format!("there is no volume {name}"))
        }
        Sort::Claim => match view.get(&kinds::CLAIM, namespace, name, Look::Live)? {
            Some(claim) => view
                .volume_of(&claim, Look::Live)?
                .ok_or(format!("{claim} has no volume; delete it with kubectl")),
            // An earlier run has done it.
            None => {
                let listed = trash::list(false, view)?;
                let mut put =
                    listed.iter().filter(|it| it.state == TrashState::InTrash && it.left_out.is_some());
                let done = put.find(|entry| sort.selects(namespace, name, entry));
                let found =
                    done.map_or(Ok(None), |entry| view.get(&kinds::VOLUME, "", &entry.volume, Look::Live))?;
                found.ok_or(format!("there is no claim {namespace}/{name}"))
            }
        },
    };
    let put = volume.map(|volume| Put { volume, time: time.to_owned(), is_named: sort == Sort::Volume });
    Ok(match put.as_ref().map(|put| put.next(view)) {
        Ok(progress) if let PutProgress::Refused(cause) = progress.clone()? => Err(cause),
        _ => put,
    })
}

/// Each round decides on all that are left, so that they share their lists. Returns why some stay.
async fn put_all(session: &Session, mut left: Vec<&Put>) -> Result<Vec<String>> {
    let (mut failures, mut last_write, mut has_spoken) = (Vec::new(), Instant::now(), false);
    let stays =
        |put: &Put, cause: &str| terminal::inert(&format!("{} is not in the trash: {cause}", put.volume));
    while !left.is_empty() && last_write.elapsed() < PATIENCE {
        let decide = |view: &View| {
            let steps = Vec::from_iter(left.iter().map(|put| put.next(view)))
                .into_iter()
                .collect::<Seen<Vec<_>>>()?;
            let writes = steps.iter().filter_map(|step| {
                if let PutProgress::Write(write) = step { Some(write.clone()) } else { None }
            });
            Ok((steps.clone(), writes.collect()))
        };
        let (steps, decision) = session.decide(decide).await?;
        let sent = session.execute(&decision).await;
        if sent.iter().any(|sent| matches!(sent.outcome, Outcome::Written(_))) {
            last_write = Instant::now();
        } else {
            if last_write.elapsed() > QUIET && !std::mem::replace(&mut has_spoken, true) {
                let claims =
                    Vec::from_iter(left.iter().filter_map(|put| Some(put.volume.volume()?.claim_id())));
                terminal::line(
                    DIM,
                    &format!(
                        "waiting for these claims to go, as `unmoor why` explains: {}",
                        claims.join(", ")
                    ),
                );
            }
            tokio::time::sleep(POLL).await;
        }
        let mut steps = steps.into_iter();
        left.retain(|put| {
            let cause = match steps.next() {
                Some(PutProgress::Done) => return false,
                Some(PutProgress::Refused(cause)) => Some(cause),
                Some(PutProgress::Write(write)) => {
                    sent.iter().find_map(|Sent { action, outcome, .. }| match outcome {
                        Outcome::Failed(error) if **action == write => {
                            Some(format!("{} {error}", write.target().name))
                        }
                        _ => None,
                    })
                }
                _ => None,
            };
            cause.map(|cause| failures.push(stays(put, &cause))).is_none()
        });
    }
    failures.extend(
        left.iter().map(|put| stays(put, "its claim has yet to go; see `unmoor why`, and run this again")),
    );
    Ok(failures)
}
