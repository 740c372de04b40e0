//! Finds the files that `-f` names, and builds what `-k` does.

use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};

/// Of one file.
pub const MAX_BYTES: u64 = 16 << 20;
const KUSTOMIZATIONS: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
/// The parts of kustomize's errors that are sure to quote no manifest.
const HARMLESS: [&str; 4] =
    ["no such file or directory", "yaml: line ", "unable to find one of", "already registered id"];

pub fn is_input(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn name(path: &Path) -> String {
    if is_input(path) { "standard input".to_owned() } else { path.display().to_string() }
}

/// A folder's manifests in order, or else the path itself.
pub fn at(path: &Path, is_recursive: bool) -> Result<Vec<PathBuf>> {
    let shown = name(path);
    if ["http://", "https://"].iter().any(|scheme| shown.starts_with(scheme)) {
        bail!("{shown}: unmoor talks only to the cluster; download the file, or pipe it in with -f -");
    }
    if is_input(path) || !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut entries: Vec<PathBuf> =
        path.read_dir().and_then(|all| all.map(|entry| Ok(entry?.path())).collect()).context(shown)?;
    entries.sort();
    let mut files = Vec::new();
    for entry in entries {
        let is_manifest = entry
            .extension()
            .is_some_and(|ending| ["yaml", "yml", "json"].iter().any(|known| ending == *known));
        // Like kubectl, it follows no link to a folder.
        if is_recursive && entry.is_dir() && !entry.is_symlink() {
            files.extend(at(&entry, true)?);
        } else if is_manifest && entry.is_file() {
            files.push(entry);
        }
    }
    Ok(files)
}

pub fn is_kustomization(folder: &Path) -> bool {
    KUSTOMIZATIONS.iter().any(|name| folder.join(name).is_file())
}

/// What `kubectl kustomize` prints, or `kustomize build` where there is no kubectl.
pub fn kustomize(folder: &Path) -> Result<Vec<u8>> {
    if !is_kustomization(folder) {
        bail!("{} has no kustomization.yaml", folder.display());
    }
    for [program, verb] in [["kubectl", "kustomize"], ["kustomize", "build"]] {
        let mut errors = tempfile::tempfile()?;
        let mut command = Command::new(program);
        command
            .arg(verb)
            .arg(std::path::absolute(folder)?)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(errors.try_clone()?);
        let mut child = match command.spawn() {
            Err(error) if error.kind() == ErrorKind::NotFound => continue,
            child => child.with_context(|| format!("cannot run {program}"))?,
        };
        let mut built = Vec::new();
        child.stdout.take().context("no output")?.take(MAX_BYTES + 1).read_to_end(&mut built)?;
        // One that is too long is refused by whoever reads it.
        if child.wait()?.success() || built.len() as u64 > MAX_BYTES {
            return Ok(built);
        }
        std::io::Seek::rewind(&mut errors)?;
        let said = std::io::read_to_string(errors).unwrap_or_default();
        let cause = said.lines().find(|line| HARMLESS.iter().any(|part| line.contains(part)));
        bail!(
            "`{program} {verb} {}` failed: {}",
            folder.display(),
            cause.unwrap_or("run it to see why. Its message is left out, since it may quote a Secret")
        );
    }
    bail!(
        "{} is a kustomization, and neither kubectl nor kustomize is on the PATH to build it",
        folder.display()
    )
}
