//! A cluster with all of unmoor's roles and a running operator, and a person who works on it.

use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::sync::Arc;

use tokio::sync::OnceCell;
use unmoor_sandbox::{Admin, Installation, Node, Process, Sandbox, Signal};
pub use unmoor_sandbox::{Options, Tier, eventually};

pub use crate::world::*;

pub struct Cluster {
    pub operator: Process,
    pub node: Option<Node>,
    pub installation: Installation,
    pub sandbox: Sandbox,
}

pub struct Person {
    pub admin: Admin,
}

impl Cluster {
    pub async fn start(options: Options) -> Arc<Cluster> {
        let has_node = options.node;
        let sandbox = Sandbox::start(options).await.unwrap();
        let installation = Installation::new(&sandbox, Path::new(BINARY)).await.unwrap();
        let operator = installation.operator(&sandbox, installation.kubeconfig(), &[]).unwrap();
        let node = if has_node { Some(Node::start(&sandbox).await.unwrap()) } else { None };
        Arc::new(Cluster { operator, node, installation, sandbox })
    }

    /// Runs the command line as `admin`, with the words of `line`.
    pub async fn unmoor(&self, line: &str) -> Output {
        let mut unmoor = tokio::process::Command::from(self.sandbox.command(BINARY));
        unmoor.args(line.split_whitespace()).stdin(Stdio::null()).output().await.unwrap()
    }

    /// The same with someone else's kubeconfig.
    pub async fn unmoor_as(&self, kubeconfig: &Path, line: &str) -> Output {
        self.unmoor(&format!("--kubeconfig {} {line}", kubeconfig.display())).await
    }

    /// The lines of the operator's log that record an erasure of this volume, once there is one.
    pub async fn erasures(&self, volume: &str) -> Vec<String> {
        let is_its = |line: &&str| line.contains(" erased ") && line.contains(&format!("volume={volume:?}"));
        let lines = || Vec::from_iter(self.operator.log().lines().filter(is_its).map(String::from));
        eventually("an erasure", || async { Ok(Some(lines()).filter(|lines| !lines.is_empty())) })
            .await
            .unwrap()
    }

    pub async fn kubectl(&self, line: &str) -> Output {
        self.sandbox.kubectl().args(line.split_whitespace()).output().await.unwrap()
    }

    /// Runs a command that unmoor printed, as a person who pastes it would.
    pub async fn paste(&self, line: &str) -> Output {
        let kubectl = Path::new(self.sandbox.kubectl().as_std().get_program()).to_owned();
        let mut shell = tokio::process::Command::from(self.sandbox.command("/bin/sh"));
        shell.env("PATH", kubectl.parent().unwrap()).args(["-c", line]).output().await.unwrap()
    }

    /// Applies a policy with its role, and waits until it is ready.
    pub async fn add_policy(&self, name: &str, spec: Value) -> Value {
        let (manifest, file) = (with(policy(name), json!({"spec": spec})), self.sandbox.dir().join(name));
        std::fs::write(&file, manifest.to_string()).unwrap();
        let role = succeeds(self.unmoor(&format!("rbac -f {}", file.display())).await);
        self.sandbox.apply(&format!("{role}\n---\n{manifest}")).await.unwrap();
        self.sandbox.admin().until_policy_ready(name).await.unwrap()
    }

    pub async fn kill_operator(&self) {
        self.operator.signal(Signal::Kill);
        self.operator.wait().await;
    }

    pub fn another_operator(&self) -> Process {
        self.installation
            .operator(&self.sandbox, self.installation.kubeconfig(), &["--leader-elect=false"])
            .unwrap()
    }

    pub fn person(&self) -> Person {
        Person { admin: self.sandbox.admin() }
    }

    pub async fn shared() -> Arc<Cluster> {
        static SHARED: OnceCell<Arc<Cluster>> = OnceCell::const_new();
        SHARED.get_or_init(|| Cluster::start(Options { scheduler: true, ..Options::default() })).await.clone()
    }
}

impl Person {
    pub async fn create(&self, object: Value) -> Value {
        self.admin.create(&object).await.unwrap()
    }

    pub async fn patch(&self, object: &Value, patch: Value) -> Value {
        self.admin.patch(object, patch).await.unwrap()
    }

    pub async fn until(&self, object: &Value, holds: impl Fn(&Value) -> bool) -> Value {
        self.admin.until(object, &format!("a state of {}", name(object)), holds).await.unwrap()
    }

    /// Waits for one of unmoor's annotations, and returns it.
    pub async fn marked(&self, object: &Value, mark: &str) -> String {
        annotation(&self.until(object, |found| annotation(found, mark).is_some()).await, mark)
            .unwrap()
            .to_owned()
    }

    /// Waits until the trash covers a claim, or no longer does.
    pub async fn cover(&self, claim: &Value, wanted: bool) -> Value {
        self.until(claim, |found| is_covered(found) == wanted).await
    }

    pub async fn unmarked(&self, object: &Value, mark: &str) -> Value {
        self.until(object, |found| annotation(found, mark).is_none()).await
    }

    pub async fn now(&self, object: &Value) -> Value {
        self.admin.get(object).await.unwrap().unwrap_or_else(|| panic!("{} is gone", name(object)))
    }

    pub async fn phase(&self, object: &Value, phase: &str) -> Value {
        self.until(object, |found| found["status"]["phase"] == phase).await
    }

    /// Waits for a blocker with this reason that says this.
    pub async fn blocked(&self, volume: &Value, reason: &str, says: &str) -> Value {
        let is_it = |blocker: &Value| {
            blocker["reason"] == reason && blocker["since"].is_string() && blocker.to_string().contains(says)
        };
        self.until(volume, |found| {
            found["status"]["blockers"].as_array().is_some_and(|all| all.iter().any(is_it))
        })
        .await
    }

    pub async fn delete(&self, object: &Value) {
        self.admin.delete(object).await.unwrap();
    }

    pub async fn gone(&self, object: &Value) {
        self.admin.until_gone(object).await.unwrap();
    }

    pub async fn remove(&self, object: &Value) {
        self.delete(object).await;
        self.gone(object).await;
    }

    /// Waits for an Event about an object, and returns its message.
    pub async fn told(&self, about: &Value, reason: &str) -> String {
        let events = object("v1", "Event", about["metadata"]["namespace"].as_str().unwrap_or("default"), "");
        let is_it = |event: &Value| event["involvedObject"]["uid"] == uid(about) && event["reason"] == reason;
        let found =
            eventually(reason, || async { Ok(self.admin.list(&events, "").await?.into_iter().find(is_it)) });
        found.await.unwrap()["message"].as_str().unwrap().to_owned()
    }

    /// Takes an object away without anyone's cleanup, as the loss of a cluster does.
    pub async fn lose(&self, object: &Value) {
        let _ = self.admin.delete(object).await;
        let _ = self.admin.patch(object, json!({"metadata": {"finalizers": null}})).await;
        self.gone(object).await;
    }
}

/// Returns the standard output.
#[track_caller]
pub fn succeeds(output: Output) -> String {
    assert!(output.status.success(), "{}{}", stdout(&output), stderr(&output));
    stdout(&output)
}

/// Returns all that was printed.
#[track_caller]
pub fn fails(output: Output, says: &str) -> String {
    assert_eq!(output.status.code(), Some(1), "{}{}", stdout(&output), stderr(&output));
    assert_says(stderr(&output), says);
    stdout(&output) + &stderr(&output)
}

pub fn annotation<'a>(object: &'a Value, name: &str) -> Option<&'a str> {
    object["metadata"]["annotations"][format!("unmoor.dev/{name}")].as_str()
}

pub fn is_covered(claim: &Value) -> bool {
    claim["metadata"]["finalizers"].as_array().is_some_and(|all| all.contains(&json!("unmoor.dev/trash")))
}

pub fn annotating(name: &str, value: Option<&str>) -> Value {
    json!({"metadata": {"annotations": {format!("unmoor.dev/{name}"): value}}})
}

pub fn uid(object: &Value) -> &str {
    object["metadata"]["uid"].as_str().unwrap()
}

pub fn run(program: &str, arguments: &[&str], device: &Path) -> String {
    let output = Command::new(program).args(arguments).arg(device).output().unwrap();
    assert!(output.status.success(), "{program}: {}", stderr(&output));
    stdout(&output).trim().to_owned()
}
