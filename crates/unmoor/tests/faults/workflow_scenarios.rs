//! The scenarios of persistent job storage.

use anyhow::Result;
use serde_json::{Value, json};
use unmoor_sandbox::objects::{
    data_mover, desiring, file_system, local_class, object, persistent_storage, with, workflow,
};

use crate::rig::{HOME, Rig};
use crate::user::User;

pub const SAVING: [&str; 2] =
    ["jobdw type=ext4 capacity=16MiB name=ab", "copy_out source=$DW_JOB_ab/a destination=/results/b"];

/// The file system and the mover for a `copy_out` that never runs.
pub async fn destination_without_workers(user: &mut User) -> Result<[Value; 2]> {
    let grants = json!({HOME: {"modes": ["ReadWriteMany"], "userIDs": [1000], "groupIDs": [1000]}});
    let spec = json!({"hostPath": {"path": "/results"}, "mountRoot": "/results", "namespaces": grants});
    let mover = with(data_mover("none"), json!({"spec": {"nodeSelector": {"no": "node"}}}));
    Ok([user.create(file_system("results", spec)).await?, user.create(mover).await?])
}

async fn creator(user: &mut User) -> Result<Value> {
    user.create(local_class("local", json!({}))).await?;
    user.until_agent_is_ready().await?;
    let job =
        user.create(workflow(HOME, "create", &["create_persistent type=raw capacity=16MiB name=db"])).await?;
    user.until_state(&job, "Proposal").await?;
    user.patch(&job, desiring("Setup")).await?;
    user.until_state(&job, "Setup").await?;
    Ok(job)
}

/// The creator goes without a Teardown, just after it has handed its storage over.
pub async fn created(user: &mut User) -> Result<()> {
    let job = creator(user).await?;
    user.delete(&job).await?;
    user.until_gone(&job).await
}

/// A consumer arrives just before the destroyer's Teardown.
pub async fn destroyed(user: &mut User) -> Result<()> {
    creator(user).await?;
    let destroyer = user.create(workflow(HOME, "destroy", &["destroy_persistent name=db"])).await?;
    let consumer = user.create(workflow(HOME, "use", &["persistentdw name=db"])).await?;
    user.until_state(&destroyer, "Proposal").await?;
    user.until_state(&consumer, "Proposal").await?;
    for state in ["Setup", "DataIn", "PreRun"] {
        user.patch(&destroyer, desiring(state)).await?;
        user.until_state(&destroyer, state).await?;
    }
    user.patch(&consumer, desiring("Setup")).await?;
    user.until_state(&consumer, "Setup").await?;

    user.patch(&destroyer, desiring("Teardown")).await?;
    user.until_named(&destroyer, &consumer).await?;

    user.patch(&consumer, desiring("Teardown")).await?;
    user.until_state(&destroyer, "Teardown").await?;
    user.until_gone(&persistent_storage(HOME, "db")).await
}

/// Teardown comes before the `copy_out`, and the scheduler deletes the workflow without waiting for it.
pub async fn unsaved(user: &mut User) -> Result<()> {
    user.create(local_class("local", json!({}))).await?;
    user.until_agent_is_ready().await?;
    let [results, mover] = destination_without_workers(user).await?;
    let job = user.create(workflow(HOME, "job", &SAVING)).await?;
    user.until_state(&job, "Proposal").await?;
    for state in ["Setup", "DataIn", "PreRun"] {
        user.patch(&job, desiring(state)).await?;
        user.until_state(&job, state).await?;
    }

    user.patch(&job, desiring("Teardown")).await?;
    user.delete(&job).await?;
    user.until_gone(&job).await?;
    let is_kept = async |rig: &Rig, _| {
        let kept = rig.admin.list(&persistent_storage(HOME, ""), "").await?;
        Ok(kept.iter().any(|storage| storage["status"]["conditions"][0]["status"] == "True"))
    };
    user.until("its storage to be kept", is_kept).await?;

    user.delete(&results).await?;
    user.until_gone(&results).await?;
    user.delete(&mover).await?;
    user.until_gone(&object("apps/v1", "DaemonSet", "unmoor-system", "unmoor-mover-default")).await
}
