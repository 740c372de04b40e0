//! Guesses which workload a controller runs in. Kubernetes keeps no such link.

use std::sync::Arc;

use serde_json::Value;
use unmoor_core::{Facts, Kind, Object};

use super::advice::Advice;
use crate::Cluster;
use crate::clue::Clue;
use crate::details::has_ready_pod;
use crate::reference::{arguments, mention};

#[derive(Clone)]
pub struct Guess {
    pub runs: bool,
    pub message: String,
    pub step: Advice,
    pub way_out: String,
}

/// `None` if nothing was found where not everything could be read.
pub fn guess(clue: &Clue, called: &str, cluster: &Cluster) -> Option<Guess> {
    let running = |message: String, way_out: String| {
        Some(Guess { runs: true, message, step: Advice::Inspect, way_out })
    };
    if ["kube-controller-manager", "cloud-controller-manager"].contains(&clue.manager) {
        return running(
            format!("{called} is part of the control plane"),
            format!("look in the logs of {}", clue.manager),
        );
    }
    let workloads = cluster.workloads();
    let scored = workloads.all.iter().map(|(workload, json)| {
        (clue.score(workload.name(), &json["spec"]["template"]["spec"]["containers"]), json, workload)
    });
    if let Some((_, json, workload)) =
        scored.filter(|(score, ..)| *score > 0).max_by_key(|(score, ..)| *score)
    {
        let it = mention(workload);
        let stopped = |state: &str, way_out: String| {
            Some(Guess {
                runs: false,
                message: format!("{called} is {it}, which {state}"),
                step: Advice::Start,
                way_out,
            })
        };
        return if has_ready_pod(json) {
            running(
                format!("{called} is {it}, which is running"),
                format!("see what it waits for: kubectl logs {}", arguments(workload)),
            )
        } else if json["spec"]["replicas"] == 0 {
            stopped(
                "is scaled to 0",
                format!(
                    "start {it}, if that is its controller: kubectl scale {} --replicas=1",
                    arguments(workload)
                ),
            )
        } else {
            stopped("has no ready pod", format!("get {it} running: kubectl describe {}", arguments(workload)))
        };
    }
    let is_its = |lease: &&Arc<Object>| {
        matches!(lease.facts, Facts::Lease { expires: Some(expires), .. } if expires > cluster.now())
            && clue.score(lease.name(), &Value::Null) > 0
    };
    if let Some(lease) = cluster.list(&Kind::new("coordination.k8s.io/v1", "Lease"), "")?.iter().find(is_its)
    {
        return running(
            format!("{called} is running: it renews {}", mention(lease)),
            format!("look in the logs of whatever holds {}", mention(lease)),
        );
    }
    let name = match clue.program().is_empty() {
        true => format!("the controller of {}", clue.name),
        false => clue.manager.to_owned(),
    };
    workloads.is_whole.then(|| Guess {
        runs: false,
        message: format!("{called} is not running: no workload or Lease looks like it"),
        step: Advice::Start,
        way_out: format!("start or reinstall {name}, so that it can finish its cleanup"),
    })
}
