//! What each finalizer waits for.

use std::sync::Arc;

use serde_json::json;
use unmoor_api::names::TRASH_FINALIZER;
use unmoor_core::{FINALIZER_MANAGERS, Object, is_ours, kinds};

use super::advice::Advice;
use super::controllers::Clue;
use super::trace::Tracer;
use super::{Node, Reason, controllers};
use crate::reference::{arguments, quote};

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Pods,
    Snapshots,
    Clones,
    Claim,
    Attachments,
    Reclaim,
    Dependents,
    Orphaning,
    Instances,
    Trash,
    Unmoor,
    Unknown,
}

fn purpose(finalizer: &str) -> Purpose {
    match finalizer {
        "kubernetes.io/pvc-protection" => Purpose::Pods,
        "snapshot.storage.kubernetes.io/pvc-as-source-protection" => Purpose::Snapshots,
        "provisioner.storage.kubernetes.io/cloning-protection" => Purpose::Clones,
        "kubernetes.io/pv-protection" => Purpose::Claim,
        "kubernetes.io/pv-controller" | "external-provisioner.volume.kubernetes.io/finalizer" => {
            Purpose::Reclaim
        }
        "foregroundDeletion" => Purpose::Dependents,
        "orphan" => Purpose::Orphaning,
        "customresourcecleanup.apiextensions.k8s.io" => Purpose::Instances,
        TRASH_FINALIZER => Purpose::Trash,
        _ if finalizer.starts_with("external-attacher/") => Purpose::Attachments,
        _ if is_ours(finalizer) => Purpose::Unmoor,
        _ => Purpose::Unknown,
    }
}

/// Whether only its own controller knows what a finalizer waits for.
pub fn is_foreign(finalizer: &str) -> bool {
    purpose(finalizer) == Purpose::Unknown
}

impl Tracer<'_> {
    /// Everything that holds an object once it is deleted.
    pub(super) fn holds(&mut self, node: &mut Node, object: &Arc<Object>) {
        let held = if object.terminating { "held by" } else { "would be held by" };
        for finalizer in object.finalizers.iter() {
            let purpose = purpose(finalizer);
            if purpose == Purpose::Unknown {
                self.foreign(node, object, finalizer, held);
                continue;
            }
            let (causes, children) = (node.causes.len(), node.waits_for.len());
            match purpose {
                Purpose::Pods => self.pods_of(node, object),
                Purpose::Snapshots => self.copies_of(node, object, &kinds::SNAPSHOT),
                Purpose::Clones => self.copies_of(node, object, &kinds::CLAIM),
                Purpose::Claim => self.claim_of(node, object),
                Purpose::Attachments => self.attachment_holds(node, object),
                Purpose::Dependents => self.dependents(node, object),
                Purpose::Trash => self.cover(node, object),
                Purpose::Unmoor => self.own_finalizer(node, object, finalizer),
                Purpose::Reclaim | Purpose::Instances | Purpose::Orphaning | Purpose::Unknown => {}
            }
            let is_idle = (causes, children) == (node.causes.len(), node.waits_for.len());
            if object.terminating || !is_idle {
                node.causes
                    .insert(causes, super::Cause::new(Reason::Finalizer, format!("{held} {finalizer}")));
            }
            if object.terminating && is_idle {
                self.idle(node, object, finalizer, purpose);
            }
        }
        match &object.kind {
            kind if *kind == *kinds::NAMESPACE => self.namespace(node, object),
            kind if *kind == *kinds::DEFINITION => self.instances(node, object),
            kind if *kind == *kinds::POD => self.shutdown(node, object),
            kind if *kind == *kinds::VOLUME => self.reclaim(node, object),
            kind if *kind == *kinds::CLAIM => self.warn_of_erasure(std::slice::from_ref(object)),
            _ => {}
        }
    }

    /// For a finalizer whose purpose is known, and that has nothing to wait for.
    fn idle(&mut self, node: &mut Node, object: &Object, finalizer: &str, purpose: Purpose) {
        let remover = match purpose {
            Purpose::Snapshots => "snapshot-controller",
            Purpose::Clones => "csi-provisioner",
            Purpose::Attachments => "csi-attacher",
            Purpose::Pods | Purpose::Claim | Purpose::Dependents | Purpose::Orphaning => {
                return self.advice.suggest(Advice::Wait, format!("wait for kube-controller-manager to remove {finalizer}; if that takes minutes, check that it runs"));
            }
            _ => return,
        };
        let manager =
            object.value()["metadata"][FINALIZER_MANAGERS][finalizer].as_str().unwrap_or(remover).to_owned();
        self.controller(node, &Clue { manager: &manager, name: "" }, remover);
    }

    fn foreign(&mut self, node: &mut Node, object: &Object, finalizer: &str, held: &str) {
        let value = object.value();
        let manager = value["metadata"][FINALIZER_MANAGERS][finalizer].as_str();
        let by = manager.map(|manager| format!(", added by \"{manager}\"")).unwrap_or_default();
        node.note(Reason::Finalizer, format!("{held} {finalizer}{by}"));
        let clue = Clue { manager: manager.unwrap_or_default(), name: finalizer };
        if self.controller(node, &clue, "its controller") != Some(false) {
            return;
        }
        let path = format!(
            "/metadata/finalizers/{}",
            object.finalizers.iter().position(|name| **name == *finalizer).unwrap_or(0)
        );
        let patch = json!([{"op": "test", "path": path, "value": finalizer}, {"op": "remove", "path": path}]);
        let leak = match object.claim().is_some() || object.volume().is_some() {
            true => "the disk, its snapshots or its backups",
            false => "disks, cloud resources or objects elsewhere",
        };
        self.advice.resort_to(format!(
            "if its controller is gone for good, remove {finalizer}. That skips its cleanup, and leaks whatever it made for this object, such as {leak}: kubectl patch {} --type=json -p {}",
            arguments(object),
            quote(&patch.to_string())
        ));
    }

    /// Notes a guess at a controller. Returns whether it seems to run, or `None` if that cannot be told.
    pub(super) fn controller(&mut self, node: &mut Node, clue: &Clue, called: &str) -> Option<bool> {
        let guess = controllers::guess(clue, called, self.cluster)?;
        node.guess(Reason::Controller, guess.message);
        self.advice.suggest(guess.step, guess.way_out);
        Some(guess.runs)
    }
}
