//! Metrics, alerts and `unmoor status`.

mod alerts;
mod metrics;
mod silence;
mod status;

use std::path::{Path, PathBuf};

use unmoor_sandbox::Sandbox;

use crate::guards::bin::*;
use crate::install::Daemon;

const GIB: u64 = 1 << 30;

/// What the tests count: a volume of 2 GiB in the trash, and the deleted owner `db`, whose claim of 1 GiB
/// waits for a lock. Returns the lock.
async fn hold_things(bin: &Bin) -> Value {
    let ns = &bin.name;
    bin.throw_away(&bin.covered("thrown", "thrown").await).await;
    bin.cluster.add_policy("test", claims_behind_a_lock()).await;
    let labels = json!({"metadata": {"labels": {"of": "db", "part": "lock"}}});
    let lock = bin.create(with(object("v1", "ConfigMap", ns, "padlock"), labels)).await;
    let (db, data) = (bin.create(postgres(ns, "db")).await, bin.create(postgres_claim(ns, "db", 0)).await);
    bin.create(volume("pgdata", "disks.example.com", "Delete", &data)).await;
    bin.phase(&data, "Bound").await;
    bin.admin.until_tracking(&db, 1).await.unwrap();
    bin.until(&db, has_our_finalizer).await;
    bin.delete(&db).await;
    bin.admin.until_status(&db, "a blocker", |status| status["phase"] == "Blocked").await.unwrap();
    lock
}

/// A policy without its role, and a node without its agent.
async fn break_things(bin: &Bin) {
    let owner = json!({"owner": {"apiVersion": "v1", "kind": "Service"}});
    let spec = with(claims_behind_a_lock(), owner);
    bin.blocked(&bin.create(with(policy("roleless"), json!({"spec": spec}))).await, "Forbidden", "").await;
    lose_a_node(bin).await;
}

async fn lose_a_node(bin: &Bin) {
    let left = json!({"uuid": "a", "name": "old", "reason": "Abandoned", "location": "/dev/sdb", "mode": "Block", "bytes": 4 * GIB});
    let node = bin.create(with(storage_node("lost-node"), json!({"spec": {"abandoned": [left]}}))).await;
    bin.blocked(&node, "AgentUnreachable", "").await;
}

async fn set_uninstalling(bin: &Bin, value: Option<&str>) {
    let policies =
        object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", "teardownpolicies.unmoor.dev");
    bin.patch(&policies, annotating("uninstalling", value)).await;
}

async fn scrape(daemon: &Daemon) -> String {
    let answer = daemon.get("/metrics").await;
    let (head, body) = answer.split_once("\r\n\r\n").unwrap();
    assert_says(head, "content-type: text/plain; version=0.0.4");
    body.to_owned()
}

fn value(scrape: &str, series: &str) -> Option<f64> {
    scrape.lines().find_map(|line| line.strip_prefix(&format!("unmoor_{series} "))?.parse().ok())
}

/// Waits for a scrape that has all these values.
async fn exports(daemon: &Daemon, expected: &[(&str, u64)]) -> String {
    let has_all =
        |scrape: &String| expected.iter().all(|(series, n)| value(scrape, series) == Some(*n as f64));
    match eventually("a scrape", || async { Ok(Some(scrape(daemon).await).filter(has_all)) }).await {
        Ok(scrape) => scrape,
        Err(_) => panic!("{expected:?} are not all in:\n{}", scrape(daemon).await),
    }
}

/// The agent and the worker of one node, each through the kubeconfig that `through` makes of its own.
async fn on_a_node(sandbox: &Sandbox, mut through: impl AsyncFnMut(&Path) -> PathBuf) -> [Daemon; 2] {
    let folders = format!("--state-dir={0}/state --run-dir={0}/run", sandbox.dir().display());
    let mut start = async |account: &str, words: &str| {
        let own = sandbox.kubeconfig_for_node("unmoor-system", account, "node").await.unwrap();
        let daemon = Daemon::start(sandbox, &through(&own).await, &format!("{words} --node-name=node")).await;
        daemon.answers(&["200 OK", "running"]).await;
        daemon
    };
    [
        start("unmoor-agent", &format!("agent {folders}")).await,
        start("unmoor-mover", "mover --pod-uid=a").await,
    ]
}
