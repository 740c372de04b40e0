//! Job workflows and persistent storage.

mod commands;
mod jobs;
mod nodes;
mod persistent;
mod results;
mod rules;
mod scratch;

use crate::volumes::site::*;

const SCRATCH: &str = "jobdw type=ext4 capacity=16MiB name=my-scratch";

impl Site {
    /// Once its StorageNode says how much it can hold.
    async fn with_room() -> Option<Site> {
        let site = Site::new().await?;
        site.until(&storage_node(&site.name), |node| node["status"]["sparseSize"].is_string()).await;
        Some(site)
    }

    /// A workflow whose storage is to lie on this site's node.
    fn job(&self, name: &str, directives: &[&str]) -> Value {
        with(workflow(&self.name, name, directives), json!({"spec": {"nodeName": self.home.node}}))
    }

    async fn walked(&self, job: Value, state: &str) -> Value {
        self.admin.walk(&self.create(job).await, state).await.unwrap()
    }

    async fn reach(&self, job: &Value, state: &str) -> Value {
        self.admin.reach(job, state).await.unwrap()
    }

    /// Waits for an Error, which a driver must show too.
    async fn error(&self, job: &Value, says: &str) {
        let status = self.until(job, |found| found["status"]["status"] == "Error").await["status"].take();
        assert_eq!(status["ready"], false);
        assert_says(status["message"].as_str().unwrap(), says);
        assert!(
            status["drivers"].as_array().unwrap().iter().any(|driver| driver["error"] == status["message"])
        );
    }

    async fn assert_node_is_empty(&self) {
        assert_eq!(self.home.traces(), [""; 0]);
        let volumes = self.admin.list(&self.volume("", json!({})), "").await.unwrap();
        assert!(volumes.iter().all(|volume| volume["spec"]["nodeName"] != self.home.node));
    }
}
