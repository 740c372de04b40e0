//! Stands in for the scheduler and the kubelet, for a worker that runs outside a pod.

use http::Method;
use serde_json::{Value, json};

use crate::objects::object;
use crate::{Admin, Error};

impl Admin {
    /// Puts the pod of a node's worker there and calls it ready, once it mounts so many file systems.
    pub async fn ready_worker(&self, node: &str, file_systems: usize) -> Result<Option<Value>, Error> {
        let is_it = |pod: &Value| {
            pod["spec"]["affinity"].to_string().contains(&format!("{node:?}"))
                && pod["spec"]["volumes"].to_string().matches("claimName").count() == file_systems
        };
        let Some(pod) = self.running_workers().await?.into_iter().find(is_it) else { return Ok(None) };
        if pod["spec"]["nodeName"].is_null() {
            let binding = json!({"metadata": {"name": pod["metadata"]["name"]}, "target": {"name": node}});
            self.request(Method::POST, &(self.path(&pod).await? + "/binding"), Some(&binding)).await?;
        }
        self.set_status(
            &pod,
            json!({"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}),
        )
        .await
        .map(Some)
    }

    /// Lets those that are terminating go.
    pub async fn running_workers(&self) -> Result<Vec<Value>, Error> {
        let all = self.list(&object("v1", "Pod", "unmoor-system", ""), "unmoor.dev/mover").await?;
        let (ending, running) =
            all.into_iter().partition(|pod| pod["metadata"]["deletionTimestamp"].is_string());
        for pod in &ending as &Vec<Value> {
            // It may have gone by itself.
            let _ =
                self.request(Method::DELETE, &(self.path(pod).await? + "?gracePeriodSeconds=0"), None).await;
        }
        Ok(running)
    }
}
