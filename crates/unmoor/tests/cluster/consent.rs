//! Deletions that are not consent, and those that must simply finish.

use crate::world::*;

#[tokio::test]
async fn deleting_the_owners_namespace_finishes() {
    let world = World::with_zalando().await;
    let (db, claims) = world.database("db", 2).await;
    world.create(owned_by(stateful_set(&world.ns, "db", 2, postgres_labels("db")), &db)).await;
    world.delete(&namespace(&world.ns)).await;

    world.admin.until_gone(&namespace(&world.ns)).await.unwrap();
    assert_eq!(outcome(&world.done(&db).await), "Completed");
    world.assert_gone(&claims).await;
}

#[tokio::test]
async fn deleting_a_policy_with_its_role_releases_its_owners_and_deletes_nothing() {
    let world = World::with_zalando().await;
    let (db, claims) = world.database("db", 2).await;
    world.until(&role("zalando-postgres"), |role| role["metadata"]["finalizers"].is_array()).await;
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/policies/zalando-postgres.yaml");
    let output = world.kubectl(&["delete", "--timeout=60s", "-f", file]).await;
    assert!(output.status.success(), "{}", stderr(&output));

    assert!(!has_our_finalizer(&world.admin.get(&db).await.unwrap().unwrap()));
    assert_eq!(world.admin.records(&db).await.unwrap().len(), 0);
    world.delete(&db).await;
    world.assert_gone([&db]).await;
    world.assert_untouched(&claims).await;
    let slices = object("unmoor.dev/v1alpha1", "TeardownSlice", "", "");
    let none_left = || async { Ok(world.admin.list(&slices, OF_A_RECORD).await?.is_empty().then_some(())) };
    unmoor_sandbox::eventually("the slices to go", none_left).await.unwrap();
}

#[tokio::test]
async fn a_policy_and_an_owner_deleted_while_the_operator_is_down_delete_nothing() {
    let mut world = World::with_zalando().await;
    let (db, claims) = world.database("db", 1).await;
    world.kill_operator().await;
    world.delete(&policy("zalando-postgres")).await;
    world.delete(&db).await;
    world.start_operator();

    let status = world.done(&db).await;
    assert_eq!(
        (outcome(&status), entries(&status["kept"])),
        (&json!("PolicyDeleted"), vec!["NoConsent pgdata-db-0".into()])
    );
    world.admin.until_gone(&policy("zalando-postgres")).await.unwrap();
    world.assert_gone([&db]).await;
    world.assert_untouched(&claims).await;
}

#[tokio::test]
async fn a_teardown_that_has_begun_outlives_its_policy_and_keeps_the_role() {
    let world = World::with_policy(claims_behind_a_lock()).await;
    let lock = world.create(world.part("lock", "lock")).await;
    let (db, claims) = world.database("db", 1).await;
    world.delete(&db).await;
    world.blocked(&db, "ObjectExists", "lock").await;
    world.delete(&policy("test")).await;
    world.delete(&role("test")).await;
    world.admin.until_gone(&policy("test")).await.unwrap();
    let waiting = |role: &Value| role["metadata"]["annotations"]["unmoor.dev/waiting-for"].clone();
    assert_says(
        waiting(&world.until(&role("test"), |role| waiting(role).is_string()).await),
        "Teardown test-db-",
    );

    world.delete(&lock).await;
    assert_eq!(outcome(&world.done(&db).await), "Completed");
    world.assert_gone(claims.iter().chain([&db])).await;
    world.admin.until_gone(&role("test")).await.unwrap();
}

#[tokio::test]
async fn deleting_or_replacing_the_owners_definition_deletes_nothing() {
    for (kind, replaced) in [("Deleted", false), ("Replaced", true)] {
        let mut world = World::new().await;
        let crd = definition("example.com/v1", kind, &format!("{}s", kind.to_lowercase()), "Namespaced");
        world.create(crd.clone()).await;
        let db = world.create(object("example.com/v1", kind, &world.ns, "db")).await;
        let owner = json!({"apiVersion": "example.com/v1", "kind": kind});
        world.add_policy("test", with(claims_behind_a_lock(), json!({"owner": owner}))).await;
        let claim = world.create(postgres_claim(&world.ns, "db", 0)).await;
        world.create(world.part("lock", "lock")).await;
        world.tracking(&db, 1).await;
        if replaced {
            world.kill_operator().await;
            world.strip_finalizers(&db).await;
        }
        world.delete(&crd).await;
        world.admin.until_gone(&crd).await.unwrap();
        if replaced {
            world.create(crd).await;
            world.start_operator();
        }

        assert_eq!(outcome(&world.done(&db).await), "DefinitionDeleted");
        world.assert_untouched([&claim]).await;
    }
}

#[tokio::test]
async fn an_orphaning_delete_is_refused_until_the_owner_says_keep() {
    let world = World::with_zalando().await;
    let (db, claims) = world.database("db", 1).await;
    let dry_run = || async {
        let output =
            world.kubectl(&["delete", "postgresql/db", "--cascade=orphan", "--dry-run=server"]).await;
        Ok((!output.status.success()).then(|| stderr(&output)))
    };
    let refusal = unmoor_sandbox::eventually("the admission policy to be in force", dry_run).await.unwrap();
    let path = world.admin.path(&db).await.unwrap();
    for (path, options) in [
        (&*path, json!({"orphanDependents": true})),
        (path.trim_end_matches("/db"), json!({"propagationPolicy": "Orphan"})),
    ] {
        assert_says(
            world.admin.request(http::Method::DELETE, path, Some(&options)).await.unwrap_err(),
            "orphaning delete",
        );
    }
    world.assert_untouched([&db]).await;

    // The refusal's own advice is followed to the letter.
    let advice: Vec<&str> = refusal.split_once("run: kubectl ").unwrap().1.split_whitespace().collect();
    assert!(world.kubectl(&advice).await.status.success());
    let output = world.kubectl(&["delete", "postgresql/db", "--cascade=orphan", "--timeout=60s"]).await;
    assert!(output.status.success(), "{}", stderr(&output));
    let status = world.done(&db).await;
    assert_eq!((outcome(&status), &status["progress"]["kept"]), (&json!("OwnerKept"), &json!(1)));
    world.assert_untouched(&claims).await;
}

#[tokio::test]
async fn an_owner_that_stops_matching_is_released() {
    let opted_in = json!({"owner": {"matchLabels": {"cleanup": "yes"}}});
    let mut world = World::with_policy(with(claims_behind_a_lock(), opted_in)).await;
    let opt = |value: Value| json!({"metadata": {"labels": {"cleanup": value}}});
    let db = world.create(with(postgres(&world.ns, "db"), opt(json!("yes")))).await;
    let claim = world.create(postgres_claim(&world.ns, "db", 0)).await;
    world.tracking(&db, 1).await;
    world.patch(&db, opt(Value::Null)).await;
    world.released(&db).await;

    world.patch(&db, opt(json!("yes"))).await;
    world.until(&db, has_our_finalizer).await;
    world.kill_operator().await;
    world.patch(&db, opt(Value::Null)).await;
    world.delete(&db).await;
    world.start_operator();
    assert_eq!(outcome(&world.done(&db).await), "NoLongerMatches");
    world.assert_gone([&db]).await;
    world.assert_untouched([&claim]).await;
}

#[tokio::test]
async fn observe_reports_and_a_later_enforce_does_not_reach_back() {
    let mut world = World::with_policy(with(claims_behind_a_lock(), json!({"mode": "Observe"}))).await;
    world.create(world.part("lock", "lock")).await;
    let (db, claims) = world.database("db", 1).await;
    world.status(&db, |status| entries(&status["blockers"]) == ["ObjectExists lock"]).await;
    world.kill_operator().await;
    world.delete(&db).await;
    world.assert_gone([&db]).await;
    world.patch(&policy("test"), json!({"spec": {"mode": "Enforce"}})).await;
    world.start_operator();

    let status = world.done(&db).await;
    assert_eq!(
        (outcome(&status), entries(&status["kept"])),
        (&json!("Observed"), vec!["NoConsent pgdata-db-0".into()])
    );
    world.assert_untouched(&claims).await;
}

#[tokio::test]
async fn deleting_a_record_is_no_way_past_a_blocker() {
    let world = World::with_policy(claims_behind_a_lock()).await;
    let lock = world.create(world.part("lock", "lock")).await;
    let (db, claims) = world.database("db", 1).await;
    world.delete(&db).await;
    world.blocked(&db, "ObjectExists", "lock").await;
    world.delete(&world.admin.records(&db).await.unwrap()[0]).await;
    world.blocked(&db, "ObjectExists", "lock").await;
    world.assert_held(&db).await;

    world.delete(&lock).await;
    assert_eq!(outcome(&world.done(&db).await), "NoRecord");
    world.assert_untouched(&claims).await;
}

#[tokio::test]
async fn a_receipt_goes_after_a_day_with_its_slices() {
    let world = World::with_zalando().await;
    let (db, _) = world.database("db", 1).await;
    world.delete(&db).await;
    let record = world.admin.until_done(&db).await.unwrap();
    let slices =
        world.admin.list(&object("unmoor.dev/v1alpha1", "TeardownSlice", "", ""), OF_A_RECORD).await.unwrap();
    assert_eq!(slices.len(), 1);

    world.patch(&record, json!({"spec": {"finished": {"at": "2020-01-01T00:00:00.000000Z"}}})).await;
    for object in [&record, &slices[0]] {
        world.admin.until_gone(object).await.unwrap();
    }
}

#[tokio::test]
async fn an_owner_that_was_never_shown_to_match_gives_no_consent() {
    let opted_in = json!({"owner": {"where": "object.spec.cleanup == true"}});
    let mut world = World::with_policy(with(claims_behind_a_lock(), opted_in)).await;
    let (db, claims) = world.database("db", 1).await;
    world.delete(&db).await;
    world.blocked(&db, "ExpressionFailed", "db").await;
    world.kill_operator().await;
    world.strip_finalizers(&db).await;
    world.start_operator();

    world.assert_withheld(&db, "NotReleased", &claims).await;
}
