//! Policies and kinds that change.

use crate::world::*;

#[tokio::test]
async fn suspend_holds_the_owner_and_deletes_nothing() {
    let world = World::with_policy(claims_behind_a_lock()).await;
    let lock = world.create(world.part("lock", "lock")).await;
    let (db, claims) = world.database("db", 1).await;
    world.delete(&db).await;
    world.blocked(&db, "ObjectExists", "lock").await;
    world.patch(&policy("test"), json!({"spec": {"suspend": true}})).await;
    world.delete(&lock).await;
    world.status(&db, |status| entries(&status["blockers"]) == ["Suspended test"]).await;
    world.assert_held(&db).await;
    world.assert_untouched(&claims).await;

    world.edit_policy(json!({"suspend": false})).await;
    world.done(&db).await;
    world.assert_gone(&claims).await;
}

#[tokio::test]
async fn an_edit_rebuilds_records_that_are_tracking_and_no_others() {
    let world = World::with_policy(claims_behind_a_lock()).await;
    let lock = world.create(world.part("lock", "lock")).await;
    let (begun, begun_claims) = world.database("db", 2).await;
    let (tracking, tracking_claims) = world.database("other", 2).await;
    world.delete(&begun).await;
    world.blocked(&begun, "ObjectExists", "lock").await;
    let first_only = with(claims_of_owner(), json!({"where": "object.metadata.name.endsWith('-0')"}));
    world.edit_policy(json!({"stages": [stage("claims", first_only)]})).await;
    world.tracking(&tracking, 1).await;

    world.delete(&lock).await;
    world.delete(&tracking).await;
    tokio::join!(world.done(&begun), world.done(&tracking));
    world.assert_gone(begun_claims.iter().chain([&tracking_claims[0]])).await;
    world.assert_untouched([&tracking_claims[1]]).await;
}

#[tokio::test]
async fn an_expression_that_fails_is_a_blocker_until_it_is_repaired() {
    let selecting = |condition: &str| json!({"stages": [stage("claims", with(claims_of_owner(), json!({"where": condition})))]});
    let world = World::with_policy(for_postgres(selecting("object.spec.tier == 'cold'"))).await;
    let db = world.create(postgres(&world.ns, "db")).await;
    let claim = world.create(postgres_claim(&world.ns, "db", 0)).await;
    world.tracking(&db, 0).await;
    world.delete(&db).await;
    let message = world.blocked(&db, "ExpressionFailed", "pgdata-db-0").await;
    assert_says(
        message,
        "spec.stages[0].delete[0].where: `object.spec.tier == 'cold'` failed: No such key: tier",
    );
    world.assert_held(&db).await;

    world.edit_policy(selecting("object.spec.resources.requests.storage == '1Gi'")).await;
    world.done(&db).await;
    world.assert_gone([&claim]).await;
}

#[tokio::test]
async fn an_empty_string_is_a_blocker_and_never_selects() {
    let selector = with(claims_of_owner(), json!({"matchLabels": {"cluster-name": "${owner.spec.team}"}}));
    let world = World::with_policy(for_postgres(json!({"afterwards": [stage("claims", selector)]}))).await;
    let db = world.create(with(postgres(&world.ns, "db"), json!({"spec": {"team": ""}}))).await;
    let unlabelled = world.create(claim(&world.ns, "unlabelled", json!({"cluster-name": ""}))).await;
    let meant = world.create(postgres_claim(&world.ns, "red", 0)).await;
    world.tracking(&db, 0).await;
    world.delete(&db).await;
    assert_says(world.blocked(&db, "ExpressionFailed", "db").await, "`owner.spec.team` gave an empty string");

    world.patch(&db, json!({"spec": {"team": "red"}})).await;
    world.done(&db).await;
    world.assert_gone([&meant]).await;
    world.assert_untouched([&unlabelled]).await;
}

#[tokio::test]
async fn kinds_may_arrive_after_the_policy_and_a_childs_may_go_before_the_owner() {
    let world = World::new().await;
    let children = json!({"apiVersion": "late.example.com/v1", "kind": "Disk", "all": true});
    let spec = json!({"owner": {"apiVersion": "late.example.com/v1", "kind": "Array"}, "stages": [stage("disks", children)]});
    let manifest = with(policy("test"), json!({"spec": spec}));
    world.sandbox().apply(&format!("{}\n---\n{manifest}", world.role_for(&manifest).await)).await.unwrap();
    let status =
        &world.until(&policy("test"), |policy| policy["status"]["blockerCount"] == 2).await["status"];
    assert_eq!(
        (&condition(status, "Ready")["status"], &condition(status, "Ready")["reason"]),
        (&json!("False"), &json!("UnknownKind"))
    );
    assert_says(
        &status["blockers"][1]["message"],
        "spec.stages[0].delete[0]: late.example.com/v1 Disk is not served",
    );

    world.create(definition("late.example.com/v1", "Array", "arrays", "Namespaced")).await;
    let disks = world.create(definition("late.example.com/v1", "Disk", "disks", "Namespaced")).await;
    world.admin.until_policy_ready("test").await.unwrap();
    for (name, definition_goes) in [("a", false), ("b", true)] {
        let array = world.create(object("late.example.com/v1", "Array", &world.ns, name)).await;
        let disk = world.create(object("late.example.com/v1", "Disk", &world.ns, name)).await;
        world.tracking(&array, 1).await;
        if definition_goes {
            world.delete(&disks).await;
            world.admin.until_gone(&disks).await.unwrap();
        }
        world.delete(&array).await;
        assert_eq!(outcome(&world.done(&array).await), "Completed");
        world.assert_gone([&disk, &array]).await;
    }
}

#[tokio::test]
async fn a_teardown_finishes_after_its_owners_api_version_is_retired() {
    let world = World::new().await;
    let mut crd = definition("old.example.com/v1beta1", "Cluster", "clusters", "Namespaced");
    let v1 = with(crd["spec"]["versions"][0].clone(), json!({"name": "v1", "storage": false}));
    crd["spec"]["versions"].as_array_mut().unwrap().push(v1);
    world.create(crd.clone()).await;
    let db = world.create(object("old.example.com/v1beta1", "Cluster", &world.ns, "db")).await;
    let owner = json!({"owner": {"apiVersion": "old.example.com/v1beta1", "kind": "Cluster"}});
    world.add_policy("test", with(claims_behind_a_lock(), owner)).await;
    let lock = world.create(world.part("lock", "lock")).await;
    world.tracking(&db, 0).await;
    world.delete(&db).await;
    world.blocked(&db, "ObjectExists", "lock").await;

    crd["spec"]["versions"][0]["served"] = json!(false);
    world.patch(&crd, json!({"spec": crd["spec"]})).await;
    let told = |policy: &Value| {
        policy["status"]["blockers"][0]["message"].to_string().contains("use apiVersion old.example.com/v1\"")
    };
    world.until(&policy("test"), told).await;
    world.delete(&lock).await;
    world.done(&db).await;
    world.assert_gone([&with(db, json!({"apiVersion": "old.example.com/v1"}))]).await;
}
