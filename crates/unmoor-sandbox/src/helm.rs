//! Helm, found or installed like the programs of Kubernetes.

use std::path::Path;

use tokio::process::Command;

use crate::binaries::{HELM, Locator};
use crate::{Error, Sandbox};

/// `helm` with no cluster. It keeps its files in `home`, and inherits none of the user's settings.
pub async fn helm(home: &Path) -> Result<Command, Error> {
    let mut command = Command::new(Locator::from_env(None)?.find_or_install_extra(HELM).await?);
    command.env_clear().env("HOME", home).env("KUBECONFIG", home.join("no-kubeconfig")).kill_on_drop(true);
    Ok(command)
}

impl Sandbox {
    /// `helm` as `admin`.
    pub async fn helm(&self) -> Result<Command, Error> {
        let mut command = helm(self.dir()).await?;
        command.env("KUBECONFIG", self.kubeconfig());
        Ok(command)
    }
}
