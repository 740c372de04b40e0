//! What volumes and attachments wait for.

use unmoor_api::names::PROVISIONERS;
use unmoor_core::{Facts, Link, Look, Object, Query, Scope, kinds};

use super::advice::Advice;
use super::commands::strip;
use super::trace::{Role, Tracer};
use super::{Cause, Node, Reason};
use crate::clue::Clue;
use crate::details::{awaits_reclaim, will_leak};
use crate::finalizers::{Guards, known};
use crate::placement::missing_node;
use crate::reference::{Reference, arguments, mention};

impl Tracer<'_> {
    pub(super) fn claim_of(&mut self, node: &mut Node, volume: &Object) -> Option<bool> {
        let claim = self.cluster.view.claim_of(volume.volume()?, Look::Live).ok()?;
        let is_bound = self.held_by(node, claim.as_slice(), "is bound to the volume");
        self.warn_of_erasure(claim.as_slice());
        Some(is_bound)
    }

    /// [`Tracer::reclaim`] tells of the erasing itself.
    pub(super) fn erasure(&mut self, node: &mut Node, volume: &Object) -> Option<bool> {
        let is_due = volume.volume().is_some_and(|facts| facts.deletes && facts.phase == "Bound")
            || awaits_reclaim(volume);
        Some((volume.terminating && self.claim_of(node, volume)?) || is_due)
    }

    pub(super) fn attachments_of(&mut self, node: &mut Node, volume: &Object) -> Option<bool> {
        let attached =
            Query::new(&kinds::ATTACHMENT, Scope::linked([Link::Attaches(volume.name())]), Look::Live);
        let attachments = self.cluster.view.list(&attached).ok()?;
        let relation = |attachment: &Object| match &attachment.facts {
            Facts::Attachment { node, .. } => {
                Some(Cause::new(Reason::Attached, format!("attaches the volume to node {node}")))
            }
            _ => None,
        };
        let unseen: Vec<_> = attachments.iter().filter(|found| !self.has_seen(found)).collect();
        self.follow(node, unseen.into_iter().map(|found| (found, relation(found))), Role::Obstacle);
        Some(!attachments.is_empty())
    }

    /// Returns whether there are any.
    pub(super) fn attachment_errors(&mut self, node: &mut Node, attachment: &Object) -> bool {
        let has_failed = note_errors(node, attachment);
        if has_failed {
            self.advice.suggest(
                Advice::Mend,
                format!(
                    "mend the error that {} reports; its driver tries again by itself",
                    mention(attachment)
                ),
            );
        }
        has_failed
    }

    pub(super) fn detaching(
        &mut self,
        node: &mut Node,
        attachment: &Object,
        finalizer: &str,
    ) -> Option<bool> {
        let Facts::Attachment { node: host, volume } = &attachment.facts else { return None };
        if !volume.is_empty() && self.cluster.is_absent(&kinds::VOLUME, "", volume) {
            note_errors(node, attachment);
            return Some(false);
        }
        let (has_failed, has_no_node) =
            (self.attachment_errors(node, attachment), self.node_trouble(node, host));
        let driver = self.driver_of(attachment);
        let is_stopped = attachment.terminating
            && !has_failed
            && self.controller(node, &Clue { manager: "", name: &driver }, &format!("the driver {driver}"))
                == Some(false);
        if attachment.terminating && (is_stopped || has_no_node) {
            self.advice.resort_to(format!(
                "detach the disk from node {host} in the storage system, and only then remove {finalizer}. Otherwise a second node may write to it too: {}",
                strip(attachment, finalizer)
            ));
        }
        Some(true)
    }

    pub(super) fn reclaim(&mut self, node: &mut Node, object: &Object) {
        let Some(volume) = object.volume().filter(|_| awaits_reclaim(object) && !will_leak(object)) else {
            return;
        };
        node.note(
            Reason::Reclaiming,
            format!("its claim {} is gone, so its provisioner is to erase it", volume.claim_id()),
        );
        if let Some(other) = self.cluster.sharers_of(object).first() {
            self.advice.warn(format!(
                "{} {}, and loses its data when {} is erased",
                mention(&other.object),
                other.overlap,
                mention(object)
            ));
        }
        let before = node.waits_for.len();
        let is_detached = self.attachments_of(node, object) == Some(false);
        let error = Some(volume.message.clone())
            .filter(|message| !message.is_empty())
            .or_else(|| Some(self.events.last(object, self.cluster)?.message));
        if let Some(error) = &error {
            node.note(Reason::ReclaimFailed, format!("that failed: {error}"));
        }
        let runs = match volume.provisioners.last() {
            Some(name) if PROVISIONERS.contains(&name.as_str()) => {
                return self.local_volume_behind(node, object);
            }
            _ if let Some(missing) = missing_node(object, self.cluster) => {
                let cause = Cause::new(Reason::NodeGone, "is gone, and the volume can be erased only there");
                let text = format!(
                    "bring node {} back. If it is gone for good, the volume can only be removed by hand, which leaves the data on that machine's disk: {}",
                    missing.name,
                    removal(object)
                );
                return self.blame(
                    node,
                    Reference::new(&kinds::NODE, "", &missing.name),
                    cause,
                    Advice::Decide,
                    text,
                );
            }
            Some(name) if !name.starts_with("kubernetes.io/") => {
                self.controller(node, &Clue { manager: "", name }, &format!("the provisioner {name}"))
            }
            Some(_) => None,
            None => {
                node.note(Reason::Controller, "it names no provisioner");
                return self.advice.suggest(
                    Advice::Decide,
                    format!(
                        "erase its storage by hand if it is no longer needed, and then: {}",
                        removal(object)
                    ),
                );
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
        if is_detached && (runs == Some(false) || object.terminating) {
            self.advice.resort_to(format!(
                "if the provisioner cannot do it, erase the disk by hand, or it leaks, and then: {}",
                removal(object)
            ));
        }
    }
}

fn note_errors(node: &mut Node, attachment: &Object) -> bool {
    let (json, before) = (attachment.value(), node.causes.len());
    for (field, reason, verb) in
        [("detachError", Reason::DetachError, "detach"), ("attachError", Reason::AttachError, "attach")]
    {
        json["status"][field]["message"]
            .as_str()
            .inspect(|error| node.note(reason, format!("failed to {verb}: {error}")));
    }
    node.causes.len() > before
}

/// The next command that removes a volume which nothing will erase.
fn removal(volume: &Object) -> String {
    let erases = |name: &str| known(name, &volume.kind).is_some_and(|row| row.guards == Guards::Erasure);
    match volume.finalizers.iter().find(|name| erases(name)) {
        Some(finalizer) if volume.terminating => strip(volume, finalizer),
        _ => format!("kubectl delete {} --wait=false", arguments(volume)),
    }
}
