//! One test's folder of manifests and its namespace. Its volumes are folders, which Kubernetes erases on `Delete`.

use std::path::{Path, PathBuf};
use std::process::{Output, Stdio};
use std::sync::Arc;

use tempfile::TempDir;
use tokio::io::AsyncWriteExt;
use tokio::sync::OnceCell;
use unmoor_sandbox::Sandbox;

pub use crate::cluster::*;
use crate::explaining::stage::{Stage, bare_cluster};
use crate::operators::lab::Lab;

pub const LISTS: [&str; 7] =
    ["destroyed", "recoverable", "stranded", "refused", "weakened", "unjudged", "kept"];

pub struct Repo {
    person: Person,
    pub ns: String,
    pub sandbox: &'static Sandbox,
    folder: TempDir,
}

pub struct Answer {
    pub code: i32,
    pub json: Value,
}

impl Repo {
    /// On a cluster without unmoor.
    pub async fn new(ns: &str) -> Repo {
        // The claims that these tests leave pending would crowd out other tests' Events.
        static SHARED: OnceCell<Arc<Sandbox>> = OnceCell::const_new();
        let sandbox = SHARED.get_or_init(bare_cluster).await;
        Repo::on(sandbox, Stage::on(sandbox.clone(), format!("diff-{ns}").leak()).await.ns)
    }

    /// On one with unmoor and every catalogued kind. Its class has the name of its namespace, and this trash.
    pub async fn with_unmoor(trash: Option<&str>) -> Repo {
        let lab = Lab::new(trash).await;
        Repo::on(&Box::leak(Box::new(lab.cluster.clone())).sandbox, &lab.name)
    }

    fn on(sandbox: &'static Sandbox, ns: &str) -> Repo {
        // Kubernetes erases a hostPath only under /tmp.
        Repo {
            person: Person { admin: sandbox.admin() },
            ns: ns.to_owned(),
            sandbox,
            folder: tempfile::tempdir_in("/tmp").unwrap(),
        }
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.path().join(file)
    }

    pub fn write(&self, file: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        std::fs::write(self.path(file), content).unwrap();
    }

    pub fn save(&self, file: &str, objects: &[Value]) {
        self.write(file, yaml(objects));
    }

    pub async fn run(&self, mut command: tokio::process::Command, line: &str, input: &[u8]) -> Output {
        command.args(shlex::split(line).unwrap()).current_dir(self.folder.path());
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // It may refuse the input before its end.
        let _ = child.stdin.take().unwrap().write_all(input).await;
        child.wait_with_output().await.unwrap()
    }

    pub async fn kubectl(&self, line: &str) -> Output {
        self.run(self.sandbox.kubectl(), &format!("{line} -n {}", self.ns), b"").await
    }

    pub async fn helm(&self, line: &str) -> String {
        succeeds(self.run(self.sandbox.helm().await.unwrap(), &format!("{line} -n {}", self.ns), b"").await)
    }

    /// It finds the sandbox's kubectl.
    pub fn command(&self) -> tokio::process::Command {
        let mut unmoor = tokio::process::Command::from(self.sandbox.command(BINARY));
        unmoor
            .env("PATH", Path::new(self.sandbox.kubectl().as_std().get_program()).parent().unwrap())
            .arg("diff");
        unmoor
    }

    pub async fn piped(&self, line: &str, input: &[u8]) -> Output {
        self.run(self.command(), &format!("{line} -n {}", self.ns), input).await
    }

    pub async fn output(&self, line: &str) -> Output {
        self.piped(line, b"").await
    }

    pub async fn diff(&self, line: &str) -> Answer {
        Answer::of(self.output(&format!("{line} -o json")).await)
    }

    /// Against `old.yaml`.
    pub async fn change(&self, new: &[Value], flags: &str) -> Answer {
        self.save("new.yaml", new);
        self.diff(&format!("-f new.yaml --from old.yaml {flags}")).await
    }

    /// Applies `old.yaml` with kubectl, and gives so many claims a volume.
    pub async fn deploy(&self, objects: &[Value], claims: usize) {
        self.save("old.yaml", objects);
        succeeds(self.kubectl("apply -f old.yaml").await);
        self.provision(&self.ns, claims, |_| "Delete").await;
    }

    /// Waits for so many claims, and until each is bound and has the owner that its StatefulSet gives it.
    pub async fn provision(&self, ns: &str, count: usize, reclaim_policy: impl Fn(&str) -> &'static str) {
        let claims = || async {
            Ok(Some(self.admin.list(&claim(ns, "", json!({})), "").await?).filter(|all| all.len() >= count))
        };
        let claims = eventually("the claims", claims).await.unwrap();
        for claim in claims.iter().filter(|claim| claim["status"]["phase"] != "Bound") {
            let volume_name = format!("{ns}-{}", name(claim));
            self.write(&format!("{volume_name}/data"), "rows");
            let spec = json!({"csi": null, "hostPath": {"path": self.path(&volume_name)}, "storageClassName": claim["spec"]["storageClassName"]});
            self.create(with(
                volume(&volume_name, "", reclaim_policy(name(claim)), claim),
                json!({"spec": spec}),
            ))
            .await;
        }
        for claim in &claims {
            self.phase(claim, "Bound").await;
        }
        for set in self.admin.list(&stateful_set(ns, "", 0, json!({})), "").await.unwrap() {
            let takes = set["spec"]["persistentVolumeClaimRetentionPolicy"]["whenDeleted"] == "Delete";
            for claim in
                claims.iter().filter(|claim| takes && claim["metadata"]["labels"]["app"] == name(&set))
            {
                self.until(claim, |found| found["metadata"]["ownerReferences"].is_array()).await;
            }
        }
    }

    pub fn has_data(&self, ns: &str, claim: &str) -> bool {
        self.path(&format!("{ns}-{claim}/data")).exists()
    }
}

impl std::ops::Deref for Repo {
    type Target = Person;

    fn deref(&self) -> &Person {
        &self.person
    }
}

impl Answer {
    pub fn of(output: Output) -> Answer {
        let json = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
        Answer { code: output.status.code().unwrap(), json }
    }

    pub fn items(&self, list: &str) -> impl Iterator<Item = &Value> {
        self.json[list].as_array().unwrap().iter()
    }

    /// The exit code and each list that has items: `4 destroyed: a b; refused: c`.
    pub fn brief(&self) -> String {
        let list = |list: &&str| {
            let mut names = Vec::from_iter(self.items(list).map(|item| item["name"].as_str().unwrap()));
            names.sort();
            (!names.is_empty()).then(|| format!("{list}: {}", names.join(" ")))
        };
        format!("{} {}", self.code, Vec::from_iter(LISTS.iter().filter_map(list)).join("; "))
            .trim()
            .to_owned()
    }

    #[track_caller]
    pub fn is(&self, brief: &str) -> &Answer {
        assert_eq!(self.brief(), brief, "{:#}", self.json);
        self
    }

    #[track_caller]
    pub fn says(&self, words: &str) -> &Answer {
        assert_says(self.json.to_string(), words);
        self
    }
}

pub fn yaml(objects: &[Value]) -> String {
    objects.iter().map(|object| format!("---\n{}", serde_saphyr::to_string(object).unwrap())).collect()
}

/// Like most manifests, these name no namespace.
fn portable(mut object: Value) -> Value {
    object["metadata"].as_object_mut().unwrap().remove("namespace");
    with(object, json!({"metadata": {"labels": {"team": "shop"}}}))
}

pub fn settings(name: &str) -> Value {
    portable(with(object("v1", "ConfigMap", "", name), json!({"data": {"key": "value"}})))
}

pub fn disk(name: &str) -> Value {
    portable(claim("", name, json!({})))
}

pub fn web(name: &str, claims: &[&str]) -> Value {
    let labels = json!({"app": name});
    let spec = json!({"selector": {"matchLabels": labels}, "template": with(template(claims), json!({"metadata": {"labels": labels}}))});
    portable(with(object("apps/v1", "Deployment", "", name), json!({"spec": spec})))
}

/// Its claims are `pgdata-<name>-<ordinal>`.
pub fn set(name: &str, replicas: u32, when_deleted: &str, when_scaled: &str) -> Value {
    let policy = json!({"whenDeleted": when_deleted, "whenScaled": when_scaled});
    portable(with(
        stateful_set("", name, replicas, json!({"app": name})),
        json!({"spec": {"persistentVolumeClaimRetentionPolicy": policy}}),
    ))
}

pub fn edited(object: &Value, pointer: &str, value: Value) -> Value {
    let mut edited = object.clone();
    let (parent, field) = pointer.rsplit_once('/').unwrap();
    let fields = edited.pointer_mut(parent).unwrap().as_object_mut().unwrap();
    drop(if value.is_null() { fields.remove(field) } else { fields.insert(field.to_owned(), value) });
    edited
}
