//! Catalogue files, as `--catalog` reads them: an entry that is accepted is usable, and the same in YAML and JSON.

use serde_json::json;
use unmoor_api::CatalogEntrySpec;
use unmoor_core::catalog::{Catalog, FILES};

use super::Target;
use crate::{catalog, manifests};

pub static TARGET: Target = Target {
    name: "catalogue",
    check,
    seeds: FILES,
    words: "\n|  |- |: |---\n|&a |*a|<<: |!!str |? |[|]|{|}|'|\"|>-|#|{{|${|\u{feff}|\u{85}|\t|\r|null|~|yes|0644|12e4567|.inf|List|items: |# Source: |é",
    changes: 60,
};

fn check(input: &[u8]) {
    let documents = match manifests::read_from(input, "file") {
        Ok(documents) => documents,
        Err(error) => return assert!(format!("{error:#}").starts_with("file: ")),
    };
    for document in documents {
        assert!((1..=input.len() as u64).contains(&document.line), "line {}", document.line);
        let Ok(entry) = catalog::entry(&document) else { continue };
        let (spec, whole) = (entry.own::<CatalogEntrySpec>().unwrap(), Catalog::with([&entry]));
        assert!(whole.unknown.is_none() && whole.entries().next().is_some_and(|(_, first)| first == spec));
        assert!(
            spec.kinds().all(|(_, kind)| !kind.versions.is_empty() && !kind.resource().contains(['/', ' ']))
        );

        let mut object = document.object;
        (object["metadata"], object["spec"], object["status"]) =
            (json!({"name": entry.name()}), json!(spec), json!({}));
        for text in [object.to_string(), manifests::render(&[&object]).unwrap()] {
            let again = manifests::read_from(text.as_bytes(), "again").unwrap();
            assert_eq!(catalog::entry(&again[0]).unwrap().own(), Some(spec), "{text}");
        }
    }
}
