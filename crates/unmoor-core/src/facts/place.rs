//! What erasing a volume removes, where that is a folder which other handles can lead to.

use std::fmt;

use serde_json::Value;

use super::Key;
use crate::json::text;

/// How erasing one volume touches another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlap {
    SameHandle,
    SameFolder,
    /// The other's folder lies inside this one's.
    Inside,
    /// The driver is unknown, and seems to name its storage after the claim.
    Suspected,
}

#[derive(Debug, Default)]
pub struct Place {
    /// Each from its server down to itself. The handle and the attributes may name one each.
    folders: Vec<Vec<Key>>,
    /// For an unknown driver: stands for the class and the claim's name.
    namesake: Option<Key>,
    /// The parts of its handle and attributes that are made of the claim's name.
    after_claim: Vec<Key>,
}

impl Place {
    pub(crate) fn of(spec: &Value) -> Place {
        let mut folders: Vec<Vec<Key>> = paths(spec).iter().map(|(root, path)| levels(root, path)).collect();
        folders.dedup();
        let [namespace, name] = ["namespace", "name"].map(|field| text(&spec["claimRef"][field]));
        if !folders.is_empty() || !spec["csi"].is_object() || name.is_empty() {
            return Place { folders, ..Place::default() };
        }
        let only_tells =
            |key: &str| key.to_lowercase().contains("pvc") || key.to_lowercase().contains("claim");
        let attributes = spec["csi"]["volumeAttributes"].as_object().into_iter().flatten();
        let parts = (attributes.filter(|(key, _)| !only_tells(key)).map(|(_, value)| text(value)))
            .chain(text(&spec["csi"]["volumeHandle"]).split(['#', ':', '|', ',']));
        let names_claim = |part: &&str| {
            part.split('/').any(|level| level == name) || (part.contains(namespace) && part.contains(name))
        };
        Place {
            folders,
            namesake: Some(Key::of(text(&spec["storageClassName"])).and(namespace).and(name)),
            after_claim: parts.filter(names_claim).map(Key::of).collect(),
        }
    }

    pub fn is_folder(&self) -> bool {
        !self.folders.is_empty()
    }

    /// The keys under which other volumes' [`Place::erases`] find this one.
    pub(crate) fn lies_in(&self) -> impl Iterator<Item = Key> {
        self.folders.iter().flatten().copied().chain(self.namesake)
    }

    pub fn erases(&self) -> impl Iterator<Item = Key> {
        self.folders.iter().filter_map(|levels| levels.last().copied()).chain(self.namesake)
    }

    /// `class_names_claims` is whether their class has a parameter that is filled in from the claim's name.
    pub fn overlap(&self, other: &Place, class_names_claims: bool) -> Option<Overlap> {
        if self.namesake.is_some() {
            let share_a_part = self.after_claim.iter().any(|part| other.after_claim.contains(part));
            return (self.namesake == other.namesake && (share_a_part || class_names_claims))
                .then_some(Overlap::Suspected);
        }
        if self.erases().any(|ours| other.erases().any(|theirs| theirs == ours)) {
            return Some(Overlap::SameFolder);
        }
        self.erases().any(|ours| other.lies_in().any(|level| level == ours)).then_some(Overlap::Inside)
    }
}

/// A name for each file system that the volume is a folder of, with the path in it.
fn paths(spec: &Value) -> Vec<(String, String)> {
    let csi = &spec["csi"];
    // These drivers read the names of their attributes in any case.
    let attribute = |name: &str| {
        let mut all = csi["volumeAttributes"].as_object().into_iter().flatten();
        all.find(|(key, _)| key.eq_ignore_ascii_case(name)).map_or("", |(_, value)| text(value))
    };
    let handle: Vec<&str> = text(&csi["volumeHandle"]).split('#').collect();
    let nfs = |path: &str| {
        let (server, path) = path.split_once('/')?;
        (!server.is_empty()).then(|| (format!("nfs {}", server.to_lowercase()), path.to_owned()))
    };
    let smb = |path: &str| ("smb".to_owned(), path.replace('\\', "/").to_lowercase());
    let found = match text(&csi["driver"]) {
        "nfs.csi.k8s.io" => {
            let by_attributes = ["server", "share", "subdir"].map(attribute).join("/");
            [nfs(&handle[..handle.len().min(3)].join("/")), nfs(&by_attributes)]
        }
        "smb.csi.k8s.io" => {
            let (source, below) = (attribute("source"), attribute("subdir"));
            let by_attributes = (!source.is_empty()).then(|| smb(&format!("{source}/{below}")));
            [Some(smb(&handle[..handle.len().min(2)].join("/"))), by_attributes]
        }
        driver @ ("file.csi.azure.com" | "blob.csi.azure.com") if handle.len() >= 3 => {
            // The fourth part of a file share's handle is a disk image in it, if any.
            let disk = handle.get(3).filter(|_| driver.starts_with("file.")).unwrap_or(&"");
            [Some((format!("{driver} {}", handle[1]), format!("{}/{disk}", handle[2]))), None]
        }
        driver if driver.ends_with("cephfs.csi.ceph.com") => ["subvolumePath", "rootPath"].map(|name| {
            let root = format!("cephfs {} {}", attribute("clusterID"), attribute("fsName"));
            Some((root, attribute(name).to_owned())).filter(|(_, path)| !path.is_empty())
        }),
        _ if spec["nfs"].is_object() => {
            [nfs(&format!("{}/{}", text(&spec["nfs"]["server"]), text(&spec["nfs"]["path"]))), None]
        }
        // A host's path may be one mount that every node has.
        _ => [("hostPath", &Value::Null), ("local", &spec["nodeAffinity"])].map(|(source, nodes)| {
            Some((format!("{source} {nodes}"), spec[source]["path"].as_str()?.to_owned()))
        }),
    };
    found.into_iter().flatten().collect()
}

fn levels(root: &str, path: &str) -> Vec<Key> {
    let mut levels = vec![Key::of(root)];
    for name in path.split('/').filter(|name| !["", "."].contains(name)) {
        match name {
            ".." => levels.truncate((levels.len() - 1).max(1)),
            _ => levels.extend(levels.last().map(|above| above.and(name))),
        }
    }
    levels
}

/// What the other volume has of the one that is erased, which is "it".
impl fmt::Display for Overlap {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Overlap::SameHandle => "has the same volume handle",
            Overlap::SameFolder => "has the same folder",
            Overlap::Inside => "has a folder inside its own",
            Overlap::Suspected => "may have the same storage, which their driver names after the claim",
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Overlap::*;
    use super::*;

    fn csi(driver: &str, handle: &str, attributes: Value) -> Value {
        json!({
            "csi": {"driver": driver, "volumeHandle": handle, "volumeAttributes": attributes},
            "storageClassName": "a",
            "claimRef": {"namespace": "shop", "name": "data"},
        })
    }

    #[test]
    fn erasing_a_folder_touches_the_volumes_in_it_and_no_others() {
        let nfs = |path: &str| json!({"nfs": {"server": "nas", "path": path}});
        let by_driver = |handle: &str| csi("nfs.csi.k8s.io", handle, json!({}));
        let by_hand =
            csi("nfs.csi.k8s.io", "any", json!({"server": "NAS", "share": "/srv/", "subDir": "app"}));
        let smb = |handle: &str| csi("smb.csi.k8s.io", handle, json!({}));
        let ceph =
            |key: &str, path: &str| csi("a.cephfs.csi.ceph.com", path, json!({"clusterID": "c", key: path}));
        let local = |node: &str, path: &str| json!({"local": {"path": path}, "nodeAffinity": node});
        let azure = |handle: &str| csi("file.csi.azure.com", handle, json!({}));
        for (erased, other, expected) in [
            (by_driver("nas#srv#app#pv-old#"), by_driver("nas#srv#app#pv-new#"), Some(SameFolder)),
            (by_driver("nas#srv#pv-old##"), by_driver("nas#srv#pv-new##"), None),
            (by_driver("nas/srv/app"), by_hand.clone(), Some(SameFolder)),
            (by_hand, nfs("/srv//app/db/../db"), Some(Inside)),
            (nfs("/srv/app"), nfs("/srv/app2"), None),
            (nfs("/srv/app"), nfs("/srv"), None),
            (nfs("/srv/app"), json!({"nfs": {"server": "other", "path": "/srv/app"}}), None),
            (smb("nas/share#App#pv-old#"), smb("nas/share#app#pv-new#"), Some(SameFolder)),
            (
                smb("nas/share#app"),
                csi("smb.csi.k8s.io", "a", json!({"source": "//nas/share/app/db"})),
                Some(Inside),
            ),
            (ceph("subvolumePath", "/volumes/a"), ceph("rootPath", "/volumes/a/b"), Some(Inside)),
            (azure("g#account#share##old"), azure("g#account#share##new"), Some(SameFolder)),
            (json!({"hostPath": {"path": "/d"}}), json!({"hostPath": {"path": "/d/e"}}), Some(Inside)),
            (local("a", "/d"), local("a", "/d/e"), Some(Inside)),
            (local("a", "/d"), local("b", "/d/e"), None),
        ] {
            let (ours, theirs) = (Place::of(&erased), Place::of(&other));
            assert_eq!(ours.overlap(&theirs, false), expected, "{erased} {other}");
            let is_found = ours.erases().any(|key| theirs.lies_in().any(|level| level == key));
            assert_eq!(is_found, expected.is_some(), "{erased} {other}");
        }
    }

    #[test]
    fn an_unknown_driver_is_suspected_only_if_it_names_storage_after_the_claim() {
        let place =
            |handle: &str, attributes: &Value| Place::of(&csi("example.com", handle, attributes.clone()));
        let harmless = json!({"csi.storage.k8s.io/pvc/name": "data", "pool": "ec-data-pool"});
        for (old, new, attributes, class_names_claims, expected) in [
            ("vol-1", "vol-2", &harmless, false, None),
            ("shop-data-pv1", "shop-data-pv2", &harmless, false, None),
            ("nas#shop/data#pv1", "nas#shop/data#pv2", &harmless, false, Some(Suspected)),
            ("pv1", "pv2", &json!({"subPath": "shop-data"}), false, Some(Suspected)),
            ("fs::ap-1", "fs::ap-2", &harmless, true, Some(Suspected)),
        ] {
            assert_eq!(
                place(old, attributes).overlap(&place(new, attributes), class_names_claims),
                expected,
                "{old}"
            );
        }
    }
}
