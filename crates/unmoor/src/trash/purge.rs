//! `unmoor trash purge`

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use unmoor_api::readable_size;
use unmoor_core::{Action, Look, Seen, View, kinds};
use unmoor_runtime::{Outcome, Sent};
use unmoor_teardown::trash::{self, Entry, State, Trashed};

use super::entries::{Sort, one_for_each_name, select, show};
use crate::cluster::ClusterFlags;
use crate::session::Session;
use crate::terminal::GOOD;
use crate::{session, terminal};

/// Enough to outlast the operator's own writes to the volume.
const ATTEMPTS: usize = 4;

/// By the volume's name.
type Entries<'a> = BTreeMap<&'a str, &'a Entry>;

#[derive(clap::Args)]
pub struct Flags {
    /// pvc/NAME, pv/NAME or namespace/NAME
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
    let (sort, mut entries) = match object {
        Some(object) => select(&session, object).await?,
        None => (Sort::Namespace, session.ask(|view| trash::list(false, view)).await?),
    };
    let in_reach =
        |entry: &Entry| !flags.all || cluster.namespace().is_none_or(|only| only == entry.namespace);
    entries.retain(|entry| entry.state == State::InTrash && in_reach(entry));
    if entries.is_empty() {
        bail!("nothing was changed: the trash holds no such volume; see: unmoor trash");
    }
    if sort == Sort::Claim {
        one_for_each_name(&entries, "pv/NAME")?;
    }
    show(&entries);
    if !flags.yes {
        let bytes = entries.iter().fold(0, |sum, entry| entry.bytes.saturating_add(sum));
        terminal::confirm(&format!("Erase {} for good?", readable_size(bytes)))?;
    }
    let left = purge(&session, &entries).await?;
    if left > 0 {
        bail!("{left} of {} could not be purged", entries.len());
    }
    Ok(())
}

/// `confirmed` is all that the person agreed to erase. Returns how many stay.
///
/// Each round decides on all that are left, so that they share one list of the volumes and one of the attachments.
async fn purge(session: &Session, confirmed: &[Entry]) -> Result<usize> {
    let shown: Entries = confirmed.iter().map(|entry| (&*entry.volume, entry)).collect();
    let (mut left, mut purged, mut in_vain) = (shown.clone(), 0, 0);
    let stays = |entry: &Entry, cause: &str| terminal::warning(&format!("{} stays: {cause}", entry.object));
    while !left.is_empty() && in_vain < ATTEMPTS {
        let plan = |view: &View| {
            let (mut obstacles, mut actions) = (Vec::new(), Vec::new());
            for name in left.keys() {
                match plan(name, &shown, view).unwrap_or_else(|unknown| Err(unknown.to_string())) {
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
                    terminal::line(GOOD, &format!("{} purged; its provisioner erases it now", entry.object));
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
fn plan(name: &str, shown: &Entries, view: &View) -> Seen<Result<Action, String>> {
    // The confirmation was for the data as that claim left it.
    let is_as_shown = |now: &Trashed| {
        let then = shown.get(now.object.name()).filter(|entry| entry.object.uid == now.object.uid);
        then.and_then(|entry| entry.object.volume())
            .is_some_and(|then| then.claim_uid() == now.volume.claim_uid())
    };
    let found = view.get(&kinds::VOLUME, "", name, Look::Live)?;
    match found.as_deref().and_then(Trashed::of).filter(is_as_shown) {
        Some(trashed) => trashed.purge(&|other| Ok(is_as_shown(other)), view),
        None => Ok(Err("it is no longer in the trash as it was shown".to_owned())),
    }
}
