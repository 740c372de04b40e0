//! Reads the two sets of manifests from files.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use unmoor_core::text;
use unmoor_explain::diff::{Manifest, Place};

use crate::manifests::{self, Document, files};

/// Of the files that one path leads to.
const MAX_TOTAL_BYTES: u64 = 64 << 20;

pub fn new_set(paths: &[PathBuf], is_recursive: bool) -> Result<Vec<Manifest>> {
    if let Some(folder) = paths.iter().find(|path| files::is_kustomization(path)) {
        bail!("{} has a kustomization; give it with -k", folder.display());
    }
    old_set(paths, is_recursive)
}

pub fn old_set(paths: &[PathBuf], is_recursive: bool) -> Result<Vec<Manifest>> {
    let mut all = Vec::new();
    for path in paths {
        all.extend(if files::is_kustomization(path) { built(path)? } else { at(path, is_recursive)? });
    }
    Ok(all)
}

pub fn built(folder: &Path) -> Result<Vec<Manifest>> {
    let name = folder.display().to_string();
    // No file has the lines of what was built.
    let found = convert(manifests::read_from(&files::kustomize(folder)?[..], &name)?, false)?;
    not_empty(found, &name, "")
}

fn at(path: &Path, is_recursive: bool) -> Result<Vec<Manifest>> {
    let (name, files) = (files::name(path), files::at(path, is_recursive)?);
    if files.len() > 1
        && files.iter().filter_map(|file| Some(file.metadata().ok()?.len())).sum::<u64>() > MAX_TOTAL_BYTES
    {
        bail!("{name}: its files are larger than the limit of {} MiB in all", MAX_TOTAL_BYTES >> 20);
    }
    let mut found = Vec::new();
    for file in files {
        found.extend(convert(manifests::read_file(&file)?, true)?);
    }
    not_empty(
        found,
        &name,
        if path.is_dir() && !is_recursive { " For the folders within it, pass -R." } else { "" },
    )
}

fn not_empty(found: Vec<Manifest>, name: &str, hint: &str) -> Result<Vec<Manifest>> {
    if found.is_empty() {
        bail!(
            "{name} is empty: it has no manifest, which usually means that the renderer failed.{hint} If everything is to go, pass --uninstall in place of -f"
        );
    }
    Ok(found)
}

pub fn convert(documents: Vec<Document>, has_lines: bool) -> Result<Vec<Manifest>> {
    let manifest = |Document { file, line, template, object }: Document| {
        let place = Place { file, line: has_lines.then_some(line), template };
        if text(&object["apiVersion"]).starts_with("kustomize.config.k8s.io/") {
            bail!("{place}: this is a kustomization, which no cluster takes; give its folder with -k");
        }
        Manifest::new(object, place).map_err(|fault| anyhow!(fault))
    };
    documents.into_iter().map(manifest).collect()
}
