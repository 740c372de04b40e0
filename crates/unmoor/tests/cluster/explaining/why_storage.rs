use insta::assert_snapshot;

use super::stage::*;

#[tokio::test]
async fn a_namespace_leads_through_a_claim_and_a_pod_to_a_controller_that_is_scaled_to_zero() {
    let (stage, audit) = (Stage::new("shop").await, Stage::new("audit").await);
    audit.deployment("audit-operator", 0).await;
    stage.disk("pgdata-db-0", "Delete", json!({})).await;
    let ended = json!([{"type": "Ready", "status": "False", "lastTransitionTime": "2020-01-01T00:00:00Z"}]);
    let pod = stage
        .create(with(
            stage.pod_on("n1", "backup", &["pgdata-db-0"], "Succeeded"),
            json!({"status": {"conditions": ended}}),
        ))
        .await;
    stage.hold(&pod, "example.com/audit", "audit-operator").await;
    assert_snapshot!("namespace_not_deleted", stage.says("why namespace/shop").await);

    // Whether Kubernetes deletes the claim while a pod is left depends on its version.
    stage.delete(&claim("shop", "pgdata-db-0", json!({}))).await;
    stage.delete(&namespace("shop")).await;
    stage.until(&pod, |pod| pod["metadata"]["deletionTimestamp"].is_string()).await;
    stage.lose(&object("v1", "ServiceAccount", "shop", "default")).await;
    let answer = stage.says("why namespace/shop").await;
    assert_snapshot!("namespace", answer);
    assert_snapshot!("namespace_dot", stage.says("why ns shop -o dot").await);

    stage.follow(&answer, "Warning").await;
    assert!(!stage.says("why namespace/shop").await.contains("erased"));
    stage.follow(&answer, "Last resort").await;
    stage.gone(&pod).await;
}

#[tokio::test]
async fn a_claim_names_its_pods_in_every_phase() {
    let stage = Stage::new("pods").await;
    let (claim, _) = stage.disk("data", "Retain", json!({})).await;
    assert_snapshot!("claim_free", stage.says("why pvc/data").await);
    for (name, phase) in [("failed", "Failed"), ("running", "Running"), ("starting", "Pending")] {
        stage.create(stage.pod_on("n1", name, &["data"], phase)).await;
    }
    stage.create(pod(stage.ns, "unscheduled", &["data"])).await;
    assert_snapshot!("claim_not_deleted", stage.says("why pvc/data").await);
    stage.delete(&claim).await;
    let answer = stage.says("why pvc/data").await;
    assert_snapshot!("claim", answer);
    let json = stage.json("why pvc/data").await;
    assert_eq!((&json["state"], &json["complete"]), (&json!("Terminating"), &json!(true)));
    assert_eq!(
        json["tree"]["waitsFor"][0]["object"],
        json!({"apiVersion": "v1", "kind": "Pod", "namespace": "pods", "name": "failed"})
    );
    assert_eq!(json["tree"]["waitsFor"][0]["causes"][0]["reason"], "InUse");
    stage.follow(&answer, "Next").await;
    stage.gone(&pod(stage.ns, "failed", &[])).await;
}

#[tokio::test]
async fn a_claim_waits_for_a_snapshot_and_a_clone() {
    let stage = Stage::new("copies").await;
    let (source, _) = stage.disk("data", "Retain", json!({})).await;
    let snapshot = json!({"spec": {"source": {"persistentVolumeClaimName": "data"}}, "status": {"readyToUse": false, "error": {"message": "quota exceeded"}}});
    stage
        .create(with(object("snapshot.storage.k8s.io/v1", "VolumeSnapshot", stage.ns, "nightly"), snapshot))
        .await;
    let cloned = json!({"spec": {"dataSource": {"kind": "PersistentVolumeClaim", "name": "data"}}});
    stage.create(with(class_claim(stage.ns, "clone", "none", "1Gi"), cloned)).await;
    stage
        .hold(&source, "snapshot.storage.kubernetes.io/pvc-as-source-protection", "snapshot-controller")
        .await;
    stage.hold(&source, "provisioner.storage.kubernetes.io/cloning-protection", "csi-provisioner").await;
    stage.delete(&source).await;
    stage.until(&source, |found| !found.to_string().contains("\"kubernetes.io/pvc-protection")).await;
    let is_warned = || async {
        Ok(Some(stage.says("why pvc/data").await).filter(|answer| answer.contains("Warning Event")))
    };
    assert_snapshot!("snapshot_and_clone", eventually("the binder's Event", is_warned).await.unwrap());
}

#[tokio::test]
async fn a_pod_waits_for_its_grace_period_its_kubelet_or_its_node() {
    let stage = Stage::new("nodes").await;
    stage.node("well", "True").await;
    stage.node("unready", "Unknown").await;
    for (name, node, grace) in
        [("grace", "well", 3600), ("kubelet", "well", 1), ("unready", "unready", 1), ("gone", "gone", 1)]
    {
        let pod = with(
            stage.pod_on(node, name, &[], "Running"),
            json!({"spec": {"terminationGracePeriodSeconds": grace}}),
        );
        stage.delete(&stage.create(pod).await).await;
        let is_settled = || async {
            let answer = stage.says(&format!("why pod/{name}")).await;
            Ok((grace > 1 || answer.contains("is over")).then_some(answer))
        };
        assert_snapshot!(
            format!("pod_{name}"),
            eventually("the grace period to end", is_settled).await.unwrap()
        );
    }
}

#[tokio::test]
async fn a_volume_waits_for_its_claim_and_then_for_an_attachment_that_fails() {
    let stage = Stage::new("attached").await;
    let (claim, volume) = stage.disk("data", "Retain", json!({})).await;
    let attached = stage.create(attachment("va-data", &volume, "lost")).await;
    for held in [&volume, &attached] {
        stage.hold(held, "external-attacher/disks-example-com", "csi-attacher").await;
    }
    stage.delete(&volume).await;
    assert_snapshot!("volume_bound", stage.says("why pv/attached-data").await);
    stage.remove(&claim).await;
    stage.delete(&attached).await;
    stage
        .admin
        .set_status(&attached, json!({"attached": true, "detachError": {"message": "the disk is busy"}}))
        .await
        .unwrap();
    stage.until(&volume, |found| found["metadata"]["finalizers"].as_array().unwrap().len() == 1).await;
    assert_snapshot!("volume_attached", stage.says("why pv/attached-data").await);
}

#[tokio::test]
async fn a_released_volume_names_its_failure_or_its_missing_provisioner() {
    let stage = Stage::new("released").await;
    let (claim, volume) = stage.disk("missing", "Delete", json!({})).await;
    stage.remove(&claim).await;
    stage.phase(&volume, "Released").await;
    assert_snapshot!("provisioner_missing", stage.says("why pv/released-missing").await);

    let failing = json!({"metadata": {"annotations": {"pv.kubernetes.io/provisioned-by": "tape.vault.io"}}, "spec": {"csi": {"driver": "tape.vault.io"}}});
    let (claim, volume) = stage.disk("failing", "Delete", failing).await;
    stage.deployment("tape-provisioner", 1).await;
    stage.make_ready("tape-provisioner").await;
    stage.remove(&claim).await;
    stage.phase(&volume, "Released").await;
    let event = json!({"involvedObject": {"kind": "PersistentVolume", "name": "released-failing", "uid": uid(&volume)}, "type": "Warning", "reason": "VolumeFailedDelete", "message": "access denied"});
    stage.create(with(object("v1", "Event", "default", "released-failing"), event)).await;
    assert_snapshot!("provisioner_failing", stage.says("why pv/released-failing").await);

    let plugin = json!({"metadata": {"annotations": {"pv.kubernetes.io/provisioned-by": null}}, "spec": {"csi": null, "nfs": {"server": "nfs.invalid", "path": "/"}}});
    let (claim, volume) = stage.disk("static", "Delete", plugin).await;
    stage
        .patch(&volume, json!({"metadata": {"annotations": {"pv.kubernetes.io/provisioned-by": null}}}))
        .await;
    stage.remove(&claim).await;
    stage.phase(&volume, "Failed").await;
    assert_snapshot!("reclaim_failed", stage.says("why pv/released-static").await);
}
