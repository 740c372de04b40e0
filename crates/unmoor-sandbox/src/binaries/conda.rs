//! Installs the programs from conda-forge.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{Error, Process};

pub(super) const TOOLS: [&str; 4] = ["micromamba", "mamba", "conda", "pixi"];

pub(super) fn kubernetes(version: &str) -> Vec<String> {
    vec!["etcd".to_owned(), format!("kubernetes-server=={version}"), format!("kubernetes-client=={version}")]
}

/// Returns a prefix inside `staging`. It can be moved, since Go programs do not embed their prefix.
pub(super) async fn install(tool: &Path, packages: &[String], staging: &Path) -> Result<PathBuf, Error> {
    let prefix = staging.join("envs/kubernetes");
    let mut command = Command::new(tool);
    if tool.ends_with("pixi") {
        // A home of its own keeps this out of the user's global tools.
        command.env("PIXI_HOME", staging).args(["global", "install", "--environment", "kubernetes"]);
    } else {
        command.args(["create", "--yes", "--override-channels", "--prefix"]).arg(&prefix);
    }
    command.args(["--channel", "conda-forge"]).args(packages);
    Process::spawn(command, &staging.join("install.log"))?.succeeded().await?;
    Ok(prefix)
}
