//! Metrics, alerts and `unmoor status`.

mod alerts;
mod metrics;
mod status;

use crate::guards::bin::*;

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
    let left = json!({"uuid": "a", "name": "old", "reason": "Abandoned", "location": "/dev/sdb", "mode": "Block", "bytes": 4 * GIB});
    let node = bin.create(with(storage_node("lost-node"), json!({"spec": {"abandoned": [left]}}))).await;
    bin.blocked(&node, "AgentUnreachable", "").await;
}

async fn set_uninstalling(bin: &Bin, value: Option<&str>) {
    let policies =
        object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", "teardownpolicies.unmoor.dev");
    bin.patch(&policies, annotating("uninstalling", value)).await;
}
