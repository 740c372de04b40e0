//! `unmoor mover`

use anyhow::Result;

use crate::cluster::ClusterFlags;
use crate::daemon::Logs;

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
    #[command(flatten)]
    logs: Logs,
}

#[cfg(target_os = "linux")]
pub async fn run(
    Flags { node_name, pod_uid, allow_root, logs }: Flags,
    cluster: &ClusterFlags,
) -> Result<()> {
    let work = async {
        let shutdown = crate::daemon::interrupted()?;
        let api = cluster.connect(unmoor_runtime::Limits::default()).await?.api;
        let options = unmoor_node::worker::Options {
            node: node_name,
            pod_uid,
            allow_root,
            program: std::env::current_exe()?,
        };
        unmoor_node::worker::run(api, options, shutdown).await;
        Ok(())
    };
    logs.around(work).await
}

#[cfg(not(target_os = "linux"))]
pub async fn run(_: Flags, _: &ClusterFlags) -> Result<()> {
    anyhow::bail!("a worker runs only on Linux")
}
