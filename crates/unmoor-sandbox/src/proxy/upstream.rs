//! The proxy's connection to the API server.

use std::path::Path;

use bytes::Bytes;
use http::header::{ACCEPT, CONTENT_TYPE, USER_AGENT};
use kube::client::Body;

use crate::{Error, Sandbox};

pub(super) struct Upstream(kube::Client);

impl Upstream {
    pub(super) fn connect(sandbox: &Sandbox, kubeconfig: &Path) -> Result<Upstream, Error> {
        sandbox.client_as(kubeconfig).map(Upstream)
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
