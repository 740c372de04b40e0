//! `/healthz`, `/readyz` and `/metrics`, for the operator, the agent and the worker.

use std::net::SocketAddr;

use axum::Router;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use prometheus::TEXT_FORMAT;
use tokio::net::TcpListener;
use tokio::sync::watch;
use unmoor_runtime::{Api, Gauges};

use crate::needs::Checks;

/// What a program is doing, or why it cannot.
pub struct Health {
    state: watch::Sender<Result<&'static str, String>>,
    pub gauges: Gauges,
}

#[derive(Debug, thiserror::Error)]
#[error("cannot listen on {address}: {source}")]
pub struct ListenError {
    address: SocketAddr,
    source: std::io::Error,
}

impl Default for Health {
    fn default() -> Health {
        Health { state: watch::Sender::new(Err("starting".to_owned())), gauges: Gauges::default() }
    }
}

impl Health {
    pub fn set(&self, state: Result<&'static str, String>) {
        if self.state.send_replace(state.clone()) != state {
            match state {
                Ok(doing) => tracing::info!("{doing}"),
                Err(trouble) => tracing::error!("{trouble}"),
            }
        }
    }

    /// Readiness takes `needs` too, or a standby, which reads nothing, would pass for able to take over.
    pub async fn serve(
        &self,
        address: SocketAddr,
        api: Api,
        needs: Option<&Checks>,
    ) -> Result<(), ListenError> {
        let (state, is_met) = (self.state.subscribe(), needs.map(|needs| needs.met.clone()));
        let readiness =
            move || is_met.as_ref().map_or(Ok(()), |met| met.borrow().clone()).and(state.borrow().clone());
        let (gauges, is_ready) = (self.gauges.clone(), readiness.clone());
        let scrape = async move || {
            let text =
                tokio::task::spawn_blocking(move || gauges.scrape(api.meters(), is_ready().is_ok())).await;
            let text = text.ok().and_then(Result::ok).ok_or(StatusCode::INTERNAL_SERVER_ERROR);
            text.map(|text| ([(CONTENT_TYPE, TEXT_FORMAT)], text))
        };
        let ready = async move || match readiness() {
            Ok(doing) => (StatusCode::OK, format!("{doing}\n")),
            Err(trouble) => (StatusCode::SERVICE_UNAVAILABLE, format!("{trouble}\n")),
        };
        let routes = Router::new()
            .route("/healthz", get(async || "ok\n"))
            .route("/readyz", get(ready))
            .route("/metrics", get(scrape));
        let failed = |source| ListenError { address, source };
        let listener = TcpListener::bind(address).await.map_err(failed)?;
        tracing::info!("listening on {}", listener.local_addr().map_err(failed)?);
        tokio::spawn(async { axum::serve(listener, routes).await });
        Ok(())
    }
}
