//! `unmoor move`

use anyhow::{Context, Result, anyhow, bail};
use unmoor_api::{RestoreOrder, RestoreStep};
use unmoor_core::{Look, Seen, View, kinds};
use unmoor_teardown::trash;

use super::desk::{Desk, check_version};
use super::drive::Driver;
use super::entries::place;
use super::pods::Consent;
use crate::cluster::ClusterFlags;
use crate::session::{ObjectName, Session};
use crate::terminal;
use crate::terminal::{GOOD, PLAIN};

#[derive(clap::Args)]
pub struct Flags {
    #[command(flatten)]
    object: ObjectName,
    /// The claim's new name, in a namespace that exists
    #[arg(long, value_name = "NAMESPACE/NAME", value_parser = place)]
    to: (String, String),
    /// Check the move, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Changes nothing, since a move destroys nothing and never asks
    #[arg(short, long)]
    yes: bool,
}

pub async fn run(flags: Flags, cluster: &ClusterFlags) -> Result<()> {
    let (word, name) = flags.object.split()?;
    let session = Session::open(cluster).await?;
    if session.only_kind(word)?.kind != *kinds::CLAIM {
        bail!("only a claim can be moved; name it as pvc/NAME");
    }
    check_version(&session)?;
    let (from, to) = (format!("{}/{name}", session.namespace), format!("{}/{}", flags.to.0, flags.to.1));
    let found = session.ask(|view| volume_to_move((&session.namespace, name), &flags.to, view)).await;
    let found = found.with_context(|| {
        format!(
            "nothing was changed: a move takes rights in namespaces {} and {}",
            session.namespace, flags.to.0
        )
    })?;
    let volume = found.map_err(|cause| anyhow!("nothing was changed: {cause}"))?;
    let (namespace, claim) = flags.to;
    let orders = [RestoreOrder {
        volume: volume.clone(),
        namespace,
        claim,
        moves: Some(from.clone()),
        ..RestoreOrder::default()
    }];
    let driver =
        Driver { desk: Desk::open(&session, "patch", &session.namespace).await?, consent: Consent::Any };
    match driver.check(&orders).await?.pop() {
        Some(RestoreStep::Refused { cause }) => bail!("nothing was changed: {cause}"),
        Some(RestoreStep::Done { .. }) => {
            terminal::line(
                GOOD,
                &format!("an earlier run has moved claim {from} to {to}; nothing was changed"),
            );
            return Ok(());
        }
        _ => {}
    }
    if flags.dry_run {
        terminal::line(
            PLAIN,
            &format!("claim {from} can become {to}, with PersistentVolume {volume}. Nothing was changed."),
        );
        return Ok(());
    }
    let outcomes: Result<()> = driver.carry_out(&orders).await.into_iter().collect();
    outcomes.with_context(|| format!("claim {from} is not moved"))?;
    terminal::line(GOOD, &format!("claim {from} is now {to}, bound to PersistentVolume {volume}"));
    Ok(())
}

/// The new claim remembers an earlier run, even once another has the old name.
fn volume_to_move(
    (namespace, name): (&str, &str),
    to: &(String, String),
    view: &View,
) -> Seen<Result<String, String>> {
    let (source, target) = (
        view.get(&kinds::CLAIM, namespace, name, Look::Live),
        view.get(&kinds::CLAIM, &to.0, &to.1, Look::Live),
    );
    let (source, from) = (source?, format!("{namespace}/{name}"));
    let volume = match (target?, &source) {
        (Some(target), _) if target.terminating || target.cover().moved_from.as_ref() != Some(&from) => {
            return Ok(Err(format!("{target} exists; give another name")));
        }
        (Some(target), _) => target.bound_volume().map(String::from),
        (None, Some(source)) => {
            source.bound_volume().filter(|_| source.claim().is_some_and(|it| it.is_bound)).map(String::from)
        }
        (None, None) => {
            return Ok(Err(format!("there is no claim {from}. If it was deleted, use: unmoor restore --to")));
        }
    };
    let Some(volume) = volume else {
        return Ok(Err(format!("claim {from} is not bound, so it has no data to move")));
    };
    Ok(match source.filter(|source| source.bound_volume() == Some(&volume)) {
        Some(source) => trash::users(&source, view)?.map_or(Ok(volume), Err),
        None => Ok(volume),
    })
}
