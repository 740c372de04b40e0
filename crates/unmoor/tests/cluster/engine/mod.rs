//! The engine under broken policies, slow answers and load.

mod age;
mod answers;
mod discovery;
mod load;
mod neighbours;

use std::process::{Output, Stdio};

use unmoor_sandbox::Process;
use unmoor_sandbox::proxy::Proxy;

use crate::guards::bin::*;

/// Replaces a cluster's operator by one whose requests can be held and counted.
async fn operator_behind_proxy(cluster: &Cluster) -> (Proxy, Process) {
    cluster.kill_operator().await;
    let proxy = Proxy::start(&cluster.sandbox, cluster.installation.kubeconfig()).await.unwrap();
    let operator =
        cluster.installation.operator(&cluster.sandbox, proxy.kubeconfig(), &["--leader-elect=false"]);
    (proxy, operator.unwrap())
}

async fn unmoor_through(proxy: &Proxy, cluster: &Cluster, line: &str) -> Output {
    let mut unmoor = tokio::process::Command::from(cluster.sandbox.command(BINARY));
    unmoor
        .env("KUBECONFIG", proxy.kubeconfig())
        .args(line.split(' '))
        .stdin(Stdio::null())
        .output()
        .await
        .unwrap()
}

fn labelled(object: Value, labels: Value) -> Value {
    with(object, json!({"metadata": {"labels": labels}}))
}

/// A policy for the Postgres clusters that have the label `role`.
fn for_role(role: &str, delete: Value) -> Value {
    for_postgres(json!({"owner": {"matchLabels": {"role": role}}, "stages": [stage("only", delete)]}))
}

fn with_role(namespace: &str, name: &str, role: &str) -> Value {
    labelled(postgres(namespace, name), json!({"role": role}))
}

fn claims(more: Value) -> Value {
    with(json!({"apiVersion": "v1", "kind": "PersistentVolumeClaim"}), more)
}
