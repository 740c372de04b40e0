//! Finds the live objects that a change edits or removes, as far as they bear on storage.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock};

use serde_json::Value;
use unmoor_api::marks::{is_custom_group, switched_on};
use unmoor_api::names::{GROUP, PROTECT_ANNOTATION};
use unmoor_core::{Fields, Gap, Key, Kind, Look, Object, Query, Scope, Unseen, kinds};

use super::answer::{Item, Place};
use super::change::{Change, Entry, Pruning};
use super::manifest::is_workload;
use super::merge;
use super::reach::Reach;
use super::tools::{LAST_APPLIED, Pruned};
use crate::cluster::Cluster;
use crate::reference::Reference;
use crate::{finalizers, managed};

static METADATA: LazyLock<Fields> = LazyLock::new(|| {
    let fields = [
        "annotations",
        "applied fields",
        "creationTimestamp",
        "deletionTimestamp",
        "finalizers",
        "generation",
        "ownerReferences",
    ];
    Fields::new(fields.map(|field| vec!["metadata".to_owned(), field.to_owned()]))
});
static WHOLE: LazyLock<Fields> = LazyLock::new(|| {
    let of_classes = [
        "allowVolumeExpansion",
        "deletionPolicy",
        "parameters",
        "provisioner",
        "reclaimPolicy",
        "volumeBindingMode",
    ];
    METADATA.union(&Fields::of(&["spec", "status"])).union(&Fields::of(&of_classes))
});

pub struct Edit<'a> {
    pub entry: &'a Entry,
    pub manifest: &'a Value,
    pub live: Arc<Object>,
    pub after: Arc<Object>,
}

pub struct Removal<'a> {
    pub live: Arc<Object>,
    pub old: Option<&'a Value>,
    pub place: Place,
}

#[derive(Default)]
pub struct Survey<'a> {
    pub edits: Vec<Edit<'a>>,
    pub removals: Vec<Removal<'a>>,
    pub created: Vec<&'a Entry>,
    /// Storage that the old set names, and that is not in the cluster.
    pub missing: Vec<&'a Entry>,
    pub unjudged: Vec<Item>,
}

/// Whether such objects hold data, make claims, or say what becomes of either.
pub fn is_storage(kind: &Kind, cluster: &Cluster) -> bool {
    [&kinds::CLAIM, &kinds::VOLUME, &kinds::CLASS, &kinds::STATEFUL_SET]
        .iter()
        .any(|it| it.same_objects(kind))
        || kind.group() == GROUP
        || kind.group().ends_with("snapshot.storage.k8s.io")
        || cluster.operators.has_entry(kind)
}

pub fn is_guard(kind: &Kind, name: &str) -> bool {
    [&kinds::ADMISSION_POLICY, &kinds::ADMISSION_BINDING].iter().any(|it| it.same_objects(kind))
        && name.starts_with("unmoor-")
}

/// Whether such objects have others applied: an Application, a set of them, a Kustomization or a HelmRelease.
pub fn is_manager(kind: &Kind) -> bool {
    managed::sort(kind).is_some() || (kind.group(), kind.name()) == ("argoproj.io", "ApplicationSet")
}

/// Whether a controller that may have storage acts on such an object's delete.
pub fn is_controlled(kind: &Kind) -> bool {
    is_custom_group(kind.group()) && !finalizers::has_no_storage(kind)
}

/// What to read of an entry's object, if anything.
fn wanted(entry: &Entry, reach: &Reach, cluster: &Cluster) -> Option<&'static Fields> {
    let kind = &entry.kind;
    let is_container = *kind == *kinds::NAMESPACE || *kind == *kinds::DEFINITION;
    if entry.new.is_none() {
        let matters = is_container || is_workload(kind) || is_controlled(kind) || is_guard(kind, &entry.name);
        return (matters || reach.has(kind, &entry.namespace)).then_some(&METADATA);
    }
    let was_protected =
        || entry.old.as_ref().is_some_and(|old| switched_on(&old.json, PROTECT_ANNOTATION).is_some());
    match () {
        // An apply also undoes what was changed by hand, so storage is read even if its manifest is as it was.
        () if is_storage(kind, cluster) || *kind == *kinds::NAMESPACE => Some(&WHOLE),
        () if entry.is_unchanged() => None,
        () if is_workload(kind) || is_manager(kind) => Some(&WHOLE),
        () => (is_container || (is_custom_group(kind.group()) && was_protected())).then_some(&METADATA),
    }
}

impl<'a> Survey<'a> {
    pub fn take(change: &'a Change, reach: &Reach, cluster: &Cluster) -> Survey<'a> {
        let mut groups: BTreeMap<_, (&Fields, Vec<&Entry>)> = BTreeMap::new();
        for entry in &change.entries {
            let Some(fields) = wanted(entry, reach, cluster) else { continue };
            let key = (
                entry.kind.api_version(),
                entry.kind.name(),
                &entry.namespace,
                entry.new.is_some(),
                fields.only_metadata(),
            );
            groups.entry(key).or_insert((fields, Vec::new())).1.push(entry);
        }
        let mut survey = Survey::default();
        for (fields, entries) in groups.into_values() {
            let (kind, names) = (&entries[0].kind, Scope::names(entries.iter().map(|entry| &*entry.name)));
            match cluster
                .view
                .read(&Query::new(kind, names, Look::Live).within(&entries[0].namespace).reading(fields))
            {
                Ok(found) => entries.into_iter().for_each(|entry| {
                    let place = found.binary_search_by(|object| object.name().cmp(&entry.name));
                    survey.add(entry, place.ok().map(|place| &found[place]), change, cluster);
                }),
                Err(cause) => {
                    let cause = Gap { kind: kind.clone(), cause }.to_string();
                    let touched = entries.iter().filter(|entry| !entry.is_unchanged());
                    survey.unjudged.extend(
                        touched.map(|entry| Item::named(entry.reference(), entry.place(), cause.clone())),
                    );
                }
            }
        }
        if let Some(pruning) = &change.pruning {
            survey.prune(pruning, change, reach, cluster);
        }
        survey
    }

    fn add(&mut self, entry: &'a Entry, live: Option<&Arc<Object>>, change: &Change, cluster: &Cluster) {
        let Some(live) = live else {
            self.created.extend(entry.new.as_ref().map(|_| entry));
            self.missing.extend((entry.old.is_some() && is_storage(&entry.kind, cluster)).then_some(entry));
            return;
        };
        let removal = || Removal {
            live: live.clone(),
            old: entry.old.as_ref().map(|old| &old.json),
            place: entry.place().clone(),
        };
        let Some(new) = entry.new.as_ref().map(|new| &new.json) else {
            let is_left_over = entry.old.as_ref().is_some_and(|old| old.was_dropped)
                && matches!(change.rules.of(live, cluster).pruned(None), Pruned::No(_));
            return self.removals.extend((!live.terminating && !is_left_over).then(removal));
        };
        let handling = change.rules.of(live, cluster);
        if handling.leaves_release(new) && entry.old.is_some() {
            self.removals.push(removal());
        } else if !live.terminating && !handling.skips(new) {
            // The answer is worked out afresh after each round of reads.
            let after = live.remember(Key::of("applied"), || after(entry, live, new, change, cluster));
            self.edits.push(Edit { entry, manifest: new, live: live.clone(), after: Arc::clone(&after) });
        }
    }

    /// kubectl looks in the namespaces that it applies to, at what it has applied itself.
    fn prune(&mut self, pruning: &Pruning, change: &Change, reach: &Reach, cluster: &Cluster) {
        let given = change.options.is_namespace_given.then_some(&change.options.namespace);
        let namespaces: BTreeSet<&str> =
            change.entries.iter().map(|entry| &entry.namespace).chain(given).map(String::as_str).collect();
        let applied = BTreeSet::from_iter(change.entries.iter().map(|entry| entry.reference().identity()));
        let place = Place::named("--prune".to_owned());
        for served in pruning.kinds.iter().filter_map(|kind| cluster.served_kinds.find(kind)) {
            let kind = &served.kind;
            let scopes = if served.info.namespaced {
                Vec::from_iter(namespaces.iter().copied().filter(|it| !it.is_empty()))
            } else {
                vec![""]
            };
            let matters = |scope: &&str| {
                is_workload(kind)
                    || is_custom_group(kind.group())
                    || *kind == *kinds::DEFINITION
                    || reach.has(kind, scope)
            };
            for scope in scopes.into_iter().filter(matters) {
                let query =
                    Query { labels: pruning.labels.clone(), ..Query::new(kind, Scope::All, Look::Live) };
                let found = cluster.view.read(&query.within(scope).reading(&METADATA)).unwrap_or_else(
                    |cause: Unseen| {
                        let cause = Gap { kind: kind.clone(), cause }.to_string();
                        self.unjudged.push(Item::named(Reference::new(kind, scope, ""), &place, cause));
                        Arc::default()
                    },
                );
                // A Secret's copy of its manifest is never read, so it is taken to have one.
                let is_pruned = |live: &&Arc<Object>| {
                    !live.terminating
                        && !applied.contains(&Reference::of(live).identity())
                        && (*kind == *kinds::SECRET
                            || live.value()["metadata"]["annotations"][LAST_APPLIED].is_string())
                };
                self.removals.extend(found.iter().filter(is_pruned).map(|live| Removal {
                    live: live.clone(),
                    old: None,
                    place: place.clone(),
                }));
            }
        }
    }
}

fn after(entry: &Entry, live: &Object, new: &Value, change: &Change, cluster: &Cluster) -> Arc<Object> {
    // An inventory has only names.
    let old = entry.old.as_ref().filter(|_| change.rules.manager.is_none()).map(|old| &old.json);
    Arc::new(cluster.kinds.object(&live.kind, merge::apply(&live.value(), old, new), &live.fields))
}
