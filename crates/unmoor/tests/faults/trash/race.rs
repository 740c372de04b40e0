//! A restore and an expiry that race for one volume.

use anyhow::{Result, ensure};
use tokio::time::timeout;
use unmoor_sandbox::proxy::{Fault, Proxy, Request, Target, When};

use super::*;
use crate::operator::{PATIENCE, Program};

/// Checks that the restore's word is true, and returns whether it won.
async fn has_won(rig: &Rig, disk: &Value, restore: &Output) -> Result<bool> {
    // A restore that lost has deleted its claim, which Kubernetes holds for a moment.
    let is_deleted = |found: &Value| found["metadata"]["deletionTimestamp"].is_string();
    if let Some(deleted) = rig.admin.get(&claim("data")).await?.filter(is_deleted) {
        ensure!(deleted["status"]["phase"] != "Bound", "{deleted}");
        rig.admin.until_gone(&deleted).await?;
    }
    let (claim, disk) =
        (rig.admin.get(&claim("data")).await?, rig.admin.get(disk).await?.unwrap_or_default());
    let (said, spec) = (String::from_utf8_lossy(&restore.stderr), &disk["spec"]);
    match claim {
        Some(claim) => ensure!(
            restore.status.success()
                && claim["status"]["phase"] == "Bound"
                && spec["claimRef"]["uid"] == claim["metadata"]["uid"]
                && !has(&disk, PURGED),
            "{said}\n{claim}\n{disk}"
        ),
        None => {
            ensure!(said.contains("has been purged") && has(&disk, PURGED), "{said}\n{disk}")
        }
    }
    Ok(restore.status.success())
}

/// The fault decides who wins. The scenario then goes on until the volume is purged either way.
pub async fn restore_races_expiry(user: &mut User) -> Result<()> {
    let rig = user.rig.clone();
    user.create(class("1ms")).await?;
    let (data, disk) = bound(user, "data").await?;
    until(user, &data, "covered", is_covered).await?;

    user.delete(&data).await?;
    user.until_phase(&disk, "Released").await?;
    let output = restore(user).await?;
    // The claim that a restore made in vain may be covered, and so need the operator to go.
    let is_settled = async |rig: &Rig, _| {
        Ok(rig.admin.get(&claim("data")).await?.unwrap_or_default()["metadata"]["deletionTimestamp"]
            .is_null())
    };
    user.until("a claim made in vain to go", is_settled).await?;
    if has_won(&rig, &disk, &output).await? {
        until(user, &disk, "as it was", is_as_new).await?;
        rig.admin.delete(&claim("data")).await?;
    }
    until(user, &disk, "purged", |found| has(found, PURGED)).await
}

/// The purge has passed its live check, and is held in flight until each point of the restore in turn.
#[tokio::test(flavor = "multi_thread")]
async fn a_purge_in_flight_lands_before_the_restore_binds_or_not_at_all() -> Result<()> {
    let rig = Rig::start().await?;
    rig.admin.create(&class("1ms")).await?;
    for (lands_before_write, is_killed, wins) in
        [(1, false, false), (2, false, false), (3, false, true), (3, true, true)]
    {
        let data = rig.admin.create(&claim("data")).await?;
        let disk = rig.admin.create(&disk(&data)).await?;
        let operator = Program::Operator.start(&rig).await?;
        let is_purge = |write: &Request| has(&write.body, PURGED);
        let purge = operator.proxy.inject(Target::write(is_purge), When::Before, Fault::Hold);
        rig.admin.until(&data, "its binding", |found| found["status"]["phase"] == "Bound").await?;
        rig.admin.until(&data, "the cover", is_covered).await?;
        rig.admin.delete(&data).await?;
        timeout(PATIENCE, purge.reached()).await?;

        let proxy = Proxy::start(&rig.sandbox, rig.sandbox.kubeconfig()).await?;
        let (when, write) = if wins { (When::After, 2) } else { (When::Before, lands_before_write) };
        let gate = proxy.inject(Target::nth_write(write), when, Fault::Hold);
        let mut restoring = start_restore(&rig, proxy.kubeconfig())?;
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
            let bound = rig
                .admin
                .until(&claim("data"), "its binding", |found| found["status"]["phase"] == "Bound")
                .await?;
            assert_eq!(text(&bound["spec"]["volumeName"]), "data-disk");
        } else {
            gate.release();
            assert_eq!(has_won(&rig, &disk, &restoring.wait_with_output().await?).await?, wins);
        }
        operator.kill().await;
        let left: Vec<Value> = [rig.admin.get(&claim("data")).await?, rig.admin.get(&disk).await?]
            .into_iter()
            .flatten()
            .collect();
        rig.clear(&left).await?;
    }
    Ok(())
}
