//! Volumes as 0.1.0 left them: marked and set to `Retain` as soon as they were bound.

use super::bin::*;

async fn mark_early(bin: &Bin, disk: &Disk, fields: Value) {
    let mark = json!({
        "volumeUID": uid(&disk.volume),
        "reclaimPolicy": "Delete",
        "deleteAfter": "50ms",
        "claim": {"uid": uid(&disk.claim), "labels": {"app": "db"}},
    });
    let marking = annotating("trash", Some(&with(mark, fields).to_string()));
    bin.admin.patch_as("unmoor", &disk.volume, with(marking, setting_policy("Retain"))).await.unwrap();
}

/// A claim that went before admission asked for its cover.
async fn delete_uncovered(bin: &Bin, disk: &Disk) {
    bin.patch(&disk.claim, annotating("let-go", Some(uid(&disk.claim)))).await;
    bin.delete(&disk.claim).await;
}

#[tokio::test]
async fn a_bound_volume_gets_delete_back_only_under_its_own_live_covered_claim() {
    let bin = Bin::on(own_cluster().await, Some("50ms"), "Delete").await;
    let given_up = Bin::on(bin.cluster.clone(), None, "Delete").await;
    bin.cluster.kill_operator().await;
    let early = async |bin: &Bin, name: &str, claim: Value, mark: Value| {
        let disk = bin.disk_in(name, name, name, "Delete", claim).await;
        mark_early(bin, &disk, mark).await;
        disk
    };
    let plain = [
        early(&bin, "plain", json!({}), json!({})).await,
        early(&given_up, "plain", json!({}), json!({})).await,
    ];
    let staying = [
        early(&bin, "kept-claim", annotating("keep", Some("true")), json!({})).await,
        early(&bin, "kept-volume", json!({}), json!({})).await,
        early(&bin, "adopted-copy", json!({}), json!({})).await,
        early(&bin, "copy", json!({}), json!({"volumeUID": "the-originals"})).await,
        early(&bin, "by-hand", json!({}), json!({"claim": {"uid": "an-earlier-claims"}})).await,
        early(&bin, "retained", json!({}), json!({"reclaimPolicy": "Retain"})).await,
    ];
    bin.patch(&staying[1].volume, annotating("keep", Some("true"))).await;
    bin.patch(&staying[2].volume, json!({"metadata": {"labels": {"velero.io/restore-name": "drill"}}})).await;
    let going = early(&bin, "going", slow_to_go(json!({})), json!({})).await;
    delete_uncovered(&bin, &going).await;

    let _operator = bin.cluster.another_operator();
    for disk in &plain {
        assert_eq!(reclaim_policy(&bin.unmarked(&disk.volume, "trash").await), "Delete");
        let log = bin.cluster.sandbox.audit().await.unwrap();
        let mut ours = log.iter().filter(|write| write.user.ends_with("unmoor-operator"));
        let is_to = |write: &unmoor_sandbox::AuditEvent, object: &Value| {
            write.response["metadata"]["uid"] == uid(object)
        };
        let first = ours.find(|write| is_to(write, &disk.claim) || is_to(write, &disk.volume)).unwrap();
        assert!(is_covered(&first.response), "{}", first.response);
    }
    bin.cover(&plain[1].claim, false).await;
    for disk in &staying {
        bin.unmarked(&disk.volume, "trash").await;
        bin.cover(&disk.claim, true).await;
        bin.remove(&disk.claim).await;
    }
    bin.until(&going.volume, |found| annotation(found, "trash").unwrap().contains("noExpiry")).await;
    bin.patch(&going.claim, json!({"metadata": {"finalizers": null}})).await;
    bin.assert_stays(&going, "deleted while it was already Retain").await;
    bin.witness().await;
    for disk in &staying {
        bin.assert_retained(disk).await;
    }
}

#[tokio::test]
async fn a_volume_in_the_trash_keeps_its_time_unless_it_was_retain_kept_or_a_copy() {
    let bin = Bin::on(own_cluster().await, Some("50ms"), "Delete").await;
    bin.cluster.kill_operator().await;
    let thrown = async |name: &str, mark: Value| {
        let disk = bin.disk(name, name, "Delete").await;
        mark_early(&bin, &disk, with(json!({"deletedAt": jiff::Timestamp::now()}), mark)).await;
        delete_uncovered(&bin, &disk).await;
        bin.phase(&disk.volume, "Released").await;
        disk
    };
    let due = thrown("due", json!({})).await;
    let staying = [
        thrown("copy", json!({"volumeUID": "the-originals"})).await,
        thrown("labelled", json!({"claim": {"labels": {"unmoor.dev/keep": "true"}}})).await,
        thrown("later", json!({"deleteAfter": "1h"})).await,
        thrown("retained", json!({"reclaimPolicy": "Retain"})).await,
    ];

    let _operator = bin.cluster.another_operator();
    bin.assert_erased(&due).await;
    bin.witness().await;
    for disk in &staying {
        bin.assert_retained(disk).await;
    }
    assert_eq!(
        bin.listed().await,
        ["copy Retained", "labelled InTrash", "later InTrash", "retained Retained"]
    );
    assert_says(succeeds(bin.unmoor("trash").await), "InTrash    59m");
    fails(bin.unmoor("trash purge --yes pvc/labelled").await, "its claim was marked unmoor.dev/keep");
    succeeds(bin.unmoor("restore pvc/retained").await);
    bin.unmarked(&staying[3].volume, "trash").await;
    bin.assert_retained(&staying[3]).await;
    assert_eq!(bin.now(&claim(&bin.name, "retained", json!({}))).await["metadata"]["labels"]["app"], "db");
}
