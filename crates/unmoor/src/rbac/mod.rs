//! `unmoor rbac`

mod base;
mod rules;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use kube::core::{ApiResource, GroupVersionKind};
use serde_json::{Value, json};
use unmoor_api::names::POLICY_ROLE_PREFIX;
use unmoor_core::catalog::{self, Catalog};
use unmoor_core::{Gap, Kind, Kinds, Unseen, kinds};
use unmoor_plan::Features;
use unmoor_plan::registry;
use unmoor_runtime::{Discovery, Limits};
use unmoor_teardown::Access;

use crate::catalog::Given;
use crate::cluster::ClusterFlags;
use crate::manifests::Document;
use crate::policies::Policy;
use crate::{manifests, policies, terminal};
use rules::{RBAC, READ, aggregated, rule};

#[cfg(target_os = "linux")]
pub use self::base::agent_needs;
pub use self::base::operator_needs;

#[derive(clap::Args)]
pub struct Flags {
    /// A file or folder of policies, or - for standard input
    #[arg(short = 'f', long = "filename", value_name = "POLICY")]
    files: Vec<PathBuf>,
    /// Do not ask the cluster for the plural of each kind
    #[arg(long)]
    offline: bool,
    /// Print only what these need: any of volumes, movers and workflows, or none [default: all three]
    #[arg(long, value_name = "LIST", conflicts_with = "files")]
    features: Option<Features>,
}

pub async fn run(flags: Flags, cluster: &ClusterFlags) -> Result<()> {
    if flags.files.is_empty() {
        return manifests::print(&base::objects(
            flags.features.unwrap_or(Features::ALL),
            &cluster.home.given(),
        ));
    }
    let objects = manifests::read_all(&flags.files)?;
    let policies = policies::among(&objects)?;
    let connection = if flags.offline { None } else { Some(cluster.connect(Limits::default()).await) };
    let mut plurals = Plurals {
        given: &objects,
        catalog: Catalog::with(&*Given::read(&cluster.catalog)?.entries()),
        discovery: connection.map(|made| {
            made.map(|c| Discovery::new(c.api, &Kinds::default())).map_err(|error| format!("{error:#}"))
        }),
    };
    let mut roles = Vec::new();
    for Policy { name, program, .. } in policies {
        let mut access = Vec::new();
        for (kind, needed) in program.access() {
            access.push((kind.group().to_owned(), plurals.of(&kind).await, needed));
        }
        roles.push(policy_role(name, access));
    }
    manifests::print(&roles)
}

struct Plurals<'a> {
    given: &'a [Document],
    catalog: Catalog,
    /// `None` with `--offline`. An error says why the cluster cannot be asked.
    discovery: Option<Result<Discovery, String>>,
}

impl Plurals<'_> {
    async fn of(&mut self, kind: &Kind) -> String {
        let defines = |spec: &&Value| spec["group"] == kind.group() && spec["names"]["kind"] == kind.name();
        let given = self
            .given
            .iter()
            .map(|document| &document.object["spec"])
            .find(defines)
            .and_then(|spec| spec["names"]["plural"].as_str());
        if let Some(plural) = given.map(String::from).or_else(|| known_plural(kind, &self.catalog)) {
            return plural;
        }
        if let Some(Ok(discovery)) = &self.discovery {
            match discovery.discover(kind).await {
                Ok(info) => return info.plural,
                Err(Unseen::NotServed { .. }) => {}
                Err(cause) => self.discovery = Some(Err(Gap { kind: kind.clone(), cause }.to_string())),
            }
        }
        let guess = guessed_plural(kind);
        if let Some(discovery) = &self.discovery {
            let why = discovery.as_ref().err().map(|why| format!(" ({why})")).unwrap_or_default();
            terminal::warning(&format!("no cluster told the plural of {kind}; using {guess}{why}"));
        }
        guess
    }
}

pub fn known_plural(kind: &Kind, catalog: &Catalog) -> Option<String> {
    let own = registry(Features::ALL).kinds().find(kind).map(|_| kinds::own_plural(kind));
    let catalogued = || Some(catalog.kinds().find(|known| catalog::names(known, kind))?.plural.clone());
    own.or(kinds::plural(kind).map(String::from)).or_else(catalogued)
}

pub fn guessed_plural(kind: &Kind) -> String {
    ApiResource::from_gvk(&GroupVersionKind::gvk(kind.group(), "", kind.name())).plural
}

pub fn policy_role(policy: &str, access: Vec<(String, String, Access)>) -> Value {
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
