//! Ready policies delete only for owners that have the label.

use crate::world::*;

fn kafka(world: &World, name: &str) -> Value {
    let storage = json!({"type": "persistent-claim", "deleteClaim": false});
    with(object(KAFKA, "Kafka", &world.ns, name), json!({"spec": {"kafka": {"storage": storage}}}))
}

fn kafka_claim(world: &World, cluster: &str) -> Value {
    let labels = json!({"strimzi.io/kind": "Kafka", "strimzi.io/cluster": cluster});
    claim(&world.ns, &format!("data-{cluster}-0"), labels)
}

fn labelled(owner: &Value, name: &str, labels: Value) -> Value {
    let mut owner = with(owner.clone(), json!({"metadata": {"name": name}}));
    owner["metadata"]["labels"] = labels;
    owner
}

/// A ready policy as 0.1.0 had it.
fn for_every_owner(policy: &str) -> String {
    let opt_in = "    matchLabels:\n      unmoor.dev/delete-claims: \"true\"\n";
    assert!(policy.contains(opt_in));
    policy.replace(opt_in, "")
}

#[tokio::test]
async fn an_owner_without_the_label_is_never_written_to_and_keeps_its_claims() {
    let world = World::new().await;
    let ns = &world.ns;
    world.define_kafka().await;
    let set = stateful_set(ns, "", 0, json!({"app": "set"}));
    let cases = [
        ("zalando-postgres", ZALANDO, postgres(ns, ""), postgres_claim(ns, "plain", 0)),
        ("strimzi-kafka", STRIMZI, kafka(&world, ""), kafka_claim(&world, "plain")),
        ("statefulset-claims", STATEFUL_SET, set, claim(ns, "pgdata-plain-1", json!({"app": "set"}))),
    ];
    for (policy, manifests, owner, data) in cases {
        world.install(policy, manifests).await;
        let data = world.create(data).await;
        let plain = world.create(labelled(&owner, "plain", json!({}))).await;
        let unwilling =
            world.create(labelled(&owner, "unwilling", json!({"unmoor.dev/delete-claims": "false"}))).await;
        // It follows the others on their watch, so once it is held the operator has heard of them.
        let witness = world.create(opted_in(labelled(&owner, "witness", json!({})))).await;
        world.until(&witness, has_our_finalizer).await;
        for owner in [&plain, &unwilling] {
            world.delete(owner).await;
            world.assert_gone([owner]).await;
            assert_eq!(world.admin.records(owner).await.unwrap().len(), 0);
        }
        world.patch(&witness, json!({"metadata": {"labels": null}})).await;
        world.released(&witness).await;
        world.assert_untouched([&data]).await;
    }
    let writes = world.writes().await;
    assert!(writes.iter().all(|write| write.name != "plain" && write.name != "unwilling"));
    assert_eq!(world.deletes().await, [""; 0]);
}

#[tokio::test]
async fn applied_over_a_policy_for_every_owner_it_spares_those_without_the_label() {
    let world = World::new().await;
    world.define_kafka().await;
    world.install("strimzi-kafka", &for_every_owner(STRIMZI)).await;
    let (mut clusters, mut claims) = (Vec::new(), Vec::new());
    for cluster in [kafka(&world, "alive"), kafka(&world, "going"), opted_in(kafka(&world, "willing"))] {
        claims.push(world.create(kafka_claim(&world, name(&cluster))).await);
        let cluster = world.create(cluster).await;
        world.tracking(&cluster, 1).await;
        clusters.push(cluster);
    }
    let [alive, going, willing] = &clusters[..] else { unreachable!() };
    let of_going = json!({"metadata": {"labels": {"strimzi.io/cluster": "going"}}});
    let pool = world.create(with(object(KAFKA, "KafkaNodePool", &world.ns, "pool"), of_going)).await;
    world.delete(going).await;
    world.blocked(going, "ObjectExists", "pool").await;

    world.install("strimzi-kafka", STRIMZI).await;
    world.released(alive).await;
    world.delete(alive).await;
    world.assert_gone([alive]).await;
    world.delete(&pool).await;
    world.assert_withheld(going, "NoLongerMatches", &claims[1..2]).await;
    world.delete(willing).await;
    world.blocked(willing, "Delayed", "willing").await;
    world.assert_untouched(&claims).await;
}

#[tokio::test]
async fn the_label_can_be_taken_back_while_the_owner_is_held() {
    let opt_in = json!({"owner": {"matchLabels": {"unmoor.dev/delete-claims": "true"}}});
    let world = World::with_policy(with(claims_behind_a_lock(), opt_in)).await;
    let lock = world.create(world.part("lock", "lock")).await;
    let (db, claims) = world.database("db", 1).await;
    world.delete(&db).await;
    world.blocked(&db, "ObjectExists", "lock").await;
    world.patch(&db, json!({"metadata": {"labels": null}})).await;
    world.delete(&lock).await;
    world.assert_withheld(&db, "NoLongerMatches", &claims).await;
}

#[tokio::test]
async fn a_condition_for_deleting_that_fails_holds_the_owner() {
    let condition = json!({"deleteIf": "owner.spec.disposable"});
    let world = World::with_policy(with(claims_behind_a_lock(), condition)).await;
    let (db, claims) = world.database("db", 1).await;
    world.delete(&db).await;
    assert_says(world.blocked(&db, "ExpressionFailed", "db").await, "spec.deleteIf");
    world.assert_held(&db).await;
    world.patch(&db, json!({"spec": {"disposable": false}})).await;
    world.assert_withheld(&db, "NotConfirmed", &claims).await;
}

#[tokio::test]
async fn a_fusion_offering_needs_no_label_and_any_value_but_true_takes_it_out() {
    let world = World::new().await;
    world.install("fusion-storage-client", FUSION).await;
    let client = world.create(fusion_client(&world.ns)).await;
    let offering = world.create(fusion_offering(&world.ns)).await;
    world.until(&offering, has_our_finalizer).await;
    world.patch(&offering, json!({"metadata": {"labels": {"unmoor.dev/delete-claims": "No"}}})).await;
    world.released(&offering).await;
    world.delete(&offering).await;
    world.assert_gone([&offering]).await;
    world.assert_untouched([&client]).await;
}
