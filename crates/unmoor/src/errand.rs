//! `unmoor errand`: what a worker does for a movement that is no copy.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::json;
use unmoor_api::names::SCRATCH_FOLDER;
use unmoor_copy::{Location, scratch};

use crate::copy::conclude;

#[derive(clap::Args)]
pub struct Flags {
    errand: Errand,
    /// The file system's top
    root: PathBuf,
    /// The folder or the file, from there
    path: PathBuf,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Errand {
    Prepare,
    Make,
    Remove,
    /// Takes the text from standard input
    Write,
}

pub fn run(Flags { errand, root, path }: Flags) -> Result<()> {
    let shared = root.join(SCRATCH_FOLDER);
    let inner =
        || -> Result<&Path> { Ok(path.strip_prefix("/").unwrap_or(&path).strip_prefix(SCRATCH_FOLDER)?) };
    match errand {
        Errand::Prepare => conclude(json!({"target": path}), scratch::prepare(&shared)),
        Errand::Make => conclude(json!({}), scratch::make(&shared, inner()?)),
        Errand::Remove => conclude(
            json!({}),
            scratch::remove(&shared, inner()?.iter().next().context("no folder is named")?),
        ),
        Errand::Write => {
            let text = std::io::read_to_string(std::io::stdin())?;
            conclude(json!({}), scratch::write(&Location { root: Some(root), path }, &text))
        }
    }
}
