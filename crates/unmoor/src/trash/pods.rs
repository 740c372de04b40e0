//! The pods that a replace restarts.

use std::collections::BTreeSet;
use std::sync::Arc;

use jiff::Timestamp;
use unmoor_core::{Object, text};

/// Which pods the person has agreed to have restarted. A controller may replace one meanwhile.
pub enum Consent {
    Any,
    /// By their UIDs.
    OfControllers(BTreeSet<String>),
}

impl Consent {
    pub fn for_these(pods: &[Arc<Object>]) -> Consent {
        Consent::OfControllers(pods.iter().filter_map(|pod| controller(pod)).map(String::from).collect())
    }

    /// Those to delete, or why one may not be. Kubernetes does not hold a claim for a pod that has no node.
    pub fn to_restart<'a>(&self, pods: &'a [Arc<Object>]) -> Result<Vec<&'a Object>, String> {
        let holds =
            |pod: &&Arc<Object>| !pod.terminating && !text(&pod.value()["spec"]["nodeName"]).is_empty();
        let judge = |pod: &'a Arc<Object>| match (controller(pod), self) {
            (None, _) => Err(format!(
                "{pod} uses the claim and has no controller, so nothing would start it again; delete it yourself"
            )),
            (Some(uid), Consent::OfControllers(known)) if !known.contains(uid) => {
                Err(format!("{pod} has begun to use the claim since you were asked; run the command again"))
            }
            _ => Ok(&**pod),
        };
        pods.iter().filter(holds).map(judge).collect()
    }
}

fn controller(pod: &Object) -> Option<&str> {
    pod.parents.iter().find(|parent| parent.controller).map(|parent| &*parent.uid)
}

/// When the last grace period ends.
pub fn stopped_by(pods: &[Arc<Object>]) -> Option<Timestamp> {
    pods.iter().filter_map(|pod| text(&pod.value()["metadata"]["deletionTimestamp"]).parse().ok()).max()
}
