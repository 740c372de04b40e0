//! The DaemonSet of a DataMover.

use serde_json::{Value, json};
use unmoor_api::DataMoverSpec;
use unmoor_api::names::{API_VERSION, MOVER_LABEL, MOVER_NAME, ROOT_LABEL, TEMPLATE_LABEL, WORKER_MOUNTS};
use unmoor_core::{Action, Key, Object, View, kinds};

const PORT: u16 = 8080;
/// To start a copy as another user, and to stop it.
const CAPABILITIES: [&str; 3] = ["SETUID", "SETGID", "KILL"];
/// For a copy as root to read everything, and to keep owners and devices.
const ROOT_CAPABILITIES: [&str; 6] = ["CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "MKNOD", "SETFCAP"];

#[derive(Clone)]
pub struct Mounted {
    pub claim: String,
    pub root: String,
}

/// `crew` is the name of a DataMover, or the label of some of its spares.
pub fn daemon_set_name(crew: &str) -> String {
    format!("{MOVER_NAME}-{}", crew.replace('_', "-"))
}

pub fn create(mover: &Object, crew: &str, spec: Value, view: &View) -> Action {
    let owner = json!({"apiVersion": API_VERSION, "kind": mover.kind.name(), "name": mover.name(), "uid": mover.uid, "controller": true});
    let metadata = json!({
        "namespace": view.home(), "name": daemon_set_name(crew), "labels": {MOVER_LABEL: crew}, "ownerReferences": [owner],
    });
    Action::create_from(&kinds::DAEMON_SET, json!({"metadata": metadata, "spec": spec}))
}

/// The DaemonSet's spec, and the digest that its pods are labelled with.
pub fn daemon_set(crew: &str, spec: &DataMoverSpec, mounts: &[Mounted]) -> (Value, String) {
    let from_pod =
        |name: &str, field: &str| json!({"name": name, "valueFrom": {"fieldRef": {"fieldPath": field}}});
    let volume = |(index, mount): (usize, &Mounted)| {
        let name = format!("file-system-{index}");
        (
            json!({"name": name, "persistentVolumeClaim": {"claimName": mount.claim}}),
            json!({"name": name, "mountPath": mount.root}),
        )
    };
    let job_storage = (
        json!({"name": "job-storage", "hostPath": {"path": format!("{}/mounts", spec.run_dir.as_deref().unwrap_or("/run/unmoor")), "type": "DirectoryOrCreate"}}),
        json!({"name": "job-storage", "mountPath": WORKER_MOUNTS, "mountPropagation": "HostToContainer"}),
    );
    let (volumes, volume_mounts): (Vec<Value>, Vec<Value>) =
        mounts.iter().enumerate().map(volume).chain([job_storage]).unzip();
    let (arguments, more): (&[&str], &[&str]) =
        if spec.allow_root { (&["mover", "--allow-root"], &ROOT_CAPABILITIES) } else { (&["mover"], &[]) };
    let logs = spec.log_format.iter().flat_map(|format| ["--log-format", format]);
    let arguments: Vec<&str> = arguments.iter().copied().chain(logs).collect();
    // Not a flag, which an older image would refuse.
    let listen = json!({"name": "UNMOOR_LISTEN", "value": format!(":{PORT}")});
    let mut pod = json!({
        "serviceAccountName": MOVER_NAME,
        "nodeSelector": spec.node_selector,
        "tolerations": spec.tolerations,
        "enableServiceLinks": false,
        "volumes": volumes,
        "containers": [{
            "name": "mover",
            "image": spec.image,
            "imagePullPolicy": spec.image_pull_policy,
            "args": arguments,
            "env": [from_pod("NODE_NAME", "spec.nodeName"), from_pod("POD_UID", "metadata.uid"), listen],
            "ports": [{"name": "http", "containerPort": PORT}],
            "volumeMounts": volume_mounts,
            "terminationMessagePolicy": "FallbackToLogsOnError",
            "securityContext": {
                "runAsUser": 0,
                "readOnlyRootFilesystem": true,
                "allowPrivilegeEscalation": false,
                "capabilities": {"drop": ["ALL"], "add": ([&CAPABILITIES, more].concat())},
            },
        }],
    });
    if let Some(label) = &spec.se_linux_type {
        pod["securityContext"] = json!({"seLinuxOptions": {"type": label}});
    }
    let digest = Key::of(&pod.to_string()).to_string();
    let labels = json!({
        MOVER_LABEL: crew, TEMPLATE_LABEL: digest, ROOT_LABEL: spec.allow_root.to_string(),
        // The chart's Service selects by these.
        "app.kubernetes.io/name": "unmoor", "app.kubernetes.io/component": "mover",
    });
    let daemon_set = json!({
        "selector": {"matchLabels": {MOVER_LABEL: crew}},
        // With any less, one worker that is not ready would keep the others on their old mounts.
        "updateStrategy": {"type": "RollingUpdate", "rollingUpdate": {"maxUnavailable": "100%"}},
        "template": {"metadata": {"labels": labels}, "spec": pod},
    });
    (daemon_set, digest)
}
