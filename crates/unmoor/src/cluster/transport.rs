//! Carries requests to one server: over TCP, through a proxy if there is one, and within TLS.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use hyper_rustls::{FixedServerNameResolver, HttpsConnector, HttpsConnectorBuilder, MaybeHttpsStream};
use hyper_timeout::TimeoutConnector;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::proxy::{SocksV5, Tunnel};
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use kube::client::{Body, ConfigExt};
use kube::{Client, Config};
use rustls::ClientConfig;
use rustls::pki_types::ServerName;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use tokio::net::TcpStream;
use tower::util::BoxCloneSyncService;
use tower::{BoxError, ServiceBuilder, ServiceExt};

use super::login::basic;
use super::proxy::Proxy;
use super::target::is_secure;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

type Dialer = BoxCloneSyncService<http::Uri, MaybeHttpsStream<TokioIo<TcpStream>>, BoxError>;

pub struct Transport {
    config: Config,
    proxy: Option<Proxy>,
    tls: ClientConfig,
    server_name: Option<ServerName<'static>>,
}

impl Transport {
    /// `config` must hold no credential, or kube would act on it.
    pub fn new(mut config: Config, proxy_url: Option<&str>) -> Result<Transport> {
        let proxy = Proxy::to(&config.cluster_url, proxy_url)?;
        // A machine may have no authorities of its own, which matters only if one is asked.
        if config.accept_invalid_certs || (!is_secure(&config) && proxy.is_none()) {
            config.root_cert = Some(Vec::new());
        }
        let tls = config.rustls_client_config().map_err(|error| anyhow!("{error}"))?;
        let server_name = config.tls_server_name.clone().map(ServerName::try_from).transpose();
        let server_name = server_name.map_err(|_| anyhow!("tls-server-name is not a host's name"))?;
        Ok(Transport { config, proxy, tls, server_name })
    }

    /// A client with connections of its own, which sends no request twice.
    pub fn client(&self, identity: Option<Arc<CertifiedKey>>) -> Result<Client> {
        let mut tls = self.tls.clone();
        // A resumed session would keep the certificate that this one replaces.
        tls.resumption = Default::default();
        if let Some(identity) = identity {
            tls.client_auth_cert_resolver = Arc::new(SingleCertAndKey::from(identity));
        }
        let mut connector = TimeoutConnector::new(self.secure(self.dialer(&tls)?, &tls));
        connector.set_connect_timeout(Some(CONNECT_TIMEOUT));
        let http = hyper_util::client::legacy::Builder::new(TokioExecutor::new())
            .pool_timer(TokioTimer::new())
            .build::<_, Body>(connector);
        let headers =
            self.config.extra_headers_layer().map_err(|_| anyhow!("the user to act as is invalid"))?;
        let service = ServiceBuilder::new().layer(self.config.base_uri_layer()).layer(headers).service(http);
        Ok(Client::new(service, ""))
    }

    fn secure<C>(&self, connector: C, tls: &ClientConfig) -> HttpsConnector<C> {
        let mut builder = HttpsConnectorBuilder::new().with_tls_config(tls.clone()).https_or_http();
        if let Some(name) = &self.server_name {
            builder = builder.with_server_name_resolver(FixedServerNameResolver::new(name.clone()));
        }
        builder.enable_http1().wrap_connector(connector)
    }

    fn dialer(&self, tls: &ClientConfig) -> Result<Dialer> {
        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        let Some(Proxy { url, login }) = self.proxy.clone() else {
            return Ok(Dialer::new(tcp.map_response(MaybeHttpsStream::Http).map_err(BoxError::from)));
        };
        let dialer = if matches!(url.scheme_str(), Some("http" | "https")) {
            let mut tunnel = Tunnel::new(url.clone(), self.secure(tcp, tls));
            if let Some((name, password)) = login {
                tunnel = tunnel.with_auth(basic(&name, &password)?);
            }
            Dialer::new(tunnel.map_err(BoxError::from))
        } else {
            let mut socks = SocksV5::new(url.clone(), tcp);
            if let Some((name, password)) = login {
                socks = socks.with_auth(name, password);
            }
            Dialer::new(socks.map_response(MaybeHttpsStream::Http).map_err(BoxError::from))
        };
        // Only an error's root is shown, and a bare "connection refused" would blame the server.
        Ok(Dialer::new(dialer.map_err(move |error| {
            format!("the proxy {url} failed: {}", anyhow::Error::from_boxed(error).root_cause()).into()
        })))
    }
}
