use super::bin::*;
use crate::volumes::site::{Site, is_marked, mark, small};

async fn assert_nothing_of_ours_is_left(cluster: &Cluster) {
    let kinds = "crd,validatingadmissionpolicies,validatingadmissionpolicybindings,pv,pvc,sc,ns,postgresql";
    let all = succeeds(cluster.kubectl(&format!("get {kinds} -A -o json")).await);
    let ours = all.lines().filter(|line| line.contains("unmoor.dev") || line.contains("unmoor-"));
    let theirs = [
        "unmoor-system",
        "/delete-after",
        "/delete-claims",
        "/protect",
        "/keep",
        "unmoor.dev/local",
        "/unmoor-",
    ];
    assert_eq!(
        ours.filter(|line| !theirs.iter().any(|word| line.contains(word))).collect::<Vec<_>>(),
        [""; 0]
    );
    assert!(!succeeds(cluster.kubectl("get clusterroles").await).contains("unmoor-policy-"));
}

#[tokio::test]
async fn uninstall_leaves_no_mark_and_erases_nothing_with_or_without_an_operator() {
    for operator_is_gone in [false, true] {
        let bin = Bin::on(own_cluster().await, Some("1h"), "Delete").await;
        let (cluster, ns) = (&bin.cluster, &bin.name);
        cluster.add_policy("test", claims_behind_a_lock()).await;
        let (bound, thrown, pending) = (
            bin.covered("bound", "a").await,
            bin.covered("thrown", "b").await,
            bin.covered("pending", "c").await,
        );
        bin.throw_away(&thrown).await;
        let (kept, going) = (bin.covered("kept", "d").await, bin.covered("going", "e").await);
        bin.patch(&kept.claim, annotating("keep", Some("true"))).await;
        let user = bin.create(with(pod(ns, "user", &["going"]), json!({"spec": {"nodeName": "n"}}))).await;
        bin.delete(&going.claim).await;
        let parent = bin.create(object("v1", "ConfigMap", ns, "parent")).await;
        bin.patch(&pending.claim, owned_by(annotating("protect", Some("orders")), &parent)).await;
        bin.marked(&namespace(ns), "blocked").await;
        bin.remove(&parent).await;
        bin.create(with(
            object("v1", "ConfigMap", ns, "lock"),
            json!({"metadata": {"labels": {"of": "db", "part": "lock"}}}),
        ))
        .await;
        let (db, alive) = (bin.create(postgres(ns, "db")).await, bin.create(postgres(ns, "alive")).await);
        let data = bin.create(postgres_claim(ns, "db", 0)).await;
        bin.admin.until_tracking(&db, 1).await.unwrap();
        bin.until(&db, has_our_finalizer).await;
        bin.until(&alive, has_our_finalizer).await;
        bin.delete(&db).await;
        if operator_is_gone {
            cluster.kill_operator().await;
        }

        let said = fails(cluster.unmoor("uninstall").await, "pass --yes");
        for expected in [
            "volumes to set to Retain: 3",
            &format!("PersistentVolume {ns}-b, 2.0 GiB of claim {ns}/thrown, in the trash"),
            &format!("PersistentVolumeClaim {ns}/pending has a delete pending"),
            &format!("postgresql {ns}/db is being deleted"),
        ] {
            assert_says(&said, expected);
        }
        assert!(has_our_finalizer(&bin.now(&alive).await));

        succeeds(cluster.unmoor("uninstall --yes").await);
        assert_nothing_of_ours_is_left(cluster).await;
        assert_eq!(reclaim_policy(&bin.now(&bound.volume).await), "Delete");
        succeeds(cluster.kubectl(&format!("delete pod {} -n {ns} --force", name(&user))).await);
        bin.gone(&going.claim).await;
        bin.remove(&kept.claim).await;
        for disk in [&thrown, &pending, &kept, &going] {
            bin.assert_retained(disk).await;
        }
        bin.gone(&db).await;
        assert!(bin.now(&data).await["metadata"]["deletionTimestamp"].is_null());
        bin.remove(&alive).await;
        assert_says(succeeds(cluster.unmoor("uninstall --yes").await), "has no finalizer");
    }
}

#[tokio::test]
async fn uninstall_refuses_to_strand_a_local_volume_and_keeps_the_data_of_the_rest() {
    if !Tier::Devices.available() {
        return;
    }
    let mut site = Site::on(own_cluster().await).await;
    site.start_agent();
    let volume = site.available("data", small(json!({}))).await;
    mark(&site.home.link(uid(&volume)));
    let claim = site.bound("data", &volume).await;
    fails(site.cluster.unmoor("uninstall --yes").await, "is bound to LocalVolume");
    let policies =
        object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", "teardownpolicies.unmoor.dev");
    assert_eq!(annotation(&site.now(&policies).await, "uninstalling"), None);

    site.remove(&claim).await;
    site.cluster.kill_operator().await;
    assert_says(
        succeeds(site.cluster.unmoor("uninstall --yes").await),
        &format!("adopt it as {}", uid(&volume)),
    );
    assert_nothing_of_ours_is_left(&site.cluster).await;
    assert_eq!(
        site.home.traces(),
        [format!("file {}.img", uid(&volume)), format!("record {}.json", uid(&volume))]
    );
    assert!(is_marked(&site.home.file(uid(&volume))));
}

#[tokio::test]
async fn a_volume_stays_retained_if_a_held_grandparent_would_take_its_claim_or_might() {
    let bin = Bin::on(own_cluster().await, Some("1h"), "Delete").await;
    let (cluster, ns) = (&bin.cluster, &bin.name);
    cluster.add_policy("test", claims_behind_a_lock()).await;
    let lock = json!({"metadata": {"labels": {"of": "db", "part": "lock"}}});
    bin.create(with(object("v1", "ConfigMap", ns, "lock"), lock)).await;
    let db = bin.create(postgres(ns, "db")).await;
    let (taken, unknown) = (bin.covered("taken", "a").await, bin.covered("unknown", "b").await);
    for (disk, kind) in [(&taken, "ConfigMap"), (&unknown, "Secret")] {
        let parent = bin.create(owned_by(object("v1", kind, ns, "parent"), &db)).await;
        bin.patch(&disk.claim, owned_by(json!({"metadata": {"labels": {"unmoor.dev/mine": "a"}}}), &parent))
            .await;
    }
    bin.until(&db, has_our_finalizer).await;
    bin.delete(&db).await;

    let as_operator = "--as system:serviceaccount:unmoor-system:unmoor-operator";
    succeeds(cluster.kubectl("create clusterrole look --verb=get,list --resource=validatingadmissionpolicies,validatingadmissionpolicybindings,csidrivers").await);
    succeeds(cluster.kubectl("create clusterrolebinding look --clusterrole=look --serviceaccount=unmoor-system:unmoor-operator").await);
    bin.admin
        .until_operator_may("get", "admissionregistration.k8s.io", "validatingadmissionpolicies", true)
        .await
        .unwrap();
    let said = fails(cluster.unmoor(&format!("uninstall {as_operator}")).await, "pass --yes");
    assert_says(&said, &format!("claim {ns}/taken: it is set to Retain, since its claim is being deleted"));
    assert_says(&said, &format!("claim {ns}/unknown: it is set to Retain, since an owner"));
    assert_says(&said, "kinds that could not be listed");

    bin.patch(&unknown.claim, json!({"metadata": {"finalizers": ["example.com/slow"]}})).await;
    succeeds(cluster.unmoor("uninstall --yes").await);
    bin.gone(&taken.claim).await;
    bin.assert_retained(&taken).await;
    bin.assert_retained(&unknown).await;
    assert_eq!(bin.now(&unknown.claim).await["metadata"]["labels"]["unmoor.dev/mine"], "a");
}

#[tokio::test]
async fn a_protected_claim_keeps_its_data_in_a_class_with_no_trash() {
    let bin = Bin::on(own_cluster().await, None, "Delete").await;
    let parent = bin.create(object("v1", "ConfigMap", &bin.name, "parent")).await;
    let held_back = owned_by(annotating("protect", Some("orders")), &parent);
    let (disk, plain) =
        (bin.disk_in("a", "data", "a", "Delete", held_back).await, bin.disk("plain", "b", "Delete").await);
    bin.remove(&parent).await;
    let guarded = Bin::on(bin.cluster.clone(), None, "Delete").await;
    let heir = guarded.disk("data", "a", "Delete").await;
    bin.patch(&namespace(&guarded.name), annotating("protect", Some("orders"))).await;

    succeeds(bin.cluster.unmoor("uninstall --yes").await);
    bin.assert_retained(&heir).await;
    let _ = bin.admin.delete(&disk.claim).await;
    bin.phase(&disk.volume, "Released").await;
    bin.assert_retained(&disk).await;
    assert_eq!(reclaim_policy(&bin.now(&plain.volume).await), "Delete");
}
