//! Guesses which workload a controller runs in. Kubernetes keeps no such link.

use std::sync::Arc;

use serde_json::Value;
use unmoor_core::{Facts, Kind, Object, items, kinds, text};

use super::advice::Advice;
use crate::Cluster;
use crate::reference::{arguments, mention};

/// Words that tell no controller from another.
const COMMON: &str = "com controller controllers dev finalizer finalizers io k8s kubernetes main manager net operator org \
    sigs storage csi app apps cleanup delete deletion protect protection resource resources unknown go http client x";
/// Managers that only pass on what a person or a chart wrote.
const TOOLS: [&str; 5] = ["kubectl", "helm", "argocd", "kustomize", "terraform"];

pub struct Clue<'a> {
    /// The field manager, which is a program's name unless it chose another.
    pub manager: &'a str,
    /// A finalizer, or the name of a driver.
    pub name: &'a str,
}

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
    let lists =
        [&kinds::DAEMON_SET, &kinds::STATEFUL_SET, &kinds::DEPLOYMENT].map(|kind| cluster.list(kind, ""));
    let scored = lists.iter().flatten().flat_map(|list| list.iter()).map(|workload| {
        let json = workload.value();
        (clue.score(workload.name(), &json["spec"]["template"]["spec"]["containers"]), json, workload)
    });
    if let Some((_, json, workload)) =
        scored.filter(|(score, ..)| *score > 0).max_by_key(|(score, ..)| *score)
    {
        let (it, status) = (mention(workload), &json["status"]);
        let stopped = |state: &str, way_out: String| {
            Some(Guess {
                runs: false,
                message: format!("{called} is {it}, which {state}"),
                step: Advice::Start,
                way_out,
            })
        };
        return if status["readyReplicas"].as_i64().or(status["numberReady"].as_i64()) > Some(0) {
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
    lists.iter().all(Option::is_some).then(|| Guess {
        runs: false,
        message: format!("{called} is not running: no workload or Lease looks like it"),
        step: Advice::Start,
        way_out: format!("start or reinstall {name}, so that it can finish its cleanup"),
    })
}

impl Clue<'_> {
    fn program(&self) -> Vec<String> {
        let is_tool = TOOLS.iter().any(|tool| self.manager.to_lowercase().starts_with(tool));
        if is_tool { Vec::new() } else { words(self.manager) }
    }

    /// How much a workload looks like the controller; 0 for not at all.
    fn score(&self, name: &str, containers: &Value) -> usize {
        let programs =
            items(containers).flat_map(|container| [&container["image"], &container["command"][0]]);
        let programs = programs.filter_map(|path| text(path).rsplit('/').next()?.split([':', '@']).next());
        let names: Vec<&str> = programs.chain([name]).collect();
        let known: Vec<String> = names.iter().copied().flat_map(words).collect();
        let (program, domain) = (self.program(), self.name.split('/').next().unwrap_or_default());
        let is_the_program = !program.is_empty()
            && program.iter().all(|word| known.contains(word))
            && (containers.is_null() || !controls(self.manager) || names.iter().any(|name| controls(name)));
        let names_domain = domain.contains('.')
            && items(containers).any(|container| {
                ["args", "env"].iter().any(|field| container[field].to_string().contains(domain))
            });
        let shared = words(self.name).iter().filter(|word| known.contains(word)).count();
        let controls = controls(name);
        let is_a_lease_of_it = containers.is_null() && domain.contains('.') && name.ends_with(domain);
        let evidence = 8 * usize::from(is_the_program)
            + 4 * usize::from(names_domain || is_a_lease_of_it)
            + shared * usize::from(controls);
        if evidence == 0 { 0 } else { 2 * evidence + usize::from(controls) }
    }
}

/// A database shares its operator's other words, and is no controller.
fn controls(name: &str) -> bool {
    ["operator", "controller", "manager", "provisioner"].iter().any(|word| name.contains(word))
}

fn words(name: &str) -> Vec<String> {
    let all = name.split(|c: char| !c.is_ascii_alphanumeric()).map(str::to_lowercase);
    all.filter(|word| !word.is_empty() && !COMMON.split_whitespace().any(|common| common == word)).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_likeliest_workload_scores_highest_and_strangers_score_nothing() {
        let workloads = [
            ("audit", json!([{"image": "r.io/acme/audit-operator:v2"}])),
            (
                "ebs-csi-controller",
                json!([{"image": "r.io/aws-ebs-csi-driver"}, {"image": "r.io/csi-provisioner"}]),
            ),
            ("plugin", json!([{"image": "cephcsi", "args": ["--drivername=rbd.csi.ceph.com"]}])),
            ("cnpg-controller-manager", json!([{"image": "cloudnative-pg", "command": ["/manager"]}])),
            ("cnpg-demo", json!([{"image": "postgres"}])),
        ];
        for (manager, domain, expected) in [
            ("audit-operator", "example.com", Some("audit")),
            ("", "ebs.csi.aws.com", Some("ebs-csi-controller")),
            ("", "rbd.csi.ceph.com", Some("plugin")),
            ("manager", "cnpg.io", Some("cnpg-controller-manager")),
            ("manager", "example.com/cleanup", None),
            ("postgres-operator", "example.com/cleanup", None),
            ("", "example.com/ebs", Some("ebs-csi-controller")),
            ("kubectl-edit", "kubernetes.io", None),
        ] {
            let scores = workloads
                .iter()
                .map(|(name, containers)| (Clue { manager, name: domain }.score(name, containers), *name));
            assert_eq!(
                scores.filter(|(score, _)| *score > 0).max().map(|(_, name)| name),
                expected,
                "{manager} {domain}"
            );
        }
    }
}
