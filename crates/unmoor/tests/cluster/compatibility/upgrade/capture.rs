//! Turns what the last release has stored into its folder of samples.

use std::fs;
use std::path::Path;

use super::super::{fields, files, released_definitions, stored};
use super::lab::*;
use crate::cluster::*;

/// Besides unmoor's own kinds, those that it marks.
const MARKED: [(&str, &str); 9] = [
    ("v1", "Namespace"),
    ("v1", "PersistentVolume"),
    ("v1", "PersistentVolumeClaim"),
    ("v1", "Pod"),
    ("storage.k8s.io/v1", "StorageClass"),
    ("rbac.authorization.k8s.io/v1", "ClusterRole"),
    ("apiextensions.k8s.io/v1", "CustomResourceDefinition"),
    ("acid.zalan.do/v1", "postgresql"),
    (TENANTS, "Tenant"),
];

/// A release's samples are captured once, since each run has other UIDs and times.
pub async fn unless_it_is_stored(lab: &Lab, other_records: Vec<String>) {
    let version = version();
    let folder = stored().join(&version);
    if folder.join("objects.yaml").exists() {
        return;
    }
    let write =
        |file: &str, text: &str| fs::write(folder.join(file), without_this_machine(lab, text)).unwrap();
    let _ = fs::remove_dir_all(folder.join("records"));
    fs::create_dir_all(folder.join("records")).unwrap();
    write("crds.yaml", &succeeds(lab.unmoor("crds").await));
    let records = files(&lab.state.join("records")).into_iter().map(|file| fs::read_to_string(file).unwrap());
    for record in records.chain(other_records) {
        let fields: Value = serde_json::from_str(&record).unwrap();
        write(&format!("records/{}.json", fields["uuid"].as_str().unwrap()), &record);
    }
    let list = json!({"apiVersion": "v1", "kind": "List", "items": objects(lab, &released_definitions(&folder)).await});
    let heading =
        format!("# What {version} stored in a run of `cargo xtask upgrade`. Never edit this file.\n");
    write("objects.yaml", &(heading + &serde_saphyr::to_string(&list).unwrap()));
    println!("What it has stored is now in {}.", folder.display());
}

/// All that there is now, and from the audit log each earlier version that shows a further field or name.
async fn objects(lab: &Lab, definitions: &[Value]) -> Vec<Value> {
    let ours =
        definitions.iter().map(|definition| (API, definition["spec"]["names"]["kind"].as_str().unwrap()));
    let kinds = Vec::from_iter(ours.chain(MARKED));
    let mut samples = Vec::new();
    for (api_version, kind) in &kinds {
        samples.extend(lab.admin.list(&object(api_version, kind, "", ""), "").await.unwrap());
    }
    samples.retain(|sample| !fields::of_sample(definitions, sample).is_empty());
    let mut shown =
        fields::Fields::from_iter(samples.iter().flat_map(|it| fields::of_sample(definitions, it)));
    // The latest version of an object is as a rule its fullest.
    for write in lab.sandbox.audit().await.unwrap().into_iter().rev() {
        let news = &fields::of_sample(definitions, &write.response) - &shown;
        if !news.is_empty() && kinds.iter().any(|(_, kind)| write.response["kind"] == *kind) {
            shown.extend(news);
            samples.push(write.response);
        }
    }
    samples.sort_by_key(|sample| kinds.iter().position(|(_, kind)| sample["kind"] == *kind));
    samples.into_iter().map(without_noise).collect()
}

/// Of the kinds whose body unmoor does not write, only the metadata stays.
fn without_noise(mut sample: Value) -> Value {
    let is_whole =
        sample["apiVersion"] == API || sample["kind"].as_str().unwrap().starts_with("PersistentVolume");
    sample
        .as_object_mut()
        .unwrap()
        .retain(|field, _| is_whole || ["apiVersion", "kind", "metadata"].contains(&&**field));
    let metadata = sample["metadata"].as_object_mut().unwrap();
    metadata.retain(|field, _| !["managedFields", "resourceVersion"].contains(&&**field));
    sample
}

fn without_this_machine(lab: &Lab, text: &str) -> String {
    let path = |path: &Path| path.to_str().unwrap().to_owned();
    let text = text.replace(&path(&lab.state), "/var/lib/unmoor").replace(&path(lab.scratch.path()), "/srv");
    for folder in [lab.scratch.path(), lab.sandbox.dir()] {
        assert!(!text.contains(folder.file_name().unwrap().to_str().unwrap()), "{folder:?} is in a sample");
    }
    text
}
