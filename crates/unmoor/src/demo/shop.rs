//! What `--keep` leaves for docs/walkthrough.md: a namespace with data, and a stand-in for a CSI driver.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};
use tokio::task::JoinSet;
use unmoor_sandbox::Admin;
use unmoor_sandbox::objects::{
    class_claim, database, definition, idle_pods, namespace, object, owned_by, volume, with,
};

const NAMESPACE: &str = "shop";
const CLASS: &str = "fast";
const DRIVER: &str = "disks.example.com";
const POLL: Duration = Duration::from_millis(200);

/// The kind of an operator that the catalogue knows to hand its claims to the garbage collector.
pub fn stand_in() -> Value {
    definition("postgresql.cnpg.io/v1", "Cluster", "clusters", "Namespaced")
}

/// Each volume is a folder in `disks`. The driver runs until the answer is dropped.
pub async fn open(admin: &Admin, disks: &Path) -> Result<JoinSet<()>> {
    let mut running = JoinSet::new();
    running.spawn(Driver { admin: admin.clone(), disks: disks.to_owned(), made: 0 }.run());
    let class = object("storage.k8s.io/v1", "StorageClass", "", CLASS);
    admin.create(&with(class, json!({"provisioner": DRIVER}))).await?;
    admin.create(&namespace(NAMESPACE)).await?;

    // One claim at a time, so that the volumes have the names that the walkthrough shows.
    let fill = async |name: &str, file: &str, content: &str| {
        let claim = object("v1", "PersistentVolumeClaim", NAMESPACE, name);
        let claim = admin.until(&claim, "the claim to be bound", |found| found["status"]["phase"] == "Bound");
        let folder = disks.join(text(&claim.await?["spec"]["volumeName"]));
        anyhow::Ok(fs::write(folder.join(file), content)?)
    };
    let orders = admin.create(&object("postgresql.cnpg.io/v1", "Cluster", NAMESPACE, "orders")).await?;
    let labels = json!({"metadata": {"labels": {"cnpg.io/cluster": "orders"}}});
    let claim = with(class_claim(NAMESPACE, "orders-1", CLASS, "100Gi"), labels);
    admin.create(&owned_by(claim, &orders)).await?;
    fill("orders-1", "orders.txt", "3 pairs of boots\n").await?;

    admin.create(&class_claim(NAMESPACE, "uploads", CLASS, "20Gi")).await?;
    fill("uploads", "invoice.txt", "Invoice 1042: paid\n").await?;

    let cache = database(NAMESPACE, CLASS, 1, "5Gi", idle_pods());
    admin.create(&with(cache, json!({"metadata": {"name": "cache"}}))).await?;
    fill("data-cache-0", "pages.txt", "the front page\n").await?;
    admin.until(&object("v1", "Pod", NAMESPACE, "cache-0"), "the pod to be made", |_| true).await?;
    Ok(running)
}

struct Driver {
    admin: Admin,
    disks: PathBuf,
    made: usize,
}

impl Driver {
    async fn run(mut self) {
        loop {
            // Whatever fails is tried again in the next round.
            let _ = self.provision().await;
            let _ = self.erase().await;
            tokio::time::sleep(POLL).await;
        }
    }

    async fn provision(&mut self) -> Result<()> {
        let mut claims = self.admin.list(&object("v1", "PersistentVolumeClaim", "", ""), "").await?;
        // Kubernetes names the driver on a claim once no volume that exists fits it.
        claims.retain(|claim| {
            claim["metadata"]["annotations"]["volume.kubernetes.io/storage-provisioner"] == DRIVER
                && claim["spec"]["volumeName"].is_null()
        });
        for claim in claims {
            let is_reserved = |volume: &Value| volume["spec"]["claimRef"]["uid"] == claim["metadata"]["uid"];
            if self.volumes().await?.iter().any(is_reserved) {
                continue;
            }
            self.made += 1;
            let (name, asked) = (format!("disk-{}", self.made), &claim["spec"]);
            fs::create_dir_all(self.disks.join(&name))?;
            let details = json!({
                "metadata": {"annotations": {"pv.kubernetes.io/provisioned-by": DRIVER}},
                "spec": {
                    "storageClassName": asked["storageClassName"],
                    "accessModes": asked["accessModes"],
                    "capacity": asked["resources"]["requests"],
                },
            });
            self.admin.create(&with(volume(&name, DRIVER, "Delete", &claim), details)).await?;
        }
        Ok(())
    }

    async fn erase(&self) -> Result<()> {
        for volume in self.volumes().await? {
            if volume["status"]["phase"] == "Released"
                && volume["spec"]["persistentVolumeReclaimPolicy"] == "Delete"
            {
                // The folder has gone already if an earlier round failed after this.
                let _ = fs::remove_dir_all(self.disks.join(text(&volume["metadata"]["name"])));
                self.admin.delete(&volume).await?;
            }
        }
        Ok(())
    }

    async fn volumes(&self) -> Result<Vec<Value>> {
        let mut volumes = self.admin.list(&object("v1", "PersistentVolume", "", ""), "").await?;
        volumes.retain(|volume| volume["spec"]["csi"]["driver"] == DRIVER);
        Ok(volumes)
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
