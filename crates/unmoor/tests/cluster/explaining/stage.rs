//! One test's namespace, on a cluster where unmoor is not installed.

use std::process::{Output, Stdio};
use std::sync::Arc;

use tokio::sync::OnceCell;
use unmoor_sandbox::Sandbox;

pub use crate::cluster::*;

pub const SNAPSHOTS: &str = "snapshot.storage.k8s.io/v1";
pub const GROUP_SNAPSHOTS: &str = "groupsnapshot.storage.k8s.io/v1beta2";

pub struct Stage {
    person: Person,
    pub ns: &'static str,
    pub sandbox: Arc<Sandbox>,
}

pub async fn bare_cluster() -> Arc<Sandbox> {
    let mut crds = stand_ins();
    for (version, kind, scope) in [
        (SNAPSHOTS, "VolumeSnapshot", "Namespaced"),
        (SNAPSHOTS, "VolumeSnapshotContent", "Cluster"),
        (GROUP_SNAPSHOTS, "VolumeGroupSnapshot", "Namespaced"),
        ("argoproj.io/v1alpha1", "Application", "Namespaced"),
        ("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "Namespaced"),
        ("helm.toolkit.fluxcd.io/v2", "HelmRelease", "Namespaced"),
    ] {
        let defined = definition(version, kind, &format!("{}s", kind.to_lowercase()), scope);
        crds.push(annotated(defined, "api-approved.kubernetes.io", "unapproved, a stand-in"));
    }
    Arc::new(Sandbox::start(Options { crds, eager_binder: true, ..Options::default() }).await.unwrap())
}

impl Stage {
    pub async fn new(ns: &'static str) -> Stage {
        static SHARED: OnceCell<Arc<Sandbox>> = OnceCell::const_new();
        Stage::on(SHARED.get_or_init(bare_cluster).await.clone(), ns).await
    }

    /// For what would show in other tests' answers.
    pub async fn alone(ns: &'static str) -> Stage {
        Stage::on(bare_cluster().await, ns).await
    }

    pub async fn on(sandbox: Arc<Sandbox>, ns: &'static str) -> Stage {
        let person = Person { admin: sandbox.admin() };
        person.create(namespace(ns)).await;
        person.until(&object("v1", "ServiceAccount", ns, "default"), |_| true).await;
        Stage { person, ns, sandbox }
    }

    pub fn command(&self, line: &str) -> tokio::process::Command {
        let mut unmoor = tokio::process::Command::from(self.sandbox.command(BINARY));
        unmoor.args(line.split_whitespace()).args(["-n", self.ns]).stdin(Stdio::null());
        unmoor
    }

    pub async fn unmoor(&self, line: &str) -> Output {
        self.command(line).output().await.unwrap()
    }

    pub async fn says(&self, line: &str) -> String {
        steady(&succeeds(self.unmoor(line).await))
    }

    pub async fn json(&self, line: &str) -> Value {
        serde_json::from_str(&succeeds(self.unmoor(&format!("{line} -o json")).await)).unwrap()
    }

    /// Runs the kubectl command that ends the line with this label.
    pub async fn follow(&self, answer: &str, label: &str) {
        let line = answer.lines().find(|line| line.starts_with(label)).unwrap();
        let words = shlex::split(line.rsplit_once(": kubectl ").unwrap().1).unwrap();
        let output = self.sandbox.kubectl().args(words).output().await.unwrap();
        assert!(output.status.success(), "{answer}{}", stderr(&output));
    }

    /// It has data, since the API server tracks no managers on an object that was created empty.
    pub fn config_map(&self, name: &str) -> Value {
        with(object("v1", "ConfigMap", self.ns, name), json!({"data": {"key": "value"}}))
    }

    /// A bound claim and its volume, which is called `<namespace>-<name>`.
    pub async fn disk(&self, name: &str, reclaim_policy: &str, more: Value) -> (Value, Value) {
        let volume_name = format!("{}-{name}", self.ns);
        let claim = self
            .create(with(claim(self.ns, name, json!({})), json!({"spec": {"volumeName": volume_name}})))
            .await;
        let volume = annotated(
            volume(&volume_name, "disks.example.com", reclaim_policy, &claim),
            "pv.kubernetes.io/provisioned-by",
            "disks.example.com",
        );
        let volume = self.create(with(volume, more)).await;
        (self.phase(&claim, "Bound").await, self.phase(&volume, "Bound").await)
    }

    /// A pod that looks as if a kubelet had run it.
    pub fn pod_on(&self, node: &str, name: &str, claims: &[&str], phase: &str) -> Value {
        with(pod(self.ns, name, claims), json!({"spec": {"nodeName": node}, "status": {"phase": phase}}))
    }

    pub async fn node(&self, name: &str, ready: &str) -> Value {
        let condition = json!({"type": "Ready", "status": ready, "lastTransitionTime": "2020-01-01T00:00:00Z", "message": "as the kubelet left it"});
        let labels = json!({"kubernetes.io/hostname": name});
        self.create(with(
            object("v1", "Node", "", name),
            json!({"metadata": {"labels": labels}, "status": {"conditions": [condition]}}),
        ))
        .await
    }

    /// Adds a finalizer as a program of this name would.
    pub async fn hold(&self, object: &Value, finalizer: &str, manager: &str) {
        let mut finalizers =
            self.now(object).await["metadata"]["finalizers"].as_array().cloned().unwrap_or_default();
        finalizers.push(json!(finalizer));
        self.admin.patch_as(manager, object, json!({"metadata": {"finalizers": finalizers}})).await.unwrap();
    }

    pub async fn deployment(&self, name: &str, replicas: u32) -> Value {
        let labels = json!({"app": name});
        let template = with(template(&[]), json!({"metadata": {"labels": labels}}));
        let spec = json!({"replicas": replicas, "selector": {"matchLabels": labels}, "template": template});
        self.create(with(object("apps/v1", "Deployment", self.ns, name), json!({"spec": spec}))).await
    }

    /// A Deployment with a ready pod of these images.
    pub async fn running(&self, name: &str, images: &[&str]) -> Value {
        let container =
            |(number, image): (usize, &&str)| json!({"name": format!("c{number}"), "image": image});
        let (labels, containers) =
            (json!({"app": name}), Vec::from_iter(images.iter().enumerate().map(container)));
        let template = json!({"metadata": {"labels": labels}, "spec": {"containers": containers}});
        let spec = json!({"spec": {"selector": {"matchLabels": labels}, "template": template}});
        let deployment = self.create(with(object("apps/v1", "Deployment", self.ns, name), spec)).await;
        self.make_ready(name).await;
        deployment
    }

    /// Returns once objects of a new namespaced kind can be made.
    pub async fn define(&self, version: &str, kind: &str) -> Value {
        let defined =
            self.create(definition(version, kind, &format!("{}s", kind.to_lowercase()), "Namespaced")).await;
        self.until_says(&format!("why {kind}/none"), "there is no ").await;
        defined
    }

    /// Returns the first answer, or error, that has these words.
    pub async fn until_says(&self, line: &str, words: &str) -> String {
        let check = || async {
            let output = self.unmoor(line).await;
            let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
            Ok(said.contains(words).then_some(said))
        };
        match eventually(words, check).await {
            Ok(said) => said,
            Err(error) => panic!("{error}: {:?}", self.unmoor(line).await),
        }
    }

    /// Deletes an object, and waits until only these finalizers hold it.
    pub async fn left_with(&self, object: &Value, finalizers: &[&str]) {
        self.delete(object).await;
        self.until(object, |found| found["metadata"]["finalizers"] == json!(finalizers)).await;
    }

    pub async fn warn_of(&self, about: &Value, message: &str) {
        let meta = &about["metadata"];
        let involved = json!({"kind": about["kind"], "namespace": meta["namespace"], "name": meta["name"], "uid": meta["uid"]});
        let event = object("v1", "Event", meta["namespace"].as_str().unwrap_or("default"), uid(about));
        self.create(with(event, json!({"involvedObject": involved, "type": "Warning", "message": message})))
            .await;
    }

    /// Does the kubelet's part for a Deployment's one pod.
    pub async fn make_ready(&self, deployment: &str) {
        let pods = || async {
            Ok(self.admin.list(&pod(self.ns, "", &[]), &format!("app%3D{deployment}")).await?.pop())
        };
        let pod = eventually("a pod", pods).await.unwrap();
        self.admin
            .set_status(
                &pod,
                json!({"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}),
            )
            .await
            .unwrap();
        self.until(&object("apps/v1", "Deployment", self.ns, deployment), |found| {
            found["status"]["readyReplicas"] == 1
        })
        .await;
    }

    /// Admission takes a moment to learn of a new gate.
    pub async fn until_refused(&self, line: &str) {
        let refused = || async {
            let mut kubectl = self.sandbox.kubectl();
            let output = kubectl
                .args(line.split_whitespace())
                .args(["-n", self.ns, "--dry-run=server"])
                .output()
                .await
                .unwrap();
            Ok((!output.status.success()).then_some(()))
        };
        eventually("a refusal", refused).await.unwrap();
    }

    pub async fn until_left(&self, resources: &str) {
        self.until(&namespace(self.ns), |found| {
            condition(&found["status"], "NamespaceContentRemaining")["message"]
                .as_str()
                .is_some_and(|text| text.contains(resources))
        })
        .await;
    }
}

impl std::ops::Deref for Stage {
    type Target = Person;

    fn deref(&self) -> &Person {
        &self.person
    }
}

pub fn attachment(name: &str, volume: &Value, node: &str) -> Value {
    let spec = json!({"attacher": "disks.example.com", "nodeName": node, "source": {"persistentVolumeName": volume["metadata"]["name"]}});
    with(object("storage.k8s.io/v1", "VolumeAttachment", "", name), json!({"spec": spec}))
}

/// Replaces what differs from run to run: ages, the digests in names, and with them the widths of columns.
pub fn steady(output: &str) -> String {
    let is_digest = |word: &str| word.len() == 16 && word.bytes().all(|b| b.is_ascii_hexdigit());
    // With its hyphens, since a part of a UID can look like an age.
    let word = |word: &str| match word.strip_suffix(['s', 'm', 'h', 'd']) {
        Some(count) if !count.is_empty() && count.bytes().all(|b| b.is_ascii_digit()) => "[age]".to_owned(),
        _ => Vec::from_iter(word.split('-').map(|it| if is_digest(it) { "[digest]" } else { it })).join("-"),
    };
    let is_between = |c: char| !c.is_ascii_alphanumeric() && c != '-';
    let piece = |piece: &str| {
        let end = piece.find(is_between).unwrap_or(piece.len());
        word(&piece[..end]) + &piece[end..]
    };
    let mut text: String = output.split_inclusive(is_between).map(piece).collect();
    while text.contains("[age]  ") {
        text = text.replace("[age]  ", "[age] ");
    }
    text
}

#[test]
fn a_steady_answer_keeps_its_uids() {
    let uid = "1700612d-2a02-415d-9b6b-1a831f3a86fc";
    assert_eq!(steady(&format!("{uid} for 3d, a-0123456789abcdef")), format!("{uid} for [age], a-[digest]"));
}

pub fn held(object: Value, finalizers: &[&str]) -> Value {
    with(object, json!({"metadata": {"finalizers": finalizers}}))
}

/// The names in one list of a plan.
pub fn names<'a>(plan: &'a Value, list: &str) -> Vec<&'a str> {
    plan[list].as_array().unwrap().iter().map(|entry| entry["object"]["name"].as_str().unwrap()).collect()
}
