//! `unmoor trash put`

use super::bin::*;

#[tokio::test]
async fn the_command_that_orphans_prints_sends_the_sure_claims_to_the_trash_of_any_class() {
    let bin = Bin::new(None).await;
    let ns = &bin.name;
    // A claim that Helm seems to manage is not sure.
    let plain = json!({"metadata": {"labels": null, "annotations": {"meta.helm.sh/release-name": null}}});
    let mut disks = Vec::new();
    for (claim, policy) in
        [("a", "Delete"), ("b", "Delete"), ("retained", "Retain"), ("used", "Delete"), ("kept", "Delete")]
    {
        disks.push(bin.provisioned(claim, policy).await);
        bin.patch(&disks.last().unwrap().claim, plain.clone()).await;
    }
    bin.create(pod(ns, "web", &["used"])).await;
    bin.patch(&disks[4].claim, annotating("keep", Some("true"))).await;
    let put = format!("trash put pvc/a pvc/b --for 7d -n {ns}");
    assert_says(succeeds(bin.unmoor("orphans").await), &format!("unmoor {put}\n"));

    fails(bin.cluster.unmoor(&put).await, "pass --yes");
    for _ in 0..2 {
        succeeds(bin.cluster.unmoor(&format!("{put} --yes")).await);
        assert_eq!(bin.listed().await, ["a InTrash", "b InTrash"]);
    }
    bin.told(&disks[0].claim, "InTrash").await;
    assert_says(succeeds(bin.unmoor("trash").await), "6d23h");
    fails(bin.unmoor(&format!("restore namespace/{ns} --yes")).await, "left out");
    succeeds(bin.unmoor("restore pvc/a").await);
    bin.assert_back(&disks[0]).await;
    bin.cover(&bin.successor(&disks[0]).await, false).await;

    succeeds(bin.unmoor("trash put pvc/a --for 500ms --yes").await);
    assert_says(&bin.cluster.erasures(name(&disks[0].volume)).await[0], r#"cause="expiry""#);
}

#[tokio::test]
async fn one_claim_that_is_refused_keeps_all_where_they_are() {
    let bin = Bin::new(None).await;
    let fine = bin.provisioned("fine", "Delete").await;
    for claim in ["used", "copy", "kept", "protected"] {
        bin.provisioned(claim, "Delete").await;
    }
    let retained = bin.provisioned("retained", "Retain").await;
    bin.disk("by-hand", "by-hand", "Delete").await;
    bin.create(pod(&bin.name, "web", &["used"])).await;
    let restored = json!({"metadata": {"labels": {"velero.io/restore-name": "drill"}}});
    bin.patch(&object("v1", "PersistentVolume", "", &format!("{}-copy", bin.name)), restored).await;
    for (claim_name, mark) in [("kept", "keep"), ("protected", "protect")] {
        bin.patch(&claim(&bin.name, claim_name, json!({})), annotating(mark, Some("true"))).await;
    }
    for (claim, says) in [
        ("used", "/web: mounts claim used"),
        ("copy", "a copy from a backup"),
        ("kept", "unmoor.dev/keep"),
        ("protected", "it is protected"),
        ("retained", &format!("unmoor trash put pv/{} --for 7d", name(&retained.volume))),
        ("by-hand", "no provisioner"),
        ("typo", "there is no claim"),
    ] {
        fails(bin.unmoor(&format!("trash put pvc/fine pvc/{claim} --for 7d --yes")).await, says);
    }
    assert_eq!(bin.now(&fine.claim).await, fine.claim);
    for time in ["0s", "soon"] {
        assert_says(
            stderr(&bin.unmoor(&format!("trash put pvc/fine --for {time}")).await),
            "a duration above zero",
        );
    }
}

#[tokio::test]
async fn a_retain_volume_that_is_named_expires_and_is_retain_again_if_it_is_restored() {
    let bin = Bin::new(None).await;
    let (bound, released) =
        (bin.provisioned("bound", "Retain").await, bin.provisioned("released", "Retain").await);
    bin.remove(&released.claim).await;
    succeeds(bin.unmoor(&format!("trash put pv/{} --for 7d --yes", name(&bound.volume))).await);
    assert_eq!(bin.listed().await, ["bound InTrash"]);
    succeeds(bin.unmoor("restore pvc/bound").await);
    bin.assert_back(&bound).await;

    succeeds(bin.unmoor(&format!("trash put pv/{} --for 500ms --yes", name(&released.volume))).await);
    assert_eq!(
        annotation(&bin.until(&released.volume, |it| reclaim_policy(it) == "Delete").await, "purged-for"),
        Some("expiry")
    );
}

/// A bound `Retain` volume that is named after its claim, as provisioners name them.
async fn named_after_its_claim(bin: &Bin, claim_name: &str, more: Value) -> Value {
    let claim = bin.create(class_claim(&bin.name, claim_name, &bin.name, "1Gi")).await;
    let made = with(
        volume(&format!("pvc-{}", uid(&claim)), "example.com", "Retain", &claim),
        json!({"spec": {"storageClassName": bin.name}}),
    );
    let made =
        bin.create(with(annotated(made, "pv.kubernetes.io/provisioned-by", "example.com"), more)).await;
    bin.phase(&claim, "Bound").await;
    made
}

#[tokio::test]
async fn a_move_or_a_restore_does_not_change_whether_a_volume_counts_as_a_copy() {
    let bin = Bin::on(own_cluster().await, None, "Delete").await;
    let ns = &bin.name;
    let foreign =
        json!({"volumeUID": "another", "reclaimPolicy": "Delete", "claim": {"uid": "another"}}).to_string();
    let original = named_after_its_claim(&bin, "original", json!({})).await;
    let copy = named_after_its_claim(&bin, "copy", json!({})).await;
    bin.remove(&claim(ns, "copy", json!({}))).await;
    bin.phase(&copy, "Released").await;
    bin.patch(&copy, annotating("trash", Some(&foreign))).await;
    succeeds(bin.unmoor(&format!("move pvc/original --to {ns}/moved")).await);
    succeeds(bin.unmoor("restore pvc/copy").await);
    bin.unmarked(&copy, "trash").await;

    fails(bin.unmoor(&format!("trash put pv/{} --for 7d -y", name(&copy))).await, "a copy from a backup");
    for (time, left) in [("7d", "6d23h"), ("30d", "29d23h"), ("1h", "29d23h")] {
        succeeds(bin.unmoor(&format!("trash put pv/{} --for {time} -y", name(&original))).await);
        bin.until(&original, |it| annotation(it, "trash").is_some_and(|mark| mark.contains("deletedAt")))
            .await;
        assert_says(succeeds(bin.unmoor("trash").await), left);
    }
    succeeds(bin.unmoor(&format!("trash purge pv/{} -y", name(&original))).await);
}
