//! Settings that save time, and change nothing that a test can see.

use std::process::Command;

use hyper_util::client::legacy::Builder;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::TokioExecutor;
use kube::client::{Body, ConfigExt};
use kube::{Client, Config};
use rustls::crypto::ring::{self, kx_group};
use tower::{BoxError, ServiceBuilder};

/// Each watch needs a connection of its own. With P-384, which rustls offers first, the handshakes take
/// half of a fault proxy's time and a tenth of the API server's.
pub(crate) fn prefer_cheap_handshakes() {
    #[allow(deprecated, reason = "it is the provider that kube would choose")]
    let mut provider = ring::default_provider();
    provider.kx_groups.sort_by_key(|group| group.name() != kx_group::X25519.name());
    // kube takes the process's provider. If that is chosen already, it will do.
    let _ = provider.install_default();
}

/// Has a Go program trade memory for time. A release build, as for the demo and the benchmarks, leaves
/// Kubernetes as it is.
pub(crate) fn collect_garbage_rarely(command: &mut Command) {
    if cfg!(debug_assertions) {
        command.env("GOGC", "400");
    }
}

/// kube's own client leaves Nagle's algorithm on, and its requests then wait for acknowledgements.
pub(crate) fn client(config: &Config) -> kube::Result<Client> {
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    let http = Builder::new(TokioExecutor::new())
        .build::<_, Body>(config.rustls_https_connector_with_connector(tcp)?);
    let service = ServiceBuilder::new()
        .layer(config.base_uri_layer())
        .option_layer(config.auth_layer()?)
        .layer(config.extra_headers_layer()?)
        .map_err(BoxError::from)
        .service(http);
    Ok(Client::new(service, &config.default_namespace))
}
