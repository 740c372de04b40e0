//! What explanations read of an object, beyond what planners do.

use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;
use serde_json::Value;
use unmoor_api::Size;
use unmoor_api::names::PROVISIONERS;
use unmoor_core::{Fields, Kind, Object, items, text};

/// A kind that is not named here is read as metadata only.
pub fn details(kind: &Kind) -> Fields {
    let own: &[&str] = match (kind.group(), kind.name()) {
        ("", "Pod") => &[
            "spec / nodeName",
            "spec / terminationGracePeriodSeconds",
            "status / phase",
            "status / conditions",
        ],
        ("", "Namespace") => &["spec / finalizers", "status / conditions"],
        ("", "Node") => &["status / conditions"],
        ("", "Service") => &["spec / type"],
        ("", "Event") => &[
            "involvedObject",
            "type",
            "message",
            "lastTimestamp",
            "eventTime",
            "series",
            "reportingComponent",
        ],
        ("", "PersistentVolumeClaim") => &[
            "metadata / creators",
            "spec / dataSource",
            "spec / dataSourceRef",
            "spec / volumeAttributesClassName",
            "status / capacity",
            "status / currentVolumeAttributesClassName",
        ],
        ("", "PersistentVolume") => &[
            "spec / nodeAffinity",
            "spec / volumeAttributesClassName",
            "status / lastPhaseTransitionTime",
            "spec / awsElasticBlockStore / volumeID",
            "spec / azureDisk / diskURI",
            "spec / csi / driver",
            "spec / csi / volumeHandle",
            "spec / gcePersistentDisk / pdName",
            "spec / hostPath / path",
            "spec / local / path",
            "spec / nfs",
        ],
        ("apps", "Deployment" | "StatefulSet" | "DaemonSet") => &[
            "spec / replicas",
            "spec / ordinals",
            "spec / template / spec / containers",
            "spec / template / spec / serviceAccountName",
            "status / readyReplicas",
            "status / numberReady",
        ],
        ("storage.k8s.io", "VolumeAttachment") => {
            &["spec / attacher", "status / detachError", "status / attachError"]
        }
        ("storage.k8s.io", "StorageClass") => &["provisioner", "volumeBindingMode"],
        ("snapshot.storage.k8s.io" | "groupsnapshot.storage.k8s.io", name) if !name.ends_with("Class") => {
            &["metadata / annotations", "spec", "status"]
        }
        ("discovery.k8s.io", "EndpointSlice") => &["endpoints"],
        ("apiregistration.k8s.io", "APIService") => &["spec / service", "status / conditions"],
        ("admissionregistration.k8s.io", _) => &["spec", "webhooks"],
        _ => &[],
    };
    let common = [
        "metadata / deletionTimestamp",
        "metadata / deletionGracePeriodSeconds",
        "metadata / finalizer managers",
        "metadata / annotations / unmoor.dev/waiting-for",
    ];
    Fields::of(&[own, &common].concat())
}

pub fn time(value: &Value) -> Option<Timestamp> {
    text(value).parse().ok()
}

pub fn bytes(value: &Value) -> u64 {
    Size::deserialize(value).ok().and_then(|size| size.bytes()).unwrap_or(0)
}

/// Zero until the claim is bound.
pub fn capacity(claim: &Object) -> u64 {
    bytes(&claim.value()["status"]["capacity"]["storage"])
}

/// Null if the object has no such condition.
pub fn condition<'a>(object: &'a Value, name: &str) -> &'a Value {
    items(&object["status"]["conditions"]).find(|found| found["type"] == name).unwrap_or(&Value::Null)
}

/// When the delete was asked for. `deletionTimestamp` is the end of the grace period.
pub fn deleted_at(object: &Object) -> Option<Timestamp> {
    let meta = &object.value()["metadata"];
    let grace = SignedDuration::from_secs(meta["deletionGracePeriodSeconds"].as_i64().unwrap_or(0));
    time(&meta["deletionTimestamp"])?.checked_sub(grace).ok()
}

/// Whether a requirement of a label or node selector holds for a label's value.
pub fn satisfies(requirement: &Value, value: Option<&str>) -> bool {
    let is_listed = value.is_some_and(|value| items(&requirement["values"]).any(|listed| listed == value));
    match text(&requirement["operator"]) {
        "In" => is_listed,
        "NotIn" => !is_listed,
        "DoesNotExist" => value.is_none(),
        _ => value.is_some(),
    }
}

/// Whether a volume's claim is gone, and it is for its provisioner to remove.
pub fn awaits_reclaim(object: &Object) -> bool {
    object.volume().is_some_and(|volume| !volume.retained && volume.has_lost_claim())
}

/// How the storage system knows a volume's disk.
pub fn handle(volume: &Object) -> Option<String> {
    let spec = &volume.value()["spec"];
    let nfs = || Some(format!("{}:{}", spec["nfs"]["server"].as_str()?, text(&spec["nfs"]["path"])));
    let fields = [
        "/csi/volumeHandle",
        "/awsElasticBlockStore/volumeID",
        "/azureDisk/diskURI",
        "/gcePersistentDisk/pdName",
        "/hostPath/path",
        "/local/path",
    ];
    fields.iter().find_map(|field| spec.pointer(field)?.as_str()).map(String::from).or_else(nfs)
}

/// Whether a volume was deleted without the finalizer that makes an external provisioner erase it all the same.
pub fn will_leak(volume: &Object) -> bool {
    let is_external =
        |name: &String| !name.starts_with("kubernetes.io/") && !PROVISIONERS.contains(&name.as_str());
    volume.terminating
        && volume
            .volume()
            .is_some_and(|facts| facts.deletes && facts.provisioners.last().is_some_and(is_external))
        && !volume.has_finalizer("external-provisioner.volume.kubernetes.io/finalizer")
}

/// For the JSON of a Deployment, a StatefulSet or a DaemonSet.
pub fn has_ready_pod(workload: &Value) -> bool {
    workload["status"]["readyReplicas"].as_i64().or(workload["status"]["numberReady"].as_i64()) > Some(0)
}
