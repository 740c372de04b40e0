//! Claims that grow. ext4 does so in the guest, since that takes a capability which containers often lack.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::site::*;

/// A claim with an xfs file system that is mounted as a pod's would be, and has a file.
async fn mounted(site: &Site) -> (Value, Value, PathBuf) {
    let class = site.create(driver_class(&format!("{}-xfs", site.name), json!({"fsType": "xfs"}))).await;
    let (claim, volume) = site.provisioned("data", name(&class), "300Mi").await;
    let folder = site.home.scratch.path().join("mounted");
    fs::create_dir(&folder).unwrap();
    run("mount", &[site.home.link(uid(&volume)).to_str().unwrap()], &folder);
    fs::write(folder.join("file"), "precious").unwrap();
    (claim, volume, folder)
}

fn mebibytes(folder: &Path) -> u64 {
    let found = rustix::fs::statvfs(folder).unwrap();
    (found.f_blocks * found.f_frsize) >> 20
}

async fn has_grown(site: &Site, (claim, volume): (&Value, &Value), size: &str) {
    let status =
        site.until(claim, |claim| claim["status"]["capacity"]["storage"] == size).await["status"].take();
    assert_eq!((&status["conditions"], &status["allocatedResourceStatuses"]), (&Value::Null, &Value::Null));
    assert_eq!(status["allocatedResources"]["storage"], size);
    site.until(&published(volume), |found| found["spec"]["capacity"]["storage"] == size).await;
    site.until(volume, |found| found["spec"]["growTo"].is_null() && found["status"]["capacity"] == size)
        .await;
}

#[tokio::test]
async fn a_crash_at_any_step_of_growth_loses_nothing_and_the_growth_ends() {
    let Some(mut site) = Site::new().await else { return };
    let (claim, volume, folder) = mounted(&site).await;
    let (mut size, before) = (300, mebibytes(&folder));
    for step in ["extend", "resize-loop", "fill", "mounted", "note-size"] {
        size += 20;
        let gate = site.gate();
        site.patch(&claim, asking_for(&format!("{size}Mi"))).await;
        let held = gate.hold(step).await;
        assert_eq!(condition(&site.now(&claim).await["status"], "Resizing")["status"], "True");
        site.restart_agent().await;
        drop((gate, held));
        has_grown(&site, (&claim, &volume), &format!("{size}Mi")).await;
        assert_eq!(mebibytes(&folder) - before, size - 300, "after a crash at {step}");
        assert!(fs::metadata(site.home.file(uid(&volume))).unwrap().blocks() * 512 >= size << 20);
    }
    assert_eq!(fs::read_to_string(folder.join("file")).unwrap(), "precious");
    run("umount", &[], &folder);

    // It also grows while nothing has it mounted.
    site.patch(&claim, asking_for("500Mi")).await;
    has_grown(&site, (&claim, &volume), "500Mi").await;
    site.delete(&claim).await;
    site.assert_nothing_is_left_of(&volume).await;
}

#[tokio::test]
async fn growth_beyond_the_room_is_reported_changes_nothing_and_can_be_lowered() {
    let Some(mut site) = Site::without_agent().await else { return };
    site.home.scratch.mount_tmpfs("state", 400 << 20).unwrap();
    site.start_agent();
    let (claim, volume, folder) = mounted(&site).await;
    let (file, before) = (site.home.file(uid(&volume)), mebibytes(&folder));
    for (size, says) in [("100E", "no volume can hold"), ("1Gi", "room for it to grow to")] {
        site.patch(&claim, asking_for(size)).await;
        let failed =
            site.until(&claim, |claim| claim["status"]["conditions"].to_string().contains(says)).await;
        assert_eq!(failed["status"]["allocatedResourceStatuses"]["storage"], "ControllerResizeInfeasible");
        assert_eq!(failed["status"]["capacity"]["storage"], "300Mi");
    }
    assert_eq!((fs::metadata(&file).unwrap().len(), mebibytes(&folder)), (300 << 20, before));
    assert_eq!(site.now(&volume).await["status"]["phase"], "Available");

    site.patch(&claim, asking_for("340Mi")).await;
    has_grown(&site, (&claim, &volume), "340Mi").await;
    assert_eq!(mebibytes(&folder), before + 40);
}

#[tokio::test]
async fn a_request_that_is_lowered_in_mid_growth_shrinks_nothing_and_still_counts_for_quota() {
    let Some(site) = Site::new().await else { return };
    let (claim, volume, _) = mounted(&site).await;
    let gate = site.gate();
    site.patch(&claim, asking_for("400Mi")).await;
    let held = gate.hold("fill").await;
    site.patch(&claim, asking_for("310Mi")).await;
    site.until(&volume, |found| found["spec"]["growTo"] == "310Mi").await;
    assert_eq!(site.now(&claim).await["status"]["allocatedResources"]["storage"], "400Mi");
    drop((gate, held));
    has_grown(&site, (&claim, &volume), "400Mi").await;
}

#[tokio::test]
async fn a_file_in_block_mode_grows_too() {
    let Some(site) = Site::new().await else { return };
    let class = site.create(driver_class(&format!("{}-block", site.name), json!({}))).await;
    let volume = site.available("v", small(json!({"mode": "Block", "storageClassName": name(&class)}))).await;
    let (claim, device) = (site.bound("data", &volume).await, site.home.link(uid(&volume)));
    mark(&device);
    site.patch(&claim, asking_for("64Mi")).await;
    has_grown(&site, (&claim, &volume), "64Mi").await;
    write_at(&device, 63 << 20, b"past the old end");
    assert!(is_marked(&device));
}

#[tokio::test]
async fn a_volume_that_is_mounted_read_only_takes_no_room_until_it_can_grow() {
    let Some(site) = Site::new().await else { return };
    let (claim, volume, folder) = mounted(&site).await;
    run("mount", &["-o", "remount,ro"], &folder);
    site.patch(&claim, asking_for("400Mi")).await;
    site.until(&claim, |claim| claim["status"]["conditions"].to_string().contains("mounted read-only")).await;
    assert_eq!(fs::metadata(site.home.file(uid(&volume))).unwrap().len(), 300 << 20);
    run("umount", &[], &folder);
    has_grown(&site, (&claim, &volume), "400Mi").await;
}
