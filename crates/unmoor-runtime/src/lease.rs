//! A Lease, for electing an operator and for showing that an agent is there. Safety rests on neither.

use std::time::{Duration, Instant};

use http::Method;
use jiff::Timestamp;
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use unmoor_api::MicroTime;
use unmoor_api::names::WAITING_ANNOTATION;

use crate::{Api, Error, Lane};

const RENEWALS_PER_DURATION: u32 = 3;
const RETRY: Duration = Duration::from_secs(2);
/// A 429 pauses all other requests for a second or more, and in that quiet a renewal gets through.
const WITHIN_PAUSE: Duration = Duration::from_millis(500);

pub struct Lease {
    api: Api,
    collection: String,
    name: String,
    identity: String,
    duration: Duration,
    /// Our pod, so that the Lease goes with its last holder. By then that has no right to delete it.
    owners: Value,
    /// The version last seen, and since when. Timing it here makes other machines' clocks irrelevant.
    seen: (Value, Instant),
    /// What its holder lacks.
    trouble: Option<String>,
}

impl Lease {
    pub fn new(api: Api, namespace: &str, name: &str, identity: String, duration: Duration) -> Lease {
        Lease {
            api,
            collection: format!("/apis/coordination.k8s.io/v1/namespaces/{namespace}/leases"),
            name: name.to_owned(),
            identity,
            duration,
            owners: own_pod(namespace).into_iter().collect(),
            seen: (Value::Null, Instant::now()),
            trouble: None,
        }
    }

    /// Returns once no other operator holds the Lease.
    pub async fn acquire(&mut self) {
        loop {
            match self.claim().await {
                Ok(true) => return,
                Ok(false) => sleep(RETRY).await,
                Err(error) if error.code() == Some(429) => sleep(WITHIN_PAUSE).await,
                Err(error) => return tracing::warn!(%error, "working without the Lease"),
            }
        }
    }

    /// Renews the Lease, and returns once another operator has it. `trouble` is shown on it, since an operator
    /// that lacks its rights can write nowhere else.
    pub async fn keep(&mut self, trouble: &mut watch::Receiver<Option<String>>) {
        let mut pause = self.duration / RENEWALS_PER_DURATION;
        loop {
            let is_news = async { trouble.wait_for(|now| *now != self.trouble).await.map(drop) };
            tokio::select! {
                () = sleep(pause) => {}
                Ok(()) = is_news => {}
            }
            self.trouble = trouble.borrow().clone();
            match self.claim().await {
                Ok(false) => return,
                claimed => pause = self.pause_after(&claimed),
            }
        }
    }

    fn pause_after(&self, claimed: &Result<bool, Error>) -> Duration {
        match claimed {
            Ok(true) => self.duration / RENEWALS_PER_DURATION,
            Err(error) if error.code() == Some(429) => WITHIN_PAUSE,
            _ => RETRY,
        }
    }

    /// Holds the Lease for as long as it is polled, whatever gets in the way. `tell` learns of each change in that.
    pub async fn maintain(&mut self, tell: impl Fn(Option<String>)) -> std::convert::Infallible {
        let mut last_error = None;
        loop {
            let claimed = self.claim().await;
            let error = claimed.as_ref().err().map(Error::to_string);
            if error != last_error {
                error.as_ref().inspect(|error| tracing::warn!(error, "cannot renew the Lease"));
                tell(error.clone());
            }
            last_error = error;
            sleep(self.pause_after(&claimed)).await;
        }
    }

    /// Lets another operator take over without waiting.
    pub async fn release(&mut self) {
        let release = async {
            let mut lease: Value = self.api.get(&self.path(), Lane::Urgent).await.ok()?;
            (lease["spec"]["holderIdentity"] == self.identity)
                .then(|| lease["spec"]["holderIdentity"] = json!(""))?;
            self.api.submit(Method::PUT, &self.path(), &lease, Lane::Urgent).await.ok()
        };
        let _ = timeout(RETRY, release).await;
    }

    fn path(&self) -> String {
        format!("{}/{}", self.collection, self.name)
    }

    async fn claim(&mut self) -> Result<bool, Error> {
        let (method, path, mut lease) = match self.api.get::<Value>(&self.path(), Lane::Urgent).await {
            Ok(lease) => (Method::PUT, self.path(), lease),
            Err(error) if error.code() == Some(404) => {
                (Method::POST, self.collection.clone(), json!({"metadata": {"name": self.name}}))
            }
            Err(error) => return Err(error),
        };
        if lease["metadata"]["resourceVersion"] != self.seen.0 {
            self.seen = (lease["metadata"]["resourceVersion"].clone(), Instant::now());
        }
        let holder = lease["spec"]["holderIdentity"].as_str().unwrap_or_default();
        if !holder.is_empty() && holder != self.identity && self.seen.1.elapsed() < self.duration {
            return Ok(false);
        }
        lease["metadata"]["ownerReferences"] = self.owners.clone();
        match (&self.trouble, &mut lease["metadata"]["annotations"]) {
            (Some(trouble), annotations) => annotations[WAITING_ANNOTATION] = json!(trouble),
            (None, annotations) => {
                drop(annotations.as_object_mut().map(|all| all.remove(WAITING_ANNOTATION)))
            }
        }
        lease["spec"] = json!({
            "holderIdentity": self.identity,
            "leaseDurationSeconds": self.duration.as_secs(),
            "renewTime": MicroTime(Timestamp::now()),
        });
        match self.api.submit(method, &path, &lease, Lane::Urgent).await {
            Err(error) if error.code() == Some(409) => Ok(false),
            answer => answer.map(|_| true),
        }
    }
}

/// A reference to the pod that this runs in, if the environment names one in this namespace.
fn own_pod(namespace: &str) -> Option<Value> {
    let [home, name, uid] = ["POD_NAMESPACE", "POD_NAME", "POD_UID"].map(|name| std::env::var(name).ok());
    let reference = json!({"apiVersion": "v1", "kind": "Pod", "name": name?, "uid": uid?});
    (home? == namespace).then_some(reference)
}
