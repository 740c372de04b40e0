//! One test's cluster, namespace and operator. Clusters are emptied and used again.

use std::path::Path;
use std::process::{Output, Stdio};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};

use futures::future::join_all;
pub use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;
use tokio::sync::{Semaphore, SemaphorePermit};
pub use unmoor_sandbox::objects::*;
use unmoor_sandbox::{
    Admin, AuditCursor, AuditEvent, Installation, OPERATOR_USER, Options, Process, Sandbox, Signal, Tier,
};

pub const BINARY: &str = env!("CARGO_BIN_EXE_unmoor");
pub const ZALANDO: &str = include_str!("../../policies/zalando-postgres.yaml");
pub const FUSION: &str = include_str!("../../policies/fusion-storage-client.yaml");
pub const STATEFUL_SET: &str = include_str!("../../policies/statefulset-claims.yaml");
pub const STRIMZI: &str = include_str!("../../policies/strimzi-kafka.yaml");
pub const KAFKA: &str = "kafka.strimzi.io/v1";
pub const OURS: &str = "unmoor.dev/teardown";
/// Selects every slice but the barrier.
pub const OF_A_RECORD: &str = unmoor_api::names::TEARDOWN_LABEL;

static IDLE: Mutex<Vec<(Sandbox, Installation)>> = Mutex::new(Vec::new());
static AT_ONCE: Semaphore = Semaphore::const_new(4);

pub struct World {
    pub admin: Admin,
    pub ns: String,
    operator: Option<Process>,
    cluster: Option<(Sandbox, Installation)>,
    cursor: AuditCursor,
    _turn: SemaphorePermit<'static>,
}

impl World {
    /// With the operator running, and no policy.
    pub async fn new() -> World {
        static TESTS: AtomicU32 = AtomicU32::new(0);
        let turn = AT_ONCE.acquire().await.unwrap();
        let idle = IDLE.lock().unwrap().pop();
        let (sandbox, installation) = match idle {
            Some(cluster) => cluster,
            None => {
                let sandbox =
                    Sandbox::start(Options { crds: stand_ins(), ..Options::default() }).await.unwrap();
                let installation = Installation::new(&sandbox, Path::new(BINARY)).await.unwrap();
                let installation = installation.without_volumes(&sandbox).await.unwrap();
                (sandbox, installation)
            }
        };
        let admin = sandbox.admin();
        empty(&admin).await;
        let ns = format!("test-{}", TESTS.fetch_add(1, Ordering::Relaxed));
        admin.create(&namespace(&ns)).await.unwrap();
        let cursor = sandbox.audit_cursor().await.unwrap();
        let mut world =
            World { admin, ns, operator: None, cluster: Some((sandbox, installation)), cursor, _turn: turn };
        world.start_operator();
        world
    }

    /// With the ready policy, less its delay.
    pub async fn with_zalando() -> World {
        let world = World::new().await;
        world.install("zalando-postgres", &without_delay(ZALANDO)).await;
        world
    }

    /// With a policy called `test`.
    pub async fn with_policy(spec: Value) -> World {
        let world = World::new().await;
        world.add_policy("test", spec).await;
        world
    }

    pub fn sandbox(&self) -> &Sandbox {
        &self.cluster.as_ref().unwrap().0
    }

    pub fn spawn_operator(&self, flags: &[&str]) -> Process {
        let (sandbox, installation) = self.cluster.as_ref().unwrap();
        installation.operator(sandbox, installation.kubeconfig(), flags).unwrap()
    }

    pub fn start_operator(&mut self) {
        self.operator = Some(self.spawn_operator(&["--leader-elect=false"]));
    }

    pub async fn kill_operator(&mut self) {
        let operator = self.operator.take().unwrap();
        operator.signal(Signal::Kill);
        operator.wait().await;
    }

    pub async fn install(&self, name: &str, manifests: &str) {
        self.sandbox().apply(manifests).await.unwrap();
        self.admin.until_policy_ready(name).await.unwrap();
    }

    /// For kinds that are not among the stand-ins of every sandbox, whose start they would slow.
    pub async fn define(&self, api_version: &str, scope: &str, kinds: &[(&str, &str)]) {
        for (kind, plural) in kinds {
            let wanted = definition(api_version, kind, plural, scope);
            if self.admin.get(&wanted).await.unwrap().is_none() {
                self.create(wanted).await;
            }
        }
    }

    pub async fn define_kafka(&self) {
        self.define(KAFKA, "Namespaced", &[("Kafka", "kafkas"), ("KafkaNodePool", "kafkanodepools")]).await;
    }

    /// Applies a policy with the role that `unmoor rbac` prints for it.
    pub async fn add_policy(&self, name: &str, spec: Value) {
        let manifest = with(policy(name), json!({"spec": spec}));
        self.install(name, &format!("{}\n---\n{manifest}", self.role_for(&manifest).await)).await;
    }

    pub async fn role_for(&self, policy: &Value) -> String {
        let output = self.unmoor(&["rbac", "-f", "-"], &policy.to_string()).await;
        assert!(output.status.success(), "{}", stderr(&output));
        stdout(&output)
    }

    /// Edits the policy `test`, and waits until the operator has seen that.
    pub async fn edit_policy(&self, spec: Value) -> Value {
        let edited = self.patch(&policy("test"), json!({"spec": spec})).await;
        self.until(&edited, |policy| {
            policy["status"]["observedGeneration"] == edited["metadata"]["generation"]
        })
        .await
    }

    /// Runs the command line as `admin`.
    pub async fn unmoor(&self, arguments: &[&str], input: &str) -> Output {
        let mut command = tokio::process::Command::from(self.sandbox().command(BINARY));
        let mut child = command
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes()).await;
        child.wait_with_output().await.unwrap()
    }

    pub async fn kubectl(&self, arguments: &[&str]) -> Output {
        self.sandbox().kubectl().args(["-n", &self.ns]).args(arguments).output().await.unwrap()
    }

    pub async fn create(&self, object: Value) -> Value {
        self.admin.create(&object).await.unwrap()
    }

    pub async fn patch(&self, object: &Value, patch: Value) -> Value {
        self.admin.patch(object, patch).await.unwrap()
    }

    pub async fn delete(&self, object: &Value) {
        self.admin.delete(object).await.unwrap();
    }

    /// Has admission refuse an operation in this namespace, with "ask the auditor", unless `allowed`. Returns the binding.
    pub async fn guard(&self, operation: &str, resource: &str, allowed: &str) -> Value {
        let rule = json!({"apiGroups": ["*"], "apiVersions": ["*"], "resources": [resource], "operations": [operation]});
        let validation = json!({"expression": allowed, "message": "ask the auditor"});
        let admission = |kind: &str, spec: Value| {
            with(object("admissionregistration.k8s.io/v1", kind, "", &self.ns), json!({"spec": spec}))
        };
        let policy = json!({"matchConstraints": {"resourceRules": [rule]}, "validations": [validation]});
        self.create(admission("ValidatingAdmissionPolicy", policy)).await;
        let here = json!({"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": self.ns}}});
        let binding = json!({"policyName": self.ns, "validationActions": ["Deny"], "matchResources": here});
        self.create(admission("ValidatingAdmissionPolicyBinding", binding)).await
    }

    pub async fn strip_finalizers(&self, object: &Value) {
        self.patch(object, json!({"metadata": {"finalizers": null}})).await;
    }

    /// A tracked Postgres cluster with this many claims.
    pub async fn database(&self, name: &str, claims: usize) -> (Value, Vec<Value>) {
        let owner = self.create(postgres(&self.ns, name)).await;
        let claims =
            join_all((0..claims).map(|ordinal| self.create(postgres_claim(&self.ns, name, ordinal)))).await;
        self.tracking(&owner, claims.len()).await;
        (owner, claims)
    }

    /// A ConfigMap that `config_maps(part)` selects for the owner `db`.
    pub fn part(&self, name: &str, part: &str) -> Value {
        with(
            object("v1", "ConfigMap", &self.ns, name),
            json!({"metadata": {"labels": {"of": "db", "part": part}}}),
        )
    }

    pub async fn until(&self, object: &Value, holds: impl Fn(&Value) -> bool) -> Value {
        self.admin.until(object, &format!("a state of {}", object["metadata"]["name"]), holds).await.unwrap()
    }

    /// Returns the status, like the other waits on a teardown.
    pub async fn status(&self, owner: &Value, holds: impl Fn(&Value) -> bool) -> Value {
        self.admin.until_status(owner, "a status", holds).await.unwrap()["status"].take()
    }

    pub async fn tracking(&self, owner: &Value, total: usize) -> Value {
        self.admin.until_tracking(owner, total).await.unwrap()["status"].take()
    }

    pub async fn done(&self, owner: &Value) -> Value {
        self.admin.until_done(owner).await.unwrap()["status"].take()
    }

    /// Waits until the teardown has begun and has this blocker, and returns the blocker's message.
    pub async fn blocked(&self, owner: &Value, reason: &str, name: &str) -> String {
        let status = self
            .status(owner, |status| {
                status["phase"] != "Tracking" && entry(&status["blockers"], reason, name).is_some()
            })
            .await;
        let blocker = entry(&status["blockers"], reason, name).unwrap();
        assert!(blocker["since"].is_string());
        blocker["message"].as_str().unwrap().to_owned()
    }

    /// Waits until the teardown has ended for this cause, with exactly these objects named as left.
    pub async fn assert_withheld(&self, owner: &Value, cause: &str, left: &[Value]) {
        let status = self.done(owner).await;
        let mut expected: Vec<_> = left.iter().map(|object| format!("NoConsent {}", name(object))).collect();
        expected.sort();
        assert_eq!((outcome(&status), entries(&status["kept"])), (&json!(cause), expected));
        self.assert_untouched(left).await;
    }

    pub async fn released(&self, owner: &Value) {
        self.until(owner, |owner| !has_our_finalizer(owner)).await;
    }

    pub async fn assert_gone<'a>(&self, objects: impl IntoIterator<Item = &'a Value>) {
        for object in objects {
            assert_eq!(self.admin.get(object).await.unwrap(), None);
        }
    }

    pub async fn assert_untouched<'a>(&self, objects: impl IntoIterator<Item = &'a Value>) {
        for object in objects {
            let found = self.admin.get(object).await.unwrap();
            assert!(
                found.is_some_and(|found| found["metadata"]["deletionTimestamp"].is_null()),
                "deleted: {object}"
            );
        }
    }

    pub async fn assert_held(&self, owner: &Value) {
        assert!(has_our_finalizer(&self.admin.get(owner).await.unwrap().expect("the owner is gone")));
    }

    /// The operator's writes since the test began.
    pub async fn writes(&self) -> Vec<AuditEvent> {
        let events = self.sandbox().audit_since(&mut self.cursor.clone()).await.unwrap();
        events.into_iter().filter(|event| event.user == OPERATOR_USER).collect()
    }

    /// The names in the operator's DELETEs of users' objects, in order.
    pub async fn deletes(&self) -> Vec<String> {
        let deletes = self
            .writes()
            .await
            .into_iter()
            .filter(|event| event.verb == "delete" && event.group != "unmoor.dev");
        deletes.map(|event| event.name).collect()
    }
}

impl Drop for World {
    fn drop(&mut self) {
        let operator = self.operator.take();
        if std::thread::panicking() {
            eprintln!(
                "the operator's log ends:\n{}",
                operator.map(|operator| operator.log_tail()).unwrap_or_default()
            );
        } else {
            drop(operator);
            IDLE.lock().unwrap().extend(self.cluster.take());
        }
    }
}

/// Removes whatever a policy of the next test could meet.
async fn empty(admin: &Admin) {
    let owners =
        [postgres("", ""), fusion_offering(""), lustre("", ""), object("v1", "PersistentVolume", "", "")];
    let ours = ["TeardownPolicy", "Teardown", "TeardownSlice"]
        .map(|kind| object("unmoor.dev/v1alpha1", kind, "", ""));
    for kind in owners.into_iter().chain(ours).chain([role("")]) {
        for found in admin.list(&kind, "").await.unwrap() {
            if found["kind"] != "ClusterRole" || name(&found).starts_with("unmoor-policy-") {
                let _ = admin.delete(&found).await;
                let _ = admin.patch(&found, json!({"metadata": {"finalizers": null}})).await;
                admin.until_gone(&found).await.unwrap();
            }
        }
    }
    admin.until_operator_may("list", "acid.zalan.do", "postgresqls", false).await.unwrap();
}

pub fn policy(name: &str) -> Value {
    object("unmoor.dev/v1alpha1", "TeardownPolicy", "", name)
}

pub fn role(policy: &str) -> Value {
    object("rbac.authorization.k8s.io/v1", "ClusterRole", "", &format!("unmoor-policy-{policy}"))
}

/// A policy's spec whose owners are Postgres clusters.
pub fn for_postgres(rules: Value) -> Value {
    with(json!({"owner": {"apiVersion": "acid.zalan.do/v1", "kind": "postgresql"}}), rules)
}

/// A stage that does not wait, whatever it deletes.
pub fn stage(name: &str, selector: Value) -> Value {
    json!({"name": name, "delay": "0s", "delete": [selector]})
}

pub fn claims_of_owner() -> Value {
    json!({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "matchLabels": {"cluster-name": "${owner.metadata.name}"}})
}

pub fn config_maps(part: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "matchLabels": {"of": "${owner.metadata.name}", "part": part}})
}

/// Deletes an owner's claims while it is held, once its ConfigMaps of the part `lock` are gone.
pub fn claims_behind_a_lock() -> Value {
    for_postgres(
        json!({"blockers": [{"name": "lock", "objects": config_maps("lock")}], "stages": [stage("claims", claims_of_owner())]}),
    )
}

pub fn annotated(object: Value, key: &str, value: &str) -> Value {
    with(object, json!({"metadata": {"annotations": {key: value}}}))
}

/// With a finalizer that only the test removes.
pub fn slow_to_go(object: Value) -> Value {
    with(object, json!({"metadata": {"finalizers": ["example.com/cleanup"]}}))
}

/// An object as a backup brings it back.
pub fn from_backup(mut object: Value) -> Value {
    object.as_object_mut().unwrap().remove("status");
    let kept = ["name", "namespace", "labels", "annotations", "finalizers"];
    object["metadata"].as_object_mut().unwrap().retain(|field, _| kept.contains(&field.as_str()));
    object
}

pub fn entry<'a>(list: &'a Value, reason: &str, name: &str) -> Option<&'a Value> {
    list.as_array()?
        .iter()
        .find(|entry| entry["reason"] == reason && entry["name"].as_str().unwrap_or_default() == name)
}

/// Each entry as `Reason name`, sorted.
pub fn entries(list: &Value) -> Vec<String> {
    let brief = |entry: &Value| {
        format!("{} {}", entry["reason"].as_str().unwrap(), entry["name"].as_str().unwrap_or_default())
    };
    let mut entries: Vec<String> = list.as_array().into_iter().flatten().map(brief).collect();
    entries.sort();
    entries
}

pub fn condition<'a>(status: &'a Value, name: &str) -> &'a Value {
    status["conditions"]
        .as_array()
        .into_iter()
        .flatten()
        .find(|condition| condition["type"] == name)
        .unwrap_or(&Value::Null)
}

pub fn outcome(status: &Value) -> &Value {
    &condition(status, "Done")["reason"]
}

pub fn has_our_finalizer(object: &Value) -> bool {
    object["metadata"]["finalizers"].as_array().is_some_and(|finalizers| finalizers.contains(&json!(OURS)))
}

pub fn name(object: &Value) -> &str {
    object["metadata"]["name"].as_str().unwrap()
}

/// Whether a program of the machine's can be run. If not, it says what is skipped, or fails where nothing may be.
pub fn has_program(program: &str, version_flag: &str, skipped: &str) -> bool {
    use std::io::Write;
    let found = std::process::Command::new(program).arg(version_flag).output().is_ok();
    if !found {
        assert!(!Tier::required(), "install {program}");
        // libtest captures `eprintln!`, but not this.
        let _ = writeln!(std::io::stderr(), "*** SKIPPED {skipped}: install {program} ***");
    }
    found
}

pub fn stdout(output: &Output) -> String {
    String::from_utf8_lossy(&output.stdout).into_owned()
}

pub fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

#[track_caller]
pub fn assert_says(text: impl ToString, expected: &str) {
    assert!(text.to_string().contains(expected), "`{expected}` is not in: {}", text.to_string());
}
