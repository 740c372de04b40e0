//! A volume's way into the trash, and each way out.

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use unmoor_sandbox::objects::{pod, with};

use super::*;

const PROVISIONERS: &str = "external-provisioner.volume.kubernetes.io/finalizer";

/// Two claims wait for a pod. The user sets one's volume to `Retain` at the last moment.
pub async fn cover(user: &mut User) -> Result<()> {
    user.create(class("1h")).await?;
    let (data, disk) = bound(user, "data").await?;
    let (mine, my_disk) = bound(user, "mine").await?;
    let on_node = json!({"spec": {"nodeName": "node", "terminationGracePeriodSeconds": 0}});
    let server = user.create(with(pod(HOME, "server", &["data", "mine"]), on_node)).await?;
    for claim in [&data, &mine] {
        until(user, claim, "covered", is_covered).await?;
    }

    user.delete(&data).await?;
    user.delete(&mine).await?;
    user.until_at_rest().await?;

    user.patch(&my_disk, retaining()).await?;
    user.delete(&server).await?;
    until(user, &disk, "in the trash", is_in_trash).await?;
    let is_left_alone = |found: &Value| found["status"]["phase"] == "Released" && !has(found, TRASH);
    until(user, &my_disk, "left alone", is_left_alone).await
}

/// A volume comes back, and goes to the trash once more.
pub async fn restored(user: &mut User) -> Result<()> {
    user.create(class("1h")).await?;
    let (data, disk) = bound(user, "data").await?;
    until(user, &data, "covered", is_covered).await?;

    user.delete(&data).await?;
    until(user, &disk, "in the trash", is_in_trash).await?;

    // The command is no step, so this one begins its act.
    user.patch(&disk, json!({"metadata": {"labels": {"wanted": "back"}}})).await?;
    let output = restore(user).await?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    until(user, &disk, "as it was", is_as_new).await?;

    user.delete(&claim("data")).await?;
    until(user, &disk, "in the trash again", is_in_trash).await
}

/// A team swaps a volume back in, through an operator that meets the faults.
pub async fn replaced_by_a_team(user: &mut User) -> Result<()> {
    user.create(class("1h")).await?;
    let (data, old) = bound(user, "data").await?;
    until(user, &data, "covered", is_covered).await?;

    user.delete(&data).await?;
    until(user, &old, "in the trash", is_in_trash).await?;

    let again = user.create(claim("data")).await?;
    let another = json!({"metadata": {"name": "new-disk"}, "spec": {"csi": {"volumeHandle": "new"}}});
    let new = user.bind(&again, with(disk(&again), another)).await?;
    until(user, &again, "covered", is_covered).await?;

    user.patch(&old, json!({"metadata": {"labels": {"wanted": "back"}}})).await?;
    let rig = user.rig.clone();
    // A write that fails ends the command, and its user runs it again.
    for tries_left in (0..3).rev() {
        let mut restoring =
            start(&rig, &rig.team, &["restore", "pvc/data", "-n", HOME, "--replace", "--yes"])?;
        user.until("the restore to end", async |_, _| Ok(restoring.try_wait()?.is_some())).await?;
        let output = restoring.wait_with_output().await?;
        if output.status.success() {
            break;
        }
        ensure!(tries_left > 0, "{}", String::from_utf8_lossy(&output.stderr));
    }
    until(user, &old, "as it was", is_as_new).await?;
    until(user, &new, "kept", |found| is_in_trash(found) && mark(found)["noExpiry"].is_string()).await
}

/// An expired volume waits for another of the same handle, and gets its provisioner's finalizer back.
pub async fn purge(user: &mut User) -> Result<()> {
    let held_by = |finalizers: &[&str]| json!({"metadata": {"finalizers": finalizers}});
    user.create(class("1ms")).await?;
    let data = user.create(claim("data")).await?;
    let old = user.bind(&data, with(disk(&data), held_by(&[PROVISIONERS]))).await?;
    until(user, &data, "covered", is_covered).await?;

    // A `Retain` twin would end its expiry for good.
    let same_handle = json!({"spec": {"csi": old["spec"]["csi"]}});
    let twin = user.create(with(disk(&claim("twin")), same_handle)).await?;
    user.delete(&data).await?;
    until(user, &old, "held up", |found| has(found, "unmoor.dev/waiting-for")).await?;

    // As its provisioner does with a `Retain` volume.
    user.patch(&old, held_by(&["kubernetes.io/pv-protection"])).await?;
    user.delete(&twin).await?;
    let is_held = |found: &Value| items(&found["metadata"]["finalizers"]).contains(&PROVISIONERS.into());
    until(user, &old, "purged", |found| has(found, PURGED) && deletes(found) && is_held(found)).await
}
