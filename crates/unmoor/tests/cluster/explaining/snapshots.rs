//! Snapshots and their contents, in `why` and in `plan`. No snapshot controller runs.

use super::stage::*;

const AS_SOURCE: &str = "snapshot.storage.kubernetes.io/volumesnapshot-as-source-protection";
const BOUND: &str = "snapshot.storage.kubernetes.io/volumesnapshot-bound-protection";
const CONTENT: &str = "snapshot.storage.kubernetes.io/volumesnapshotcontent-bound-protection";
const DELETED: &str = "snapshot.storage.kubernetes.io/volumesnapshot-being-deleted";

/// A snapshot of 100 GiB, and its content, which is called `<namespace>-<name>`.
async fn pair(stage: &Stage, name: &str, policy: &str, finalizers: &[&str]) -> (Value, Value) {
    let content_name = format!("{}-{name}", stage.ns);
    let status = json!({"status": {"readyToUse": true, "boundVolumeSnapshotContentName": content_name}});
    let snapshot = stage
        .create(with(held(object(SNAPSHOTS, "VolumeSnapshot", stage.ns, name), finalizers), status))
        .await;
    let content = json!({
        "spec": {"driver": "disks.example.com", "deletionPolicy": policy, "volumeSnapshotRef": {"namespace": stage.ns, "name": name, "uid": uid(&snapshot)}},
        "status": {"restoreSize": 100u64 << 30, "snapshotHandle": "snap-1"},
    });
    (
        snapshot,
        stage
            .create(with(
                held(object(SNAPSHOTS, "VolumeSnapshotContent", "", &content_name), &[CONTENT]),
                content,
            ))
            .await,
    )
}

#[tokio::test]
async fn a_plan_counts_snapshots_by_their_deletion_policy() {
    let stage = Stage::new("counted").await;
    let (_, erased) = pair(&stage, "erased", "Delete", &[BOUND]).await;
    pair(&stage, "kept", "Retain", &[]).await;
    let plan = stage.json("plan ns/counted").await;
    assert_eq!([&plan["destroyedBytes"], &plan["keptBytes"]], [100u64 << 30; 2]);
    assert_eq!((names(&plan, "keeps"), &plan["complete"]), (vec!["counted-kept"], &json!(true)));
    assert_eq!(names(&stage.json("plan volumesnapshotcontent/counted-erased").await, "waits"), ["erased"]);

    stage.admin.set_status(&erased, json!({"restoreSize": null})).await.unwrap();
    assert_says(stage.says("plan volumesnapshot/erased").await, "Storage destroyed: at least 0 B");
}

#[tokio::test]
async fn a_member_of_a_group_goes_only_with_its_group() {
    let stage = Stage::new("grouped").await;
    let group = stage.create(object(GROUP_SNAPSHOTS, "VolumeGroupSnapshot", stage.ns, "all")).await;
    let (member, _) =
        pair(&stage, "one", "Delete", &["snapshot.storage.kubernetes.io/volumesnapshot-in-group-protection"])
            .await;
    stage.admin.set_status(&member, json!({"volumeGroupSnapshotName": "all"})).await.unwrap();
    assert_eq!(stage.json("plan volumegroupsnapshot/all").await["destroyedBytes"], 100u64 << 30);
    stage.delete(&member).await;
    assert_says(
        stage.says("why volumesnapshot/one").await,
        "volumegroupsnapshot/all  has the snapshot as a member",
    );
    stage.remove(&group).await;
    stage.follow(&stage.says("why volumesnapshot/one").await, "Last resort").await;
    stage.gone(&member).await;
}

#[tokio::test]
async fn a_snapshot_names_the_claim_that_is_to_be_restored_from_it_and_why_that_is_pending() {
    let stage = Stage::new("seeded").await;
    let (seed, _) = pair(&stage, "seed", "Retain", &[AS_SOURCE]).await;
    let source = json!({"spec": {"dataSource": {"apiGroup": "snapshot.storage.k8s.io", "kind": "VolumeSnapshot", "name": "seed"}}});
    stage.create(with(class_claim(stage.ns, "clone", "late", "1Gi"), source)).await;
    stage.delete(&seed).await;
    stage.warn_of(&seed, "Snapshot is being used to restore a PVC").await;
    let answer = stage.says("why volumesnapshot/seed").await;
    for words in [
        "persistentvolumeclaim/clone  is to be restored",
        "the class late, which does not exist",
        "being used to restore a PVC",
    ] {
        assert_says(&answer, words);
    }
    assert!(!answer.contains("Last resort"), "{answer}");
    stage.follow(&answer, "Next").await;
    stage.follow(&stage.says("why volumesnapshot/seed").await, "Last resort").await;
    stage.gone(&seed).await;
}

/// external-snapshotter#292
#[tokio::test]
async fn a_snapshot_whose_content_became_retained_is_held_for_nothing() {
    let stage = Stage::new("turned").await;
    let (snapshot, content) = pair(&stage, "daily", "Retain", &[BOUND]).await;
    stage.delete(&snapshot).await;
    let answer = stage.says("why volumesnapshot/daily").await;
    assert_says(&answer, "it has no content that is to be erased");
    stage.follow(&answer, "Last resort").await;
    stage.gone(&snapshot).await;
    assert_eq!(stage.now(&content).await, content);
}

/// external-snapshotter#336
#[tokio::test]
async fn a_content_whose_snapshot_went_without_marking_it_needs_the_mark() {
    let stage = Stage::new("unmarked").await;
    let (snapshot, content) = pair(&stage, "daily", "Retain", &[]).await;
    stage.delete(&content).await;
    let line = "why volumesnapshotcontent/unmarked-daily";
    assert_says(
        stage.says(line).await,
        "volumesnapshot/daily in namespace unmarked  is bound to the content",
    );
    stage.remove(&snapshot).await;
    stage.follow(&stage.says(line).await, "Next").await;
    assert_eq!(stage.now(&content).await["metadata"]["annotations"][DELETED], "yes");
    stage.follow(&stage.says(line).await, "Last resort").await;
    stage.gone(&content).await;
}

/// external-snapshotter#1112
#[tokio::test]
async fn a_snapshot_leads_to_its_content_and_that_to_its_driver() {
    let stage = Stage::alone("driverless").await;
    let (snapshot, content) = pair(&stage, "daily", "Delete", &[BOUND]).await;
    stage.delete(&snapshot).await;
    stage.delete(&stage.patch(&content, annotated(json!({}), DELETED, "yes")).await).await;
    let answer = stage.says("why volumesnapshot/daily").await;
    for words in [
        "the driver disks.example.com is not running",
        "is erased (100.0 GiB)",
        "The snapshot snap-1 then stays",
    ] {
        assert_says(&answer, words);
    }
    stage.follow(&answer, "Last resort").await;
    stage.gone(&content).await;
    stage.follow(&stage.says("why volumesnapshot/daily").await, "Last resort").await;
    stage.gone(&snapshot).await;
}

/// external-snapshotter#349
#[tokio::test]
async fn a_snapshot_that_came_after_its_claims_delete_is_not_waited_for() {
    let stage = Stage::new("belated").await;
    let finalizer = "snapshot.storage.kubernetes.io/pvc-as-source-protection";
    let data = stage.create(held(claim(stage.ns, "data", json!({})), &[finalizer])).await;
    stage.left_with(&data, &[finalizer]).await;
    let source = json!({"spec": {"source": {"persistentVolumeClaimName": "data"}}});
    let snapshot = stage.create(with(object(SNAPSHOTS, "VolumeSnapshot", stage.ns, "late"), source)).await;
    stage.warn_of(&snapshot, "cannot add finalizer on claim").await;
    let answer = stage.says("why pvc/data").await;
    assert_says(&answer, "cannot add finalizer on claim");
    stage.follow(&answer, "Next").await;
    stage.follow(&stage.says("why pvc/data").await, "Last resort").await;
    stage.gone(&data).await;
}

#[tokio::test]
async fn a_copy_of_a_content_is_removed_without_erasing_the_snapshot_that_it_shares() {
    let stage = Stage::alone("copied").await;
    pair(&stage, "live", "Delete", &[]).await;
    let (gone, copy) = pair(&stage, "copy", "Delete", &[]).await;
    stage.remove(&gone).await;
    assert_says(
        &stage.json("plan volumesnapshotcontent/copied-copy").await["warnings"],
        "copied-live names the same snapshot",
    );
    stage.delete(&copy).await;
    stage.follow(&stage.says("why volumesnapshotcontent/copied-copy").await, "Next").await;
    let marked = stage.now(&copy).await;
    assert_eq!(
        (marked["metadata"]["annotations"][DELETED].as_str(), &marked["spec"]["deletionPolicy"]),
        (Some("yes"), &json!("Retain"))
    );
}
