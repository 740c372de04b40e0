//! Logical volumes, a disk and a partition, on a second node that has a kernel of its own.

use std::path::Path;

use unmoor_sandbox::Guest;

use super::lab::*;
use crate::cluster::*;

const NODE: &str = "guest";

pub struct Machine {
    guest: Guest,
    kubeconfig: String,
    /// Each with the checksum of its whole device. The last is gone, and its data is kept.
    volumes: Vec<(Value, String)>,
}

fn logical(policy: &str, mode: &str) -> Value {
    json!({"lvmLogicalVolume": {"vgName": "data", "size": "16Mi"}, "reclaimPolicy": policy, "mode": mode})
}

fn link(volume: &Value) -> String {
    format!("/run/unmoor/volumes/{}", annotation(volume, "data").unwrap())
}

pub async fn begin(lab: &Lab) -> Machine {
    let kubeconfig = lab.sandbox.kubeconfig_for_node("unmoor-system", "unmoor-agent", NODE).await.unwrap();
    let guest = Guest::start(&lab.sandbox, &[1280 << 20, 16 << 20, 20 << 20]).await.unwrap();
    let [physical, disk, parted] = [0, 1, 2].map(|index| guest.disk(index).display().to_string());
    let mut machine = Machine { guest, kubeconfig: kubeconfig.display().to_string(), volumes: Vec::new() };
    machine.sh(&format!("vgcreate data {physical}; echo , | sfdisk --quiet --label gpt {parted}")).await;
    let partition = machine.sh(&format!("echo $(readlink -f {parted})1")).await;
    machine.start_agent(&lab.release.join("unmoor"));

    let raw = |path: &str, mode| json!({"rawBlockDevice": {"devicePath": path}, "reclaimPolicy": "Wipe", "mode": mode});
    for (name, spec) in [
        ("logical", logical("Delete", "Filesystem")),
        ("logical-block", logical("Wipe", "Block")),
        ("whole-disk", raw(&disk, "Filesystem")),
        ("partition", raw(&partition, "Block")),
        ("logical-kept", logical("Retain", "Filesystem")),
    ] {
        let volume = machine.available(lab, &lab.create(local_volume(name, NODE, CLASS, spec)).await).await;
        // Where ext4 keeps nothing.
        machine
            .sh(&format!("dd if=/dev/urandom of={} bs=64k seek=192 count=1 conv=fsync", link(&volume)))
            .await;
        let sum = machine.checksum(&volume).await;
        machine.volumes.push((volume, sum));
    }
    let kept = &machine.volumes[4].0;
    lab.remove(kept).await;
    lab.until(&storage_node(NODE), |node| node["status"]["kept"][0]["uuid"] == uid(kept)).await;
    // A wipe reports its progress after each gibibyte.
    let large = with(logical("Wipe", "Block"), json!({"lvmLogicalVolume": {"size": "1100Mi"}}));
    lab.remove(&machine.available(lab, &lab.create(local_volume("wiped", NODE, CLASS, large)).await).await)
        .await;
    machine.sh("kill $(cat /run/agent.pid); sync").await;
    lab.blocked(&storage_node(NODE), "AgentUnreachable", "").await;
    machine
}

impl Machine {
    async fn sh(&self, script: &str) -> String {
        self.guest.run(&["sh", "-ec", script]).await.unwrap().trim().to_owned()
    }

    fn start_agent(&self, binary: &Path) {
        let script = r#"echo $$ >/run/agent.pid; KUBECONFIG=$1 exec "$0" agent --node-name "$2""#;
        self.guest
            .spawn("agent", &["sh", "-c", script, binary.to_str().unwrap(), &self.kubeconfig, NODE])
            .unwrap();
    }

    async fn available(&self, lab: &Lab, volume: &Value) -> Value {
        let is_it =
            |found: &Value| found["status"]["phase"] == "Available" && annotation(found, "data").is_some();
        let found = lab.admin.until(volume, name(volume), is_it).await;
        found.unwrap_or_else(|error| panic!("{error}\n{}", self.guest.log("agent")))
    }

    async fn checksum(&self, volume: &Value) -> String {
        self.sh(&format!("sha256sum <{}", link(volume))).await
    }

    pub async fn records(&self) -> Vec<String> {
        let all = self.sh("for file in /var/lib/unmoor/records/*; do cat $file; printf '\\0'; done").await;
        all.split_terminator('\0').map(String::from).collect()
    }

    /// The node was down during the upgrade, and boots into the new agent, which must find each device again.
    pub async fn finish(mut self, lab: &Lab) {
        self.guest.reboot().await.unwrap();
        self.start_agent(Path::new(BINARY));
        let (kept, sum) = self.volumes.pop().unwrap();
        let adopting = with(logical("Delete", "Filesystem"), adoption_of(&kept, "default"));
        let adopted = lab.create(local_volume(name(&kept), NODE, CLASS, adopting)).await;
        self.volumes.push((self.available(lab, &adopted).await, sum));
        for (volume, sum) in &self.volumes {
            let is_linked = || async { Ok(self.guest.run(&["test", "-b", &link(volume)]).await.ok()) };
            eventually(&format!("the link of {}", name(volume)), is_linked).await.unwrap();
            assert_eq!(self.checksum(volume).await, *sum, "the data of {}", name(volume));
            lab.remove(volume).await;
        }
        let left = "lvs --noheadings data; find /var/lib/unmoor/records /run/unmoor/volumes -mindepth 1";
        assert_eq!(self.sh(left).await, "");
    }
}
