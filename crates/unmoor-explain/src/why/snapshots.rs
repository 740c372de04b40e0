//! What snapshots and their contents wait for.

use unmoor_api::readable_size;
use unmoor_core::{Object, text};

use super::advice::Advice;
use super::commands::strip;
use super::trace::{Role, Tracer};
use super::{Node, Reason};
use crate::clue::Clue;
use crate::reference::{arguments, mention};
use crate::snapshots::{bound_uid, family, is_content, is_erased, is_snapshot};

const CONTROLLER: Clue = Clue { manager: "snapshot-controller", name: "" };

impl Tracer<'_> {
    pub(super) fn restores(&mut self, node: &mut Node, snapshot: &Object) -> Option<bool> {
        let claims = self.cluster.restores_from(snapshot)?;
        Some(self.held_by(node, &claims, "is to be restored from the snapshot, and is Pending"))
    }

    pub(super) fn group_of(&mut self, node: &mut Node, snapshot: &Object) -> Option<bool> {
        let group = self.cluster.group_of(snapshot)?;
        Some(self.held_by(node, group.as_slice(), "has the snapshot as a member, which goes only with it"))
    }

    pub(super) fn content_of(&mut self, node: &mut Node, snapshot: &Object) -> Option<bool> {
        let Some(content) = self.cluster.content_of(snapshot)? else { return Some(false) };
        // The controller does not touch the content while either of these holds.
        if self.restores(node, snapshot)? | self.group_of(node, snapshot)? {
            return Some(true);
        }
        if snapshot.terminating && is_erased(&content) {
            self.follow(node, [(&content, None)], Role::Doomed);
            if !content.terminating {
                self.controller(node, &CONTROLLER, CONTROLLER.manager);
            }
        }
        Some(is_erased(&content))
    }

    /// The driver's sidecar acts on a deleted content only by its annotations.
    pub(super) fn stored_snapshot(
        &mut self,
        node: &mut Node,
        content: &Object,
        finalizer: &str,
    ) -> Option<bool> {
        let (being, json, it) = (family(&content.kind)?.being, content.value(), mention(content));
        let is_being = |what: &str| json["metadata"]["annotations"][format!("{being}{what}")].is_string();
        let was_bound = !bound_uid(content).is_empty();
        if was_bound && !is_being("deleted") {
            match self.cluster.snapshot_of(content)? {
                Some(snapshot) if snapshot.terminating && self.has_seen(&snapshot) => {
                    self.controller(node, &CONTROLLER, CONTROLLER.manager);
                }
                Some(snapshot) => drop(self.held_by(
                    node,
                    &[snapshot],
                    "is bound to the content, which stays until that is deleted",
                )),
                None => {
                    node.note(
                        Reason::SnapshotContent,
                        "its snapshot went without marking it, so its driver will never look at it",
                    );
                    let target = arguments(content);
                    // A copy from a backup looks the same, and its snapshot is another content's.
                    let text = match is_erased(content) {
                        true => format!(
                            r#"have its driver remove {it} and keep the snapshot, which you can erase by hand if nothing else uses it: kubectl patch {target} --type=merge -p '{{"metadata":{{"annotations":{{"{being}deleted":"yes"}}}},"spec":{{"deletionPolicy":"Retain"}}}}'"#
                        ),
                        false => format!(
                            "to have its driver remove {it}: kubectl annotate {target} {being}deleted=yes"
                        ),
                    };
                    self.advice.suggest(Advice::Decide, text);
                    self.give_up(content, finalizer);
                }
            }
            return Some(true);
        }
        if was_bound && is_being("created") {
            node.note(Reason::SnapshotContent, "its driver has yet to say whether the snapshot was taken");
        } else if !content.terminating || !is_erased(content) {
            return Some(is_erased(content));
        }
        let (driver, error) = (text(&json["spec"]["driver"]), json["status"]["error"]["message"].as_str());
        if let Some(error) = error {
            node.note(Reason::SnapshotError, format!("failed: {error}"));
        }
        if self.controller(node, &Clue { manager: "", name: driver }, &format!("the driver {driver}"))
            != Some(false)
            && error.is_some()
        {
            self.advice.suggest(
                Advice::Mend,
                format!("mend the error that {it} reports; its driver tries again by itself"),
            );
        }
        self.give_up(content, finalizer);
        Some(true)
    }

    fn give_up(&mut self, content: &Object, finalizer: &str) {
        let handle = content.value()["status"]["snapshotHandle"].as_str().map(|handle| format!(" {handle}"));
        self.advice.resort_to(format!(
            "if its driver cannot do it, remove {finalizer}. The snapshot{} then stays in the storage system, with no object that names it: {}",
            handle.unwrap_or_default(),
            strip(content, finalizer)
        ));
    }

    /// For a snapshot or a content that is being deleted.
    pub(super) fn warn_of_snapshot(&mut self, object: &Object) {
        let bound = is_snapshot(&object.kind).then(|| self.cluster.content_of(object)?).flatten();
        let content = bound.as_deref().unwrap_or(object);
        if object.terminating && is_content(&content.kind) && is_erased(content) {
            self.cluster.shared_snapshot(content).into_iter().for_each(|warning| self.advice.warn(warning));
            let size = self
                .cluster
                .content_size(content)
                .filter(|size| *size > 0)
                .map(|size| format!(" ({})", readable_size(size)));
            self.advice.warn(format!(
                r#"once nothing is in its way, the snapshot in {} is erased{}. To keep it, first run: kubectl patch {} --type=merge -p '{{"spec":{{"deletionPolicy":"Retain"}}}}'"#,
                mention(content), size.unwrap_or_default(), arguments(content)
            ));
        }
    }
}
