//! Pods, and the nodes that they need in order to go.

use std::sync::Arc;

use unmoor_api::readable_duration;
use unmoor_core::{Facts, Link, Look, Object, Query, Scope, kinds, text};

use super::advice::Advice;
use super::trace::{Role, Tracer};
use super::{Cause, Node, Reason};
use crate::Reference;
use crate::details::{condition, time};
use crate::reference::{arguments, mention, quote};

fn has_finished(pod: &Object) -> bool {
    matches!(text(&pod.value()["status"]["phase"]), "Succeeded" | "Failed")
}

impl Tracer<'_> {
    /// Kubernetes holds a claim for each pod that names it and has a node, in any phase.
    pub(super) fn pods_of(&mut self, node: &mut Node, claim: &Object) -> Option<bool> {
        let users = Query::new(&kinds::POD, Scope::linked([Link::UsesClaim(claim.name())]), Look::Live);
        let pods = self.cluster.view.list(&users.within(claim.namespace())).ok()?;
        let names_it = |pod: &&Arc<Object>| matches!(&pod.facts, Facts::Mounts(mounts) if mounts.claims.iter().any(|name| name == claim.name()));
        let (holding, unscheduled): (Vec<_>, Vec<_>) =
            pods.iter().filter(names_it).partition(|pod| pod.value()["spec"]["nodeName"].is_string());
        let is_held = !holding.is_empty();
        let related: Vec<_> = holding.into_iter().map(|pod| (pod, Some(self.use_by(pod)))).collect();
        self.follow(node, related, Role::Obstacle);
        if let Some(pod) = unscheduled.first().filter(|_| !self.is_hypothetical || node.waits_for.is_empty())
        {
            node.note(
                Reason::Unscheduled,
                format!("{} names it too, but holds nothing while it has no node", Reference::of(pod)),
            );
        }
        Some(is_held)
    }

    fn use_by(&self, pod: &Object) -> Cause {
        let json = pod.value();
        let message = match text(&json["status"]["phase"]) {
            _ if has_finished(pod) => {
                let ended = time(&condition(&json, "Ready")["lastTransitionTime"]);
                let ago = ended.map(|ended| format!(" {} ago", self.cluster.age(ended))).unwrap_or_default();
                format!("finished{ago}, and still names the claim")
            }
            phase => format!("mounts the claim, and is {phase} on node {}", text(&json["spec"]["nodeName"])),
        };
        Cause::new(Reason::InUse, message)
    }

    /// Returns whether `object` is a pod that only needs to be tidied away.
    pub(super) fn pod_obstacle(&mut self, object: &Object) -> bool {
        let is_spent = object.kind == *kinds::POD && has_finished(object);
        if is_spent {
            self.advice.suggest(
                Advice::Tidy,
                format!(
                    "delete the finished pod, once you have what you need of its logs: kubectl delete {}",
                    arguments(object)
                ),
            );
        }
        is_spent
    }

    /// A pod stays until its kubelet says that its containers have stopped.
    pub(super) fn shutdown(&mut self, node: &mut Node, pod: &Object) {
        let json = pod.value();
        let grace = if pod.terminating {
            &json["metadata"]["deletionGracePeriodSeconds"]
        } else {
            &json["spec"]["terminationGracePeriodSeconds"]
        };
        let Some(host) = json["spec"]["nodeName"]
            .as_str()
            .filter(|_| grace.as_i64() > Some(0) && (pod.terminating || !has_finished(pod)))
        else {
            return;
        };
        let left =
            time(&json["metadata"]["deletionTimestamp"]).map(|end| end.duration_since(self.cluster.now()));
        match left {
            None => node.note(Reason::GracePeriod, format!("would get a grace period of {grace} seconds")),
            Some(left) if left.is_positive() => {
                node.note(
                    Reason::GracePeriod,
                    format!("has {} of its grace period left", readable_duration(left)),
                );
                self.advice.suggest(Advice::Wait, format!("wait for {} to shut down", mention(pod)));
            }
            Some(_) => node.note(
                Reason::KubeletPending,
                "its grace period is over, and its kubelet has not said that it stopped",
            ),
        }
        if self.node_trouble(node, host) {
            self.advice.resort_to(format!(
                "force the pod's deletion, only once node {host} is known to be off. Otherwise its containers go on writing, beside those that replace them: kubectl delete {} --force",
                arguments(pod)
            ));
        } else if left.is_some_and(|left| !left.is_positive()) {
            self.advice.suggest(Advice::Inspect, format!("look in the kubelet's log on node {host} for a container that will not stop or a volume that will not unmount"));
        }
    }

    /// Returns whether the node is unready or gone.
    pub(super) fn node_trouble(&mut self, node: &mut Node, name: &str) -> bool {
        let Ok(found) = self.cluster.view.get(&kinds::NODE, "", name, Look::Live) else { return false };
        let (cause, way_out) = match found.map(|found| found.value()) {
            None => (
                Cause::new(Reason::NodeGone, "is gone"),
                format!(
                    "make sure that the machine {name} is off. kube-controller-manager then clears what was on it, if it runs"
                ),
            ),
            Some(json) if condition(&json, "Ready")["status"] == "True" => return false,
            Some(json) => {
                let ready = condition(&json, "Ready");
                let span = time(&ready["lastTransitionTime"])
                    .map(|since| format!(" for {}", self.cluster.age(since)));
                let words = ready["message"].as_str().map(|words| format!(": {words}"));
                let taint = "node.kubernetes.io/out-of-service=nodeshutdown:NoExecute";
                (
                    Cause::new(
                        Reason::NodeUnready,
                        format!(
                            "has not been ready{}{}",
                            span.unwrap_or_default(),
                            words.unwrap_or_default()
                        ),
                    ),
                    format!(
                        "bring node {name} back. If it is off and stays off, say so: kubectl taint node {} {taint}",
                        quote(name)
                    ),
                )
            }
        };
        self.blame(node, Reference::new(&kinds::NODE, "", name), cause, Advice::Mend, way_out);
        true
    }
}
