//! The losses that someone has accepted.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use unmoor_explain::diff::Diff;

use crate::manifests;

const MAX_BYTES: u64 = 1 << 20;

pub struct Allowed(BTreeSet<String>);

impl Allowed {
    pub fn read(names: &[String], files: &[PathBuf]) -> Result<Allowed> {
        let mut all = names
            .iter()
            .map(|name| checked(name.trim()).context("--allow"))
            .collect::<Result<BTreeSet<_>>>()?;
        for file in files {
            all.extend(in_file(file).with_context(|| file.display().to_string())?);
        }
        Ok(Allowed(all))
    }

    /// Returns the names that nothing has.
    pub fn mark(&self, diff: &mut Diff) -> Vec<String> {
        let mut unused = self.0.clone();
        for item in diff.lists_mut().into_iter().flatten() {
            item.allowed = self.0.contains(&item.id());
            unused.remove(&item.id());
        }
        unused.into_iter().collect()
    }
}

fn in_file(file: &Path) -> Result<Vec<String>> {
    let text = manifests::read_text(std::fs::File::open(file)?, MAX_BYTES)?.replace("\r\n", "\n");
    let lines = (1..)
        .zip(text.split(['\n', '\r']))
        .map(|(number, line): (u64, _)| (number, line.split('#').next().unwrap_or_default().trim()));
    lines
        .filter(|(_, name)| !name.is_empty())
        .map(|(number, name)| checked(name).with_context(|| format!("line {number}")))
        .collect()
}

/// There are no patterns, so that nothing is accepted which nobody has looked at.
pub fn is_name(name: &str) -> bool {
    let is_part = |part: &str| {
        !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || "-._:".contains(c))
    };
    name.matches('/').count() <= 1 && name.split('/').all(is_part)
}

fn checked(name: &str) -> Result<String> {
    if !is_name(name) {
        bail!("expected NAMESPACE/NAME, such as shop/data, or the name of an object that has no namespace");
    }
    Ok(name.to_owned())
}
