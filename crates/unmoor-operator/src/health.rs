//! `/healthz` and `/readyz`.

use std::net::SocketAddr;
use std::time::Duration;

use axum::Router;
use axum::http::StatusCode;
use axum::routing::get;
use tokio::net::TcpListener;
use tokio::sync::watch;
use unmoor_runtime::Api;

use crate::Needs;

const WHILE_UNMET: Duration = Duration::from_secs(1);
const WHILE_MET: Duration = Duration::from_secs(10);

/// What a program is doing, or why it cannot.
pub struct Health(watch::Sender<Result<&'static str, String>>);

#[derive(Debug, thiserror::Error)]
#[error("cannot listen on {address}: {source}")]
pub struct ListenError {
    address: SocketAddr,
    source: std::io::Error,
}

impl Default for Health {
    fn default() -> Health {
        Health(watch::Sender::new(Err("starting".to_owned())))
    }
}

impl Health {
    pub fn set(&self, state: Result<&'static str, String>) {
        if self.0.send_replace(state.clone()) != state {
            match state {
                Ok(doing) => tracing::info!("{doing}"),
                Err(trouble) => tracing::error!("{trouble}"),
            }
        }
    }

    /// Readiness takes `needs` too, or a standby, which reads nothing, would pass for able to take over.
    pub async fn serve(&self, address: SocketAddr, api: Api, needs: Needs) -> Result<(), ListenError> {
        self.serve_beside(Router::new(), address, api, needs).await
    }

    pub(crate) async fn serve_beside(
        &self,
        others: Router,
        address: SocketAddr,
        api: Api,
        needs: Needs,
    ) -> Result<(), ListenError> {
        let (state, (met, is_met)) = (self.0.subscribe(), watch::channel(Err("starting".to_owned())));
        let ready = async move || match is_met.borrow().clone().and(state.borrow().clone()) {
            Ok(doing) => (StatusCode::OK, format!("{doing}\n")),
            Err(trouble) => (StatusCode::SERVICE_UNAVAILABLE, format!("{trouble}\n")),
        };
        let routes = others.route("/healthz", get(async || "ok\n")).route("/readyz", get(ready));
        let failed = |source| ListenError { address, source };
        let listener = TcpListener::bind(address).await.map_err(failed)?;
        tracing::info!("listening on {}", listener.local_addr().map_err(failed)?);
        tokio::spawn(async { axum::serve(listener, routes).await });
        tokio::spawn(keep_checking(api, needs, met));
        Ok(())
    }
}

async fn keep_checking(api: Api, needs: Needs, met: watch::Sender<Result<(), String>>) {
    loop {
        let unmet = needs.unmet(&api).await;
        let unmet =
            unmet.unwrap_or_else(|error| Some(format!("cannot check definitions and rights: {error}")));
        let earlier = met.send_replace(unmet.clone().map_or(Ok(()), Err)).err();
        if let Some(trouble) = unmet.as_ref().filter(|_| unmet != earlier) {
            tracing::error!("{trouble}");
        }
        tokio::time::sleep(if unmet.is_some() { WHILE_UNMET } else { WHILE_MET }).await;
    }
}
