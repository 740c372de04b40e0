//! The scenario of shared file systems. Kubernetes makes the workers, and no kubelet runs them.

use anyhow::Result;
use serde_json::{Value, json};
use unmoor_sandbox::objects::{self, data_mover, lustre_claim, object, pod};

use crate::rig::{HOME, Rig};
use crate::text;
use crate::user::User;

pub async fn file_system(user: &mut User) -> Result<()> {
    let spec = json!({"lustre": {"name": "kauai", "mgsNids": "10.1.0.1@tcp"}, "namespaces": {HOME: {"modes": ["ReadWriteMany"]}}});
    user.create(object("v1", "Node", "", "worker-node")).await?;
    let mover = user.create(data_mover("none")).await?;
    let shared = user.create(objects::file_system("kauai", spec)).await?;
    let claim = lustre_claim("kauai", HOME);
    user.until_phase(&claim, "Bound").await?;
    let mut worker = Value::Null;
    let has_worker = async |rig: &Rig, _| {
        let workers = rig.admin.list(&pod("unmoor-system", "", &[]), "").await?;
        worker = workers
            .into_iter()
            .find(|pod| pod["spec"]["volumes"].to_string().contains("kauai"))
            .unwrap_or_default();
        Ok(!worker.is_null())
    };
    user.until("a worker to mount it", has_worker).await?;

    user.patch(&worker, json!({"metadata": {"finalizers": ["example.com/unmounting"]}})).await?;
    let job = user.create(pod(HOME, "job", &[text(&claim["metadata"]["name"])])).await?;
    user.delete(&shared).await?;
    user.until_named(&shared, &job).await?;
    user.until_named(&shared, &worker).await?;

    user.patch(&worker, json!({"metadata": {"finalizers": null}})).await?;
    user.until_gone(&worker).await?;

    user.delete(&job).await?;
    user.until_gone(&shared).await?;

    user.delete(&mover).await?;
    user.until("the workers to go", async |rig, _| {
        Ok(rig.admin.list(&job, "").await?.is_empty() && rig.admin.list(&worker, "").await?.is_empty())
    })
    .await
}
