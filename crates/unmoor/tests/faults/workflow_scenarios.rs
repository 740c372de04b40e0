//! The scenarios of persistent job storage.

use anyhow::Result;
use serde_json::{Value, json};
use unmoor_sandbox::objects::{desiring, local_class, persistent_storage, workflow};

use crate::rig::HOME;
use crate::user::User;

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
