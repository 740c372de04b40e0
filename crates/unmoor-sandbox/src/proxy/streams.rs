//! The open watches. Each has a queue between the API server and the client, which a hold stops.

use std::collections::{BTreeMap, HashSet, VecDeque};

use bytes::{Bytes, BytesMut};
use http::{HeaderMap, StatusCode};
use http_body_util::BodyExt;
use kube::client::Body;
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::task::AbortHandle;

use super::Request;
use super::answers::{Disconnect, status};
use super::state::{until, update};

/// A watch event that has reached the proxy.
#[derive(Clone, Debug)]
pub struct WatchEvent {
    /// `ADDED`, `MODIFIED`, `DELETED`, `BOOKMARK` or `ERROR`.
    pub kind: String,
    pub resource: String,
    pub namespace: String,
    pub name: String,
    pub object: Value,
    line: Bytes,
}

impl WatchEvent {
    fn parse(resource: &str, line: Bytes) -> WatchEvent {
        let mut event: serde_json::Map<_, _> = serde_json::from_slice(&line).unwrap_or_default();
        let mut take = |key| event.remove(key).unwrap_or_default();
        let (kind, object) = (take("type"), take("object"));
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let (namespace, name) = (text(&object["metadata"]["namespace"]), text(&object["metadata"]["name"]));
        WatchEvent { kind: text(&kind), resource: resource.to_owned(), namespace, name, object, line }
    }
}

#[derive(Clone)]
pub(super) enum Scope {
    All,
    Resource(String),
}

impl Scope {
    fn covers(&self, request: &Request) -> bool {
        let Scope::Resource(name) = self else { return true };
        match name.split_once('.') {
            Some((resource, group)) => request.resource == resource && request.group == group,
            None => request.resource == *name,
        }
    }
}

/// What a watch has in common with the list that it continues.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct View {
    pub(super) list_uri: String,
    pub(super) metadata_only: bool,
}

impl View {
    pub(super) fn of(request: &Request, headers: &HeaderMap) -> View {
        let selector = |name| Some(format!("{name}={}", request.parameter(name)?));
        let selectors: Vec<_> = ["labelSelector", "fieldSelector"].into_iter().filter_map(selector).collect();
        let accept = headers.get(http::header::ACCEPT).and_then(|value| value.to_str().ok());
        View {
            list_uri: format!("{}?{}", request.uri.path(), selectors.join("&")),
            metadata_only: accept.is_some_and(|accept| accept.contains("as=PartialObjectMetadata")),
        }
    }
}

pub(super) struct Stream {
    pub(super) request: Request,
    pub(super) view: View,
    pub(super) queue: VecDeque<WatchEvent>,
    /// How the client's stream ends once the queue is empty.
    end: Option<Result<(), Disconnect>>,
    /// Its last event is our 410, which no hold stops.
    expired: bool,
}

impl Stream {
    /// Discards the queue, and tells the client to list again.
    pub(super) fn expire(&mut self) {
        let gone =
            status(StatusCode::GONE, "Expired", "too old resource version: injected by the fault proxy");
        let line = format!("{}\n", json!({"type": "ERROR", "object": gone}));
        self.queue = [WatchEvent::parse(&self.request.resource, line.into())].into();
        (self.end, self.expired) = (Some(Ok(())), true);
    }

    /// Bookmarks and errors have no name, so the last of those stays as well.
    pub(super) fn keep_latest_events(&mut self) {
        let mut seen = HashSet::new();
        let newest_first = std::mem::take(&mut self.queue).into_iter().rev();
        for event in newest_first.filter(|event| seen.insert((event.namespace.clone(), event.name.clone()))) {
            self.queue.push_front(event);
        }
    }
}

struct HoldRule {
    scope: Scope,
    lists: bool,
}

#[derive(Default)]
pub(super) struct State {
    next_id: u64,
    open: BTreeMap<u64, Stream>,
    holds: BTreeMap<u64, HoldRule>,
    /// Answers for the next lists, each tied to the hold of the rewind that left it.
    stale_lists: Vec<(u64, View, Bytes)>,
}

impl State {
    pub(super) fn streams<'a>(&'a self, scope: &'a Scope) -> impl Iterator<Item = &'a Stream> {
        self.open.values().filter(|stream| !stream.expired && scope.covers(&stream.request))
    }

    pub(super) fn streams_mut<'a>(&'a mut self, scope: &'a Scope) -> impl Iterator<Item = &'a mut Stream> {
        self.open.values_mut().filter(|stream| !stream.expired && scope.covers(&stream.request))
    }

    pub(super) fn add_hold(&mut self, scope: Scope, lists: bool) -> u64 {
        let id = self.new_id();
        self.holds.insert(id, HoldRule { scope, lists });
        id
    }

    pub(super) fn remove_hold(&mut self, id: u64) {
        self.holds.remove(&id);
        self.stale_lists.retain(|(hold, ..)| *hold != id);
    }

    pub(super) fn add_stale_list(&mut self, hold: u64, view: View, list: Bytes) {
        self.stale_lists.push((hold, view, list));
    }

    fn new_id(&mut self) -> u64 {
        self.next_id += 1;
        self.next_id
    }

    fn can_advance(&self, id: u64) -> bool {
        let stream = &self.open[&id];
        let held = !stream.expired && self.holds.values().any(|hold| hold.scope.covers(&stream.request));
        !held && (!stream.queue.is_empty() || stream.end.is_some())
    }
}

#[derive(Clone, Default)]
pub(super) struct Streams(pub(super) watch::Sender<State>);

impl Streams {
    pub(super) async fn lists_released(&self, list: &Request) {
        let held = |state: &State| state.holds.values().any(|hold| hold.lists && hold.scope.covers(list));
        until(&self.0, |state| (!held(state)).then_some(())).await;
    }

    pub(super) fn take_stale_list(&self, list: &Request, view: &View) -> Option<Bytes> {
        if list.parameter("continue").is_some() {
            return None;
        }
        update(&self.0, |state| {
            let index = state.stale_lists.iter().position(|(_, stale, _)| stale == view)?;
            Some(state.stale_lists.remove(index).2)
        })
    }

    /// Starts to queue the events of `body`.
    pub(super) fn relay(&self, request: &Request, view: View, body: Body) -> Relay {
        let stream =
            Stream { request: request.clone(), view, queue: VecDeque::new(), end: None, expired: false };
        let id = update(&self.0, |state| {
            let id = state.new_id();
            state.open.insert(id, stream);
            id
        });
        let reader = tokio::spawn(self.clone().fill(id, request.resource.clone(), body)).abort_handle();
        Relay { streams: self.clone(), id, reader }
    }

    async fn fill(self, id: u64, resource: String, mut body: Body) {
        let mut buffer = BytesMut::new();
        let end = loop {
            match body.frame().await {
                Some(Ok(frame)) => buffer.extend_from_slice(&frame.into_data().unwrap_or_default()),
                Some(Err(_)) => break Err(Disconnect),
                None => break Ok(()),
            }
            while let Some(newline) = buffer.iter().position(|byte| *byte == b'\n') {
                let event = WatchEvent::parse(&resource, buffer.split_to(newline + 1).freeze());
                self.unless_ended(id, |stream| stream.queue.push_back(event));
            }
        };
        self.unless_ended(id, |stream| stream.end = Some(end));
    }

    fn unless_ended(&self, id: u64, change: impl FnOnce(&mut Stream)) {
        update(&self.0, |state| state.open.get_mut(&id).filter(|stream| stream.end.is_none()).map(change));
    }
}

/// The client's end of a queue. Dropping it closes the watch upstream.
pub(super) struct Relay {
    streams: Streams,
    id: u64,
    reader: AbortHandle,
}

impl Relay {
    pub(super) async fn next(&self) -> Option<Result<Bytes, Disconnect>> {
        until(&self.streams.0, |state| state.can_advance(self.id).then_some(())).await;
        update(&self.streams.0, |state| {
            let stream = state.open.get_mut(&self.id)?;
            match stream.queue.pop_front() {
                Some(event) => Some(Ok(event.line)),
                None => stream.end?.err().map(Err),
            }
        })
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.reader.abort();
        update(&self.streams.0, |state| state.open.remove(&self.id));
    }
}
