//! What planners read of a PersistentVolumeClaim.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;
use unmoor_api::VolumeMode;
use unmoor_api::names::{PROVISIONERS, WAITING_ANNOTATION};

use super::cover::Cover;
use super::shape::Shape;
use super::sizes::Sizes;
use crate::json::{annotation, bytes, class_name, items, text};

/// The scheduler's choice for a claim. Removing it makes the scheduler choose again.
pub const SELECTED_NODE: &str = "volume.kubernetes.io/selected-node";

#[derive(Debug)]
pub struct Claim {
    pub volume: Option<Box<str>>,
    /// The claim that this one is still being cloned from.
    pub cloning: Option<Box<str>>,
    pub request: Option<Box<Request>>,
    pub sizes: Sizes,
    pub shape: Shape,
    pub is_bound: bool,
    pub is_lost: bool,
    pub is_temporary: bool,
    pub class: Box<str>,
    /// Since when no pod has named it, where Kubernetes notes that.
    pub unused_since: Option<Timestamp>,
    pub(crate) cover: Option<Box<Cover>>,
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

pub fn read(json: &Value) -> Claim {
    let spec = &json["spec"];
    let source = [&spec["dataSourceRef"], &spec["dataSource"]]
        .into_iter()
        .find(|source| source["kind"] == "PersistentVolumeClaim" && text(&source["apiGroup"]).is_empty());
    Claim {
        volume: spec["volumeName"].as_str().filter(|name| !name.is_empty()).map(Box::from),
        cloning: source
            .filter(|_| json["status"]["phase"] != "Bound")
            .map(|source| text(&source["name"]).into()),
        request: request(json),
        sizes: Sizes::read(json),
        shape: Shape::read(spec),
        is_bound: json["status"]["phase"] == "Bound",
        is_lost: json["status"]["phase"] == "Lost",
        is_temporary: unmoor_api::is_temporary(json),
        class: class_name(json).into(),
        unused_since: items(&json["status"]["conditions"])
            .find(|condition| condition["type"] == "Unused" && condition["status"] == "True")
            .and_then(|condition| text(&condition["lastTransitionTime"]).parse().ok()),
        cover: Cover::read(json),
    }
}

/// Kubernetes names the provisioner on a claim once no existing volume fits it.
fn request(json: &Value) -> Option<Box<Request>> {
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
