//! Builds the last release from its commit, and runs the test in which this build takes over from it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::command::{cargo, root, run, target};

/// Each version with its commit, the newest last.
const RELEASES: &[(&str, &str)] = &[("0.1.0", "ff951fdf602565b29bae440912bdbc22910a7196")];

pub fn check() -> Result<(), String> {
    let (version, commit) = RELEASES[RELEASES.len() - 1];
    let release = build(version, commit)?;
    run(cargo(root())
        .args(["test", "--workspace", "--locked", "--test", "cluster", "compatibility::upgrade::"])
        .args(["--", "--ignored", "--nocapture"])
        .envs([("UNMOOR_TIERS", "required"), ("UNMOOR_RELEASE_VERSION", version)])
        .env("UNMOOR_RELEASE", release))
}

/// Gives a folder with the release's `source` and its binary, `unmoor`.
fn build(version: &str, commit: &str) -> Result<PathBuf, String> {
    let home = target().join("releases").join(commit);
    let (source, built, binary) = (home.join("source"), home.join("target"), home.join("unmoor"));
    let failed = |error| format!("{}: {error}", home.display());
    if binary.exists() {
        return Ok(home);
    }
    require(root(), version, commit)?;
    fs::create_dir_all(&source).map_err(failed)?;
    run(git(root()).args(["archive", "--output"]).arg(home.join("source.tar")).arg(commit))?;
    run(Command::new("tar").args(["-xf", "../source.tar"]).current_dir(&source))?;
    // The dev profile optimises every dependency, and ours differ from the release's in their features.
    run(cargo(&source)
        .args(["build", "--workspace", "--locked", "--release", "--bin", "unmoor", "--target-dir"])
        .arg(&built)
        .env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0"))?;
    fs::rename(built.join("release/unmoor"), binary)
        .and_then(|()| fs::remove_dir_all(built))
        .map_err(failed)?;
    Ok(home)
}

fn require(repository: &Path, version: &str, commit: &str) -> Result<(), String> {
    let asked = git(repository).args(["cat-file", "-e", &format!("{commit}^{{commit}}")]).output();
    if asked.map_err(|error| format!("cannot run git: {error}"))?.status.success() {
        return Ok(());
    }
    Err(format!(
        "{version} is built from the commit {commit}, which this checkout lacks. \
         In a shallow clone, run `git fetch --unshallow`."
    ))
}

fn git(repository: &Path) -> Command {
    let mut git = Command::new("git");
    git.current_dir(repository);
    git
}

#[test]
fn a_missing_commit_is_named_with_the_way_to_get_it() {
    let error = require(root(), "0.0.1", &"0123456789".repeat(4)).unwrap_err();
    assert!(error.contains("0.0.1") && error.contains("git fetch --unshallow"), "{error}");
}

#[test]
fn the_releases_are_those_that_have_samples() {
    let folders = fs::read_dir(root().join("crates/unmoor/tests/stored")).unwrap();
    let mut stored: Vec<_> = folders.map(|folder| folder.unwrap().file_name()).collect();
    stored.retain(|folder| RELEASES.iter().all(|(version, _)| folder != version));
    assert!(stored.is_empty(), "RELEASES lacks {stored:?}");
}
