mod keeping_up;
mod reclaiming;
mod releasing;

use serde_json::{Value, json};
use unmoor_api::names::{DATA_ANNOTATION, DEVICE_FINALIZER, RELEASE_ANNOTATION, VOLUME_FINALIZER};
use unmoor_core::testing::TestCluster;
use unmoor_core::{Registry, kinds};

use super::*;

const PATH: &str = "/run/unmoor/volumes/disk";

/// The agent has prepared the LocalVolume `disk`.
fn prepared() -> TestCluster {
    let registry = <Registry>::default().with_kind(&LOCAL_VOLUME_SPEC).with_kind(&STORAGE_NODE_SPEC);
    let mut cluster = TestCluster::installed(registry.kinds());
    cluster.put(&kinds::CLASS, json!({"metadata": {"name": "local"}, "provisioner": "local.unmoor.dev"}));
    cluster.put(&STORAGE_NODE, json!({"metadata": {"name": "a"}, "spec": {}}));
    let device = json!({"uuid": "disk", "path": PATH, "name": "loop0", "bytes": 1 << 30, "fsType": "ext4"});
    cluster.put(
        &LOCAL_VOLUME,
        json!({
            "metadata": {"name": "disk", "finalizers": [DEVICE_FINALIZER]},
            "spec": {"nodeName": "a", "storageClassName": "local", "sparseLoopDevice": {"size": "1Gi"}},
            "status": {"agent": {"uid": "disk", "observedGeneration": 0, "device": device}},
        }),
    );
    cluster
}

fn bound_volume(name: &str) -> Value {
    json!({
        "metadata": {"name": name},
        "spec": {"local": {"path": PATH, "fsType": "auto"}, "claimRef": {"namespace": "shop", "name": "data", "uid": "data"}},
        "status": {"phase": "Bound"},
    })
}

/// The claim `shop/data` has the data through the PersistentVolume `through`, and the LocalVolume is deleted.
fn deleted_under_a_claim(through: &str) -> TestCluster {
    let mut cluster = prepared();
    cluster.settle(&VOLUME_PLANNER, "/disk");
    cluster.put(&kinds::VOLUME, bound_volume(through));
    cluster.put(
        &kinds::CLAIM,
        json!({"metadata": {"namespace": "shop", "name": "data"}, "spec": {"volumeName": through}}),
    );
    cluster.delete(&LOCAL_VOLUME, "/disk");
    cluster
}

fn order(cluster: &TestCluster) -> &Value {
    &cluster.json(&LOCAL_VOLUME, "/disk")["metadata"]["annotations"][RELEASE_ANNOTATION]
}

fn blocker(cluster: &TestCluster) -> &Value {
    &cluster.json(&LOCAL_VOLUME, "/disk")["status"]["blockers"][0]
}

#[test]
fn a_volume_is_marked_before_anything_leads_to_it() {
    let mut cluster = prepared();
    assert_eq!(
        cluster.settle(&VOLUME_PLANNER, "/disk"),
        ["Patch LocalVolume disk", "Create PersistentVolume disk"]
    );
    let volume = cluster.json(&LOCAL_VOLUME, "/disk");
    assert_eq!(volume["metadata"]["annotations"][DATA_ANNOTATION], "disk");
    assert_eq!(volume["metadata"]["finalizers"], json!([DEVICE_FINALIZER, VOLUME_FINALIZER]));
    assert_eq!(volume["status"]["phase"], "Available");
}

#[test]
fn the_order_to_reclaim_comes_after_the_claim_and_the_persistent_volume_have_gone() {
    let mut cluster = deleted_under_a_claim("disk");
    assert_eq!(cluster.settle(&VOLUME_PLANNER, "/disk"), [""; 0]);
    assert_eq!((&blocker(&cluster)["reason"], &blocker(&cluster)["name"]), (&json!("InUse"), &json!("data")));
    cluster.delete(&kinds::CLAIM, "shop/data");
    assert_eq!(
        cluster.settle(&VOLUME_PLANNER, "/disk"),
        ["Delete PersistentVolume disk", "Patch PersistentVolume disk", "Patch LocalVolume disk"]
    );
    assert_eq!(order(&cluster), "reclaim:disk");
}

#[test]
fn a_claim_that_has_the_data_through_a_copy_holds_the_order_back() {
    let mut cluster = deleted_under_a_claim("copy");
    cluster.settle(&VOLUME_PLANNER, "/disk");
    assert_eq!((order(&cluster), &blocker(&cluster)["reason"]), (&Value::Null, &json!("InUse")));
}

#[test]
fn a_volume_that_was_refused_anothers_data_goes_without_waiting_for_that_ones_claim() {
    for asking in [
        json!({"spec": {"adopt": {"uuid": "disk"}}}),
        json!({"metadata": {"annotations": {DATA_ANNOTATION: "disk"}}}),
    ] {
        let mut cluster = deleted_under_a_claim("disk");
        let spec = json!({"nodeName": "a", "sparseLoopDevice": {"size": "1Gi"}, "reclaimPolicy": "Delete"});
        cluster.put(
            &LOCAL_VOLUME,
            json!({"metadata": {"name": "second", "finalizers": [DEVICE_FINALIZER]}, "spec": spec}),
        );
        cluster.patch(&LOCAL_VOLUME, "/second", asking);
        cluster.delete(&LOCAL_VOLUME, "/second");
        cluster.settle(&VOLUME_PLANNER, "/second");
        assert_eq!(
            cluster.json(&LOCAL_VOLUME, "/second")["metadata"]["annotations"][RELEASE_ANNOTATION],
            "keep:second"
        );
    }
}

#[test]
fn the_order_is_taken_back_when_a_late_persistent_volume_gives_a_claim_the_data() {
    for through in ["disk", "copy"] {
        let mut cluster = deleted_under_a_claim(through);
        cluster.patch(
            &LOCAL_VOLUME,
            "/disk",
            json!({"metadata": {"annotations": {RELEASE_ANNOTATION: "reclaim:disk"}}}),
        );
        cluster.settle(&VOLUME_PLANNER, "/disk");
        assert_eq!((order(&cluster), &blocker(&cluster)["reason"]), (&Value::Null, &json!("InUse")));
    }
}

#[test]
fn what_cannot_be_read_may_be_a_user() {
    for kind in [&kinds::CLAIM, &kinds::ATTACHMENT] {
        let mut cluster = deleted_under_a_claim("disk");
        cluster.delete(&kinds::CLAIM, "shop/data");
        cluster.forbidden = Some((*kind).clone());
        assert_eq!(cluster.settle(&VOLUME_PLANNER, "/disk"), [""; 0]);
        assert_eq!(blocker(&cluster)["reason"], "Forbidden");
    }
}

#[test]
fn the_deletion_of_its_definition_is_no_consent_to_erase() {
    let mut cluster = deleted_under_a_claim("disk");
    cluster.delete(&kinds::CLAIM, "shop/data");
    cluster.delete(&kinds::DEFINITION, "/localvolumes.unmoor.dev");
    cluster.settle(&VOLUME_PLANNER, "/disk");
    assert_eq!(order(&cluster), "keep:disk");
}

#[test]
fn a_claim_that_has_bound_elsewhere_does_not_hold_the_volume_that_was_made_for_it() {
    let mut cluster = deleted_under_a_claim("disk");
    let elsewhere =
        json!({"metadata": {"namespace": "shop", "name": "data"}, "spec": {"volumeName": "other"}});
    cluster.put(&kinds::CLAIM, elsewhere);
    cluster.settle(&VOLUME_PLANNER, "/disk");
    assert_eq!(order(&cluster), "reclaim:disk");
}

#[test]
fn a_persistent_volume_that_leads_nowhere_says_what_holds_it_and_then_goes() {
    let mut cluster = prepared();
    let metadata = json!({"name": "stray", "finalizers": [VOLUME_FINALIZER]});
    cluster.put(&kinds::VOLUME, json!({"metadata": metadata, "spec": {"local": {"path": "/volumes/lost"}}}));
    let spec = json!({"nodeName": "a", "source": {"persistentVolumeName": "stray"}});
    cluster.put(&kinds::ATTACHMENT, json!({"metadata": {"name": "held"}, "spec": spec}));
    assert_eq!(cluster.settle(&VOLUME_PLANNER, "/stray"), ["Patch PersistentVolume stray"]);
    assert!(cluster.json(&kinds::VOLUME, "/stray")["metadata"]["annotations"].to_string().contains("held"));
    cluster.delete(&kinds::ATTACHMENT, "/held");
    assert_eq!(cluster.settle(&VOLUME_PLANNER, "/stray")[0], "Delete PersistentVolume stray");
}

#[test]
fn the_claim_is_remembered_in_whichever_phase_it_is_first_seen() {
    for phase in ["Bound", "Released", "Failed"] {
        let mut cluster = prepared();
        cluster.settle(&VOLUME_PLANNER, "/disk");
        let claim = bound_volume("disk")["spec"]["claimRef"].take();
        cluster.patch(
            &kinds::VOLUME,
            "/disk",
            json!({"spec": {"claimRef": claim}, "status": {"phase": phase}}),
        );
        cluster.settle(&VOLUME_PLANNER, "/disk");
        let annotations = &cluster.json(&LOCAL_VOLUME, "/disk")["metadata"]["annotations"];
        assert_eq!(annotations[unmoor_api::names::PUBLISHED_ANNOTATION], "shop/data", "{phase}");
    }
}
