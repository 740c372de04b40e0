//! Successors, restored clusters and owners that share.

use crate::world::*;

#[tokio::test]
async fn an_owner_created_again_keeps_its_claims_until_it_goes_too() {
    let mut world = World::with_zalando().await;
    let (first, claims) = world.database("db", 2).await;
    world.kill_operator().await;
    world.delete(&first).await;
    world.strip_finalizers(&first).await;
    let second = world.create(postgres(&world.ns, "db")).await;
    world.start_operator();

    world.assert_withheld(&first, "NotReleased", &claims).await;
    world.tracking(&second, 2).await;
    world.delete(&second).await;
    world.done(&second).await;
    world.assert_gone(&claims).await;
}

#[tokio::test]
async fn a_delay_leaves_time_to_create_the_owner_again() {
    let delayed = with(stage("claims", claims_of_owner()), json!({"delay": "1h"}));
    let world = World::with_policy(for_postgres(json!({"afterwards": [delayed]}))).await;
    let (first, claims) = world.database("db", 1).await;
    world.delete(&first).await;
    assert_says(world.blocked(&first, "Delayed", "db").await, "stage claims is delayed until 20");
    world.assert_gone([&first]).await;

    world.create(postgres(&world.ns, "db")).await;
    assert_eq!(world.done(&first).await["progress"]["kept"], 1);
    world.assert_untouched(&claims).await;
}

#[tokio::test]
async fn a_delay_ends_by_itself_and_no_sooner() {
    let delayed = with(stage("claims", claims_of_owner()), json!({"delay": "1s500ms"}));
    let world = World::with_policy(for_postgres(json!({"afterwards": [delayed]}))).await;
    let (db, claims) = world.database("db", 1).await;
    world.delete(&db).await;
    world.done(&db).await;

    world.assert_gone(&claims).await;
    let writes = world.writes().await;
    let last = |resource: &str| writes.iter().rfind(|write| write.resource == resource).unwrap().received;
    assert!(last("persistentvolumeclaims").duration_since(last("postgresqls")).as_millis() >= 1500);
}

#[tokio::test]
async fn a_cluster_restored_from_a_backup_keeps_its_claims_in_any_order() {
    let mut world = World::with_zalando().await;
    let (db, claims) = world.database("db", 1).await;
    let slices =
        world.admin.list(&object("unmoor.dev/v1alpha1", "TeardownSlice", "", ""), OF_A_RECORD).await.unwrap();
    let record = world.admin.records(&db).await.unwrap().remove(0);
    let owner = world.admin.get(&db).await.unwrap().unwrap();
    let policy = world.admin.get(&policy("zalando-postgres")).await.unwrap().unwrap();
    let backup = [vec![owner], claims, [slices, vec![record]].concat(), vec![policy]];
    let by_name = |object: &Value| from_backup(object.clone());

    let orders = (0..256)
        .map(|n| [n % 4, n / 4 % 4, n / 16 % 4, n / 64])
        .filter(|order| (0..4).all(|i| order.contains(&i)));
    for order in orders {
        world.kill_operator().await;
        let ours = ["Teardown", "TeardownSlice"].map(|kind| object("unmoor.dev/v1alpha1", kind, "", ""));
        let mut lost: Vec<Value> =
            [&backup[0], &backup[1], &backup[3]].into_iter().flatten().map(by_name).collect();
        for kind in &ours {
            lost.extend(world.admin.list(kind, "").await.unwrap());
        }
        for object in &lost {
            world.delete(object).await;
            let _ = world.admin.patch(object, json!({"metadata": {"finalizers": null}})).await;
            world.admin.until_gone(object).await.unwrap();
        }
        world.start_operator();

        let mut restored = vec![Value::Null; 4];
        for group in order {
            for object in &backup[group] {
                restored[group] = world.create(by_name(object)).await;
            }
            // The operator gets to act on each part before the next arrives.
            match group {
                2 => assert_eq!(outcome(&world.done(&db).await), "Restored"),
                3 => drop(world.admin.until_policy_ready("zalando-postgres").await.unwrap()),
                _ => {}
            }
        }
        world.tracking(&restored[0], 1).await;
        world.assert_held(&restored[0]).await;
        world.assert_untouched([&restored[1]]).await;
    }
    assert_eq!(world.deletes().await, [""; 0]);
}

#[tokio::test]
async fn a_restored_record_of_a_teardown_under_way_is_inert() {
    let mut world = World::with_zalando().await;
    let (db, claims) = world.database("db", 1).await;
    let pod = world.create(pod(&world.ns, "user", &["pgdata-db-0"])).await;
    world.delete(&db).await;
    world.blocked(&db, "InUse", "user").await;
    world.kill_operator().await;
    let record = world.admin.records(&db).await.unwrap().remove(0);
    world.delete(&record).await;
    world.create(from_backup(record)).await;
    world.delete(&pod).await;
    world.start_operator();

    assert_eq!(outcome(&world.done(&db).await), "Restored");
    world.assert_untouched(&claims).await;
}

async fn team_of_two(world: &World, team: &str) -> ([Value; 2], Value) {
    let member =
        |name: &str| with(postgres(&world.ns, &format!("{team}-{name}")), json!({"spec": {"team": team}}));
    let owners = [world.create(member("a")).await, world.create(member("b")).await];
    let claim = world.create(postgres_claim(&world.ns, team, 0)).await;
    for owner in &owners {
        world.tracking(owner, 1).await;
    }
    (owners, claim)
}

fn by_team(list: &str) -> Value {
    let selector = with(claims_of_owner(), json!({"matchLabels": {"cluster-name": "${owner.spec.team}"}}));
    for_postgres(
        json!({"blockers": [{"name": "lock", "objects": config_maps("lock")}], list: [stage("claims", selector)]}),
    )
}

#[tokio::test]
async fn a_shared_claim_goes_with_the_second_owner() {
    let world = World::with_policy(by_team("afterwards")).await;
    let ([a, b], claim) = team_of_two(&world, "red").await;
    world.delete(&a).await;
    let status = world.done(&a).await;
    assert_says(&status["kept"][0]["message"], &format!("also belongs to postgresql {}/red-b", world.ns));
    world.assert_untouched([&claim]).await;

    world.delete(&b).await;
    world.done(&b).await;
    world.assert_gone([&claim]).await;
}

#[tokio::test]
async fn a_living_owner_keeps_a_shared_claim_when_the_policy_changes_under_a_teardown() {
    for is_deleted in [true, false] {
        let world = World::with_policy(by_team("stages")).await;
        let ([a, b], claim) = team_of_two(&world, "red").await;
        let lock = with(world.part("lock", "lock"), json!({"metadata": {"labels": {"of": "red-a"}}}));
        let lock = world.create(lock).await;
        world.delete(&a).await;
        world.blocked(&a, "ObjectExists", "lock").await;
        let record = world.admin.records(&b).await.unwrap().remove(0);
        let policy = policy(record["spec"]["policy"]["name"].as_str().unwrap());
        if is_deleted {
            world.delete(&policy).await;
        } else {
            world.patch(&policy, json!({"spec": {"owner": {"name": "red-a"}}})).await;
        }
        world.admin.until_gone(&record).await.unwrap();

        world.delete(&lock).await;
        let status = world.done(&a).await;
        world.assert_untouched([&claim]).await;
        assert_says(&status["kept"][0]["message"], &format!("also belongs to postgresql {}/red-b", world.ns));
    }
}

#[tokio::test]
async fn a_shared_claim_goes_when_both_owners_go_at_once() {
    for list in ["stages", "afterwards"] {
        let mut world = World::with_policy(by_team(list)).await;
        for (team, operator_is_down) in [("red", false), ("blue", true)] {
            let ([a, b], claim) = team_of_two(&world, team).await;
            if operator_is_down {
                world.kill_operator().await;
            }
            tokio::join!(world.delete(&a), world.delete(&b));
            if operator_is_down {
                world.start_operator();
            }
            tokio::join!(world.done(&a), world.done(&b));
            world.assert_gone([&claim]).await;
        }
    }
}

#[tokio::test]
async fn a_shared_claim_waits_for_the_other_teardowns_blocker() {
    let world = World::with_policy(by_team("stages")).await;
    let ([a, b], claim) = team_of_two(&world, "red").await;
    let lock = world
        .create(with(world.part("lock", "lock"), json!({"metadata": {"labels": {"of": "red-b"}}})))
        .await;
    world.delete(&b).await;
    world.blocked(&b, "ObjectExists", "lock").await;
    world.delete(&a).await;
    world.blocked(&a, "Shared", name(&world.admin.records(&b).await.unwrap()[0])).await;
    world.assert_untouched([&claim]).await;

    world.delete(&lock).await;
    tokio::join!(world.done(&a), world.done(&b));
    world.assert_gone([&claim]).await;
}

#[tokio::test]
async fn one_owners_keep_binds_its_partner_but_not_its_successor() {
    let world = World::with_policy(by_team("afterwards")).await;
    let ([a, b], claim) = team_of_two(&world, "red").await;
    world.patch(&a, annotated(json!({}), "unmoor.dev/keep", "true")).await;
    for owner in [&a, &b] {
        world.delete(owner).await;
        assert_eq!(world.done(owner).await["progress"]["kept"], 1);
    }
    world.assert_untouched([&claim]).await;

    let successor = world.create(with(postgres(&world.ns, "red-a"), json!({"spec": {"team": "red"}}))).await;
    world.tracking(&successor, 1).await;
    world.delete(&successor).await;
    world.done(&successor).await;
    world.assert_gone([&claim]).await;
}

#[tokio::test]
async fn an_owner_is_held_until_every_policy_is_done() {
    let world = World::with_policy(claims_behind_a_lock()).await;
    world.add_policy("parts", for_postgres(json!({"stages": [stage("parts", config_maps("data"))]}))).await;
    let lock = world.create(world.part("lock", "lock")).await;
    let part = world.create(world.part("data", "data")).await;
    let db = world.create(postgres(&world.ns, "db")).await;
    let all_are = async |phase: &str| {
        let check = || async {
            let records = world.admin.records(&db).await?;
            Ok((records.len() == 2 && records.iter().all(|record| record["status"]["phase"] == phase))
                .then_some(()))
        };
        unmoor_sandbox::eventually(phase, check).await.unwrap();
    };
    all_are("Tracking").await;
    world.delete(&db).await;
    all_are("Blocked").await;
    world.assert_gone([&part]).await;
    world.assert_held(&db).await;

    world.delete(&lock).await;
    all_are("Done").await;
    world.assert_gone([&db]).await;
}

#[tokio::test]
async fn a_sibling_whose_selector_fails_is_named_and_mending_it_wakes_the_teardown() {
    let world = World::with_policy(by_team("afterwards")).await;
    let good = world.create(with(postgres(&world.ns, "good"), json!({"spec": {"team": "red"}}))).await;
    let bad = world.create(with(postgres(&world.ns, "bad"), json!({"spec": {}}))).await;
    let claim = world.create(postgres_claim(&world.ns, "red", 0)).await;
    world.tracking(&good, 1).await;
    world.delete(&good).await;
    assert_says(world.blocked(&good, "Shared", "bad").await, "No such key: team");

    world.patch(&bad, json!({"spec": {"team": "blue"}})).await;
    world.done(&good).await;
    world.assert_gone([&claim]).await;
}

#[tokio::test]
async fn a_policy_without_rights_holds_up_only_what_it_could_match() {
    let world = World::with_zalando().await;
    let claims = with(claims_of_owner(), json!({"matchLabels": {"tier": "gold"}}));
    let spec = json!({"owner": {"apiVersion": "v1", "kind": "Secret"}, "stages": [stage("claims", claims)]});
    let roleless = world.create(with(policy("roleless"), json!({"spec": spec}))).await;
    let (db, claims) = world.database("db", 2).await;
    world.patch(&claims[1], json!({"metadata": {"labels": {"tier": "gold"}}})).await;
    world.delete(&db).await;
    assert_says(world.blocked(&db, "Forbidden", "").await, "policy roleless may select the same objects");
    world.admin.until_gone(&claims[0]).await.unwrap();
    world.assert_untouched([&claims[1]]).await;

    world.delete(&roleless).await;
    assert_eq!(world.done(&db).await["progress"]["gone"], 2);
}

#[tokio::test]
async fn a_shared_claim_stays_if_one_of_its_owners_was_stripped() {
    let mut world = World::with_policy(by_team("afterwards")).await;
    let ([stripped, released], claim) = team_of_two(&world, "red").await;
    world.kill_operator().await;
    world.delete(&stripped).await;
    world.strip_finalizers(&stripped).await;
    world.delete(&released).await;
    world.start_operator();

    let status = world.done(&released).await;
    assert_eq!(entries(&status["kept"]), ["Shared pgdata-red-0"]);
    assert_says(&status["kept"][0]["message"], "may have been stripped");
    world.assert_withheld(&stripped, "NotReleased", &[claim]).await;
}
