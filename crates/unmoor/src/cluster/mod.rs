//! Connects to the cluster that kubectl would, as the same user.
//!
//! The client is put together from the parts of kube and hyper. kube's ready-made one runs an exec plugin
//! three times, refuses X.509 v1 certificates, drops a SOCKS password and loses rotated refresh tokens.

mod client;
mod credential;
mod exec;
mod files;
mod flags;
mod login;
mod oidc;
mod overrides;
mod parse;
mod pem;
mod proxy;
mod target;
mod text;
mod token_store;
mod transport;

use anyhow::Result;
use unmoor_runtime::{Api, Limits};

use self::target::Target;
use text::given;

pub use self::flags::ClusterFlags;

pub struct Connection {
    pub api: Api,
    pub namespace: String,
    pub server: String,
}

impl ClusterFlags {
    pub async fn connect(&self, limits: Limits) -> Result<Connection> {
        let target = Target::choose(self)?;
        let namespace = given(&self.namespace).unwrap_or(&target.config.default_namespace).to_owned();
        let server = target.config.cluster_url.to_string().trim_end_matches('/').to_owned();
        let mut api = Api::over(client::log_in(target).await?, limits).at_home(self.home.given());
        if let Some(timeout) = self.request_timeout.filter(|timeout| !timeout.is_zero()) {
            api = api.with_timeout(timeout);
        }
        Ok(Connection { api, namespace, server })
    }

    /// Stands for `--kubeconfig`, unless that was given.
    pub fn default_kubeconfig(&mut self, file: Option<String>) {
        self.kubeconfig = self.kubeconfig.take().or(file);
    }

    /// The namespace, if `-n` gave one.
    pub fn namespace(&self) -> Option<&str> {
        self.namespace.as_deref()
    }
}
