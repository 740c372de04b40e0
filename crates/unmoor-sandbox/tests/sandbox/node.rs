use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::{Value, json};
use unmoor_sandbox::objects::{claim, object, pod, with};
use unmoor_sandbox::proxy::Proxy;
use unmoor_sandbox::{Node, Options, Process, Sandbox, Scratch, Signal, Tier};

use crate::isolation::{descendants, living_processes};
use crate::support::{attached_under, eventually, output};

const REPORT: &str = "UNMOOR_SANDBOX_TEST_NODE_REPORT";

async fn start() -> (Sandbox, Node) {
    let sandbox = Sandbox::start(Options { node: true, ..Options::default() }).await.unwrap();
    let node = Node::start(&sandbox).await.unwrap();
    (sandbox, node)
}

/// A claim called `name`, on a local volume whose path is a link to a new loop device.
async fn local_claim(sandbox: &Sandbox, node: &Node, scratch: &Scratch, name: &str, mode: &str) -> PathBuf {
    let (disk, link) = (scratch.disk(name, 32 << 20).unwrap(), format!("/run/{name}"));
    output(node.command(sandbox, "ln").arg("-s").arg(&disk).arg(&link));
    let here = json!({"key": "kubernetes.io/hostname", "operator": "In", "values": [Node::NAME]});
    let spec = json!({
        "capacity": {"storage": "1Gi"},
        "accessModes": ["ReadWriteOnce"],
        "volumeMode": mode,
        "local": {"path": link},
        "nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [here]}]}},
    });
    let admin = sandbox.admin();
    let volume = with(object("v1", "PersistentVolume", "", name), json!({"spec": spec}));
    let volume = admin.create(&volume).await.unwrap();
    admin.until(&volume, "the volume", |volume| volume["status"]["phase"] == "Available").await.unwrap();
    let claim = with(claim("default", name, json!({})), json!({"spec": {"volumeMode": mode}}));
    let claim = admin.create(&claim).await.unwrap();
    admin.until(&claim, "the claim to bind", |claim| claim["status"]["phase"] == "Bound").await.unwrap();
    disk
}

/// Has a pod run `script`, with a file system at `/files`, a device at `/dev/raw` and the node's `/run`
/// at `/node`. Returns the pod and the disk under its device.
async fn run_pod(sandbox: &Sandbox, node: &Node, scratch: &Scratch, script: &str) -> (Value, PathBuf) {
    local_claim(sandbox, node, scratch, "files", "Filesystem").await;
    let raw = local_claim(sandbox, node, scratch, "raw", "Block").await;
    let container = json!({
        "name": "main",
        "image": Node::IMAGE,
        "imagePullPolicy": "Never",
        "command": ["sh", "-ec", script],
        "volumeMounts": [
            {"name": "v0", "mountPath": "/files"},
            {"name": "run", "mountPath": "/node", "mountPropagation": "HostToContainer"},
        ],
        "volumeDevices": [{"name": "v1", "devicePath": "/dev/raw"}],
    });
    let spec = json!({"restartPolicy": "Never", "containers": [container]});
    let mut pod = with(pod("default", "user", &["files", "raw"]), json!({"spec": spec}));
    pod["spec"]["volumes"].as_array_mut().unwrap().push(json!({"name": "run", "hostPath": {"path": "/run"}}));
    let pod = sandbox.admin().create(&pod).await.unwrap();
    sandbox.admin().until(&pod, "the pod to start", |pod| pod["status"]["phase"] != "Pending").await.unwrap();
    (pod, raw)
}

#[tokio::test]
async fn pods_use_local_volumes_and_commands_share_the_node() {
    if !Tier::Node.available() {
        return;
    }
    let scratch = Scratch::new().unwrap();
    let (sandbox, node) = start().await;
    let script = r#"
        grep -q '^/dev/loop.* /files ext4' /proc/mounts
        echo from the pod | dd of=/dev/raw conv=fsync 2>/dev/null
        cd /var/run/secrets/kubernetes.io/serviceaccount; test -s ca.crt; test -s token
        echo | nc "$KUBERNETES_SERVICE_HOST" "$KUBERNETES_SERVICE_PORT" >/dev/null
        until cat /node/later/file 2>/dev/null; do sleep 0.05; done"#;
    let (pod, raw) = run_pod(&sandbox, &node, &scratch, script).await;
    let mount = "mkdir /run/later; mount -t tmpfs tmpfs /run/later; uname -n >/run/name; mv /run/name /run/later/file";
    output(node.command(&sandbox, "sh").args(["-ec", mount]));
    let admin = sandbox.admin();
    let ended = admin.until(&pod, "the pod to end", |pod| pod["status"]["phase"] != "Running").await.unwrap();
    assert_eq!(node.logs("default", "user").unwrap(), "node-1\n", "{}", ended["status"]);
    assert!(fs::read(raw).unwrap().starts_with(b"from the pod\n"));
    assert!(!Path::new("/run/later").exists());

    let proxy = Proxy::start(&sandbox, sandbox.kubeconfig()).await.unwrap();
    node.reach(&proxy).unwrap();
    let kubectl = sandbox.kubectl().as_std().get_program().to_owned();
    for flag in
        [format!("--kubeconfig={}", proxy.kubeconfig().display()), "--server=https://10.96.0.1".into()]
    {
        let mut command = tokio::process::Command::from(node.command(&sandbox, &kubectl));
        assert!(command.args([&flag, "get", "pod/user"]).output().await.unwrap().status.success(), "{flag}");
    }

    node.import(sandbox.dir().join("node-1/busybox.tar")).unwrap();
    let mut command = node.command(&sandbox, "sh");
    command.args(["-c", "echo $$; exec sleep 600"]);
    let process = Process::spawn(command, &scratch.path().join("log")).unwrap();
    eventually("the child to be the program", async || process.log_tail() == process.pid().to_string()).await;
}

/// The parent that the next test kills. It reports its scratch folder and its Block volume's disk.
async fn be_the_parent(report: &Path) {
    let scratch = Scratch::new().unwrap();
    scratch.mount_tmpfs("small", 1 << 20).unwrap();
    let (sandbox, node) = start().await;
    let (_, raw) = run_pod(&sandbox, &node, &scratch, "sleep 600").await;
    // The kubelet has put a loop device of its own on that disk, and ours cannot go before it does.
    assert_ne!(output(Command::new("losetup").arg("--associated").arg(raw)), "");
    std::os::unix::fs::symlink(scratch.path(), report).unwrap();
    std::future::pending().await
}

#[tokio::test]
async fn a_killed_parent_of_a_node_leaves_no_process_device_mount_or_cgroup() {
    if let Some(report) = env::var_os(REPORT) {
        return be_the_parent(Path::new(&report)).await;
    }
    if !Tier::Node.available() {
        return;
    }
    let host = || {
        let settings = ["kernel/hostname", "kernel/panic", "kernel/panic_on_oops", "vm/overcommit_memory"];
        let folders =
            ["/var/lib/kubelet", "/var/lib/cni", "/var/log/containers", "/sys/fs/cgroup/cpu/k8s.io"];
        (
            settings.map(|setting| fs::read_to_string(Path::new("/proc/sys").join(setting)).unwrap()),
            folders.map(|folder| Path::new(folder).exists()),
        )
    };
    let (before, dir) = (host(), tempfile::tempdir().unwrap());
    let report = dir.path().join("report");
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["a_killed_parent_of_a_node", "--nocapture"]).env(REPORT, &report);
    let parent = Process::spawn(command, &dir.path().join("parent.log")).unwrap();
    // Each of the parent's steps has a deadline of its own.
    while !report.exists() {
        assert!(!parent.has_exited(), "{}", parent.log_tail());
        tokio::time::sleep(std::time::Duration::from_millis(20)).await;
    }
    let scratch = fs::read_link(&report).unwrap();
    let family = descendants(parent.pid(), &living_processes());
    let memberships: String =
        family.iter().filter_map(|pid| fs::read_to_string(format!("/proc/{pid}/cgroup")).ok()).collect();
    let cgroup = memberships.split(['/', '\n']).find(|part| part.starts_with("unmoor-node-")).unwrap();
    let cgroups = || {
        let found = Command::new("find").args(["/sys/fs/cgroup", "-name", cgroup]).output().unwrap();
        String::from_utf8(found.stdout).unwrap()
    };
    assert_ne!(cgroups(), "");
    assert_eq!(attached_under(&scratch), 3);

    parent.signal(Signal::Kill);
    let all_gone = async || !living_processes().iter().any(|(pid, _)| family.contains(pid));
    eventually("every descendant to exit", all_gone).await;
    assert_eq!(attached_under(&scratch), 0);
    assert!(!scratch.exists());
    assert_eq!(cgroups(), "");
    assert_eq!(host(), before);
}
