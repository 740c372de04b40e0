//! What claims, volumes and attachments wait for.

use std::sync::Arc;

use unmoor_api::names::PROVISIONERS;
use unmoor_core::{Facts, Kind, Link, Look, Object, Query, Scope, kinds, text};

use super::advice::Advice;
use super::controllers::Clue;
use super::trace::{Role, Tracer};
use super::{Cause, Node, Reason};
use crate::details::awaits_reclaim;
use crate::reference::{arguments, mention};

impl Tracer<'_> {
    /// The snapshots or clones that are being taken from a claim.
    pub(super) fn copies_of(&mut self, node: &mut Node, claim: &Object, kind: &Kind) {
        let copies = Query::new(kind, Scope::linked([Link::UsesClaim(claim.name())]), Look::Live);
        let copies = self.cluster.view.list(&copies.within(claim.namespace())).unwrap_or_default();
        let relation = || Some(Cause::new(Reason::InUse, "is being copied from the claim, and is not ready"));
        self.follow(node, copies.iter().map(|copy| (copy, relation())), Role::Obstacle);
    }

    pub(super) fn claim_of(&mut self, node: &mut Node, volume: &Object) {
        let claim = volume.volume().and_then(|facts| self.cluster.view.claim_of(facts, Look::Live).ok()?);
        let relation = || Some(Cause::new(Reason::InUse, "is bound to the volume"));
        self.follow(node, claim.iter().map(|claim| (claim, relation())), Role::Obstacle);
        self.warn_of_erasure(claim.as_slice());
    }

    /// The attacher's finalizer is on both the volume and its attachments.
    pub(super) fn attachment_holds(&mut self, node: &mut Node, object: &Object) {
        let Facts::Attachment { node: host, .. } = &object.facts else {
            let attachments = self.cluster.attachments(object);
            let relation = |attachment: &Object| match &attachment.facts {
                Facts::Attachment { node, .. } => {
                    Some(Cause::new(Reason::Attached, format!("attaches the volume to node {node}")))
                }
                _ => None,
            };
            let unseen: Vec<_> = attachments.iter().filter(|found| !self.has_seen(found)).collect();
            return self.follow(
                node,
                unseen.into_iter().map(|found| (found, relation(found))),
                Role::Obstacle,
            );
        };
        let json = object.value();
        let mut has_failed = false;
        for (field, reason, verb) in
            [("detachError", Reason::DetachError, "detach"), ("attachError", Reason::AttachError, "attach")]
        {
            if let Some(error) = json["status"][field]["message"].as_str() {
                node.note(reason, format!("failed to {verb}: {error}"));
                self.advice.suggest(
                    Advice::Mend,
                    format!(
                        "mend the error that {} reports; its driver tries again by itself",
                        mention(object)
                    ),
                );
                has_failed = true;
            }
        }
        self.node_trouble(node, host);
        if object.terminating && !has_failed {
            let driver = text(&json["spec"]["attacher"]);
            self.controller(node, &Clue { manager: "", name: driver }, &format!("the driver {driver}"));
        }
    }

    pub(super) fn reclaim(&mut self, node: &mut Node, object: &Object) {
        let Some(volume) = object.volume().filter(|_| awaits_reclaim(object)) else { return };
        node.note(
            Reason::Reclaiming,
            format!("its claim {} is gone, so its provisioner is to erase it", volume.claim_id()),
        );
        let before = node.waits_for.len();
        self.attachment_holds(node, object);
        let error = Some(volume.message.clone())
            .filter(|message| !message.is_empty())
            .or_else(|| self.last_warning(object));
        if let Some(error) = &error {
            node.note(Reason::ReclaimFailed, format!("that failed: {error}"));
        }
        let runs = match volume.provisioners.last() {
            Some(name) if PROVISIONERS.contains(&name.as_str()) => {
                return self.local_volume_behind(node, object);
            }
            Some(name) if !name.starts_with("kubernetes.io/") => {
                self.controller(node, &Clue { manager: "", name }, &format!("the provisioner {name}"))
            }
            Some(_) => None,
            None => {
                node.note(Reason::Controller, "it names no provisioner");
                let text = format!(
                    "erase its storage by hand if it is no longer needed, and then: kubectl delete {}",
                    arguments(object)
                );
                return self.advice.suggest(Advice::Decide, text);
            }
        };
        if error.is_some() && runs != Some(false) && node.waits_for.len() == before {
            self.advice.suggest(
                Advice::Mend,
                format!(
                    "mend the error that {} reports; its provisioner tries again by itself",
                    mention(object)
                ),
            );
        }
        if runs == Some(false) {
            self.advice.resort_to(format!(
                "if the provisioner is gone for good, set {} to Retain and delete it. That leaks its disk, which you must then remove by hand",
                mention(object)
            ));
        }
    }

    /// An external provisioner tells of its failures only in Events, which lie in `default` for a volume.
    fn last_warning(&self, object: &Object) -> Option<String> {
        let events = self.cluster.visible(&Kind::new("v1", "Event"), "default");
        let events = events.iter().map(|event| event.value());
        let about_it = events
            .filter(|event| event["involvedObject"]["uid"] == *object.uid && event["type"] == "Warning");
        about_it
            .max_by_key(|event| text(&event["lastTimestamp"]).to_owned())
            .map(|event| text(&event["message"]).to_owned())
    }

    /// Returns whether `object` is storage that nobody has deleted, and has its own way out.
    pub(super) fn storage_obstacle(&mut self, node: &mut Node, object: &Arc<Object>) -> bool {
        let it = mention(object);
        match &object.facts {
            Facts::Attachment { .. } => {
                self.attachment_holds(node, object);
                self.advice.suggest(
                    Advice::Wait,
                    format!("wait for Kubernetes to remove {it}, once no pod on its node has the volume"),
                );
            }
            Facts::Volume(volume) if volume.phase == "Bound" => self.claim_of(node, object),
            Facts::Volume(volume) if volume.retained => {
                node.note(Reason::Retained, "is retained, so nothing removes it by itself");
                return false;
            }
            _ if object.kind == *kinds::SNAPSHOT => {
                match object.value()["status"]["error"]["message"].as_str() {
                    Some(error) => {
                        node.note(Reason::SnapshotError, format!("failed: {error}"));
                        self.advice.suggest(Advice::Mend, format!("mend the error that {it} reports, or delete it if that snapshot is not needed"));
                    }
                    None => self.advice.suggest(Advice::Wait, format!("wait for {it} to be ready")),
                }
            }
            Facts::Claim(claim) if claim.cloning.is_some() => {
                self.advice.suggest(
                    Advice::Inspect,
                    format!("see how far the clone is: kubectl describe {}", arguments(object)),
                );
            }
            _ => return false,
        }
        true
    }
}
