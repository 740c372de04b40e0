//! Partitions that change their size.

use std::path::{Path, PathBuf};

use super::site::*;

const ENTRY: &str = "6f1c2f0e-5b0a-4c57-9d53-0e1f6a8b7c21";
const ANOTHER_ENTRY: &str = "11111111-2222-4333-8444-555555555555";

/// Writes a table with one partition, and tells the kernel, which need not be able to read tables itself.
fn partition(disk: &Path, mebibytes: u64, entry: &str) -> PathBuf {
    let (sectors, part) = (mebibytes * 2048, PathBuf::from(format!("{}p1", disk.display())));
    let tell = if part.exists() { r#"resizepart "$0" 1"# } else { r#"addpart "$0" 1 2048"# };
    let script = format!(
        r#"printf 'label: gpt\nstart=2048, size={sectors}, uuid={entry}\n' |
           sfdisk --quiet --force --no-reread --no-tell-kernel --wipe-partitions=never "$0"; {tell} {sectors}"#
    );
    run("sh", &["-ec", &script], disk);
    part
}

/// The kernel keeps a partition that was added by hand, also after its loop device has been detached.
struct Disk(PathBuf);

impl Drop for Disk {
    fn drop(&mut self) {
        let _ = std::process::Command::new("delpart").arg(&self.0).arg("1").status();
    }
}

#[tokio::test]
async fn a_grown_partition_is_still_its_volumes_and_its_claim_can_follow() {
    let Some(mut site) = Site::new().await else { return };
    let disk = Disk(site.home.scratch.disk("disk", 512 << 20).unwrap());
    let class = site.create(driver_class(&format!("{}-xfs", site.name), json!({"fsType": "xfs"}))).await;
    let spec = json!({"storageClassName": name(&class), "reclaimPolicy": "Delete"});
    let part = partition(&disk.0, 300, ENTRY);
    let volume = site.available("v", raw(&part, spec.clone())).await;
    let claim = site.bound("data", &volume).await;
    site.patch(&claim, asking_for("400Mi")).await;
    site.until(&claim, |claim| claim["status"].to_string().contains("enlarge the disk or partition")).await;

    // As fdisk does it: the entry is made anew. The file system tells whose it is.
    partition(&disk.0, 400, ANOTHER_ENTRY);
    site.failed(
        &site.create(site.volume("other", raw(&part, spec))).await,
        "DeviceRefused",
        "holds the data",
    )
    .await;
    site.remove(&site.volume("other", json!({}))).await;
    site.restart_agent().await;
    site.until(&claim, |claim| claim["status"]["capacity"]["storage"] == "400Mi").await;
    site.delete(&claim).await;
    site.delete(&volume).await;
    site.assert_nothing_is_left_of(&volume).await;
    assert_eq!(probe("TYPE", &part), "");
}

#[tokio::test]
async fn in_block_mode_a_larger_partition_is_the_same_only_with_the_same_entry() {
    let Some(mut site) = Site::new().await else { return };
    let disk = Disk(site.home.scratch.disk("disk", 64 << 20).unwrap());
    let part = partition(&disk.0, 16, ENTRY);
    let volume = site.available("v", raw(&part, json!({"mode": "Block", "reclaimPolicy": "Wipe"}))).await;
    mark(&part);
    partition(&disk.0, 32, ENTRY);
    site.restart_agent().await;
    site.until(&volume, |found| found["status"]["capacity"] == "32Mi").await;
    assert!(is_marked(&site.home.link(uid(&volume))));

    partition(&disk.0, 48, ANOTHER_ENTRY);
    site.restart_agent().await;
    site.failed(&volume, "DeviceMissing", ENTRY).await;
    site.remove(&volume).await;
    site.kept(uid(&volume), "NotErased").await;
    assert!(is_marked(&part));
}

#[tokio::test]
async fn in_block_mode_a_larger_partition_of_an_mbr_is_never_the_same() {
    let Some(mut site) = Site::new().await else { return };
    let disk = Disk(site.home.scratch.disk("disk", 64 << 20).unwrap());
    let write_table = |sectors: u64, tell: &str| {
        let script = format!(
            r#"printf 'label: dos\nlabel-id: 0xcf1b90b0\nstart=2048, size={sectors}\n' |
               sfdisk --quiet --force --no-reread --no-tell-kernel --wipe-partitions=never "$0"; {tell} {sectors}"#
        );
        run("sh", &["-ec", &script], &disk.0);
    };
    write_table(32768, r#"addpart "$0" 1 2048"#);
    let part = PathBuf::from(format!("{}p1", disk.0.display()));
    let volume = site.available("v", raw(&part, json!({"mode": "Block", "reclaimPolicy": "Wipe"}))).await;
    mark(&part);
    write_table(65536, r#"resizepart "$0" 1"#);
    site.restart_agent().await;
    site.failed(&volume, "DeviceMissing", "").await;
    site.remove(&volume).await;
    site.kept(uid(&volume), "NotErased").await;
    assert!(is_marked(&part));
}
