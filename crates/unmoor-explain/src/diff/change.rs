//! The manifests before and after a change, paired by the objects that they name. No object is read for that.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::Value;
use unmoor_core::{Fields, Kind, Object, Requirement, ServedKinds, kinds};

use super::answer::{Item, Place};
use super::manifest::Manifest;
use super::tools::{Rules, Tool};
use crate::managed::{self, Sort};
use crate::reference::{Reference, mention};

/// What the new manifests take the place of.
pub enum OldSet {
    None,
    Manifests(Vec<Manifest>),
    HelmRelease(Vec<Manifest>),
    /// An Application or a Kustomization, with its spec and status.
    Inventory(Arc<Object>),
    Selected(Pruning),
}

/// As with `kubectl apply --prune`.
pub struct Pruning {
    pub labels: Vec<Requirement>,
    pub kinds: Vec<Kind>,
}

pub struct Options {
    /// For manifests that name none.
    pub namespace: String,
    pub is_namespace_given: bool,
    pub force: bool,
    pub uninstall: bool,
}

pub struct Change {
    pub(super) entries: Vec<Entry>,
    pub(super) rules: Rules,
    pub(super) pruning: Option<Pruning>,
    pub(super) options: Options,
    pub(super) unjudged: Vec<Item>,
}

/// One object of a kind that the cluster serves.
pub(super) struct Entry {
    pub kind: Kind,
    pub namespace: String,
    pub name: String,
    pub old: Option<Manifest>,
    pub new: Option<Manifest>,
    declared: OnceCell<Arc<Object>>,
}

/// The group, kind, namespace and name.
type Identity = [String; 4];

impl Entry {
    pub fn is_unchanged(&self) -> bool {
        self.old.as_ref().zip(self.new.as_ref()).is_some_and(|(old, new)| old.json == new.json)
    }

    pub fn reference(&self) -> Reference {
        Reference::new(&self.kind, &self.namespace, &self.name)
    }

    pub fn place(&self) -> &Place {
        &self.new.as_ref().or(self.old.as_ref()).expect("an entry is made from a manifest").place
    }

    /// The new manifest, as an object.
    pub fn declared(&self) -> Option<&Arc<Object>> {
        let new = self.new.as_ref()?;
        Some(self.declared.get_or_init(|| {
            let mut json = new.json.clone();
            (json["metadata"]["namespace"], json["metadata"]["uid"]) =
                (self.namespace.clone().into(), "".into());
            Arc::new(Object::new(&self.kind, json, &Fields::of(&["metadata", "spec"]), None))
        }))
    }
}

impl Change {
    /// Fails if nothing would be applied.
    pub fn new(
        mut new: Vec<Manifest>,
        old: OldSet,
        mut options: Options,
        served: &ServedKinds,
    ) -> Result<Change, String> {
        let mut rules = Rules { force: options.force, uninstall: options.uninstall, ..Rules::default() };
        let (mut pruning, mut unjudged) = (None, Vec::new());
        let old = match old {
            OldSet::None => Vec::new(),
            OldSet::Manifests(old) => old,
            OldSet::HelmRelease(old) => {
                rules.tool = Some(Tool::Helm);
                old
            }
            OldSet::Selected(selected) => {
                let is_selected = |json: &Value| {
                    let object = Object::new(
                        &kinds::ROLE,
                        serde_json::json!({"metadata": json["metadata"]}),
                        &Fields::default(),
                        None,
                    );
                    selected.labels.iter().all(|label| label.holds(&object))
                };
                new.retain(|manifest| is_selected(&manifest.json));
                if new.is_empty() {
                    return Err("no manifest matches the selector, so kubectl would apply nothing".to_owned());
                }
                (rules.tool, pruning) = (Some(Tool::Kubectl), Some(selected));
                Vec::new()
            }
            OldSet::Inventory(owner) => {
                let is_argo = managed::sort(&owner.kind) == Some(Sort::Application);
                (rules.tool, rules.manager) =
                    (Some(if is_argo { Tool::Argo } else { Tool::Flux }), Some(owner.clone()));
                inventory(&owner, &mut new, &mut options, served).unwrap_or_else(|cause| {
                    unjudged.push(Item::new(&owner, 0, &Place::named(mention(&owner)), cause));
                    Vec::new()
                })
            }
        };
        unjudged.extend(of_unknown_kinds(&old, &new, served));
        let entries = pair(old, new, &options.namespace, served);
        let managers = entries.iter().filter(|entry| managed::sort(&entry.kind).is_some());
        rules.declared.extend(
            managers
                .filter_map(|it| Some((it.reference().identity(), it.new.as_ref()?.json["spec"].clone()))),
        );
        Ok(Change { entries, rules, pruning, options, unjudged })
    }
}

/// Also takes the namespace from the owner, as its tool does.
fn inventory(
    owner: &Object,
    new: &mut Vec<Manifest>,
    options: &mut Options,
    served: &ServedKinds,
) -> Result<Vec<Manifest>, String> {
    let (sort, mut json) = (managed::sort(&owner.kind).unwrap_or(Sort::Kustomization), owner.value());
    let spec = json["spec"].take();
    if let Some(place) = managed::other_cluster(sort, &spec) {
        new.clear();
        return Err(format!(
            "it applies its objects {place}, which may be another cluster; use --from with that cluster"
        ));
    }
    if let Some(namespace) = spec["destination"]["namespace"].as_str().filter(|name| !name.is_empty()) {
        (options.namespace, options.is_namespace_given) = (namespace.to_owned(), true);
    }
    if let Some(namespace) = spec["targetNamespace"].as_str().filter(|name| !name.is_empty()) {
        for manifest in new {
            let field = if manifest.kind() == *kinds::NAMESPACE { "name" } else { "namespace" };
            manifest.json["metadata"][field] = namespace.into();
        }
    }
    if options.uninstall {
        return Ok(vec![Manifest::listed(&Reference::of(owner), owner)]);
    }
    if let Some(resources) = json["status"].get_mut("resources").and_then(Value::as_array_mut) {
        resources.retain(|it| it["hook"] != true);
    }
    let listed = match managed::listed(sort, &json["status"]) {
        None if sort == Sort::Application => return Err("it does not list what it manages".to_owned()),
        listed => listed.unwrap_or_default(),
    };
    let dropped = BTreeSet::from_iter(managed::awaiting_prune(&json["status"]));
    let manifest = |identity: Identity| {
        let (was_dropped, [group, kind, namespace, name]) = (dropped.contains(&identity), identity);
        let kind = Kind::new(format!("{group}/v1").trim_start_matches('/'), &kind);
        let kind = served.find(&kind).map_or(&kind, |served| &served.kind);
        Manifest { was_dropped, ..Manifest::listed(&Reference::new(kind, &namespace, &name), owner) }
    };
    Ok(listed.into_iter().map(manifest).collect())
}

/// A kind that is not served has no objects, unless its group merely did not answer.
fn of_unknown_kinds(old: &[Manifest], new: &[Manifest], served: &ServedKinds) -> Vec<Item> {
    let is_unknown = |manifest: &&Manifest| served.find(&manifest.kind()).is_none();
    let definitions = Vec::from_iter(
        new.iter().filter(|it| it.kind().same_objects(&kinds::DEFINITION)).map(|it| &it.json["spec"]),
    );
    let defines = |kind: &Kind| {
        definitions.iter().any(|it| it["group"] == kind.group() && it["names"]["kind"] == kind.name())
    };
    let mut sides: BTreeMap<Identity, [Option<&Manifest>; 2]> = BTreeMap::new();
    for (side, set) in [old, new].into_iter().enumerate() {
        for manifest in set.iter().filter(is_unknown) {
            let reference = Reference::new(&manifest.kind(), manifest.namespace(), manifest.name());
            sides.entry(reference.identity()).or_default()[side] = Some(manifest);
        }
    }
    let unjudged = |[old, new]: [Option<&Manifest>; 2]| {
        let manifest = new.or(old).filter(|_| old.map(|it| &it.json) != new.map(|it| &it.json))?;
        let kind = manifest.kind();
        let cause = if served.is_stale(kind.group()) {
            format!("the API group {} did not answer", kind.group())
        } else {
            new.filter(|_| !defines(&kind))?;
            format!("the cluster has no kind {kind}, and the manifests do not define it")
        };
        Some(Item::named(
            Reference::new(&kind, manifest.namespace(), manifest.name()),
            &manifest.place,
            cause,
        ))
    };
    sides.into_values().filter_map(unjudged).collect()
}

/// Of two manifests of one object, the later stands.
fn pair(old: Vec<Manifest>, new: Vec<Manifest>, default_namespace: &str, served: &ServedKinds) -> Vec<Entry> {
    let mut entries: BTreeMap<Identity, Entry> = BTreeMap::new();
    for (manifest, is_new) in
        old.into_iter().map(|it| (it, false)).chain(new.into_iter().map(|it| (it, true)))
    {
        let written = manifest.kind();
        let Some(served) = served.find(&written).filter(|_| !manifest.name().is_empty()) else { continue };
        let namespace = match manifest.namespace() {
            _ if !served.info.namespaced => "",
            "" => default_namespace,
            named => named,
        };
        let (namespace, name) = (namespace.to_owned(), manifest.name().to_owned());
        let entry =
            entries.entry(Reference::new(&written, &namespace, &name).identity()).or_insert_with(|| Entry {
                kind: served.kind.clone(),
                namespace,
                name,
                old: None,
                new: None,
                declared: OnceCell::new(),
            });
        // A manifest is laid over the object in its own version.
        if is_new && served.versions.iter().any(|version| version == written.version()) {
            entry.kind = written;
        }
        *if is_new { &mut entry.new } else { &mut entry.old } = Some(manifest);
    }
    entries.into_values().collect()
}
