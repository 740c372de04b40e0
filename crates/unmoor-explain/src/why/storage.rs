//! What claims wait for, and storage that is in the way although nobody has deleted it.

use std::sync::Arc;

use unmoor_core::{Facts, Kind, Link, Look, Object, Query, Scope, kinds};

use super::advice::Advice;
use super::trace::{Role, Tracer};
use super::{Cause, Node, Reason};
use crate::reference::{Reference, arguments, mention};

impl Tracer<'_> {
    /// Follows what is in the way, and returns whether there is any.
    pub(super) fn held_by(&mut self, node: &mut Node, objects: &[Arc<Object>], relation: &str) -> bool {
        let is_new =
            |object: &&Arc<Object>| node.waits_for.iter().all(|child| child.object != Reference::of(object));
        let related = Vec::from_iter(
            objects.iter().filter(is_new).map(|object| (object, Some(Cause::new(Reason::InUse, relation)))),
        );
        self.follow(node, related, Role::Obstacle);
        !objects.is_empty()
    }

    /// The snapshots or clones that are being taken from a claim.
    pub(super) fn copies_of(&mut self, node: &mut Node, claim: &Object, kind: &Kind) -> Option<bool> {
        let copies = Query::new(kind, Scope::linked([Link::UsesClaim(claim.name())]), Look::Live);
        let copies = self.cluster.view.list(&copies.within(claim.namespace())).ok()?;
        Some(self.held_by(node, &copies, "is being copied from the claim, and is not ready"))
    }

    pub(super) fn attribute_users(&mut self, node: &mut Node, class: &Object) -> Option<bool> {
        let [claims, volumes] = [&kinds::CLAIM, &kinds::VOLUME].map(|kind| self.cluster.list(kind, ""));
        let mut users = [claims?.to_vec(), volumes?.to_vec()].concat();
        users.retain(|user| {
            let json = user.value();
            json["spec"]["volumeAttributesClassName"] == class.name()
                || json["status"]["currentVolumeAttributesClassName"] == class.name()
        });
        if let Some(claim) = users.iter().find(|user| user.claim().is_some()) {
            self.advice.suggest(
                Advice::Mend,
                format!("give {} another volumeAttributesClassName than {}", mention(claim), class.name()),
            );
        }
        Some(self.held_by(node, &users, "names the class"))
    }

    /// Returns whether `object` is storage that nobody has deleted, and has its own way out.
    pub(super) fn storage_obstacle(&mut self, node: &mut Node, object: &Arc<Object>) -> bool {
        let it = mention(object);
        match &object.facts {
            Facts::Attachment { node: host, .. } => {
                self.attachment_errors(node, object);
                self.node_trouble(node, host);
                self.advice.suggest(
                    Advice::Wait,
                    format!("wait for Kubernetes to remove {it}, once no pod on its node has the volume"),
                );
            }
            Facts::Volume(volume) if volume.phase == "Bound" => drop(self.claim_of(node, object)),
            Facts::Volume(volume) if volume.retained => {
                node.note(Reason::Retained, "is retained, so nothing removes it by itself");
                return false;
            }
            _ if object.kind == *kinds::SNAPSHOT && object.value()["status"]["readyToUse"] != true => {
                self.unready(node, object)
            }
            Facts::Claim(claim) if !claim.is_bound && object.value()["spec"]["dataSource"].is_object() => {
                self.unbound(node, &claim.class);
                self.advice.suggest(
                    Advice::Decide,
                    format!(
                        "let {it} get its volume. If that copy is no longer needed: kubectl delete {}",
                        arguments(object)
                    ),
                );
            }
            _ => return false,
        }
        true
    }

    fn unready(&mut self, node: &mut Node, snapshot: &Object) {
        let (it, json) = (mention(snapshot), snapshot.value());
        let give_up = format!("If that snapshot is not needed: kubectl delete {}", arguments(snapshot));
        let source = json["spec"]["source"]["persistentVolumeClaimName"].as_str();
        let source = source.and_then(|name| self.cluster.get(&kinds::CLAIM, snapshot.namespace(), name));
        if let Some(error) = json["status"]["error"]["message"].as_str() {
            node.note(Reason::SnapshotError, format!("failed: {error}"));
            self.advice.suggest(Advice::Mend, format!("mend the error that {it} reports. {give_up}"));
        } else if source.is_some_and(|claim| claim.terminating)
            && matches!(self.cluster.content_of(snapshot), Some(None))
        {
            node.note(Reason::SnapshotError, "has no content yet, and its claim is being deleted");
            self.advice.suggest(Advice::Decide, format!("see whether {it} gets a content. {give_up}"));
        } else {
            self.advice.suggest(Advice::Wait, format!("wait for {it} to be ready"));
        }
    }

    fn unbound(&mut self, node: &mut Node, class: &str) {
        match self.cluster.view.get(&kinds::CLASS, "", class, Look::Live) {
            _ if class.is_empty() => {
                node.note(Reason::Unbound, "has no class, so no provisioner will fill it")
            }
            Ok(None) => node.note(Reason::Unbound, format!("has the class {class}, which does not exist")),
            Ok(Some(found)) if found.value()["volumeBindingMode"] == "WaitForFirstConsumer" => {
                node.note(
                    Reason::Unbound,
                    format!("has the class {class}, which fills it only once a pod of it has a node"),
                );
            }
            _ => {}
        }
    }
}
