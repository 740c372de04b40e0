//! With unmoor installed.

use std::process::Stdio;

use insta::assert_snapshot;
use tokio::io::{AsyncBufReadExt, BufReader};

use super::stage::*;

async fn says(cluster: &Cluster, line: &str) -> String {
    steady(&succeeds(cluster.unmoor(line).await))
}

async fn own_cluster() -> std::sync::Arc<Cluster> {
    Cluster::start(Options { crds: stand_ins(), eager_binder: true, ..Options::default() }).await
}

async fn blocked(person: &Person, owner: &Value, by: &str) {
    let is_it = |status: &Value| status["phase"] == "Blocked" && status["blockers"].to_string().contains(by);
    person.admin.until_status(owner, "a blocker", is_it).await.unwrap();
}

#[tokio::test]
async fn a_teardown_is_explained_and_watched_from_before_the_delete_to_its_end() {
    let cluster = own_cluster().await;
    let person = cluster.person();
    let rules = with(claims_behind_a_lock(), json!({"afterwards": [stage("rest", config_maps("rest"))]}));
    cluster.add_policy("test", rules).await;
    let part = |name: &str| {
        with(
            object("v1", "ConfigMap", "default", name),
            json!({"metadata": {"labels": {"of": "db", "part": name}}}),
        )
    };
    let (lock, rest) = (person.create(part("lock")).await, person.create(slow_to_go(part("rest"))).await);
    person.create(postgres_claim("default", "db", 0)).await;
    let db = person.create(postgres("default", "db")).await;
    person.admin.until_tracking(&db, 2).await.unwrap();
    assert_snapshot!("owner_not_deleted", says(&cluster, "why postgresql/db").await);
    let output = cluster.unmoor("watch postgresql/db --timeout 1s").await;
    assert_eq!(output.status.code(), Some(3));
    assert_says(stderr(&output), "timed out");

    let watch = |flags: &[&str]| {
        let mut unmoor = tokio::process::Command::from(cluster.sandbox.command(BINARY));
        unmoor
            .args(["watch", "postgresql/db"])
            .args(flags)
            .stdout(Stdio::piped())
            .kill_on_drop(true)
            .spawn()
            .unwrap()
    };
    let (mut plain, json) = (watch(&["--timeout=2m"]), watch(&["-ojson", "--timeout=2m"]));
    let mut lines = BufReader::new(plain.stdout.take().unwrap()).lines();
    let mut hear = async |expected: &str| {
        while !lines
            .next_line()
            .await
            .unwrap()
            .unwrap_or_else(|| panic!("never said: {expected}"))
            .contains(expected)
        {}
    };
    hear("is not being deleted yet").await;
    person.delete(&db).await;
    blocked(&person, &db, "lock").await;
    hear("waiting for configmap/lock: matches blocker lock").await;
    assert_snapshot!("owner_blocked", says(&cluster, "why postgresql/db").await);

    person.remove(&lock).await;
    person.gone(&db).await;
    person
        .admin
        .until_status(&db, "the last wait", |status| {
            entry(&status["blockers"], "Terminating", "rest").is_some()
        })
        .await
        .unwrap();
    hear("waiting for configmap/rest").await;
    assert_snapshot!("owner_gone", says(&cluster, "why postgresql/db").await);
    person.create(postgres("default", "db")).await;
    assert!(plain.try_wait().unwrap().is_none());

    person.lose(&rest).await;
    hear("policy test is Done: 2 of 2 gone, 0 kept").await;
    hear("done: postgresql.acid.zalan.do/db is gone").await;
    assert!(plain.wait().await.unwrap().success());
    let events = succeeds(json.wait_with_output().await.unwrap());
    let last: Value = serde_json::from_str(events.lines().last().unwrap()).unwrap();
    assert_eq!((&last["done"], &last["teardowns"][0]["outcome"]), (&json!(true), &json!("Completed")));
}

#[tokio::test]
async fn cycles_protections_and_a_stopped_operator_are_named() {
    let cluster = own_cluster().await;
    let person = cluster.person();
    let peer = json!({"apiVersion": "acid.zalan.do/v1", "kind": "postgresql", "matchLabels": {"after": "${owner.metadata.name}"}});
    cluster.add_policy("test", for_postgres(json!({"blockers": [{"name": "peer", "objects": peer}], "stages": [stage("claims", claims_of_owner())]}))).await;
    let database = async |name: &str, after: &str, claims: usize| {
        let db = person
            .create(with(postgres("default", name), json!({"metadata": {"labels": {"after": after}}})))
            .await;
        person.admin.until_tracking(&db, claims).await.unwrap();
        db
    };
    let pair = [database("a", "b", 0).await, database("b", "a", 0).await];
    for db in &pair {
        person.delete(db).await;
        blocked(&person, db, "peer").await;
    }
    assert_snapshot!("cycle", says(&cluster, "why postgresql/a").await);

    person.create(postgres_claim("default", "stuck", 0)).await;
    let db = database("stuck", "none", 1).await;
    person.create(owned_by(pod("default", "stuck-0", &["pgdata-stuck-0"]), &db)).await;
    person.delete(&db).await;
    blocked(&person, &db, "WouldDeadlock").await;
    assert_snapshot!("deadlock", says(&cluster, "why postgresql/stuck").await);

    person
        .create(annotated(postgres_claim("default", "safe", 0), "unmoor.dev/protect", "the only copy"))
        .await;
    let db = database("safe", "none", 1).await;
    person.delete(&db).await;
    blocked(&person, &db, "Protected").await;
    assert_snapshot!("protected", says(&cluster, "why postgresql/safe").await);
    assert_snapshot!("plan_refused", says(&cluster, "plan pvc/pgdata-safe-0").await);

    let db = database("late", "none", 0).await;
    cluster.operator.signal(unmoor_sandbox::Signal::Term);
    cluster.operator.wait().await;
    person.delete(&db).await;
    assert_snapshot!("operator_stopped", says(&cluster, "why postgresql/late").await);
}

#[tokio::test]
async fn a_plan_shows_the_trash_and_orphans_show_what_unmoor_kept() {
    let cluster = own_cluster().await;
    let person = cluster.person();
    cluster
        .add_policy("test", for_postgres(json!({"afterwards": [stage("claims", claims_of_owner())]})))
        .await;
    let class = with(
        object("storage.k8s.io/v1", "StorageClass", "", "soft"),
        json!({"provisioner": "disks.example.com"}),
    );
    person.create(annotated(class, "unmoor.dev/delete-after", "72h")).await;
    let of_class = json!({"spec": {"storageClassName": "soft"}});
    let trashed = person.create(with(postgres_claim("default", "db", 0), of_class.clone())).await;
    let disk = person.create(with(volume("disk", "disks.example.com", "Delete", &trashed), of_class)).await;
    person.phase(&trashed, "Bound").await;
    person.cover(&trashed, true).await;
    person.create(annotated(postgres_claim("default", "db", 1), "unmoor.dev/keep", "true")).await;
    let db = person.create(postgres("default", "db")).await;
    person.admin.until_tracking(&db, 2).await.unwrap();
    assert_snapshot!("plan_trash", says(&cluster, "plan postgresql/db").await);
    // The claims are on the record of a live owner, like those of a database that hibernates.
    assert_says(says(&cluster, "orphans").await, "Orphans in namespace default: 0");

    person.delete(&db).await;
    person.admin.until_done(&db).await.unwrap();
    person
        .until(&disk, |found| annotation(found, "trash").is_some_and(|mark| mark.contains("deletedAt")))
        .await;
    assert_says(says(&cluster, "watch postgresql/db").await, "done");
    let left = json!({"uuid": "1234", "name": "scratch", "reason": "Abandoned", "location": "logical volume vg/scratch", "mode": "Block", "bytes": 1 << 20});
    // The operator removes a StorageNode that lists nothing, so this one is created with its entry.
    person.create(with(storage_node("old"), json!({"spec": {"abandoned": [left]}}))).await;
    assert_snapshot!("orphans_kept", says(&cluster, "orphans -A").await);
}
