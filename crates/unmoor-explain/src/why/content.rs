//! Objects that wait for many others: namespaces, definitions, and owners that are deleted in the foreground.

use std::sync::Arc;

use serde_json::Value;
use unmoor_core::{Kind, Object, is_ours, items, kinds, text};

use super::advice::Advice;
use super::commands::disown;
use super::trace::{Role, Tracer};
use super::{Cause, Node, Reason};
use crate::Reference;
use crate::admission::{self, Operation};
use crate::cluster::Found;
use crate::conversion::dead_conversion;
use crate::details::condition;
use crate::finalizers::is_foreign;
use crate::reference::{arguments, mention};

const NAMED: usize = 5;

impl Tracer<'_> {
    pub(super) fn namespace(&mut self, node: &mut Node, namespace: &Object) {
        let json = namespace.value();
        let remaining = remaining_resources(&json);
        let content = match &remaining {
            Some(resources) => self.cluster.objects_of(
                |served| resources.contains(&&*served.info.resource(&served.kind)),
                namespace.name(),
            ),
            None => self.cluster.everything(namespace.name()),
        };
        for finalizer in items(&json["spec"]["finalizers"]).map(text).filter(|name| *name != "kubernetes") {
            node.note(Reason::Finalizer, format!("has {finalizer} in spec.finalizers"));
            self.advice.suggest(
                Advice::Inspect,
                format!("find the controller that removes {finalizer}, and check that it runs"),
            );
        }
        self.unavailable_apis(node);
        if namespace.terminating {
            self.warn_of_erasure(&content.objects);
            self.advice
                .suggest(Advice::Wait, "wait for the namespace controller, which tries again by itself");
        }
        self.content(node, content);
        // Its message repeats a webhook's or a policy's, so it is given only where no such cause was found.
        let failure = condition(&json, "NamespaceDeletionContentFailure");
        let is_gate = |leaf: &&Node| {
            leaf.causes.iter().any(|cause| {
                matches!(cause.reason, Reason::Webhook | Reason::AdmissionPolicy | Reason::ConversionWebhook)
                    && !cause.guess
            })
        };
        if failure["status"] == "True" && !node.leaves().iter().any(is_gate) {
            node.note(
                Reason::ContentFailure,
                format!("the namespace controller says: {}", text(&failure["message"])),
            );
            self.advice.suggest(Advice::Heed, "mend the error that the namespace controller reports");
        }
    }

    fn unavailable_apis(&mut self, node: &mut Node) {
        for api in self.cluster.visible(&Kind::new("apiregistration.k8s.io/v1", "APIService"), "").iter() {
            let json = api.value();
            let (available, service) = (condition(&json, "Available"), &json["spec"]["service"]);
            if available["status"] == "True" || !service.is_object() {
                continue;
            }
            let message = format!(
                "is unavailable, so Kubernetes cannot tell that the namespace is empty: {}",
                text(&available["message"])
            );
            self.blame(
                node,
                Reference::of(api),
                Cause::new(Reason::ApiUnavailable, message),
                Advice::Mend,
                format!(
                    "bring back what serves {}/{}. If that was uninstalled for good: kubectl delete {}",
                    text(&service["namespace"]),
                    text(&service["name"]),
                    arguments(api)
                ),
            );
        }
    }

    pub(super) fn instances(&mut self, node: &mut Node, definition: &Object) -> Option<bool> {
        // The objects of a kind that is not served cannot be seen.
        self.cluster
            .served_kinds
            .collectable()
            .find(|served| served.info.resource(&served.kind) == definition.name())?;
        self.content(node, self.cluster.defined_by(definition))
    }

    pub(super) fn dependents(&mut self, node: &mut Node, owner: &Object) -> Option<bool> {
        let blocks = |child: &Arc<Object>| {
            child.parents.iter().any(|parent| parent.blocks && *parent.uid == *owner.uid)
        };
        let mut found = self.cluster.everything(owner.namespace());
        found.objects.retain(blocks);
        let is_blocked = self.content(node, found);
        if is_blocked != Some(false) || !owner.terminating || owner.namespace().is_empty() {
            return is_blocked;
        }
        // The collector counts dependents by UID wherever they are, and deletes none outside their owner's scope.
        let mut found = self.cluster.everything("");
        let strays = Vec::from_iter(found.objects.drain(..).filter(blocks));
        for stray in &strays {
            let message = "blocks its owner from outside that one's namespace, where the garbage collector does not delete it";
            let text = format!(
                "remove the ownerReference from {}, which then stays: {}",
                mention(stray),
                disown(stray, owner)
            );
            self.blame(
                node,
                Reference::of(stray),
                Cause::new(Reason::OutOfScope, message),
                Advice::Mend,
                text,
            );
        }
        if strays.is_empty() { self.content(node, found) } else { Some(true) }
    }

    /// The collector lets each dependent go by a patch, which admission can refuse.
    pub(super) fn orphaning(&mut self, node: &mut Node, owner: &Object) -> Option<bool> {
        let mut found = self.cluster.everything(owner.namespace());
        let names_it = |child: &Arc<Object>| child.parents.iter().any(|parent| *parent.uid == *owner.uid);
        let dependents = Vec::from_iter(found.objects.drain(..).filter(names_it));
        let obstacles =
            dependents.iter().flat_map(|child| admission::obstacles(child, Operation::Disown, self.cluster));
        let refusals = Vec::from_iter(obstacles.filter(|obstacle| obstacle.is_certain));
        // Without the finalizer they would be deleted, which is the opposite of what was asked for.
        for dependent in dependents.iter().filter(|_| refusals.is_empty() && owner.terminating).take(NAMED) {
            let cause = Cause::new(
                Reason::InUse,
                "still names its owner, and the garbage collector has yet to let it go",
            );
            let text = format!(
                "if this lasts, remove the ownerReference from {}, which then stays: {}",
                mention(dependent),
                disown(dependent, owner)
            );
            self.blame(node, Reference::of(dependent), cause, Advice::Tidy, text);
        }
        self.gates(node, refusals, |_| true);
        if dependents.is_empty() { self.content(node, found) } else { Some(true) }
    }

    /// Returns whether there is any, or `None` if there may be.
    fn content(&mut self, node: &mut Node, Found { objects: mut content, unread }: Found) -> Option<bool> {
        for dead in unread.iter().filter_map(|(served, cause)| dead_conversion(served, cause, self.cluster)) {
            let cause = Cause::new(Reason::ConversionWebhook, dead.message);
            self.blame(node, Reference::of(&dead.definition), cause, Advice::Mend, dead.way_out);
        }
        let is_any = if content.is_empty() { unread.is_empty().then_some(false) } else { Some(true) };
        if self.is_hypothetical {
            let may_stick = |object: &Object| {
                object.finalizers.iter().any(|name| is_foreign(name, &object.kind) || is_ours(name))
            };
            content.retain(|object| may_stick(object) || self.is_refused(object));
        }
        // Pods come last, so that they appear below the claims that they hold.
        content.sort_by_cached_key(|object| {
            (!object.terminating, object.kind == *kinds::POD, Reference::of(object))
        });
        self.follow(node, content.iter().map(|object| (object, None)), Role::Doomed);
        is_any
    }
}

/// The resources that the namespace controller found left on its last pass, if that pass saw every kind.
/// Nothing can be created in a terminating namespace, so no other resource can have objects there.
fn remaining_resources(namespace: &Value) -> Option<Vec<&str>> {
    let failures = [
        "NamespaceDeletionDiscoveryFailure",
        "NamespaceDeletionGroupVersionParsingFailure",
        "NamespaceDeletionContentFailure",
    ];
    if !namespace["metadata"]["deletionTimestamp"].is_string()
        || failures.iter().any(|name| condition(namespace, name)["status"] != "False")
    {
        return None;
    }
    let list = text(&condition(namespace, "NamespaceContentRemaining")["message"])
        .strip_prefix("Some resources are remaining: ")?;
    let resources = list.split(", ").map(|entry| Some(entry.split_once(" has ")?.0.trim_end_matches('.')));
    // Pods go first, and while one is left the controller looks at nothing else.
    resources.collect::<Option<Vec<_>>>().filter(|resources| *resources != ["pods"])
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_controllers_list_is_trusted_only_after_a_whole_pass() {
        let namespace = |failed: &str, remaining: &str| {
            json!({"metadata": {"deletionTimestamp": "now"}, "status": {"conditions": [
                {"type": "NamespaceDeletionDiscoveryFailure", "status": "False"},
                {"type": "NamespaceDeletionGroupVersionParsingFailure", "status": "False"},
                {"type": "NamespaceDeletionContentFailure", "status": failed},
                {"type": "NamespaceContentRemaining", "message": format!("Some resources are remaining: {remaining}")},
            ]}})
        };
        let two = "bs.a.io has 2 resource instances, pods. has 1 resource instances";
        assert_eq!(remaining_resources(&namespace("False", two)), Some(vec!["bs.a.io", "pods"]));
        assert_eq!(remaining_resources(&namespace("True", two)), None);
        assert_eq!(remaining_resources(&namespace("False", "pods. has 1 resource instances")), None);
        assert_eq!(remaining_resources(&namespace("False", "other words")), None);
    }
}
