//! A claim's users, and the volume behind it.

use crate::world::*;

fn workload(api_version: &str, kind: &str, ns: &str, name: &str, spec: Value) -> Value {
    with(object(api_version, kind, ns, name), json!({"spec": spec}))
}

#[tokio::test]
async fn a_claim_with_any_kind_of_user_is_not_even_marked() {
    let world = World::with_zalando().await;
    let ns = &world.ns;
    let snapshots =
        definition("snapshot.storage.k8s.io/v1", "VolumeSnapshot", "volumesnapshots", "Namespaced");
    let snapshots = world
        .create(with(
            snapshots,
            json!({"metadata": {"annotations": {"api-approved.kubernetes.io": "unapproved, a stand-in"}}}),
        ))
        .await;
    let (db, claims) = world.database("db", 9).await;
    let labelled = |claim: &str| with(template(&[claim]), json!({"metadata": {"labels": {"app": "x"}}}));
    let once = |claim: &str| with(template(&[claim]), json!({"spec": {"restartPolicy": "Never"}}));
    let volume = world.create(volume("disk", "example.com", "Retain", &claims[6])).await;
    world.until(&claims[6], |claim| claim["status"]["phase"] == "Bound").await;
    let users = [
        pod(ns, "pending", &["pgdata-db-0"]),
        with(pod(ns, "finished", &["pgdata-db-1"]), json!({"status": {"phase": "Succeeded"}})),
        workload(
            "apps/v1",
            "Deployment",
            ns,
            "idle",
            json!({"replicas": 0, "selector": {"matchLabels": {"app": "x"}}, "template": labelled("pgdata-db-2")}),
        ),
        workload(
            "batch/v1",
            "CronJob",
            ns,
            "nightly",
            json!({"suspend": true, "schedule": "@daily", "jobTemplate": {"spec": {"template": once("pgdata-db-3")}}}),
        ),
        workload("batch/v1", "Job", ns, "queued", json!({"suspend": true, "template": once("pgdata-db-4")})),
        workload(
            "snapshot.storage.k8s.io/v1",
            "VolumeSnapshot",
            ns,
            "snap",
            json!({"source": {"persistentVolumeClaimName": "pgdata-db-5"}}),
        ),
        workload(
            "storage.k8s.io/v1",
            "VolumeAttachment",
            "",
            "attached",
            json!({"attacher": "example.com", "nodeName": "n", "source": {"persistentVolumeName": name(&volume)}}),
        ),
        with(
            claim(ns, "clone", json!({})),
            json!({"spec": {"dataSource": {"kind": "PersistentVolumeClaim", "name": "pgdata-db-7"}}}),
        ),
    ];
    let mut created = Vec::new();
    for user in users {
        created.push(world.create(user).await);
    }
    world.delete(&db).await;

    let status =
        world.status(&db, |status| status["progress"]["gone"] == 1 && status["blockerCount"] == 8).await;
    let expected = ["attached", "clone", "finished", "idle", "nightly", "pending", "queued", "snap"];
    assert_eq!(entries(&status["blockers"]), expected.map(|user| format!("InUse {user}")));
    assert_eq!(status["phase"], "Blocked");
    assert_eq!(world.deletes().await, ["pgdata-db-8"]);

    world.admin.set_status(&created.remove(5), json!({"readyToUse": true})).await.unwrap();
    for user in &created {
        world.delete(user).await;
    }
    world.done(&db).await;
    world.assert_gone(&claims).await;
    world.delete(&snapshots).await;
    world.admin.until_gone(&snapshots).await.unwrap();
}

#[tokio::test]
async fn a_stateful_set_scaled_to_zero_is_a_user_until_it_terminates() {
    let world = World::with_zalando().await;
    let (db, claims) = world.database("db", 1).await;
    let set = world.create(slow_to_go(stateful_set(&world.ns, "db", 0, postgres_labels("db")))).await;
    let terminating = world.create(slow_to_go(pod(&world.ns, "leaving", &["pgdata-db-0"]))).await;
    world.delete(&terminating).await;
    world.delete(&db).await;
    assert_says(world.blocked(&db, "InUse", "db").await, "would mount claim pgdata-db-0 again");

    world.delete(&set).await;
    world.status(&db, |status| entries(&status["blockers"]) == ["InUse leaving"]).await;
    world.assert_untouched(&claims).await;
    world.strip_finalizers(&terminating).await;
    world.done(&db).await;
    world.assert_gone(&claims).await;
}

#[tokio::test]
async fn a_delete_volume_is_waited_for_and_a_retained_one_is_named() {
    let world = World::with_zalando().await;
    let (db, claims) = world.database("db", 2).await;
    let doomed = volume("doomed", "example.com", "Delete", &claims[0]);
    let doomed = world.create(annotated(doomed, "pv.kubernetes.io/provisioned-by", "example.com")).await;
    let retained = world.create(volume("retained", "example.com", "Retain", &claims[1])).await;
    for claim in &claims {
        world.until(claim, |claim| claim["status"]["phase"] == "Bound").await;
    }
    world.delete(&db).await;
    assert_says(world.blocked(&db, "Reclaiming", "doomed").await, "until its provisioner removes it");

    world.delete(&doomed).await;
    let status = world.done(&db).await;
    assert_eq!(status["progress"], json!({"total": 2, "gone": 1, "kept": 1}));
    assert_eq!(entries(&status["kept"]), ["Retained retained"]);
    world.assert_gone([&doomed]).await;
    world.assert_untouched([&retained]).await;
}

#[tokio::test]
async fn a_bound_volume_is_not_deleted_from_under_its_claim() {
    let volumes =
        json!({"apiVersion": "v1", "kind": "PersistentVolume", "name": "${owner.metadata.name}-disk"});
    let world = World::with_policy(for_postgres(
        json!({"allowOutsideNamespace": true, "stages": [stage("disks", volumes)]}),
    ))
    .await;
    let claim = world.create(claim(&world.ns, "data", json!({}))).await;
    let disk = world.create(volume("db-disk", "example.com", "Retain", &claim)).await;
    let db = world.create(postgres(&world.ns, "db")).await;
    world.tracking(&db, 1).await;
    world.delete(&db).await;
    world.blocked(&db, "InUse", "data").await;
    world.assert_untouched([&disk]).await;

    world.delete(&claim).await;
    world.done(&db).await;
    world.assert_gone([&disk]).await;
}

#[tokio::test]
async fn a_claim_that_the_owners_own_pods_use_is_a_deadlock_reported_in_advance() {
    let world =
        World::with_policy(for_postgres(json!({"stages": [stage("claims", claims_of_owner())]}))).await;
    let db = world.create(postgres(&world.ns, "db")).await;
    let mut set = owned_by(stateful_set(&world.ns, "db", 1, postgres_labels("db")), &db);
    // Without this, the garbage collector may end a foreground delete before it has looked at the set.
    set["metadata"]["ownerReferences"][0]["blockOwnerDeletion"] = json!(true);
    world.create(set).await;

    let status = world
        .status(&db, |status| entries(&status["blockers"]) == ["WouldDeadlock db", "WouldDeadlock db-0"])
        .await;
    assert_eq!(status["phase"], "Tracking");
    assert_eq!(condition(&status, "Ready")["reason"], "WouldDeadlock");
    assert_says(&status["blockers"][0]["message"], "move this stage to afterwards");

    world.delete(&db).await;
    world.blocked(&db, "WouldDeadlock", "db-0").await;
    world.admin.delete_with(&db, "Foreground").await.unwrap();
    assert_eq!(world.done(&db).await["progress"]["gone"], 1);
}

#[tokio::test]
async fn an_owner_that_uses_its_own_claim_is_a_deadlock() {
    let owner = json!({"apiVersion": "v1", "kind": "Pod", "matchLabels": {"governed": "yes"}});
    let world =
        World::with_policy(json!({"owner": owner, "stages": [stage("claims", claims_of_owner())]})).await;
    world.create(postgres_claim(&world.ns, "db", 0)).await;
    let db = world
        .create(with(
            pod(&world.ns, "db", &["pgdata-db-0"]),
            json!({"metadata": {"labels": {"governed": "yes"}}}),
        ))
        .await;
    world.status(&db, |status| entries(&status["blockers"]) == ["WouldDeadlock db"]).await;
    world.delete(&db).await;
    assert_says(world.blocked(&db, "WouldDeadlock", "db").await, "use afterwards");
}

async fn define_group_snapshots(world: &World, version: &str) -> (String, Value) {
    let api_version = format!("groupsnapshot.storage.k8s.io/{version}");
    let stand_in = definition(&api_version, "VolumeGroupSnapshot", "volumegroupsnapshots", "Namespaced");
    (
        api_version,
        world.create(annotated(stand_in, "api-approved.kubernetes.io", "unapproved, a stand-in")).await,
    )
}

#[tokio::test]
async fn a_group_snapshot_uses_the_claims_that_it_selects_until_it_is_ready() {
    let world = World::with_zalando().await;
    for version in ["v1beta1", "v1beta2", "v1"] {
        let (api_version, stand_in) = define_group_snapshots(&world, version).await;
        let (db, claims) = world.database(version, 2).await;
        world.patch(&claims[1], json!({"metadata": {"labels": {"role": "scratch"}}})).await;
        let selector = json!({
            "matchLabels": {"cluster-name": version},
            "matchExpressions": [{"key": "role", "operator": "NotIn", "values": ["scratch"]}],
        });
        let spec = json!({"source": {"selector": selector}});
        let snapshot =
            world.create(workload(&api_version, "VolumeGroupSnapshot", &world.ns, "nightly", spec)).await;
        world.delete(&db).await;
        let message = world.blocked(&db, "InUse", "nightly").await;
        assert_says(message, &format!("is being taken from claim {}", name(&claims[0])));
        world.admin.until_gone(&claims[1]).await.unwrap();
        world.assert_untouched([&claims[0]]).await;

        world.admin.set_status(&snapshot, json!({"readyToUse": true})).await.unwrap();
        world.done(&db).await;
        world.assert_gone(&claims).await;
        world.delete(&stand_in).await;
        world.admin.until_gone(&stand_in).await.unwrap();
    }
}

#[tokio::test]
async fn a_role_without_group_snapshots_blocks_only_where_they_are_defined() {
    let world = World::with_zalando().await;
    let shipped = world.admin.get(&role("zalando-postgres")).await.unwrap().unwrap();
    let mut older = shipped["rules"].as_array().unwrap().clone();
    older.retain(|rule| rule["resources"] != json!(["volumegroupsnapshots"]));
    world.patch(&shipped, json!({"rules": older})).await;
    let (group, resource) = ("groupsnapshot.storage.k8s.io", "volumegroupsnapshots");
    world.admin.until_operator_may("list", group, resource, false).await.unwrap();
    let (first, claims) = world.database("first", 1).await;
    world.delete(&first).await;
    world.done(&first).await;
    world.assert_gone(&claims).await;

    let (_, stand_in) = define_group_snapshots(&world, "v1beta2").await;
    let (second, claims) = world.database("second", 1).await;
    world.delete(&second).await;
    assert_says(world.blocked(&second, "Forbidden", "").await, &format!("may not list {resource}.{group}"));
    world.assert_untouched(&claims).await;
    world.patch(&shipped, json!({"rules": shipped["rules"]})).await;
    world.done(&second).await;
    world.assert_gone(&claims).await;
    world.delete(&stand_in).await;
    world.admin.until_gone(&stand_in).await.unwrap();
}
