//! Local volumes of each source that needs no LVM, and data that no volume holds.

use unmoor_sandbox::Node;

use super::lab::*;
use crate::cluster::*;

const NS: &str = "volumes";

pub struct Volumes {
    /// Made by hand, each with its claim.
    bound: Vec<(Value, Value)>,
    /// Provisioned, and mounted by `server` throughout.
    mounted: Value,
    server: Value,
    /// Their objects are gone, and their data is kept.
    kept: Vec<Value>,
    /// It names a volume group that the node lacks.
    failed: Value,
}

fn local(name: &str, spec: Value) -> Value {
    local_volume(name, Node::NAME, CLASS, spec)
}

fn adopting(volume: &Value) -> Value {
    let spec = with(adoption_of(volume, NS), json!({"reclaimPolicy": "Delete"}));
    local(name(volume), with(sparse("16Mi"), spec))
}

impl Lab {
    async fn bound(&self, volume: Value) -> (Value, Value) {
        let volume = self.phase(&self.create(volume).await, "Available").await;
        let claim = self.create(claim_on(NS, name(&volume), &volume)).await;
        (volume, claim)
    }

    async fn lists_as_kept(&self, volume: &Value) {
        self.until(&storage_node(Node::NAME), |node| {
            node["status"]["kept"].to_string().contains(uid(volume))
        })
        .await;
    }
}

pub async fn begin(lab: &Lab) -> Volumes {
    lab.namespace(NS).await;
    lab.create(local_class("xfs", json!({"fsType": "xfs"}))).await;
    // The agent knows a loop device by its file, and sees no other folder.
    let disk = lab.scratch.disk("state/disk", 32 << 20).unwrap();
    let small = |more| with(sparse("16Mi"), more);
    let template = json!({"metadata": {"labels": {"app": "db"}}, "spec": {"mountOptions": ["noatime"]}});
    let mut bound = Vec::new();
    for (name, spec) in [
        ("file", small(json!({"template": template}))),
        ("block", small(json!({"mode": "Block", "reclaimPolicy": "Wipe"}))),
        ("disk", json!({"rawBlockDevice": {"devicePath": disk}, "reclaimPolicy": "Wipe"})),
        ("adopted", small(json!({"reclaimPolicy": "Retain"}))),
        ("retained", small(json!({"reclaimPolicy": "Retain"}))),
        ("abandoned", small(json!({}))),
    ] {
        bound.push(lab.bound(local(name, spec)).await);
    }
    lab.fill(&Vec::from_iter(bound.iter().map(|(_, claim)| claim))).await;
    let mounted = lab.create(class_claim(NS, "mounted", "xfs", "300Mi")).await;
    let server = lab.fill_and_hold(&[&mounted]).await;

    let mut kept = Vec::new();
    for (volume, claim) in bound.split_off(3) {
        lab.remove(&claim).await;
        if name(&volume) == "abandoned" {
            succeeds(lab.unmoor("abandon --yes localvolume/abandoned").await);
        } else {
            lab.delete(&volume).await;
        }
        lab.gone(&volume).await;
        lab.gone(&published(&volume)).await;
        lab.lists_as_kept(&volume).await;
        kept.push(volume);
    }
    let mut adopted = adopting(&kept.remove(0));
    // 0.1.0 published adopted data to any claim.
    if version() == "0.1.0" {
        adopted["spec"]["claimRef"].take();
    }
    bound.push(lab.bound(adopted).await);
    lab.phase(&bound[3].1, "Bound").await;

    let failed = local("failed", json!({"lvmLogicalVolume": {"vgName": "absent", "size": 16 << 20}}));
    let failed = lab.phase(&lab.create(failed).await, "Failed").await;
    Volumes { bound, mounted, server, kept, failed }
}

impl Volumes {
    pub async fn finish(mut self, lab: &Lab) {
        for volume in &self.kept {
            lab.lists_as_kept(volume).await;
            self.bound.push(lab.bound(adopting(volume)).await);
        }
        let statuses = &lab.now(&self.server).await["status"]["containerStatuses"];
        assert!(statuses[0]["state"]["running"].is_object(), "{statuses}");
        lab.remove(&self.server).await;
        let claims = self.bound.iter().map(|(_, claim)| claim).chain([&self.mounted]);
        lab.assert_same_bytes(&Vec::from_iter(claims)).await;

        lab.delete(&self.mounted).await;
        lab.delete(&self.failed).await;
        for (volume, claim) in &self.bound {
            lab.delete(claim).await;
            lab.delete(volume).await;
        }
        lab.gone(&self.bound[2].0).await;
        let disk = std::fs::read(lab.state.join("disk")).unwrap();
        assert!(disk.iter().all(|byte| *byte == 0), "the raw disk was not wiped");
    }
}
