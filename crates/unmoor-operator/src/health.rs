//! `/healthz` and `/readyz`.

use std::net::SocketAddr;

use axum::Router;
use axum::http::StatusCode;
use axum::routing::get;
use tokio::net::TcpListener;
use tokio::sync::watch;

/// What the operator is doing, or why it cannot.
pub struct Health(watch::Sender<Result<&'static str, String>>);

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

    pub async fn serve(&self, address: SocketAddr) -> std::io::Result<()> {
        let state = self.0.subscribe();
        let ready = async move || match state.borrow().clone() {
            Ok(doing) => (StatusCode::OK, format!("{doing}\n")),
            Err(trouble) => (StatusCode::SERVICE_UNAVAILABLE, format!("{trouble}\n")),
        };
        let routes = Router::new().route("/healthz", get(async || "ok\n")).route("/readyz", get(ready));
        let listener = TcpListener::bind(address).await?;
        tracing::info!("listening on {}", listener.local_addr()?);
        tokio::spawn(async { axum::serve(listener, routes).await });
        Ok(())
    }
}
