//! The story of a local volume, with a real pod.

use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::json;
use unmoor_sandbox::objects::{class_claim, local_class, namespace, object, published, script_pod};
use unmoor_sandbox::{AgentHome, Node, Process, Sandbox, eventually};

use super::narrator::Narrator;

/// Dropped in this order.
pub struct Machine {
    _agent: Process,
    pub node: Node,
    pub home: AgentHome,
}

impl Machine {
    pub async fn start(sandbox: &Sandbox, binary: &Path) -> Result<Machine> {
        let node = Node::start(sandbox).await?;
        let home = AgentHome::new(sandbox, Node::NAME).await?;
        Ok(Machine { _agent: home.start(node.command(sandbox, binary), &home.kubeconfig)?, node, home })
    }

    pub fn check_empty(&self, narrator: &Narrator) -> Result<()> {
        let traces = self.home.traces();
        ensure!(traces.is_empty(), "left on the node: {traces:?}");
        narrator.passed("no file, loop device, link or mount is left on the node");
        Ok(())
    }
}

pub async fn story(narrator: &Narrator, machine: &Machine) -> Result<()> {
    let admin = &narrator.admin;
    narrator.story("4. A local volume outlives its pod, waits for the next, and then leaves nothing");
    admin.create(&namespace("lab")).await?;
    admin.create(&local_class("local", json!({"fsType": "ext4"}))).await?;
    let claim = admin.create(&class_claim("lab", "notes", "local", "64Mi")).await?;
    let writer =
        admin.create(&script_pod(Node::IMAGE, "writer", &claim, "echo still here >/data/note")).await?;
    narrator.say("Claim notes asks class local for 64Mi, and a pod writes a file to it.");
    admin.until(&writer, "the pod to finish", |pod| pod["status"]["phase"] == "Succeeded").await?;
    let name = format!("pvc-{}", claim["metadata"]["uid"].as_str().unwrap_or_default());
    let volume = object("unmoor.dev/v1alpha1", "LocalVolume", "", &name);
    narrator.until_volume(&volume, "Available", "").await?;

    narrator.delete(&writer).await?;
    admin.until_gone(&writer).await?;
    let reader =
        admin.create(&script_pod(Node::IMAGE, "reader", &claim, "cat /data/note; sleep 600")).await?;
    let has_read = || async {
        Ok(machine.node.logs("lab", "reader").is_ok_and(|log| log.contains("still here")).then_some(()))
    };
    eventually("the second pod to read the file", has_read).await?;
    narrator.passed("a second pod reads the file back");

    narrator.delete(&volume).await?;
    narrator.until_volume(&volume, "Terminating", "reader").await?;
    narrator
        .check_untouched("its PersistentVolume is not even marked for deletion", &[&published(&volume)])
        .await?;
    narrator.delete(&reader).await?;
    narrator.delete(&claim).await?;
    admin.until_gone(&volume).await?;
    narrator
        .check_gone("the volume and its PersistentVolume are gone", &[&volume, &published(&volume)])
        .await?;
    machine.check_empty(narrator)
}
