//! `unmoor restore --replace`, under a real StatefulSet whose pods have no kubelet.

use super::bin::*;
use super::repeating::cut_short;

/// The claim `data-db-0` was deleted, and exists again on another volume.
pub async fn made_again(bin: &Bin) -> (Disk, Disk) {
    let old = bin.covered("data-db-0", "old").await;
    bin.throw_away(&old).await;
    (old, bin.covered("data-db-0", "new").await)
}

#[tokio::test]
async fn the_old_volume_is_swapped_in_after_asking_and_only_its_pod_restarts() {
    let bin = Bin::new(Some("1h")).await;
    let (old, new) = made_again(&bin).await;
    bin.disk("data-db-1", "other", "Delete").await;
    let pods = bin.database(2).await;
    // The displaced volume is saved although neither its class nor its claim asks for that.
    bin.set_delete_after(None).await;
    bin.patch(&new.claim, annotating("delete-after", Some("0s"))).await;
    bin.cover(&new.claim, false).await;
    let before = bin.now(&old.volume).await;

    let asked = fails(bin.unmoor("restore pvc/data-db-0 --replace").await, "pass --yes");
    let tried = succeeds(bin.unmoor("restore pvc/data-db-0 --replace --dry-run").await);
    for said in [asked, tried] {
        assert_says(&said, "These pods are restarted: db-0.");
        assert_says(&said, &format!("{} goes to the trash, with no expiry", name(&new.volume)));
    }
    assert_eq!(bin.now(&old.volume).await, before);

    for _ in 0..2 {
        succeeds(bin.unmoor("restore pvc/data-db-0 --replace --yes").await);
        bin.assert_back(&old).await;
        bin.assert_stays(&new, "a restore displaced it").await;
    }
    assert_eq!(bin.successor(&old).await["metadata"]["annotations"]["meta.helm.sh/release-name"], "shop");
    bin.until(&pod(&bin.name, "db-0", &[]), |found| uid(found) != uid(&pods[0])).await;
    assert_eq!(uid(&bin.now(&pods[1]).await), uid(&pods[1]));

    // It was the wrong one after all.
    succeeds(bin.unmoor(&format!("restore pv/{} --replace --yes", name(&new.volume))).await);
    bin.assert_back(&new).await;
    bin.assert_stays(&old, "a restore displaced it").await;
}

#[tokio::test]
async fn a_claim_that_is_terminating_under_its_pod_is_rescued_in_any_class() {
    for (time, policy) in [(Some("1h"), "Delete"), (None, "Delete"), (None, "Retain")] {
        let bin = Bin::new(time).await;
        let disk = bin.disk("data-db-0", "own", policy).await;
        bin.cover(&disk.claim, time.is_some()).await;
        bin.database(1).await;
        bin.delete(&disk.claim).await;
        assert_eq!(bin.listed().await, Vec::from_iter(time.map(|_| "data-db-0 Held")));
        fails(bin.unmoor("restore pvc/data-db-0").await, "--replace");
        succeeds(bin.unmoor("restore pvc/data-db-0 --replace --yes").await);
        bin.assert_back(&disk).await;
        assert_ne!(uid(&bin.successor(&disk).await), uid(&disk.claim));
    }
}

#[tokio::test]
async fn a_replace_that_cannot_end_well_changes_nothing() {
    let bin = Bin::new(Some("1h")).await;
    let earlier = bin.covered("data-db-0", "earlier").await;
    bin.throw_away(&earlier).await;
    let (old, new) = made_again(&bin).await;
    let before = bin.now(&old.volume).await;
    let listed = fails(bin.unmoor("restore pvc/data-db-0 --replace -y").await, "several volumes");
    for said in [name(&earlier.volume), name(&old.volume), "BOUND FOR"] {
        assert_says(&listed, said);
    }

    let replace = format!("restore pvc/data-db-0 --replace -y --volume {}", name(&old.volume));
    let bare = bin
        .create(with(
            pod(&bin.name, "debug", &["data-db-0"]),
            json!({"spec": {"nodeName": "nowhere", "terminationGracePeriodSeconds": 0}}),
        ))
        .await;
    fails(bin.unmoor(&replace).await, "debug uses the claim and has no controller");
    bin.remove(&bare).await;
    bin.patch(&new.claim, annotating("protect", Some("live"))).await;
    fails(bin.unmoor(&replace).await, "it is protected: live");
    assert_eq!(bin.now(&old.volume).await, before);
    assert_eq!(annotation(&bin.now(&new.claim).await, "leaving"), None);

    bin.patch(&new.claim, annotating("protect", None)).await;
    bin.patch(&old.volume, json!({"spec": {"capacity": {"storage": "512Mi"}}})).await;
    fails(bin.unmoor(&replace).await, "asks for 1.0 GiB");
    assert_eq!(bin.now(&new.claim).await["metadata"]["deletionTimestamp"], Value::Null);
}

#[tokio::test]
async fn after_a_hasty_reinstall_a_pod_with_two_claims_restarts_once_and_within_its_quota() {
    let cluster = Cluster::start(Options { quotas: true, ..Options::default() }).await;
    let bin = Bin::on(cluster, Some("1h"), "Delete").await;
    let ns = &bin.name;
    let old = [bin.covered("data", "old-data").await, bin.covered("log", "old-log").await];
    bin.remove(&namespace(ns)).await;
    bin.create(namespace(ns)).await;
    let new = [bin.covered("data", "new-data").await, bin.covered("log", "new-log").await];
    let hard = json!({"persistentvolumeclaims": "2"});
    let quota =
        bin.create(with(object("v1", "ResourceQuota", ns, "quota"), json!({"spec": {"hard": hard}}))).await;
    bin.until(&quota, |found| found["status"]["used"] == hard).await;
    let mut set = database(ns, ns, 1, "1Gi", idle_pods());
    set["spec"]["volumeClaimTemplates"] = json!([]);
    set["spec"]["template"]["spec"]["volumes"] = template(&["data", "log"])["spec"]["volumes"].take();
    // A pod that is given its node would hold the claim that is going.
    set["spec"]["template"]["spec"]["nodeName"] = Value::Null;
    bin.create(set).await;
    let server = bin.until(&pod(ns, "db-0", &[]), |_| true).await;
    let binding =
        with(object("v1", "Binding", ns, "db-0"), json!({"target": {"kind": "Node", "name": "nowhere"}}));
    let path = bin.admin.path(&server).await.unwrap() + "/binding";
    bin.admin.request(http::Method::POST, &path, Some(&binding)).await.unwrap();

    let mut cursor = bin.cluster.sandbox.audit_cursor().await.unwrap();
    succeeds(bin.unmoor(&format!("restore namespace/{ns} --replace --yes")).await);
    for (old, new) in old.iter().zip(&new) {
        bin.assert_back(old).await;
        bin.assert_stays(new, "a restore displaced it").await;
    }
    let log = bin.cluster.sandbox.audit_since(&mut cursor).await.unwrap();
    let deletes =
        log.iter().filter(|event| event.verb == "delete" && event.namespace == *ns && event.code == 200);
    let deleted = Vec::from_iter(deletes.map(|event| &*event.resource));
    assert_eq!(deleted, ["persistentvolumeclaims", "persistentvolumeclaims", "pods"]);
}

#[tokio::test]
async fn a_reservation_gives_way_to_another_choice_and_ends_with_its_namespace() {
    let bin = Bin::new(Some("1h")).await;
    let earlier = bin.covered("data-db-0", "earlier").await;
    bin.throw_away(&earlier).await;
    let (old, _new) = made_again(&bin).await;
    let replace = |disk: &Disk| format!("restore pv/{} --replace -y -n {}", name(&disk.volume), bin.name);
    cut_short(&bin, &replace(&earlier), "PATCH", "persistentvolumes").await;
    bin.phase(&earlier.volume, "Available").await;
    assert!(bin.listed().await.contains(&"data-db-0 Restoring".to_owned()));
    for _ in 0..2 {
        cut_short(&bin, &replace(&old), "PATCH", "persistentvolumes").await;
    }
    bin.assert_stays(&earlier, "a restore of it was not finished").await;
    bin.phase(&old.volume, "Available").await;

    bin.remove(&namespace(&bin.name)).await;
    bin.assert_stays(&old, "a restore of it was not finished").await;
    assert_eq!(bin.now(&old.volume).await["spec"]["claimRef"]["uid"], uid(&old.claim));
}

#[tokio::test]
async fn what_would_stop_a_replace_halfway_is_found_before_it_begins() {
    let bin = Bin::new(Some("1h")).await;
    let (ns, (old, new)) = (&bin.name, made_again(&bin).await);
    let (replace, before) = ("restore pvc/data-db-0 --replace -y", bin.now(&old.volume).await);
    let labelled = json!({"metadata": {"labels": {"app": "web"}}, "spec": {"nodeName": "nowhere", "terminationGracePeriodSeconds": 0}});
    let pinned = with(template(&["data-db-0"]), labelled);
    let set = json!({"spec": {"selector": {"matchLabels": {"app": "web"}}, "template": pinned}});
    let job = json!({"spec": {"template": with(pinned, json!({"spec": {"restartPolicy": "Never"}}))}});
    for (workload, says) in [
        (
            with(object("apps/v1", "ReplicaSet", ns, "web"), set),
            "ReplicaSet web gives each of its pods a node",
        ),
        (with(object("batch/v1", "Job", ns, "load"), job), "its Job load may fail"),
    ] {
        let workload = bin.create(workload).await;
        let found =
            eventually("its pod", || async { Ok(bin.admin.list(&pod(ns, "", &[]), "").await?.pop()) })
                .await
                .unwrap();
        fails(bin.unmoor(replace).await, says);
        bin.admin.delete_with(&workload, "Background").await.unwrap();
        bin.gone(&found).await;
    }

    let quota = with(
        object("v1", "ResourceQuota", ns, "quota"),
        json!({"spec": {"hard": {"requests.storage": "1Gi"}}}),
    );
    let quota = bin.create(quota).await;
    let using = |used: &str| json!({"hard": quota["spec"]["hard"], "used": {"requests.storage": used}});
    bin.admin.set_status(&quota, using("2Gi")).await.unwrap();
    let is_refused = || async {
        Ok(Some(bin.unmoor(&format!("{replace} --dry-run")).await).filter(|it| !it.status.success()))
    };
    eventually("the quota", is_refused).await.unwrap();
    fails(bin.unmoor(replace).await, "exceeded quota");
    bin.admin.set_status(&quota, using("1Gi")).await.unwrap();
    let mut finalizers = bin.now(&new.claim).await["metadata"]["finalizers"].take();
    finalizers.as_array_mut().unwrap().push(json!("example.com/backup"));
    bin.patch(&new.claim, json!({"metadata": {"finalizers": finalizers}})).await;
    let tried = bin.unmoor(&format!("{replace} --dry-run")).await;
    assert_says(stderr(&tried), "it has the finalizer example.com/backup");
    succeeds(tried);
    assert_eq!(bin.now(&old.volume).await, before);
}

#[tokio::test]
async fn a_displaced_copy_from_a_backup_is_not_purged() {
    let bin = Bin::new(Some("1h")).await;
    let (_, new) = made_again(&bin).await;
    bin.patch(&new.volume, json!({"metadata": {"labels": {"velero.io/restore-name": "hasty"}}})).await;
    succeeds(bin.unmoor("restore pvc/data-db-0 --replace -y").await);
    bin.assert_stays(&new, "a restore displaced it").await;
    fails(bin.unmoor("trash purge --all -y").await, "a copy from a backup");
    bin.assert_retained(&new).await;
}
