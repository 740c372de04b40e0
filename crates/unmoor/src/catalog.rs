//! Reads catalogue entries from users' files.

use std::cell::LazyCell;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::{Value, json};
use unmoor_api::CatalogEntrySpec;
use unmoor_core::catalog::{self, Catalog, ENTRY};
use unmoor_core::{Facts, Kind, Object, Objects, ServedKinds, text};
use unmoor_teardown::operators::ready_policies;

use crate::manifests::{self, Document, schema};
use crate::spelling::is_slip;

/// The entries of `--catalog`, each with where it stands.
pub struct Given(Vec<(String, Arc<Object>)>);

impl Given {
    pub fn read(paths: &[PathBuf]) -> Result<Given> {
        let mut entries = Vec::new();
        for path in paths {
            let documents = manifests::read(path)?;
            ensure!(!documents.is_empty(), "{}: there is no {} in it", path.display(), ENTRY.name());
            for document in documents {
                entries.push((document.place(), entry(&document).with_context(|| document.place())?));
            }
        }
        Ok(Given(entries))
    }

    pub fn entries(&self) -> Objects {
        self.0.iter().map(|(_, entry)| entry.clone()).collect()
    }

    /// Fails for a misspelt kind, which would look as if it were not installed.
    pub fn checked_against(&self, served_kinds: &ServedKinds) -> Result<Objects> {
        let whole = LazyCell::new(|| Catalog::with(&*self.entries()));
        for (place, entry) in &self.0 {
            let Some(spec) = entry.own::<CatalogEntrySpec>() else { continue };
            let mut partners = spec.same_claims_as.iter();
            let unknown = partners.find(|name| whole.entries().all(|(known, _)| known.name() != *name));
            let mistake = catalog::misspelling(spec, served_kinds)
                .or_else(|| slip(entry.name(), spec, served_kinds))
                .or(unknown.map(|name| format!("spec.sameClaimsAs: there is no entry `{name}`")));
            if let Some(mistake) = mistake {
                bail!("{place}: {mistake}");
            }
        }
        Ok(self.entries())
    }
}

/// A kind that nobody knows, and that is very like one which the cluster has, or the entry itself or the one it replaces.
fn slip(name: &str, spec: &CatalogEntrySpec, served_kinds: &ServedKinds) -> Option<String> {
    let built_in = Catalog::with([]);
    let own = Vec::from_iter(
        spec.kinds().map(|(path, source)| (format!("{path}.resource"), catalog::newest(source))),
    );
    let replaced =
        built_in.entries().filter(|(entry, _)| entry.name() == name).flat_map(|(_, spec)| spec.kinds());
    let mut known = Vec::from_iter(served_kinds.kinds.iter().map(|served| served.kind.clone()));
    known.extend(replaced.map(|(_, source)| catalog::newest(source)));
    let is_own = |kind: &Kind| own.iter().any(|(_, own)| own.same_objects(kind));
    let meant = |(path, kind): (&String, &Kind), candidates: &[&Kind]| {
        let is_known = known.iter().any(|known| known.same_objects(kind))
            || built_in.kinds().any(|it| catalog::names(it, kind));
        let meant = candidates.iter().filter(|_| !is_known).find(|it| {
            (it.group() == kind.group() && is_slip(kind.name(), it.name()))
                || (it.name() == kind.name() && is_slip(kind.group(), it.group()))
        })?;
        Some(format!(
            "{path}: there is no `{}.{}`; did you mean `{}.{}`?",
            kind.name(),
            kind.group(),
            meant.name(),
            meant.group()
        ))
    };
    let others = Vec::from_iter(known.iter().filter(|kind| !is_own(kind)));
    let all = Vec::from_iter(known.iter().chain(own.iter().map(|(_, kind)| kind)));
    let selected = selected_kinds(spec);
    let of_selectors = || {
        selected.iter().filter(|(_, kind)| !is_own(kind)).find_map(|(path, kind)| meant((path, kind), &all))
    };
    own.iter().find_map(|(path, kind)| meant((path, kind), &others)).or_else(of_selectors)
}

/// Each with the path of its selector.
fn selected_kinds(spec: &CatalogEntrySpec) -> Vec<(String, Kind)> {
    let mut found = Vec::new();
    for (index, owner) in spec.owners.iter().enumerate() {
        let deleted = owner.on_delete.also_deletes.iter().map(|selector| ("onDelete.alsoDeletes", selector));
        let blockers = owner.policy.iter().flat_map(|policy| &policy.blockers);
        let blocking = blockers.filter_map(|blocker| Some(("policy.blockers", blocker.objects.as_ref()?)));
        found.extend(deleted.chain(blocking).map(|(field, it)| {
            (format!("spec.owners[{index}].{field}"), Kind::new(&it.api_version, &it.kind))
        }));
    }
    found
}

pub fn entry(Document { object, .. }: &Document) -> Result<Arc<Object>> {
    ensure!(
        schema::is_a(ENTRY.name(), object)?,
        "kind: expected {}, and not {}",
        ENTRY.name(),
        text(&object["kind"])
    );
    schema::check(object)?;
    let metadata: Value = json!({"name": object["metadata"]["name"], "resourceVersion": "given"});
    let entry = catalog::entry(json!({"metadata": metadata, "spec": object["spec"]}));
    if let Facts::Unreadable(error) = &entry.facts {
        bail!("spec: {error}");
    }
    ready_policies(&entry, &ServedKinds::default()).map_err(|error| anyhow!(error))?;
    Ok(entry)
}
