//! When a volume leaves the trash for its provisioner, and what is said of that.

use unmoor_core::Plan;

use super::*;

fn policy_after_planning(mut cluster: TestCluster) -> Value {
    cluster.settle(&TRASH_PLANNER, "/disk");
    cluster.json(&kinds::VOLUME, "/disk")["spec"]["persistentVolumeReclaimPolicy"].clone()
}

#[test]
fn an_expired_volume_is_purged_only_if_it_is_seen_to_be_unused() {
    assert_eq!(policy_after_planning(expired()), "Delete");
    let attachment = json!({"metadata": {"name": "a"}, "spec": {"source": {"persistentVolumeName": "disk"}}});
    let naming = json!({"metadata": {"namespace": "shop", "name": "data", "uid": "new"}, "spec": {"volumeName": "disk"}});
    for (kind, user) in [(&kinds::ATTACHMENT, attachment), (&kinds::CLAIM, naming)] {
        let (mut used, mut blind) = (expired(), expired());
        used.put(kind, user);
        blind.forbidden = Some((*kind).clone());
        assert_eq!([used, blind].map(policy_after_planning), ["Retain", "Retain"], "{}", kind.name());
    }
}

fn with_mark(mut cluster: TestCluster, id: &str, changes: Value) -> TestCluster {
    let mut mark = mark_in(cluster.json(&kinds::VOLUME, id));
    changes.as_object().unwrap().iter().for_each(|(field, value)| mark[field] = value.clone());
    cluster.patch(
        &kinds::VOLUME,
        id,
        json!({"metadata": {"annotations": {TRASH_ANNOTATION: mark.to_string()}}}),
    );
    cluster
}

/// It expires at half past twelve.
fn waiting() -> TestCluster {
    with_mark(expired(), "/disk", json!({"deletedAt": "2027-01-05T11:30:00Z"}))
}

fn in_class(mut cluster: TestCluster, annotations: Value) -> TestCluster {
    cluster.patch(&kinds::CLASS, "/safe", json!({"metadata": {"annotations": annotations}}));
    cluster.patch(
        &kinds::VOLUME,
        "/disk",
        json!({"spec": {"storageClassName": "safe", "capacity": {"storage": "2Gi"}}}),
    );
    cluster
}

/// The volume `twin` is like `disk`, with the same handle and another claim.
fn with_twin(changes: Value) -> TestCluster {
    let mut cluster = expired();
    cluster.patch(&kinds::VOLUME, "/disk", json!({"spec": {"csi": {"driver": "d", "volumeHandle": "a"}}}));
    let twin =
        cluster.json(&kinds::VOLUME, "/disk").to_string().replace("disk", "twin").replace("\"data", "\"logs");
    cluster.put(&kinds::VOLUME, serde_json::from_str(&twin).unwrap());
    cluster.patch(&kinds::VOLUME, "/twin", changes);
    cluster
}

fn attached(mut cluster: TestCluster, volume: &str) -> TestCluster {
    cluster.patch(&kinds::ATTACHMENT, "/a", json!({"spec": {"source": {"persistentVolumeName": volume}}}));
    cluster
}

fn plan(cluster: &TestCluster) -> Plan {
    (TRASH_PLANNER.plan)(&SubjectId::Named("/disk".into()), &cluster.view(), &())
}

/// What is in the way, which is empty if it is purged.
fn obstacle(purge: Purge, cluster: &TestCluster) -> String {
    let answer = purge.of(&cluster.object(&kinds::VOLUME, "/disk"), &|_| Ok(false), &cluster.view());
    answer.map_or("unknown".to_owned(), |answer| answer.err().unwrap_or_default())
}

#[test]
fn a_volume_waits_out_its_time_unless_its_namespace_is_over_the_limit() {
    let half_past = "2027-01-05T12:30:00Z".parse().ok();
    assert_eq!((plan(&waiting()).actions, plan(&waiting()).wake_at), (vec![], half_past));
    for (limit, policy) in [("2Gi", "Retain"), ("1Gi", "Delete")] {
        let cluster = with_mark(expired(), "/disk", json!({"deleteAfter": "100000h"}));
        assert_eq!(
            policy_after_planning(in_class(cluster, json!({"unmoor.dev/trash-limit": limit}))),
            policy
        );
    }
}

#[test]
fn only_a_longer_time_on_its_class_changes_the_mark() {
    for (given, stored) in [("2h", "2h"), ("60m", "1h"), ("1m", "1h")] {
        let mut cluster = in_class(waiting(), json!({"unmoor.dev/delete-after": given}));
        cluster.settle(&TRASH_PLANNER, "/disk");
        assert_eq!(mark_in(cluster.json(&kinds::VOLUME, "/disk"))["deleteAfter"], stored);
    }
}

#[test]
fn a_volume_that_never_expires_stays_and_says_why() {
    let mut cluster = with_mark(expired(), "/disk", json!({"noExpiry": "it was kept"}));
    cluster.settle(&TRASH_PLANNER, "/disk");
    assert_eq!(
        cluster.json(&kinds::VOLUME, "/disk")["metadata"]["annotations"]["unmoor.dev/waiting-for"],
        "it was kept"
    );
    assert_eq!(policy_after_planning(cluster), "Retain");
}

#[test]
fn storage_that_two_volumes_share_is_erased_only_once_both_are_given_up_and_unused() {
    let plain = |policy: &str, phase: &str| {
        let spec = json!({"persistentVolumeReclaimPolicy": policy});
        with_twin(json!({"metadata": {"annotations": null}, "spec": spec, "status": {"phase": phase}}))
    };
    let staying = [
        with_mark(with_twin(json!({})), "/twin", json!({"deletedAt": NOON})),
        with_mark(with_twin(json!({})), "/twin", json!({"noExpiry": "it was kept"})),
        attached(with_twin(json!({})), "twin"),
        plain("Retain", "Released"),
        plain("Delete", "Bound"),
        attached(plain("Delete", "Released"), "twin"),
    ];
    assert_eq!(staying.map(policy_after_planning), ["Retain"; 6]);
    assert_eq!([with_twin(json!({})), plain("Delete", "Released")].map(policy_after_planning), ["Delete"; 2]);
}

#[test]
fn only_a_released_retain_volume_is_purged_and_a_kept_one_only_by_name() {
    let changed = |patch: Value| {
        let (mut cluster, annotations) = (expired(), json!({"pv.kubernetes.io/provisioned-by": "d"}));
        cluster.patch(&kinds::VOLUME, "/disk", json!({"metadata": {"annotations": annotations}}));
        cluster.patch(&kinds::VOLUME, "/disk", patch);
        cluster
    };
    for patch in [
        json!({"status": {"phase": "Bound"}}),
        json!({"spec": {"persistentVolumeReclaimPolicy": "Delete"}}),
        json!({"metadata": {"deletionTimestamp": NOON, "finalizers": ["a"]}}),
    ] {
        assert!(obstacle(Purge::ByName, &changed(patch)).starts_with("it is not a Released volume"));
    }
    let mut kept = changed(json!({"metadata": {"annotations": {"unmoor.dev/keep": "true"}}}));
    let [by_name, by_hand, expiry] =
        [Purge::ByName, Purge::ByHand, Purge::Expiry].map(|it| obstacle(it, &kept));
    assert!(by_name.is_empty() && expiry.contains("keep"), "{by_name} {expiry}");
    assert_eq!(by_hand, format!("{expiry}. To erase it all the same, name it: unmoor trash purge pv/disk"));
    kept.patch(&kinds::CLAIM, "lab/restored", json!({"spec": {"volumeName": "disk"}}));
    assert!(obstacle(Purge::ByName, &kept).contains("lab/restored names it"));
}

#[test]
fn a_copy_from_a_backup_is_purged_only_if_kubernetes_would_have_erased_it() {
    for on_purpose in [false, true] {
        let mut cluster = with_mark(expired(), "/disk", json!({"onPurpose": on_purpose}));
        cluster.patch(
            &kinds::VOLUME,
            "/disk",
            json!({"metadata": {"labels": {"velero.io/restore-name": "drill"}}}),
        );
        assert_eq!(obstacle(Purge::Expiry, &cluster).contains("a copy from a backup"), on_purpose);
    }
}

#[test]
fn a_user_is_an_obstacle_and_a_failed_lookup_is_no_answer() {
    let mut cluster = attached(expired(), "disk");
    assert!(obstacle(Purge::ByHand, &cluster).contains("attaches volume disk"));
    cluster = expired();
    cluster.forbidden = Some(kinds::ATTACHMENT.clone());
    assert_eq!(obstacle(Purge::ByHand, &cluster), "unknown");
}

#[test]
fn only_the_claims_own_namespace_is_told_until_when_its_data_stays() {
    for (metadata, is_told) in [
        (json!({}), true),
        (json!({"uid": "successor"}), false),
        (json!({"deletionTimestamp": NOON, "finalizers": ["a"]}), false),
    ] {
        let mut cluster = with_mark(expired(), "/disk", json!({"deletedAt": null, "namespaceUID": "shop"}));
        cluster.patch(&kinds::NAMESPACE, "/shop", json!({"metadata": metadata}));
        let events = plan(&cluster).actions[0].events().to_vec();
        assert_eq!(events.iter().any(|event| event["metadata"]["namespace"] == "shop"), is_told);
        assert!(events.iter().all(|event| event.to_string().contains("until 2027-01-05T13:00:00Z")));
    }
}

#[test]
fn a_retain_that_another_manager_has_set_outlasts_that_manager() {
    for (manager, policy) in [("kubectl", "Retain"), ("unmoor", "Delete")] {
        let (mut cluster, fields) = (waiting(), json!({"f:spec": {"f:persistentVolumeReclaimPolicy": {}}}));
        cluster.patch(
            &kinds::VOLUME,
            "/disk",
            json!({"metadata": {"managedFields": [{"manager": manager, "fieldsV1": fields}]}}),
        );
        cluster.settle(&TRASH_PLANNER, "/disk");
        cluster.patch(&kinds::VOLUME, "/disk", json!({"metadata": {"managedFields": null}}));
        cluster.inputs.now += jiff::SignedDuration::from_hours(1);
        assert_eq!(policy_after_planning(cluster), policy);
    }
}

#[test]
fn a_new_claim_of_the_same_name_does_not_hold_it() {
    let mut cluster = expired();
    cluster.patch(
        &kinds::CLAIM,
        "shop/data",
        json!({"metadata": {"uid": "new"}, "spec": {"volumeName": "other"}}),
    );
    assert_eq!(policy_after_planning(cluster), "Delete");
}
