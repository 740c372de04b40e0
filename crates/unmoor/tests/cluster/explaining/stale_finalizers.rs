//! Storage's own finalizers, where what they guard is long over.

use super::stage::*;

const PROVISIONER: &str = "external-provisioner.volume.kubernetes.io/finalizer";
const ATTACHER: &str = "external-attacher/disks-example-com";

async fn with_a_driver(ns: &'static str) -> Stage {
    let stage = Stage::alone(ns).await;
    stage.running("local-path-provisioner", &["rancher/local-path-provisioner:v0.0.32"]).await;
    stage
        .running(
            "disks-csi-controller",
            &["example.com/disks-csi:1", "example.com/csi-provisioner:v4", "example.com/csi-attacher:v4"],
        )
        .await;
    stage
}

async fn released(stage: &Stage, name: &str, policy: &str, more: Value, finalizer: &str) -> Value {
    let (claim, volume) = stage.disk(name, policy, more).await;
    stage.hold(&volume, finalizer, "sidecar").await;
    stage.remove(&claim).await;
    stage.phase(&volume, "Released").await;
    stage.left_with(&volume, &[finalizer]).await;
    volume
}

async fn assert_goes_by_last_resort(stage: &Stage, object: &Value, says: &[&str]) {
    let line =
        format!("why {}/{}", object["kind"].as_str().unwrap(), object["metadata"]["name"].as_str().unwrap());
    let answer = stage.says(&line).await;
    says.iter().for_each(|words| assert_says(&answer, words));
    assert!(!answer.contains("local-path") && !answer.contains("Next: wait"), "{answer}");
    stage.follow(&answer, "Last resort").await;
    stage.gone(object).await;
}

#[tokio::test]
async fn a_finalizer_that_guards_nothing_is_named_with_the_way_out() {
    let stage = with_a_driver("stale").await;
    let retained = released(&stage, "archive", "Retain", json!({}), PROVISIONER).await;
    let refusal = fails(stage.unmoor("restore pv/stale-archive").await, "Nothing erases its data");
    assert_says(refusal, "kubectl get pv/stale-archive -o yaml");
    assert_goes_by_last_resort(
        &stage,
        &retained,
        &["no provisioner is to erase", "if this lasts", "cannot be undone"],
    )
    .await;

    let restored = "provisioner.storage.kubernetes.io/volumesnapshot-as-source-protection";
    let snapshot =
        stage.create(held(object(SNAPSHOTS, "VolumeSnapshot", stage.ns, "base"), &[restored])).await;
    stage.delete(&snapshot).await;
    assert_goes_by_last_resort(
        &stage,
        &snapshot,
        &["no Pending claim is to be restored", "deployment/disks-csi-controller"],
    )
    .await;

    let failed = json!({"status": {"attached": true, "detachError": {"message": "no such volume"}}});
    let attached = stage.create(with(held(attachment("csi-1", &retained, "n1"), &[ATTACHER]), failed)).await;
    stage.delete(&attached).await;
    assert_goes_by_last_resort(&stage, &attached, &["its volume is gone", "Next: nothing will remove"]).await;

    for (name, finalizer, says) in [
        (
            "cloned",
            "provisioner.storage.kubernetes.io/cloning-protection",
            "no Pending claim is to be cloned",
        ),
        ("snapped", "snapshot.storage.kubernetes.io/pvc-as-source-protection", "no snapshot of the claim"),
        ("misplaced", "kubernetes.io/pv-protection", "removes it only from a PersistentVolume"),
    ] {
        let source = stage.create(held(claim(stage.ns, name, json!({})), &[finalizer])).await;
        stage.left_with(&source, &[finalizer]).await;
        assert_goes_by_last_resort(&stage, &source, &[says]).await;
    }
}

/// external-attacher#217
#[tokio::test]
async fn the_attacher_has_forgotten_an_in_tree_volume() {
    let stage = Stage::new("in-tree").await;
    let ebs = json!({"spec": {"csi": null, "awsElasticBlockStore": {"volumeID": "vol-1"}}});
    let volume = released(&stage, "data", "Retain", ebs, "external-attacher/ebs-csi-aws-com").await;
    assert_goes_by_last_resort(
        &stage,
        &volume,
        &["the volume has no attachment", "Its disk vol-1 then stays"],
    )
    .await;
}

/// external-provisioner#1277
#[tokio::test]
async fn the_provisioner_fails_for_good_on_a_disk_that_is_gone() {
    let stage = with_a_driver("failing").await;
    let volume = released(&stage, "data", "Delete", json!({}), PROVISIONER).await;
    stage.warn_of(&volume, "NotFound: no access point").await;
    assert_goes_by_last_resort(&stage, &volume, &["no access point", "erase the disk by hand"]).await;
}

/// external-provisioner#1217
#[tokio::test]
async fn the_provisioner_has_given_up_without_a_word() {
    let stage = with_a_driver("silent").await;
    let volume = released(&stage, "data", "Delete", json!({}), PROVISIONER).await;
    assert_goes_by_last_resort(
        &stage,
        &volume,
        &["deployment/disks-csi-controller", "erase the disk by hand"],
    )
    .await;
}

/// topolvm#310
#[tokio::test]
async fn a_finalizer_that_stands_twice_loses_only_its_second() {
    let stage = Stage::new("twice").await;
    let twice = ["topolvm.cybozu.com/pvc"; 2];
    let data = stage.create(held(claim(stage.ns, "data", json!({})), &twice)).await;
    stage.running("topolvm-controller", &["topolvm"]).await;
    stage.left_with(&data, &twice).await;
    let answer = stage.says("why pvc/data").await;
    assert_says(&answer, "has topolvm.cybozu.com/pvc twice");
    stage.follow(&answer, "Next").await;
    assert_eq!(stage.now(&data).await["metadata"]["finalizers"], json!(twice[..1]));
}

#[tokio::test]
async fn a_volume_that_is_being_deleted_goes_with_its_claim_and_its_disk_may_stay() {
    let stage = Stage::new("mistake").await;
    for (name, policy, finalizers, destroyed) in [
        ("retained", "Retain", &[][..], 0),
        ("leaked", "Delete", &[], 0),
        ("erased", "Delete", &[PROVISIONER], 1 << 30),
    ] {
        let (claim, volume) = stage.disk(name, policy, held(json!({}), finalizers)).await;
        stage.delete(&volume).await;
        let answer = stage.says(&format!("why pv/mistake-{name}")).await;
        ["cannot be undone", "Its pods go on working", "-o yaml"]
            .iter()
            .for_each(|words| assert_says(&answer, words));
        assert_eq!(answer.contains("erased"), destroyed > 0, "{answer}");
        assert!(!answer.contains("Last resort"), "{answer}");
        let plan = stage.json(&format!("plan pvc/{name}")).await;
        assert_eq!(names(&plan, "removes"), [name, &format!("mistake-{name}")]);
        assert_eq!(
            (&plan["destroyedBytes"], &plan["keptBytes"]),
            (&json!(destroyed), &json!((1 << 30) - destroyed))
        );
        if destroyed == 0 {
            assert_says(&plan["keeps"][0]["message"], &format!("(mistake-{name}) stays"));
            stage.remove(&claim).await;
            stage.gone(&volume).await;
        }
    }
}
