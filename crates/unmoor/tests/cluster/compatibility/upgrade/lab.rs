//! A node on which Helm installs the last release, and then upgrades it to this build.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Output;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, MutexGuard};

use unmoor_sandbox::{Node, Sandbox, Scratch, write_release_image};

use crate::cluster::*;

pub const OLD_IMAGE: &str = "localhost/unmoor:old";
pub const NEW_IMAGE: &str = "localhost/unmoor:new";
/// It has no trash.
pub const CLASS: &str = "local";
pub const API: &str = "unmoor.dev/v1alpha1";
pub const TENANTS: &str = "example.com/v1";
const HOME: &str = "unmoor-system";
const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

pub struct Lab {
    person: Person,
    /// The release's `source`, and its binary.
    pub release: PathBuf,
    /// The command line of the version that is installed.
    binary: Mutex<PathBuf>,
    /// By namespace and claim.
    checksums: Mutex<BTreeMap<String, String>>,
    pub state: PathBuf,
    pub node: Node,
    pub sandbox: Sandbox,
    pub scratch: Scratch,
}

/// That of the last release.
pub fn version() -> String {
    std::env::var("UNMOOR_RELEASE_VERSION").expect("run `cargo xtask upgrade`")
}

/// The spec that adopts a volume's data for a claim of the volume's name.
pub fn adoption_of(volume: &Value, namespace: &str) -> Value {
    json!({"adopt": {"uuid": uid(volume)}, "claimRef": {"namespace": namespace, "name": name(volume)}})
}

impl Lab {
    pub async fn with_the_last_release() -> Lab {
        assert!([Tier::Node, Tier::Image, Tier::Guest].into_iter().all(Tier::available));
        let release = PathBuf::from(std::env::var_os("UNMOOR_RELEASE").expect("run `cargo xtask upgrade`"));
        let (scratch, old) = (Scratch::new().unwrap(), release.join("unmoor"));
        let state = scratch.mount_tmpfs("state", 4 << 30).unwrap();
        let crds = [stand_ins(), vec![definition(TENANTS, "Tenant", "tenants", "Namespaced")]].concat();
        let options = Options { node: true, eager_binder: true, crds, ..Options::default() };
        let sandbox = Sandbox::start(options).await.unwrap();
        let node = Node::start(&sandbox).await.unwrap();
        for (binary, image) in [(&*old, OLD_IMAGE), (Path::new(BINARY), NEW_IMAGE)] {
            let archive = scratch.path().join("image.tar");
            write_release_image(binary, image, &archive).and_then(|()| node.import(&archive)).unwrap();
        }
        let (person, binary, checksums) = (Person { admin: sandbox.admin() }, old.into(), Mutex::default());
        let lab = Lab { person, release, binary, checksums, state, node, sandbox, scratch };

        let features = "agent.enabled=true,movers.enabled=true,workflows.enabled=true";
        let values = format!("image.tag=old,agent.lvmConfigDir=,agent.stateDir={}", lab.state.display());
        let install = format!("install unmoor charts/unmoor --create-namespace --set {features},{values}");
        lab.helm(&lab.release.join("source"), &install).await;
        lab.until(&storage_node(Node::NAME), |node| node["status"]["sparseSize"].is_string()).await;
        lab.create(local_class(CLASS, json!({}))).await;
        lab
    }

    pub async fn upgrade(&self) {
        let upgrade = "upgrade unmoor charts/unmoor --reset-then-reuse-values --set image.tag=new";
        self.helm(Path::new(ROOT), upgrade).await;
        *self.binary.lock().unwrap() = BINARY.into();
        self.patch(&data_mover(""), json!({"spec": {"image": NEW_IMAGE}})).await;
        let is_over = || async {
            let pods = self.admin.list(&pod(HOME, "", &[]), "").await?;
            let is_new = |pod: &Value| pod["spec"]["containers"][0]["image"] == NEW_IMAGE;
            let is_ready = |pod: &Value| condition(&pod["status"], "Ready")["status"] == "True";
            // Two operators, the agent and the worker.
            Ok((pods.len() == 4 && pods.iter().all(|pod| is_new(pod) && is_ready(pod))).then_some(()))
        };
        eventually("every pod of the last release to be replaced", is_over).await.unwrap();
    }

    async fn helm(&self, checkout: &Path, words: &str) {
        let mut helm = self.sandbox.helm().await.unwrap();
        helm.current_dir(checkout).args(words.split_whitespace());
        succeeds(helm.args(["--namespace", HOME, "--wait", "--timeout=3m"]).output().await.unwrap());
    }

    pub async fn unmoor(&self, line: &str) -> Output {
        let command = self.sandbox.command(&*self.binary.lock().unwrap());
        tokio::process::Command::from(command).args(line.split_whitespace()).output().await.unwrap()
    }

    /// Returns once it can take pods.
    pub async fn namespace(&self, name: &str) {
        self.create(namespace(name)).await;
        self.until(&object("v1", "ServiceAccount", name, "default"), |_| true).await;
    }

    /// Writes random bytes to each claim, from a pod that stays.
    pub async fn fill_and_hold(&self, claims: &[&Value]) -> Value {
        let (pod, sums) = self.visit(claims, "head -c 1000000 /dev/urandom | dd of=$file conv=fsync").await;
        self.checksums().extend(sums);
        pod
    }

    pub async fn fill(&self, claims: &[&Value]) {
        self.remove(&self.fill_and_hold(claims).await).await;
    }

    /// Each claim must have what a claim of its name was filled with.
    pub async fn assert_same_bytes(&self, claims: &[&Value]) {
        let (pod, sums) = self.visit(claims, ":").await;
        for (claim, sum) in sums {
            assert_eq!(sum, self.checksums()[&claim], "the data of {claim}");
        }
        self.remove(&pod).await;
    }

    fn checksums(&self) -> MutexGuard<'_, BTreeMap<String, String>> {
        self.checksums.lock().unwrap()
    }

    /// A pod runs `script` for each claim's `$file`, and then takes its checksum.
    async fn visit(&self, claims: &[&Value], script: &str) -> (Value, Vec<(String, String)>) {
        static PODS: AtomicU32 = AtomicU32::new(0);
        let home = claims[0]["metadata"]["namespace"].as_str().unwrap();
        let visitor = format!("visitor-{}", PODS.fetch_add(1, Ordering::Relaxed));
        let (mut lines, mut mounts, mut devices) = (String::from("trap exit TERM\n"), Vec::new(), Vec::new());
        for (index, claim) in claims.iter().enumerate() {
            let (volume, mut file) = (format!("v{index}"), format!("/v{index}"));
            if claim["spec"]["volumeMode"] == "Block" {
                devices.push(json!({"name": volume, "devicePath": file}));
            } else {
                mounts.push(json!({"name": volume, "mountPath": file}));
                file += "/file";
            }
            let sum = "$(head -c 1000000 $file | sha256sum)";
            lines += &format!("file={file}; {script}; echo sum {home}/{} {sum}\n", name(claim));
        }
        let mut pod =
            script_pod(Node::IMAGE, &visitor, claims[0], &(lines + "echo the end; sleep 3600 & wait"));
        pod["spec"]["volumes"] =
            template(&Vec::from_iter(claims.iter().map(|it| name(it))))["spec"]["volumes"].take();
        pod["spec"]["nodeSelector"] = json!({"kubernetes.io/hostname": Node::NAME});
        let container = &mut pod["spec"]["containers"][0];
        (container["volumeMounts"], container["volumeDevices"]) = (mounts.into(), devices.into());
        let pod = self.create(pod).await;
        let log = || async { Ok(self.node.logs(home, &visitor).ok().filter(|log| log.contains("the end"))) };
        let log = eventually(&format!("{home}/{visitor} to be done"), log).await.unwrap();
        let sums = log.lines().filter_map(|line| line.strip_prefix("sum ")?.split_once(' '));
        let sums = Vec::from_iter(sums.map(|(claim, sum)| (claim.to_owned(), sum.to_owned())));
        assert!(sums.len() == claims.len() && !log.contains("head:") && !log.contains("dd:"), "{log}");
        (pod, sums)
    }

    pub async fn assert_nothing_is_left(&self) {
        let ours = ["LocalVolume", "Workflow", "PersistentStorage", "DataMovement", "SharedFileSystem"];
        let theirs = ["PersistentVolume", "PersistentVolumeClaim"].map(|kind| ("v1", kind));
        for (api_version, kind) in ours.map(|kind| (API, kind)).into_iter().chain(theirs) {
            for left in self.admin.list(&object(api_version, kind, "", ""), "").await.unwrap() {
                self.gone(&left).await;
            }
        }
        self.until(&storage_node(Node::NAME), |node| {
            node["status"]["kept"].is_null() && node["spec"]["abandoned"].is_null()
        })
        .await;
        let mut find = self.node.command(&self.sandbox, "find");
        find.args(["records", "volumes"].map(|folder| self.state.join(folder)));
        find.args(["/run/unmoor/volumes", "/run/unmoor/mounts", "-mindepth", "1"]);
        assert_eq!(succeeds(find.output().unwrap()), "");
        assert_eq!(self.scratch.loops().len(), 1, "only the raw disk stays attached");

        self.helm(Path::new(ROOT), "uninstall unmoor").await;
        let kinds = "crds,clusterroles,validatingadmissionpolicies,namespaces,tenants,postgresqls";
        let left = self.sandbox.kubectl().args(["get", kinds, "-A", "-o", "json"]).output().await.unwrap();
        let left: Value = serde_json::from_str(&succeeds(left)).unwrap();
        for object in left["items"].as_array().unwrap().iter().filter(|object| name(object) != HOME) {
            assert!(!object["metadata"].to_string().contains("unmoor"), "{}", object["metadata"]);
        }
    }
}

impl std::ops::Deref for Lab {
    type Target = Person;

    fn deref(&self) -> &Person {
        &self.person
    }
}

impl Drop for Lab {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let logs = self.sandbox.dir().join(Node::NAME).join("pod-logs");
            let ours = format!("tail -v -n 25 {HOME}*/*/*.log");
            let _ = std::process::Command::new("sh").args(["-c", &ours]).current_dir(logs).status();
        }
    }
}
