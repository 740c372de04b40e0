//! Installs unmoor and runs its operator, through its command line and under its own roles.

use std::path::{Path, PathBuf};
use std::process::Stdio;

use http::Method;
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;

use crate::admin::{eventually, text};
use crate::credentials::random_secret;
use crate::{Admin, Error, Process, Sandbox};

/// The user that the operator acts as.
pub const OPERATOR_USER: &str = "system:serviceaccount:unmoor-system:unmoor-operator";

/// unmoor's definitions, admission policies and base role in one sandbox.
#[derive(Clone)]
pub struct Installation {
    binary: PathBuf,
    kubeconfig: PathBuf,
}

impl Installation {
    pub async fn new(sandbox: &Sandbox, binary: &Path) -> Result<Installation, Error> {
        for command in ["crds", "rbac"] {
            let mut unmoor = tokio::process::Command::from(sandbox.command(binary));
            sandbox.apply(&run(unmoor.arg(command), "").await?).await?;
        }
        let admin = sandbox.admin();
        for kind in [
            "TeardownPolicy",
            "Teardown",
            "TeardownSlice",
            "CatalogEntry",
            "LocalVolume",
            "StorageNode",
            "SharedFileSystem",
            "DataMover",
            "DataMovement",
            "Workflow",
            "PersistentStorage",
        ] {
            admin.collection(&json!({"apiVersion": "unmoor.dev/v1alpha1", "kind": kind})).await?;
        }
        admin.until_operator_may("create", "", "persistentvolumes", true).await?;
        admin.until_operator_may("list", "unmoor.dev", "teardowns", true).await?;
        let kubeconfig = sandbox.kubeconfig_for("unmoor-system", "unmoor-operator").await?;
        Ok(Installation { binary: binary.to_owned(), kubeconfig })
    }

    /// Leaves the operator no rights over claims or their users but those that a policy's role gives it.
    pub async fn without_volumes(self, sandbox: &Sandbox) -> Result<Installation, Error> {
        let role = crate::objects::object(
            "rbac.authorization.k8s.io/v1",
            "ClusterRole",
            "",
            "unmoor-operator-volumes",
        );
        sandbox.admin().delete(&role).await?;
        sandbox.admin().until_operator_may("create", "", "persistentvolumes", false).await?;
        Ok(self)
    }

    /// The operator's credentials.
    pub fn kubeconfig(&self) -> &Path {
        &self.kubeconfig
    }

    /// Runs `unmoor operator`. `kubeconfig` is [`Installation::kubeconfig`], or that of a proxy.
    pub fn operator(&self, sandbox: &Sandbox, kubeconfig: &Path, flags: &[&str]) -> Result<Process, Error> {
        let mut command = sandbox.command(&self.binary);
        command.env("KUBECONFIG", kubeconfig).arg("operator").args(flags);
        Process::spawn(command, &sandbox.dir().join(format!("operator-{}.log", &random_secret()[..8])))
    }
}

impl Sandbox {
    /// `kubectl apply --server-side` of YAML or JSON.
    pub async fn apply(&self, manifests: &str) -> Result<(), Error> {
        run(self.kubectl().args(["apply", "--server-side", "--force-conflicts", "-f", "-"]), manifests)
            .await
            .map(drop)
    }
}

impl Admin {
    /// Roles are aggregated a moment after they are applied.
    pub async fn until_operator_may(
        &self,
        verb: &str,
        group: &str,
        resource: &str,
        may: bool,
    ) -> Result<(), Error> {
        let attributes = json!({"verb": verb, "group": group, "resource": resource});
        let review = json!({"spec": {"user": OPERATOR_USER, "resourceAttributes": attributes}});
        let check = || async {
            let answer = self
                .request(Method::POST, "/apis/authorization.k8s.io/v1/subjectaccessreviews", Some(&review))
                .await?;
            Ok((answer["status"]["allowed"] == may).then_some(()))
        };
        eventually(&format!("the operator's right to {verb} {resource} to be {may}"), check).await
    }

    /// Waits until a policy's `Ready` condition is true of its present generation.
    pub async fn until_policy_ready(&self, name: &str) -> Result<Value, Error> {
        let policy = json!({"apiVersion": "unmoor.dev/v1alpha1", "kind": "TeardownPolicy", "metadata": {"name": name}});
        let ready = |policy: &Value| {
            let status = &policy["status"];
            status["observedGeneration"] == policy["metadata"]["generation"]
                && status["conditions"][0]["status"] == "True"
        };
        self.until(&policy, &format!("policy {name} to be ready"), ready).await
    }

    /// The Teardowns of an owner, which must have its UID.
    pub async fn records(&self, owner: &Value) -> Result<Vec<Value>, Error> {
        let labels = format!("unmoor.dev/owner-uid={}", text(&owner["metadata"]["uid"]));
        self.list(&json!({"apiVersion": "unmoor.dev/v1alpha1", "kind": "Teardown"}), &labels).await
    }

    /// Waits until `holds` is true of the status of an owner's first Teardown, and returns that Teardown.
    pub async fn until_status(
        &self,
        owner: &Value,
        what: &str,
        holds: impl Fn(&Value) -> bool,
    ) -> Result<Value, Error> {
        let what = format!("{what} ({} {})", text(&owner["kind"]), text(&owner["metadata"]["name"]));
        let record = eventually(&format!("a record, for {what}"), || async {
            Ok(self.records(owner).await?.into_iter().next())
        })
        .await?;
        let record = json!({"apiVersion": record["apiVersion"], "kind": "Teardown", "metadata": {"name": record["metadata"]["name"]}});
        self.until(&record, &what, |record| holds(&record["status"])).await
    }

    /// Waits until an owner is held, and `total` objects are recorded for it.
    pub async fn until_tracking(&self, owner: &Value, total: usize) -> Result<Value, Error> {
        let tracking = |status: &Value| status["phase"] == "Tracking" && status["progress"]["total"] == total;
        self.until_status(owner, &format!("{total} objects to be recorded"), tracking).await
    }

    /// Asks a workflow for each state after its present one up to `last`, and waits until that is ready.
    pub async fn walk(&self, workflow: &Value, last: &str) -> Result<Value, Error> {
        let mut found = self.until(workflow, "the workflow", |_| true).await?;
        let from = text(&found["spec"]["desiredState"]).to_owned();
        for state in crate::objects::WORKFLOW_STATES.into_iter().skip_while(|state| *state != from) {
            found = self.reach(workflow, state).await?;
            if state == last {
                break;
            }
        }
        Ok(found)
    }

    /// Asks a workflow for a state, and waits until it is ready.
    pub async fn reach(&self, workflow: &Value, state: &str) -> Result<Value, Error> {
        self.patch(workflow, crate::objects::desiring(state)).await?;
        let is_there = |found: &Value| found["status"]["state"] == state && found["status"]["ready"] == true;
        self.until(workflow, &format!("{state} to be ready"), is_there).await
    }

    pub async fn until_done(&self, owner: &Value) -> Result<Value, Error> {
        self.until_status(owner, "the teardown to be done", |status| status["phase"] == "Done").await
    }
}

async fn run(command: &mut tokio::process::Command, input: &str) -> Result<String, Error> {
    let name = format!("{:?}", command.as_std().get_args().collect::<Vec<_>>());
    let failed = || Error::io(format!("run {name}"));
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .map_err(failed())?;
    let stdin = child.stdin.take();
    // A command that fails early closes its input, and its own message says more.
    let feed = async { stdin?.write_all(input.as_bytes()).await.ok() };
    let output = tokio::join!(feed, child.wait_with_output()).1.map_err(failed())?;
    if !output.status.success() {
        return Err(Error::Command {
            name,
            message: String::from_utf8_lossy(&output.stderr).trim().to_owned(),
        });
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
