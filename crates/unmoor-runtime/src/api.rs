//! Plain requests to the API server, within limits and never replayed.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::header::{ACCEPT, CONTENT_TYPE, RETRY_AFTER, USER_AGENT};
use http::{Method, Request, Response};
use kube::client::Body;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::Notify;
use tokio::time::timeout;
use unmoor_api::Home;

use crate::limit::{Lane, Limiter, Limits};
use crate::meters::{Category, Meters};

/// A little over the API server's own limit.
const TIMEOUT: Duration = Duration::from_secs(65);
const LONGEST_PAUSE: Duration = Duration::from_secs(300);
const THROTTLED_READ_ATTEMPTS: usize = 8;
pub(crate) const JSON: &str = "application/json";

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("{message}")]
    Status {
        code: u16,
        message: String,
        /// The answer is about one object, not about its whole resource.
        names_object: bool,
    },
    #[error("no answer from the API server: {0}")]
    Transport(String),
    #[error("the API server's answer cannot be read: {0}")]
    Unreadable(String),
}

impl Error {
    pub fn code(&self) -> Option<u16> {
        if let Error::Status { code, .. } = self { Some(*code) } else { None }
    }

    pub(crate) fn from_status(code: u16, status: &Value) -> Error {
        let message = status["message"]
            .as_str()
            .map_or_else(|| format!("the API server answered {code}"), String::from);
        Error::Status { code, message, names_object: status["details"]["name"].is_string() }
    }

    pub(crate) fn transport(error: &(dyn std::error::Error + 'static)) -> Error {
        let root = std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error);
        Error::Transport(root.to_string())
    }
}

#[derive(Clone)]
pub struct Api {
    client: kube::Client,
    timeout: Duration,
    limiter: Arc<Limiter>,
    meters: Arc<Meters>,
    forbidden: Arc<Notify>,
    home: Home,
}

impl Api {
    pub fn new(mut config: kube::Config, limits: Limits) -> Result<Api, Error> {
        // A replayed write could land long after the check that justified it.
        config.default_retry = false;
        let client = kube::Client::try_from(config).map_err(|error| Error::transport(&error))?;
        Ok(Api::over(client, limits))
    }

    /// `client` must never send a request twice.
    pub fn over(client: kube::Client, limits: Limits) -> Api {
        Api {
            client,
            timeout: TIMEOUT,
            limiter: Arc::new(Limiter::new(limits)),
            meters: Arc::default(),
            forbidden: Arc::default(),
            home: Home::default(),
        }
    }

    /// Shortens the time that one request may take.
    pub fn with_timeout(self, timeout: Duration) -> Api {
        Api { timeout: timeout.min(TIMEOUT), ..self }
    }

    /// For a cluster that has unmoor in this namespace.
    pub fn at_home(self, home: Home) -> Api {
        Api { home, ..self }
    }

    pub fn home(&self) -> &Home {
        &self.home
    }

    /// Shared by every clone, so that counts outlast a term as leader.
    pub fn meters(&self) -> &Meters {
        &self.meters
    }

    /// Resolves if a request has been answered with 403 since it last did.
    pub async fn was_forbidden(&self) {
        self.forbidden.notified().await;
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str, lane: Lane) -> Result<T, Error> {
        parse(&self.read(path, JSON, lane).await?)
    }

    /// For objects that no planner writes: Events and the Lease.
    pub async fn submit(
        &self,
        method: Method,
        path: &str,
        object: &Value,
        lane: Lane,
    ) -> Result<Value, Error> {
        let _slot = self.limiter.admit(lane).await;
        parse(&self.write(method, path, JSON, object).await?)
    }

    /// For a program that cannot start its planners, and must say why.
    pub async fn merge(&self, path: &str, patch: &Value) -> Result<(), Error> {
        let _slot = self.limiter.admit(Lane::Urgent).await;
        self.write(Method::PATCH, path, "application/merge-patch+json", patch).await.map(drop)
    }

    pub(crate) async fn read(&self, path: &str, accept: &str, lane: Lane) -> Result<Bytes, Error> {
        let mut attempts = 1..;
        loop {
            let _slot = self.limiter.admit(lane).await;
            match self.exchange(Request::get(path).header(ACCEPT, accept), Vec::new()).await {
                Err(error)
                    if error.code() == Some(429)
                        && lane != Lane::Urgent
                        && attempts.next() < Some(THROTTLED_READ_ATTEMPTS) => {}
                answer => return answer,
            }
        }
    }

    pub(crate) async fn stream(&self, path: &str, accept: &str) -> Result<Body, Error> {
        let _slot = self.limiter.admit(Lane::Normal).await;
        self.attempt(self.send(Request::get(path).header(ACCEPT, accept), Vec::new())).await
    }

    pub(crate) fn limiter(&self) -> &Limiter {
        &self.limiter
    }

    /// The caller has been admitted by the limiter.
    pub(crate) async fn write(
        &self,
        method: Method,
        path: &str,
        content_type: &str,
        body: &Value,
    ) -> Result<Bytes, Error> {
        let request = Request::builder()
            .method(method)
            .uri(path)
            .header(CONTENT_TYPE, content_type)
            .header(ACCEPT, JSON);
        self.exchange(request, body.to_string().into_bytes()).await
    }

    async fn exchange(&self, request: http::request::Builder, body: Vec<u8>) -> Result<Bytes, Error> {
        self.attempt(async {
            self.send(request, body).await?.collect_bytes().await.map_err(|error| Error::transport(&error))
        })
        .await
    }

    /// Limits a request's time, and counts its failure.
    async fn attempt<T>(&self, request: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
        let answer = timeout(self.timeout, request)
            .await
            .unwrap_or_else(|_| Err(Error::Transport("timed out".to_owned())));
        if let Some(category) = answer.as_ref().err().and_then(Category::of) {
            self.meters.failed(category);
        }
        answer
    }

    async fn send(&self, request: http::request::Builder, body: Vec<u8>) -> Result<Body, Error> {
        let request = request.header(USER_AGENT, concat!("unmoor/", env!("CARGO_PKG_VERSION")));
        let request = request.body(Body::from(body)).map_err(|error| Error::transport(&error))?;
        let response = self.client.send(request).await.map_err(|error| Error::transport(&error))?;
        if response.status().is_success() {
            return Ok(response.into_body());
        }
        if let Some(span) = retry_after(&response) {
            self.limiter.pause(span);
        }
        let code = response.status().as_u16();
        match code {
            429 => self.limiter.narrow(),
            403 => self.forbidden.notify_one(),
            _ => {}
        }
        let body = response.into_body().collect_bytes().await.unwrap_or_default();
        Err(Error::from_status(code, &parse(&body).unwrap_or_default()))
    }
}

fn retry_after(response: &Response<Body>) -> Option<Duration> {
    let seconds = response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
    let seconds = seconds.or((response.status() == 429).then_some(1))?;
    Some(Duration::from_secs(seconds).min(LONGEST_PAUSE))
}

pub(crate) fn parse<'a, T: serde::Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, Error> {
    serde_json::from_slice(bytes).map_err(|error| Error::Unreadable(error.to_string()))
}
