//! kubectl's flags for choosing a cluster.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use kube::Config;
use kube::config::{KubeConfigOptions, Kubeconfig};
use unmoor_runtime::{Api, Limits};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
#[command(next_help_heading = "Cluster")]
pub struct ClusterFlags {
    /// The kubeconfig file [default: $KUBECONFIG, ~/.kube/config, or the pod's own account]
    #[arg(long, global = true, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// The kubeconfig context
    #[arg(long, global = true, value_name = "NAME")]
    context: Option<String>,
    /// The namespace of the object named
    #[arg(short, long, global = true)]
    namespace: Option<String>,
    /// The user to act as
    #[arg(long = "as", global = true, value_name = "USER")]
    impersonate: Option<String>,
    /// A group to act as, with --as. It can be repeated
    #[arg(long = "as-group", global = true, value_name = "GROUP", requires = "impersonate")]
    groups: Vec<String>,
}

pub struct Connection {
    pub api: Api,
    pub namespace: String,
    pub server: String,
}

impl ClusterFlags {
    pub async fn connect(&self, limits: Limits) -> Result<Connection> {
        let mut config = self.config().await?;
        config.connect_timeout = Some(CONNECT_TIMEOUT);
        if self.impersonate.is_some() {
            config.auth_info.impersonate = self.impersonate.clone();
        }
        if !self.groups.is_empty() {
            config.auth_info.impersonate_groups = Some(self.groups.clone());
        }
        let namespace = self
            .namespace
            .clone()
            .filter(|given| !given.is_empty())
            .unwrap_or_else(|| config.default_namespace.clone());
        let server = config.cluster_url.to_string().trim_end_matches('/').to_owned();
        Ok(Connection {
            api: Api::new(config, limits).context("cannot use the kubeconfig")?,
            namespace,
            server,
        })
    }

    /// The namespace, if `-n` gave one.
    pub fn namespace(&self) -> Option<&str> {
        self.namespace.as_deref()
    }

    async fn config(&self) -> Result<Config> {
        let chosen =
            self.kubeconfig.is_some() || self.context.is_some() || std::env::var_os("KUBECONFIG").is_some();
        let options = KubeConfigOptions { context: self.context.clone(), ..KubeConfigOptions::default() };
        let from_file = async {
            let file = self.kubeconfig.as_ref().map_or_else(Kubeconfig::read, Kubeconfig::read_from)?;
            Config::from_custom_kubeconfig(file, &options).await
        };
        // A kubeconfig that was asked for and is broken must not lead to some other cluster.
        from_file.await.or_else(|error| {
            let in_pod = if chosen { None } else { Config::incluster().ok() };
            in_pod.ok_or_else(|| anyhow!("cannot use the kubeconfig: {error}"))
        })
    }
}
