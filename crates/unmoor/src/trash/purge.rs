//! `unmoor trash purge`

use anyhow::{Result, bail};
use unmoor_api::readable_size;
use unmoor_plan::trash::{self, Entry, State, Trashed};
use unmoor_plan::{Look, View, kinds};

use super::{Sort, one_for_each_name, select, show};
use crate::cluster::ClusterFlags;
use crate::session::{self, Session};
use crate::terminal::{self, GOOD};

/// Enough to outlast the operator's own writes to the volume.
const ATTEMPTS: usize = 4;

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
    let mut left = 0;
    for entry in &entries {
        match purge(&session, entry, &entries).await {
            Ok(()) => {
                terminal::line(GOOD, &format!("{} purged; its provisioner erases it now", entry.object))
            }
            Err(cause) => {
                left += 1;
                terminal::warning(&format!("{} stays: {cause:#}", entry.object));
            }
        }
    }
    if left > 0 {
        bail!("{left} of {} could not be purged", entries.len());
    }
    Ok(())
}

/// `confirmed` is all that the person agreed to erase.
async fn purge(session: &Session, entry: &Entry, confirmed: &[Entry]) -> Result<()> {
    // The confirmation was for the data as that claim left it.
    let is_as_shown = |now: &Trashed, entry: &Entry| {
        now.object.uid == entry.object.uid
            && entry.object.volume().is_some_and(|then| then.claim_uid == now.volume.claim_uid)
    };
    let goes_too = |other: &Trashed| Ok(confirmed.iter().any(|entry| is_as_shown(other, entry)));
    let plan = |view: &View| {
        let found = view.get(&kinds::VOLUME, "", &entry.volume, Look::Live)?;
        match found.as_deref().and_then(Trashed::of).filter(|now| is_as_shown(now, entry)) {
            Some(trashed) => trashed.purge(&goes_too, view),
            None => Ok(Err("it is no longer in the trash as it was shown".to_owned())),
        }
    };
    for _ in 0..ATTEMPTS {
        if session.write(vec![session.ask(plan).await?.map_err(anyhow::Error::msg)?]).await? {
            return Ok(());
        }
    }
    bail!("it keeps changing")
}
