//! Keeps one kind's table current: discover, list, watch, and list again after a gap.

use std::sync::Arc;
use std::time::{Duration, Instant};

use http_body_util::BodyExt;
use kube::client::Body;
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::time::sleep;
use unmoor_core::{Erasure, Fields, Kind, Lookup, Object, Table, Unseen};

use super::Index;
use super::cache::{Changes, Content};
use super::pulse::{self, Dead, Pulse};
use crate::error::parse;
use crate::resource::{Filter, Resource};
use crate::{Backoff, Error, Lane, erasures};

/// A watch that lasted this long was no failure.
const HEALTHY: Duration = Duration::from_secs(2);
const THROTTLED_ATTEMPTS: usize = 5;

impl Index {
    pub(super) async fn keep_watching(self: Arc<Index>, kind: Kind, fields: Fields, serial: u64) {
        let mut watch = WatchLoop { index: self.clone(), kind, fields, serial, pulse: Pulse::default() };
        let mut backoff = Backoff::default();
        loop {
            let worth_retrying = self.worth_retrying.notified();
            let started = Instant::now();
            match watch.list_and_follow().await {
                Ok(()) if started.elapsed() > HEALTHY => backoff = Backoff::default(),
                Ok(()) => {}
                Err(cause) => {
                    watch.pulse.failing_since.get_or_insert(started);
                    // A refusal ends a silence, and a failure prolongs it.
                    let goes_on = watch.pulse.deaths > 0 && matches!(cause, Unseen::Failed(_));
                    watch.note_deaths(if goes_on { watch.pulse.deaths.saturating_add(1) } else { 0 });
                    watch.fail(cause);
                }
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
    pulse: Pulse,
}

#[derive(Deserialize)]
struct Event<'a> {
    r#type: &'a str,
    #[serde(borrow)]
    object: &'a RawValue,
}

impl WatchLoop {
    /// Returns when a new list is needed.
    async fn list_and_follow(&mut self) -> Lookup<()> {
        let api = &self.index.discovery.api().clone();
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
        let (mut seconds, mut epoch) = (self.pulse.seconds(), api.epoch());
        let first = resource.watch(api, &filter, &version, seconds, &self.fields, Lane::Normal).await;
        let mut next = Ok(first.map_err(|e| resource.unseen("watch", &e))?);
        self.pulse.failing_since = None;
        self.publish(Content { table, fields: self.fields.clone(), version: version.clone(), listed_at });

        let mut backoff = Backoff::default();
        loop {
            let opened = Instant::now();
            let end = opened + Duration::from_secs(seconds);
            let followed = match next {
                Ok(stream) => self.follow(&resource, stream, end, &mut version).await,
                Err(dead) => Err(dead),
            };
            match followed {
                Ok(Ok(())) if opened.elapsed() >= HEALTHY => backoff = Backoff::default(),
                Ok(Ok(())) => sleep(backoff.fail()).await,
                Ok(Err(error)) => {
                    tracing::debug!(kind = %self.kind, %error, "listing again");
                    return Ok(());
                }
                Err(Dead) => {
                    api.distrust(epoch);
                    api.meters().watch_died();
                    self.note_deaths(self.pulse.deaths.saturating_add(1));
                }
            }
            (seconds, epoch) = (self.pulse.seconds(), api.epoch());
            let Some(renewed) = self.renew(&resource, &filter, &version, seconds).await.transpose() else {
                return Ok(());
            };
            next = renewed;
        }
    }

    /// The next watch from `version`. `None` if there can be none without a new list.
    async fn renew(
        &self,
        resource: &Resource,
        filter: &Filter<'_>,
        version: &str,
        seconds: u64,
    ) -> Result<Option<Body>, Dead> {
        let api = self.index.discovery.api();
        // A watch from a version that is yet to come skips all before it, and a barrier would vouch for that gap.
        // After a silence, or the 429 of a server that is starting, the store may be one that was restored.
        let mut must_check = self.index.has_barrier(&self.kind) || self.pulse.deaths > 0;
        let mut backoff = Backoff::default();
        for _ in 0..THROTTLED_ATTEMPTS {
            let open = async {
                if must_check && !resource.has_reached(api, filter.namespace, version).await? {
                    return Ok(None);
                }
                resource.watch(api, filter, version, seconds, &self.fields, Lane::Urgent).await.map(Some)
            };
            api.limiter().unpaused().await;
            match pulse::opening(open).await? {
                // A whole list would only add to the load.
                Err(Error::Status { code: 429, .. }) => sleep(backoff.fail()).await,
                answer => return Ok(answer.ok().flatten()),
            }
            must_check = true;
        }
        Ok(None)
    }

    /// Applies events until the stream ends or breaks, which it should at `end`.
    async fn follow(
        &mut self,
        resource: &Resource,
        mut stream: Body,
        end: Instant,
        version: &mut String,
    ) -> Result<Result<(), Error>, Dead> {
        let mut buffer = Vec::new();
        loop {
            let frame = pulse::next(end.into(), stream.frame()).await?;
            if !matches!(frame, Some(Err(_))) {
                self.note_deaths(0);
            }
            let Some(Ok(frame)) = frame else { return Ok(Ok(())) };
            let Ok(data) = frame.into_data() else { continue };
            buffer.extend_from_slice(&data);
            let Some(last) = data.iter().rposition(|byte| *byte == b'\n') else { continue };
            let rest = buffer.split_off(buffer.len() - data.len() + last + 1);
            if let Err(error) = self.apply_lines(resource, &std::mem::replace(&mut buffer, rest), version) {
                return Ok(Err(error));
            }
        }
    }

    fn note_deaths(&mut self, deaths: u32) {
        match (std::mem::replace(&mut self.pulse.deaths, deaths), deaths) {
            (0, 0) => return,
            (_, 0) => tracing::info!(kind = %self.kind, "the watch works again"),
            (0, _) => {
                tracing::warn!(kind = %self.kind, "the watch has fallen silent, and is replaced on a new connection")
            }
            _ => {}
        }
        self.index.update(&self.kind, self.serial, |watch| {
            watch.is_silent = self.pulse.is_lost();
            Changes::default()
        });
    }

    fn apply_lines(&self, resource: &Resource, lines: &[u8], version: &mut String) -> Result<(), Error> {
        for line in lines.split(|byte| *byte == b'\n').filter(|line| !line.is_empty()) {
            let event: Event = parse(line)?;
            if event.r#type == "ERROR" {
                return Err(Error::from_status(410, &parse(event.object.get().as_bytes())?));
            }
            let object = resource.object(event.object.get(), &self.fields)?;
            *version = object.version.to_string();
            self.apply(event.r#type, Arc::new(object));
        }
        Ok(())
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
            (watch.content, watch.is_silent) = (Ok(new), self.pulse.is_lost());
            Changes { versions, departed: Vec::new(), whole_kind: true }
        });
    }

    fn fail(&self, cause: Unseen) {
        self.index.update(&self.kind, self.serial, |watch| {
            // Through an outage the old table stands, since nothing is written on its word alone.
            let usable =
                |content: &Content| matches!(cause, Unseen::Failed(_)) && content.fields.covers(&self.fields);
            let is_stale = watch.content.as_ref().is_ok_and(usable) && self.pulse.keeps_failing();
            if is_stale && !watch.is_silent {
                tracing::warn!("{}", cause.explain(&self.kind));
            }
            watch.is_silent = is_stale || self.pulse.is_lost();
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
