//! The scenarios of jobs that learn their nodes late, have several, or share their storage between them.

use std::fs;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use unmoor_sandbox::objects::{
    data_mover, desiring, file_system, local_class, object, persistent_storage, storage_node, with, workflow,
};
use unmoor_sandbox::{AgentHome, Process, Signal};

use crate::rig::{HOME, NODE, Rig};
use crate::text;
use crate::user::User;
use crate::workflow_scenarios::{SAVING, destination_without_workers};

const OTHER: &str = "node-2";

async fn walk(user: &mut User, job: &Value, states: &[&str]) -> Result<()> {
    for state in states {
        user.patch(job, desiring(state)).await?;
        user.until_state(job, state).await?;
    }
    Ok(())
}

async fn until_none(user: &mut User, kinds: &[(&str, &str)]) -> Result<()> {
    for (kind, namespace) in kinds {
        let like = object("unmoor.dev/v1alpha1", kind, namespace, "");
        user.until(&format!("each {kind} to go"), async |rig, _| {
            Ok(rig.admin.list(&like, "").await?.is_empty())
        })
        .await?;
    }
    Ok(())
}

async fn remove_mover(user: &mut User, mover: &Value) -> Result<()> {
    user.delete(mover).await?;
    user.until_gone(&object("apps/v1", "DaemonSet", "unmoor-system", "unmoor-mover-default")).await?;
    user.until("the workers to go", async |rig, _| Ok(rig.admin.running_workers().await?.is_empty())).await
}

/// One node dies before the results are copied out. Both parts are kept, and destroyed once it is back.
pub async fn two_nodes(user: &mut User) -> Result<()> {
    user.create(local_class("local", json!({}))).await?;
    user.until_agent_is_ready().await?;
    let mut other = AgentHome::new(&user.rig.sandbox, OTHER).await?;
    // Only a shared run folder gives both one path. Each agent sees a folder of its own there.
    other.run_dir = user.saboteur.home.as_ref().context("the scenario has no agent")?.run_dir.clone();
    let start = |rig: &Rig| {
        let mut unshare = rig.sandbox.command("unshare");
        let script = r#"for point in $(findmnt -ln -o TARGET | grep unmoor-scratch- | tac); do umount -l "$point"; done
            mount -t tmpfs tmpfs "$0"; exec "$@""#;
        unshare.args(["--mount", "sh", "-c", script]).arg(&other.run_dir).arg(&rig.binary);
        other.start(unshare, &other.kubeconfig)
    };
    let (agent, node) = (start(&user.rig)?, storage_node(OTHER));
    let is_ready = async |rig: &Rig, _| {
        let status = rig.admin.get(&node).await?.unwrap_or_default()["status"].take();
        Ok(status["conditions"][0]["status"] == "True" && status["sparseSize"].is_string())
    };
    user.until("the other agent", is_ready).await?;
    let [results, mover] = destination_without_workers(user).await?;
    let job =
        user.create(with(workflow(HOME, "job", &SAVING), json!({"spec": {"deferNodes": true}}))).await?;
    user.until_state(&job, "Proposal").await?;
    walk(user, &job, &["Setup", "DataIn"]).await?;
    user.patch(&job, json!({"spec": {"nodeNames": [NODE, OTHER]}})).await?;
    walk(user, &job, &["PreRun"]).await?;

    agent.signal(Signal::Term);
    agent.wait().await;
    user.patch(&job, json!({"spec": {"forceReady": true}})).await?;
    walk(user, &job, &["PostRun", "Teardown"]).await?;
    let kept =
        user.rig.admin.list(&persistent_storage(HOME, ""), "").await?.pop().context("nothing was kept")?;
    ensure!(kept["spec"]["moreParts"][0]["nodeName"] == OTHER, "the dead node's part was not kept");

    let agent = start(&user.rig)?;
    user.delete(&job).await?;
    user.delete(&kept).await?;
    until_none(user, &[("Workflow", HOME), ("PersistentStorage", HOME), ("LocalVolume", "")]).await?;
    ensure!(other.traces().is_empty(), "{:?} is left on the other node", other.traces());
    agent.signal(Signal::Term);
    agent.wait().await;
    user.delete(&results).await?;
    user.until_gone(&results).await?;
    remove_mover(user, &mover).await
}

pub async fn shared_scratch(user: &mut User) -> Result<()> {
    user.create(local_class("local", json!({}))).await?;
    user.until_agent_is_ready().await?;
    let folder = user.saboteur.home.as_ref().context("the scenario has no agent")?.scratch.path().to_owned();
    let (root, as_root) = (folder.join("shared"), json!({"userID": 0, "groupID": 0, "deferNodes": true}));
    fs::create_dir(&root)?;
    let grants = json!({HOME: {"modes": ["ReadWriteMany"], "userIDs": [0], "groupIDs": [0]}});
    let shared = user
        .create(file_system(
            "shared",
            json!({"hostPath": {"path": root}, "mountRoot": root, "namespaces": grants}),
        ))
        .await?;
    let mover = user.create(with(data_mover("none"), json!({"spec": {"allowRoot": true}}))).await?;
    let mut pod = None;
    let has_pod = async |rig: &Rig, _| {
        pod = rig.admin.ready_worker(NODE, 1).await?;
        Ok(pod.is_some())
    };
    user.until("a worker", has_pod).await?;
    let mut worker = user.rig.sandbox.command(&user.rig.binary);
    worker.env("KUBECONFIG", user.rig.sandbox.kubeconfig_for("unmoor-system", "unmoor-mover").await?);
    worker.args([
        "mover",
        "--allow-root",
        "--node-name",
        NODE,
        "--pod-uid",
        text(&pod.unwrap_or_default()["metadata"]["uid"]),
    ]);
    let _worker = Process::spawn(worker, &folder.join("worker.log"))?;

    let job =
        with(workflow(HOME, "job", &["jobdw type=lustre capacity=1GiB name=ab"]), json!({"spec": as_root}));
    let job = user.create(job).await?;
    user.until_state(&job, "Proposal").await?;
    walk(user, &job, &["Setup", "DataIn"]).await?;
    user.patch(&job, json!({"spec": {"nodeNames": [NODE]}})).await?;
    walk(user, &job, &["PreRun"]).await?;
    let found = user.rig.admin.get(&job).await?.unwrap_or_default();
    fs::write(format!("{}/result", text(&found["status"]["env"]["DW_JOB_ab"])), "")?;

    walk(user, &job, &["Teardown"]).await?;
    ensure!(
        fs::read_dir(root.join("unmoor-scratch"))?.next().is_none(),
        "Teardown was ready before the folder had gone"
    );
    user.delete(&job).await?;
    until_none(
        user,
        &[
            ("Workflow", HOME),
            ("PersistentStorage", HOME),
            ("LocalVolume", ""),
            ("DataMovement", "unmoor-system"),
        ],
    )
    .await?;
    remove_mover(user, &mover).await?;
    user.delete(&shared).await?;
    user.until_gone(&shared).await
}
