//! Plain requests to the API server, within limits and never replayed.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use bytes::Bytes;
use http::header::{ACCEPT, CONTENT_TYPE, DATE, RETRY_AFTER, USER_AGENT};
use http::{Method, Request, Response};
use jiff::Timestamp;
use kube::client::Body;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::Notify;
use tokio::time::timeout;
use unmoor_api::Home;
use unmoor_core::text;

use crate::clock::ServerClock;
use crate::error::{Error, parse};
use crate::limit::{Lane, Limiter, Limits};
use crate::meters::{Category, Meters};
use crate::path::encode;

/// A little over the API server's own limit.
const TIMEOUT: Duration = Duration::from_secs(65);
const LONGEST_PAUSE: Duration = Duration::from_secs(300);
const THROTTLED_READ_ATTEMPTS: usize = 8;
const REVIEWS: &str = "/apis/authorization.k8s.io/v1";
/// The API server's limit on an Event's text.
const NOTE_BYTES: usize = 1024;
pub(crate) const JSON: &str = "application/json";
pub(crate) const MERGE_PATCH: &str = "application/merge-patch+json";

#[derive(Clone, Copy, Debug)]
pub enum HookPart<'a> {
    Job(&'a str),
    RoleBinding(&'a str),
    ClusterRoleBinding(&'a str),
}

/// An extension of each request. The client must not send one over a connection from an earlier epoch.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct Epoch(u64);

/// It has no general write. What a planner asks for goes through the [`Executor`](crate::Executor).
///
/// ```compile_fail,E0624
/// async fn delete(api: &unmoor_runtime::Api) {
///     api.submit(http::Method::DELETE, "/api/v1/persistentvolumes/a", &().into(), unmoor_runtime::Lane::Normal).await;
/// }
/// ```
#[derive(Clone)]
pub struct Api {
    client: kube::Client,
    timeout: Duration,
    limiter: Arc<Limiter>,
    meters: Arc<Meters>,
    forbidden: Arc<Notify>,
    epoch: Arc<AtomicU64>,
    clock: Arc<ServerClock>,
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
            epoch: Arc::default(),
            clock: Arc::default(),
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

    /// By the API server's clock, once it has answered.
    pub fn now(&self) -> Timestamp {
        self.clock.now()
    }

    pub(crate) fn epoch(&self) -> Epoch {
        Epoch(self.epoch.load(Relaxed))
    }

    /// Whatever silenced one connection of this epoch may have silenced the idle ones too.
    pub(crate) fn distrust(&self, Epoch(epoch): Epoch) {
        self.epoch.fetch_max(epoch + 1, Relaxed);
    }

    /// Resolves if a request has been answered with 403 since it last did.
    pub async fn was_forbidden(&self) {
        self.forbidden.notified().await;
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str, lane: Lane) -> Result<T, Error> {
        parse(&self.read(path, JSON, lane).await?)
    }

    /// `event` names its namespace. Its note is cut to what the API server takes.
    pub async fn publish_event(&self, mut event: Value) -> Result<(), Error> {
        let note = text(&event["note"]);
        event["note"] = note[..note.floor_char_boundary(NOTE_BYTES)].into();
        let path = format!(
            "/apis/events.k8s.io/v1/namespaces/{}/events",
            encode(text(&event["metadata"]["namespace"]))
        );
        self.submit(Method::POST, &path, &event, Lane::Normal).await.map(drop)
    }

    /// What this user may do in a namespace, as the status of a SelfSubjectRulesReview.
    pub async fn review_rules(&self, namespace: &str) -> Result<Value, Error> {
        let (path, question) =
            (format!("{REVIEWS}/selfsubjectrulesreviews"), json!({"spec": {"namespace": namespace}}));
        Ok(self.submit(Method::POST, &path, &question, Lane::Urgent).await?["status"].take())
    }

    /// Whether this user may do what the `resourceAttributes` of a SelfSubjectAccessReview say.
    pub async fn review_access(&self, attributes: Value) -> Result<bool, Error> {
        let (path, question) = (
            format!("{REVIEWS}/selfsubjectaccessreviews"),
            json!({"spec": {"resourceAttributes": attributes}}),
        );
        Ok(self.submit(Method::POST, &path, &question, Lane::Normal).await?["status"]["allowed"] == true)
    }

    /// For the uninstall hook, which may delete what its chart made for it, and may not read that.
    pub async fn remove_hook_part(&self, part: HookPart<'_>) -> Result<(), Error> {
        const RBAC: &str = "/apis/rbac.authorization.k8s.io/v1";
        let (path, propagation) = match part {
            // Its pod stays, for the log.
            HookPart::Job(name) => {
                (format!("/apis/batch/v1/namespaces/{}/jobs/{}", self.home, encode(name)), "Orphan")
            }
            HookPart::RoleBinding(name) => {
                (format!("{RBAC}/namespaces/{}/rolebindings/{}", self.home, encode(name)), "Background")
            }
            HookPart::ClusterRoleBinding(name) => {
                (format!("{RBAC}/clusterrolebindings/{}", encode(name)), "Background")
            }
        };
        self.submit(Method::DELETE, &path, &json!({"propagationPolicy": propagation}), Lane::Normal)
            .await
            .map(drop)
    }

    /// For this crate's own objects: the Lease and the barrier. A patch is a merge patch.
    pub(crate) async fn submit(
        &self,
        method: Method,
        path: &str,
        object: &Value,
        lane: Lane,
    ) -> Result<Value, Error> {
        let _slot = self.limiter.admit(lane).await;
        let content_type = if method == Method::PATCH { MERGE_PATCH } else { JSON };
        parse(&self.write(method, path, content_type, object).await?)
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

    pub(crate) async fn stream(&self, path: &str, accept: &str, lane: Lane) -> Result<Body, Error> {
        let _slot = self.limiter.admit(lane).await;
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
        let epoch = self.epoch();
        let answer = timeout(self.timeout, request).await.unwrap_or_else(|_| {
            self.distrust(epoch);
            Err(Error::Transport("timed out".to_owned()))
        });
        if let Some(category) = answer.as_ref().err().and_then(Category::of) {
            self.meters.failed(category);
        }
        answer
    }

    async fn send(&self, request: http::request::Builder, body: Vec<u8>) -> Result<Body, Error> {
        let request = request.header(USER_AGENT, concat!("unmoor/", env!("CARGO_PKG_VERSION")));
        let request = request.extension(self.epoch()).body(Body::from(body));
        let (request, sent) = (request.map_err(|error| Error::transport(&error))?, Timestamp::now());
        let response = self.client.send(request).await.map_err(|error| Error::transport(&error))?;
        if let Some(date) = response.headers().get(DATE) {
            self.clock.note(date.as_bytes(), sent, Timestamp::now());
        }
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
