//! Scenarios of the trash, and what they are made of.

mod killing;
pub mod migration;
pub mod race;
pub mod steps;

use std::path::Path;
use std::process::{Output, Stdio};

use anyhow::Result;
use serde_json::{Value, json};
use tokio::process::Child;
use unmoor_sandbox::objects::{class_claim, object, volume, with};

use crate::rig::{HOME, Rig};
use crate::user::User;
use crate::{items, text};

pub const CLASS: &str = "trash";
/// The finalizer on a claim, and the annotation on a volume.
pub const TRASH: &str = "unmoor.dev/trash";
pub const PURGED: &str = "unmoor.dev/purged";

fn class(delete_after: &str) -> Value {
    let annotations = json!({"unmoor.dev/delete-after": delete_after});
    let fields = json!({"metadata": {"annotations": annotations}, "provisioner": "csi.example.com"});
    with(object("storage.k8s.io/v1", "StorageClass", "", CLASS), fields)
}

fn claim(name: &str) -> Value {
    class_claim(HOME, name, CLASS, "1Gi")
}

/// Its provisioner never comes, so once purged it stays to be looked at.
fn disk(claim: &Value) -> Value {
    let provisioned = json!({"annotations": {"pv.kubernetes.io/provisioned-by": "csi.example.com"}});
    with(
        volume(&format!("{}-disk", text(&claim["metadata"]["name"])), "csi.example.com", "Delete", claim),
        json!({"metadata": provisioned, "spec": {"storageClassName": CLASS}}),
    )
}

fn retaining() -> Value {
    json!({"spec": {"persistentVolumeReclaimPolicy": "Retain"}})
}

pub fn has(volume: &Value, annotation: &str) -> bool {
    volume["metadata"]["annotations"][annotation].is_string()
}

/// Null if there is none.
pub fn mark(volume: &Value) -> Value {
    serde_json::from_str(text(&volume["metadata"]["annotations"][TRASH])).unwrap_or_default()
}

pub fn deletes(volume: &Value) -> bool {
    volume["spec"]["persistentVolumeReclaimPolicy"] == "Delete"
}

pub fn is_covered(claim: &Value) -> bool {
    items(&claim["metadata"]["finalizers"]).contains(&TRASH.into())
}

fn is_in_trash(volume: &Value) -> bool {
    mark(volume)["deletedAt"].is_string() && !deletes(volume)
}

fn is_as_new(volume: &Value) -> bool {
    deletes(volume) && !has(volume, TRASH) && volume["status"]["phase"] == "Bound"
}

async fn until(user: &mut User, object: &Value, what: &str, holds: impl Fn(&Value) -> bool) -> Result<()> {
    let what = format!("{} to be {what}", object["metadata"]["name"]);
    user.until(&what, async |rig, _| Ok(rig.admin.get(object).await?.as_ref().is_some_and(&holds))).await
}

/// A claim and its volume.
async fn bound(user: &mut User, name: &str) -> Result<(Value, Value)> {
    let claim = user.create(claim(name)).await?;
    let disk = user.bind(&claim, disk(&claim)).await?;
    Ok((claim, disk))
}

fn start_restore(rig: &Rig, kubeconfig: &Path) -> Result<Child> {
    start(rig, kubeconfig, &["restore", "pvc/data", "-n", HOME])
}

fn start(rig: &Rig, kubeconfig: &Path, arguments: &[&str]) -> Result<Child> {
    let mut command = tokio::process::Command::from(rig.sandbox.command(&rig.binary));
    command.env("KUBECONFIG", kubeconfig).args(arguments);
    Ok(command.stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true).spawn()?)
}

/// A restore that a restart cuts short is run again, as its user would.
async fn restore(user: &mut User) -> Result<Output> {
    let rig = user.rig.clone();
    let mut restoring = start_restore(&rig, rig.sandbox.kubeconfig())?;
    user.until("the restore to end", async |_, _| Ok(restoring.try_wait()?.is_some())).await?;
    let output = restoring.wait_with_output().await?;
    if String::from_utf8_lossy(&output.stderr).contains("API server") {
        return Ok(start_restore(&rig, rig.sandbox.kubeconfig())?.wait_with_output().await?);
    }
    Ok(output)
}
