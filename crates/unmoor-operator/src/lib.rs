//! Runs the planners against a cluster, with leader election and health checks.
//!
//! The crate is internal to unmoor and has no stable Rust interface.

mod controllers;
mod failures;
mod guard;
mod health;
mod lease;
mod subject;

use std::net::SocketAddr;
use std::pin::pin;

use tokio::sync::watch;
use unmoor_runtime::Api;

use health::Health;
use lease::Lease;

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
    let mut lease = options.lease_namespace.map(|namespace| Lease::new(api.clone(), &namespace));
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
        if let (true, ()) = tokio::join!(until, controllers::run(api.clone(), &health, stopping)) {
            break;
        }
    }
    if let Some(lease) = &mut lease {
        lease.release().await;
    }
    tracing::info!("stopped");
    Ok(())
}
