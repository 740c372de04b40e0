//! The policies in `policies/`, with the roles in their own files.

use crate::world::*;

const LUSTRE: &str = include_str!("../../policies/lustre-in-use.yaml");

#[test]
fn each_file_ends_with_the_role_that_its_policy_needs() {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/policies"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let checked = files.inspect(|file| {
        let role = stdout(
            &std::process::Command::new(BINARY).args(["rbac", "--offline", "-f"]).arg(file).output().unwrap(),
        );
        assert!(
            role.contains("kind: ClusterRole") && std::fs::read_to_string(file).unwrap().ends_with(&role),
            "{file:?}"
        );
    });
    assert!(checked.count() >= 6);
}

#[tokio::test]
async fn the_operator_has_no_wildcard_and_deletes_only_what_policies_select() {
    let world = World::with_zalando().await;
    world.install("fusion-storage-client", FUSION).await;
    world.install("lustre-in-use", LUSTRE).await;
    let role = world
        .admin
        .get(&object("rbac.authorization.k8s.io/v1", "ClusterRole", "", "unmoor-operator"))
        .await
        .unwrap()
        .unwrap();
    assert!(!role["rules"].to_string().contains('*'));

    let deleting =
        role["rules"].as_array().unwrap().iter().filter(|rule| rule["verbs"].to_string().contains("delete"));
    let deleting = deleting.filter(|rule| rule["apiGroups"] != json!(["unmoor.dev"]));
    let mut resources: Vec<&str> =
        deleting.flat_map(|rule| rule["resources"].as_array().unwrap()).filter_map(Value::as_str).collect();
    resources.sort();
    assert_eq!(resources, ["persistentvolumeclaims", "storageclassclaims", "storageclients"]);
}

#[tokio::test]
async fn fusion_halts_for_volumes_however_they_are_found_then_goes_in_order() {
    let world = World::new().await;
    world.install("fusion-storage-client", FUSION).await;
    let offering = world.create(fusion_offering(&world.ns)).await;
    let other_kind = world
        .create(with(fusion_offering(&world.ns), json!({"metadata": {"name": "df"}, "spec": {"kind": "DF"}})))
        .await;
    let client = world.create(fusion_client(&world.ns)).await;
    world.create(fusion_class_claim("block", &client)).await;
    let foreign = world.create(fusion_class_claim("foreign", &fusion_client("elsewhere"))).await;
    let class = with(
        object("storage.k8s.io/v1", "StorageClass", "", "ceph"),
        json!({"provisioner": "x.rbd.csi.ceph.com"}),
    );
    world.create(class).await;
    let any = |name: &str, driver: &str| volume(name, driver, "Retain", &claim(&world.ns, name, json!({})));
    let volumes = [
        world
            .create(with(
                any("by-driver", "x.cephfs.csi.ceph.com"),
                json!({"spec": {"storageClassName": "deleted"}}),
            ))
            .await,
        world
            .create(annotated(
                any("by-annotation", "example.com"),
                "pv.kubernetes.io/provisioned-by",
                "y.rbd.csi.ceph.com",
            ))
            .await,
        world
            .create(with(any("by-class", "example.com"), json!({"spec": {"storageClassName": "ceph"}})))
            .await,
    ];
    world.create(any("unrelated", "ebs.csi.aws.com")).await;
    world.tracking(&offering, 2).await;
    world.delete(&offering).await;

    let expected = ["by-annotation", "by-class", "by-driver"].map(|name| format!("VolumeExists {name}"));
    world
        .status(&offering, |status| status["phase"] == "Blocked" && entries(&status["blockers"]) == expected)
        .await;
    assert_eq!(world.deletes().await, [""; 0]);
    for volume in &volumes {
        world.delete(volume).await;
    }
    world.done(&offering).await;
    assert_eq!(world.deletes().await, ["block", "ocs-storageclient"]);
    world.assert_gone([&offering]).await;
    world.assert_untouched([&foreign]).await;
    assert_eq!(world.admin.records(&other_kind).await.unwrap().len(), 0);
}

#[tokio::test]
async fn lustre_is_held_by_its_own_claims_users_in_any_namespace() {
    let world = World::new().await;
    world.install("lustre-in-use", LUSTRE).await;
    let file_system = world.create(lustre(&world.ns, "kauai")).await;
    let mut pods = Vec::new();
    for (space, of) in [("physics", "kauai"), ("biology", "kauai"), ("chemistry", "kauai-two")] {
        world.create(namespace(space)).await;
        let claim = world.create(lustre_claim(of, space)).await;
        pods.push(world.create(pod(space, space, &[name(&claim)])).await);
    }
    world.tracking(&file_system, 0).await;
    world.delete(&file_system).await;
    world
        .status(&file_system, |s| {
            s["phase"] == "Blocked" && entries(&s["blockers"]) == ["InUse biology", "InUse physics"]
        })
        .await;
    world.delete(&pods[0]).await;
    world.status(&file_system, |status| entries(&status["blockers"]) == ["InUse biology"]).await;
    world.assert_held(&file_system).await;

    world.delete(&pods[1]).await;
    world.done(&file_system).await;
    world.assert_gone([&file_system]).await;
    assert_eq!(world.deletes().await, [""; 0]);
}

/// A StatefulSet of one replica, whose pods and claims have the label `app`.
fn set_with(world: &World, name: &str, templates: &[&str]) -> Value {
    let spec = &claim("", "", json!({}))["spec"];
    let templates: Value =
        templates.iter().map(|name| json!({"metadata": {"name": name}, "spec": spec})).collect();
    with(
        stateful_set(&world.ns, name, 1, json!({"app": name})),
        json!({"spec": {"volumeClaimTemplates": templates}}),
    )
}

async fn made_by_kubernetes(world: &World, name: &str) -> Value {
    world.until(&claim(&world.ns, name, json!({})), |_| true).await
}

#[tokio::test]
async fn a_stateful_set_that_opts_in_loses_exactly_the_claims_of_its_templates() {
    let world = World::new().await;
    world.install("statefulset-claims", &without_delay(STATEFUL_SET)).await;
    let set = world.create(opted_in(set_with(&world, "db", &["data", "wal"]))).await;
    let stateless = world.create(opted_in(set_with(&world, "web", &[]))).await;
    let ungoverned = world.create(set_with(&world, "cache", &["data"])).await;
    let mut others = vec![made_by_kubernetes(&world, "data-cache-0").await];
    for name in ["data-db-reports-0", "data-db-01", "data-db-0-0", "data-db", "old-data-db-0", "logs-db-0"] {
        others.push(world.create(claim(&world.ns, name, json!({"app": "db"}))).await);
    }
    // One is left from a scale-down, and one was made by hand.
    world.create(claim(&world.ns, "data-db-10", json!({"app": "db", "tier": "gold"}))).await;
    world.create(claim(&world.ns, "wal-db-1", json!({}))).await;
    world.tracking(&set, 4).await;
    world.tracking(&stateless, 0).await;
    let account = world.sandbox().kubeconfig_for("unmoor-system", "unmoor-operator").await.unwrap();
    let operator = world.sandbox().acting_as(&account).unwrap();
    let refusal = operator.patch(&set, json!({"spec": {"template": {"spec": {"hostPID": true}}}})).await;
    assert_says(refusal.unwrap_err(), "unmoor may change only");

    for owner in [&ungoverned, &stateless, &set] {
        world.delete(owner).await;
    }
    assert_eq!(outcome(&world.done(&stateless).await), "Completed");
    assert_eq!(world.done(&set).await["progress"], json!({"total": 4, "gone": 4, "kept": 0}));
    let mut deleted = world.deletes().await;
    deleted.sort();
    assert_eq!(deleted, ["data-db-0", "data-db-10", "wal-db-0", "wal-db-1"]);
    world.assert_untouched(&others).await;
}

#[tokio::test]
async fn a_claim_name_that_two_stateful_sets_give_goes_only_with_its_maker_and_not_while_in_use() {
    let world = World::new().await;
    world.install("statefulset-claims", &without_delay(STATEFUL_SET)).await;
    let maker = world.create(opted_in(set_with(&world, "db-logs", &["data"]))).await;
    let disputed = made_by_kubernetes(&world, "data-db-logs-0").await;
    // Kept by a set that never opted in, and is gone.
    let foreign = world.create(claim(&world.ns, "data-db-logs-1", json!({"app": "logs"}))).await;
    let idle = json!({"spec": {"replicas": 0}});
    let namesake = world.create(with(set_with(&world, "logs", &["data-db"]), idle)).await;
    world.tracking(&maker, 1).await;

    world.delete(&maker).await;
    assert_says(world.blocked(&maker, "InUse", "logs").await, "would mount claim data-db-logs-0 again");
    world.assert_untouched([&disputed]).await;
    world.delete(&namesake).await;
    world.done(&maker).await;
    assert_eq!(world.deletes().await, ["data-db-logs-0"]);
    world.assert_untouched([&foreign]).await;
}

#[tokio::test]
async fn a_kafka_cluster_loses_its_claims_once_its_pools_and_brokers_are_gone() {
    let world = World::new().await;
    world.define_kafka().await;
    world.install("strimzi-kafka", &without_delay(STRIMZI)).await;
    let labels = |kind: &str, cluster: &str| json!({"strimzi.io/kind": kind, "strimzi.io/cluster": cluster});
    let pool = |name: &str, cluster: &str| {
        let labels = json!({"metadata": {"labels": {"strimzi.io/cluster": cluster}}});
        world.create(with(object(KAFKA, "KafkaNodePool", &world.ns, name), labels))
    };
    let kafka = world.create(opted_in(object(KAFKA, "Kafka", &world.ns, "events"))).await;
    let brokers = pool("brokers", "events").await;
    pool("others", "events-two").await;
    world.create(claim(&world.ns, "data-0-events-brokers-0", labels("Kafka", "events"))).await;
    let broker = world.create(pod(&world.ns, "events-brokers-0", &["data-0-events-brokers-0"])).await;
    let others = [
        world.create(claim(&world.ns, "data-0-events-two-others-0", labels("Kafka", "events-two"))).await,
        world.create(claim(&world.ns, "plugins", labels("KafkaConnect", "events"))).await,
    ];
    world.tracking(&kafka, 1).await;

    world.delete(&kafka).await;
    world.blocked(&kafka, "ObjectExists", "brokers").await;
    world.assert_held(&kafka).await;
    world.delete(&brokers).await;
    world.admin.until_gone(&kafka).await.unwrap();
    world.blocked(&kafka, "InUse", "events-brokers-0").await;
    assert_eq!(world.deletes().await, [""; 0]);
    world.delete(&broker).await;
    world.done(&kafka).await;
    assert_eq!(world.deletes().await, ["data-0-events-brokers-0"]);
    world.assert_untouched(&others).await;
}
