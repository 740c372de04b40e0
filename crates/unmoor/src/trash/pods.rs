//! The pods that a replace restarts.

use std::collections::BTreeSet;
use std::sync::Arc;

use jiff::Timestamp;
use unmoor_core::{Facts, Fields, Look, Object, Parent, Query, View, items, kinds, text};

/// Which pods the person has agreed to have restarted. A controller may replace one meanwhile.
pub enum Consent {
    Any,
    /// By their UIDs.
    OfControllers(BTreeSet<String>),
}

impl Consent {
    pub fn for_these(pods: &[Arc<Object>]) -> Consent {
        Consent::OfControllers(pods.iter().filter_map(|pod| Some(controller(pod)?.uid.clone())).collect())
    }

    /// Those to delete, or why one may not be.
    pub fn to_restart<'a>(&self, pods: &'a [Arc<Object>]) -> Result<Vec<&'a Object>, String> {
        let judge = |pod: &'a Arc<Object>| match (controller(pod), self) {
            (None, _) => Err(format!(
                "{pod} uses the claim and has no controller, so nothing would start it again; delete it yourself"
            )),
            (Some(job), _) if job.kind.same_objects(&kinds::JOB) && !has_finished(pod) => Err(format!(
                "{pod} uses the claim, and its Job {} may fail rather than start it again; wait for it, or delete it yourself",
                job.name
            )),
            (Some(parent), Consent::OfControllers(known)) if !known.contains(&parent.uid) => {
                Err(format!("{pod} has begun to use the claim since you were asked; run the command again"))
            }
            _ => Ok(&**pod),
        };
        pods.iter().filter(|pod| !pod.terminating && has_node(pod)).map(judge).collect()
    }
}

fn controller(pod: &Object) -> Option<&Parent> {
    pod.parents.iter().find(|parent| parent.controller)
}

/// Kubernetes does not hold a claim for a pod that has none.
fn has_node(pod: &Object) -> bool {
    !text(&pod.value()["spec"]["nodeName"]).is_empty()
}

pub fn has_finished(pod: &Object) -> bool {
    matches!(&pod.facts, Facts::Mounts(mounts) if mounts.finished)
}

/// Whether each successor of a pod would be born on a node, and so hold the claim before it can go. A controller that
/// cannot be read is found out by its pods.
pub fn is_pinned(pod: &Object, claim: &str, view: &View) -> bool {
    let Some(parent) = controller(pod).filter(|_| !has_finished(pod)) else { return false };
    let query = Query::named(&parent.kind, pod.namespace(), &parent.name, Look::Live);
    let found = view.list(&query.reading(&Fields::of(&["spec / template / spec"]))).unwrap_or_default();
    found.iter().any(|parent| {
        let spec = &parent.value()["spec"]["template"]["spec"];
        !text(&spec["nodeName"]).is_empty()
            && items(&spec["volumes"]).any(|volume| volume["persistentVolumeClaim"]["claimName"] == claim)
    })
}

pub fn keeps_coming(pod: &Object) -> String {
    let parent =
        controller(pod).map(|parent| format!("{} {}", parent.kind.name(), parent.name)).unwrap_or_default();
    format!(
        "{parent} gives each of its pods a node, so the one after {pod} would hold the claim too. Scale its workload to zero, \
         run this again, and scale it back"
    )
}

/// When the last grace period ends.
pub fn stopped_by(pods: &[Arc<Object>]) -> Option<Timestamp> {
    pods.iter().filter_map(|pod| text(&pod.value()["metadata"]["deletionTimestamp"]).parse().ok()).max()
}

/// What a deleted claim waits for, in words.
pub fn holders(claim: &Object, pods: &[Arc<Object>]) -> String {
    match Vec::from_iter(pods.iter().filter(|pod| has_node(pod)).map(ToString::to_string)) {
        pods if pods.is_empty() => format!("the finalizers {}", claim.finalizers.join(", ")),
        pods => pods.join(", "),
    }
}
