//! Answers a live list from the index. A watch is ordered, so once it shows a write that was sent after the
//! question, the index has every object from before the question.

use std::sync::Arc;
use std::time::Duration;

use http::Method;
use serde_json::{Value, json};
use tokio::time::timeout;
use unmoor_api::names::BARRIER_NAME;
use unmoor_core::{Kind, Look, Object, Query, Scope, Snapshot};

use super::cache::Index;
use crate::limit::Lane;

/// For the write and the watch together. The other reads of a check grow older meanwhile.
const PATIENCE: Duration = Duration::from_millis(500);

impl Index {
    pub(crate) fn has_barrier(&self, kind: &Kind) -> bool {
        self.discovery.spec(kind).is_some_and(|spec| spec.barrier.is_some())
            && self.triggers.watch(kind).is_some()
    }

    /// The objects that any of `queries` asks for. `None` if they must be listed.
    pub(crate) async fn behind_barrier(&self, kind: &Kind, queries: &[&Query]) -> Option<Vec<Arc<Object>>> {
        self.read(&Query::new(kind, Scope::Nothing, Look::Cached)).ok()?;
        let mut shown = self.barriers.subscribe();
        let caught_up = async {
            let written = self.write_barrier(kind).await?;
            // That very version, since a restored etcd gives out lower ones than the watch has seen.
            let is_it = |object: Arc<Object>| {
                object.kind == *kind
                    && written["resourceVersion"] == *object.version
                    && written["uid"] == *object.uid
            };
            while !is_it(shown.recv().await.ok()?) {}
            Some(())
        };
        timeout(PATIENCE, caught_up).await.ok()??;
        let mut found =
            queries.iter().map(|query| self.read(query).ok()).collect::<Option<Vec<_>>>()?.concat();
        found.sort_by(|a, b| a.id().cmp(b.id()));
        found.dedup_by(|a, b| a.id() == b.id());
        Some(found)
    }

    /// Returns the barrier's metadata.
    async fn write_barrier(&self, kind: &Kind) -> Option<Value> {
        let (api, resource) = (self.discovery.api(), self.discovery.resource(kind).await.ok()?);
        let spec = self.discovery.spec(kind)?.barrier?(&format!("{:016x}", fastrand::u64(..)));
        let object = json!({"apiVersion": kind.api_version(), "kind": kind.name(), "metadata": {"name": BARRIER_NAME}, "spec": spec});
        let written =
            match api.submit(Method::PATCH, &resource.path("", BARRIER_NAME), &object, Lane::Normal).await {
                Err(error) if error.code() == Some(404) => {
                    api.submit(Method::POST, &resource.collection(None), &object, Lane::Normal).await
                }
                answer => answer,
            };
        Some(written.inspect_err(|error| tracing::debug!(%error, "cannot write the barrier")).ok()?["metadata"].take())
    }
}
