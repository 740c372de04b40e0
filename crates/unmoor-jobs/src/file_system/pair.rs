//! The claim and the volume through which one namespace has a file system in one mode.

use serde::Deserialize;
use serde_json::{Value, json};
use unmoor_api::names::{FILE_SYSTEM_LABEL, MODE_LABEL, NAMESPACE_LABEL, SOURCE_LABEL, VOLUME_UID_LABEL};
use unmoor_api::{AccessMode, SharedFileSystemSpec};
use unmoor_core::{Action, Key, Object, View};

/// Kubernetes wants a size, and nothing enforces it.
const CAPACITY: &str = "1";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pair {
    pub file_system: String,
    pub namespace: String,
    pub mode: AccessMode,
}

impl Pair {
    pub fn of_workers(file_system: &str, view: &View) -> Pair {
        Pair {
            file_system: file_system.to_owned(),
            namespace: view.home().to_owned(),
            mode: AccessMode::ReadWriteMany,
        }
    }

    /// The pair that a claim or a volume is part of. A copy of one under another name is of none.
    pub fn of(object: &Object) -> Option<Pair> {
        let is_claim = object.claim().is_some();
        let pair = Pair {
            file_system: object.label(FILE_SYSTEM_LABEL)?.to_owned(),
            namespace: if is_claim { object.namespace() } else { object.label(NAMESPACE_LABEL)? }.to_owned(),
            mode: AccessMode::deserialize(json!(object.label(MODE_LABEL)?)).ok()?,
        };
        (object.name() == if is_claim { pair.claim() } else { pair.volume() }).then_some(pair)
    }

    pub fn claim(&self) -> String {
        self.volume() + "c"
    }

    pub fn volume(&self) -> String {
        format!("{}-{}-{:?}-pv", self.file_system, self.namespace, self.mode).to_lowercase()
    }

    fn labels(&self, spec: &SharedFileSystemSpec) -> Value {
        json!({
            FILE_SYSTEM_LABEL: self.file_system,
            NAMESPACE_LABEL: self.namespace,
            MODE_LABEL: self.mode,
            SOURCE_LABEL: digest(spec),
        })
    }

    pub fn claim_manifest(&self, spec: &SharedFileSystemSpec) -> Value {
        json!({
            "metadata": {"namespace": self.namespace, "name": self.claim(), "labels": self.labels(spec)},
            "spec": {
                "accessModes": [self.mode],
                "storageClassName": "",
                "volumeName": self.volume(),
                "resources": {"requests": {"storage": CAPACITY}},
            },
        })
    }

    /// Admission keeps pods from writing, and where each pod has a mount of its own, so does that. Another CSI
    /// driver may stage one mount for all the volumes with a handle, which `ro` would spoil for the others.
    fn read_only_options(&self, spec: &SharedFileSystemSpec) -> Option<Vec<String>> {
        let applies = self.mode == AccessMode::ReadOnlyMany && (spec.nfs.is_some() || spec.lustre.is_some());
        let each = spec.mount_options.iter().flat_map(|options| options.split(','));
        let others = each.filter(|option| !["ro", "rw"].contains(option));
        applies.then(|| others.chain(["ro"]).map(String::from).collect())
    }

    /// For a volume that 0.1.0 made.
    pub fn make_read_only(&self, spec: &SharedFileSystemSpec, volume: &Object) -> Option<Action> {
        let is_writable = !volume.volume()?.mount_options.iter().any(|option| option == "ro");
        let options = self.read_only_options(spec).filter(|_| is_writable)?;
        Some(Action::patch(volume, json!({"spec": {"mountOptions": options}})))
    }

    pub fn volume_manifest(&self, spec: &SharedFileSystemSpec) -> Value {
        let mut body = json!({
            "accessModes": [self.mode],
            "capacity": {"storage": CAPACITY},
            "claimRef": {"namespace": self.namespace, "name": self.claim()},
            "mountOptions": self.read_only_options(spec).unwrap_or_else(|| spec.mount_options.clone()),
            "persistentVolumeReclaimPolicy": "Retain",
            "volumeMode": "Filesystem",
        });
        let (field, mut source) = source(spec);
        if self.mode == AccessMode::ReadOnlyMany && spec.host_path.is_none() {
            source["readOnly"] = json!(true);
        }
        body[field] = source;
        json!({"metadata": {"name": self.volume(), "labels": self.labels(spec)}, "spec": body})
    }
}

/// Kubernetes does not bind a pair again by itself, once one of the two has been replaced.
pub fn rebind(volume: &Object, claim: &Object) -> Option<Action> {
    let bound_to = volume.volume()?.claim_uid();
    if *bound_to == *claim.uid {
        (claim.label(VOLUME_UID_LABEL) != Some(&volume.uid))
            .then(|| Action::label(claim, VOLUME_UID_LABEL, &volume.uid))
    } else {
        let reference = json!({"namespace": claim.namespace(), "name": claim.name(), "uid": claim.uid, "resourceVersion": null});
        (!bound_to.is_empty() || claim.claim()?.is_lost)
            .then(|| Action::patch(volume, json!({"spec": {"claimRef": reference}})))
    }
}

fn source(spec: &SharedFileSystemSpec) -> (&'static str, Value) {
    match (&spec.lustre, &spec.nfs, &spec.host_path) {
        (Some(lustre), ..) => {
            let handle = format!("{}:/{}", lustre.mgs_nids, lustre.name);
            ("csi", json!({"driver": "lustre-csi.hpe.com", "fsType": "lustre", "volumeHandle": handle}))
        }
        (_, Some(nfs), _) => ("nfs", json!(nfs)),
        // Without the type, a node that lacks the mount would get an empty folder on its own disk.
        (_, _, Some(host)) => ("hostPath", json!({"path": host.path, "type": "Directory"})),
        _ => ("csi", json!(spec.csi)),
    }
}

/// Tells a file system from an earlier one of its name, and survives a restore, which a UID does not.
pub fn digest(spec: &SharedFileSystemSpec) -> String {
    let (field, source) = source(spec);
    let parts =
        ["driver", "volumeHandle", "server", "path"].map(|part| source[part].as_str().unwrap_or_default());
    parts.into_iter().fold(Key::of(field), Key::and).to_string()
}
