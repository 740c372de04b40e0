//! Runs unmoor's agent on devices of its own, and tells what it has left on them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::credentials::random_secret;
use crate::{Error, Process, Sandbox, Scratch};

/// The user that every agent acts as.
pub const AGENT_USER: &str = "system:serviceaccount:unmoor-system:unmoor-agent";

/// One node's folders and credentials. They outlast any one agent.
pub struct AgentHome {
    pub node: String,
    pub kubeconfig: PathBuf,
    pub state_dir: PathBuf,
    pub run_dir: PathBuf,
    pub scratch: Scratch,
}

impl AgentHome {
    /// unmoor must be installed. The Node is created if it does not exist.
    pub async fn new(sandbox: &Sandbox, node: &str) -> Result<AgentHome, Error> {
        let (kubeconfig, scratch) =
            (sandbox.kubeconfig_for_node("unmoor-system", "unmoor-agent", node).await?, Scratch::new()?);
        let [state_dir, run_dir] = ["state", "run"].map(|name| scratch.path().join(name));
        Ok(AgentHome { node: node.to_owned(), kubeconfig, state_dir, run_dir, scratch })
    }

    /// `unmoor` is a command for the binary. `kubeconfig` is this node's own, or that of a proxy.
    pub fn start(&self, mut unmoor: Command, kubeconfig: &Path) -> Result<Process, Error> {
        unmoor.env("KUBECONFIG", kubeconfig).args(["agent", "--node-name", &self.node]);
        unmoor.arg("--state-dir").arg(&self.state_dir).arg("--run-dir").arg(&self.run_dir);
        Process::spawn(unmoor, &self.scratch.path().join(format!("agent-{}.log", &random_secret()[..8])))
    }

    pub fn file(&self, uuid: &str) -> PathBuf {
        self.state_dir.join(format!("volumes/{uuid}.img"))
    }

    pub fn link(&self, uuid: &str) -> PathBuf {
        self.run_dir.join("volumes").join(uuid)
    }

    /// Each record, sparse file, loop device, link and mount, as `sort name`.
    pub fn traces(&self) -> Vec<String> {
        let listed = |sort: &str, folder: PathBuf| -> Vec<String> {
            let entries = fs::read_dir(folder).into_iter().flatten().flatten();
            entries.map(|entry| format!("{sort} {}", entry.file_name().display())).collect()
        };
        let backing = |device: PathBuf| {
            let path = Path::new("/sys/block").join(device.file_name()?).join("loop/backing_file");
            Some(format!("loop {}", fs::read_to_string(path).ok()?.trim().rsplit_once("/volumes/")?.1))
        };
        let mut traces = [
            listed("record", self.state_dir.join("records")),
            listed("file", self.state_dir.join("volumes")),
            listed("mount", self.run_dir.join("mounts")),
            listed("link", self.run_dir.join("volumes")),
            self.scratch.loops().into_iter().filter_map(backing).collect(),
        ]
        .concat();
        traces.sort();
        traces
    }
}
