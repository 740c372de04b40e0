//! Signs that a program may come back for a claim that no pod uses, as a notebook hub does each morning.

use std::sync::Arc;

use foldhash::HashMap;
use serde_json::Value;
use unmoor_core::{CREATORS, Fields, Kind, Look, Object, Query, Scope, items, rule_allows, text};

use crate::Cluster;
use crate::clue::words;
use crate::details::has_ready_pod;
use crate::reference::mention;

/// These apply what they are given, and never come back for a claim. A field manager's name may go on, as in `kubectl-create`.
const DEPLOYERS: [&str; 16] = [
    "ansible",
    "argocd",
    "before-first-apply",
    "hashicorp",
    "helm",
    "k9s",
    "kapp",
    "kube-controller-manager",
    "kubectl",
    "kustomize",
    "pulumi",
    "terraform",
    "tiller",
    "unknown",
    "unmoor",
    "velero",
];
/// Labels in these domains say nothing of who uses a claim.
const PLAIN_DOMAINS: [&str; 5] = ["helm.sh", "k8s.io", "kubernetes.io", "unmoor.dev", "velero.io"];
const RBAC: &str = "rbac.authorization.k8s.io/v1";

pub struct Managers<'a> {
    cluster: &'a Cluster<'a>,
    /// By namespace: why pods may be started there.
    starters: HashMap<String, Option<String>>,
    /// By a word of a sign: the running workload that has it in its name or its images.
    namesakes: HashMap<String, Option<Arc<Object>>>,
}

fn is_deployer(name: &str) -> bool {
    let name = name.to_lowercase();
    name.is_empty() || (DEPLOYERS.iter().any(|tool| name.starts_with(tool)) && !name.contains("operator"))
}

/// The word that names a manager, if this label points to one.
fn label_sign<'l>(key: &'l str, value: &'l str) -> Option<&'l str> {
    let is_plain = |domain: &str| {
        PLAIN_DOMAINS.iter().any(|plain| {
            domain.strip_suffix(plain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        })
    };
    match (key, value) {
        ("app.kubernetes.io/managed-by" | "heritage", manager) => (!is_deployer(manager)).then_some(manager),
        ("application", "spilo") => Some(value),
        _ => key.split_once('/').map(|(domain, _)| domain).filter(|domain| !is_plain(domain)),
    }
}

impl<'a> Managers<'a> {
    pub fn new(cluster: &'a Cluster<'a>) -> Managers<'a> {
        Managers { cluster, starters: HashMap::default(), namesakes: HashMap::default() }
    }

    pub fn signs(&mut self, claim: &Object) -> Vec<String> {
        let json = claim.value();
        let labels = claim
            .labels
            .iter()
            .filter_map(|(key, value)| Some((format!("its label {key}={value}"), label_sign(key, value)?)));
        let creators = items(&json["metadata"][CREATORS]).map(text).filter(|name| !is_deployer(name));
        let marks = labels.chain(creators.map(|name| (format!("its field manager \"{name}\""), name)));
        let named = Vec::from_iter(marks.map(|(sign, name)| (sign, self.namesake(name))));
        let own = named.iter().find(|(_, workload)| workload.is_some()).or(named.first()).map(
            |(sign, workload)| match workload {
                Some(workload) => {
                    format!("{sign} points to {}, which runs and may come back for it", mention(workload))
                }
                None => format!("{sign} suggests that a program may come back for it"),
            },
        );
        let cluster = self.cluster;
        let starter = self
            .starters
            .entry(claim.namespace().to_owned())
            .or_insert_with(|| starter(claim.namespace(), cluster));
        own.into_iter().chain(starter.clone()).collect()
    }

    fn namesake(&mut self, name: &str) -> Option<Arc<Object>> {
        let find = || {
            let wanted = words(name);
            let shared = |workload: &Object, json: &Value| {
                // The registry's name is left out, since every image from there has it.
                let images = items(&json["spec"]["template"]["spec"]["containers"])
                    .map(|container| text(&container["image"]));
                let paths = images.map(|image| {
                    image
                        .split_once('/')
                        .filter(|(host, _)| host.contains('.'))
                        .map_or(image, |(_, path)| path)
                });
                let known = Vec::from_iter(paths.chain([workload.name()]).flat_map(words));
                wanted.iter().filter(|word| known.contains(word)).count()
            };
            let scored = running(self.cluster).map(|(workload, json)| (shared(workload, json), workload));
            scored
                .filter(|(score, _)| *score > 0)
                .max_by_key(|(score, _)| *score)
                .map(|(_, workload)| workload.clone())
        };
        self.namesakes.entry(name.to_owned()).or_insert_with(find).clone()
    }
}

/// One that is restarting counts too.
fn running<'c>(cluster: &'c Cluster) -> impl Iterator<Item = &'c (Arc<Object>, Value)> {
    cluster
        .workloads()
        .all
        .iter()
        .filter(|(_, json)| has_ready_pod(json) || json["spec"]["replicas"].as_i64() > Some(0))
}

/// A running workload whose account may create pods in a namespace.
///
/// A right in every namespace says little of this one: deployers and backup tools all have it. From another namespace
/// it counts only if its role names both pods and claims.
fn starter(namespace: &str, cluster: &Cluster) -> Option<String> {
    let list = |kind: &str, field: &[&str], namespace: &str| {
        let query = Query::new(&Kind::new(RBAC, kind), Scope::All, Look::Live)
            .within(namespace)
            .reading(&Fields::of(field));
        cluster.view.list(&query).ok()
    };
    let binding = ["roleRef", "subjects"];
    let (Some(local), Some(global), Some(roles), Some(cluster_roles), true) = (
        list("RoleBinding", &binding, namespace),
        list("ClusterRoleBinding", &binding, ""),
        list("Role", &["rules"], namespace),
        list("ClusterRole", &["rules"], ""),
        cluster.workloads().is_whole,
    ) else {
        return Some("the programs that may start pods here could not be read".to_owned());
    };
    local.iter().chain(global.iter()).find_map(|binding| {
        let json = binding.value();
        let bound = running(cluster).filter(|(workload, spec)| {
            items(&json["subjects"]).any(|subject| is_account_of(subject, binding, workload, spec))
        });
        let mut bound = bound.peekable();
        bound.peek()?;
        let among = if json["roleRef"]["kind"] == "Role" { &roles } else { &cluster_roles };
        let role = among.iter().find(|role| json["roleRef"]["name"] == role.name())?.value();
        let creating = |resource: &'static str| {
            items(&role["rules"]).filter(move |rule| rule_allows(rule, "", resource, "create"))
        };
        creating("pods").next()?;
        let names = |resource: &'static str| {
            creating(resource).any(|rule| items(&rule["resources"]).any(|named| named == resource))
        };
        let is_for_here =
            !binding.namespace().is_empty() || (names("pods") && names("persistentvolumeclaims"));
        let (workload, _) = bound.find(|(workload, _)| is_for_here || workload.namespace() == namespace)?;
        Some(format!("{} runs, and may create pods here", mention(workload)))
    })
}

fn is_account_of(subject: &Value, binding: &Object, workload: &Object, json: &Value) -> bool {
    let account = json["spec"]["template"]["spec"]["serviceAccountName"].as_str().unwrap_or("default");
    let (name, home) = (text(&subject["name"]), workload.namespace());
    match text(&subject["kind"]) {
        "ServiceAccount" => {
            name == account && subject["namespace"].as_str().unwrap_or(binding.namespace()) == home
        }
        "User" => name == format!("system:serviceaccount:{home}:{account}"),
        _ => name == "system:serviceaccounts" || name.strip_prefix("system:serviceaccounts:") == Some(home),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_label_points_to_a_manager_unless_a_deployer_or_kubernetes_set_it() {
        for (key, value, sign) in [
            ("heritage", "jupyterhub", Some("jupyterhub")),
            ("heritage", "Tiller", None),
            ("app.kubernetes.io/managed-by", "ansible-operator", Some("ansible-operator")),
            ("app.kubernetes.io/managed-by", "Helm", None),
            ("app.kubernetes.io/name", "hub", None),
            ("helm.sh/chart", "hub-1", None),
            ("hub.jupyter.org/username", "a", Some("hub.jupyter.org")),
            ("cluster.x-k8s.io/name", "a", Some("cluster.x-k8s.io")),
            ("team", "a", None),
        ] {
            assert_eq!(super::label_sign(key, value), sign, "{key}");
        }
    }
}
