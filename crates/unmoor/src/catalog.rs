//! Reads catalogue entries from users' files.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::{Value, json};
use unmoor_api::CatalogEntrySpec;
use unmoor_core::catalog::{self, ENTRY};
use unmoor_core::{Facts, Object, Objects, ServedKinds, text};
use unmoor_teardown::operators::ready_policies;

use crate::manifests::{self, Document, schema};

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

    /// Fails for a kind that the cluster spells in another way, which would look as if it were not installed.
    pub fn checked_against(&self, served_kinds: &ServedKinds) -> Result<Objects> {
        for (place, entry) in &self.0 {
            if let Some(mistake) =
                entry.own::<CatalogEntrySpec>().and_then(|spec| catalog::misspelling(spec, served_kinds))
            {
                bail!("{place}: {mistake}");
            }
        }
        Ok(self.entries())
    }
}

fn entry(Document { object, .. }: &Document) -> Result<Arc<Object>> {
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
