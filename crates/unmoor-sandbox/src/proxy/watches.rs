//! Faults in watches.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bytes::Bytes;
use serde_json::Value;

use super::WatchEvent;
use super::server::Server;
use super::state::{until, update};
use super::streams::{Scope, State, Stream, View};
use crate::Error;

const METADATA_LIST: &str = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1";

/// Some of the watches that pass through a proxy.
#[derive(Clone)]
pub struct Watches {
    server: Arc<Server>,
    scope: Scope,
}

/// What some watches would have listed at one moment.
pub struct Snapshot(BTreeMap<View, List>);

struct List {
    body: Bytes,
    resource_version: String,
}

impl Watches {
    pub(super) fn new(server: Arc<Server>, scope: Scope) -> Watches {
        Watches { server, scope }
    }

    /// Waits until the client has at least one of these watches open.
    pub async fn opened(&self) {
        self.until(|state| state.streams(&self.scope).next().map(drop)).await;
    }

    /// Holds back events from now on, also in watches that open later. Gets and lists still pass.
    pub fn hold(&self) -> Hold {
        self.update(|state| self.add_hold(state, false))
    }

    /// Like [`Watches::hold`], and every list of the resource waits too. It is answered afresh on release.
    pub fn hold_with_lists(&self) -> Hold {
        self.update(|state| self.add_hold(state, true))
    }

    /// Waits for [`Watches::opened`], then ends those that are open with 410 Gone.
    pub async fn expire(&self) {
        self.opened().await;
        self.update(|state| state.streams_mut(&self.scope).for_each(Stream::expire));
    }

    /// Waits for [`Watches::opened`], then lists what each open watch looks at.
    pub async fn snapshot(&self) -> Result<Snapshot, Error> {
        let views = self.until(|state| Some(self.views(state)).filter(|views| !views.is_empty())).await;
        let mut lists = BTreeMap::new();
        for view in views {
            let accept = if view.metadata_only { METADATA_LIST } else { "application/json" };
            let body = self.server.upstream.get(&view.list_uri, accept).await;
            let body = body.map_err(Error::api(format!("list {}", view.list_uri)))?;
            let list: Value = serde_json::from_slice(&body).unwrap_or_default();
            let resource_version =
                list["metadata"]["resourceVersion"].as_str().unwrap_or_default().to_owned();
            lists.insert(view, List { body, resource_version });
        }
        Ok(Snapshot(lists))
    }

    /// Takes the client back to a snapshot of these watches, as a stale API server would. They end with
    /// 410 Gone, the next list of each gets the snapshot in one page, and the events since are held.
    /// Returns once the client watches again, which it does after its own back-off.
    ///
    /// A list is recognised by its path, its selectors and whether it asks for metadata only. If the
    /// client makes such a list for another purpose just then, that one gets the snapshot, and this
    /// fails with [`Error::Rewind`].
    pub async fn rewind(&self, snapshot: &Snapshot) -> Result<Hold, Error> {
        let all_open = |state: &State| {
            let open = self.views(state);
            snapshot.0.keys().all(|view| open.contains(view))
        };
        self.until(|state| all_open(state).then_some(())).await;
        let hold = self.update(|state| {
            let hold = self.add_hold(state, false);
            let mut stale = Vec::new();
            for stream in state.streams_mut(&self.scope) {
                if let Some(list) = snapshot.0.get(&stream.view) {
                    stream.expire();
                    stale.push((stream.view.clone(), list.body.clone()));
                }
            }
            stale.into_iter().for_each(|(view, list)| state.add_stale_list(hold.id, view, list));
            hold
        });
        self.until(|state| all_open(state).then(|| self.check_rewound(state, snapshot))).await?;
        Ok(hold)
    }

    fn check_rewound(&self, state: &State, snapshot: &Snapshot) -> Result<(), Error> {
        let missed = state.streams(&self.scope).find(|stream| {
            let resumed_from = stream.request.parameter("resourceVersion");
            snapshot.0.get(&stream.view).is_some_and(|list| resumed_from != Some(&list.resource_version))
        });
        missed.map_or(Ok(()), |stream| Err(Error::Rewind(stream.request.uri.to_string())))
    }

    fn views(&self, state: &State) -> BTreeSet<View> {
        state.streams(&self.scope).map(|stream| stream.view.clone()).collect()
    }

    fn add_hold(&self, state: &mut State, lists: bool) -> Hold {
        Hold { watches: self.clone(), id: state.add_hold(self.scope.clone(), lists) }
    }

    async fn until<T>(&self, found: impl FnMut(&State) -> Option<T>) -> T {
        until(&self.server.streams.0, found).await
    }

    fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        update(&self.server.streams.0, change)
    }
}

/// Keeps events from the client until it is ended or dropped. Where holds overlap, all must end.
#[must_use = "dropping a hold releases it"]
pub struct Hold {
    watches: Watches,
    id: u64,
}

impl Hold {
    /// Waits until an event that matches is being held, and returns it. `matches` must not call the proxy.
    pub async fn caught(&self, matches: impl Fn(&WatchEvent) -> bool) -> WatchEvent {
        let find = |state: &State| {
            let mut held = state.streams(&self.watches.scope).flat_map(|stream| &stream.queue);
            held.find(|event| matches(event)).cloned()
        };
        self.watches.until(find).await
    }

    /// The events that are being held now, watch by watch.
    pub fn held(&self) -> Vec<WatchEvent> {
        let state = self.watches.server.streams.0.borrow();
        state.streams(&self.watches.scope).flat_map(|stream| &stream.queue).cloned().collect()
    }

    /// Delivers every held event, in order.
    pub fn release(self) {}

    /// Delivers only the last held event of each object name.
    pub fn release_latest(self) {
        self.each_stream(Stream::keep_latest_events);
    }

    /// Discards the held events and ends the watches with 410 Gone, so that the client must list again.
    pub fn expire(self) {
        self.each_stream(Stream::expire);
    }

    fn each_stream(&self, change: fn(&mut Stream)) {
        self.watches.update(|state| state.streams_mut(&self.watches.scope).for_each(change));
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        self.watches.update(|state| state.remove_hold(self.id));
    }
}
