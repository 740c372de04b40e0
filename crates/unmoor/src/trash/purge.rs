//! `unmoor trash purge`

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use tracing_subscriber::EnvFilter;
use unmoor_api::{TrashEntry, TrashState, readable_size};
use unmoor_core::{Action, Look, Object, Seen, View, kinds};
use unmoor_runtime::{Outcome, Sent, erasures};
use unmoor_teardown::trash::{self, Purge, Trashed};

use super::entries::{Sort, one_for_each_name, show, sorted, total_bytes};
use crate::cluster::ClusterFlags;
use crate::session::Session;
use crate::terminal::GOOD;
use crate::{session, terminal};

/// Enough to outlast the operator's own writes to the volume.
const ATTEMPTS: usize = 4;

/// By the volume's name.
type Entries<'a> = BTreeMap<&'a str, &'a TrashEntry>;

#[derive(clap::Args)]
pub struct Flags {
    /// pvc/NAME, namespace/NAME, or pv/NAME, which may be kept or set to Retain
    #[arg(value_name = "KIND/NAME", required_unless_present = "all")]
    object: Option<String>,
    #[arg(hide = true)]
    name: Option<String>,
    /// Everything in the trash, or with -n all of one namespace
    #[arg(long, conflicts_with = "object")]
    all: bool,
    /// Do not ask
    #[arg(short, long)]
    yes: bool,
}

pub async fn run(flags: Flags, cluster: &ClusterFlags) -> Result<()> {
    let object =
        flags.object.as_deref().map(|object| session::split(object, flags.name.as_deref())).transpose()?;
    let session = Session::open(cluster).await?;
    let sort = object.map_or(Ok(Sort::Namespace), |(word, _)| Sort::of(word, &session))?;
    let mut entries = sorted(session.ask(|view| trash::list(sort == Sort::Volume, view)).await?);
    entries.retain(|entry| match object {
        Some((_, name)) => sort.selects(&session.namespace, name, entry),
        None => cluster.namespace().is_none_or(|only| only == entry.namespace),
    });
    let retained =
        entries.iter().find(|entry| entry.state == TrashState::Retained && sort == Sort::Claim).cloned();
    entries.retain(|entry| {
        entry.state == TrashState::InTrash || (sort == Sort::Volume && entry.state == TrashState::Retained)
    });
    match (&entries[..], retained) {
        ([], Some(TrashEntry { volume, .. })) => {
            bail!(
                "nothing was changed: its volume is set to Retain. To erase it all the same, name it: unmoor trash purge pv/{volume}"
            )
        }
        ([], None) => bail!("nothing was changed: the trash holds no such volume; see: unmoor trash"),
        _ => {}
    }
    if sort == Sort::Claim {
        one_for_each_name(&entries, "pv/NAME")?;
    }
    show(&entries);
    if !flags.yes {
        let is_meant_to_stay = sort == Sort::Volume && entries.iter().any(|entry| entry.expires.is_none());
        let despite = if is_meant_to_stay { ", although it would never expire" } else { "" };
        terminal::confirm(&format!("Erase {} for good{despite}?", readable_size(total_bytes(&entries))))?;
    }
    // The operator writes the same line, if it is running.
    let filter = EnvFilter::new(format!("{}=info", erasures::TARGET));
    tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_target(false)
        .with_ansi(false)
        .with_writer(std::io::stderr)
        .init();
    let left =
        purge(&session, &entries, if sort == Sort::Volume { Purge::ByName } else { Purge::ByHand }).await?;
    if left > 0 {
        bail!("{left} of {} could not be purged", entries.len());
    }
    Ok(())
}

/// `confirmed` is all that the person agreed to erase. Returns how many stay.
///
/// Each round decides on all that are left, so that they share one list of the volumes and one of the attachments.
async fn purge(session: &Session, confirmed: &[TrashEntry], how: Purge) -> Result<usize> {
    let shown: Entries = confirmed.iter().map(|entry| (&*entry.volume, entry)).collect();
    let (mut left, mut purged, mut in_vain) = (shown.clone(), 0, 0);
    let stays = |entry: &TrashEntry, cause: &str| {
        terminal::warning(&format!("PersistentVolume {} stays: {cause}", entry.volume))
    };
    while !left.is_empty() && in_vain < ATTEMPTS {
        let plan = |view: &View| {
            let (mut obstacles, mut actions) = (Vec::new(), Vec::new());
            for name in left.keys() {
                match plan(name, &shown, how, view).unwrap_or_else(|unknown| Err(unknown.to_string())) {
                    Ok(action) => actions.push(action),
                    Err(obstacle) => obstacles.push((*name, obstacle)),
                }
            }
            Ok((obstacles, actions))
        };
        let ((obstacles, decision), before) = (session.decide(plan).await?, left.len());
        for (name, obstacle) in obstacles {
            left.remove(name).into_iter().for_each(|entry| stays(entry, &obstacle));
        }
        for Sent { action, outcome, .. } in session.execute(&decision).await {
            let name = action.target().name.as_str();
            match (outcome, shown.get(name)) {
                (Outcome::Written(_), Some(entry)) => {
                    purged += 1;
                    terminal::line(
                        GOOD,
                        &format!("PersistentVolume {} purged; its provisioner erases it now", entry.volume),
                    );
                }
                (Outcome::Failed(error), Some(entry)) => stays(entry, &format!("it {error}")),
                _ => continue,
            }
            left.remove(name);
        }
        in_vain = if left.len() < before { 0 } else { in_vain + 1 };
    }
    left.values().for_each(|entry| stays(entry, "it keeps changing"));
    Ok(confirmed.len() - purged)
}

/// The write, or what is in the way of it.
fn plan(name: &str, shown: &Entries, how: Purge, view: &View) -> Seen<Result<Action, String>> {
    // The confirmation was for the data as that claim left it, and for a volume that was not meant to stay then.
    let is_as_shown = |now: &Object| {
        let then = shown.get(now.name()).filter(|entry| *entry.volume_uid == *now.uid);
        then.zip(now.volume()).is_some_and(|(then, volume)| {
            let is_newly_kept = then.expires.is_some() && (now.keep.is_some() || Trashed::of(now).is_none());
            then.claim_uid == volume.claim_uid() && !is_newly_kept
        })
    };
    match view.get(&kinds::VOLUME, "", name, Look::Live)?.filter(|found| is_as_shown(found)) {
        Some(object) => how.of(&object, &|other| Ok(is_as_shown(other.object)), view),
        None => Ok(Err("it is no longer in the trash as it was shown".to_owned())),
    }
}
