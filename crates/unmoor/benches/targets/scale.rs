//! Many owners, all deleted at once.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use serde_json::Value;
use unmoor_sandbox::objects::{namespace, object, postgres, postgres_claim};

use crate::rig::{Rig, ZALANDO, delete_all, figure, peak_memory, percentile, processor_time, target};

const OWNERS_PER_NAMESPACE: usize = 50;
const CLAIMS_EACH: usize = 10;

struct Run {
    recording: f64,
    deleting: f64,
    memory: f64,
}

pub async fn growth() -> Result<()> {
    let small = run(500).await?;
    let large = run(5000).await?;
    target(
        "growth of the time to record, for 10 times the count",
        large.recording / small.recording,
        10.0,
        "",
    );
    target("growth of the time to tear down", large.deleting / small.deleting, 10.0, "");
    target("growth of memory", large.memory / small.memory, 10.0, "");
    target("peak memory", large.memory, 150.0, " MiB");
    Ok(())
}

async fn run(count: usize) -> Result<Run> {
    let rig = Rig::unaudited(&[ZALANDO]).await?;
    let places: Vec<(String, String)> =
        (0..count).map(|n| (format!("team{}", n / OWNERS_PER_NAMESPACE), format!("db{n}"))).collect();
    rig.create_all(
        places
            .iter()
            .map(|(space, _)| space)
            .collect::<BTreeSet<_>>()
            .into_iter()
            .map(|space| namespace(space)),
    )
    .await?;
    rig.create_all(
        places.iter().flat_map(|(space, name)| (0..CLAIMS_EACH).map(|n| postgres_claim(space, name, n))),
    )
    .await?;
    let owners = rig.create_all(places.iter().map(|(space, name)| postgres(space, name))).await?;

    let mut first = None;
    let tracked = |record: &Value| record["status"]["progress"]["total"] == CLAIMS_EACH;
    let start = async { rig.operator(&["--leader-elect=false"]).map(|operator| first = Some(operator)) };
    let recording = rig.time_until(count, tracked, start).await?.as_secs_f64();
    let memory_recording = first.take().map_or(Ok(0.0), |operator| peak_memory(&operator))?;

    let what =
        format!("{count} owners, {} claims, {} to a namespace", count * CLAIMS_EACH, OWNERS_PER_NAMESPACE);
    figure(&what, format!("recorded in {recording:.1} s, {memory_recording:.0} MiB"));

    let before = versions(&rig).await?;
    let operator = rig.operator(&["--leader-elect=false"])?;
    let witness = rig.admin.create(&postgres("bench", "witness")).await?;
    rig.admin.until_tracking(&witness, 0).await?;
    rig.until_idle(&operator).await?;
    let rewritten = before.difference(&versions(&rig).await?).count();

    target("objects that a restart rewrote", rewritten as f64, 0.0, "");

    let pids = [operator.pid(), rig.sandbox.api_server_pid()];
    let used_before = [processor_time(pids[0])?, processor_time(pids[1])?];
    let done = |record: &Value| record["status"]["phase"] == "Done";
    let deleting = rig.time_until(count, done, delete_all(&rig.admin, &owners)).await?.as_secs_f64();
    ensure!(rig.admin.list(&postgres_claim("", "", 0), "").await?.is_empty(), "the teardowns left claims");
    let memory = peak_memory(&operator)?.max(memory_recording);
    figure("all deleted at once", format!("torn down in {deleting:.1} s, {memory:.0} MiB"));
    let used = [processor_time(pids[0])? - used_before[0], processor_time(pids[1])? - used_before[1]];
    figure(
        "processor time while tearing down",
        format!("operator {:.1} s, API server {:.1} s", used[0], used[1]),
    );
    Ok(Run { recording, deleting, memory })
}

/// The version of everything that the operator writes.
async fn versions(rig: &Rig) -> Result<BTreeSet<String>> {
    let ours = ["TeardownPolicy", "Teardown", "TeardownSlice"]
        .map(|kind| object("unmoor.dev/v1alpha1", kind, "", ""));
    let mut versions = BTreeSet::new();
    for kind in ours.into_iter().chain([postgres("", "")]) {
        versions.extend(
            rig.admin
                .list(&kind, "")
                .await?
                .iter()
                .filter(|found| found["metadata"]["name"] != unmoor_api::names::BARRIER_NAME)
                .map(|found| found["metadata"]["resourceVersion"].to_string()),
        );
    }
    Ok(versions)
}

/// Small teardowns in a namespace that has many other claims.
pub async fn crowded() -> Result<()> {
    let (few, many) = (server_time_beside(300).await?, server_time_beside(3000).await?);
    target("beside 3,000 claims, over beside 300", many / few, 1.5, "");
    Ok(())
}

async fn server_time_beside(claims: usize) -> Result<f64> {
    const TEARDOWNS: usize = 5;
    const ROUNDS: usize = 5;
    let rig = Rig::unaudited(&[ZALANDO]).await?;
    rig.create_all((0..claims).map(|n| postgres_claim("bench", "others", n))).await?;
    let (operator, mut rounds) = (rig.operator(&["--leader-elect=false"])?, Vec::new());
    for round in 0..ROUNDS {
        let mut owners = Vec::new();
        for name in (0..TEARDOWNS).map(|n| format!("db{round}x{n}")) {
            rig.create_all((0..3).map(|n| postgres_claim("bench", &name, n))).await?;
            owners.push(rig.admin.create(&postgres("bench", &name)).await?);
            rig.admin.until_tracking(&owners[owners.len() - 1], 3).await?;
        }
        rig.until_idle(&operator).await?;
        let before = processor_time(rig.sandbox.api_server_pid())?;
        for owner in &owners {
            rig.time_teardown(owner).await?;
        }
        rounds.push(processor_time(rig.sandbox.api_server_pid())? - before);
    }
    let median = percentile(&rounds, 50);
    figure(
        &format!("API server time for five teardowns beside {claims} claims, median"),
        format!("{median:.2} s"),
    );
    Ok(median)
}
