//! What one policy's trouble means for another, and for its own guards.

use futures::future::join_all;

use super::*;

#[tokio::test]
async fn another_policys_failing_expression_holds_what_it_might_select_and_nothing_else() {
    let world = World::new().await;
    let ns = &world.ns;
    world.add_policy("a", for_role("a", claims(json!({"matchLabels": {"app": "shop"}})))).await;
    let fragile = json!({"matchLabels": {"shared": "true"}, "where": "object.metadata.labels.team == 'b'"});
    world.add_policy("b", for_role("b", claims(fragile))).await;
    let own = world.create(claim(ns, "own", json!({"app": "shop"}))).await;
    let shared = world.create(claim(ns, "shared", json!({"app": "shop", "shared": "true"}))).await;
    let (a, b) = (world.create(with_role(ns, "a", "a")).await, world.create(with_role(ns, "b", "b")).await);
    world.tracking(&a, 2).await;
    world.status(&b, |status| entry(&status["blockers"], "ExpressionFailed", "shared").is_some()).await;

    world.delete(&a).await;
    assert_says(world.blocked(&a, "Shared", "b").await, "No such key: team");
    world.admin.until_gone(&own).await.unwrap();
    world.assert_untouched([&shared]).await;
    world.patch(&shared, labelled(json!({}), json!({"team": "a"}))).await;
    world.done(&a).await;
    world.assert_gone([&shared]).await;
}

#[tokio::test]
async fn a_policy_that_is_not_ready_holds_what_it_might_select_and_nothing_else() {
    let world = World::with_policy(for_role("a", claims(json!({"matchLabels": {"app": "shop"}})))).await;
    let (ns, shared) = (&world.ns, json!({"matchLabels": {"shared": "true"}}));
    let unknown = json!({"apiVersion": "example.com/v1", "kind": "Absent", "all": true});
    let mistakes = [
        for_role("b", claims(with(shared.clone(), json!({"where": "object.metadata.name =="})))),
        for_role("b", claims(with(shared.clone(), json!({"name": "${owner.metadata.name"})))),
        with(for_role("b", claims(shared)), json!({"afterwards": [stage("later", unknown)]})),
    ];
    world.create(with_role(ns, "b", "b")).await;
    for (n, mistake) in mistakes.into_iter().enumerate() {
        let broken = world.create(with(policy(&format!("{ns}-b{n}")), json!({"spec": mistake}))).await;
        world.until(&broken, |found| condition(&found["status"], "Ready")["status"] == "False").await;
        let own = world.create(claim(ns, &format!("own{n}"), json!({"app": "shop"}))).await;
        let both =
            world.create(claim(ns, &format!("both{n}"), json!({"app": "shop", "shared": "true"}))).await;
        let a = world.create(with_role(ns, &format!("a{n}"), "a")).await;
        world.tracking(&a, 2).await;
        world.delete(&a).await;
        assert_says(world.blocked(&a, "Shared", "b").await, "is not ready");
        world.admin.until_gone(&own).await.unwrap();
        world.assert_untouched([&both]).await;
        world.delete(&broken).await;
        world.done(&a).await;
    }
}

#[tokio::test]
async fn a_policy_whose_owners_cannot_be_read_holds_only_what_has_its_label() {
    let world = World::with_policy(for_role("a", claims_of_owner())).await;
    let blind = json!({
        "owner": {"apiVersion": "v1", "kind": "Service"},
        "stages": [stage("only", claims(json!({"matchLabels": {"thing": "${owner.metadata.name}"}})))],
    });
    let roleless = world.create(with(policy("blind"), json!({"spec": blind}))).await;
    world.until(&roleless, |found| found["status"]["blockers"].to_string().contains("Forbidden")).await;
    let db = world.create(with_role(&world.ns, "db", "a")).await;
    let data = world.create(postgres_claim(&world.ns, "db", 0)).await;
    world.tracking(&db, 1).await;
    world.delete(&db).await;
    world.done(&db).await;
    world.assert_gone([&data]).await;
}

#[tokio::test]
async fn no_number_of_warnings_switches_off_the_refusal_of_a_foreground_delete() {
    let stages = [stage("one", config_maps("one")), stage("two", config_maps("two"))];
    let world = World::with_policy(for_postgres(json!({"onBlocked": "Refuse", "stages": stages}))).await;
    let kept = |n: usize| annotated(world.part(&format!("kept-{n}"), "one"), "unmoor.dev/keep", "true");
    join_all((0..21).map(|n| world.create(kept(n)))).await;
    let db = world.create(postgres(&world.ns, "db")).await;
    let child = world.create(owned_by(world.part("child", "two"), &db)).await;
    world.until(&db, |found| annotation(found, "ordered").is_some()).await;
    fails(
        world.kubectl(&["delete", "postgresql/db", "--cascade=foreground", "--dry-run=server"]).await,
        "child",
    );

    world.patch(&child, json!({"metadata": {"ownerReferences": null}})).await;
    world.until(&db, |found| annotation(found, "ordered").is_none()).await;
}

#[tokio::test]
async fn a_costly_policy_is_named_and_holds_up_neither_another_nor_the_lease() {
    let bin = Bin::on(own_cluster().await, None, "Delete").await;
    let (cluster, ns) = (&bin.cluster, &bin.name);
    let numbers = json!(Vec::from_iter(0..20));
    let slow = format!("{numbers}.exists(a, {numbers}.exists(b, size(object.metadata.name) < 0 - a * b))");
    let everyday = r"object.metadata.name.matches('^[\\w.-]{1,63}-' + owner.metadata.name + '-\\d+$')";
    let costly = cluster.add_policy("costly", for_role("costly", claims(json!({"where": slow})))).await;
    let usual = cluster.add_policy("usual", for_role("usual", claims(json!({"where": everyday})))).await;
    join_all((0..300).map(|n| bin.create(claim(ns, &format!("other-{n}"), json!({}))))).await;
    let crowd = join_all((0..100).map(|n| bin.create(with_role(ns, &format!("slow{n}"), "costly")))).await;

    let (db, data) =
        (bin.create(with_role(ns, "db", "usual")).await, bin.create(claim(ns, "data-db-0", json!({}))).await);
    bin.admin.until_tracking(&db, 1).await.unwrap();
    bin.until(&db, has_our_finalizer).await;
    bin.delete(&db).await;
    bin.gone(&data).await;
    let records =
        bin.admin.list(&object("unmoor.dev/v1alpha1", "Teardown", "", ""), "unmoor.dev/policy=costly").await;
    let planned = records.unwrap().into_iter().filter(|record| record["status"].is_object()).count();
    assert!(planned < crowd.len(), "the costly policy was done first");
    assert_says(stdout(&cluster.unmoor("status").await), "led by");

    bin.delete(&usual).await;
    for idle in crowd.iter().skip(1) {
        bin.patch(idle, labelled(json!({}), json!({"role": "none"}))).await;
    }
    let named = bin.until(&costly, |found| condition(&found["status"], "Costly")["status"] == "True").await;
    assert_says(&condition(&named["status"], "Costly")["message"], "narrow its selectors");
}
