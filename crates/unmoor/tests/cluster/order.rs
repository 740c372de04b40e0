//! Blockers, the order of stages, and children that do not go.

use crate::world::*;

fn two_stages() -> Value {
    for_postgres(json!({
        "blockers": [{"name": "lock", "objects": config_maps("lock")}],
        "stages": [stage("first", config_maps("first")), stage("second", config_maps("second"))],
        "afterwards": [stage("third", config_maps("third"))],
    }))
}

#[tokio::test]
async fn stages_wait_for_blockers_and_for_each_other() {
    for propagation in ["Background", "Foreground"] {
        let world = World::with_policy(two_stages()).await;
        let lock = world.create(world.part("lock", "lock")).await;
        let first = world.create(slow_to_go(world.part("first", "first"))).await;
        let second = world.create(slow_to_go(world.part("second", "second"))).await;
        let third = world.create(world.part("third", "third")).await;
        let db = world.create(slow_to_go(postgres(&world.ns, "db"))).await;
        world.tracking(&db, 3).await;
        world.admin.delete_with(&db, propagation).await.unwrap();
        world.blocked(&db, "ObjectExists", "lock").await;
        assert_eq!(world.deletes().await, [""; 0]);

        world.delete(&lock).await;
        assert_says(world.blocked(&db, "Terminating", "first").await, "example.com/cleanup");
        assert_eq!(world.deletes().await, ["first"]);

        // A blocker that comes back stops the later stages too.
        let lock = world.create(world.part("lock", "lock")).await;
        world.strip_finalizers(&first).await;
        let status = world.status(&db, |status| status["stage"] == "second").await;
        assert_eq!(entries(&status["blockers"]), ["ObjectExists lock"]);
        world.delete(&lock).await;
        world.blocked(&db, "Terminating", "second").await;
        world.assert_held(&db).await;

        world.strip_finalizers(&second).await;
        world.blocked(&db, "Terminating", "db").await;
        let owner =
            world.until(&db, |owner| owner["metadata"]["finalizers"] == json!(["example.com/cleanup"])).await;
        world.assert_untouched([&third]).await;
        world.strip_finalizers(&owner).await;
        world.done(&db).await;
        assert_eq!(world.deletes().await, ["first", "second", "third"]);
    }
}

#[tokio::test]
async fn children_that_the_garbage_collector_would_take_early_are_flagged_beforehand() {
    let world = World::with_policy(two_stages()).await;
    let db = world.create(postgres(&world.ns, "db")).await;
    let first = world.create(world.part("first", "first")).await;
    let go_between = world.create(owned_by(world.part("go-between", "none"), &db)).await;
    world.create(owned_by(world.part("of-owner", "second"), &db)).await;
    world.create(owned_by(world.part("of-dependent", "second"), &go_between)).await;
    world.create(owned_by(world.part("of-first", "second"), &first)).await;
    world.create(world.part("free", "second")).await;

    let status = world.tracking(&db, 5).await;
    assert_eq!(
        entries(&status["warnings"]),
        [
            "GarbageCollected of-dependent",
            "GarbageCollected of-first",
            "GarbageCollected of-owner",
            "NoMatch "
        ]
    );
    assert_eq!(condition(&status, "AtRisk")["status"], "True");
}

#[tokio::test]
async fn a_refused_child_is_shown_and_stops_no_sibling() {
    let world = World::with_policy(two_stages()).await;
    let binding = world.guard("DELETE", "configmaps", "oldObject.metadata.name != 'b-guarded'").await;
    let mut parts = Vec::new();
    for name in ["a", "b-guarded", "c"] {
        parts.push(world.create(world.part(name, "first")).await);
    }
    let dry_run = world.admin.path(&parts[1]).await.unwrap() + "?dryRun=All";
    let in_force = || async { Ok(world.admin.request(http::Method::DELETE, &dry_run, None).await.err()) };
    unmoor_sandbox::eventually("the guard", in_force).await.unwrap();
    let db = world.create(postgres(&world.ns, "db")).await;
    world.tracking(&db, 3).await;
    world.delete(&db).await;

    assert_says(world.blocked(&db, "Refused", "b-guarded").await, "ask the auditor");
    world.status(&db, |status| status["phase"] == "Blocked" && status["progress"]["gone"] == 2).await;
    world.assert_gone([&parts[0], &parts[2]]).await;
    world.delete(&binding).await;
    assert_eq!(world.done(&db).await["progress"]["gone"], 3);
}

#[tokio::test]
async fn a_terminating_child_gets_no_second_delete() {
    let mut world = World::with_policy(two_stages()).await;
    let slow = world.create(slow_to_go(world.part("slow", "first"))).await;
    let by_hand = world.create(slow_to_go(world.part("by-hand", "first"))).await;
    let db = world.create(postgres(&world.ns, "db")).await;
    world.tracking(&db, 2).await;
    world.delete(&by_hand).await;
    world.delete(&db).await;
    world.blocked(&db, "Terminating", "slow").await;

    world.kill_operator().await;
    world.start_operator();
    // Cleanup that strips its labels does not make it count as gone.
    world.patch(&slow, json!({"metadata": {"labels": null}})).await;
    world.strip_finalizers(&by_hand).await;
    let status = world.status(&db, |status| status["progress"]["gone"] == 1).await;
    assert_eq!(entries(&status["blockers"]), ["Terminating slow"]);
    world.strip_finalizers(&slow).await;
    world.done(&db).await;
    assert_eq!(world.deletes().await, ["slow"]);
}

#[tokio::test]
async fn a_child_that_keeps_coming_back_is_reported_and_not_deleted_for_ever() {
    let world = World::with_policy(two_stages()).await;
    let anchor = world.create(slow_to_go(world.part("anchor", "first"))).await;
    let db = world.create(postgres(&world.ns, "db")).await;
    world.tracking(&db, 1).await;
    world.delete(&db).await;
    world.blocked(&db, "Terminating", "anchor").await;
    for _ in 0..3 {
        world.admin.until_gone(&world.create(world.part("weed", "first")).await).await.unwrap();
    }
    let weed = world.create(world.part("weed", "first")).await;
    world.blocked(&db, "Recreated", "weed").await;

    world.patch(&weed, annotated(json!({}), "unmoor.dev/keep", "true")).await;
    world.strip_finalizers(&anchor).await;
    assert_eq!(entries(&world.done(&db).await["kept"]), ["KeepAnnotation weed"]);
}

#[tokio::test]
async fn a_kind_that_may_not_be_listed_is_a_blocker_that_names_the_permission() {
    let world = World::new().await;
    let spec = for_postgres(json!({"stages": [stage("claims", claims_of_owner())]}));
    let manifest = with(policy("test"), json!({"spec": spec}));
    let role = world.role_for(&manifest).await;
    world.sandbox().apply(&role.replace("  - cronjobs\n", "")).await.unwrap();
    world.admin.until_operator_may("list", "", "pods", true).await.unwrap();
    world.create(manifest).await;
    let (db, claims) = world.database("db", 1).await;
    world.delete(&db).await;

    assert_says(world.blocked(&db, "Forbidden", "").await, "may not list cronjobs.batch");
    let status =
        &world.until(&policy("test"), |policy| policy["status"]["blockerCount"] == 1).await["status"];
    assert_eq!(condition(status, "Ready")["status"], "False");
    assert_says(&condition(status, "Ready")["message"], "may not list cronjobs.batch");
    world.assert_untouched(&claims).await;

    world.sandbox().apply(&role).await.unwrap();
    world.done(&db).await;
    world.assert_gone(&claims).await;
}

#[tokio::test]
async fn a_right_that_is_revoked_under_an_open_watch_is_a_blocker_too() {
    let world = World::with_policy(two_stages()).await;
    let db = world.create(postgres(&world.ns, "db")).await;
    world.tracking(&db, 0).await;
    let mut rules = world.admin.get(&role("test")).await.unwrap().unwrap()["rules"].take();
    rules.as_array_mut().unwrap().retain(|rule| rule["resources"] != json!(["configmaps"]));
    world.patch(&role("test"), json!({"rules": rules})).await;
    world.admin.until_operator_may("list", "", "configmaps", false).await.unwrap();
    world.delete(&db).await;

    assert_says(world.blocked(&db, "Forbidden", "").await, "may not list configmaps");
    world.assert_held(&db).await;
}

#[tokio::test]
async fn a_kept_child_is_flagged_beforehand_and_holds_up_no_later_stage() {
    let world = World::with_policy(two_stages()).await;
    world.create(annotated(world.part("first", "first"), "helm.sh/resource-policy", "keep")).await;
    world.create(world.part("second", "second")).await;
    let db = world.create(postgres(&world.ns, "db")).await;
    assert_eq!(entries(&world.tracking(&db, 2).await["warnings"]), ["KeepAnnotation first", "NoMatch "]);
    world.delete(&db).await;
    world.done(&db).await;
    assert_eq!(world.deletes().await, ["second"]);
}

#[tokio::test]
async fn an_owner_that_cannot_be_recorded_or_held_is_not_left_in_silence() {
    let world = World::with_policy(two_stages()).await;
    let base = object("rbac.authorization.k8s.io/v1", "ClusterRole", "", "unmoor-operator-base");
    let revoke = async |role: &Value, verb: &str, group: &str, resource: &str| {
        let rules = world.admin.get(role).await.unwrap().unwrap()["rules"].take();
        let mut fewer = rules.clone();
        for rule in fewer.as_array_mut().unwrap().iter_mut().filter(|rule| rule["apiGroups"][0] == group) {
            rule["verbs"].as_array_mut().unwrap().retain(|granted| granted != verb);
        }
        world.patch(role, json!({"rules": fewer})).await;
        world.admin.until_operator_may(verb, group, resource, false).await.unwrap();
        json!({"rules": rules})
    };
    let whole_base = revoke(&base, "create", "unmoor.dev", "teardowns").await;
    revoke(&role("test"), "patch", "acid.zalan.do", "postgresqls").await;
    let db = world.create(postgres(&world.ns, "db")).await;
    let event = || async { Ok(world.admin.list(&object("v1", "Event", &world.ns, ""), "").await?.pop()) };
    let event = unmoor_sandbox::eventually("an Event", event).await.unwrap();
    assert_says(&event["message"], "does not hold this object yet, because its record could not be created");

    world.patch(&base, whole_base).await;
    let status = world.status(&db, |status| entries(&status["blockers"]) == ["Refused db"]).await;
    assert_eq!(condition(&status, "Ready")["status"], "False");
    assert_says(&status["blockers"][0]["message"], "cannot patch resource");
}
