//! A cluster to measure on, and the ways of measuring.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use futures::{AsyncBufReadExt, StreamExt, TryStreamExt, stream};
use http::Method;
use serde_json::{Value, json};
use unmoor_sandbox::objects::{namespace, object, stand_ins, with, without_delay};
use unmoor_sandbox::proxy::Proxy;
use unmoor_sandbox::{Admin, Installation, Options, Process, Sandbox};

pub const PARALLEL: usize = 16;
/// The API server refreshes its cache of a quiet kind at most ten times a second, and a consistent list waits for that.
/// After this long, a list does not pay for the one before it.
pub const CACHE_REST: Duration = Duration::from_millis(120);
pub const PARTS: &str = include_str!("parts.yaml");
pub const ZALANDO: &str = include_str!("../../policies/zalando-postgres.yaml");

pub struct Rig {
    pub sandbox: Sandbox,
    pub admin: Admin,
    installation: Installation,
}

impl Rig {
    pub async fn start(options: Options, policies: &[&str]) -> Result<Rig> {
        let sandbox = Sandbox::start(Options { crds: stand_ins(), ..options }).await?;
        let installation = Installation::new(&sandbox, Path::new(env!("CARGO_BIN_EXE_unmoor"))).await?;
        sandbox.apply(&without_delay(&policies.join("\n---\n"))).await?;
        let admin = sandbox.admin();
        admin.until_operator_may("list", "acid.zalan.do", "postgresqls", true).await?;
        admin.create(&namespace("bench")).await?;
        Ok(Rig { sandbox, admin, installation })
    }

    pub async fn unaudited(policies: &[&str]) -> Result<Rig> {
        Rig::start(Options { audit: false, ..Options::default() }, policies).await
    }

    pub fn operator(&self, flags: &[&str]) -> Result<Process> {
        Ok(self.installation.operator(&self.sandbox, self.installation.kubeconfig(), flags)?)
    }

    pub async fn operator_behind_proxy(&self) -> Result<(Proxy, Process)> {
        let proxy = Proxy::start(&self.sandbox, self.installation.kubeconfig()).await?;
        let operator =
            self.installation.operator(&self.sandbox, proxy.kubeconfig(), &["--leader-elect=false"])?;
        Ok((proxy, operator))
    }

    pub async fn create_all(&self, objects: impl IntoIterator<Item = Value>) -> Result<Vec<Value>> {
        create_all(&self.admin, objects).await
    }

    pub fn as_operator(&self) -> Result<Admin> {
        Ok(self.sandbox.acting_as(self.installation.kubeconfig())?)
    }

    /// Waits until neither an operator nor the API server has work.
    pub async fn until_idle(&self, operator: &Process) -> Result<()> {
        loop {
            let before = (processor_time(operator.pid())?, processor_time(self.sandbox.api_server_pid())?);
            tokio::time::sleep(Duration::from_secs(2)).await;
            if processor_time(operator.pid())? - before.0 < 0.03
                && processor_time(self.sandbox.api_server_pid())? - before.1 < 0.5
            {
                return Ok(());
            }
        }
    }

    /// Waits until no object of this kind is left in its namespace, or in any.
    pub async fn until_none(&self, like: &Value) -> Result<()> {
        let path = self.admin.collection(like).await? + "?limit=1";
        while self.admin.request(Method::GET, &path, None).await?["items"] != json!([]) {
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        Ok(())
    }

    /// Times `act`, and the wait until `count` Teardowns have reached a status. It watches, since
    /// polling would load the API server.
    pub async fn time_until(
        &self,
        count: usize,
        reached: impl Fn(&Value) -> bool,
        act: impl Future<Output = Result<()>>,
    ) -> Result<Duration> {
        self.time_events("/apis/unmoor.dev/v1alpha1/teardowns", count, |event| reached(&event["object"]), act)
            .await
    }

    /// The same for any collection, and any watch event.
    pub async fn time_events(
        &self,
        path: &str,
        count: usize,
        reached: impl Fn(&Value) -> bool,
        act: impl Future<Output = Result<()>>,
    ) -> Result<Duration> {
        let list = self.admin.request(Method::GET, &format!("{path}?limit=1"), None).await?;
        let mut version = list["metadata"]["resourceVersion"].as_str().unwrap_or_default().to_owned();
        let (client, started) = (self.sandbox.client(), Instant::now());
        let wait = async {
            let mut arrived = std::collections::HashSet::new();
            // A loaded API server ends watches. After an error, version 0 starts with what there is.
            while arrived.len() < count {
                let request = http::Request::get(format!("{path}?watch=true&resourceVersion={version}"));
                let mut lines =
                    std::pin::pin!(client.request_stream(request.body(Vec::new())?).await?.lines());
                while arrived.len() < count
                    && let Some(Ok(line)) = lines.next().await
                {
                    let Ok(event) = serde_json::from_str::<Value>(&line) else { break };
                    let metadata = &event["object"]["metadata"];
                    version =
                        metadata["resourceVersion"].as_str().map_or_else(|| "0".to_owned(), String::from);
                    if reached(&event) {
                        arrived.insert(metadata["name"].to_string());
                    }
                }
            }
            Ok(())
        };
        tokio::try_join!(act, wait)?;
        Ok(started.elapsed())
    }

    /// From the owner's DELETE to its teardown's `Done`.
    pub async fn time_teardown(&self, owner: &Value) -> Result<Duration> {
        let done = |record: &Value| {
            record["spec"]["owner"]["uid"] == owner["metadata"]["uid"] && record["status"]["phase"] == "Done"
        };
        self.time_until(1, done, async { Ok(self.admin.delete(owner).await?) }).await
    }
}

pub async fn create_all(admin: &Admin, objects: impl IntoIterator<Item = Value>) -> Result<Vec<Value>> {
    let create = async |object: Value| {
        let created = admin.create(&object).await?;
        let meta = &created["metadata"];
        let identity = json!({"name": meta["name"], "namespace": meta["namespace"], "uid": meta["uid"]});
        Ok(json!({"apiVersion": created["apiVersion"], "kind": created["kind"], "metadata": identity}))
    };
    stream::iter(objects).map(create).buffered(PARALLEL).try_collect().await
}

pub async fn delete_all(client: &Admin, objects: &[Value]) -> Result<()> {
    Ok(stream::iter(objects)
        .map(|object| client.delete(object))
        .buffer_unordered(PARALLEL)
        .try_collect()
        .await?)
}

/// ConfigMaps that the policy in `parts.yaml` selects for an owner.
pub fn parts(owner: &str, count: usize) -> impl Iterator<Item = Value> {
    let labelled = json!({"metadata": {"labels": {"part-of": owner}}, "data": {"key": "value"}});
    (0..count)
        .map(move |n| with(object("v1", "ConfigMap", "bench", &format!("{owner}-{n}")), labelled.clone()))
}

/// The most memory that a process has had resident, in MiB.
pub fn peak_memory(process: &Process) -> Result<f64> {
    peak_memory_by_id(process.pid())
}

pub fn peak_memory_by_id(pid: u32) -> Result<f64> {
    let status =
        std::fs::read_to_string(format!("/proc/{pid}/status")).context("memory is measured on Linux only")?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).context("no VmHWM")?;
    Ok(line.trim().trim_end_matches(" kB").parse::<f64>()? / 1024.0)
}

/// The processor time that a process has used, in seconds.
pub fn processor_time(pid: u32) -> Result<f64> {
    const TICKS_PER_SECOND: f64 = 100.0;
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat"))?;
    let ticks = stat
        .rsplit(')')
        .next()
        .unwrap_or_default()
        .split_whitespace()
        .skip(11)
        .take(2)
        .map(str::parse::<f64>);
    Ok(ticks.sum::<Result<f64, _>>()? / TICKS_PER_SECOND)
}

pub fn percentile(samples: &[f64], percent: usize) -> f64 {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[(sorted.len() * percent).div_ceil(100).max(1) - 1]
}

pub fn figure(what: &str, value: String) {
    println!("  {what:<62} {value}");
}

pub fn target(what: &str, value: f64, limit: f64, unit: &str) {
    figure(
        what,
        format!(
            "{value:.2}{unit}  (target {limit}{unit}: {})",
            if value <= limit { "met" } else { "MISSED" }
        ),
    );
}
