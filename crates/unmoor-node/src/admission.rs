//! Keeps an agent whose folders have been changed from taking its volumes for lost.

use std::io;
use std::time::{Duration, Instant};

use unmoor_core::Store;
use unmoor_runtime::{Api, Discovery, Executor, Freshness, Live};
use unmoor_volume::agent;

use crate::disks::Disks;

const RETRY: Duration = Duration::from_secs(1);

/// Waits until the cluster can be asked. A refusal is left on the StorageNode too.
pub async fn pass(
    api: &Api,
    disks: &Disks,
    readiness: &mut impl FnMut(Result<(), String>),
) -> io::Result<()> {
    let inventory = disks.inventory();
    let discovery = Discovery::new(api.clone(), agent::registry(&inventory.node).kinds());
    let live = Live::new(discovery.clone(), None);
    let mut last = None;
    let (refusal, approved, asked) = loop {
        let asked = Instant::now();
        match live.decide(&mut Store::default(), |view| agent::refusal(&inventory, view)).await {
            Ok((None, _)) => return Ok(()),
            Ok((Some(refusal), approved)) => break (refusal, approved, asked),
            Err(unknown) => {
                if last.replace(unknown.clone()).as_ref() != Some(&unknown) {
                    tracing::warn!("waiting to start: {unknown}");
                }
                readiness(Err(unknown.to_string()));
            }
        }
        tokio::time::sleep(RETRY).await;
    };
    Executor::new(discovery).execute(&approved, &Freshness::since(asked, 0), &|_, _| true).await;
    Err(io::Error::other(format!("the agent {refusal}")))
}
