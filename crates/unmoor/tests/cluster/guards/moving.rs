//! `unmoor move`

use super::bin::*;

#[tokio::test]
async fn a_claim_moves_in_any_class_with_its_safeguards_and_its_own_reclaim_policy() {
    for (time, policy, keep) in
        [(Some("1h"), "Delete", Some("for the audit")), (None, "Delete", None), (None, "Retain", None)]
    {
        let (bin, other) = (Bin::new(time).await, Bin::new(None).await);
        let disk = bin.disk("data", "data", policy).await;
        bin.patch(&disk.claim, annotated(annotating("keep", keep), "helm.sh/resource-policy", "keep")).await;
        let moving = format!("move pvc/data --to {}/archive", other.name);
        succeeds(bin.unmoor(&format!("{moving} --dry-run")).await);
        assert_eq!(other.admin.list(&claim(&other.name, "", json!({})), "").await.unwrap(), [Value::Null; 0]);
        assert_says(succeeds(bin.unmoor(&moving).await), "is now");
        succeeds(bin.unmoor(&moving).await);
        let moved = bin.now(&claim(&other.name, "archive", json!({}))).await;
        assert_eq!((&moved["spec"], &moved["status"]["phase"]), (&disk.claim["spec"], &json!("Bound")));
        assert_eq!((annotation(&moved, "keep"), &moved["metadata"]["labels"]), (keep, &Value::Null));
        assert_eq!(reclaim_policy(&bin.unmarked(&disk.volume, "trash").await), policy);
        assert_eq!(moved["metadata"]["annotations"]["helm.sh/resource-policy"], "keep");
        assert_eq!(bin.admin.get(&disk.claim).await.unwrap(), None);
        assert!(disk.data.exists());
    }
}

#[tokio::test]
async fn a_move_that_is_refused_changes_nothing() {
    let (bin, full) = (Bin::new(None).await, Bin::new(None).await);
    let (ns, disk) = (&bin.name, bin.disk("data", "data", "Delete").await);
    bin.disk("taken", "taken", "Delete").await;
    let hard = json!({"spec": {"hard": {"requests.storage": "1Mi"}}});
    let quota = bin.create(with(object("v1", "ResourceQuota", &full.name, "quota"), hard)).await;
    bin.admin
        .set_status(&quota, json!({"hard": quota["spec"]["hard"], "used": {"requests.storage": "0"}}))
        .await
        .unwrap();
    let before = (bin.now(&disk.claim).await, bin.now(&disk.volume).await);
    for (line, says) in [
        (format!("pvc/data --to {}/data", full.name), "exceeded quota"),
        (format!("pvc/data --to {ns}/taken"), "exists; give another name"),
        (format!("pvc/data --to {ns}/data"), "exists; give another name"),
        (format!("pvc/data --to {ns}-typo/data"), "there is no namespace"),
        (format!("pvc/typo --to {ns}/new"), "there is no claim"),
        (format!("pod/data --to {ns}/new"), "only a claim"),
    ] {
        fails(bin.unmoor(&format!("move {line}")).await, says);
    }
    for user in ["web", "worker"] {
        bin.create(pod(ns, user, &["data"])).await;
    }
    assert_says(
        fails(bin.unmoor(&format!("move pvc/data --to {ns}/new")).await, &format!("Pod {ns}/web")),
        "worker",
    );
    assert_eq!((bin.now(&disk.claim).await, bin.now(&disk.volume).await), before);
    assert_eq!(bin.admin.list(&disk.claim, "").await.unwrap().len(), 2);

    let gone = bin.disk("gone", "gone", "Delete").await;
    bin.patch(&gone.claim, annotating("delete-after", Some("1h"))).await;
    bin.cover(&gone.claim, true).await;
    bin.throw_away(&gone).await;
    let before = bin.now(&gone.volume).await;
    fails(bin.unmoor(&format!("restore pvc/gone --to {}/data", full.name)).await, "exceeded quota");
    assert_eq!(bin.now(&gone.volume).await, before);
}
