//! `unmoor rbac`

mod base;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail};
use kube::core::{ApiResource, GroupVersionKind};
use serde::Deserialize;
use serde_json::{Value, json};
use unmoor_api::TeardownPolicySpec;
use unmoor_api::names::{AGGREGATE_LABEL, API_VERSION, POLICY_ROLE_PREFIX};
use unmoor_plan::{Access, Kind, Program, Unseen, kinds};
use unmoor_runtime::{Discovery, Limits};

use crate::cluster::ClusterFlags;
use crate::{manifests, terminal};

const RBAC: &str = "rbac.authorization.k8s.io";
const READ: [&str; 3] = ["get", "list", "watch"];

#[derive(clap::Args)]
pub struct Flags {
    /// A file or folder of policies, or - for standard input
    #[arg(short = 'f', long = "filename", value_name = "POLICY")]
    files: Vec<PathBuf>,
    /// Do not ask the cluster for the plural of each kind
    #[arg(long)]
    offline: bool,
}

pub async fn run(flags: Flags, cluster: &ClusterFlags) -> Result<()> {
    if flags.files.is_empty() {
        return manifests::print(&base::objects());
    }
    let objects = flags.files.iter().map(|file| manifests::read(file)).collect::<Result<Vec<_>>>()?.concat();
    let policies: Vec<&Value> =
        objects.iter().filter(|object| object["kind"] == kinds::POLICY.name()).collect();
    if policies.is_empty() {
        bail!("there is no TeardownPolicy in the input");
    }
    let connection = if flags.offline { None } else { cluster.connect(Limits::default()).await.ok() };
    let mut plurals = Plurals {
        given: &objects,
        discovery: connection.map(|c| Discovery::new(c.api)),
        quiet: flags.offline,
    };
    let mut roles = Vec::new();
    for policy in policies {
        let name = policy["metadata"]["name"].as_str().context("a TeardownPolicy has no metadata.name")?;
        let program = compile(policy).with_context(|| format!("TeardownPolicy {name}"))?;
        let mut access = Vec::new();
        for (kind, needed) in program.access() {
            access.push((kind.group().to_owned(), plurals.of(&kind).await, needed));
        }
        roles.push(policy_role(name, access));
    }
    manifests::print(&roles)
}

fn compile(policy: &Value) -> Result<Program> {
    if policy["apiVersion"] != API_VERSION {
        bail!("apiVersion must be {API_VERSION}");
    }
    let spec = TeardownPolicySpec::deserialize(&policy["spec"]).context("spec")?;
    // Serde lets unknown fields pass beside flattened ones, and a misspelt `stages` would lose rights.
    let schema = &unmoor_api::definitions()[0]["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]
        ["spec"];
    let mut fields = policy["spec"].as_object().into_iter().flat_map(|spec| spec.keys());
    if let Some(unknown) = fields.find(|field| schema["properties"].get(field).is_none()) {
        bail!("spec: unknown field `{unknown}`");
    }
    Program::compile(&spec.owner, &spec.rules).map_err(|error| anyhow!(error))
}

struct Plurals<'a> {
    given: &'a [Value],
    discovery: Option<Discovery>,
    quiet: bool,
}

impl Plurals<'_> {
    async fn of(&mut self, kind: &Kind) -> String {
        let defines = |spec: &&Value| spec["group"] == kind.group() && spec["names"]["kind"] == kind.name();
        let given = self
            .given
            .iter()
            .map(|object| &object["spec"])
            .find(defines)
            .and_then(|spec| spec["names"]["plural"].as_str());
        if let Some(plural) = kinds::plural(kind).or(given) {
            return plural.to_owned();
        }
        if let Some(discovery) = &self.discovery {
            match discovery.discover(kind).await {
                Ok(info) => return info.plural,
                Err(Unseen::NotServed { .. }) => {}
                Err(_) => self.discovery = None,
            }
        }
        let guess = ApiResource::from_gvk(&GroupVersionKind::gvk(kind.group(), "", kind.name())).plural;
        if !self.quiet {
            terminal::warning(&format!("no cluster told the plural of {kind}; using {guess}"));
        }
        guess
    }
}

fn rule(group: &str, resources: &[&str], verbs: &[&str]) -> Value {
    json!({"apiGroups": [group], "resources": resources, "verbs": verbs})
}

fn aggregated(name: &str, rules: Vec<Value>) -> Value {
    json!({
        "apiVersion": format!("{RBAC}/v1"),
        "kind": "ClusterRole",
        "metadata": {"name": name, "labels": {AGGREGATE_LABEL: "true"}},
        "rules": rules,
    })
}

fn policy_role(policy: &str, access: Vec<(String, String, Access)>) -> Value {
    let mut grouped: BTreeMap<(Vec<&str>, &str), Vec<&str>> = BTreeMap::new();
    for (group, plural, needed) in &access {
        let write = match needed {
            Access::Read => None,
            Access::Hold => Some("patch"),
            Access::Delete => Some("delete"),
        };
        grouped.entry((READ.into_iter().chain(write).collect(), group)).or_default().push(plural);
    }
    let name = format!("{POLICY_ROLE_PREFIX}{policy}");
    // Lets the operator keep this role, and no other, until the policy's teardowns have ended.
    let mut itself = rule(RBAC, &["clusterroles"], &["patch"]);
    itself["resourceNames"] = json!([name]);
    let rules = grouped.iter().rev().map(|((verbs, group), resources)| rule(group, resources, verbs));
    aggregated(&name, rules.chain([itself]).collect())
}
