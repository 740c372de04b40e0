//! Leader election. Safety does not rest on it, so an operator that cannot have a Lease works without.

use std::time::{Duration, Instant};

use axum::http::Method;
use jiff::Timestamp;
use serde_json::{Value, json};
use tokio::time::{sleep, timeout};
use unmoor_api::MicroTime;
use unmoor_api::names::OPERATOR_NAME;
use unmoor_runtime::{Api, Error, Lane};

const DURATION: Duration = Duration::from_secs(15);
const RENEW: Duration = Duration::from_secs(5);
const RETRY: Duration = Duration::from_secs(2);

pub struct Lease {
    api: Api,
    collection: String,
    identity: String,
    /// The version last seen, and since when. Timing it here makes other machines' clocks irrelevant.
    seen: (Value, Instant),
}

impl Lease {
    pub fn new(api: Api, namespace: &str) -> Lease {
        let host = std::env::var("HOSTNAME").unwrap_or_else(|_| "unmoor".to_owned());
        Lease {
            api,
            collection: format!("/apis/coordination.k8s.io/v1/namespaces/{namespace}/leases"),
            identity: format!("{host}-{:08x}", fastrand::u32(..)),
            seen: (Value::Null, Instant::now()),
        }
    }

    /// Returns once no other operator holds the Lease.
    pub async fn acquire(&mut self) {
        loop {
            match self.claim().await {
                Ok(true) => return,
                Ok(false) => sleep(RETRY).await,
                Err(error) => return tracing::warn!(%error, "working without the Lease"),
            }
        }
    }

    /// Renews the Lease, and returns once another operator has it.
    pub async fn keep(&mut self) {
        loop {
            sleep(RENEW).await;
            if let Ok(false) = self.claim().await {
                return;
            }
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
        format!("{}/{OPERATOR_NAME}", self.collection)
    }

    async fn claim(&mut self) -> Result<bool, Error> {
        let (method, path, mut lease) = match self.api.get::<Value>(&self.path(), Lane::Urgent).await {
            Ok(lease) => (Method::PUT, self.path(), lease),
            Err(error) if error.code() == Some(404) => {
                (Method::POST, self.collection.clone(), json!({"metadata": {"name": OPERATOR_NAME}}))
            }
            Err(error) => return Err(error),
        };
        if lease["metadata"]["resourceVersion"] != self.seen.0 {
            self.seen = (lease["metadata"]["resourceVersion"].clone(), Instant::now());
        }
        let holder = lease["spec"]["holderIdentity"].as_str().unwrap_or_default();
        if !holder.is_empty() && holder != self.identity && self.seen.1.elapsed() < DURATION {
            return Ok(false);
        }
        lease["spec"] = json!({
            "holderIdentity": self.identity,
            "leaseDurationSeconds": DURATION.as_secs(),
            "renewTime": MicroTime(Timestamp::now()),
        });
        match self.api.submit(method, &path, &lease, Lane::Urgent).await {
            Err(error) if error.code() == Some(409) => Ok(false),
            answer => answer.map(|_| true),
        }
    }
}
