//! Runs the planners against a cluster, with leader election and health checks.
//!
//! The crate is internal to unmoor and has no stable Rust interface.

mod health;

use std::net::SocketAddr;
use std::pin::pin;
use std::time::Duration;

use tokio::sync::watch;
use unmoor_api::names::OPERATOR_NAME;
use unmoor_plan::Duty;
use unmoor_runtime::{Api, Control, Lease};

use health::Health;

const LEASE_DURATION: Duration = Duration::from_secs(15);

pub struct Options {
    /// Where to serve `/healthz` and `/readyz`.
    pub listen: Option<SocketAddr>,
    /// The namespace of the Lease. With none, the operator works without one.
    pub lease_namespace: Option<String>,
}

#[derive(Debug, thiserror::Error)]
#[error("cannot listen on {address}: {source}")]
pub struct ListenError {
    address: SocketAddr,
    source: std::io::Error,
}

/// Runs until `shutdown` resolves, then lets the writes under way finish and gives up the Lease.
pub async fn run(api: Api, options: Options, shutdown: impl Future<Output = ()>) -> Result<(), ListenError> {
    let health = Health::default();
    if let Some(address) = options.listen {
        health.serve(address).await.map_err(|source| ListenError { address, source })?;
    }
    let host = std::env::var("HOSTNAME").unwrap_or_else(|_| "unmoor".to_owned());
    let identity = format!("{host}-{:08x}", fastrand::u32(..));
    let mut lease = (options.lease_namespace)
        .map(|namespace| Lease::new(api.clone(), &namespace, OPERATOR_NAME, identity, LEASE_DURATION));
    let mut shutdown = pin!(shutdown);
    loop {
        if let Some(lease) = &mut lease {
            health.set(Ok("standing by"));
            tokio::select! {
                () = lease.acquire() => {}
                () = &mut shutdown => return Ok(()),
            }
        }
        let (stop, stopping) = watch::channel(false);
        let lost = async {
            match &mut lease {
                Some(lease) => lease.keep().await,
                None => std::future::pending().await,
            }
        };
        let until = async {
            let shutting_down = tokio::select! {
                () = lost => false,
                () = &mut shutdown => true,
            };
            stop.send_replace(true);
            shutting_down
        };
        let readiness = |state: Result<(), String>| health.set(state.map(|()| "running"));
        let work = Control::start(api.clone(), Duty::Operator).run(None, readiness, stopping);
        if let (true, ()) = tokio::join!(until, work) {
            break;
        }
    }
    if let Some(lease) = &mut lease {
        lease.release().await;
    }
    tracing::info!("stopped");
    Ok(())
}
