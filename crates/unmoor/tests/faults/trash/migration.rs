//! The operator starts on what 0.1.0 left: volumes that were marked and `Retain` while their claims lived.

use anyhow::Result;
use serde_json::{Value, json};
use unmoor_sandbox::objects::with;

use super::*;

/// `changes` are to the mark of a covered volume.
async fn left_by_0_1_0(user: &mut User, name: &str, changes: Value) -> Result<(Value, Value)> {
    let (claim, disk) = bound(user, name).await?;
    let covered = json!({
        "volumeUID": disk["metadata"]["uid"],
        "reclaimPolicy": "Delete",
        "deleteAfter": "1ms",
        "claim": {"uid": claim["metadata"]["uid"], "accessModes": ["ReadWriteOnce"], "storage": "1Gi"},
    });
    let marked = json!({"metadata": {"annotations": {TRASH: with(covered, changes).to_string()}}});
    user.step().await?;
    user.rig.admin.patch_as("unmoor", &disk, with(retaining(), marked)).await?;
    Ok((claim, disk))
}

/// One volume gets `Delete` back. A copy from a backup does not, nor one whose claim is on its way out.
pub async fn of_bound_volumes(user: &mut User) -> Result<()> {
    let (_, covered) = left_by_0_1_0(user, "covered", json!({})).await?;
    let (copied, copy) = left_by_0_1_0(user, "copy", json!({"volumeUID": "of-another-cluster"})).await?;
    let (going, late) = left_by_0_1_0(user, "going", json!({})).await?;
    user.patch(&going, json!({"metadata": {"finalizers": ["example.com/cleanup"]}})).await?;
    user.delete(&going).await?;
    user.create(class("1ms")).await?;
    until(user, &covered, "as it was", is_as_new).await?;
    until(user, &copy, "unmarked", |found| !has(found, TRASH)).await?;
    until(user, &copied, "covered", is_covered).await?;
    until(user, &late, "kept", |found| mark(found)["noExpiry"].is_string()).await?;

    user.patch(&going, json!({"metadata": {"finalizers": null}})).await?;
    until(user, &late, "in the trash", is_in_trash).await
}

/// Of two volumes whose time is up, the one that was `Retain` to begin with stays.
pub async fn of_the_trash(user: &mut User) -> Result<()> {
    let long_ago = json!({"deletedAt": "2020-01-01T00:00:00Z"});
    let (first, expired) = left_by_0_1_0(user, "expired", long_ago.clone()).await?;
    let (second, _) = left_by_0_1_0(user, "own", with(long_ago, json!({"reclaimPolicy": "Retain"}))).await?;
    for claim in [&first, &second] {
        user.delete(claim).await?;
        user.rig.admin.until_gone(claim).await?;
    }
    user.create(class("1ms")).await?;
    until(user, &expired, "purged", |found| has(found, PURGED)).await
}
