//! Every entry, tested from its own data on stand-ins for its kinds.

use futures::{StreamExt, stream};
use unmoor_teardown::operators::OwnerKind;

use super::examples::{claims, owner, owner_kind, owner_kinds};
use super::lab::*;

fn may_share(a: &OwnerKind, b: &OwnerKind) -> bool {
    let builds_on =
        |a: &OwnerKind, b: &OwnerKind| a.spec().same_claims_as.iter().any(|name| name == b.entry.name());
    let is_twin = a.entry.name() == b.entry.name() && a.source().claims == b.source().claims;
    is_twin || builds_on(a, b) || builds_on(b, a)
}

#[tokio::test]
async fn an_owner_has_its_own_claims_and_not_those_of_a_sibling_another_operator_or_another_namespace() {
    let (lab, elsewhere, kinds) = (Lab::new(None).await, Lab::new(None).await, owner_kinds());
    assert!(kinds.len() >= 30);
    for kind in &kinds {
        for sibling in ["db", "db-2"] {
            let made = lab.create(owner(kind, &lab.name, sibling)).await;
            for claim in claims(kind, &made) {
                lab.create(claim).await;
            }
        }
        for claim in claims(kind, &owner(kind, &elsewhere.name, "db")) {
            lab.create(claim).await;
        }
    }
    let of_db = |kind: &OwnerKind| claims(kind, &owner(kind, &lab.name, "db"));
    let check = async |kind: &OwnerKind| {
        let target = spelt(&owner(kind, &lab.name, "db"));
        let plan = lab.json(&format!("plan {target}")).await;
        let named = ["removes", "keeps"].into_iter().flat_map(|list| plan[list].as_array().unwrap());
        assert!(named.into_iter().all(|it| it["object"]["namespace"] == lab.name), "{plan:#}");
        let shared = Vec::from_iter(kinds.iter().filter(|other| may_share(kind, other)).flat_map(of_db));
        let found = [claims_in(&plan, "removes"), claims_in(&plan, "keeps")].concat();
        assert!(
            of_db(kind).iter().all(|claim| found.iter().any(|it| it == name(claim))),
            "{target}: {found:?}"
        );
        assert!(found.iter().all(|it| shared.iter().any(|claim| name(claim) == it)), "{target}: {found:?}");
        assert_eq!(plan["gaps"], json!([]), "{target}");
    };
    stream::iter(&kinds).for_each_concurrent(2, check).await;

    assert_eq!(claims_in(&lab.json("orphans").await, "orphans"), [""; 0]);
    let left = elsewhere.json("orphans").await;
    for kind in kinds.iter().filter(|kind| kind.source().resource.group != "apps") {
        let first = claims(kind, &owner(kind, &elsewhere.name, "db")).remove(0);
        let orphan = left["orphans"]
            .as_array()
            .unwrap()
            .iter()
            .find(|it| it["object"]["name"] == name(&first))
            .unwrap();
        let makers = kinds.iter().filter(|other| may_share(kind, other));
        assert!(makers.into_iter().any(|it| orphan["operator"] == it.operator()), "{orphan:#}");
        assert_eq!(orphan["reason"], "OwnerGone");
    }
}

#[tokio::test]
async fn a_ready_policy_removes_exactly_what_plan_names_and_only_with_the_label() {
    let check = async |kind: OwnerKind| {
        let lab = Lab::new(None).await;
        let [labelled, other] = [opted_in(owner(&kind, &lab.name, "db")), owner(&kind, &lab.name, "db-2")];
        let (labelled, other) = (lab.create(labelled).await, lab.create(other).await);
        let (mut going, mut staying) = (Vec::new(), Vec::new());
        for (claim, group) in claims(&kind, &labelled).into_iter().zip(&kind.source().claims) {
            if group.spared.is_none() { &mut going } else { &mut staying }.push(lab.create(claim).await);
        }
        for claim in claims(&kind, &other) {
            staying.push(lab.create(claim).await);
        }
        lab.admin.until_tracking(&labelled, going.len()).await.unwrap();
        lab.until(&labelled, has_our_finalizer).await;
        let plan = lab.json(&format!("plan {}", spelt(&labelled))).await;
        // No operator runs here, so a spared claim that the real one would delete stays.
        let mut removed = plan.clone();
        let is_spared = |it: &Value| {
            it["by"] == "Operator" && staying.iter().any(|claim| claim["metadata"]["uid"] == it["uid"])
        };
        removed["removes"].as_array_mut().unwrap().retain(|it| !is_spared(it));
        assert_eq!(claims_in(&removed, "removes"), sorted(going.iter().map(name)), "{plan:#}");

        lab.remove(&other).await;
        lab.delete(&labelled).await;
        assert_eq!(outcome(&lab.admin.until_done(&labelled).await.unwrap()["status"]), "Completed");
        let left = lab.admin.list(&claim(&lab.name, "", json!({})), "").await.unwrap();
        assert_eq!(sorted(left.iter().map(name)), sorted(staying.iter().map(name)), "{}", spelt(&labelled));
    };
    let with_policy = owner_kinds().into_iter().filter(|kind| kind.source().policy.is_some());
    stream::iter(with_policy).for_each_concurrent(2, check).await;
}

#[tokio::test]
async fn the_label_never_overrides_a_keep_that_a_user_set_even_after_the_claims_were_recorded() {
    let lab = Lab::new(None).await;
    let (owner, claims) = lab.database("MariaDB", opted_in(json!({}))).await;
    lab.admin.until_tracking(&owner, 1).await.unwrap();
    lab.patch(&owner, json!({"spec": {"storage": {"pvcRetentionPolicy": {"whenDeleted": "Retain"}}}})).await;
    assert_eq!(claims_in(&lab.json("plan mariadb/db").await, "removes"), [""; 0]);
    lab.delete(&owner).await;
    assert_eq!(outcome(&lab.admin.until_done(&owner).await.unwrap()["status"]), "NotConfirmed");
    lab.assert_there(&claims).await;
    assert_says(lab.says("policies show strimzi-kafka").await, "The label is the consent");
}

#[tokio::test]
async fn a_policys_role_changes_only_unmoors_own_finalizer_and_annotations_on_an_owner() {
    let lab = Lab::new(None).await;
    let (owner, _) = lab.database("Tenant", slow_to_go(json!({"spec": {"image": "minio"}}))).await;
    let operator = lab.cluster.sandbox.acting_as(lab.cluster.installation.kubeconfig()).unwrap();
    let parent = json!({"apiVersion": "v1", "kind": "Pod", "name": "gone", "uid": "0"});
    let patches = [
        json!({"spec": {"image": "other"}}),
        json!({"spec": null}),
        json!({"extra": 1}),
        json!({"metadata": {"labels": {"unmoor.dev/delete-claims": "true"}}}),
        json!({"metadata": {"annotations": {"example.com/pause": "true"}}}),
        json!({"metadata": {"finalizers": null}}),
        json!({"metadata": {"ownerReferences": [parent]}}),
    ];
    for is_deleted in [false, true] {
        if is_deleted {
            lab.delete(&owner).await;
        }
        for patch in &patches {
            assert_says(operator.patch(&owner, patch.clone()).await.unwrap_err(), "unmoor may change only");
        }
        operator.patch(&owner, annotating("waiting-for", Some(&is_deleted.to_string()))).await.unwrap();
    }
}

#[tokio::test]
async fn a_sibling_whose_claims_have_the_same_labels_loses_none_of_them() {
    for (kind, key) in [("Redis", "app"), ("TidbCluster", "app.kubernetes.io/instance")] {
        for is_labelled_too in [false, true] {
            let (lab, kind) = (Lab::new(None).await, owner_kind(kind));
            let alike = |name: &str| {
                with(owner(&kind, &lab.name, name), json!({"metadata": {"labels": {key: "db"}}}))
            };
            let going = lab
                .create(opted_in(if is_labelled_too { alike("db") } else { owner(&kind, &lab.name, "db") }))
                .await;
            let its = lab.create(claims(&kind, &going).remove(0)).await;
            let mut staying = Vec::new();
            // These owners are gone, so nothing but the claims' names speaks for them.
            for sibling in ["db-2", "my-db"] {
                staying.push(lab.create(claims(&kind, &alike(sibling)).remove(0)).await);
            }
            lab.admin.until_tracking(&going, 1).await.unwrap();
            lab.until(&going, has_our_finalizer).await;
            lab.delete(&going).await;
            lab.admin.until_done(&going).await.unwrap();
            lab.gone(&its).await;
            lab.assert_there(&staying).await;
        }
    }
}

#[tokio::test]
async fn a_claim_that_an_owner_without_the_label_also_has_is_kept() {
    let lab = Lab::new(None).await;
    let (going, claims) = lab.database("MongoDBCommunity", opted_in(json!({}))).await;
    let service = json!({"spec": {"statefulSet": {"spec": {"serviceName": "db-svc"}}}});
    lab.create(with(owner(&owner_kind("MongoDBCommunity"), &lab.name, "db-arb"), service)).await;
    let disputed = lab.create(claim(&lab.name, "data-volume-db-arb-0", json!({"app": "db-svc"}))).await;
    lab.admin.until_tracking(&going, 2).await.unwrap();
    lab.until(&going, has_our_finalizer).await;
    lab.delete(&going).await;
    lab.gone(&claims[0]).await;
    let is_kept = |status: &Value| entries(&status["kept"]).contains(&format!("Shared {}", name(&disputed)));
    lab.admin.until_status(&going, "a kept claim", is_kept).await.unwrap();
    lab.assert_there([&disputed]).await;
}

#[tokio::test]
async fn a_label_that_an_operator_copied_to_its_stateful_set_is_no_consent() {
    let lab = Lab::new(None).await;
    let (redis, _) = lab.database("Redis", json!({})).await;
    let set =
        lab.create(opted_in(owned_by(stateful_set(&lab.name, "db", 1, json!({"app": "db"})), &redis))).await;
    lab.admin.until_tracking(&set, 1).await.unwrap();
    lab.until(&set, has_our_finalizer).await;
    lab.delete(&set).await;
    assert_eq!(outcome(&lab.admin.until_done(&set).await.unwrap()["status"]), "NotConfirmed");
    lab.assert_there([&claim(&lab.name, "pgdata-db-0", json!({}))]).await;
}
