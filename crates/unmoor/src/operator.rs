//! `unmoor operator`

use std::net::SocketAddr;
use std::num::NonZeroU32;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::ArgAction;
use tokio::time::timeout;
use unmoor_operator::Options;
use unmoor_plan::Features;
use unmoor_plan::registry;
use unmoor_runtime::Limits;

use crate::cluster::ClusterFlags;
use crate::daemon;
use crate::daemon::Logs;

#[derive(clap::Args)]
pub struct Flags {
    /// What to run besides teardowns: any of volumes, movers and workflows, or none [default: all three]
    #[arg(long, value_name = "LIST")]
    features: Option<Features>,
    /// Serve /healthz, /readyz and /metrics here, such as 127.0.0.1:8080 or :8080
    #[arg(long, value_name = "ADDR", value_parser = daemon::address)]
    listen: Option<SocketAddr>,
    /// Stand by while another operator holds the Lease. Two at once are safe, but do the work twice
    #[arg(long, value_name = "BOOL", default_value_t = true, action = ArgAction::Set, num_args = 0..=1, default_missing_value = "true")]
    leader_elect: bool,
    /// The namespace of the Lease [default: unmoor's own]
    #[arg(long, value_name = "NAMESPACE")]
    lease_namespace: Option<String>,
    /// Send at most this many requests a second [default: no limit]
    #[arg(long, value_name = "N")]
    max_requests_per_second: Option<NonZeroU32>,
    /// Have at most this many requests under way
    #[arg(long, value_name = "N", default_value_t = Limits::default().concurrent)]
    max_concurrent_requests: NonZeroU32,
    #[command(flatten)]
    logs: Logs,
}

pub async fn run(flags: Flags, cluster: &ClusterFlags) -> Result<()> {
    ensure!(
        cluster.catalog.is_empty(),
        "the operator takes no --catalog; apply the entries to the cluster instead"
    );
    let limits =
        Limits { concurrent: flags.max_concurrent_requests, per_second: flags.max_requests_per_second };
    let work = async {
        let shutdown = daemon::interrupted()?;
        let api = cluster.connect(limits).await?.api;
        // It must start without an API server too. The chart always gives the flag.
        let found = timeout(Duration::from_secs(2), cluster.home.find(&api)).await.ok().and_then(Result::ok);
        let api = api.at_home(found.clone().unwrap_or_default());
        let lease_namespace = flags.lease_namespace.unwrap_or_else(|| api.home().to_string());
        let options = Options {
            registry: registry(flags.features.unwrap_or(Features::ALL)),
            listen: flags.listen,
            needs: crate::rbac::operator_needs(flags.features, api.home()),
            lease_namespace: flags.leader_elect.then_some(lease_namespace),
        };
        tokio::select! {
            ended = unmoor_operator::run(api.clone(), options, shutdown) => Ok(ended?),
            Err(mistake) = cluster.home.confirm(&api), if found.is_none() => Err(mistake),
        }
    };
    flags.logs.around(work).await
}
