//! Takes each request through its fault and to the API server.

use std::pin::pin;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use bytes::Bytes;
use futures::stream;
use http::header::{DATE, TRANSFER_ENCODING};
use http::{StatusCode, Uri};
use http_body_util::{BodyExt, StreamBody};
use hyper::body::{Frame, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use jiff::fmt::rfc2822::DateTimePrinter;
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Notify;

use super::answers::{Disconnect, Response, failure, json_response, whole};
use super::ledger::{Ledger, RequestId, Sprung};
use super::streams::{Streams, View};
use super::upstream::Upstream;
use super::{Fault, Request, When};

type Answer = Result<Response, Disconnect>;

pub(super) struct Server {
    pub(super) secret_prefix: String,
    pub(super) upstream: Upstream,
    pub(super) ledger: Ledger,
    pub(super) streams: Streams,
    pub(super) black_hole: Notify,
    pub(super) skew: OnceLock<SignedDuration>,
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
        let mut connection = pin!(http1::Builder::new().serve_connection(TokioIo::new(socket), service));
        tokio::select! {
            biased;
            () = self.black_hole.notified() => self.ledger.stopped().await,
            _ = self.unless_stopped(&mut connection) => {}
        }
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
            Fault::NotFound => (StatusCode::NOT_FOUND, "NotFound", None),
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
        if let Some(skew) = self.skew.get() {
            let date = DateTimePrinter::new().timestamp_to_rfc9110_string(&(Timestamp::now() + *skew));
            head.headers.insert(DATE, date.ok().and_then(|date| date.parse().ok()).ok_or(Disconnect)?);
        }
        if request.is_watch && head.status.is_success() {
            let relay = self.streams.relay(request, View::of(request, raw.headers()), body);
            let frames =
                stream::unfold(relay, |relay| async { Some((relay.next().await?.map(Frame::data), relay)) });
            return Ok(Response::from_parts(head, StreamBody::new(frames).boxed_unsync()));
        }
        let body = body.collect_bytes().await.map_err(|_| Disconnect)?;
        if request.is_list() {
            let list: Value = serde_json::from_slice(&body).unwrap_or_default();
            self.ledger.note_returned(id, list["items"].as_array().map_or(0, Vec::len));
        }
        Ok(Response::from_parts(head, whole(body)))
    }
}
