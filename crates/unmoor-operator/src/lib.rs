//! Runs the planners against a cluster, with leader election, health checks and metrics.
//!
//! The crate is internal to unmoor and has no stable Rust interface.

mod health;
mod metrics;
mod needs;

use std::convert::Infallible;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::sleep;
use unmoor_api::names::OPERATOR_NAME;
use unmoor_core::{Registry, is_uninstalling};
use unmoor_plan::uninstall;
use unmoor_runtime::{Api, Control, Index, Lease};

use needs::Checks;

pub use health::{Health, ListenError};
pub use needs::Needs;

const LEASE_DURATION: Duration = Duration::from_secs(15);
const BETWEEN_LOOKS: Duration = Duration::from_millis(250);

pub struct Options {
    pub registry: Registry,
    /// Where to serve `/healthz`, `/readyz` and `/metrics`.
    pub listen: Option<SocketAddr>,
    /// What `/readyz` fails without, and the Lease names as missing.
    pub needs: Needs,
    /// The namespace of the Lease. With none, the operator works without one.
    pub lease_namespace: Option<String>,
}

/// Runs until `shutdown` resolves, then lets the writes under way finish and gives up the Lease.
pub async fn run(api: Api, options: Options, shutdown: impl Future<Output = ()>) -> Result<(), ListenError> {
    let health = Health::default();
    health.gauges.read_from(metrics::of_standby);
    let has_audience = options.listen.is_some() || options.lease_namespace.is_some();
    let checks = has_audience.then(|| options.needs.keep_checking(api.clone()));
    if let Some(address) = options.listen {
        health.serve(address, api.clone(), checks.as_ref()).await?;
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
        let (tell_trouble, mut trouble) = watch::channel(None);
        let lost = async {
            match &mut lease {
                Some(lease) => lease.keep(&mut trouble).await,
                None => std::future::pending().await,
            }
        };
        let until = async {
            let shutting_down = tokio::select! {
                () = lost => false,
                () = &mut shutdown => true,
            };
            health.gauges.read_from(metrics::of_standby);
            stop.send_replace(true);
            shutting_down
        };
        let control = Control::start(api.clone(), options.registry.clone());
        let (index, kinds) = (control.index(), options.registry.kinds().clone());
        health.gauges.read_from(move |scrape| metrics::of_leader(scrape, &index, &kinds));
        let (index, readiness) = (control.index(), readiness(&health, control.index()));
        let work = async {
            tokio::select! {
                () = control.run(Arc::new(()), readiness, stopping) => {}
                never = follow_trouble(checks.as_ref(), &index, &tell_trouble) => match never {},
            }
        };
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

/// What the Lease is to say of its holder, for `unmoor status` and `unmoor why`.
async fn follow_trouble(
    checks: Option<&Checks>,
    index: &Index,
    tell: &watch::Sender<Option<String>>,
) -> Infallible {
    loop {
        tell.send_replace(
            checks.and_then(|checks| checks.missing.borrow().clone()).or_else(|| index.silence()),
        );
        sleep(BETWEEN_LOOKS).await;
    }
}

/// An operator that stands down stays ready, or Helm would wait in vain for a rollback or an upgrade.
fn readiness(health: &Health, index: Arc<Index>) -> impl FnMut(Result<(), String>) {
    let mut stood_down = false;
    move |state| {
        let stands_down = index.view(is_uninstalling);
        if stands_down && !stood_down {
            tracing::warn!(
                "an uninstall is under way, so the operator writes nothing. {}",
                uninstall::ways_out()
            );
        }
        stood_down = stands_down;
        health.set(state.map(|()| if stands_down { "standing down" } else { "running" }));
    }
}
