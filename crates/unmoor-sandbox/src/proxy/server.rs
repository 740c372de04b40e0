//! Takes each request through its fault and to the API server.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures::stream;
use http::header::{CONTENT_TYPE, RETRY_AFTER, TRANSFER_ENCODING};
use http::{StatusCode, Uri};
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Full, StreamBody};
use hyper::body::{Frame, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use tokio::net::{TcpListener, TcpStream};

use super::ledger::{Ledger, RequestId, Sprung};
use super::streams::{Streams, View};
use super::upstream::Upstream;
use super::{Fault, Request, When};

/// As the result of a request or an item of its body, makes hyper drop the connection.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("the proxy dropped the connection")]
pub(super) struct Disconnect;

type Response = http::Response<UnsyncBoxBody<Bytes, Disconnect>>;
type Answer = Result<Response, Disconnect>;

pub(super) struct Server {
    pub(super) secret_prefix: String,
    pub(super) upstream: Upstream,
    pub(super) ledger: Ledger,
    pub(super) streams: Streams,
}

impl Server {
    pub(super) async fn serve(self: Arc<Self>, listener: TcpListener) {
        while let Some(accepted) = self.unless_stopped(listener.accept()).await {
            match accepted {
                Ok((socket, _)) => drop(tokio::spawn(self.clone().serve_connection(socket))),
                Err(error) => {
                    tracing::warn!(%error, "the proxy cannot accept a connection");
                    tokio::time::sleep(Duration::from_millis(100)).await;
                }
            }
        }
    }

    async fn serve_connection(self: Arc<Self>, socket: TcpStream) {
        let _ = socket.set_nodelay(true);
        let service = service_fn(|incoming| {
            // In a task of its own, a write runs to its end even if its client dies.
            let server = self.clone();
            let task = tokio::spawn(async move { server.unless_stopped(server.handle(incoming)).await });
            async { task.await.ok().flatten().unwrap_or(Err(Disconnect)) }
        });
        self.unless_stopped(http1::Builder::new().serve_connection(TokioIo::new(socket), service)).await;
    }

    async fn unless_stopped<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        tokio::select! {
            biased;
            () = self.ledger.stopped() => None,
            result = work => Some(result),
        }
    }

    async fn handle(&self, incoming: http::Request<Incoming>) -> Answer {
        let (mut head, body) = incoming.into_parts();
        let Some(uri) = self.without_secret(&head.uri) else {
            return Ok(failure(StatusCode::UNAUTHORIZED, "Unauthorized", "use the proxy's kubeconfig", None));
        };
        head.uri = uri;
        let raw = http::Request::from_parts(head, body.collect().await.map_err(|_| Disconnect)?.to_bytes());
        let mut request = Request::parse(raw.method().clone(), raw.uri().clone(), raw.body());
        let Some((id, sprung)) = self.ledger.admit(&mut request) else { return std::future::pending().await };

        let answer = async {
            if let Some(answer) = self.apply(sprung, When::Before).await {
                return answer;
            }
            let response = self.forward(id, &request, &raw).await?;
            self.apply(sprung, When::After).await.unwrap_or(Ok(response))
        };
        let answer = answer.await;
        self.ledger.complete(id, answer.as_ref().ok().map(|response| response.status().as_u16()));
        answer
    }

    fn without_secret(&self, uri: &Uri) -> Option<Uri> {
        let rest = uri.path_and_query()?.as_str().strip_prefix(&self.secret_prefix)?;
        rest.parse().ok().filter(|_| rest.starts_with('/'))
    }

    /// Gives the answer that replaces the API server's, if the fault is due and has one.
    async fn apply(&self, sprung: Option<Sprung>, now: When) -> Option<Answer> {
        let Sprung { trap, fault, .. } = sprung.filter(|sprung| sprung.when == now)?;
        self.ledger.fire(trap);
        let (code, reason, retry_after) = match fault {
            Fault::Conflict => (StatusCode::CONFLICT, "Conflict", None),
            Fault::TooManyRequests { retry_after_seconds } => {
                (StatusCode::TOO_MANY_REQUESTS, "TooManyRequests", Some(retry_after_seconds))
            }
            Fault::InternalError => (StatusCode::INTERNAL_SERVER_ERROR, "InternalError", None),
            Fault::GatewayTimeout => (StatusCode::GATEWAY_TIMEOUT, "Timeout", None),
            Fault::Disconnect => return Some(Err(Disconnect)),
            Fault::Crash => return std::future::pending().await,
            Fault::Hold => {
                self.ledger.released(trap).await;
                return None;
            }
        };
        Some(Ok(failure(code, reason, "injected by the fault proxy", retry_after)))
    }

    async fn forward(&self, id: RequestId, request: &Request, raw: &http::Request<Bytes>) -> Answer {
        if request.is_list() {
            self.streams.lists_released(request).await;
            if let Some(stale) = self.streams.take_stale_list(request, &View::of(request, raw.headers())) {
                return Ok(json_response(stale));
            }
        }
        let (mut head, body) = self.upstream.send(raw).await.map_err(|_| Disconnect)?.into_parts();
        self.ledger.note_upstream_status(id, head.status.as_u16());
        head.headers.remove(TRANSFER_ENCODING);
        if request.is_watch && head.status.is_success() {
            let relay = self.streams.relay(request, View::of(request, raw.headers()), body);
            let frames =
                stream::unfold(relay, |relay| async { Some((relay.next().await?.map(Frame::data), relay)) });
            return Ok(Response::from_parts(head, StreamBody::new(frames).boxed_unsync()));
        }
        Ok(Response::from_parts(head, whole(body.collect_bytes().await.map_err(|_| Disconnect)?)))
    }
}

/// The `Status` object that the API server gives for an error.
pub(super) fn status(code: StatusCode, reason: &str, message: &str) -> Value {
    json!({
        "apiVersion": "v1", "kind": "Status", "metadata": {}, "status": "Failure",
        "code": code.as_u16(), "reason": reason, "message": message,
    })
}

fn failure(code: StatusCode, reason: &str, message: &str, retry_after: Option<u32>) -> Response {
    let mut body = status(code, reason, message);
    if let Some(seconds) = retry_after {
        body["details"] = json!({"retryAfterSeconds": seconds});
    }
    let mut response = json_response(body.to_string().into());
    *response.status_mut() = code;
    response.headers_mut().extend(retry_after.map(|seconds| (RETRY_AFTER, seconds.into())));
    response
}

fn json_response(body: Bytes) -> Response {
    let mut response = Response::new(whole(body));
    response.headers_mut().insert(CONTENT_TYPE, http::HeaderValue::from_static("application/json"));
    response
}

fn whole(body: Bytes) -> UnsyncBoxBody<Bytes, Disconnect> {
    Full::new(body).map_err(|never| match never {}).boxed_unsync()
}
