//! One owner with many children.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use unmoor_sandbox::objects::{namespace, object, owned_by, postgres, postgres_claim, with};
use unmoor_sandbox::{Admin, Options};

use crate::rig::{
    PARTS, Rig, ZALANDO, delete_all, figure, parts, peak_memory, percentile, processor_time, target,
};

const CHILDREN: usize = 5000;
const ROUNDS: usize = 5;
const ALONE: &[&str] = &["--leader-elect=false"];

/// In seconds.
struct Cost {
    took: f64,
    /// The processor time of the API server, and of whoever deletes.
    server: f64,
    client: f64,
}

async fn cost(rig: &Rig, client: u32, work: impl Future<Output = Result<Duration>>) -> Result<Cost> {
    let server = rig.sandbox.api_server_pid();
    let before = (processor_time(server)?, processor_time(client)?);
    let took = work.await?.as_secs_f64();
    Ok(Cost { took, server: processor_time(server)? - before.0, client: processor_time(client)? - before.1 })
}

impl std::fmt::Display for Cost {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            formatter,
            "{:.2} s (processor: API server {:.2} s, client {:.2} s)",
            self.took, self.server, self.client
        )
    }
}

/// No operator runs during this, so it does not pay for unmoor's watches.
async fn raw(rig: &Rig, client: &Admin, children: Vec<Value>) -> Result<Cost> {
    let created = rig.create_all(children).await?;
    let work = async {
        let started = Instant::now();
        delete_all(client, &created).await?;
        rig.until_none(&created[0]).await?;
        Ok(started.elapsed())
    };
    cost(rig, std::process::id(), work).await
}

async fn collector(rig: &Rig, children: Vec<Value>) -> Result<f64> {
    let owner = rig.admin.create(&object("v1", "Secret", "bench", "parent")).await?;
    let created = rig.create_all(children.into_iter().map(|child| owned_by(child, &owner))).await?;
    let started = Instant::now();
    rig.admin.delete(&owner).await?;
    rig.until_none(&created[0]).await?;
    Ok(started.elapsed().as_secs_f64())
}

async fn unmoor(rig: &Rig, children: Vec<Value>) -> Result<Cost> {
    let created = rig.create_all(children).await?;
    let operator = rig.operator(ALONE)?;
    let owner = rig.admin.create(&postgres("bench", "db")).await?;
    rig.admin.until_tracking(&owner, created.len()).await?;
    let cost = cost(rig, operator.pid(), rig.time_teardown(&owner)).await?;
    ensure!(rig.admin.list(&created[0], "").await?.is_empty(), "the teardown left children");
    Ok(cost)
}

/// `admin` is exempt from authorization and from priority and fairness, and the operator is not.
pub async fn against_the_floor() -> Result<()> {
    let rig = Rig::unaudited(&[PARTS]).await?;
    let children = || parts("db", CHILDREN).collect();
    let (mut over_admin, mut over_equal) = (Vec::new(), Vec::new());
    for round in 1..=ROUNDS {
        let as_admin = raw(&rig, &rig.admin, children()).await?;
        let as_operator = raw(&rig, &rig.as_operator()?, children()).await?;
        let ours = unmoor(&rig, children()).await?;
        println!(
            "  round {round}: raw as admin {as_admin}\n    raw as the operator {as_operator}\n    unmoor {ours}"
        );
        over_admin.push(ours.took / as_admin.took);
        over_equal.push(ours.took / as_operator.took);
    }
    figure(
        "5,000 ConfigMaps, over raw DELETEs as admin, median",
        format!("{:.2}", percentile(&over_admin, 50)),
    );
    target("in the worst round", percentile(&over_admin, 100), 1.15, "");
    target("over raw DELETEs as the operator's account, worst round", percentile(&over_equal, 100), 1.15, "");
    Ok(())
}

pub async fn unthrottled() -> Result<()> {
    compare(false, CHILDREN).await
}

/// With the controller manager at its default of 20 requests a second.
pub async fn throttled() -> Result<()> {
    compare(true, 500).await
}

async fn compare(throttled: bool, count: usize) -> Result<()> {
    let options = || Options { throttled, audit: false, ..Options::default() };
    let rig = Rig::start(options(), &[PARTS]).await?;
    let children = || parts("db", CHILDREN).collect();
    figure("5,000 ConfigMaps, unmoor", format!("{:.2} s", unmoor(&rig, children()).await?.took));
    figure("garbage collector", format!("{:.2} s", collector(&rig, children()).await?));
    drop(rig);

    let rig = Rig::start(options(), &[ZALANDO]).await?;
    let claims = || (0..count).map(|ordinal| postgres_claim("bench", "db", ordinal)).collect();
    let (floor, ours) = (raw(&rig, &rig.admin, claims()).await?, unmoor(&rig, claims()).await?);
    figure(
        &format!("{count} unbound claims: raw DELETEs until all are gone; unmoor"),
        format!("{floor}; {ours}"),
    );
    target("unmoor over raw DELETEs", ours.took / floor.took, 1.1, "");
    Ok(())
}

/// One owner with 20,000 children, and small teardowns beside it.
pub async fn wide() -> Result<()> {
    const HUGE: usize = 20_000;
    const SMALL: usize = 10;
    const PLACES: [&str; 2] = ["other", "bench"];
    let rig = Rig::unaudited(&[PARTS]).await?;
    rig.admin.create(&namespace(PLACES[0])).await?;
    rig.create_all(parts("huge", HUGE)).await?;
    let operator = rig.operator(ALONE)?;
    let huge = rig.admin.create(&postgres("bench", "huge")).await?;
    rig.admin.until_tracking(&huge, HUGE).await?;
    let mut small = Vec::new();
    for (n, place) in PLACES.into_iter().cycle().take(2 * SMALL * PLACES.len()).enumerate() {
        let name = format!("small{n}");
        rig.create_all(parts(&name, 5).map(|part| with(part, json!({"metadata": {"namespace": place}}))))
            .await?;
        small.push(rig.admin.create(&postgres(place, &name)).await?);
        rig.admin.until_tracking(&small[n], 5).await?;
    }
    let (first, second) = small.split_at(small.len() / 2);
    // Each sample counts only if the huge teardown was still under way when it began.
    let one_by_one = async |owners: &[Value]| {
        let mut times = Vec::new();
        for owner in owners {
            if rig.admin.get(&huge).await?.is_some() {
                times.push(rig.time_teardown(owner).await?.as_secs_f64());
            }
        }
        anyhow::Ok(times)
    };
    let alone = one_by_one(first).await?;
    let (took, beside) = tokio::try_join!(rig.time_teardown(&huge), one_by_one(second))?;
    let progress = &rig.admin.until_done(&huge).await?["status"]["progress"];
    ensure!(
        *progress == json!({"total": HUGE, "gone": HUGE, "kept": 0}),
        "the teardown ended with {progress}"
    );
    figure(
        "one owner with 20,000 ConfigMaps",
        format!("{:.1} s, {:.0} MiB", took.as_secs_f64(), peak_memory(&operator)?),
    );
    for (index, place) in ["another", "the same"].into_iter().enumerate() {
        let there =
            |times: &[f64]| times.iter().copied().skip(index).step_by(PLACES.len()).collect::<Vec<_>>();
        let (alone, beside) = (percentile(&there(&alone), 50), there(&beside));
        figure(&format!("a teardown of 5 in {place} namespace, alone"), format!("{alone:.2} s"));
        figure(
            &format!("beside the huge one, median of {}", beside.len()),
            format!("{:.2} s", percentile(&beside, 50)),
        );
        target("the longest delay", percentile(&beside, 100) - alone, 1.0, " s");
    }
    Ok(())
}
