//! The settings of the kubelet, containerd and the pods' network.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::image;
use crate::Error;

/// These addresses exist only in the node's network namespace, so every node can have the same.
pub(super) const NODE_ADDRESS: &str = "10.200.0.1";
const POD_RANGE: &str = "10.201.0.0/24";
pub(super) const POD_LOGS: &str = "pod-logs";

pub(super) fn write(dir: &Path) -> Result<(), Error> {
    let cni = dir.join("cni");
    fs::create_dir(&cni).map_err(Error::file("create", &cni))?;
    let files = [
        (dir.join("kubelet.json"), kubelet(dir).to_string()),
        (dir.join("containerd.toml"), containerd(&cni)),
        (cni.join("pods.conflist"), network().to_string()),
    ];
    files.iter().try_for_each(|(path, content)| fs::write(path, content).map_err(Error::file("write", path)))
}

fn kubelet(dir: &Path) -> Value {
    json!({
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "kind": "KubeletConfiguration",
        "containerRuntimeEndpoint": "unix:///run/containerd/containerd.sock",
        "podLogsDir": dir.join(POD_LOGS).to_string_lossy(),
        "volumePluginDir": "/var/lib/kubelet/flex",
        "enableServer": false,
        "healthzPort": 0,
        "authentication": {"webhook": {"enabled": false}},
        "authorization": {"mode": "AlwaysAllow"},
        // Fail rather than change a setting of the host's kernel.
        "protectKernelDefaults": true,
        "oomScoreAdj": 0,
        "makeIPTablesUtilChains": false,
        "resolvConf": "",
        "cgroupsPerQOS": false,
        "enforceNodeAllocatable": [],
        "failCgroupV1": false,
        "failSwapOn": false,
        // However full the machine is, no pod is evicted and no image is collected.
        "localStorageCapacityIsolation": false,
        "evictionHard": {"memory.available": "0%"},
        "imageGCHighThresholdPercent": 100,
    })
}

fn containerd(cni: &Path) -> String {
    let (image, cni) = (image::NAME, json!(cni.to_string_lossy()));
    format!(
        r#"version = 2
# It would make a folder in the host's /opt.
disabled_plugins = ["io.containerd.internal.v1.opt"]

[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "{image}"
# It would load a profile into the host's kernel.
disable_apparmor = true
restrict_oom_score_adj = true

[plugins."io.containerd.grpc.v1.cri".cni]
bin_dir = "/usr/lib/cni"
conf_dir = {cni}
"#
    )
}

fn network() -> Value {
    let addresses = json!({"type": "host-local", "subnet": POD_RANGE, "routes": [{"dst": "0.0.0.0/0"}]});
    json!({"cniVersion": "0.4.0", "name": "sandbox", "plugins": [{"type": "ptp", "ipam": addresses}]})
}
