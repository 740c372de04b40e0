//! What a GitOps tool deletes with its own object, by the rules in that tool's source.

use std::sync::Arc;

use serde_json::Value;
use unmoor_api::marks;
use unmoor_core::{HELM_KEEPERS, Kind, Object, items, kinds, text};

use crate::Cluster;
use crate::reference::{Reference, mention};

const ARGO_FINALIZER: &str = "resources-finalizer.argocd.argoproj.io";
const FLUX_FINALIZER: &str = "finalizers.fluxcd.io";
const MARKS: &[&str] = &["metadata / annotations", "metadata / helm keepers"];

#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    Application,
    Kustomization,
    HelmRelease,
}

#[derive(Default)]
pub struct Managed {
    pub tool: &'static str,
    /// Each with whether the tool first asks a person.
    pub takes: Vec<(Arc<Object>, bool)>,
    /// Each with why it stays.
    pub spares: Vec<(Arc<Object>, String)>,
    /// Why it may take more.
    pub unknown: Option<String>,
}

enum Fate {
    Goes,
    GoesIfConfirmed,
    Stays(String),
}

pub fn sort(kind: &Kind) -> Option<Sort> {
    match (kind.group(), kind.name()) {
        ("argoproj.io", "Application") => Some(Sort::Application),
        ("kustomize.toolkit.fluxcd.io", "Kustomization") => Some(Sort::Kustomization),
        ("helm.toolkit.fluxcd.io", "HelmRelease") => Some(Sort::HelmRelease),
        _ => None,
    }
}

/// Whether [`managed`] tells what this finalizer does.
pub fn follows(object: &Object, finalizer: &str) -> bool {
    match sort(&object.kind) {
        Some(Sort::Application) => {
            matches!(finalizer.strip_prefix(ARGO_FINALIZER), Some("" | "/foreground" | "/background"))
        }
        Some(_) => finalizer == FLUX_FINALIZER,
        None => false,
    }
}

/// Whether the tool keeps its finalizer until what it has deleted is gone.
pub fn waits_for_members(object: &Object, cluster: &Cluster) -> bool {
    sort(&object.kind) != Some(Sort::Kustomization)
        || whole(object, cluster).is_some_and(|json| json["spec"]["deletionPolicy"] == "WaitForTermination")
}

/// Whether what an object manages is deleted without its own dependents.
pub fn orphans_dependents(object: &Object, cluster: &Cluster) -> bool {
    sort(&object.kind) == Some(Sort::HelmRelease)
        && whole(object, cluster)
            .is_some_and(|json| json["spec"]["uninstall"]["deletionPropagation"] == "orphan")
}

pub fn whole(object: &Object, cluster: &Cluster) -> Option<Value> {
    let fields = ["spec", "status / resources", "status / inventory"];
    Some(cluster.read(&object.kind, object.namespace(), object.name(), &fields)??.value())
}

pub fn managed(object: &Object, cluster: &Cluster) -> Option<Managed> {
    let (sort, it) = (sort(&object.kind)?, mention(object));
    let json = whole(object, cluster)?;
    let mut managed =
        Managed { tool: if sort == Sort::Application { "Argo CD" } else { "Flux" }, ..Managed::default() };
    let idle = why_idle(sort, object, &json["spec"]);
    if let Some(place) = other_cluster(sort, &json["spec"]) {
        managed.unknown = idle
            .is_none()
            .then(|| format!("{it} deletes what it manages {place}, which may be another cluster"));
        return Some(managed);
    }
    let members = match listed(sort, &json["status"]) {
        Some(listed) => {
            let read = |[group, kind, namespace, name]: &[String; 4]| {
                let kind = cluster.served(group, kind).filter(|kind| cluster.matters(kind, namespace))?;
                cluster.read(kind, namespace, name, MARKS)?
            };
            listed.iter().filter_map(read).collect()
        }
        // Flux deletes nothing but its inventory.
        None if sort == Sort::Kustomization || idle.is_some() => Vec::new(),
        None => {
            managed.unknown = Some(format!("{it} does not list what it manages"));
            labelled(sort, object, &json["spec"], cluster)
        }
    };
    let doubt = match sort {
        Sort::Application if has_option(&json["spec"], "Delete=false") => {
            Some("has Delete=false for all that it manages, which Argo CD ignores before 3.4")
        }
        Sort::HelmRelease if json["spec"]["uninstall"]["disableHooks"] != true => {
            Some("runs its chart's delete hooks, if it has any")
        }
        _ => None,
    };
    managed.unknown =
        managed.unknown.take().or(doubt.filter(|_| idle.is_none()).map(|doubt| format!("{it} {doubt}")));
    for member in members.into_iter().filter(|member| member.uid != object.uid) {
        match idle.map_or_else(
            || fate(sort, &member, object, &json["spec"]),
            |cause| Fate::Stays(format!("{} {cause}", Reference::of(object))),
        ) {
            Fate::Goes => managed.takes.push((member, false)),
            Fate::GoesIfConfirmed => managed.takes.push((member, true)),
            Fate::Stays(_) if idle.is_some() && member.claim().is_none() => {}
            Fate::Stays(cause) => {
                managed.spares.push((member, format!("{} leaves it, since {cause}", managed.tool)))
            }
        }
    }
    Some(managed)
}

/// Those that an Application's spec sets for all its objects.
pub fn sync_options(spec: &Value) -> impl Iterator<Item = &str> {
    items(&spec["syncPolicy"]["syncOptions"]).map(text)
}

pub fn has_option(spec: &Value, option: &str) -> bool {
    sync_options(spec).any(|set| set == option)
}

/// Why the tool deletes nothing at all.
fn why_idle(sort: Sort, object: &Object, spec: &Value) -> Option<&'static str> {
    let prunes = || match text(&spec["deletionPolicy"]) {
        "" | "MirrorPrune" => spec["prune"] == true,
        policy => policy != "Orphan",
    };
    let is_held = object.finalizers.iter().any(|name| follows(object, name));
    match sort {
        Sort::Application => (!is_held)
            .then_some("has no resources finalizer; `argocd app delete` and the web UI would add one"),
        _ if !is_held => Some("has no finalizer"),
        _ if spec["suspend"] == true => Some("is suspended"),
        Sort::Kustomization if !prunes() => Some("does not prune at its deletion"),
        _ => None,
    }
}

pub fn other_cluster(sort: Sort, spec: &Value) -> Option<String> {
    if sort != Sort::Application {
        return spec["kubeConfig"].is_object().then(|| "through its own kubeconfig".to_owned());
    }
    let named = [&spec["destination"]["server"], &spec["destination"]["name"]].map(text);
    let is_other = |name: &&str| {
        !["", "in-cluster", "https://kubernetes.default.svc"].contains(&name.trim_end_matches('/'))
    };
    named.into_iter().find(is_other).map(|name| format!("in {name}"))
}

/// Each as its group, kind, namespace and name.
pub fn listed(sort: Sort, status: &Value) -> Option<Vec<[String; 4]>> {
    if sort == Sort::Application {
        let entry = |entry: &Value| {
            ["group", "kind", "namespace", "name"].map(|field| text(&entry[field]).to_owned())
        };
        return Some(status["resources"].as_array()?.iter().map(entry).collect());
    }
    let ids = status["inventory"].as_object().map(|_| items(&status["inventory"]["entries"]))?;
    Some(ids.filter_map(|entry| flux_id(text(&entry["id"]))).collect())
}

/// Those of an Application's objects that have left its source, and are still there.
pub fn awaiting_prune(status: &Value) -> Vec<[String; 4]> {
    let waiting: Value =
        items(&status["resources"]).filter(|it| it["requiresPruning"] == true).cloned().collect();
    listed(Sort::Application, &serde_json::json!({"resources": waiting})).unwrap_or_default()
}

/// `namespace_name_group_kind`, where a colon in a name is two underscores.
fn flux_id(id: &str) -> Option<[String; 4]> {
    let (namespace, rest) = id.split_once('_')?;
    let (rest, kind) = rest.rsplit_once('_')?;
    let (name, group) = rest.rsplit_once('_')?;
    Some([group.to_owned(), kind.to_owned(), namespace.to_owned(), name.replace("__", ":")])
}

/// The namespace and name of the Flux object that last applied a member.
pub fn applied_by<'m>(member: &'m Object, owner: &Object) -> Option<(&'m str, &'m str)> {
    let label = |key: &str| member.label(&format!("{}/{key}", owner.kind.group()));
    label("namespace").zip(label("name"))
}

/// Only Helm's Secret has the whole list of a release with no inventory. Most of it is in one namespace.
fn labelled(sort: Sort, release: &Object, spec: &Value, cluster: &Cluster) -> Vec<Arc<Object>> {
    if sort != Sort::HelmRelease {
        return Vec::new();
    }
    let all = cluster.everything(spec["targetNamespace"].as_str().unwrap_or(release.namespace())).objects;
    let its = all
        .iter()
        .filter(|member| applied_by(member, release) == Some((release.namespace(), release.name())));
    its.filter_map(|member| cluster.read(&member.kind, member.namespace(), member.name(), MARKS)?).collect()
}

/// Whether an object says this under a key of Flux's, as an annotation or a label.
pub fn tells_flux(json: &Value, key: &str, value: &str) -> bool {
    marks::values(json, &format!("kustomize.toolkit.fluxcd.io/{key}"))
        .any(|set| set.eq_ignore_ascii_case(value))
}

/// Why a Kustomization does not delete one of its inventory.
pub fn flux_spares(member: &Object, owner: Option<&Object>) -> Option<String> {
    let json = member.value();
    let marks = [("prune", "disabled"), ("reconcile", "disabled"), ("ssa", "Ignore")];
    if let Some((key, value)) = marks.into_iter().find(|(key, value)| tells_flux(&json, key, value)) {
        return Some(format!("it has kustomize.toolkit.fluxcd.io/{key}: {value}"));
    }
    // One without the labels gets them back at the next apply.
    let is_anothers = applied_by(member, owner?)? != (owner?.namespace(), owner?.name());
    is_anothers.then(|| "another Kustomization has taken it over".to_owned())
}

fn fate(sort: Sort, member: &Object, owner: &Object, spec: &Value) -> Fate {
    let json = member.value();
    let annotation = |key: &str| text(&json["metadata"]["annotations"][key]);
    let stays = |cause: &str| Fate::Stays(cause.to_owned());
    // Helm reads its mark from the release's stored manifest, and Argo CD from the object.
    let is_heeded = sort == Sort::Application
        || items(&json["metadata"][HELM_KEEPERS]).any(|name| text(name).starts_with("helm"));
    let is_definition = member.kind == *kinds::DEFINITION;
    match sort {
        Sort::Kustomization => flux_spares(member, Some(owner)).map_or(Fate::Goes, Fate::Stays),
        _ if annotation("helm.sh/resource-policy").trim().eq_ignore_ascii_case("keep") && is_heeded => {
            stays("it has helm.sh/resource-policy: keep")
        }
        Sort::HelmRelease if is_definition && annotation("meta.helm.sh/release-name").is_empty() => {
            stays("it comes from the chart's crds folder")
        }
        Sort::HelmRelease => Fate::Goes,
        Sort::Application if is_definition => stays("it is a definition"),
        Sort::Application => {
            let own = annotation("argocd.argoproj.io/sync-options").split(',');
            let mut options = own.chain(sync_options(spec));
            match options.find_map(|option| option.trim().strip_prefix("Delete=")) {
                Some("false") => stays("it has the sync option Delete=false"),
                Some("confirm") => Fate::GoesIfConfirmed,
                _ => Fate::Goes,
            }
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_inventory_id_may_have_no_namespace_no_group_and_a_colon() {
        assert_eq!(
            super::flux_id("shop_data__PersistentVolumeClaim").unwrap(),
            ["", "PersistentVolumeClaim", "shop", "data"]
        );
        assert_eq!(
            super::flux_id("_a__b_rbac.io_ClusterRole").unwrap(),
            ["rbac.io", "ClusterRole", "", "a:b"]
        );
        assert_eq!(super::flux_id("nonsense"), None);
    }
}
