//! A real kubelet, containerd and pods, in namespaces of their own.

mod cgroups;
mod config;
mod image;
mod logs;

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::net::Ipv4Addr;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::Value;

use crate::credentials::{IN_CLUSTER_ADDRESS, KUBELET_KUBECONFIG, random_secret};
use crate::objects::object;
use crate::process::log_tail;
use crate::proxy::Proxy;
use crate::relay::Relay;
use crate::{Error, Sandbox, eventually, scratch, tier, tool};

const SCRIPT: &str = include_str!("node.sh");
const LOG: &str = "node.log";

/// The one real node of a sandbox. Needs [`Tier::Node`](crate::Tier::Node).
///
/// When it is dropped, or this process dies in any way, its pods, mounts and cgroups go. It does not
/// see mounts that are made on the host after it has started, unless the host's mounts are shared.
pub struct Node {
    /// Runs `node.sh`, which cleans up and exits once its input is closed.
    supervisor: Mutex<Child>,
    relay: Relay,
    dir: PathBuf,
}

impl Node {
    pub const NAME: &str = "node-1";
    /// busybox, which sleeps by default. Use it with `imagePullPolicy: Never`.
    pub const IMAGE: &str = image::NAME;

    /// Returns once the node is ready. The sandbox must have been started with `node: true`.
    pub async fn start(sandbox: &Sandbox) -> Result<Node, Error> {
        let kubelet = sandbox.components().binaries.kubelet.as_ref().ok_or_else(|| {
            Error::io("start a node".into())(io::Error::other("the sandbox was started without `node: true`"))
        })?;
        let dir = sandbox.dir().join(Node::NAME);
        fs::create_dir(&dir).map_err(Error::file("create", &dir))?;
        config::write(&dir)?;
        image::write(&dir.join("busybox.tar"))?;
        let relay = Relay::start();
        let supervisor = supervise(&dir, kubelet, &sandbox.dir().join(KUBELET_KUBECONFIG))?;
        let node = Node { supervisor: Mutex::new(supervisor), relay, dir };

        node.wait_for("the node's network", || async { node.dir.join("network-is-up").exists() }).await?;
        let port = sandbox.components().port;
        node.relay.add(node.pid(), (Ipv4Addr::LOCALHOST, port), port)?;
        node.relay.add(node.pid(), (IN_CLUSTER_ADDRESS, 443), port)?;

        let (admin, named) = (sandbox.admin(), object("v1", "Node", "", Node::NAME));
        let ready = || async { matches!(admin.get(&named).await, Ok(Some(found)) if is_ready(&found)) };
        node.wait_for("the node to be ready", ready).await?;
        Ok(node)
    }

    /// Like [`Sandbox::command`], but with the node's mounts, network and host name. It starts in `/`.
    ///
    /// It sees the host's files and devices. `/run` and `/var/log` are the node's own, and what it
    /// writes under `/var/lib` stays in the node. Its mounts reach the kubelet and pods. It keeps the
    /// host's process IDs, so that the child is the program itself and signals reach it.
    pub fn command(&self, sandbox: &Sandbox, program: impl AsRef<OsStr>) -> Command {
        let mut command = sandbox.command(tool::path("nsenter"));
        self.enter(&mut command).arg(program);
        command
    }

    /// Makes the proxy's kubeconfig work for a [`Node::command`].
    pub fn reach(&self, proxy: &Proxy) -> Result<(), Error> {
        self.relay.add(self.pid(), (Ipv4Addr::LOCALHOST, proxy.port()), proxy.port())
    }

    /// Makes the images of an OCI or Docker archive available to pods.
    pub fn import(&self, archive: impl AsRef<Path>) -> Result<(), Error> {
        let archive = std::path::absolute(&archive).map_err(Error::file("find", archive.as_ref()))?;
        let mut command = tool::command("nsenter");
        self.enter(&mut command).arg(tool::path("ctr")).env_remove("CONTAINERD_ADDRESS");
        tool::output(command.args(["--namespace=k8s.io", "images", "import"]).arg(archive)).map(drop)
    }

    /// What the containers of the latest pod of this name have printed so far. Fails if the kubelet has
    /// not yet started on such a pod.
    pub fn logs(&self, namespace: &str, pod: &str) -> Result<String, Error> {
        logs::read(&self.dir.join(config::POD_LOGS), namespace, pod)
            .map_err(Error::io(format!("read the logs of {namespace}/{pod}")))
    }

    fn enter<'a>(&self, nsenter: &'a mut Command) -> &'a mut Command {
        nsenter.arg(format!("--target={}", self.pid())).args(["--mount", "--net", "--uts", "--"])
    }

    async fn wait_for<Holds: Future<Output = bool>>(
        &self,
        what: &str,
        holds: impl Fn() -> Holds,
    ) -> Result<(), Error> {
        let check = || async {
            if let Ok(Some(status)) = self.supervisor().try_wait() {
                let (code, log) = (status.code().unwrap_or(-1), log_tail(&self.dir.join(LOG)));
                return Err(Error::Exited { program: "the node".into(), code, log });
            }
            Ok(holds().await.then_some(()))
        };
        eventually(what, check).await.map_err(|error| match error {
            Error::Never(what) => {
                let [own, kubelet] = [LOG, "kubelet.log"].map(|log| log_tail(&self.dir.join(log)));
                Error::Never(format!("{what}. The end of its logs:\n{own}\n{kubelet}"))
            }
            other => other,
        })
    }

    /// After a successful start the supervisor is reaped only on drop, so this ID is no one else's.
    fn pid(&self) -> u32 {
        self.supervisor().id()
    }

    fn supervisor(&self) -> MutexGuard<'_, Child> {
        self.supervisor.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        // This closes its input first.
        let _ = self.supervisor().wait();
    }
}

/// Not a [`Process`](crate::Process), which would be killed before it could clean up.
fn supervise(dir: &Path, kubelet: &Path, kubeconfig: &Path) -> Result<Child, Error> {
    let (script, log) = (dir.join("node.sh"), dir.join(LOG));
    fs::write(&script, SCRIPT).map_err(Error::file("write", &script))?;
    let stdout = File::create(&log).map_err(Error::file("create", &log))?;
    let stderr = stdout.try_clone().map_err(Error::file("open", &log))?;
    let cgroups = cgroups::plan(&format!("unmoor-node-{}", random_secret()))?;

    let mut command = tool::command("unshare");
    command.args(["--mount", "--propagation=slave", "--net", "--uts", "/bin/sh"]).arg(script).arg("outer");
    command.current_dir(dir).env_clear().env("HOME", dir);
    command.env("PATH", format!("{}:{}", tier::SYSTEM_PATH, std::env::var("PATH").unwrap_or_default()));
    command.env("NODE_NAME", Node::NAME).env("NODE_ADDRESS", config::NODE_ADDRESS);
    command.env("API_ADDRESS", IN_CLUSTER_ADDRESS.to_string()).env("SCRATCH_PREFIX", scratch::PREFIX);
    command.env("KUBELET", kubelet).env("KUBELET_KUBECONFIG", kubeconfig).env("CGROUPS", cgroups.join("\n"));
    command.stdin(Stdio::piped()).stdout(stdout).stderr(stderr).process_group(0);
    command.spawn().map_err(Error::io("run unshare".into()))
}

fn is_ready(node: &Value) -> bool {
    let mut conditions = node["status"]["conditions"].as_array().into_iter().flatten();
    conditions.any(|condition| condition["type"] == "Ready" && condition["status"] == "True")
}
