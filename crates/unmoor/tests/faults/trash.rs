//! A restore and an expiry that race for one volume.

use std::path::Path;
use std::process::{Output, Stdio};

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use tokio::process::Child;
use tokio::time::timeout;
use unmoor_sandbox::objects::{class_claim, object, volume, with};
use unmoor_sandbox::proxy::{Fault, Proxy, Request, Target, When};

use crate::operator::{PATIENCE, Program};
use crate::rig::{BINARY, HOME, Rig};
use crate::text;
use crate::user::User;

fn class() -> Value {
    let fields = json!({"metadata": {"annotations": {"unmoor.dev/delete-after": "1ms"}}, "provisioner": "csi.example.com"});
    with(object("storage.k8s.io/v1", "StorageClass", "", "trash"), fields)
}

fn claim() -> Value {
    class_claim(HOME, "data", "trash", "1Gi")
}

/// Its provisioner never comes, so once purged it stays to be looked at.
fn disk(claim: &Value) -> Value {
    let provisioned = json!({"annotations": {"pv.kubernetes.io/provisioned-by": "csi.example.com"}});
    with(
        volume("disk", "csi.example.com", "Delete", claim),
        json!({"metadata": provisioned, "spec": {"storageClassName": "trash"}}),
    )
}

fn has(volume: &Value, mark: &str) -> bool {
    volume["metadata"]["annotations"][mark].is_string()
}

fn restore(rig: &Rig, kubeconfig: &Path) -> Result<Child> {
    let mut command = tokio::process::Command::from(rig.sandbox.command(BINARY));
    command.env("KUBECONFIG", kubeconfig).args(["restore", "pvc/data", "-n", HOME]);
    Ok(command.stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true).spawn()?)
}

/// Checks that the restore's word is true, and returns whether it won.
async fn has_won(rig: &Rig, disk: &Value, restore: &Output) -> Result<bool> {
    // A restore that lost has deleted its claim, which Kubernetes holds for a moment.
    let is_deleted = |found: &Value| found["metadata"]["deletionTimestamp"].is_string();
    if let Some(deleted) = rig.admin.get(&claim()).await?.filter(is_deleted) {
        ensure!(deleted["status"]["phase"] != "Bound", "{deleted}");
        rig.admin.until_gone(&deleted).await?;
    }
    let (claim, disk) = (rig.admin.get(&claim()).await?, rig.admin.get(disk).await?.unwrap_or_default());
    let (said, spec) = (String::from_utf8_lossy(&restore.stderr), &disk["spec"]);
    match claim {
        Some(claim) => ensure!(
            restore.status.success()
                && claim["status"]["phase"] == "Bound"
                && spec["claimRef"]["uid"] == claim["metadata"]["uid"]
                && spec["persistentVolumeReclaimPolicy"] == "Retain",
            "{said}\n{claim}\n{disk}"
        ),
        None => {
            ensure!(said.contains("has been purged") && has(&disk, "unmoor.dev/purged"), "{said}\n{disk}")
        }
    }
    Ok(restore.status.success())
}

/// The fault decides who wins. The scenario then goes on until the volume is purged either way.
pub async fn restore_races_expiry(user: &mut User) -> Result<()> {
    let rig = user.rig.clone();
    user.create(class()).await?;
    let data = user.create(claim()).await?;
    let disk = user.bind(&data, disk(&data)).await?;
    let is_marked =
        async |rig: &Rig, mark: &str| Ok(rig.admin.get(&disk).await?.is_some_and(|found| has(&found, mark)));
    user.until("the cover", async |rig, _| is_marked(rig, "unmoor.dev/trash").await).await?;

    user.delete(&data).await?;
    rig.admin.until(&disk, "its release", |found| found["status"]["phase"] == "Released").await?;
    let mut restoring = restore(&rig, rig.sandbox.kubeconfig())?;
    user.until("the restore to end", async |_, _| Ok(restoring.try_wait()?.is_some())).await?;
    let mut output = restoring.wait_with_output().await?;
    // A restore that a restart cuts short is run again, as its user would.
    if String::from_utf8_lossy(&output.stderr).contains("API server") {
        output = restore(&rig, rig.sandbox.kubeconfig())?.wait_with_output().await?;
    }
    if has_won(&rig, &disk, &output).await? {
        rig.admin.delete(&claim()).await?;
    }
    user.until("the purge", async |rig, _| is_marked(rig, "unmoor.dev/purged").await).await
}

/// The purge has passed its live check, and is held in flight until each point of the restore in turn.
#[tokio::test(flavor = "multi_thread")]
async fn a_purge_in_flight_lands_before_the_restore_binds_or_not_at_all() -> Result<()> {
    let rig = Rig::start().await?;
    rig.admin.create(&class()).await?;
    for (lands_before_write, is_killed, wins) in
        [(1, false, false), (2, false, false), (3, false, true), (3, true, true)]
    {
        let data = rig.admin.create(&claim()).await?;
        let disk = rig.admin.create(&disk(&data)).await?;
        let operator = Program::Operator.start(&rig).await?;
        let is_purge = |write: &Request| has(&write.body, "unmoor.dev/purged");
        let purge = operator.proxy.inject(Target::write(is_purge), When::Before, Fault::Hold);
        rig.admin.until(&data, "its binding", |found| found["status"]["phase"] == "Bound").await?;
        rig.admin.until(&disk, "the cover", |found| has(found, "unmoor.dev/trash")).await?;
        rig.admin.delete(&data).await?;
        timeout(PATIENCE, purge.reached()).await?;

        let proxy = Proxy::start(&rig.sandbox, rig.sandbox.kubeconfig()).await?;
        let (when, write) = if wins { (When::After, 2) } else { (When::Before, lands_before_write) };
        let gate = proxy.inject(Target::nth_write(write), when, Fault::Hold);
        let mut restoring = restore(&rig, proxy.kubeconfig())?;
        timeout(PATIENCE, gate.reached()).await?;
        purge.release();
        let has_landed = |request: &Request| is_purge(request) && request.completed.is_some();
        unmoor_sandbox::eventually("the purge", || async {
            Ok((operator.proxy.count(has_landed) > 0).then_some(()))
        })
        .await?;
        if is_killed {
            // The volume is the new claim's already, so Kubernetes finishes the binding.
            restoring.kill().await?;
            let bound =
                rig.admin.until(&claim(), "its binding", |found| found["status"]["phase"] == "Bound").await?;
            assert_eq!(text(&bound["spec"]["volumeName"]), "disk");
        } else {
            gate.release();
            assert_eq!(has_won(&rig, &disk, &restoring.wait_with_output().await?).await?, wins);
        }
        operator.kill().await;
        let left: Vec<Value> =
            [rig.admin.get(&claim()).await?, rig.admin.get(&disk).await?].into_iter().flatten().collect();
        rig.clear(&left).await?;
    }
    Ok(())
}
