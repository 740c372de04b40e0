//! What a deleted LocalVolume waits for, and what an abandoned one does not.

use unmoor_api::names::{ABANDONED_ANNOTATION, TRASH_ANNOTATION};

use super::*;

fn blockers(cluster: &mut TestCluster) -> Vec<String> {
    cluster.settle(&VOLUME_PLANNER, "/disk");
    let all = cluster.json(&LOCAL_VOLUME, "/disk")["status"]["blockers"].as_array().into_iter().flatten();
    all.map(|it| format!("{} {}", it["reason"].as_str().unwrap(), it["kind"].as_str().unwrap())).collect()
}

fn deleted_after_its_claim() -> TestCluster {
    let mut cluster = deleted_under_a_claim("disk");
    cluster.delete(&kinds::CLAIM, "shop/data");
    cluster
}

/// `policy` is the one that the volume had before the trash marked it.
fn marked(policy: &str, is_reserved: bool) -> Value {
    let reservation = is_reserved
        .then(|| json!({"claim": "shop/data", "namespaceUID": "shop", "since": "2027-01-05T12:00:00Z"}));
    let mark = json!({"volumeUID": "disk", "reclaimPolicy": policy, "claim": {"uid": "data"}, "reservation": reservation});
    let metadata = json!({"annotations": {TRASH_ANNOTATION: mark.to_string()}});
    json!({"metadata": metadata, "spec": {"persistentVolumeReclaimPolicy": "Retain"}})
}

fn mounted() -> Value {
    json!({"spec": {"mounts": [{"id": "job", "name": "scratch", "userID": 1000, "groupID": 1000}]}})
}

fn held() -> Value {
    json!({"metadata": {"finalizers": ["kubernetes.io/pv-protection"]}})
}

#[test]
fn a_claim_is_named_once_and_then_its_pods() {
    let mut cluster = deleted_under_a_claim("disk");
    cluster.patch(
        &kinds::POD,
        "shop/db",
        json!({"spec": {"volumes": [{"persistentVolumeClaim": {"claimName": "data"}}]}}),
    );
    assert_eq!(blockers(&mut cluster), ["InUse PersistentVolumeClaim", "InUse Pod"]);
}

#[test]
fn no_order_is_given_while_the_trash_a_restore_a_finalizer_or_a_mount_has_the_data() {
    for (kind, patch, expected) in [
        (&kinds::VOLUME, marked("Delete", false), "InTrash PersistentVolume"),
        (&kinds::VOLUME, marked("Retain", true), "InTrash PersistentVolume"),
        (&kinds::VOLUME, held(), "Terminating PersistentVolume"),
        (&LOCAL_VOLUME, mounted(), "InUse LocalVolume"),
    ] {
        let mut cluster = deleted_after_its_claim();
        cluster.patch(kind, "/disk", patch);
        assert_eq!((&*blockers(&mut cluster)[0], order(&cluster)), (expected, &Value::Null));
        assert!(!expected.starts_with("InTrash") || !cluster.object(&kinds::VOLUME, "/disk").terminating);
    }
}

#[test]
fn no_expiry_is_promised_that_will_not_come() {
    for (no_expiry, expected) in
        [(None, "until it expires or is purged"), (Some("kept"), "until it is purged")]
    {
        let mark = json!({"volumeUID": "disk", "reclaimPolicy": "Delete", "claim": {"uid": "data"}, "noExpiry": no_expiry});
        let (mut cluster, mut patch) = (deleted_after_its_claim(), marked("Delete", false));
        patch["metadata"]["annotations"][TRASH_ANNOTATION] = json!(mark.to_string());
        cluster.patch(&kinds::VOLUME, "/disk", patch);
        cluster.settle(&VOLUME_PLANNER, "/disk");
        let message = cluster.json(&LOCAL_VOLUME, "/disk")["status"]["blockers"][0]["message"].to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_volume_that_no_agent_holds_goes_without_an_order() {
    let mut cluster = deleted_after_its_claim();
    cluster.patch(&LOCAL_VOLUME, "/disk", json!({"metadata": {"finalizers": [VOLUME_FINALIZER]}}));
    cluster.settle(&VOLUME_PLANNER, "/disk");
    assert_eq!(cluster.json(&LOCAL_VOLUME, "/disk"), &Value::Null);
}

#[test]
fn a_retained_volume_does_not_wait_for_the_claim_of_a_copy() {
    let mut cluster = deleted_under_a_claim("copy");
    cluster.patch(&LOCAL_VOLUME, "/disk", json!({"spec": {"reclaimPolicy": "Retain"}}));
    cluster.settle(&VOLUME_PLANNER, "/disk");
    assert_eq!(order(&cluster), "keep:disk");
}

#[test]
fn an_abandoned_volume_waits_for_nothing_and_is_listed_on_its_node_if_it_can_be() {
    for has_definition in [true, false] {
        let mut cluster = deleted_under_a_claim("disk");
        cluster.patch(&kinds::VOLUME, "/disk", held());
        cluster.patch(&LOCAL_VOLUME, "/disk", mounted());
        cluster.patch(
            &LOCAL_VOLUME,
            "/disk",
            json!({"metadata": {"annotations": {ABANDONED_ANNOTATION: "disk"}}}),
        );
        (!has_definition).then(|| cluster.delete(&kinds::DEFINITION, "/storagenodes.unmoor.dev"));
        cluster.settle(&VOLUME_PLANNER, "/disk");
        assert!(
            cluster.json(&LOCAL_VOLUME, "/disk").is_null()
                && cluster.object(&kinds::VOLUME, "/disk").terminating
        );
        assert_eq!(
            cluster.json(&STORAGE_NODE, "/a")["spec"]["abandoned"][0]["uuid"] == "disk",
            has_definition
        );
    }
}

#[test]
fn a_persistent_volume_that_is_deleted_is_not_in_the_trash() {
    let mut cluster = deleted_after_its_claim();
    cluster.patch(&kinds::VOLUME, "/disk", marked("Delete", false));
    cluster.delete(&kinds::VOLUME, "/disk");
    cluster.settle(&VOLUME_PLANNER, "/disk");
    assert!(order(&cluster).is_string());
}

#[test]
fn an_abandoned_volume_leaves_a_reserved_persistent_volume_only_to_the_trash() {
    for (policy, stays) in [("Delete", true), ("Retain", false)] {
        let mut cluster = deleted_after_its_claim();
        cluster.patch(&kinds::VOLUME, "/disk", marked(policy, true));
        cluster.patch(
            &LOCAL_VOLUME,
            "/disk",
            json!({"metadata": {"annotations": {ABANDONED_ANNOTATION: "disk"}}}),
        );
        cluster.settle(&VOLUME_PLANNER, "/disk");
        assert!(cluster.json(&LOCAL_VOLUME, "/disk").is_null());
        assert_eq!(!cluster.json(&kinds::VOLUME, "/disk").is_null(), stays);
    }
}
