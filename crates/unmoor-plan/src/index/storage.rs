//! The facts that the planners of local volumes need.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;
use unmoor_api::names::{
    ABANDONED_ANNOTATION, DATA_ANNOTATION, PROVISIONERS, PUBLISHED_ANNOTATION, RELEASE_ANNOTATION,
    WAITING_ANNOTATION,
};
use unmoor_api::{
    LocalVolumeSpec, LvmLogicalVolume, ReclaimPolicy, Size, SparseLoopDevice, StorageNodeSpec,
    StorageNodeStatus, VolumeMode, VolumeStatus,
};

use super::facts::{own, status};
use super::object::{items, text};
use super::{Facts, Object};
use crate::agent::Pool;

/// The scheduler's choice for a claim. Removing it makes the scheduler choose again.
pub const SELECTED_NODE: &str = "volume.kubernetes.io/selected-node";

/// As an `fsType`. The kubelet runs `mkfs.<fsType>` on a device that looks blank, and there is no `mkfs.auto`.
pub const ANY_FILE_SYSTEM: &str = "auto";

#[derive(Debug)]
pub struct LocalVolume {
    pub spec: LocalVolumeSpec,
    pub status: VolumeStatus,
    pub data: Option<String>,
    pub published: Option<String>,
    pub release: String,
    pub abandoned: String,
}

/// What a PersistentVolume says in its source, which cannot be changed, if its path is like an agent's link.
#[derive(Debug)]
pub struct Published {
    pub uuid: String,
    /// The kubelet would make a file system on the device, if it saw none.
    pub may_be_formatted: bool,
}

#[derive(Debug)]
pub struct StorageNode {
    pub spec: StorageNodeSpec,
    pub status: StorageNodeStatus,
}

#[derive(Debug)]
pub struct Class {
    pub provisioner: String,
    pub parameters: Value,
    pub mount_options: Value,
    pub retains: bool,
    pub waits_for_consumer: bool,
    pub allows_growth: bool,
    /// As its user wrote it.
    pub delete_after: Option<String>,
    pub waiting_for: Option<String>,
}

/// What a claim asks of unmoor's provisioner.
#[derive(Debug)]
pub struct Request {
    pub class: String,
    pub node: Option<String>,
    pub mode: VolumeMode,
    pub bytes: Option<u64>,
    pub access_modes: Vec<String>,
    /// A field that a local volume cannot honour.
    pub unsupported: Option<&'static str>,
    pub waiting_for: Option<String>,
}

impl Class {
    pub fn is_ours(&self) -> bool {
        PROVISIONERS.contains(&self.provisioner.as_str())
    }

    pub fn backing(&self) -> Result<Backing, &'static str> {
        match (self.parameters["source"].as_str(), self.parameters["vgName"].as_str()) {
            (None | Some("file"), None) => Ok(Backing::File),
            (Some("sparse"), None) => Ok(Backing::SparseFile),
            (Some("lvm"), Some(group)) => Ok(Backing::Group(group.to_owned())),
            _ => Err("must have the parameter source: file, source: sparse, or source: lvm with vgName"),
        }
    }
}

/// What a class makes its volumes of.
#[derive(Clone, Debug, Default)]
pub enum Backing {
    #[default]
    File,
    SparseFile,
    Group(String),
}

impl StorageNode {
    /// The room in a volume group, or else for files. `None` if the node has no such group.
    pub fn pool(&self, group: Option<&str>) -> Option<Pool> {
        let status = &self.status;
        let (free, size) = match group {
            None => (&status.sparse_free, &status.sparse_size),
            Some(name) => {
                status.volume_groups.iter().find(|found| found.name == name).map(|it| (&it.free, &it.size))?
            }
        };
        let [free, size] = [free, size].map(|text| Size::Text(text.clone()).bytes());
        Some(Pool { free: free?, size: size.unwrap_or_default() })
    }
}

impl Backing {
    pub fn group(self) -> Option<String> {
        if let Backing::Group(group) = self { Some(group) } else { None }
    }

    /// The source and the reclaim policy of a new volume.
    pub fn spec(self, size: Size) -> LocalVolumeSpec {
        let allocated = matches!(self, Backing::File);
        match self.group() {
            None => LocalVolumeSpec {
                sparse_loop_device: Some(SparseLoopDevice { size, allocated }),
                reclaim_policy: Some(ReclaimPolicy::Delete),
                ..LocalVolumeSpec::default()
            },
            // Whoever gets these extents next, through unmoor or not, may be another tenant.
            Some(vg_name) => LocalVolumeSpec {
                lvm_logical_volume: Some(LvmLogicalVolume { vg_name, size }),
                reclaim_policy: Some(ReclaimPolicy::Wipe),
                ..LocalVolumeSpec::default()
            },
        }
    }
}

impl Object {
    pub fn local_volume(&self) -> Option<&LocalVolume> {
        if let Facts::LocalVolume(volume) = &self.facts { Some(volume) } else { None }
    }

    pub fn storage_node(&self) -> Option<&StorageNode> {
        if let Facts::StorageNode(node) = &self.facts { Some(node) } else { None }
    }

    pub fn class(&self) -> Option<&Class> {
        if let Facts::Class(class) = &self.facts { Some(class) } else { None }
    }
}

pub(super) fn annotation(json: &Value, key: &str) -> Option<String> {
    json["metadata"]["annotations"][key].as_str().map(String::from)
}

pub(super) fn bytes(quantity: &Value) -> Option<u64> {
    Size::deserialize(quantity).ok()?.bytes()
}

/// Of a claim or a volume.
pub(super) fn class_name(json: &Value) -> &str {
    let by_annotation = json["metadata"]["annotations"]["volume.beta.kubernetes.io/storage-class"].as_str();
    by_annotation.unwrap_or(text(&json["spec"]["storageClassName"]))
}

pub(super) fn local_volume(json: &Value) -> Facts {
    own(json, |spec| {
        Facts::LocalVolume(Box::new(LocalVolume {
            spec,
            status: status(json).unwrap_or_default(),
            data: annotation(json, DATA_ANNOTATION),
            published: annotation(json, PUBLISHED_ANNOTATION),
            release: annotation(json, RELEASE_ANNOTATION).unwrap_or_default(),
            abandoned: annotation(json, ABANDONED_ANNOTATION).unwrap_or_default(),
        }))
    })
}

pub(super) fn published(spec: &Value) -> Option<Box<Published>> {
    let (_, uuid) = text(&spec["local"]["path"]).rsplit_once("/volumes/")?;
    let may_be_formatted = spec["volumeMode"] != "Block" && spec["local"]["fsType"] != ANY_FILE_SYSTEM;
    (!uuid.contains('/')).then(|| Box::new(Published { uuid: uuid.to_owned(), may_be_formatted }))
}

pub(super) fn storage_node(json: &Value) -> Facts {
    own(json, |spec| {
        Facts::StorageNode(Box::new(StorageNode { spec, status: status(json).unwrap_or_default() }))
    })
}

pub(super) fn class(json: &Value) -> Facts {
    Facts::Class(Box::new(Class {
        provisioner: text(&json["provisioner"]).into(),
        parameters: json["parameters"].clone(),
        mount_options: json["mountOptions"].clone(),
        retains: json["reclaimPolicy"] == "Retain",
        waits_for_consumer: json["volumeBindingMode"] == "WaitForFirstConsumer",
        allows_growth: json["allowVolumeExpansion"] == true,
        delete_after: unmoor_api::marks::delete_after(json).map(String::from),
        waiting_for: annotation(json, WAITING_ANNOTATION),
    }))
}

pub(super) fn lease(json: &Value) -> Facts {
    let spec = &json["spec"];
    let renewed = text(&spec["renewTime"]).parse::<Timestamp>().ok();
    let lasts = jiff::SignedDuration::from_secs(spec["leaseDurationSeconds"].as_i64().unwrap_or_default());
    let is_held = !text(&spec["holderIdentity"]).is_empty();
    let expires = renewed.filter(|_| is_held).and_then(|renewed| renewed.checked_add(lasts).ok());
    Facts::Lease { expires, trouble: annotation(json, WAITING_ANNOTATION) }
}

/// Kubernetes names the provisioner on a claim once no existing volume fits it.
pub(super) fn request(json: &Value) -> Option<Box<Request>> {
    let provisioner = text(&json["metadata"]["annotations"]["volume.kubernetes.io/storage-provisioner"]);
    PROVISIONERS.contains(&provisioner).then_some(())?;
    let spec = &json["spec"];
    Some(Box::new(Request {
        class: class_name(json).into(),
        node: annotation(json, SELECTED_NODE),
        mode: VolumeMode::deserialize(&spec["volumeMode"]).unwrap_or_default(),
        bytes: bytes(&spec["resources"]["requests"]["storage"]),
        access_modes: items(&spec["accessModes"]).map(|mode| text(mode).to_owned()).collect(),
        unsupported: ["selector", "dataSource", "dataSourceRef"]
            .into_iter()
            .find(|field| spec[*field].is_object()),
        waiting_for: annotation(json, WAITING_ANNOTATION),
    }))
}
