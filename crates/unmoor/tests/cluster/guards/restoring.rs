use super::bin::*;

#[tokio::test]
async fn a_namespace_comes_back_with_its_claims_as_they_were() {
    let bin = Bin::new(Some("1h")).await;
    let disks = [bin.covered("a", "a").await, bin.covered("b", "b").await];
    let annotations = json!({"example.com/owner": "shop", "volume.kubernetes.io/selected-node": "old", "huge": "x".repeat(70_000)});
    bin.patch(
        &disks[0].claim,
        json!({"metadata": {"labels": {"added": "later"}, "annotations": annotations}}),
    )
    .await;
    bin.remove(&namespace(&bin.name)).await;
    for disk in &disks {
        bin.phase(&disk.volume, "Released").await;
    }

    assert_says(succeeds(bin.unmoor(&format!("restore NS {} --yes", bin.name)).await), "again, with 2.0 GiB");
    assert_eq!(bin.now(&namespace(&bin.name)).await["metadata"]["labels"]["team"], "shop");
    let back = bin.now(&claim(&bin.name, "a", json!({}))).await;
    assert_eq!((&back["spec"], &back["status"]["phase"]), (&disks[0].claim["spec"], &json!("Bound")));
    assert_eq!(back["metadata"]["labels"], json!({"app": "db", "added": "later"}));
    assert_eq!(back["metadata"]["annotations"]["meta.helm.sh/release-name"], "shop");
    assert_eq!(back["metadata"]["annotations"]["example.com/owner"], "shop");
    assert_eq!(back["metadata"]["annotations"]["volume.kubernetes.io/selected-node"], Value::Null);
    for disk in &disks {
        assert_eq!(reclaim_policy(&bin.unmarked(&disk.volume, "trash").await), "Delete");
        assert!(is_covered(&bin.now(&claim(&bin.name, name(&disk.claim), json!({}))).await));
    }
    assert_eq!(bin.listed().await, [""; 0]);
}

#[tokio::test]
async fn under_another_name_a_claim_gets_its_safeguards_and_nothing_that_marks_an_owner() {
    let bin = Bin::new(None).await;
    let marks =
        json!({"labels": {"unmoor.dev/keep": "true"}, "annotations": {"unmoor.dev/protect": "false"}});
    let disk = bin.disk_in("a", "data", "a", "Delete", json!({"metadata": marks})).await;
    bin.cover(&disk.claim, true).await;
    bin.throw_away(&disk).await;

    succeeds(bin.unmoor(&format!("restore pvc/data --to {}/copy", bin.name)).await);
    let back = bin.cover(&claim(&bin.name, "copy", json!({})), true).await;
    assert_eq!(back["metadata"]["labels"], marks["labels"]);
    assert_eq!(annotation(&back, "protect"), Some("false"));
    assert_eq!(back["metadata"]["annotations"]["meta.helm.sh/release-name"], Value::Null);
    let volume = bin.unmarked(&disk.volume, "trash").await;
    assert_eq!((reclaim_policy(&volume), annotation(&volume, "keep")), (&json!("Delete"), None));
}

#[tokio::test]
async fn a_volume_that_is_reserved_by_hand_stays_listed_and_once_bound_stays_retain() {
    let bin = Bin::on(own_cluster().await, Some("1h"), "Delete").await;
    let (bound, unseen, reserved) = (
        bin.covered("bound", "a").await,
        bin.covered("unseen", "b").await,
        bin.covered("reserved", "c").await,
    );
    for disk in [&bound, &unseen, &reserved] {
        bin.throw_away(disk).await;
        bin.patch(&disk.volume, json!({"spec": {"claimRef": {"uid": null}}})).await;
        bin.phase(&disk.volume, "Available").await;
    }
    let bind = async |disk: &Disk| {
        let anew = class_claim(&bin.name, name(&disk.claim), &bin.name, "1Gi");
        bin.phase(&bin.create(anew).await, "Bound").await
    };
    bind(&bound).await;
    assert_eq!(reclaim_policy(&bin.unmarked(&bound.volume, "trash").await), "Retain");
    bin.cluster.kill_operator().await;
    let claim = bind(&unseen).await;
    bin.patch(&claim, annotating("let-go", Some(uid(&claim)))).await;
    bin.remove(&claim).await;
    bin.phase(&unseen.volume, "Released").await;

    let _operator = bin.cluster.another_operator();
    bin.witness().await;
    fails(bin.unmoor("trash purge --all --yes").await, "no such volume");
    assert_eq!(bin.listed().await, ["bound NotCovered", "reserved Retained", "unseen Retained"]);
    assert_says(succeeds(bin.unmoor("trash").await), "reserved for this claim");
    succeeds(bin.unmoor("restore pvc/reserved").await);
}

#[tokio::test]
async fn a_name_that_is_taken_or_has_several_volumes_changes_nothing() {
    let bin = Bin::new(Some("1h")).await;
    let ns = &bin.name;
    let old = bin.covered("data", "old").await;
    bin.throw_away(&old).await;
    let new = bin.covered("data", "new").await;
    let before = bin.now(&old.volume).await;
    for what in ["pvc/data".to_owned(), format!("namespace/{ns}")] {
        let said =
            fails(bin.unmoor(&format!("restore {what}")).await, "exists; swap the volume in with --replace");
        assert_says(said, name(&old.volume));
    }
    bin.throw_away(&new).await;
    for command in ["restore pvc/data", "trash purge -y pvc/data"] {
        let said = fails(bin.unmoor(command).await, "several volumes");
        assert!(said.contains(name(&old.volume)) && said.contains(name(&new.volume)), "{said}");
    }
    fails(bin.unmoor("restore pvc/data --volume other").await, "not among these");
    fails(bin.unmoor("restore pvc/nothing").await, &format!("holds no claim {ns}/nothing"));
    fails(bin.unmoor("restore pod/data").await, "holds no Pod");
    assert_eq!(bin.now(&old.volume).await, before);
    assert_eq!(bin.admin.list(&old.claim, "").await.unwrap(), [Value::Null; 0]);

    succeeds(bin.unmoor(&format!("restore pvc/data --volume {ns}-old --to {ns}-audit/copy")).await);
    succeeds(bin.unmoor("restore pvc/data").await);
    for (place, name, disk) in [(&format!("{ns}-audit"), "copy", &old), (ns, "data", &new)] {
        let back = bin.now(&claim(place, name, json!({}))).await;
        assert_eq!(back["spec"]["volumeName"], disk.volume["metadata"]["name"]);
    }
}

#[tokio::test]
async fn a_restored_volume_is_not_set_to_delete_while_it_is_still_released() {
    let bin = Bin::on(own_cluster().await, Some("1h"), "Delete").await;
    let disk = bin.covered("data", "a").await;
    bin.throw_away(&disk).await;
    bin.set_delete_after(None).await;

    bin.cluster.sandbox.pause_controllers();
    let restoring = async { succeeds(bin.unmoor("restore pvc/data").await) };
    let binding = async {
        let back = bin.until(&claim(&bin.name, "data", json!({})), |_| true).await;
        bin.cover(&back, true).await;
        let noticed = bin.until(&disk.volume, |found| found["spec"]["claimRef"]["uid"] == uid(&back)).await;
        bin.cluster.sandbox.resume_controllers();
        assert_eq!(
            (&noticed["status"]["phase"], reclaim_policy(&noticed)),
            (&json!("Released"), &json!("Retain"))
        );
    };
    tokio::join!(restoring, binding);
    let uncovered = bin.unmarked(&disk.volume, "trash").await;
    assert_eq!(
        (&uncovered["status"]["phase"], reclaim_policy(&uncovered)),
        (&json!("Bound"), &json!("Delete"))
    );
    assert!(disk.data.exists());
}

#[tokio::test]
async fn a_restore_without_an_operator_says_how_to_leave_the_volume_retain() {
    let bin = Bin::on(own_cluster().await, Some("1h"), "Delete").await;
    let (left, again) = (bin.covered("left", "a").await, bin.covered("again", "b").await);
    for disk in [&left, &again] {
        bin.throw_away(disk).await;
    }
    bin.cluster.kill_operator().await;
    let said = stderr(&bin.unmoor("restore pvc/left").await).split_whitespace().collect::<Vec<_>>().join(" ");
    succeeds(bin.cluster.paste(said.split_once("To leave it Retain: ").unwrap().1).await);
    succeeds(bin.unmoor("restore pvc/again").await);
    let unseen = bin.now(&claim(&bin.name, "again", json!({}))).await;
    bin.patch(&unseen, annotating("let-go", Some(uid(&unseen)))).await;
    bin.remove(&unseen).await;

    let _operator = bin.cluster.another_operator();
    bin.cover(&claim(&bin.name, "left", json!({})), true).await;
    bin.assert_stays(&again, "went before it was covered").await;
    bin.assert_retained(&left).await;
}

#[tokio::test]
async fn a_namespace_is_listed_and_asked_about_and_leaves_out_what_was_deleted_before_it() {
    let bin = Bin::new(Some("72h")).await;
    let ns = &bin.name;
    let (old, data) = (bin.covered("old", "old").await, bin.covered("data", "data").await);
    let secret = "volume.kubernetes.io/provisioner-deletion-secret";
    let names_secret = json!({format!("{secret}-name"): "keys", format!("{secret}-namespace"): ns});
    bin.patch(&data.volume, json!({"metadata": {"annotations": names_secret}})).await;
    bin.throw_away(&old).await;
    bin.remove(&namespace(ns)).await;
    bin.until(&data.volume, |found| annotation(found, "trash").is_some_and(|it| it.contains("deletedAt")))
        .await;
    let listing = succeeds(bin.unmoor("trash").await);
    for said in ["DELETED", "BOUND FOR", "s ago", "2d23h"] {
        assert_says(&listing, said);
    }

    let whole = format!("restore namespace/{ns}");
    let asked = fails(bin.unmoor(&whole).await, "pass --yes");
    for said in [
        name(&data.volume),
        "left out: old, since it was deleted before",
        &format!("the Secret {ns}/keys is gone"),
    ] {
        assert_says(&asked, said);
    }
    assert_says(succeeds(bin.unmoor(&format!("{whole} --since 1h --dry-run")).await), "Claims to restore: 2");
    fails(
        bin.unmoor(&format!("{whole} --since 2099-01-01T00:00:00Z -y")).await,
        "all of these were left out",
    );
    assert_eq!(bin.admin.get(&namespace(ns)).await.unwrap(), None);
    for _ in 0..2 {
        succeeds(bin.unmoor(&format!("{whole} --yes")).await);
        bin.assert_back(&data).await;
        assert_eq!(bin.listed().await, ["old InTrash"]);
    }
    succeeds(bin.unmoor(&format!("{whole} --yes --volume {}", name(&old.volume))).await);
    bin.assert_back(&old).await;
}

#[tokio::test]
async fn a_retain_that_someone_sets_before_the_operator_has_seen_the_restore_stays() {
    let bin = Bin::on(own_cluster().await, Some("1h"), "Delete").await;
    let disk = bin.covered("data", "a").await;
    bin.throw_away(&disk).await;
    bin.cluster.kill_operator().await;
    bin.unmoor("restore pvc/data").await;
    let restored = bin.phase(&disk.volume, "Bound").await;
    assert!(annotation(&restored, "trash").is_some());
    for policy in ["Delete", "Retain"] {
        bin.patch(&disk.volume, setting_policy(policy)).await;
    }
    let _operator = bin.cluster.another_operator();
    assert_eq!(reclaim_policy(&bin.unmarked(&disk.volume, "trash").await), "Retain");
}
