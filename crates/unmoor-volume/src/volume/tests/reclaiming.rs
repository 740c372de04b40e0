//! The deletes that nobody asks for by name.

use unmoor_api::names::{OWNER_UID_LABEL, PUBLISHED_ANNOTATION};

use super::*;

/// `disk` was made for the claim `shop/data`.
fn provisioned(annotations: Value) -> TestCluster {
    let (mut cluster, claim) = (prepared(), json!({"namespace": "shop", "name": "data", "uid": "data"}));
    cluster.patch(
        &LOCAL_VOLUME,
        "/disk",
        json!({"metadata": {"annotations": annotations}, "spec": {"claimRef": claim}}),
    );
    cluster
}

fn is_deleted(cluster: &TestCluster, published: Option<&unmoor_core::Object>) -> bool {
    let object = cluster.object(&LOCAL_VOLUME, "/disk");
    let next = reclaim::end_of_provisioned(&Volume::of(&object).unwrap(), published, &cluster.view());
    next.unwrap().is_some_and(|action| action.is_delete())
}

fn released(policy: &str) -> Value {
    let mut volume = bound_volume("disk");
    (volume["spec"]["persistentVolumeReclaimPolicy"], volume["status"]["phase"]) =
        (policy.into(), "Released".into());
    volume
}

#[test]
fn a_volume_with_no_persistent_volume_goes_only_if_no_claim_has_had_it_or_waits_for_it() {
    let claim = |uid: &str, node: &str, volume: Option<&str>| {
        let annotations = json!({
            "volume.kubernetes.io/storage-provisioner": "local.unmoor.dev", "volume.kubernetes.io/selected-node": node,
        });
        Some(json!({"metadata": {"uid": uid, "annotations": annotations}, "spec": {"volumeName": volume}}))
    };
    for (annotations, claim, goes) in [
        (json!({}), None, true),
        (json!({PUBLISHED_ANNOTATION: "disk"}), None, false),
        (json!({DATA_ANNOTATION: "earlier"}), None, false),
        (json!({}), claim("data", "a", None), false),
        (json!({}), claim("successor", "a", None), true),
        (json!({}), claim("data", "b", None), true),
        (json!({DATA_ANNOTATION: "disk"}), claim("data", "b", None), false),
        (json!({}), claim("data", "a", Some("disk")), false),
        (json!({}), claim("data", "a", Some("other")), true),
    ] {
        let mut cluster = provisioned(annotations.clone());
        claim.iter().for_each(|claim| cluster.patch(&kinds::CLAIM, "shop/data", claim.clone()));
        assert_eq!(is_deleted(&cluster, None), goes, "{annotations} {claim:?}");
    }
}

#[test]
fn only_a_release_of_this_very_volume_under_delete_is_consent() {
    let labelled = |owner: &str| json!({"metadata": {"labels": {OWNER_UID_LABEL: owner}}});
    for (data, policy, patch, goes) in [
        ("disk", "Delete", json!({}), true),
        ("disk", "Retain", json!({}), false),
        ("disk", "Delete", json!({"status": {"phase": "Available"}}), false),
        ("earlier", "Delete", labelled("earlier"), false),
        ("earlier", "Delete", labelled("disk"), true),
    ] {
        let mut cluster = provisioned(json!({DATA_ANNOTATION: data}));
        cluster.put(&kinds::VOLUME, released(policy));
        cluster.patch(&kinds::VOLUME, "/disk", patch.clone());
        assert_eq!(
            is_deleted(&cluster, Some(&cluster.object(&kinds::VOLUME, "/disk"))),
            goes,
            "{data} {policy} {patch}"
        );
    }
}

#[test]
fn a_persistent_volume_that_leads_nowhere_goes_only_if_it_is_ours_and_spent() {
    for (policy, patch, goes) in [
        ("Delete", json!({}), true),
        ("Retain", json!({}), false),
        ("Delete", json!({"metadata": {"finalizers": null}}), false),
        ("Delete", json!({"spec": {"local": null}}), false),
    ] {
        let mut cluster = prepared();
        cluster.put(&kinds::VOLUME, released(policy));
        cluster.patch(&kinds::VOLUME, "/disk", json!({"metadata": {"finalizers": [VOLUME_FINALIZER]}}));
        cluster.patch(&kinds::VOLUME, "/disk", patch.clone());
        let next = reclaim::stray(&cluster.object(&kinds::VOLUME, "/disk"), &cluster.view());
        assert_eq!(next.is_some(), goes, "{policy} {patch}");
    }
}
