//! Keeps one kind's table current: discover, list, watch, and list again after a gap.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use http_body_util::BodyExt;
use kube::client::Body;
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::time::{sleep, timeout};
use unmoor_core::{Erasure, Fields, Kind, Lookup, Object, Table, Unseen};

use super::Index;
use super::cache::{Changes, Content};
use crate::error::parse;
use crate::resource::{Filter, Resource};
use crate::{Backoff, Error, erasures};

/// A connection that has died in silence is noticed this long after it was opened, at the latest.
const WATCH_SECONDS: std::ops::Range<u64> = 180..300;
const PATIENCE: Duration = Duration::from_secs(10);
/// A watch that lasted this long was no failure.
const HEALTHY: Duration = Duration::from_secs(2);

impl Index {
    pub(super) async fn keep_watching(self: Arc<Index>, kind: Kind, fields: Fields, serial: u64) {
        let watch = WatchLoop { index: self, kind, fields, serial };
        let mut backoff = Backoff::default();
        loop {
            let worth_retrying = watch.index.worth_retrying.notified();
            let started = Instant::now();
            match watch.list_and_follow().await {
                Ok(()) if started.elapsed() > HEALTHY => backoff = Backoff::default(),
                Ok(()) => {}
                Err(cause) => watch.fail(cause),
            }
            tokio::select! {
                () = sleep(backoff.fail()) => {}
                () = worth_retrying => {
                    backoff = Backoff::default();
                    sleep(backoff.fail()).await;
                }
            }
        }
    }
}

struct WatchLoop {
    index: Arc<Index>,
    kind: Kind,
    fields: Fields,
    serial: u64,
}

#[derive(Deserialize)]
struct Event<'a> {
    r#type: &'a str,
    #[serde(borrow)]
    object: &'a RawValue,
}

impl WatchLoop {
    /// Returns when a new list is needed.
    async fn list_and_follow(&self) -> Lookup<()> {
        let api = self.index.discovery.api();
        let info = self.index.discovery.discover(&self.kind).await;
        self.index.update(&self.kind, self.serial, |watch| {
            let passing = matches!(info, Err(Unseen::Failed(_))) && watch.info.is_ok();
            let whole_kind = !passing && std::mem::replace(&mut watch.info, info.clone()) != info;
            Changes { whole_kind, ..Changes::default() }
        });
        let resource = self.index.discovery.resource_as(&self.kind, info?);

        let (mut table, listed_at) = (Table::default(), Instant::now());
        let fill = |page: Vec<Object>| {
            self.index.share(page).into_iter().for_each(|object| drop(table.insert(object)))
        };
        let filter = Filter::of(&self.kind, &self.index.triggers, api.home());
        let mut version =
            resource.list(api, &filter, &self.fields, fill).await.map_err(|e| resource.unseen("list", &e))?;
        // A list that cannot be kept current is not published.
        let mut seconds = fastrand::u64(WATCH_SECONDS);
        let mut stream = resource
            .watch(api, &filter, &version, seconds, &self.fields)
            .await
            .map_err(|e| resource.unseen("watch", &e))?;
        self.publish(Content { table, fields: self.fields.clone(), version: version.clone(), listed_at });

        let mut backoff = Backoff::default();
        loop {
            let opened = Instant::now();
            match timeout(
                Duration::from_secs(seconds) + PATIENCE,
                self.follow(&resource, stream, &mut version),
            )
            .await
            {
                Ok(Err(Error::Transport(_))) | Err(_) => {}
                Ok(Err(error)) => {
                    tracing::debug!(kind = %self.kind, %error, "listing again");
                    return Ok(());
                }
            }
            if opened.elapsed() > HEALTHY {
                backoff = Backoff::default();
            } else {
                sleep(backoff.fail()).await;
            }
            // A watch from a version that is yet to come skips all before it, and a barrier would vouch for that gap.
            if self.index.has_barrier(&self.kind)
                && !resource.has_reached(api, &version).await.unwrap_or(false)
            {
                return Ok(());
            }
            seconds = fastrand::u64(WATCH_SECONDS);
            match resource.watch(api, &filter, &version, seconds, &self.fields).await {
                Ok(next) => stream = next,
                Err(_) => return Ok(()),
            }
        }
    }

    /// Applies events until the stream ends.
    async fn follow(
        &self,
        resource: &Resource,
        mut stream: Body,
        version: &mut String,
    ) -> Result<Infallible, Error> {
        let mut buffer = Vec::new();
        loop {
            let frame = stream.frame().await.ok_or_else(|| Error::Transport("the watch ended".to_owned()))?;
            let Ok(data) = frame.map_err(|error| Error::transport(&error))?.into_data() else { continue };
            buffer.extend_from_slice(&data);
            let Some(last) = data.iter().rposition(|byte| *byte == b'\n') else { continue };
            let rest = buffer.split_off(buffer.len() - data.len() + last + 1);
            for line in std::mem::replace(&mut buffer, rest)
                .split(|byte| *byte == b'\n')
                .filter(|line| !line.is_empty())
            {
                let event: Event = parse(line)?;
                if event.r#type == "ERROR" {
                    return Err(Error::from_status(410, &parse(event.object.get().as_bytes())?));
                }
                let object = resource.object(event.object.get(), &self.fields)?;
                *version = object.version.to_string();
                self.apply(event.r#type, Arc::new(object));
            }
        }
    }

    fn apply(&self, event: &str, object: Arc<Object>) {
        let (new, mut erased) = (object.clone(), None);
        self.index.update(&self.kind, self.serial, |watch| {
            let Ok(content) = &mut watch.content else { return Changes::default() };
            content.version = object.version.to_string();
            let old = content.table.get(new.namespace(), new.name());
            erased = old.and_then(|old| Erasure::seen_between(old, &new));
            match event {
                "BOOKMARK" => Changes::default(),
                "DELETED" => Changes {
                    versions: content.table.remove(&object).into_iter().collect(),
                    departed: vec![object],
                    whole_kind: false,
                },
                _ => Changes {
                    versions: content.table.insert(object.clone()).into_iter().chain([object]).collect(),
                    ..Changes::default()
                },
            }
        });
        erased.inspect(|erasure| erasures::record(erasure, self.kind.name(), &new.uid));
    }

    /// A new list sends no event for what was deleted in the gap, so the two tables are compared.
    fn publish(&self, new: Content) {
        self.index.update(&self.kind, self.serial, |watch| {
            let only_in = |ours: &Table, theirs: &Table| -> Vec<Arc<Object>> {
                let shared = |object: &&Arc<Object>| {
                    theirs.get(object.namespace(), object.name()).is_some_and(|o| Arc::ptr_eq(o, object))
                };
                ours.iter(None).filter(|object| !shared(object)).cloned().collect()
            };
            let old = std::mem::replace(&mut watch.content, Err(Unseen::NotLoaded));
            if old.as_ref().is_err_and(|cause| *cause != Unseen::NotLoaded) {
                tracing::info!(kind = %self.kind, "can be read now");
            }
            let old = old.map(|old| old.table).unwrap_or_default();
            let versions = [only_in(&old, &new.table), only_in(&new.table, &old)].concat();
            watch.content = Ok(new);
            Changes { versions, departed: Vec::new(), whole_kind: true }
        });
    }

    fn fail(&self, cause: Unseen) {
        self.index.update(&self.kind, self.serial, |watch| {
            // Through an outage the old table stands, since nothing is written on its word alone.
            let usable =
                |content: &Content| matches!(cause, Unseen::Failed(_)) && content.fields.covers(&self.fields);
            if watch.content.as_ref().map_or_else(|known| *known == cause, usable) {
                return Changes::default();
            }
            if matches!(cause, Unseen::NotServed { .. }) {
                tracing::debug!("{}", cause.explain(&self.kind));
            } else {
                tracing::warn!("{}", cause.explain(&self.kind));
            }
            watch.content = Err(cause);
            Changes { whole_kind: true, ..Changes::default() }
        });
    }
}
