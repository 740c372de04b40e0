//! When Helm, Argo CD, Flux and kubectl prune an object, and when they delete one to make it again.

use std::sync::Arc;

use foldhash::HashMap;
use serde_json::Value;
use unmoor_core::{
    APPLIED_FIELDS, Fields, Key, Kind, Look, Object, Query, items, kinds, other_tools_marks, text,
};

use crate::cluster::Cluster;
use crate::managed::{flux_spares, has_option, sync_options, tells_flux};
use crate::reference::Reference;

pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
const HELM_POLICY: &str = "helm.sh/resource-policy";
const HELM_HOOK: &str = "helm.sh/hook";
const ARGO_HOOK: &str = "argocd.argoproj.io/hook";
const SYNC_OPTIONS: &str = "argocd.argoproj.io/sync-options";
const FLUX: &str = "kustomize.toolkit.fluxcd.io";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    Helm,
    Argo,
    Flux,
    Kubectl,
}

/// What the command line says of the tool.
#[derive(Default)]
pub struct Rules {
    pub tool: Option<Tool>,
    /// The Application or the Kustomization.
    pub manager: Option<Arc<Object>>,
    /// The specs that the new manifests give to such objects.
    pub declared: HashMap<[String; 4], Value>,
    pub force: bool,
    pub uninstall: bool,
}

/// The rules as they hold for one live object.
pub struct Handling<'a> {
    rules: &'a Rules,
    /// `None` if nothing tells.
    pub tool: Option<Tool>,
    live: &'a Object,
    metadata: Value,
    /// That of the Application or the Kustomization.
    spec: Arc<Value>,
}

#[derive(Debug, PartialEq)]
pub enum Pruned {
    Yes,
    /// Its dependents stay.
    Alone,
    /// Each with why.
    No(String),
    Unsure(String),
}

fn words<'a>(json: &'a Value, annotation: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    text(&json["metadata"]["annotations"][annotation])
        .split(',')
        .map(str::trim)
        .filter(|word| !word.is_empty())
}

fn is_hook(json: &Value) -> bool {
    words(json, HELM_HOOK).chain(words(json, ARGO_HOOK)).any(|word| word != "crd-install" && word != "Skip")
}

fn manages(json: &Value, manager: &str) -> bool {
    items(&json["metadata"][APPLIED_FIELDS]).any(|entry| text(&entry["manager"]).starts_with(manager))
}

/// By the traces that each leaves.
fn tool_of(json: &Value) -> Option<Tool> {
    let has = |part: &str, key: &str| json["metadata"][part][key].is_string();
    if has("labels", &format!("{FLUX}/name")) {
        Some(Tool::Flux)
    } else if has("annotations", "argocd.argoproj.io/tracking-id") || manages(json, "argocd-") {
        Some(Tool::Argo)
    } else {
        has("annotations", "meta.helm.sh/release-name").then_some(Tool::Helm)
    }
}

fn kustomization_of(live: &Object, cluster: &Cluster) -> Option<Arc<Object>> {
    let [namespace, name] = ["namespace", "name"].map(|key| live.label(&format!("{FLUX}/{key}")));
    let query = Query::named(cluster.served(FLUX, "Kustomization")?, namespace?, name?, Look::Live);
    cluster.view.list(&query.reading(&Fields::of(&["spec / prune", "spec / force"]))).ok()?.first().cloned()
}

/// A tool may get its own new settings before the rest of a change, or after it.
fn riskier(mut spec: Value, declared: &Value) -> Value {
    if !spec.is_object() || declared.is_null() {
        return spec;
    }
    for flag in ["prune", "force"].into_iter().filter(|flag| declared[flag] == true) {
        spec[flag] = true.into();
    }
    let [was, is] =
        [&spec, declared].map(|it| Vec::from_iter(items(&it["syncPolicy"]["syncOptions"]).cloned()));
    let counts =
        |option: &&Value| !text(option).starts_with("Prune") || (was.contains(option) && is.contains(option));
    spec["syncPolicy"] =
        serde_json::json!({"syncOptions": Value::from_iter(was.iter().chain(&is).filter(counts).cloned())});
    spec
}

impl Rules {
    pub fn of<'a>(&'a self, live: &'a Object, cluster: &Cluster) -> Handling<'a> {
        let metadata = serde_json::json!({"metadata": live.value()["metadata"].take()});
        let tool = self.tool.or_else(|| tool_of(&metadata));
        let found = || kustomization_of(live, cluster).filter(|_| tool == Some(Tool::Flux));
        let spec = self.manager.clone().or_else(found).map(|manager| {
            manager.remember(Key::of("rules"), || {
                let declared = self.declared.get(&Reference::of(&manager).identity());
                riskier(manager.value()["spec"].take(), declared.unwrap_or(&Value::Null))
            })
        });
        Handling { rules: self, tool, live, metadata, spec: spec.unwrap_or_default() }
    }
}

impl Handling<'_> {
    fn may_be(&self, tool: Tool) -> bool {
        self.tool.is_none_or(|known| known == tool)
    }

    fn is_kubectls(&self) -> bool {
        let has_copy = self.metadata["metadata"]["annotations"][LAST_APPLIED].is_string();
        self.tool.map_or(has_copy || manages(&self.metadata, "kubectl"), |tool| tool == Tool::Kubectl)
    }

    /// `old` is its last manifest.
    pub fn pruned(&self, old: Option<&Value>) -> Pruned {
        let has = |mark: &str| Pruned::No(format!("it has {mark}"));
        let stays = |cause: Option<String>| cause.map_or(Pruned::Yes, Pruned::No);
        match self.tool {
            _ if self.rules.manager.as_ref().is_some_and(|it| it.uid == self.live.uid)
                && self.rules.uninstall =>
            {
                Pruned::Yes
            }
            // `helm template` prints hooks, which are no part of a release. Argo CD prunes none either.
            None | Some(Tool::Argo) if old.is_some_and(is_hook) && !self.is_kubectls() => {
                Pruned::No("it is a hook".to_owned())
            }
            // An uninstall goes by the stored manifest, and skips an object with any policy.
            Some(Tool::Helm) if self.rules.uninstall => stays(
                old.and_then(|old| old["metadata"]["annotations"][HELM_POLICY].as_str())
                    .map(|_| format!("its manifest has {HELM_POLICY}")),
            ),
            Some(Tool::Helm) if self.metadata["metadata"]["annotations"][HELM_POLICY] == "keep" => {
                has("helm.sh/resource-policy: keep")
            }
            Some(Tool::Helm | Tool::Kubectl) => Pruned::Yes,
            Some(Tool::Flux) if self.spec["prune"] == false => {
                Pruned::No("its Kustomization does not prune".to_owned())
            }
            Some(Tool::Flux) => stays(flux_spares(self.live, self.rules.manager.as_deref())),
            Some(Tool::Argo) => match words(&self.metadata, SYNC_OPTIONS)
                .find_map(|word| word.strip_prefix("Prune="))
            {
                Some("false") => has("the sync option Prune=false"),
                None if has_option(&self.spec, "Prune=false") => Pruned::Unsure(
                    "only its Application has Prune=false, which older versions of Argo CD ignore".to_owned(),
                ),
                _ if has_option(&self.spec, "PrunePropagationPolicy=orphan") => Pruned::Alone,
                _ => Pruned::Yes,
            },
            None => self.by_any_mark(),
        }
    }

    fn by_any_mark(&self) -> Pruned {
        let stops_pruning =
            |(_, word): &(&str, &str)| !word.starts_with("Delete=") && !word.ends_with("=confirm");
        let Some((key, word)) = other_tools_marks(&self.metadata).find(stops_pruning) else {
            return Pruned::Yes;
        };
        if self.is_kubectls() {
            return Pruned::Unsure(format!(
                "it has {key}: {word}, but kubectl applied it, which prunes whatever the marks"
            ));
        }
        Pruned::No(format!("it has {key}: {word}"))
    }

    /// The annotation by which this tool would leave it.
    pub fn keep_mark(&self) -> Option<&'static str> {
        match self.tool? {
            Tool::Helm => Some("helm.sh/resource-policy: keep"),
            Tool::Argo => Some("argocd.argoproj.io/sync-options: Prune=false"),
            Tool::Flux => Some("kustomize.toolkit.fluxcd.io/prune: disabled"),
            Tool::Kubectl => None,
        }
    }

    /// Whether the tool leaves an object that exists as it is.
    pub fn skips(&self, new: &Value) -> bool {
        let skipped = [("reconcile", "disabled"), ("ssa", "Ignore"), ("ssa", "IfNotPresent")];
        let by_flux = || {
            skipped.iter().any(|(key, value)| tells_flux(new, key, value))
                || skipped[..2].iter().any(|(key, value)| tells_flux(&self.metadata, key, value))
        };
        (self.tool == Some(Tool::Flux) && by_flux())
            || (self.tool == Some(Tool::Argo) && words(new, ARGO_HOOK).eq(["Skip"]))
    }

    /// Whether the new manifest is a hook, so that Helm prunes the object as it would any other that has left.
    pub fn leaves_release(&self, new: &Value) -> bool {
        self.tool == Some(Tool::Helm) && words(new, HELM_HOOK).next().is_some()
    }

    fn syncs_with(&self, new: &Value, option: &str) -> bool {
        let mut all = words(new, SYNC_OPTIONS)
            .chain(words(&self.metadata, SYNC_OPTIONS))
            .chain(sync_options(&self.spec));
        self.may_be(Tool::Argo) && all.any(|word| word == option)
    }

    /// Whether the manifest takes the object's place whole, with no delete.
    pub fn only_replaces(&self, new: &Value) -> bool {
        self.syncs_with(new, "Replace=true") && !self.syncs_with(new, "Force=true") && !self.rules.force
    }

    /// What has the tool delete the object and make it again, when an edit of it is invalid.
    pub fn forced_by(&self, new: &Value) -> Option<String> {
        let by_argo = ["Force=true", "Replace=true"].into_iter().find(|option| self.syncs_with(new, option));
        let by_flux =
            self.may_be(Tool::Flux) && (self.spec["force"] == true || tells_flux(new, "force", "enabled"));
        (self.rules.force.then(|| "--force".to_owned()))
            .or(by_argo.map(|option| format!("Argo CD's {option}")))
            .or(by_flux.then(|| "Flux's force".to_owned()))
    }

    /// What has it do that whether or not the object has changed.
    pub fn always_replaced_by(&self, new: &Value) -> Option<&'static str> {
        let kind: &Kind = &self.live.kind;
        if *kind == *kinds::DEFINITION || self.tool == Some(Tool::Kubectl) {
            return None;
        }
        // Argo CD runs install hooks at every sync.
        let runs = |event: &str| {
            event.ends_with("-upgrade") || (self.tool == Some(Tool::Argo) && event.ends_with("-install"))
        };
        let is_run = words(new, HELM_HOOK).any(runs)
            || (self.may_be(Tool::Argo)
                && words(new, ARGO_HOOK).any(|phase| ["PreSync", "Sync", "PostSync"].contains(&phase)));
        let policies = Vec::from_iter(
            [HELM_HOOK, ARGO_HOOK].into_iter().flat_map(|hook| words(new, &format!("{hook}-delete-policy"))),
        );
        let deletes = policies.is_empty()
            || policies.iter().any(|policy| !["hook-failed", "HookFailed"].contains(policy));
        if is_run && deletes && !self.is_kubectls() && self.tool != Some(Tool::Flux) {
            return Some("it is a hook, which is deleted each time that it runs");
        }
        let is_forced = ["Force=true", "Replace=true"].iter().all(|option| self.syncs_with(new, option));
        (is_forced && *kind != *kinds::NAMESPACE)
            .then_some("it has Force=true and Replace=true, so Argo CD deletes it whenever it syncs it")
    }
}
