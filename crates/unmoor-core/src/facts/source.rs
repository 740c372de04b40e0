//! Tells when two PersistentVolumes lead to the same storage.

use std::collections::BTreeSet;

use serde_json::Value;

use super::Key;
use crate::json::text;

/// In-tree sources whose disks a CSI volume may name too: the field, its ID, and the driver.
const MIGRATED: [(&str, &str, &str); 5] = [
    ("awsElasticBlockStore", "volumeID", "ebs.csi.aws.com"),
    ("azureDisk", "diskURI", "disk.csi.azure.com"),
    ("cinder", "volumeID", "cinder.csi.openstack.org"),
    ("gcePersistentDisk", "pdName", "pd.csi.storage.gke.io"),
    ("portworxVolume", "volumeID", "pxd.portworx.com"),
];
const NOT_A_SOURCE: [&str; 3] = ["capacity", "claimRef", "nodeAffinity"];
/// The fields of a source that say how it is mounted, and not what it is.
const MANNER: [&str; 7] = ["fsType", "readOnly", "type", "secretRef", "user", "keyring", "secretFile"];

/// Equal for volumes that share their storage.
pub fn handle(spec: &Value) -> Key {
    let of_driver = |driver: &str, id: &Value| {
        let is_migrated = MIGRATED.iter().any(|(_, _, migrated)| *migrated == driver);
        let id = if is_migrated { text(id).rsplit('/').next().unwrap_or_default() } else { text(id) };
        Key::of(driver).and(id)
    };
    if spec["csi"].is_object() {
        return of_driver(text(&spec["csi"]["driver"]), &spec["csi"]["volumeHandle"]);
    }
    if let Some((field, id, driver)) = MIGRATED.iter().find(|(field, ..)| spec[field].is_object()) {
        return of_driver(driver, &spec[field][id]);
    }
    let sources =
        spec.as_object().into_iter().flatten().filter(|(name, _)| !NOT_A_SOURCE.contains(&name.as_str()));
    let fields = sources.filter_map(|(_, source)| source.as_object()).flatten();
    let place = if spec["local"].is_object() { spec["nodeAffinity"].to_string() } else { String::new() };
    fields.filter(|(name, _)| !MANNER.contains(&name.as_str())).fold(Key::of(&place), |key, (name, value)| {
        key.and(name).and(value.to_string().trim_end_matches(['"', '/']))
    })
}

/// What the storage behind a volume is called, for someone who looks for it there.
pub fn name(spec: &Value) -> Box<str> {
    let in_tree = MIGRATED.iter().map(|(field, id, _)| &spec[field][id]);
    let known = [&spec["csi"]["volumeHandle"], &spec["local"]["path"], &spec["hostPath"]["path"]];
    if let Some(name) = known.into_iter().chain(in_tree).find_map(Value::as_str) {
        return name.into();
    }
    let sources =
        spec.as_object().into_iter().flatten().filter(|(name, _)| !NOT_A_SOURCE.contains(&name.as_str()));
    let fields = sources.filter_map(|(_, source)| source.as_object()).flatten();
    let named = fields.filter(|(name, _)| !MANNER.contains(&name.as_str()));
    Vec::from_iter(named.filter_map(|(name, value)| Some(format!("{name}={}", value.as_str()?))))
        .join(",")
        .into()
}

/// The Secrets that a volume's driver is given, each as `namespace/name`.
pub fn secrets(json: &Value) -> Box<[String]> {
    let of_deletion = ["namespace", "name"].map(|part| {
        &json["metadata"]["annotations"][format!("volume.kubernetes.io/provisioner-deletion-secret-{part}")]
    });
    let fields = json["spec"]["csi"].as_object().into_iter().flatten();
    let of_driver =
        fields.filter(|(name, _)| name.ends_with("SecretRef")).map(|(_, it)| [&it["namespace"], &it["name"]]);
    let named = of_driver.chain([of_deletion]).filter(|[_, name]| !text(name).is_empty());
    let ids = BTreeSet::from_iter(named.map(|id| id.map(text).join("/")));
    ids.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn volumes_share_a_handle_only_if_they_name_one_disk() {
        let csi = |driver: &str, id: &str| json!({"csi": {"driver": driver, "volumeHandle": id}});
        let local = |node: &str| json!({"local": {"path": "/d"}, "nodeAffinity": {"required": node}});
        for (a, b, shared) in [
            (csi("a", "1"), json!({"csi": {"driver": "a", "volumeHandle": "1", "readOnly": true}}), true),
            (csi("a", "1"), csi("b", "1"), false),
            (csi("a", "x/1"), csi("a", "y/1"), false),
            (
                csi("ebs.csi.aws.com", "vol-1"),
                json!({"awsElasticBlockStore": {"volumeID": "aws://z/vol-1"}}),
                true,
            ),
            (
                json!({"hostPath": {"path": "/d/"}}),
                json!({"hostPath": {"path": "/d", "type": ""}, "capacity": {"storage": "1"}}),
                true,
            ),
            (
                json!({"nfs": {"server": "a", "path": "/"}}),
                json!({"nfs": {"server": "b", "path": "/"}}),
                false,
            ),
            (local("a"), local("b"), false),
        ] {
            assert_eq!(handle(&a) == handle(&b), shared, "{a} {b}");
        }
    }
}
