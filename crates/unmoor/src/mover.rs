//! `unmoor mover`

use std::net::SocketAddr;

use anyhow::Result;

use crate::cluster::ClusterFlags;
use crate::daemon::{self, Logs};

#[derive(clap::Args)]
pub struct Flags {
    /// The node that this worker runs on
    #[arg(long, value_name = "NAME", env = "NODE_NAME", value_parser = crate::agent::node_name)]
    node_name: String,
    /// The UID of this worker's pod, by which movements are assigned to it
    #[arg(long, value_name = "UID", env = "POD_UID")]
    pod_uid: String,
    /// Run movements whose user or group ID is 0
    #[arg(long)]
    allow_root: bool,
    /// Serve /healthz, /readyz and /metrics here, such as 127.0.0.1:8080 or :8080
    #[arg(long, value_name = "ADDR", env = "UNMOOR_LISTEN", value_parser = daemon::address)]
    listen: Option<SocketAddr>,
    #[command(flatten)]
    logs: Logs,
}

#[cfg(target_os = "linux")]
pub async fn run(
    Flags { node_name, pod_uid, allow_root, listen, logs }: Flags,
    cluster: &ClusterFlags,
) -> Result<()> {
    let work = async {
        let shutdown = daemon::interrupted()?;
        let api = cluster.connect(unmoor_runtime::Limits::default()).await?.api;
        let health = unmoor_operator::Health::default();
        if let Some(address) = listen {
            health.serve(address, api.clone(), None).await?;
        }
        let options = unmoor_node::worker::Options {
            node: node_name,
            pod_uid,
            allow_root,
            program: std::env::current_exe()?,
            gauges: health.gauges.clone(),
        };
        unmoor_node::worker::run(api, options, |state| health.set(state.map(|()| "running")), shutdown).await;
        Ok(())
    };
    logs.around(work).await
}

#[cfg(not(target_os = "linux"))]
pub async fn run(_: Flags, _: &ClusterFlags) -> Result<()> {
    anyhow::bail!("a worker runs only on Linux")
}
