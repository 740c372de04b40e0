//! Local volumes, on loop devices. Needs root.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use unmoor_sandbox::objects::{local_class, local_volume, sparse};
use unmoor_sandbox::{AgentHome, Tier};

use crate::rig::{Rig, delete_all, figure, peak_memory, percentile, processor_time, target};

const PATH: &str = "/apis/unmoor.dev/v1alpha1/localvolumes";
const SAMPLES: usize = 30;
const MANY: usize = 100;

fn millis(span: Duration) -> f64 {
    span.as_secs_f64() * 1000.0
}

fn volume(name: &str) -> Value {
    local_volume(name, "bench", "local", sparse("1Gi"))
}

fn by_hand(file: &Path) -> Result<f64> {
    let script = r#"truncate -s 1G "$0" && mkfs.ext4 -q "$(losetup --find --show "$0")""#;
    let started = Instant::now();
    ensure!(Command::new("sh").args(["-c", script]).arg(file).status()?.success(), "the tools failed");
    Ok(millis(started.elapsed()))
}

/// The milliseconds from apply to Available, and from delete to gone.
async fn by_unmoor(rig: &Rig, volumes: Vec<Value>) -> Result<(f64, f64)> {
    let available = |event: &Value| event["object"]["status"]["phase"] == "Available";
    let create = async { rig.create_all(volumes.clone()).await.map(drop) };
    let creating = rig.time_events(PATH, volumes.len(), available, create).await?;
    let gone = |event: &Value| event["type"] == "DELETED";
    let deleting = rig.time_events(PATH, volumes.len(), gone, delete_all(&rig.admin, &volumes)).await?;
    Ok((millis(creating), millis(deleting)))
}

pub async fn run() -> Result<()> {
    if !Tier::Devices.available() {
        return Ok(());
    }
    let rig = Rig::unaudited(&[crate::rig::ZALANDO]).await?;
    let home = AgentHome::new(&rig.sandbox, "bench").await?;
    let _operator = rig.operator(&[])?;
    let agent = home.start(rig.sandbox.command(env!("CARGO_BIN_EXE_unmoor")), &home.kubeconfig)?;
    rig.admin.create(&local_class("local", json!({}))).await?;
    by_unmoor(&rig, vec![volume("first")]).await?;

    let (mut hand, mut creating, mut deleting) = (Vec::new(), Vec::new(), Vec::new());
    for sample in 0..SAMPLES {
        hand.push(by_hand(&home.scratch.path().join(format!("hand{sample}")))?);
        let (created, deleted) = by_unmoor(&rig, vec![volume(&format!("v{sample}"))]).await?;
        creating.push(created);
        deleting.push(deleted);
    }
    let [hand, one] = [&hand, &creating].map(|samples| percentile(samples, 50));
    figure("truncate, losetup and mkfs by hand, median of 30", format!("{hand:.0} ms"));
    target("apply to Available, median, beyond that", one - hand, 200.0, " ms");
    figure("the slowest, beyond that", format!("{:.0} ms", percentile(&creating, 100) - hand));
    target("delete to gone, median", percentile(&deleting, 50), 300.0, " ms");
    figure("the slowest", format!("{:.0} ms", percentile(&deleting, 100)));

    let before = processor_time(agent.pid())?;
    tokio::time::sleep(Duration::from_secs(10)).await;
    target("the idle agent's peak memory", peak_memory(&agent)?, 20.0, " MiB");
    figure("its processor time in 10 s", format!("{:.2} s", processor_time(agent.pid())? - before));

    let (created, deleted) =
        by_unmoor(&rig, (0..MANY).map(|n| volume(&format!("many{n}"))).collect()).await?;
    ensure!(home.traces().is_empty(), "the volumes left {:?}", home.traces());
    figure(
        "100 at once",
        format!("Available in {:.1} s, gone in {:.1} s", created / 1000.0, deleted / 1000.0),
    );
    figure("over 100 in turn", format!("{:.2}", created / (one * MANY as f64)));
    figure("the agent's peak memory", format!("{:.1} MiB", peak_memory(&agent)?));
    Ok(())
}
