//! Gives up a LocalVolume whose node will not come back.

use anyhow::{Context, Result, bail};
use unmoor_api::names::DEVICE_FINALIZER;
use unmoor_core::SubjectId;
use unmoor_runtime::Backoff;
use unmoor_volume::{LOCAL_VOLUME, VOLUME_PLANNER, Volume};

use crate::session::Session;
use crate::terminal;
use crate::terminal::{BOLD, GOOD, PLAIN};

/// It takes up to seven writes, any of which may lose a race with the operator's.
const ROUNDS: usize = 24;

pub async fn run(session: &Session, name: &str, confirmed: bool) -> Result<()> {
    let object = session.get(&LOCAL_VOLUME, "", name).await?;
    let object = object.with_context(|| format!("there is no LocalVolume {name}"))?;
    let volume = Volume::of(&object).with_context(|| format!("{object} cannot be read"))?;
    let (node, leftover) = (&volume.spec.node_name, volume.leftover());
    let has_storage = object.has_finalizer(DEVICE_FINALIZER);
    terminal::line(BOLD, &format!("{object}, on node {node}"));
    volume
        .status
        .blockers
        .iter()
        .for_each(|blocker| terminal::line(PLAIN, &format!("  waits for {blocker}")));
    if has_storage {
        terminal::line(PLAIN, &format!("  would leave {}", leftover.location));
    }
    if !confirmed {
        terminal::confirm(
            "Delete it and its PersistentVolume without its agent, and leave its data on the node?",
        )?;
    }

    let mut backoff = Backoff::default();
    for _ in 0..ROUNDS {
        let current = session.get(&LOCAL_VOLUME, "", name).await?.filter(|current| current.uid == object.uid);
        if current.is_none() {
            let left = format!("; storagenode/{node} lists its data as {}", leftover.uuid);
            terminal::line(GOOD, &format!("{object} abandoned{}", if has_storage { &left } else { "" }));
            return Ok(());
        }
        let went_on = match session.decree(&object, |current, _| Volume::of(current)?.abandon()).await? {
            Some(went_on) => went_on,
            None => {
                session
                    .plan_once(&VOLUME_PLANNER, &SubjectId::named(name), |action| !action.is_status())
                    .await?
            }
        };
        if !went_on {
            tokio::time::sleep(backoff.fail().min(std::time::Duration::from_millis(200))).await;
        }
    }
    bail!(
        "{object} is abandoned, and nothing of it will be erased, but it has not gone yet; see its status and finalizers"
    )
}
