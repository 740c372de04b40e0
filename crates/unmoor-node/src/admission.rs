//! Keeps an agent whose folders have been changed from taking its volumes for lost.

use std::io;
use std::time::Duration;

use serde_json::json;
use unmoor_api::names::API_VERSION;
use unmoor_plan::Store;
use unmoor_plan::agent::misplacement;
use unmoor_runtime::{Api, Discovery, Live};

use crate::disks::Disks;

const RETRY: Duration = Duration::from_secs(1);

/// Waits until the cluster can be asked. A refusal is left on the StorageNode too.
pub async fn pass(
    api: &Api,
    disks: &Disks,
    readiness: &mut impl FnMut(Result<(), String>),
) -> io::Result<()> {
    let (live, inventory) = (Live::new(Discovery::new(api.clone()), None), disks.inventory());
    let mut last = None;
    let refusal = loop {
        match live.settle(&mut Store::default(), |view| misplacement(&inventory, view)).await {
            Ok(None) => return Ok(()),
            Ok(Some(refusal)) => break refusal,
            Err(unknown) => {
                if last.replace(unknown.clone()).as_ref() != Some(&unknown) {
                    tracing::warn!("waiting to start: {unknown}");
                }
                readiness(Err(unknown.to_string()));
            }
        }
        tokio::time::sleep(RETRY).await;
    };
    let path = format!("/apis/{API_VERSION}/storagenodes/{}/status", inventory.node);
    if let Err(error) = api.merge(&path, &json!({"status": {"agentTrouble": refusal}})).await {
        tracing::warn!("cannot write the StorageNode: {error}");
    }
    Err(io::Error::other(format!("the agent {refusal}")))
}
