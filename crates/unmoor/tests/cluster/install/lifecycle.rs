//! From `helm install` to `helm uninstall`, with the real image in real pods.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use unmoor_sandbox::{Node, Scratch, write_release_image};

use super::*;

const IMAGE: &str = "localhost/unmoor";
/// Not the default, which the other tests use.
const HOME: &str = "storage";
const WAIT: &str = "--wait --timeout=2m";

async fn helm(sandbox: &Sandbox, words: &str) -> Output {
    super::helm(sandbox, &format!("{words} --namespace {HOME}")).await
}

struct Lab {
    person: Person,
    state: PathBuf,
    node: Node,
    sandbox: Sandbox,
    scratch: Scratch,
}

impl Lab {
    async fn start() -> Lab {
        let scratch = Scratch::new().unwrap();
        // On a mount of its own, so that a loop device can be found after the pod that attached it has gone.
        let (state, archive) =
            (scratch.mount_tmpfs("state", 1 << 30).unwrap(), scratch.path().join("image.tar"));
        write_release_image(Path::new(BINARY), &format!("{IMAGE}:1"), &archive).unwrap();
        let options = Options { node: true, eager_binder: true, crds: stand_ins(), ..Options::default() };
        let sandbox = Sandbox::start(options).await.unwrap();
        let node = Node::start(&sandbox).await.unwrap();
        node.import(&archive).unwrap();
        let lab = Lab { person: Person { admin: sandbox.admin() }, state, node, sandbox, scratch };
        lab.tag_next_version();
        lab
    }

    fn tag_next_version(&self) {
        self.containerd(&["images", "tag", &format!("{IMAGE}:1"), &format!("{IMAGE}:2")]);
    }

    fn containerd(&self, words: &[&str]) {
        let mut ctr = self.node.command(&self.sandbox, "ctr");
        succeeds(
            ctr.env_remove("CONTAINERD_ADDRESS").arg("--namespace=k8s.io").args(words).output().unwrap(),
        );
    }

    async fn pods(&self, component: &str) -> Vec<Value> {
        let labels = format!("app.kubernetes.io/component={component}");
        let mut pods = self.person.admin.list(&pod(HOME, "", &[]), &labels).await.unwrap();
        pods.retain(|pod| pod["metadata"]["deletionTimestamp"].is_null());
        pods
    }

    fn log(&self, pod: &Value) -> String {
        self.node.logs(HOME, name(pod)).unwrap_or_default()
    }

    /// The operator's pod that holds the Lease, and is at work.
    async fn leader(&self) -> Value {
        let lease = object("coordination.k8s.io/v1", "Lease", HOME, "unmoor-operator");
        let find = || async {
            let holder = json!(self.person.admin.get(&lease).await?)["spec"]["holderIdentity"].to_string();
            let leads =
                |pod: &Value| holder.contains(name(pod)) && self.log(pod).contains(r#""message":"running""#);
            Ok(self.pods("operator").await.into_iter().find(leads))
        };
        eventually("a leader", find).await.unwrap()
    }

    /// Returns once the script has printed `done`. Its pod stays.
    async fn run(&self, name: &str, claim: &Value, script: &str) -> Value {
        let script = format!("{script} && sync && echo done; sleep 600");
        let pod = self.person.create(script_pod(Node::IMAGE, name, claim, &script)).await;
        let is_done =
            || async { Ok(self.node.logs("default", name).ok().filter(|log| log.contains("done"))) };
        eventually(&format!("{name} to be done"), is_done).await.unwrap();
        pod
    }

    /// Also checks that nothing is left.
    async fn uninstall(&self) {
        succeeds(helm(&self.sandbox, &format!("uninstall unmoor {WAIT}")).await);
        let _ = eventually("", || async { Ok(self.traces().await.is_empty().then_some(())) }).await;
        assert_eq!(self.traces().await, [""; 0]);
    }

    /// Every object that has unmoor in its name, labels, annotations or finalizers, apart from its user's opt-in.
    async fn traces(&self) -> Vec<String> {
        let kinds = kubectl(&self.sandbox, "api-resources --verbs=list -o name").await;
        let kinds: Vec<&str> = kinds
            .lines()
            .filter(|kind| !["events", "events.events.k8s.io", "componentstatuses"].contains(kind))
            .collect();
        let all: Value = serde_json::from_str(
            &kubectl(&self.sandbox, &format!("get {} -A -o json", kinds.join(","))).await,
        )
        .unwrap();
        let trace = |object: &Value| {
            let mut metadata = object["metadata"].clone();
            metadata["namespace"].take();
            metadata
                .to_string()
                .replace(unmoor_api::names::DELETE_CLAIMS_LABEL, "")
                .contains("unmoor")
                .then(|| format!("{} {}", object["kind"].as_str().unwrap(), name(object)))
        };
        all["items"].as_array().unwrap().iter().filter_map(trace).collect()
    }
}

impl Drop for Lab {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let logs = self.sandbox.dir().join(Node::NAME).join("pod-logs");
            let tails = ["-name", "*.log", "-exec", "tail", "-v", "-n15", "{}", "+"];
            let _ = std::process::Command::new("find").arg(logs).args(tails).status();
        }
    }
}

async fn job_storage_is_mounted_on_the_node_itself(lab: &Lab) {
    let job =
        lab.person.create(workflow("default", "job", &["jobdw type=ext4 capacity=16MiB name=tmp"])).await;
    let running = lab.person.admin.walk(&job, "PreRun").await.unwrap();
    let path = running["status"]["env"]["DW_JOB_tmp"].as_str().unwrap();
    let mounted =
        || stdout(&lab.node.command(&lab.sandbox, "findmnt").args(["-no", "FSTYPE", path]).output().unwrap());
    assert_eq!(mounted(), "ext4\n");
    lab.person.remove(&job).await;
    assert_eq!(mounted(), "");
}

async fn a_worker_copies(lab: &Lab) {
    let folder = lab.scratch.path().join("shared");
    std::fs::create_dir(&folder).and_then(|()| std::fs::write(folder.join("a"), "shared")).unwrap();
    std::os::unix::fs::chown(&folder, Some(1000), None).unwrap();
    let source =
        json!({"hostPath": {"path": folder}, "namespaces": {"default": {"modes": ["ReadWriteMany"]}}});
    lab.person.create(file_system("home", source)).await;
    lab.person.create(with(data_mover(&format!("{IMAGE}:1")), json!({"spec": {"logFormat": "json"}}))).await;
    let copy = lab.person.create(movement("default", "copy", "/shared/home/a", "/shared/home/b")).await;
    let ended = lab.person.until(&copy, |found| found["status"]["status"] == "Success").await;
    let worker = pod(HOME, ended["status"]["worker"]["name"].as_str().unwrap(), &[]);
    // A short copy can end before the worker first reports its readiness.
    let running = r#""message":"running""#;
    let _ = eventually("", || async { Ok(lab.log(&worker).contains(running).then_some(())) }).await;
    assert_says(lab.log(&worker), running);
}

async fn the_standby_takes_over_from_a_killed_leader(lab: &Lab) {
    let first = lab.leader().await;
    let container = first["status"]["containerStatuses"][0]["containerID"].as_str().unwrap();
    // Without its image the container cannot come back, and win the Lease itself.
    lab.containerd(&["images", "remove", &format!("{IMAGE}:2")]);
    let killed = Instant::now();
    lab.containerd(&["tasks", "kill", "--signal=SIGKILL", container.trim_start_matches("containerd://")]);
    let other = || async { Ok(Some(lab.leader().await).filter(|leader| name(leader) != name(&first))) };
    eventually("the other operator to lead", other).await.unwrap();
    let took = killed.elapsed();
    println!("the standby was at work {took:.1?} after the leader was killed");
    assert!(took < Duration::from_secs(20));
    lab.tag_next_version();
    lab.person.remove(&first).await;
}

async fn a_refused_uninstall_leaves_unmoor_at_work_and_no_account(lab: &Lab) {
    failed(helm(&lab.sandbox, &format!("uninstall unmoor {WAIT}")).await);
    assert_says(lab.log(&lab.pods("uninstall").await[0]), "precious");
    let left =
        kubectl(&lab.sandbox, "get sa,roles,rolebindings,clusterroles,clusterrolebindings -A -o name").await;
    assert!(!left.contains("unmoor-uninstall"), "{left}");
    succeeds(helm(&lab.sandbox, &format!("rollback unmoor 2 {WAIT}")).await);
    succeeds(helm(&lab.sandbox, &format!("upgrade unmoor charts/unmoor --reuse-values {WAIT}")).await);
}

#[tokio::test]
async fn helm_installs_upgrades_in_mid_teardown_and_leaves_only_the_kept_data() {
    if !Tier::Node.available() || !Tier::Image.available() {
        return;
    }
    let lab = Lab::start().await;
    let (person, sandbox) = (&lab.person, &lab.sandbox);
    let values = format!(
        "image.tag=1,image.pullPolicy=Never,agent.lvmConfigDir=,agent.stateDir={}",
        lab.state.display()
    );
    succeeds(helm(sandbox, &format!("{INSTALL} {EVERYTHING} --set-string {values} {WAIT}")).await);
    sandbox.apply(&without_delay(ZALANDO)).await.unwrap();
    person
        .until(&storage_node(Node::NAME), |node| condition(&node["status"], "Ready")["status"] == "True")
        .await;
    let healthy = || async {
        let output = sandbox.command(BINARY).args(["status", "-o", "json"]).output().unwrap();
        Ok(output.status.success().then(|| stdout(&output)))
    };
    let status: Value =
        serde_json::from_str(&eventually("a healthy status", healthy).await.unwrap()).unwrap();
    assert_eq!(status["agents"]["up"], json!([Node::NAME]));
    tokio::join!(job_storage_is_mounted_on_the_node_itself(&lab), a_worker_copies(&lab));
    scraping::each_component_answers(person, HOME).await;

    person.create(local_class("ext4", json!({}))).await;
    person.create(driver_class("xfs", json!({"fsType": "xfs"}))).await;
    let kept = person.create(local_volume("kept", Node::NAME, "ext4", sparse("32Mi"))).await;
    let precious = person.create(claim_on("default", "precious", &kept)).await;
    let db = person.create(postgres("default", "db")).await;
    let labelled = json!({"metadata": {"labels": postgres_labels("db")}});
    let data = person.create(with(class_claim("default", "pgdata-db-0", "xfs", "300Mi"), labelled)).await;
    let (writer, server) = tokio::join!(
        lab.run("writer", &precious, "echo the only copy >/data/file"),
        lab.run("db-0", &data, "grep '/data xfs' /proc/mounts"),
    );
    person.admin.until_tracking(&db, 1).await.unwrap();
    person.delete(&db).await;
    let is_blocked = |status: &Value| entry(&status["blockers"], "InUse", "db-0").is_some();
    person.admin.until_status(&db, "a wait for the pod", is_blocked).await.unwrap();

    succeeds(
        helm(
            sandbox,
            &format!("upgrade unmoor charts/unmoor --reuse-values --set-string image.tag=2 {WAIT}"),
        )
        .await,
    );
    for workload in ["deployment/unmoor-operator", "daemonset/unmoor-agent"] {
        kubectl(sandbox, &format!("rollout status -n {HOME} --timeout=2m {workload}")).await;
    }
    let pods = [lab.pods("operator").await, lab.pods("agent").await].concat();
    let images: Vec<&Value> = pods.iter().map(|pod| &pod["spec"]["containers"][0]["image"]).collect();
    assert_eq!(images, [&json!(format!("{IMAGE}:2")); 3]);
    the_standby_takes_over_from_a_killed_leader(&lab).await;
    assert!(person.admin.get(&data).await.unwrap().unwrap()["metadata"]["deletionTimestamp"].is_null());

    a_refused_uninstall_leaves_unmoor_at_work_and_no_account(&lab).await;
    person.remove(&server).await;
    assert_eq!(person.admin.until_done(&db).await.unwrap()["status"]["progress"]["gone"], 1);
    person.gone(&object("unmoor.dev/v1alpha1", "LocalVolume", "", &format!("pvc-{}", uid(&data)))).await;

    let alive = person.create(postgres("default", "alive")).await;
    let its_claim = person.create(postgres_claim("default", "alive", 0)).await;
    person.admin.until_tracking(&alive, 1).await.unwrap();
    person.remove(&writer).await;
    person.remove(&precious).await;
    lab.uninstall().await;

    for object in [&alive, &its_claim] {
        assert!(person.admin.get(object).await.unwrap().unwrap()["metadata"]["deletionTimestamp"].is_null());
    }
    let file = lab.state.join(format!("volumes/{}.img", uid(&kept)));
    assert_eq!(run("ls", &[], &lab.state.join("volumes")), format!("{}.img", uid(&kept)));
    assert_eq!(run("losetup", &["--associated"], &file), "");
    assert_eq!(run("debugfs", &["-R", "cat /file"], &file), "the only copy");
    assert_eq!(run("cat", &[], &lab.scratch.path().join("shared/b")), "shared");
}

#[tokio::test]
async fn the_default_release_leaves_nothing_with_its_operators_gone_and_a_teardown_held() {
    if !Tier::Node.available() || !Tier::Image.available() {
        return;
    }
    let lab = Lab::start().await;
    let (person, sandbox) = (&lab.person, &lab.sandbox);
    succeeds(helm(sandbox, &format!("{INSTALL} --set-string image.tag=1 {WAIT}")).await);
    sandbox.apply(&without_delay(ZALANDO)).await.unwrap();
    let db = person.create(postgres("default", "db")).await;
    let claim = person.create(postgres_claim("default", "db", 0)).await;
    person.admin.until_tracking(&db, 1).await.unwrap();
    kubectl(sandbox, &format!("scale -n {HOME} deployment/unmoor-operator --replicas=0")).await;
    person.gone(&object("coordination.k8s.io/v1", "Lease", HOME, "unmoor-operator")).await;
    kubectl(sandbox, &format!("wait -n {HOME} --for=delete pods --all")).await;
    // The hook has its rights on the owner from this role.
    kubectl(sandbox, "delete clusterrole unmoor-policy-zalando-postgres --wait=false").await;
    person.delete(&db).await;

    lab.uninstall().await;
    person.gone(&db).await;
    assert!(person.admin.get(&claim).await.unwrap().unwrap()["metadata"]["deletionTimestamp"].is_null());
}
