//! An owner that loses unmoor's finalizer to someone else gives no consent.

use crate::world::*;

#[tokio::test]
async fn stripped_before_or_after_the_delete_while_the_operator_is_down() {
    let mut world = World::with_zalando().await;
    let (early, early_claims) = world.database("early", 2).await;
    let (late, late_claims) = world.database("late", 1).await;
    let (lingering, lingering_claims) = world.database("lingering", 1).await;
    world.kill_operator().await;
    world.strip_finalizers(&early).await;
    world.patch(&lingering, slow_to_go(json!({}))).await;
    for owner in [&early, &late, &lingering] {
        world.delete(owner).await;
    }
    world.strip_finalizers(&late).await;
    world.start_operator();

    for (owner, claims) in [(early, early_claims), (late, late_claims), (lingering, lingering_claims)] {
        world.assert_withheld(&owner, "NotReleased", &claims).await;
    }
}

#[tokio::test]
async fn stripped_between_two_stages() {
    let stages = [stage("first", config_maps("first")), stage("claims", claims_of_owner())];
    let world = World::with_policy(for_postgres(json!({"stages": stages}))).await;
    let (db, claims) = world.database("db", 1).await;
    let slow = world.create(slow_to_go(world.part("slow", "first"))).await;
    world.delete(&db).await;
    world.blocked(&db, "Terminating", "slow").await;
    world.strip_finalizers(&db).await;
    world.strip_finalizers(&slow).await;
    world.assert_withheld(&db, "NotReleased", &claims).await;
}

#[tokio::test]
async fn stripped_while_only_another_policy_holds_it() {
    let world = World::with_zalando().await;
    let lock = json!({"blockers": [{"name": "lock", "objects": config_maps("lock")}]});
    world.add_policy("test", for_postgres(lock)).await;
    world.create(world.part("lock", "lock")).await;
    let claim = world.create(postgres_claim(&world.ns, "db", 0)).await;
    let db = world.create(postgres(&world.ns, "db")).await;
    let both = async |holds: fn(&Value) -> bool| {
        let check = || async {
            let records = world.admin.records(&db).await?;
            Ok((records.len() == 2 && records.iter().all(|it| holds(&it["status"]))).then_some(records))
        };
        unmoor_sandbox::eventually("both records", check).await.unwrap()
    };
    both(|status| status["phase"] == "Tracking").await;
    world.delete(&db).await;
    both(|status| status["phase"] == "Blocked").await;
    world.strip_finalizers(&db).await;

    for record in both(|status| status["phase"] == "Done").await {
        assert_eq!(outcome(&record["status"]), "NotReleased");
    }
    world.assert_untouched([&claim]).await;
}

#[tokio::test]
async fn the_release_is_stored_before_the_finalizer_goes() {
    let world = World::with_zalando().await;
    let (db, claims) = world.database("db", 1).await;
    world.delete(&db).await;
    assert_eq!(outcome(&world.done(&db).await), "Completed");
    world.assert_gone(&claims).await;

    let writes = world.writes().await;
    let stored = writes.iter().find(|write| write.response["spec"]["releasedAt"].is_string()).unwrap();
    let released = writes.iter().rfind(|write| write.resource == "postgresqls").unwrap();
    assert!(stored.received < released.received);
}

/// An owner whose release admission has refused, and which a lock has held since. Its release is taken back.
async fn put_off(world: &World, allowed: &str) -> (Value, Value, Value) {
    let db = world.create(postgres(&world.ns, "db")).await;
    world.tracking(&db, 0).await;
    let binding = world.guard("UPDATE", "postgresqls", allowed).await;
    let dry_run = world.admin.path(&db).await.unwrap() + "?dryRun=All";
    let release = json!({"metadata": {"finalizers": null}});
    let in_force =
        || async { Ok(world.admin.request(http::Method::PATCH, &dry_run, Some(&release)).await.err()) };
    unmoor_sandbox::eventually("the guard", in_force).await.unwrap();
    world.delete(&db).await;
    world.blocked(&db, "Refused", "db").await;
    let record = world.admin.records(&db).await.unwrap().remove(0);
    assert!(record["spec"]["releasedAt"].is_string());

    let lock = world.create(world.part("lock", "lock")).await;
    world.until(&record, |record| record["spec"]["releasedAt"].is_null()).await;
    (db, lock, binding)
}

#[tokio::test]
async fn an_owner_is_marked_before_its_release_is_taken_back() {
    let world = World::with_policy(claims_behind_a_lock()).await;
    let (db, lock, binding) = put_off(&world, "has(object.metadata.finalizers)").await;
    let marked = world.admin.get(&db).await.unwrap().unwrap();
    assert!(marked["metadata"]["annotations"]["unmoor.dev/put-off"].is_string());
    world.delete(&binding).await;
    world.delete(&lock).await;
    assert_eq!(outcome(&world.done(&db).await), "Completed");
}

#[tokio::test]
async fn a_release_is_taken_back_even_if_the_owner_cannot_be_marked() {
    let world = World::with_policy(claims_behind_a_lock()).await;
    let by_hand = "has(object.metadata.labels) && 'by-hand' in object.metadata.labels";
    let (db, ..) = put_off(&world, by_hand).await;
    world.patch(&db, json!({"metadata": {"labels": {"by-hand": "true"}, "finalizers": null}})).await;
    assert_eq!(outcome(&world.done(&db).await), "NotReleased");
}
