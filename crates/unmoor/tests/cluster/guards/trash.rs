use super::bin::*;

#[tokio::test]
async fn a_volume_is_left_alone_until_its_claim_is_deleted_and_then_outlives_it() {
    let bin = Bin::on(own_cluster().await, Some("1s"), "Delete").await;
    let disk = bin.covered("data", "a").await;
    let ours = async || {
        let mut log = bin.cluster.sandbox.audit().await.unwrap();
        log.retain(|write| write.user.ends_with("unmoor-operator") && write.name == name(&disk.volume));
        log
    };
    bin.witness().await;
    assert!(ours().await.is_empty());

    bin.remove(&disk.claim).await;
    let first = &ours().await[0].response;
    assert!(annotation(first, "trash").is_some() && reclaim_policy(first) == "Retain", "it took two writes");
    assert_eq!(first["status"]["phase"], "Bound");
    bin.assert_erased(&disk).await;
}

#[tokio::test]
async fn a_retain_volume_is_its_users_in_any_class_and_whenever_it_was_set_so() {
    let bin = Bin::new(Some("50ms")).await;
    let retaining = Bin::on(bin.cluster.clone(), Some("50ms"), "Retain").await;
    let (by_class, by_hand) =
        (retaining.disk("class", "a", "Retain").await, bin.disk("hand", "a", "Retain").await);
    let (before, after) = (bin.covered("before", "b").await, bin.covered("after", "c").await);
    bin.patch(&before.volume, setting_policy("Retain")).await;
    let user = bin.create(with(pod(&bin.name, "user", &["after"]), json!({"spec": {"nodeName": "n"}}))).await;
    bin.delete(&after.claim).await;
    bin.witness().await;
    assert_eq!(reclaim_policy(&bin.now(&after.volume).await), "Delete");
    bin.patch(&after.volume, setting_policy("Retain")).await;
    succeeds(bin.cluster.kubectl(&format!("delete pod {} -n {} --force", name(&user), bin.name)).await);
    bin.gone(&after.claim).await;
    for disk in [&by_class, &by_hand, &before] {
        bin.cover(&disk.claim, true).await;
        bin.remove(&disk.claim).await;
    }

    bin.witness().await;
    for disk in [&by_class, &by_hand, &before, &after] {
        assert_eq!(annotation(&bin.phase(&disk.volume, "Released").await, "trash"), None);
        bin.assert_retained(disk).await;
    }
    assert_eq!(bin.listed().await, ["after Retained", "before Retained", "hand Retained"]);
    fails(bin.unmoor("trash purge --all --yes").await, "no such volume");
    succeeds(retaining.unmoor("restore pvc/class").await);
    bin.witness().await;
    bin.assert_retained(&by_class).await;
}

#[tokio::test]
async fn without_the_annotation_claims_are_released_and_the_trash_keeps_its_time() {
    let bin = Bin::new(Some("1h")).await;
    let (bound, thrown, going) =
        (bin.covered("bound", "a").await, bin.covered("thrown", "b").await, bin.covered("going", "c").await);
    bin.throw_away(&thrown).await;
    let others = ["example.com/cleanup", "unmoor.dev/trash"];
    bin.patch(&going.claim, json!({"metadata": {"finalizers": others}})).await;
    bin.delete(&going.claim).await;
    let mark = bin.marked(&thrown.volume, "trash").await;
    bin.set_delete_after(Some("1ms")).await;
    bin.until(&bound.claim, |found| annotation(found, "cover") == Some("1ms")).await;
    bin.set_delete_after(None).await;

    assert_eq!(annotation(&bin.cover(&bound.claim, false).await, "cover"), None);
    bin.patch(&going.claim, json!({"metadata": {"finalizers": [others[1]]}})).await;
    bin.gone(&going.claim).await;
    bin.witness().await;
    assert_eq!(bin.marked(&thrown.volume, "trash").await, mark);
    bin.assert_retained(&going).await;
    assert_says(succeeds(bin.unmoor("trash").await), "InTrash   59m");
    bin.remove(&bound.claim).await;
    bin.assert_erased(&bound).await;
}

#[tokio::test]
async fn a_class_that_is_deleted_before_its_claims_still_gives_them_its_time() {
    let bin = Bin::new(Some("1h")).await;
    let disk = bin.covered("data", "a").await;
    bin.remove(&bin.class).await;
    bin.witness().await;
    bin.throw_away(&disk).await;
    assert_says(succeeds(bin.unmoor("trash").await), "InTrash   59m");

    succeeds(bin.unmoor("restore pvc/data").await);
    bin.unmarked(&disk.volume, "trash").await;
    bin.witness().await;
    assert_eq!(annotation(&bin.now(&claim(&bin.name, "data", json!({}))).await, "cover"), Some("1h"));
}

#[tokio::test]
async fn a_duration_that_cannot_be_read_is_reported_and_purges_nothing() {
    let bin = Bin::new(Some("50ms")).await;
    let earlier = bin.covered("earlier", "a").await;
    bin.set_delete_after(Some("3 days")).await;
    assert_says(bin.marked(&bin.class, "waiting-for").await, r#""3 days", which is not a duration"#);
    let later = bin.covered("later", "b").await;
    for disk in [&earlier, &later] {
        bin.throw_away(disk).await;
        assert_says(bin.marked(&disk.volume, "waiting-for").await, "not a duration");
    }
    bin.witness().await;
    bin.assert_retained(&earlier).await;

    bin.set_delete_after(Some("50ms")).await;
    bin.unmarked(&bin.class, "waiting-for").await;
    bin.gone(&earlier.volume).await;
    bin.gone(&later.volume).await;
}

#[tokio::test]
async fn a_teardown_waits_for_the_cover_and_counts_the_volume_as_kept() {
    let bin = Bin::on(own_cluster().await, None, "Delete").await;
    bin.cluster.add_policy("test", claims_behind_a_lock()).await;
    let (db, disk) = (bin.create(postgres(&bin.name, "db")).await, bin.disk("data", "a", "Delete").await);
    bin.patch(&disk.claim, json!({"metadata": {"labels": {"cluster-name": "db"}}})).await;
    bin.admin.until_tracking(&db, 1).await.unwrap();
    bin.until(&db, has_our_finalizer).await;
    bin.cluster.kill_operator().await;
    bin.set_delete_after(Some("1h")).await;
    bin.delete(&db).await;

    let _operator = bin.cluster.another_operator();
    let status = bin.admin.until_done(&db).await.unwrap()["status"].take();
    assert_eq!(entries(&status["kept"]), [format!("InTrash {}", name(&disk.volume))]);
    bin.assert_retained(&disk).await;
}
