//! What `restore --replace` adds to a pod's own restart, with a real kubelet. Needs root.

use std::time::Instant;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use unmoor_sandbox::objects::{claim, database, local_class, object, pod, summing_pods, with};
use unmoor_sandbox::{AgentHome, Node, Options, Tier};

use crate::rig::{Rig, ZALANDO, figure, percentile, target};

const BINARY: &str = env!("CARGO_BIN_EXE_unmoor");
const ROUNDS: usize = 10;

/// The seconds from the start of `act` until the set has another pod that runs.
async fn restart(rig: &Rig, act: impl AsyncFnOnce(&Value) -> Result<()>) -> Result<f64> {
    let server = pod("bench", "db-0", &[]);
    let runs = |found: &Value| found["status"]["phase"] == "Running";
    let (before, started) = (rig.admin.until(&server, "the pod", runs).await?, Instant::now());
    act(&before).await?;
    let is_next = |found: &Value| runs(found) && found["metadata"]["uid"] != before["metadata"]["uid"];
    rig.admin.until(&server, "the next pod", is_next).await?;
    Ok(started.elapsed().as_secs_f64())
}

pub async fn run() -> Result<()> {
    if !Tier::Node.available() {
        return Ok(());
    }
    let rig = Rig::start(Options { node: true, audit: false, ..Options::default() }, &[ZALANDO]).await?;
    let (node, _operator) = (Node::start(&rig.sandbox).await?, rig.operator(&[])?);
    let home = AgentHome::new(&rig.sandbox, Node::NAME).await?;
    let _agent = home.start(node.command(&rig.sandbox, BINARY), &home.kubeconfig)?;
    let has_trash = json!({"metadata": {"annotations": {"unmoor.dev/delete-after": "1h"}}});
    rig.admin.create(&with(local_class("local", json!({})), has_trash)).await?;
    rig.admin.until(&object("v1", "ServiceAccount", "bench", "default"), "its account", |_| true).await?;
    let team = rig.sandbox.kubeconfig_for_team("team", &["bench"]).await?;
    rig.admin.create(&database("bench", "local", 1, "32Mi", summing_pods(Node::IMAGE))).await?;

    let data = claim("bench", "data-db-0", json!({}));
    let volume_now = async || -> Result<String> {
        let is_covered = |it: &Value| {
            it["status"]["phase"] == "Bound" && it["metadata"]["annotations"]["unmoor.dev/cover"].is_string()
        };
        Ok(rig.admin.until(&data, "its cover", is_covered).await?["spec"]["volumeName"]
            .as_str()
            .unwrap_or_default()
            .to_owned())
    };
    let mut other = volume_now().await?;
    restart(&rig, async |server| {
        rig.admin.delete(&data).await?;
        Ok(rig.admin.delete(server).await?)
    })
    .await?;

    // Each replace swaps the two volumes.
    let mut seconds: [Vec<f64>; 3] = Default::default();
    for _ in 0..ROUNDS {
        seconds[0].push(restart(&rig, async |server| Ok(rig.admin.delete(server).await?)).await?);
        for (kubeconfig, seconds) in [rig.sandbox.kubeconfig(), &team].into_iter().zip(&mut seconds[1..]) {
            let wanted = std::mem::replace(&mut other, volume_now().await?);
            let replace = async |_: &Value| {
                let mut unmoor = tokio::process::Command::from(rig.sandbox.command(BINARY));
                unmoor.env("KUBECONFIG", kubeconfig).args([
                    "restore",
                    "pvc/data-db-0",
                    "-n",
                    "bench",
                    "--replace",
                    "--yes",
                ]);
                let output = unmoor.args(["--volume", &wanted]).output().await?;
                ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
                Ok(())
            };
            seconds.push(restart(&rig, replace).await?);
            ensure!(volume_now().await? == wanted, "the claim has another volume");
        }
    }
    let own = percentile(&seconds[0], 50);
    figure("from a pod's DELETE until the next one runs, median of 10", format!("{own:.2} s"));
    for (who, seconds) in ["an admin's", "a team's"].into_iter().zip(&seconds[1..]) {
        target(
            &format!("what {who} restore --replace adds, median"),
            percentile(seconds, 50) - own,
            3.0,
            " s",
        );
        figure("the slowest, beyond that median", format!("{:.2} s", percentile(seconds, 100) - own));
    }
    Ok(())
}
