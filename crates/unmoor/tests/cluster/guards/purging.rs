use super::bin::*;

const PROVISIONERS: &str = "external-provisioner.volume.kubernetes.io/finalizer";

#[tokio::test]
async fn what_is_not_the_trashs_to_purge_stays() {
    let bin = Bin::new(Some("50ms")).await;
    let (copied, kept, attached) = (
        bin.covered("copied", "c").await,
        bin.covered("kept", "d").await,
        bin.covered("attached", "e").await,
    );
    bin.patch(&copied.claim, annotating("delete-after", Some("1h"))).await;
    bin.throw_away(&copied).await;
    let mut copy = from_backup(bin.now(&copied.volume).await);
    copy["metadata"]["name"] = json!(format!("{}-copy", bin.name));
    let copy = bin.phase(&bin.create(copy).await, "Released").await;
    fails(bin.unmoor(&format!("trash purge -y pv/{}", name(&copied.volume))).await, "same volume handle");
    fails(bin.unmoor(&format!("trash purge -y pv/{}", name(&copy))).await, "may be a copy from a backup");

    bin.patch(&kept.volume, annotating("keep", Some("true"))).await;
    let spec =
        json!({"attacher": "a", "nodeName": "n", "source": {"persistentVolumeName": name(&attached.volume)}});
    bin.create(with(object("storage.k8s.io/v1", "VolumeAttachment", "", &bin.name), json!({"spec": spec})))
        .await;
    for (disk, why) in [(&kept, "unmoor.dev/keep"), (&attached, "until it is detached")] {
        bin.throw_away(disk).await;
        bin.assert_stays(disk, why).await;
        fails(bin.unmoor(&format!("trash purge -y pvc/{}", name(&disk.claim))).await, why);
    }
    bin.witness().await;
    for disk in [&copied, &kept, &attached] {
        bin.assert_retained(disk).await;
    }
    assert_eq!(reclaim_policy(&bin.now(&copy).await), "Retain");

    bin.patch(&kept.volume, annotating("keep", None)).await;
    bin.assert_erased(&kept).await;
}

#[tokio::test]
async fn a_purge_waits_for_a_live_volume_in_its_folder_and_for_no_neighbour() {
    let bin = Bin::new(Some("50ms")).await;
    let disk = async |folder: &str, name: &str| {
        let disk = bin.disk_in(folder, name, name, "Delete", json!({})).await;
        bin.cover(&disk.claim, true).await;
        disk
    };
    let (outer, inner) = (disk("app", "outer").await, disk("app/db", "inner").await);
    let (alone, neighbour) = (disk("web", "alone").await, disk("web2", "neighbour").await);
    for line in ["plan pvc/outer", "orphans"] {
        bin.patch(&outer.claim, annotating("delete-after", Some("0s"))).await;
        assert_says(
            succeeds(bin.unmoor(line).await).split_whitespace().collect::<Vec<_>>().join(" "),
            "has a folder inside its own",
        );
    }
    bin.patch(&outer.claim, annotating("delete-after", None)).await;
    bin.cover(&outer.claim, true).await;

    bin.remove(&outer.claim).await;
    bin.remove(&alone.claim).await;
    bin.assert_stays(&outer, &format!("{} has a folder inside", name(&inner.volume))).await;
    bin.assert_erased(&alone).await;
    assert!(inner.data.exists() && neighbour.data.exists());
    bin.remove(&inner.claim).await;
    bin.assert_erased(&outer).await;
}

#[tokio::test]
async fn one_folder_under_two_handles_is_purged_only_once_both_are_due() {
    let bin = Bin::new(Some("50ms")).await;
    let folder = async |volume_name: &str| {
        let claim = bin.create(class_claim(&bin.name, "media", &bin.name, "1Gi")).await;
        let volume_name = format!("{}-{volume_name}", bin.name);
        let handle = format!("nas.invalid#export#{}/media#{volume_name}#", bin.name);
        let fields = json!({
            "metadata": {"annotations": {"pv.kubernetes.io/provisioned-by": "nfs.csi.k8s.io"}},
            "spec": {"storageClassName": bin.name, "csi": {"volumeHandle": handle}},
        });
        let volume = bin.create(with(volume(&volume_name, "nfs.csi.k8s.io", "Delete", &claim), fields)).await;
        bin.phase(&claim, "Bound").await;
        (bin.cover(&claim, true).await, volume)
    };
    bin.set_delete_after(Some("unread")).await;
    let (claim, old) = folder("old").await;
    bin.remove(&claim).await;
    let (claim, new) = folder("new").await;
    bin.set_delete_after(Some("50ms")).await;
    let waits = format!("{} has the same folder", name(&new));
    bin.until(&old, |found| annotation(found, "waiting-for").is_some_and(|said| said.contains(&waits))).await;
    fails(bin.unmoor("trash purge --all --yes").await, &waits);

    bin.remove(&claim).await;
    for volume in [&old, &new] {
        bin.marked(volume, "purged").await;
    }
}

#[tokio::test]
async fn a_folder_that_a_retain_volume_has_had_is_not_erased_when_that_object_goes() {
    let bin = Bin::new(Some("unread")).await;
    let old = bin.covered("data", "old").await;
    bin.throw_away(&old).await;
    let new = bin.disk_in("old", "data", "new", "Retain", json!({})).await;
    bin.assert_stays(&old, "which is Retain").await;
    bin.cover(&new.claim, true).await;
    bin.remove(&new.claim).await;
    bin.remove(&new.volume).await;
    bin.patch(&old.volume, annotated(json!({}), "pv.kubernetes.io/provisioned-by", "example.com/disks"))
        .await;
    fails(bin.unmoor(&format!("trash put pv/{} --for 1ms -y", name(&old.volume))).await, "which is Retain");
    bin.set_delete_after(Some("1ms")).await;
    bin.witness().await;
    bin.assert_retained(&old).await;
}

#[tokio::test]
async fn only_a_purge_erases_a_volume_in_the_trash_and_it_puts_the_provisioners_finalizer_back() {
    let bin = Bin::new(Some("1h")).await;
    let disk = bin.covered("data", "a").await;
    // With no provisioner to remove it, it stays as a slow one would leave it.
    let finalizers = |names: &[&str]| json!({"metadata": {"finalizers": names}});
    let external =
        annotated(finalizers(&[PROVISIONERS]), "pv.kubernetes.io/provisioned-by", "example.com/disks");
    bin.patch(&disk.volume, external).await;
    assert_says(
        bin.admin.delete(&disk.volume).await.unwrap_err(),
        &format!("kubectl delete pvc/data -n {}", bin.name),
    );
    bin.throw_away(&disk).await;
    bin.patch(&disk.volume, finalizers(&[])).await;

    assert_says(bin.admin.delete(&disk.volume).await.unwrap_err(), "this volume is in the trash");
    let as_in_git = with(setting_policy("Delete"), annotating("trash", None));
    for (patch, refusal) in [
        (json!({"spec": {"claimRef": null}}), "would let any claim bind"),
        (setting_policy("Delete"), "would erase it unchecked"),
        (setting_policy("Recycle"), "would erase it unchecked"),
        (as_in_git, "would erase it unchecked"),
    ] {
        assert_says(bin.admin.patch(&disk.volume, patch).await.unwrap_err(), refusal);
    }
    let mut namesake = from_backup(disk.claim.clone());
    namesake["metadata"]["annotations"] = json!({});
    let namesake = bin.create(namesake).await;
    bin.witness().await;
    assert_eq!(bin.now(&namesake).await["status"]["phase"], "Pending");
    bin.remove(&namesake).await;

    fails(bin.unmoor("trash purge pvc/data").await, "pass --yes");
    bin.assert_retained(&disk).await;
    succeeds(bin.unmoor("trash purge --all --yes").await);
    let purged = bin.now(&disk.volume).await;
    assert_eq!(reclaim_policy(&purged), "Delete");
    assert_says(&purged["metadata"]["finalizers"], PROVISIONERS);
    assert_eq!(bin.listed().await, ["data Purged"]);
    fails(bin.unmoor("restore pvc/data").await, "has been purged");
    let rebind = json!({"spec": {"claimRef": {"uid": "another"}}});
    assert_says(bin.admin.patch(&disk.volume, rebind).await.unwrap_err(), "no claim may have it");
    bin.lose(&disk.volume).await;
}

#[tokio::test]
async fn a_retain_or_kept_volume_is_erased_only_when_it_is_named_and_has_a_provisioner() {
    let bin = Bin::new(Some("1h")).await;
    let (retained, kept) =
        (bin.provisioned("retained", "Retain").await, bin.provisioned("kept", "Delete").await);
    let (by_hand, copy) =
        (bin.disk("by-hand", "by-hand", "Retain").await, bin.provisioned("copy", "Retain").await);
    let protected = bin.provisioned("protected", "Retain").await;
    bin.patch(&kept.claim, annotating("keep", Some("true"))).await;
    bin.patch(&copy.volume, json!({"metadata": {"labels": {"velero.io/restore-name": "drill"}}})).await;
    for disk in [&retained, &kept, &by_hand, &copy, &protected] {
        bin.remove(&bin.cover(&disk.claim, true).await).await;
        bin.phase(&disk.volume, "Released").await;
    }
    bin.patch(&protected.volume, annotating("protect", Some("an audit"))).await;
    let named = |disk: &Disk| format!("trash purge pv/{}", name(&disk.volume));
    for (disk, why) in
        [(&by_hand, "no provisioner"), (&copy, "a copy from a backup"), (&protected, "an audit")]
    {
        fails(bin.unmoor(&(named(disk) + " --yes")).await, why);
        bin.assert_retained(disk).await;
    }
    fails(bin.unmoor("trash purge --all --yes").await, &named(&kept));
    for disk in [&retained, &kept] {
        fails(bin.unmoor(&format!("trash purge pvc/{} --yes", name(&disk.claim))).await, &named(disk));
        fails(bin.unmoor(&named(disk)).await, "pass --yes");
        bin.assert_retained(disk).await;
        let purge = bin.unmoor(&(named(disk) + " --yes")).await;
        assert_says(stderr(&purge), r#"cause="purge""#);
        assert_eq!(reclaim_policy(&bin.now(&disk.volume).await), "Delete");
        assert_says(&bin.cluster.erasures(name(&disk.volume)).await[0], r#"cause="purge""#);
    }
}

#[tokio::test]
async fn the_namespace_is_told_of_the_trash_and_an_expiry_is_one_line_of_the_log() {
    let bin = Bin::new(Some("50ms")).await;
    let disk = bin.covered("data", "data").await;
    bin.remove(&disk.claim).await;
    bin.assert_erased(&disk).await;
    assert_says(bin.told(&disk.claim, "InTrash").await, "its data is in the trash until 20");
    assert_says(bin.told(&disk.claim, "Purged").await, "its time was up");
    bin.witness().await;
    let [line] = &bin.cluster.erasures(name(&disk.volume)).await[..] else { panic!("not one line") };
    let (claim, handle) =
        (format!(r#"claim="{}/data""#, bin.name), format!("handle={:?}", disk.data.parent().unwrap()));
    for field in [&claim, &handle, "bytes=2147483648", r#"cause="expiry""#] {
        assert_says(line, field);
    }
}

#[tokio::test]
async fn applying_retain_on_the_server_keeps_a_trashed_volume_and_patching_it_does_not() {
    let bin = Bin::new(Some("unread")).await;
    let (applied, patched) = (bin.covered("applied", "a").await, bin.covered("patched", "p").await);
    for disk in [&applied, &patched] {
        bin.throw_away(disk).await;
    }
    let manifest =
        with(object("v1", "PersistentVolume", "", name(&applied.volume)), setting_policy("Retain"));
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, manifest.to_string()).unwrap();
    succeeds(bin.cluster.kubectl(&format!("apply --server-side -f {}", file.path().display())).await);
    bin.patch(&patched.volume, setting_policy("Retain")).await;

    bin.set_delete_after(Some("50ms")).await;
    bin.assert_erased(&patched).await;
    bin.witness().await;
    bin.assert_retained(&applied).await;
}
