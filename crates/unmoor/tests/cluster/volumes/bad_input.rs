//! Each mistake gets its cause, recovers when it is mended, and never prevents deletion.

use std::fs;

use super::site::*;

#[tokio::test]
async fn the_schema_rejects_what_it_can() {
    let admin = Cluster::shared().await.sandbox.admin();
    let volume = |spec: Value| local_volume("rejected", "nowhere", "local", spec);
    let lvm = |group: &str| json!({"lvmLogicalVolume": {"vgName": group, "size": "1Gi"}});
    let mut mistakes = vec![
        (json!({}), "exactly one of"),
        (with(sparse("1Gi"), lvm("vg")), "exactly one of"),
        (json!({"sparseLoopDevice": {"size": 0}}), "positive size"),
        (json!({"rawBlockDevice": {"devicePath": "--all"}}), "devicePath"),
        (lvm("--force"), "vgName"),
        (small(json!({"adopt": {"uuid": "../../etc/passwd"}})), "uuid"),
        (small(json!({"mode": "block"})), "mode"),
    ];
    mistakes.extend(
        ["0", "-1Gi", "0.0Mi", "ten", "1GB", "2Ei", "1e999999999"]
            .map(|size| (sparse(size), "positive size")),
    );
    for (spec, says) in mistakes {
        assert_says(admin.create(&volume(spec)).await.unwrap_err(), says);
    }

    let accepted = admin.create(&volume(sparse("1.5Gi"))).await.unwrap();
    for (edit, field) in [
        (json!({"nodeName": "other"}), "nodeName"),
        (json!({"mode": "Block"}), "mode"),
        (sparse("2Gi"), "sparseLoopDevice"),
        (with(lvm("vg"), json!({"sparseLoopDevice": null})), "lvmLogicalVolume"),
        (json!({"adopt": {"uuid": "abc"}}), "adopt"),
    ] {
        assert_says(
            admin.patch(&accepted, json!({"spec": edit})).await.unwrap_err(),
            &format!("{field} cannot be changed"),
        );
    }
    admin.patch(&accepted, json!({"spec": {"reclaimPolicy": "Wipe"}})).await.unwrap();
}

#[tokio::test]
async fn a_bad_class_is_a_failure_that_can_be_mended_or_deleted() {
    let Some(site) = Site::new().await else { return };
    let class = format!("{}-bad", site.name);
    let victim = site.disk("victim");
    for (parameters, reason, says) in [
        (Value::Null, "InvalidClass", "does not exist"),
        (json!({"fsType": "../bin/sh"}), "InvalidClass", "neither ext4 nor xfs"),
        (json!({"mkfsOptions": "-m 0"}), "InvalidClass", "JSON array"),
        (json!({"mkfsOptions": json!([victim]).to_string()}), "InvalidClass", "no other device"),
        (json!({"mkfsOptions": r#"["-n"]"#}), "InvalidClass", "mkfs left no file system"),
        (json!({"mkfsOptions": r#"["-b", "seven"]"#}), "DeviceError", "invalid block size"),
    ] {
        if !parameters.is_null() {
            site.create(local_class(&class, parameters.clone())).await;
        }
        let spec = small(json!({"storageClassName": class}));
        let doomed =
            site.create(site.volume("doomed", with(spec.clone(), json!({"reclaimPolicy": "Retain"})))).await;
        site.failed(&doomed, reason, says).await;
        site.delete(&doomed).await;
        site.assert_nothing_is_left_of(&doomed).await;

        let mended = site.create(site.volume("mended", spec)).await;
        site.failed(&mended, reason, says).await;
        let _ = site.admin.delete(&local_class(&class, json!({}))).await;
        let good = site.create(local_class(&class, json!({}))).await;
        site.phase(&mended, "Available").await;
        site.remove(&mended).await;
        site.remove(&good).await;
    }
    assert_eq!(probe("TYPE", &victim), "");
}

#[tokio::test]
async fn a_missing_device_is_waited_for_and_never_prevents_deletion() {
    let Some(mut site) = Site::new().await else { return };
    let path = site.home.scratch.path().join("by-id; rm -rf $HOME");
    let spec = raw(&path, json!({"reclaimPolicy": "Wipe"}));
    let (doomed, volume) =
        (site.create(site.volume("doomed", spec.clone())).await, site.create(site.volume("v", spec)).await);
    site.failed(&doomed, "DeviceMissing", "there is no device at").await;
    site.remove(&doomed).await;
    fs::write(&path, "text").unwrap();
    site.failed(&volume, "DeviceRefused", "is not a block device").await;

    let disk = site.disk("disk");
    fs::remove_file(&path).and_then(|()| std::os::unix::fs::symlink(&disk, &path)).unwrap();
    site.phase(&volume, "Available").await;

    run("losetup", &["--detach"], &disk);
    site.restart_agent().await;
    site.failed(&volume, "DeviceMissing", "is not on this node").await;
    site.remove(&volume).await;
    site.kept(uid(&volume), "NotErased").await;
}

#[tokio::test]
async fn a_full_disk_is_a_failure_that_recovers_and_never_prevents_deletion() {
    let Some(mut site) = Site::without_agent().await else { return };
    let filler = site.home.scratch.mount_tmpfs("state", 48 << 20).unwrap().join("filler");
    site.start_agent();
    let first = site.available("first", small(json!({"reclaimPolicy": "Wipe"}))).await;
    fs::write(&filler, vec![1; 48 << 20]).unwrap_err();
    let second = site.create(site.volume("second", small(json!({})))).await;
    site.failed(&second, "NoRoom", "and not for 32.0 MiB").await;
    site.remove(&first).await;

    fs::remove_file(&filler).unwrap();
    site.phase(&second, "Available").await;
    site.delete(&second).await;
    site.assert_nothing_is_left_of(&second).await;
}

#[tokio::test]
async fn a_template_that_kubernetes_refuses_is_a_failure_that_can_be_mended() {
    let Some(site) = Site::new().await else { return };
    let template = |label: &str| json!({"template": {"metadata": {"labels": {"app": label}}}});
    let volume = site.create(site.volume("v", small(template("no spaces")))).await;
    site.failed(&volume, "Refused", "metadata.labels").await;
    site.patch(&volume, json!({"spec": template("fine")})).await;
    site.phase(&volume, "Available").await;
}

#[tokio::test]
async fn an_agent_that_cannot_read_a_record_does_not_start() {
    let Some(mut site) = Site::without_agent().await else { return };
    fs::create_dir_all(site.home.state_dir.join("records")).unwrap();
    fs::write(site.home.state_dir.join("records/abc.json"), "{").unwrap();
    site.start_agent();
    let agent = site.agent.as_ref().unwrap();
    assert_eq!(agent.wait().await, 1);
    assert_says(agent.log_tail(), "records/abc.json: EOF");
}
