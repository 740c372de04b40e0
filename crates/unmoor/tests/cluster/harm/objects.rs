//! What the stories are made of.

use std::path::{Path, PathBuf};

pub use crate::cluster::*;

/// Gives each volume a disk of its own.
pub const DISKS: &str = "disks.example.com";
/// Names a folder after its claim, and puts the volume's name into the handle only to make that unique.
pub const FOLDERS: &str = "nfs.csi.k8s.io";
/// The controller manager erases these.
pub const HOST_PATH: &str = "kubernetes.io/host-path";
pub const PROVISIONED_BY: &str = "pv.kubernetes.io/provisioned-by";
pub const CLEANUP: &str = "example.com/cleanup";
pub const OPT_IN: &str = "unmoor.dev/delete-claims";
/// A story's trash expires at once, or when the story lets an hour pass.
pub const TIMES: [&str; 2] = ["50ms", "1h"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    Disks,
    Retaining,
    Folders,
}

impl Class {
    pub const ALL: [Class; 3] = [Class::Disks, Class::Retaining, Class::Folders];

    pub fn name(self, time: &str) -> String {
        format!("{self:?}-{time}").to_lowercase()
    }

    pub fn manifest(self, time: &str) -> Value {
        let fields = json!({
            "provisioner": if self == Class::Folders { FOLDERS } else { DISKS },
            "reclaimPolicy": if self == Class::Retaining { "Retain" } else { "Delete" },
        });
        let class = with(object("storage.k8s.io/v1", "StorageClass", "", &self.name(time)), fields);
        with(class, annotating("delete-after", Some(time)))
    }
}

/// The selector keeps it off a volume that another story has opened to any claim.
pub fn new_claim(namespace: &str, name: &str, class: &str) -> Value {
    let selector = json!({"matchLabels": {"story": story_of(namespace)}});
    with(class_claim(namespace, name, class, "1Gi"), json!({"spec": {"selector": selector}}))
}

/// A volume that is reserved for `claim`, and has no source yet.
pub fn new_volume(name: &str, claim: &Value, reclaim_policy: &str) -> Value {
    let spec = json!({"storageClassName": claim["spec"]["storageClassName"], "csi": null});
    let labels = json!({"story": story_of(name)});
    with(volume(name, "", reclaim_policy, claim), json!({"metadata": {"labels": labels}, "spec": spec}))
}

/// Points a volume at a folder under `root`.
pub fn stored_in(volume: Value, driver: &str, root: &Path, folder: &str) -> Value {
    let source = match driver {
        HOST_PATH => json!({"hostPath": {"path": root.join(folder)}}),
        FOLDERS => json!({"csi": {
            "driver": driver,
            "volumeHandle": format!("nas.invalid#export#{folder}#{}#", name(&volume)),
            "volumeAttributes": {"server": "nas.invalid", "share": "/export", "subDir": folder},
        }}),
        _ => json!({"csi": {"driver": driver, "volumeHandle": folder}}),
    };
    with(volume, json!({"spec": source}))
}

pub fn driver(volume: &Value) -> &str {
    volume["spec"]["csi"]["driver"].as_str().unwrap_or(HOST_PATH)
}

pub fn folder(volume: &Value, root: &Path) -> PathBuf {
    let (spec, csi) = (&volume["spec"], &volume["spec"]["csi"]);
    root.join(text(match driver(volume) {
        HOST_PATH => &spec["hostPath"]["path"],
        FOLDERS => &csi["volumeAttributes"]["subDir"],
        _ => &csi["volumeHandle"],
    }))
}

/// The finalizer by which whoever erases a volume holds it until then. A hand-made hostPath gets none.
pub fn erasers_finalizer(volume: &Value) -> Option<&'static str> {
    if driver(volume) != HOST_PATH {
        return Some("external-provisioner.volume.kubernetes.io/finalizer");
    }
    volume["metadata"]["annotations"][PROVISIONED_BY].is_string().then_some("kubernetes.io/pv-controller")
}

/// A pod on a node, which Kubernetes counts as the claim's user.
pub fn user_of(claim: &Value) -> Value {
    let user = pod(namespace_of(claim), &format!("user-of-{}", name(claim)), &[name(claim)]);
    with(user, json!({"spec": {"nodeName": "node", "terminationGracePeriodSeconds": 0}}))
}

/// The only claim of an owner.
pub fn claim_of(owner: &Value) -> Value {
    object("v1", "PersistentVolumeClaim", namespace_of(owner), &format!("pgdata-{}-0", name(owner)))
}

/// Finds the object of the same name on either cluster.
pub fn named_like(like: &Value) -> Value {
    object(text(&like["apiVersion"]), text(&like["kind"]), namespace_of(like), name(like))
}

/// The mark that unmoor made for this very volume, and the claim that it last had.
pub fn trash_mark(volume: &Value) -> Option<Value> {
    let mark: Value = serde_json::from_str(annotation(volume, "trash")?).ok()?;
    (mark["volumeUID"] == uid(volume) && mark["claim"]["uid"] == volume["spec"]["claimRef"]["uid"])
        .then_some(mark)
}

/// The names of a story's namespaces and volumes begin with its own.
pub fn story_of(name: &str) -> &str {
    name.split('-').next().unwrap_or_default()
}

pub fn namespace_of(object: &Value) -> &str {
    text(&object["metadata"]["namespace"])
}

pub fn is_live(object: &Value) -> bool {
    object["metadata"]["deletionTimestamp"].is_null()
}

pub fn phase(object: &Value) -> &str {
    text(&object["status"]["phase"])
}

pub fn deletes(volume: &Value) -> bool {
    volume["spec"]["persistentVolumeReclaimPolicy"] == "Delete"
}

pub fn finalizers(object: &Value) -> Vec<&str> {
    items(&object["metadata"]["finalizers"]).iter().map(text).collect()
}

/// A patch that adds a finalizer or removes it.
pub fn holding(object: &Value, finalizer: &str, holds: bool) -> Value {
    let others = finalizers(object).into_iter().filter(|other| *other != finalizer);
    json!({"metadata": {"finalizers": Vec::from_iter(others.chain(holds.then_some(finalizer)))}})
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
