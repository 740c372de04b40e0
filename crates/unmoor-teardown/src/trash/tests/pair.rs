//! The claim `shop/data` and its volume `disk`, which tests change one trait at a time.

use std::sync::Arc;

use unmoor_api::names::{KEEP_ANNOTATION, LEAVING_ANNOTATION};
use unmoor_core::Action;

use super::*;

pub const OTHER_FINALIZER: &str = "example.com/cleanup";

pub struct Pair(pub TestCluster);

impl Pair {
    /// They are bound, the claim is covered, and the volume is `Delete`.
    pub fn new() -> Pair {
        let mut cluster = TestCluster::installed(&Kinds::default());
        cluster.inputs.now = NOON.parse().unwrap();
        cluster.put(&kinds::NAMESPACE, json!({"metadata": {"name": "shop"}}));
        cluster.put(&kinds::CLAIM, claim(false, &[], None));
        cluster.put(&kinds::VOLUME, volume("Delete", "claim", "Bound", None));
        Pair(cluster).note_on_volume("pv.kubernetes.io/provisioned-by", "example.com/csi")
    }

    pub fn claim_has(mut self, patch: Value) -> Pair {
        self.0.patch(&kinds::CLAIM, "shop/data", patch);
        self
    }

    pub fn volume_has(mut self, patch: Value) -> Pair {
        self.0.patch(&kinds::VOLUME, "/disk", patch);
        self
    }

    pub fn note_on_claim<'a>(self, key: &str, value: impl Into<Option<&'a str>>) -> Pair {
        self.claim_has(json!({"metadata": {"annotations": {key: value.into()}}}))
    }

    pub fn note_on_volume<'a>(self, key: &str, value: impl Into<Option<&'a str>>) -> Pair {
        self.volume_has(json!({"metadata": {"annotations": {key: value.into()}}}))
    }

    pub fn policy(self, policy: &str) -> Pair {
        self.volume_has(json!({"spec": {"persistentVolumeReclaimPolicy": policy}}))
    }

    pub fn phase(self, phase: &str) -> Pair {
        self.volume_has(json!({"status": {"phase": phase}}))
    }

    /// The trash has set the volume to `Retain` for this claim, unless `changes` say otherwise.
    pub fn marked(self, changes: Value) -> Pair {
        let mut mark = json!({"volumeUID": "disk", "reclaimPolicy": "Delete", "claimDeleted": true, "claim": {"uid": "claim"}});
        mark.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        self.policy("Retain").note_on_volume(TRASH_ANNOTATION, &*mark.to_string())
    }

    pub fn restored(self) -> Pair {
        self.marked(json!({"claim": {"uid": "earlier"}, "restoredTo": "claim"}))
    }

    pub fn reserved(self) -> Pair {
        let reservation = json!({"claim": "shop/data", "namespaceUID": "shop", "since": NOON});
        let saved = json!({"uid": "earlier", "labels": {"app": "db"}});
        self.marked(json!({"claim": saved, "reservation": reservation, "restoringAs": "shop/data", "deletedAt": NOON}))
    }

    /// As 0.1.0 marked a volume, while its claim was alive.
    pub fn marked_early(self) -> Pair {
        self.marked(json!({"claimDeleted": false}))
    }

    pub fn finalizers(self, finalizers: &[&str]) -> Pair {
        self.claim_has(json!({"metadata": {"finalizers": finalizers}}))
    }

    pub fn uncovered(self) -> Pair {
        self.finalizers(&[OTHER_FINALIZER])
    }

    pub fn deleted(mut self) -> Pair {
        self.0.delete(&kinds::CLAIM, "shop/data");
        self
    }

    /// The claim has gone, and Kubernetes has seen that.
    pub fn released(self) -> Pair {
        self.finalizers(&[]).deleted().phase("Released")
    }

    pub fn volume_deleted(self) -> Pair {
        self.volume_has(json!({"metadata": {"finalizers": [OTHER_FINALIZER], "deletionTimestamp": NOON}}))
    }

    pub fn kept(self) -> Pair {
        self.note_on_claim(KEEP_ANNOTATION, "true")
    }

    pub fn leaving(self, why: &str) -> Pair {
        self.note_on_claim(LEAVING_ANNOTATION, &*format!("claim:{why}"))
    }

    pub fn temporary(self) -> Pair {
        let owner = json!({"apiVersion": "velero.io/v2alpha1", "kind": "DataUpload", "name": "a", "uid": "a", "controller": true});
        self.claim_has(json!({"metadata": {"ownerReferences": [owner]}}))
    }

    pub fn mounted(mut self) -> Pair {
        let volumes = json!([{"name": "v", "persistentVolumeClaim": {"claimName": "data"}}]);
        self.0.patch(&kinds::POD, "shop/db", json!({"spec": {"volumes": volumes}}));
        self
    }

    pub fn view(&self) -> View<'_> {
        self.0.view()
    }

    pub fn claim(&self) -> Arc<Object> {
        self.0.object(&kinds::CLAIM, "shop/data")
    }

    pub fn volume(&self) -> Arc<Object> {
        self.0.object(&kinds::VOLUME, "/disk")
    }

    pub fn volume_json(&self) -> &Value {
        self.0.json(&kinds::VOLUME, "/disk")
    }

    /// Null if the volume has none.
    pub fn mark(&self) -> Value {
        let has_one = self.volume_json()["metadata"]["annotations"][TRASH_ANNOTATION].is_string();
        if has_one { mark_in(self.volume_json()) } else { Value::Null }
    }

    /// Takes the writes that `next` asks for until there is none, and returns the names of their objects.
    pub fn follow(&mut self, next: impl Fn(&Pair) -> Option<Action>) -> Vec<String> {
        let mut names = Vec::new();
        while let Some(write) = next(self) {
            self.0.apply([&write]);
            names.push(write.target().name.clone());
            assert!(names.len() < 10, "it never stops writing");
        }
        names
    }
}
