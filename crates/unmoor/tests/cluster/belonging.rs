//! An owner loses all that it has, and nothing else.

use futures::future::join_all;

use crate::world::*;

#[tokio::test]
async fn claims_that_appear_just_before_the_delete_go_and_others_stay() {
    let world = World::with_zalando().await;
    let (db, _) = world.database("db", 0).await;
    let elsewhere = world.create(namespace(&format!("{}-other", world.ns))).await;
    let strangers = [
        world.create(postgres_claim(&world.ns, "db-2", 0)).await,
        world.create(postgres_claim(name(&elsewhere), "db", 0)).await,
        world.create(claim(&world.ns, "pgdata-db-9", json!({"cluster-name": "db"}))).await,
    ];
    let claims = join_all((0..3).map(|ordinal| world.create(postgres_claim(&world.ns, "db", ordinal)))).await;
    world.delete(&db).await;

    let status = world.done(&db).await;
    assert_eq!(status["progress"], json!({"total": 3, "gone": 3, "kept": 0}));
    world.assert_gone(claims.iter().chain([&db])).await;
    world.assert_untouched(&strangers).await;
}

#[tokio::test]
async fn an_owner_deleted_while_the_operator_is_down_loses_its_latecomers_too() {
    let mut world = World::with_zalando().await;
    let (db, mut claims) = world.database("db", 1).await;
    world.kill_operator().await;
    claims.push(world.create(postgres_claim(&world.ns, "db", 1)).await);
    world.delete(&db).await;
    claims.push(world.create(postgres_claim(&world.ns, "db", 2)).await);
    world.start_operator();

    assert_eq!(world.done(&db).await["progress"]["gone"], 3);
    world.assert_gone(&claims).await;
}

#[tokio::test]
async fn a_claim_that_is_made_after_its_owner_has_gone_is_named_and_stays() {
    let world = World::with_zalando().await;
    let (db, claims) = world.database("db", 2).await;
    let user = world.create(pod(&world.ns, "user", &["pgdata-db-0"])).await;
    world.delete(&db).await;
    world.admin.until_gone(&db).await.unwrap();
    let later = world.create(postgres_claim(&world.ns, "db", 7)).await;
    world.delete(&user).await;

    assert_eq!(entries(&world.done(&db).await["kept"]), ["NotRecorded pgdata-db-7"]);
    world.assert_gone(&claims).await;
    world.assert_untouched([&later]).await;
}

#[tokio::test]
async fn a_finalizer_stripped_from_a_living_owner_comes_back() {
    let world = World::with_zalando().await;
    let (db, _) = world.database("db", 1).await;
    world.strip_finalizers(&db).await;
    assert!(has_our_finalizer(&world.until(&db, has_our_finalizer).await));
}

#[tokio::test]
async fn a_claim_whose_label_is_removed_just_before_the_delete_survives() {
    let mut world = World::with_zalando().await;
    for (cluster, operator_is_down) in [("up", false), ("down", true)] {
        let (db, claims) = world.database(cluster, 2).await;
        if operator_is_down {
            world.kill_operator().await;
        }
        world.patch(&claims[0], json!({"metadata": {"labels": {"cluster-name": null}}})).await;
        world.delete(&db).await;
        if operator_is_down {
            world.start_operator();
        }
        world.done(&db).await;
        world.assert_untouched([&claims[0]]).await;
        world.assert_gone([&claims[1]]).await;
    }
}

#[tokio::test]
async fn a_change_to_the_owner_forgets_nothing() {
    let selector = with(claims_of_owner(), json!({"matchLabels": {"cluster-name": "${owner.spec.team}"}}));
    let world = World::with_policy(for_postgres(json!({"stages": [stage("claims", selector)]}))).await;
    let db = world
        .create(with(postgres(&world.ns, "db"), json!({"spec": {"team": "old", "password": "hunter2"}})))
        .await;
    let old = world.create(postgres_claim(&world.ns, "old", 0)).await;
    world.tracking(&db, 1).await;
    world.patch(&db, json!({"spec": {"team": "new"}})).await;
    let new = world.create(postgres_claim(&world.ns, "new", 0)).await;
    world.tracking(&db, 2).await;
    let too_late = world.create(postgres_claim(&world.ns, "old", 1)).await;
    world.delete(&db).await;

    world.done(&db).await;
    world.assert_gone([&old, &new]).await;
    world.assert_untouched([&too_late]).await;
    assert_eq!(
        world.admin.records(&db).await.unwrap()[0]["spec"]["ownerFields"],
        json!({"spec": {"team": "new"}})
    );
}

#[tokio::test]
async fn each_way_of_saying_keep_keeps() {
    let world = World::with_zalando().await;
    let (db, doomed) = world.database("db", 1).await;
    let ways = [
        ("unmoor.dev/keep", "true"),
        ("helm.sh/resource-policy", "keep"),
        ("argocd.argoproj.io/sync-options", "Validate=false, Delete=false"),
        ("argocd.argoproj.io/sync-options", "Prune=false"),
    ];
    let mut kept = Vec::new();
    for (index, (key, value)) in ways.into_iter().enumerate() {
        kept.push(world.create(annotated(postgres_claim(&world.ns, "db", index + 1), key, value)).await);
    }
    kept.push(world.create(postgres_claim(&world.ns, "db", 5)).await);
    world
        .create(annotated(volume("precious", "example.com", "Delete", &kept[4]), "unmoor.dev/keep", "true"))
        .await;
    world.delete(&db).await;

    let status = world.done(&db).await;
    assert_eq!(entries(&status["kept"]), [1, 2, 3, 4, 5].map(|n| format!("KeepAnnotation pgdata-db-{n}")));
    world.assert_untouched(&kept).await;
    world.assert_gone(&doomed).await;
}

#[tokio::test]
async fn a_claim_that_another_live_controller_owns_is_kept() {
    let world = World::with_zalando().await;
    let (db, _) = world.database("db", 0).await;
    let other = world.create(stateful_set(&world.ns, "other", 0, json!({"app": "other"}))).await;
    let claim = world.create(owned_by(postgres_claim(&world.ns, "db", 0), &other)).await;
    world.delete(&db).await;

    assert_eq!(entries(&world.done(&db).await["kept"]), ["Controlled pgdata-db-0"]);
    world.assert_untouched([&claim]).await;
}

#[tokio::test]
async fn a_cluster_scoped_owner_reaches_only_the_namespaces_that_it_names() {
    let selector = json!({"apiVersion": "v1", "kind": "ConfigMap", "name": "settings", "namespaceSelector": {"matchLabels": {"tenant": "${owner.metadata.name}"}}});
    let owner = json!({"apiVersion": "ocs.openshift.io/v1alpha1", "kind": "StorageClassClaim", "matchLabels": {"governed": "yes"}});
    let world = World::with_policy(json!({"owner": owner, "stages": [stage("settings", selector)]})).await;
    let tenant =
        world.create(with(namespace("acme-prod"), json!({"metadata": {"labels": {"tenant": "acme"}}}))).await;
    let inside = world.create(object("v1", "ConfigMap", name(&tenant), "settings")).await;
    let outside = world.create(object("v1", "ConfigMap", &world.ns, "settings")).await;
    let acme = object("ocs.openshift.io/v1alpha1", "StorageClassClaim", "", "acme");
    let acme = world.create(with(acme, json!({"metadata": {"labels": {"governed": "yes"}}}))).await;
    world.tracking(&acme, 1).await;
    world.delete(&acme).await;

    world.done(&acme).await;
    world.assert_gone([&inside]).await;
    world.assert_untouched([&outside]).await;
}

#[tokio::test]
async fn more_objects_than_one_slice_holds_all_go() {
    let world =
        World::with_policy(for_postgres(json!({"stages": [stage("all", config_maps("data"))]}))).await;
    for batch in 0..13 {
        join_all((0..40).map(|n| world.create(world.part(&format!("part-{batch}-{n}"), "data")))).await;
    }
    let db = world.create(postgres(&world.ns, "db")).await;
    world.tracking(&db, 520).await;
    world.delete(&db).await;

    assert_eq!(world.done(&db).await["progress"], json!({"total": 520, "gone": 520, "kept": 0}));
    assert_eq!(world.deletes().await.len(), 520);
    assert_eq!(world.admin.list(&world.part("", ""), "of=db").await.unwrap().len(), 0);
}

#[tokio::test]
async fn a_controller_in_a_later_stage_protects_its_child_only_if_it_stays() {
    let parents = json!({"apiVersion": "v1", "kind": "ConfigMap", "name": "${owner.spec.parent}"});
    let rules = json!({"stages": [stage("children", config_maps("child")), stage("parents", parents)]});
    for shared in [true, false] {
        let world = World::with_policy(for_postgres(rules.clone())).await;
        let owner = |name: &str| with(postgres(&world.ns, name), json!({"spec": {"parent": "parent"}}));
        let parent = world.create(world.part("parent", "parent")).await;
        world.create(owned_by(world.part("child", "child"), &parent)).await;
        let db = world.create(owner("db")).await;
        if shared {
            world.create(owner("other")).await;
        }
        world.tracking(&db, 2).await;
        world.delete(&db).await;

        let kept = entries(&world.done(&db).await["kept"]);
        if shared {
            assert_eq!(kept, ["Controlled child", "Shared parent"]);
        } else {
            assert_eq!(world.deletes().await, ["child", "parent"]);
        }
    }
}

#[tokio::test]
async fn a_controller_that_was_uninstalled_keeps_nothing_and_one_that_is_unreadable_blocks() {
    let world = World::with_zalando().await;
    let (db, _) = world.database("db", 0).await;
    let uninstalled =
        with(object("gone.example.com/v1", "Ghost", "", "g"), json!({"metadata": {"uid": "1"}}));
    let unreadable = world.create(object("v1", "Secret", &world.ns, "s")).await;
    let orphan = world.create(owned_by(postgres_claim(&world.ns, "db", 0), &uninstalled)).await;
    let owned = world.create(owned_by(postgres_claim(&world.ns, "db", 1), &unreadable)).await;
    world.delete(&db).await;

    assert_says(
        world.blocked(&db, "Forbidden", "pgdata-db-1").await,
        "owned by Secret s, which cannot be checked",
    );
    world.admin.until_gone(&orphan).await.unwrap();
    world.assert_untouched([&owned]).await;
}

#[tokio::test]
async fn a_selector_that_matches_nothing_is_a_warning_while_the_owner_lives() {
    let world = World::with_zalando().await;
    world.create(claim(&world.ns, "pgdata-db-0", json!({"cluster": "db"}))).await;
    let db = world.create(postgres(&world.ns, "db")).await;
    let status = world.tracking(&db, 0).await;
    assert_eq!(entries(&status["warnings"]), ["NoMatch "]);
    assert_says(&status["warnings"][0]["message"], "spec.afterwards[0].delete[0] matches nothing");
    assert_eq!(condition(&status, "AtRisk")["status"], "False");

    world.create(postgres_claim(&world.ns, "db", 1)).await;
    assert_eq!(world.tracking(&db, 1).await["warnings"], Value::Null);
    world.delete(&db).await;
    assert_eq!(world.done(&db).await["warnings"], Value::Null);
}
