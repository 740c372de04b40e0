//! What each release in `tests/stored` has left in clusters and on nodes must go on working.

mod breaks;
mod definitions;
mod fields;
mod samples;
#[cfg(target_os = "linux")]
mod upgrade;

use std::path::{Path, PathBuf};

use crate::world::Value;

fn files(folder: &Path) -> Vec<PathBuf> {
    let files: Vec<PathBuf> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!files.is_empty(), "{folder:?} is empty");
    files
}

fn stored() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored"))
}

fn releases() -> Vec<PathBuf> {
    files(stored())
}

fn read(file: &Path) -> Vec<Value> {
    serde_saphyr::from_multiple(&std::fs::read_to_string(file).unwrap())
        .unwrap_or_else(|error| panic!("{file:?}: {error}"))
}

fn released_definitions(release: &Path) -> Vec<Value> {
    let mut objects = read(&release.join("crds.yaml"));
    objects.retain(|object| object["kind"] == "CustomResourceDefinition");
    objects
}
