//! How much a workload looks like a controller. Kubernetes keeps no link between the two.

use serde_json::Value;
use unmoor_core::{items, text};

/// Words that tell no controller from another.
const COMMON: &str = "com controller controllers dev finalizer finalizers io k8s kubernetes main manager net operator org \
    sigs storage csi app apps cleanup delete deletion protect protection resource resources unknown go http client x driver";
/// Every storage driver has these, so they name a program only in full.
const ROLES: [&str; 4] = ["attacher", "provisioner", "resizer", "snapshotter"];
/// Managers that only pass on what a person or a chart wrote.
const TOOLS: [&str; 5] = ["kubectl", "helm", "argocd", "kustomize", "terraform"];

pub struct Clue<'a> {
    /// The field manager, which is a program's name unless it chose another.
    pub manager: &'a str,
    /// A finalizer, or the name of a driver.
    pub name: &'a str,
}

impl Clue<'_> {
    pub fn program(&self) -> Vec<String> {
        let is_tool = TOOLS.iter().any(|tool| self.manager.to_lowercase().starts_with(tool));
        if is_tool { Vec::new() } else { words(self.manager) }
    }

    /// How much a workload looks like the controller; 0 for not at all.
    pub fn score(&self, name: &str, containers: &Value) -> usize {
        let programs =
            items(containers).flat_map(|container| [&container["image"], &container["command"][0]]);
        let programs = programs.filter_map(|path| text(path).rsplit('/').next()?.split([':', '@']).next());
        let names: Vec<&str> = programs.chain([name]).collect();
        let known: Vec<String> = names.iter().copied().flat_map(words).collect();
        let (program, domain) = (self.program(), self.name.split('/').next().unwrap_or_default());
        let is_the_program = !program.is_empty()
            && (names.contains(&self.manager) || !program.iter().all(|word| ROLES.contains(&&**word)))
            && program.iter().all(|word| known.contains(word))
            && (containers.is_null() || !controls(self.manager) || names.iter().any(|name| controls(name)));
        let names_domain = domain.contains('.')
            && items(containers).any(|container| {
                ["args", "env"].iter().any(|field| container[field].to_string().contains(domain))
            });
        let shared = words(self.name)
            .iter()
            .filter(|word| known.contains(word) && !ROLES.contains(&word.as_str()))
            .count();
        let controls = controls(name);
        let is_a_lease_of_it = containers.is_null() && domain.contains('.') && name.ends_with(domain);
        let evidence = 4 * usize::from(is_the_program && names.contains(&self.manager))
            + 8 * usize::from(is_the_program)
            + 4 * usize::from(names_domain || is_a_lease_of_it)
            + shared * usize::from(controls);
        if evidence == 0 { 0 } else { 2 * evidence + usize::from(controls) }
    }
}

/// A database shares its operator's other words, and is no controller.
fn controls(name: &str) -> bool {
    ["operator", "controller", "manager", "provisioner"].iter().any(|word| name.contains(word))
}

pub fn words(name: &str) -> Vec<String> {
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
            ("local-path-provisioner", json!([{"image": "rancher/local-path-provisioner:v0.0.32"}])),
            ("cnpg-demo", json!([{"image": "postgres"}])),
        ];
        for (manager, domain, expected) in [
            ("audit-operator", "example.com", Some("audit")),
            ("", "ebs.csi.aws.com", Some("ebs-csi-controller")),
            ("csi-provisioner", "", Some("ebs-csi-controller")),
            ("csi-attacher", "", None),
            ("", "example.com/nfs-provisioner", None),
            ("", "rancher.io/local-path", Some("local-path-provisioner")),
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
