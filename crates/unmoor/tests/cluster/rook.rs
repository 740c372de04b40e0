//! `policies/rook-ceph.yaml`, as it is shipped.

use unmoor_sandbox::eventually;

use crate::world::*;

const ROOK: &str = include_str!("../../policies/rook-ceph.yaml");
const V1: &str = "ceph.rook.io/v1";
const BUCKETS: &str = "objectbucket.io/v1alpha1";
const CONFIRMATION: &str = "yes-really-destroy-data";
const CONSUMERS: [(&str, &str); 5] = [
    ("CephClient", "cephclients"),
    ("CephNFS", "cephnfses"),
    ("CephObjectStoreUser", "cephobjectstoreusers"),
    ("CephFilesystemSubVolumeGroup", "cephfilesystemsubvolumegroups"),
    ("CephBlockPoolRadosNamespace", "cephblockpoolradosnamespaces"),
];
const POOLS: [(&str, &str); 3] = [
    ("CephObjectStore", "cephobjectstores"),
    ("CephFilesystem", "cephfilesystems"),
    ("CephBlockPool", "cephblockpools"),
];
const BLOCKING: [(&str, &str); 7] = [
    ("CephRBDMirror", "cephrbdmirrors"),
    ("CephFilesystemMirror", "cephfilesystemmirrors"),
    ("CephObjectRealm", "cephobjectrealms"),
    ("CephObjectZoneGroup", "cephobjectzonegroups"),
    ("CephObjectZone", "cephobjectzones"),
    ("CephBucketTopic", "cephbuckettopics"),
    ("CephBucketNotification", "cephbucketnotifications"),
];

async fn with_rook() -> World {
    let world = World::new().await;
    let kinds = [&[("CephCluster", "cephclusters")][..], &CONSUMERS, &POOLS, &BLOCKING].concat();
    world.define(V1, "Namespaced", &kinds).await;
    world.define(BUCKETS, "Cluster", &[("ObjectBucket", "objectbuckets")]).await;
    world.install("rook-ceph", ROOK).await;
    world
}

fn confirming(confirmation: &str) -> Value {
    json!({"spec": {"cleanupPolicy": {"confirmation": confirmation}}})
}

fn cluster(world: &World) -> Value {
    object(V1, "CephCluster", &world.ns, "rook-ceph")
}

async fn one_of_each(world: &World, kinds: &[(&str, &str)], namespace: &str) -> Vec<Value> {
    let mut created = Vec::new();
    for (kind, plural) in kinds {
        created.push(world.create(object(V1, kind, namespace, plural)).await);
    }
    created
}

fn ceph_volume(name: &str, driver: &str, cluster_id: Option<&str>) -> Value {
    let attributes =
        json!({"spec": {"csi": {"volumeAttributes": cluster_id.map(|id| json!({"clusterID": id}))}}});
    with(volume(name, driver, "Retain", &claim("apps", name, json!({}))), attributes)
}

fn bucket(name: &str, state: Value) -> Value {
    with(object(BUCKETS, "ObjectBucket", "", name), json!({"spec": {"additionalState": state}}))
}

#[tokio::test]
async fn its_delete_is_refused_for_what_is_its_own_or_may_be() {
    let world = with_rook().await;
    let (home, other) = (&*world.ns, &*format!("{}-other", world.ns));
    world.create(namespace(other)).await;
    let cluster = world.create(cluster(&world)).await;
    world.admin.set_status(&cluster, json!({"ceph": {"fsid": "our-fsid"}})).await.unwrap();
    let [our_group, their_group, lost_group] = ["a", "b", "c"].map(|digit| digit.repeat(32));
    for (namespace, generated, chosen) in [(home, &our_group, "gold"), (other, &their_group, "tin")] {
        let group = world.create(object(V1, "CephFilesystemSubVolumeGroup", namespace, "group")).await;
        world.admin.set_status(&group, json!({"info": {"clusterID": generated}})).await.unwrap();
        let rados = object(V1, "CephBlockPoolRadosNamespace", namespace, "rados");
        world.create(with(rados, json!({"spec": {"clusterID": chosen}}))).await;
    }
    let topic = |name: &str, store: &str| {
        with(object(V1, "CephBucketTopic", other, name), json!({"spec": {"objectStoreNamespace": store}}))
    };
    let mut bystanders = one_of_each(&world, &BLOCKING, other).await;
    for object in [
        ceph_volume("their-pool", "storage.rbd.csi.ceph.com", Some(other)),
        ceph_volume("their-group", "storage.cephfs.csi.ceph.com", Some(&their_group)),
        ceph_volume("their-rados", "storage.rbd.csi.ceph.com", Some("tin")),
        ceph_volume("external", "rbd.csi.ceph.com", Some("b9127830-b0cc-4e34-aa47-9d1a2e9949a8")),
        ceph_volume("not-ceph", "ebs.csi.aws.com", None),
        bucket("their-bucket", json!({"objectStoreNamespace": other})),
        topic("their-topic", other),
    ] {
        bystanders.push(world.create(object).await);
    }
    let mut in_the_way = one_of_each(&world, &BLOCKING, home).await;
    for object in [
        ceph_volume("our-pool", "storage.rbd.csi.ceph.com", Some(home)),
        ceph_volume("our-group", "storage.cephfs.csi.ceph.com", Some(&our_group)),
        ceph_volume("our-rados", "storage.nvmeof.csi.ceph.com", Some("gold")),
        ceph_volume("by-fsid", "rbd.csi.ceph.com", Some("our-fsid")),
        ceph_volume("lost-group", "storage.cephfs.csi.ceph.com", Some(&lost_group)),
        ceph_volume("nameless", "storage.nfs.csi.ceph.com", None),
        bucket("our-bucket", json!({"objectStoreNamespace": home})),
        bucket("unknown-bucket", json!({})),
        topic("our-topic", home),
    ] {
        in_the_way.push(world.create(object).await);
    }
    let reason = |object: &Value| if object["kind"] == "PersistentVolume" { "Volume" } else { "Object" };
    let mut expected: Vec<_> =
        in_the_way.iter().map(|it| format!("{}Exists {}", reason(it), name(it))).collect();
    expected.sort();
    world.status(&cluster, |status| entries(&status["blockers"]) == expected).await;
    let dry_run = || async {
        let output = world.kubectl(&["delete", "cephcluster/rook-ceph", "--dry-run=server"]).await;
        Ok((!output.status.success()).then(|| stderr(&output)))
    };
    assert_says(eventually("a refusal", dry_run).await.unwrap(), "policy rook-ceph has blockers");

    for object in &in_the_way {
        world.delete(object).await;
    }
    for guarded in [&cluster, &policy("rook-ceph"), &role("rook-ceph")] {
        world.until(guarded, |it| it["metadata"]["annotations"]["unmoor.dev/blocked"].is_null()).await;
    }
    world.delete(&cluster).await;
    world.done(&cluster).await;
    world.assert_untouched(&bystanders).await;
}

#[tokio::test]
async fn with_the_confirmation_its_own_pools_go_last() {
    let world = with_rook().await;
    let cluster = world.create(with(cluster(&world), confirming(CONFIRMATION))).await;
    one_of_each(&world, &CONSUMERS, &world.ns).await;
    let pools = one_of_each(&world, &POOLS, &world.ns).await;
    let slow = world.create(slow_to_go(object(V1, "CephClient", &world.ns, "slow"))).await;
    let foreign = world.create(object(V1, "CephBlockPool", "default", "foreign")).await;
    world.tracking(&cluster, 9).await;

    world.delete(&cluster).await;
    world
        .status(&cluster, |status| {
            status["progress"]["gone"] == 5 && entries(&status["blockers"]) == ["Terminating slow"]
        })
        .await;
    world.assert_untouched(&pools).await;
    world.strip_finalizers(&slow).await;
    assert_eq!(world.done(&cluster).await["progress"], json!({"total": 9, "gone": 9, "kept": 0}));
    world.assert_gone(pools.iter().chain([&cluster])).await;
    world.assert_untouched([&foreign]).await;
}

#[tokio::test]
async fn no_pool_goes_if_the_confirmation_is_missing_or_withdrawn() {
    let mut world = with_rook().await;
    let pools = one_of_each(&world, &POOLS, &world.ns).await;
    let unconfirmed = world.create(cluster(&world)).await;
    world.tracking(&unconfirmed, 3).await;
    world.delete(&unconfirmed).await;
    world.assert_withheld(&unconfirmed, "NotConfirmed", &pools).await;

    let withdrawn_unseen = world.create(with(cluster(&world), confirming(CONFIRMATION))).await;
    world.tracking(&withdrawn_unseen, 3).await;
    world.kill_operator().await;
    world.patch(&withdrawn_unseen, json!({"spec": {"cleanupPolicy": null}})).await;
    world.delete(&withdrawn_unseen).await;
    world.start_operator();
    world.assert_withheld(&withdrawn_unseen, "NotConfirmed", &pools).await;

    let withdrawn_late = world.create(with(cluster(&world), confirming(CONFIRMATION))).await;
    let slow = world.create(slow_to_go(object(V1, "CephClient", &world.ns, "slow"))).await;
    world.tracking(&withdrawn_late, 4).await;
    world.delete(&withdrawn_late).await;
    world.blocked(&withdrawn_late, "Terminating", "slow").await;
    world.patch(&withdrawn_late, confirming("")).await;
    world.strip_finalizers(&slow).await;
    world.assert_withheld(&withdrawn_late, "NotConfirmed", &pools).await;
}

#[tokio::test]
async fn a_teardown_that_began_under_a_policy_with_no_confirmation_stops_for_it() {
    let world = with_rook().await;
    let edited = world.patch(&policy("rook-ceph"), json!({"spec": {"deleteIf": null}})).await;
    world.until(&edited, |it| it["status"]["observedGeneration"] == edited["metadata"]["generation"]).await;
    let pools = one_of_each(&world, &POOLS, &world.ns).await;
    let slow = world.create(slow_to_go(object(V1, "CephClient", &world.ns, "slow"))).await;
    let cluster = world.create(cluster(&world)).await;
    world.tracking(&cluster, 4).await;
    world.delete(&cluster).await;
    world.blocked(&cluster, "Terminating", "slow").await;

    world.install("rook-ceph", ROOK).await;
    world.strip_finalizers(&slow).await;
    world.assert_withheld(&cluster, "NotConfirmed", &pools).await;
}
