//! One test's namespace, on a cluster that has unmoor, every ready policy and a stand-in for every catalogued kind.

use std::sync::Arc;

use tokio::sync::OnceCell;

use super::examples;
pub use crate::guards::bin::*;

pub struct Lab(Bin);

async fn with_every_operator() -> Arc<Cluster> {
    let cluster =
        Cluster::start(Options { crds: examples::definitions(), eager_binder: true, ..Options::default() })
            .await;
    let listed: Value = serde_json::from_str(&succeeds(cluster.unmoor("policies -o json").await)).unwrap();
    let installed = listed["policies"].as_array().unwrap().iter().filter(|row| row["installed"] == true);
    let names = Vec::from_iter(installed.map(|row| row["name"].as_str().unwrap()));
    let policies = succeeds(cluster.unmoor(&format!("policies show {}", names.join(" "))).await);
    cluster.sandbox.apply(&without_delay(&policies)).await.unwrap();
    for policy in cluster.sandbox.admin().list(&policy(""), "").await.unwrap() {
        cluster.sandbox.admin().until_policy_ready(name(&policy)).await.unwrap();
    }
    cluster
}

impl Lab {
    /// `trash` is that of its class.
    pub async fn new(trash: Option<&str>) -> Lab {
        static SHARED: OnceCell<Arc<Cluster>> = OnceCell::const_new();
        Lab::on(SHARED.get_or_init(with_every_operator).await.clone(), trash).await
    }

    pub async fn on(cluster: Arc<Cluster>, trash: Option<&str>) -> Lab {
        Lab(Bin::on(cluster, trash, "Delete").await)
    }

    /// An owner called `db` with these fields, and a bound claim of 2 GiB for each group of its entry.
    pub async fn database(&self, kind: &str, fields: Value) -> (Value, Vec<Value>) {
        let kind = examples::owner_kind(kind);
        let owner = self.create(with(examples::owner(&kind, &self.name, "db"), fields)).await;
        let mut claims = Vec::new();
        for claim in examples::claims(&kind, &owner) {
            claims.push(self.bound(&claim, "Delete").await);
        }
        (owner, claims)
    }

    /// With the metadata of `like`.
    pub async fn bound(&self, like: &Value, reclaim_policy: &str) -> Value {
        let metadata = with(json!({"labels": {"app": null}}), like["metadata"].clone());
        let Disk { claim, volume, .. } = self
            .disk_in(name(like), name(like), name(like), reclaim_policy, json!({"metadata": metadata}))
            .await;
        self.patch(&volume, annotated(json!({}), "pv.kubernetes.io/provisioned-by", "example.com/disks"))
            .await;
        self.patch(&claim, json!({"metadata": {"labels": metadata["labels"]}})).await
    }

    pub async fn says(&self, line: &str) -> String {
        succeeds(self.unmoor(line).await)
    }

    pub async fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.says(&format!("{line} -o json")).await).unwrap()
    }

    pub async fn assert_there<'a>(&self, objects: impl IntoIterator<Item = &'a Value>) {
        for object in objects {
            assert_eq!(
                self.now(object).await["metadata"]["deletionTimestamp"],
                Value::Null,
                "{}",
                name(object)
            );
        }
    }
}

impl std::ops::Deref for Lab {
    type Target = Bin;

    fn deref(&self) -> &Bin {
        &self.0
    }
}

/// As `KIND.GROUP/NAME`.
pub fn spelt(object: &Value) -> String {
    let group = object["apiVersion"].as_str().unwrap().split('/').next().unwrap();
    format!("{}.{group}/{}", object["kind"].as_str().unwrap().to_lowercase(), name(object))
}

/// The names of the claims in one list of an answer, sorted.
pub fn claims_in(answer: &Value, list: &str) -> Vec<String> {
    let objects = answer[list].as_array().unwrap().iter().map(|entry| &entry["object"]);
    sorted(objects.filter(|it| it["kind"] == "PersistentVolumeClaim").map(|it| it["name"].as_str().unwrap()))
}

pub fn sorted<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let mut names = Vec::from_iter(names.into_iter().map(String::from));
    names.sort();
    names
}
