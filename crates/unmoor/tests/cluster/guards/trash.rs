use super::bin::*;

#[tokio::test]
async fn a_volume_outlives_its_claim_until_it_expires_even_if_the_operator_was_down() {
    let bin = Bin::on(own_cluster().await, Some("1s"), "Delete").await;
    let disk = bin.covered("data", "a").await;
    let log = bin.cluster.sandbox.audit().await.unwrap();
    let first =
        log.iter().find(|write| write.user.ends_with("unmoor-operator") && write.name == name(&disk.volume));
    let first = &first.unwrap().response;
    assert!(annotation(first, "trash").is_some() && reclaim_policy(first) == "Retain", "it took two writes");

    // A Retain class has no gap: what the operator never saw stays, and can be restored.
    let retaining = Bin::on(bin.cluster.clone(), Some("1s"), "Retain").await;
    let seen = retaining.disk("seen", "a", "Retain").await;
    retaining.marked(&seen.volume, "trash").await;
    bin.cluster.kill_operator().await;
    let (late, unseen) =
        (bin.disk("late", "b", "Delete").await, retaining.disk("unseen", "b", "Retain").await);
    for gone in [&disk, &seen, &unseen] {
        bin.remove(&gone.claim).await;
        bin.phase(&gone.volume, "Released").await;
        bin.assert_retained(gone).await;
    }
    assert_eq!(bin.listed().await, ["data InTrash", "late NotCovered"]);

    let _operator = bin.cluster.another_operator();
    for expired in [&disk, &seen] {
        bin.gone(&expired.volume).await;
        assert!(!expired.data.exists());
    }
    bin.marked(&late.volume, "trash").await;
    assert_eq!(retaining.listed().await, ["unseen Retained"]);
    succeeds(retaining.unmoor("restore pvc/unseen").await);
}

#[tokio::test]
async fn what_is_not_the_trashs_to_purge_stays() {
    let bin = Bin::new(None).await;
    let (earlier, against) =
        (bin.disk("earlier", "a", "Retain").await, bin.disk("against", "b", "Retain").await);
    bin.remove(&earlier.claim).await;
    bin.phase(&earlier.volume, "Released").await;
    bin.set_delete_after(Some("50ms")).await;
    let (shared, kept, attached) = (
        bin.covered("shared", "c").await,
        bin.covered("kept", "d").await,
        bin.covered("attached", "e").await,
    );
    let mut twin = from_backup(bin.now(&shared.volume).await);
    twin["metadata"]["name"] = json!(format!("{}-twin", bin.name));
    twin["spec"]["claimRef"]["uid"] = json!("of-another-cluster");
    let twin = bin.phase(&bin.create(twin).await, "Released").await;
    bin.patch(&kept.volume, annotating("keep", Some("true"))).await;
    let spec =
        json!({"attacher": "a", "nodeName": "n", "source": {"persistentVolumeName": name(&attached.volume)}});
    bin.create(with(object("storage.k8s.io/v1", "VolumeAttachment", "", &bin.name), json!({"spec": spec})))
        .await;

    bin.remove(&against.claim).await;
    for (disk, why) in
        [(&shared, "same volume handle"), (&kept, "unmoor.dev/keep"), (&attached, "until it is detached")]
    {
        bin.throw_away(disk).await;
        assert_says(bin.marked(&disk.volume, "waiting-for").await, why);
        fails(bin.unmoor(&format!("trash purge -y pv/{}", name(&disk.volume))).await, why);
    }
    bin.witness().await;
    for disk in [&earlier, &against, &shared, &kept, &attached] {
        bin.assert_retained(disk).await;
    }
    assert_eq!(reclaim_policy(&bin.now(&twin).await), "Retain");
    fails(bin.unmoor("trash purge -y pvc/earlier").await, "no such volume");

    bin.patch(&kept.volume, annotating("keep", None)).await;
    bin.gone(&kept.volume).await;
}

#[tokio::test]
async fn without_the_annotation_bound_volumes_are_as_they_were_and_the_trash_keeps_its_time() {
    let bin = Bin::new(Some("1h")).await;
    let (bound, thrown, going) =
        (bin.covered("bound", "a").await, bin.covered("thrown", "b").await, bin.covered("going", "c").await);
    bin.throw_away(&thrown).await;
    bin.patch(&going.claim, slow_to_go(json!({}))).await;
    bin.delete(&going.claim).await;
    let mark = bin.marked(&thrown.volume, "trash").await;
    bin.set_delete_after(Some("1ms")).await;
    bin.until(&bound.volume, |found| annotation(found, "trash").unwrap().contains("1ms")).await;
    bin.set_delete_after(None).await;

    assert_eq!(reclaim_policy(&bin.unmarked(&bound.volume, "trash").await), "Delete");
    bin.witness().await;
    assert_eq!(bin.marked(&thrown.volume, "trash").await, mark);
    bin.assert_retained(&going).await;
    assert_says(succeeds(bin.unmoor("trash").await), "2.0 GiB   InTrash   59m");
}

#[tokio::test]
async fn a_retain_class_that_gives_up_its_trash_keeps_its_volumes_however_late_the_operator_is() {
    let bin = Bin::on(own_cluster().await, Some("50ms"), "Retain").await;
    let (gone, going) = (bin.disk("gone", "a", "Retain").await, bin.disk("going", "b", "Retain").await);
    for disk in [&gone, &going] {
        bin.marked(&disk.volume, "trash").await;
    }
    bin.cluster.kill_operator().await;
    bin.set_delete_after(None).await;
    bin.remove(&gone.claim).await;
    bin.phase(&gone.volume, "Released").await;
    bin.patch(&going.claim, slow_to_go(json!({}))).await;
    bin.delete(&going.claim).await;

    let _operator = bin.cluster.another_operator();
    for disk in [&gone, &going] {
        bin.unmarked(&disk.volume, "trash").await;
        bin.assert_retained(disk).await;
    }
}

#[tokio::test]
async fn a_volume_set_to_retain_is_left_alone_when_its_class_is_replaced_by_a_retain_class() {
    let bin = Bin::new(None).await;
    let against = bin.disk("against", "a", "Retain").await;
    let successor = with(from_backup(bin.class.clone()), json!({"reclaimPolicy": "Retain"}));
    let created = |object: &Value| object["metadata"]["creationTimestamp"].to_string();
    // Creation times are in whole seconds.
    let replace = || async {
        bin.remove(&successor).await;
        Ok((created(&bin.create(successor.clone()).await) > created(&against.volume)).then_some(()))
    };
    eventually("a younger class", replace).await.unwrap();
    bin.set_delete_after(Some("50ms")).await;
    bin.marked(&bin.disk("later", "b", "Retain").await.volume, "trash").await;
    bin.witness().await;
    assert_eq!(bin.listed().await, ["against NotCovered"]);
    assert_eq!(annotation(&bin.now(&against.volume).await, "trash"), None);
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
async fn a_volume_in_the_trash_can_be_neither_deleted_nor_bound_and_purge_asks_first() {
    let bin = Bin::new(Some("1h")).await;
    let disk = bin.covered("data", "a").await;
    assert_says(bin.admin.delete(&disk.volume).await.unwrap_err(), "Delete its claim instead");
    bin.throw_away(&disk).await;
    assert_says(bin.admin.delete(&disk.volume).await.unwrap_err(), "this volume is in the trash");
    for opened in [Value::Null, json!({"uid": null})] {
        let refusal = bin.admin.patch(&disk.volume, json!({"spec": {"claimRef": opened}})).await.unwrap_err();
        assert_says(refusal, "would let any claim bind");
    }
    let mut namesake = from_backup(disk.claim.clone());
    namesake["metadata"]["annotations"] = json!({});
    let namesake = bin.create(namesake).await;
    bin.witness().await;
    assert_eq!(bin.now(&namesake).await["status"]["phase"], "Pending");
    bin.remove(&namesake).await;

    fails(bin.unmoor("trash purge pvc/data").await, "pass --yes");
    bin.assert_retained(&disk).await;
    // With no provisioner to remove it, it stays as a slow one would leave it.
    let external =
        json!({"metadata": {"annotations": {"pv.kubernetes.io/provisioned-by": "example.com/disks"}}});
    bin.patch(&disk.volume, external).await;
    succeeds(bin.unmoor("trash purge --all --yes").await);
    assert_eq!(reclaim_policy(&bin.now(&disk.volume).await), "Delete");
    assert_eq!(bin.listed().await, ["data Purged"]);
    fails(bin.unmoor("restore pvc/data").await, "has been purged");
    let rebind = json!({"spec": {"claimRef": {"uid": "another"}}});
    assert_says(bin.admin.patch(&disk.volume, rebind).await.unwrap_err(), "no claim may have it");
    bin.remove(&disk.volume).await;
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
