//! The proxy's connection to the API server.

use std::path::Path;

use bytes::Bytes;
use http::header::{ACCEPT, CONTENT_TYPE, USER_AGENT};
use kube::client::Body;
use kube::config::{AuthInfo, Kubeconfig};

use crate::sandbox::connect;
use crate::{Error, Sandbox};

pub(super) struct Upstream(kube::Client);

impl Upstream {
    /// Takes only the credentials from `kubeconfig`, so it cannot lead anywhere but the sandbox.
    pub(super) fn connect(sandbox: &Sandbox, kubeconfig: &Path) -> Result<Upstream, Error> {
        let mut config = sandbox.admin_config();
        config.auth_info = current_user(kubeconfig)
            .map_err(|reason| Error::Kubeconfig { path: kubeconfig.display().to_string(), reason })?;
        config.default_retry = false;
        connect(config).map(Upstream)
    }

    pub(super) async fn send(&self, request: &http::Request<Bytes>) -> kube::Result<http::Response<Body>> {
        let mut forwarded = http::Request::builder().method(request.method()).uri(request.uri());
        for name in [ACCEPT, CONTENT_TYPE, USER_AGENT] {
            for value in request.headers().get_all(&name) {
                forwarded = forwarded.header(&name, value);
            }
        }
        self.0.send(forwarded.body(request.body().clone().into()).map_err(kube::Error::HttpError)?).await
    }

    pub(super) async fn get(&self, uri: &str, accept: &str) -> kube::Result<Bytes> {
        let request = http::Request::get(uri).header(ACCEPT, accept).body(Vec::new());
        Ok(self.0.request_text(request.map_err(kube::Error::HttpError)?).await?.into())
    }
}

fn current_user(path: &Path) -> Result<AuthInfo, String> {
    let config = Kubeconfig::read_from(path).map_err(|error| error.to_string())?;
    let current =
        config.contexts.into_iter().find(|named| Some(&named.name) == config.current_context.as_ref());
    let user =
        current.and_then(|named| named.context?.user).ok_or("it has no current context with a user")?;
    let named = config.auth_infos.into_iter().find(|named| named.name == user);
    named.and_then(|named| named.auth_info).ok_or(format!("it has no credentials for {user:?}"))
}
