//! `unmoor agent`

use std::net::SocketAddr;
use std::path::PathBuf;

use anyhow::Result;

use crate::cluster::ClusterFlags;
use crate::daemon::{self, Logs};

#[derive(clap::Args)]
pub struct Flags {
    /// The node whose devices to manage
    #[arg(long, value_name = "NAME", env = "NODE_NAME", value_parser = node_name)]
    node_name: String,
    /// Holds the agent's records and the sparse files, and must survive a reboot
    #[arg(long, value_name = "DIR", default_value = "/var/lib/unmoor")]
    state_dir: PathBuf,
    /// Holds the links that PersistentVolumes name, and must be cleared by a reboot
    #[arg(long, value_name = "DIR", default_value = "/run/unmoor")]
    run_dir: PathBuf,
    /// Serve /healthz, /readyz and /metrics here, such as 127.0.0.1:8080 or :8080
    #[arg(long, value_name = "ADDR", value_parser = daemon::address)]
    listen: Option<SocketAddr>,
    #[command(flatten)]
    logs: Logs,
}

#[cfg(target_os = "linux")]
pub async fn run(flags: Flags, cluster: &ClusterFlags) -> Result<()> {
    let Flags { node_name, state_dir, run_dir, listen, logs } = flags;
    let work = async {
        let shutdown = daemon::interrupted()?;
        let api = cluster.connect(unmoor_runtime::Limits::default()).await?.api;
        let health = unmoor_operator::Health::default();
        if let Some(address) = listen {
            let needs = crate::rbac::agent_needs(api.home()).keep_checking(api.clone());
            health.serve(address, api.clone(), Some(&needs)).await?;
        }
        let options = unmoor_node::agent::Options {
            node: node_name,
            state_dir,
            run_dir,
            gauges: health.gauges.clone(),
        };
        let readiness = |state: Result<(), String>| health.set(state.map(|()| "running"));
        Ok(unmoor_node::agent::run(api, options, readiness, shutdown).await?)
    };
    logs.around(work).await
}

#[cfg(not(target_os = "linux"))]
pub async fn run(_: Flags, _: &ClusterFlags) -> Result<()> {
    anyhow::bail!("the agent runs only on Linux")
}

/// It goes into paths and selectors.
pub fn node_name(text: &str) -> Result<String, &'static str> {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let is_valid = text.len() <= 253
        && text.split('.').all(|part| part.starts_with(is_plain) && part.ends_with(is_plain))
        && text.chars().all(|c| is_plain(c) || "-.".contains(c));
    is_valid.then(|| text.to_owned()).ok_or("a node's name has only lower-case letters, digits, - and .")
}
