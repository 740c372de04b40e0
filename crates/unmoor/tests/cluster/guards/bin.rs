//! One test's namespace and class. Its volumes are folders, which Kubernetes itself erases on `Delete`.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use tempfile::TempDir;

pub use crate::cluster::*;

pub struct Bin {
    person: Person,
    /// Of the namespace and the class.
    pub name: String,
    pub class: Value,
    pub cluster: Arc<Cluster>,
    folder: TempDir,
}

pub struct Disk {
    pub claim: Value,
    pub volume: Value,
    pub data: PathBuf,
}

impl Bin {
    pub async fn new(delete_after: Option<&str>) -> Bin {
        Bin::on(Cluster::shared().await, delete_after, "Delete").await
    }

    pub async fn on(cluster: Arc<Cluster>, delete_after: Option<&str>, reclaim_policy: &str) -> Bin {
        static BINS: AtomicU32 = AtomicU32::new(0);
        let (person, name) = (cluster.person(), format!("bin{}", BINS.fetch_add(1, Ordering::Relaxed)));
        person.create(with(namespace(&name), json!({"metadata": {"labels": {"team": "shop"}}}))).await;
        let fields = json!({"provisioner": "example.com/disks", "reclaimPolicy": reclaim_policy});
        let class = person.create(with(object("storage.k8s.io/v1", "StorageClass", "", &name), fields)).await;
        person.patch(&class, annotating("delete-after", delete_after)).await;
        // Kubernetes erases a hostPath only under /tmp.
        Bin { person, name, class, cluster, folder: tempfile::tempdir_in("/tmp").unwrap() }
    }

    /// A bound claim. `volume` tells its volumes apart.
    pub async fn disk(&self, claim: &str, volume: &str, reclaim_policy: &str) -> Disk {
        self.disk_in(volume, claim, volume, reclaim_policy, json!({})).await
    }

    /// The same in a chosen folder, with `fields` added to the claim.
    pub async fn disk_in(
        &self,
        folder: &str,
        claim: &str,
        volume: &str,
        reclaim_policy: &str,
        fields: Value,
    ) -> Disk {
        let data = self.folder.path().join(folder).join("data");
        std::fs::create_dir_all(data.parent().unwrap()).and_then(|()| std::fs::write(&data, volume)).unwrap();
        let volume = format!("{}-{volume}", self.name);
        let metadata = json!({"labels": {"app": "db"}, "annotations": {"meta.helm.sh/release-name": "shop"}});
        let more = json!({"metadata": metadata, "spec": {"volumeName": volume}});
        let claim = with(with(class_claim(&self.name, claim, &self.name, "1Gi"), more), fields);
        let spec = json!({
            "capacity": {"storage": "2Gi"},
            "accessModes": ["ReadWriteOnce", "ReadOnlyMany"],
            "storageClassName": self.name,
            "persistentVolumeReclaimPolicy": reclaim_policy,
            "hostPath": {"path": data.parent()},
        });
        let volume =
            self.create(with(object("v1", "PersistentVolume", "", &volume), json!({"spec": spec}))).await;
        let volume = self.phase(&volume, "Available").await;
        let claim = self.phase(&self.create(claim).await, "Bound").await;
        Disk { claim, volume, data }
    }

    pub async fn covered(&self, claim: &str, volume: &str) -> Disk {
        let disk = self.disk(claim, volume, "Delete").await;
        self.cover(&disk.claim, true).await;
        disk
    }

    /// One that says that a provisioner made it. That never comes, so once purged it stays to be looked at.
    pub async fn provisioned(&self, claim: &str, reclaim_policy: &str) -> Disk {
        let disk = self.disk(claim, claim, reclaim_policy).await;
        self.patch(
            &disk.volume,
            annotated(json!({}), "pv.kubernetes.io/provisioned-by", "example.com/disks"),
        )
        .await;
        disk
    }

    /// The claim that has the name of this one now.
    pub async fn successor(&self, disk: &Disk) -> Value {
        self.now(&claim(&self.name, name(&disk.claim), json!({}))).await
    }

    /// Starts the StatefulSet `db` on claims that exist, and returns its pods.
    pub async fn database(&self, replicas: u32) -> Vec<Value> {
        self.create(database(&self.name, &self.name, replicas, "1Gi", idle_pods())).await;
        let pods = (0..replicas)
            .map(|n| async move { self.until(&pod(&self.name, &format!("db-{n}"), &[]), |_| true).await });
        futures::future::join_all(pods).await
    }

    /// Waits until the claim of this name has the volume as if nothing had happened.
    pub async fn assert_back(&self, disk: &Disk) {
        let back = self.successor(disk).await;
        assert_eq!(
            (&back["spec"]["volumeName"], &back["status"]["phase"]),
            (&json!(name(&disk.volume)), &json!("Bound"))
        );
        assert_eq!(reclaim_policy(&self.unmarked(&disk.volume, "trash").await), reclaim_policy(&disk.volume));
        assert!(disk.data.exists());
    }

    /// Deletes the claim, and waits until the volume's clock has started.
    pub async fn throw_away(&self, disk: &Disk) {
        self.remove(&disk.claim).await;
        self.until(&disk.volume, |found| {
            annotation(found, "trash").is_some_and(|mark| mark.contains("deletedAt"))
        })
        .await;
    }

    pub async fn set_delete_after(&self, value: Option<&str>) {
        self.patch(&self.class, annotating("delete-after", value)).await;
    }

    /// Returns once a volume has gone through the trash, by when the operator has planned the earlier ones.
    pub async fn witness(&self) {
        let other = Bin::on(self.cluster.clone(), Some("50ms"), "Delete").await;
        let disk = other.covered("witness", "witness").await;
        other.remove(&disk.claim).await;
        other.gone(&disk.volume).await;
    }

    pub async fn assert_retained(&self, disk: &Disk) {
        assert_eq!(reclaim_policy(&self.now(&disk.volume).await), "Retain");
        assert!(disk.data.exists());
    }

    pub async fn assert_erased(&self, disk: &Disk) {
        self.gone(&disk.volume).await;
        assert!(!disk.data.exists());
    }

    /// Asserts that the data is there, and that the trash says why it never expires.
    pub async fn assert_stays(&self, disk: &Disk, cause: &str) {
        self.until(&disk.volume, |found| {
            annotation(found, "waiting-for").is_some_and(|said| said.contains(cause))
        })
        .await;
        self.assert_retained(disk).await;
    }

    pub async fn unmoor(&self, line: &str) -> std::process::Output {
        self.cluster.unmoor(&format!("{line} -n {}", self.name)).await
    }

    /// Each line of `unmoor trash` as `claim state`.
    pub async fn listed(&self) -> Vec<String> {
        let listing: Value = serde_json::from_str(&succeeds(self.unmoor("trash -o json").await)).unwrap();
        let brief = |entry: &Value| {
            format!("{} {}", entry["claim"].as_str().unwrap(), entry["state"].as_str().unwrap())
        };
        listing["volumes"].as_array().unwrap().iter().map(brief).collect()
    }
}

impl std::ops::Deref for Bin {
    type Target = Person;

    fn deref(&self) -> &Person {
        &self.person
    }
}

pub fn setting_policy(reclaim_policy: &str) -> Value {
    json!({"spec": {"persistentVolumeReclaimPolicy": reclaim_policy}})
}

pub fn reclaim_policy(volume: &Value) -> &Value {
    &volume["spec"]["persistentVolumeReclaimPolicy"]
}

/// A cluster whose operator a test may kill.
pub async fn own_cluster() -> Arc<Cluster> {
    Cluster::start(Options { crds: stand_ins(), eager_binder: true, ..Options::default() }).await
}
