//! The only code that writes what planners ask for.

use std::time::Instant;

use futures::{StreamExt, stream};
use http::Method as Verb;
use serde::Deserialize;
use serde_json::{Value, json};
use unmoor_core::{Action, Approved, Body, Method, Target, Written, text};

use crate::api::{JSON, MERGE_PATCH};
use crate::error::parse;
use crate::outcome::Outcome;
use crate::{Discovery, Error, Freshness, Lane, erasures};

/// Writes of one subject that are under way at once.
const PARALLEL: usize = 16;

#[derive(Clone)]
pub struct Executor {
    discovery: Discovery,
}

pub struct Executed<'a> {
    pub sent: Vec<Sent<'a>>,
    /// Some action was not sent.
    pub called_off: bool,
    /// Some action was. Reports count for neither.
    pub acted: bool,
}

pub struct Sent<'a> {
    pub action: &'a Action,
    pub outcome: Outcome,
    pub answered: Instant,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Answer {
    metadata: AnswerMetadata,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct AnswerMetadata {
    resource_version: Option<String>,
    deletion_timestamp: Option<String>,
    finalizers: Vec<String>,
}

impl Executor {
    pub fn new(discovery: Discovery) -> Executor {
        Executor { discovery }
    }

    /// Sends each action once, whatever becomes of the others.
    ///
    /// At the last moment each must be covered by `freshness`, unless it is a report, and `proceed` is asked
    /// about it with whether it is one. The others are not sent.
    pub async fn execute<'a>(
        &self,
        approved: &'a Approved,
        freshness: &Freshness,
        proceed: &(dyn Fn(&Action, bool) -> bool + Sync),
    ) -> Executed<'a> {
        let may_act =
            |action: &Action, first: bool| proceed(action, false) && freshness.covers(Instant::now(), first);
        let (deletes, others): (Vec<&Action>, Vec<&Action>) =
            approved.actions().iter().partition(|action| action.is_delete());
        let mut sent = self.send_all(others, &may_act).await;
        let superseded = sent.iter().any(|sent| matches!(sent.outcome, Outcome::Written(_)));
        sent.extend(self.send_all(deletes, &may_act).await);
        let (called_off, acted) = (sent.len() < approved.actions().len(), !sent.is_empty());
        if !superseded {
            sent.extend(
                self.send_all(approved.reports().iter().collect(), &|report, _| proceed(report, true)).await,
            );
        }
        Executed { sent, called_off, acted }
    }

    /// What the API server would say against a create. It stores nothing, and any other write is not tried.
    pub async fn rehearse(&self, action: &Action) -> Result<(), String> {
        let (Target { kind, namespace, .. }, request) = (action.target(), action.request());
        let (Method::Create, Body::Json(body)) = (request.method, &request.body) else { return Ok(()) };
        let resource = self.discovery.resource(kind).await.map_err(|cause| cause.explain(kind))?;
        let path = resource.collection(Some(namespace)) + "?dryRun=All";
        let answer = self.discovery.api().submit(Verb::POST, &path, body, Lane::Normal).await;
        // Admission comes before the check of the name, which a replace is about to free.
        answer
            .map(drop)
            .or_else(|error| if error.code() == Some(409) { Ok(()) } else { Err(error.to_string()) })
    }

    /// `proceed` is told whether a write is among the first few.
    async fn send_all<'a>(
        &self,
        actions: Vec<&'a Action>,
        proceed: &(dyn Fn(&Action, bool) -> bool + Sync),
    ) -> Vec<Sent<'a>> {
        let sending =
            stream::iter(0..actions.len()).map(|index| self.send(actions[index], index < PARALLEL, proceed));
        sending.buffer_unordered(PARALLEL).filter_map(std::future::ready).collect().await
    }

    async fn send<'a>(
        &self,
        action: &'a Action,
        first: bool,
        proceed: &(dyn Fn(&Action, bool) -> bool + Sync),
    ) -> Option<Sent<'a>> {
        let target @ Target { kind, namespace, name, .. } = action.target();
        let called_off = || !proceed(action, first);
        if called_off() {
            return None;
        }
        let api = self.discovery.api();
        let done = |outcome: Outcome| {
            api.meters().sent(action, &outcome);
            Some(Sent { action, outcome, answered: Instant::now() })
        };
        let resource = match self.discovery.resource(kind).await {
            Ok(resource) => resource,
            Err(cause) => return done(Outcome::Failed(cause.explain(kind))),
        };
        let request = action.request();
        let (verb, path, what) = match request.method {
            Method::Create => (Verb::POST, resource.collection(Some(namespace)), "created"),
            Method::Patch if request.status => {
                (Verb::PATCH, resource.path(namespace, name) + "/status", "updated")
            }
            Method::Patch => (Verb::PATCH, resource.path(namespace, name), "updated"),
            Method::Delete => (Verb::DELETE, resource.path(namespace, name), "deleted"),
        };
        let (content_type, body) = match &request.body {
            Body::Json(body) => (JSON, body),
            Body::JsonPatch(body) => ("application/json-patch+json", body),
            Body::MergePatch(body) => (MERGE_PATCH, body),
        };
        let slot = api.limiter().admit(if first { Lane::Normal } else { Lane::Bulk }).await;
        if called_off() {
            return None;
        }
        let answer = api.write(verb, &path, content_type, body).await;
        drop(slot);
        let outcome = match answer {
            Ok(answer) => written(target, parse(&answer).unwrap_or_default(), request.method, body),
            Err(Error::Status { code: 409, .. } | Error::Status { code: 404, names_object: true, .. }) => {
                Outcome::Outdated
            }
            Err(error) => Outcome::Failed(error.to_string()),
        };
        let (kind, uid) = (kind.name(), &target.uid);
        match outcome {
            Outcome::Written(_) => {
                match action.erasure() {
                    Some(erasure) => erasures::record(erasure, kind, uid),
                    None if action.is_delete() => tracing::info!(kind, namespace, name, uid, "deleted"),
                    None => {}
                }
                self.publish(action.events(), "").await
            }
            Outcome::Outdated => tracing::debug!(kind, namespace, name, "changed since it was judged"),
            Outcome::Failed(error) => {
                tracing::warn!(kind, namespace, name, error, "could not be {what}");
                let failure = format!("could not be {what}: {error}");
                self.publish(action.failure_event(), &failure).await;
                return done(Outcome::Failed(failure));
            }
        }
        done(outcome)
    }

    /// A failed Event is no error: a namespace that is being deleted takes none.
    async fn publish(&self, events: impl IntoIterator<Item = &Value>, cause: &str) {
        for event in events {
            let mut event = event.clone();
            event["note"] = [text(&event["note"]), cause].concat().into();
            if let Err(error) = self.discovery.api().publish_event(event).await {
                tracing::debug!(%error, "an Event was not published");
            }
        }
    }
}

fn written(target: &Target, Answer { metadata }: Answer, method: Method, sent: &Value) -> Outcome {
    let unchanged = metadata.resource_version.as_ref() == Some(&target.version);
    // No event would ever follow. Removing the last finalizer is answered in the same way, but deletes.
    let is_removed = metadata.deletion_timestamp.is_some()
        && metadata.finalizers.is_empty()
        && sent["metadata"]["finalizers"] == json!([]);
    if unchanged && method == Method::Patch && !is_removed {
        return Outcome::Failed(
            "the change was undone by a webhook, or by an outdated CustomResourceDefinition".to_owned(),
        );
    }
    Outcome::Written(Written { target: target.clone(), version: metadata.resource_version })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_patch_that_leaves_a_terminating_object_as_it_was_has_failed_unless_it_let_the_object_go() {
        let metadata =
            json!({"metadata": {"resourceVersion": "7", "deletionTimestamp": "2027-01-05T12:00:00Z"}});
        let object =
            unmoor_core::Object::new(&unmoor_core::kinds::POD, metadata.clone(), &Default::default(), None);
        let is_written = |sent: Value, left: &[&str]| {
            let mut answer = metadata.clone();
            answer["metadata"]["finalizers"] = json!(left);
            let answer = parse(answer.to_string().as_bytes()).unwrap();
            matches!(
                written(&Target::of(&object), answer, Method::Patch, &json!({"metadata": sent})),
                Outcome::Written(_)
            )
        };
        assert!(is_written(json!({"finalizers": []}), &[]));
        assert!(!is_written(json!({"finalizers": []}), &["ours"]));
        assert!(!is_written(json!({"finalizers": ["another"]}), &["another", "ours"]));
        assert!(!is_written(json!({"annotations": {"a": "b"}}), &[]));
    }
}
