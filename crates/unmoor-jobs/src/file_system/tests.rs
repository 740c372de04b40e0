use serde_json::{Value, json};
use unmoor_core::testing::TestCluster;
use unmoor_core::{Registry, kinds};

use super::*;
use crate::movement::{MOVEMENT, MOVEMENT_SPEC, MOVER_SPEC};

const VOLUME: &str = "/nas-hpc-readwritemany-pv";
const CLAIM: &str = "hpc/nas-hpc-readwritemany-pvc";

/// The file system `nas` has given the namespace `hpc` a claim, and is deleted.
fn deleted() -> TestCluster {
    deleted_with(&["ReadWriteMany"])
}

fn deleted_with(modes: &[&str]) -> TestCluster {
    let specs = [&FILE_SYSTEM_SPEC, &MOVEMENT_SPEC, &MOVER_SPEC];
    let mut cluster =
        TestCluster::installed(specs.into_iter().fold(<Registry>::default(), Registry::with_kind).kinds());
    cluster.patch(&kinds::NAMESPACE, "/hpc", json!({}));
    let spec = json!({"mountRoot": "/nas", "nfs": {"server": "nas", "path": "/"}, "namespaces": {"hpc": {"modes": modes}}});
    cluster.patch(&FILE_SYSTEM, "/nas", json!({"spec": spec}));
    cluster.settle(&FILE_SYSTEM_PLANNER, "/nas");
    cluster.delete(&FILE_SYSTEM, "/nas");
    cluster
}

fn mounting() -> Value {
    json!({"spec": {"volumes": [{"persistentVolumeClaim": {"claimName": CLAIM.trim_start_matches("hpc/")}}]}})
}

/// Each write without its object's name, and then each blocker.
fn course(cluster: &mut TestCluster) -> Vec<String> {
    let writes = cluster.settle(&FILE_SYSTEM_PLANNER, "/nas");
    let blockers = cluster.json(&FILE_SYSTEM, "/nas")["status"]["blockers"].as_array().into_iter().flatten();
    let blockers =
        blockers.map(|it| format!("{} {}", it["reason"].as_str().unwrap(), it["kind"].as_str().unwrap()));
    writes.iter().map(|write| write.rsplit_once(' ').unwrap().0.to_owned()).chain(blockers).collect()
}

#[test]
fn a_claim_goes_after_its_users_and_once_its_volume_is_retained() {
    let mut cluster = deleted();
    cluster.patch(&kinds::VOLUME, VOLUME, json!({"spec": {"persistentVolumeReclaimPolicy": "Delete"}}));
    cluster.patch(&kinds::CLAIM, CLAIM, json!({"metadata": {"finalizers": ["example.com/slow"]}}));
    assert_eq!(
        course(&mut cluster),
        ["Patch PersistentVolume", "Delete PersistentVolumeClaim", "Terminating PersistentVolumeClaim"]
    );

    let mut cluster = deleted();
    cluster.patch(&kinds::STATEFUL_SET, "hpc/app", json!({"spec": {"template": mounting()}}));
    cluster.patch(&kinds::POD, "hpc/reader", mounting());
    assert_eq!(course(&mut cluster), ["InUse Pod", "InUse StatefulSet"]);
    cluster.delete(&kinds::STATEFUL_SET, "hpc/app");
    cluster.delete(&kinds::POD, "hpc/reader");
    assert_eq!(
        course(&mut cluster),
        ["Delete PersistentVolumeClaim", "Delete PersistentVolume", "Patch SharedFileSystem"]
    );
}

#[test]
fn a_volume_waits_for_a_claim_that_lost_its_labels_and_for_the_pods_of_one_that_was_forced_away() {
    let mut unlabelled = deleted();
    unlabelled.patch(&kinds::CLAIM, CLAIM, json!({"metadata": {"labels": null}}));
    assert_eq!(course(&mut unlabelled)[0], "InUse PersistentVolumeClaim");
    assert!(unlabelled.json(&FILE_SYSTEM, "/nas")["status"].to_string().contains("has volume"));
    unlabelled.patch(&kinds::CLAIM, CLAIM, json!({"spec": {"volumeName": "other"}}));
    assert_eq!(course(&mut unlabelled)[0], "Delete PersistentVolume");

    let mut forced = deleted();
    forced.patch(&kinds::POD, "hpc/reader", mounting());
    forced.delete(&kinds::CLAIM, CLAIM);
    assert_eq!(course(&mut forced), ["InUse Pod"]);
}

#[test]
fn no_claim_goes_while_another_is_in_use() {
    let mut cluster = deleted_with(&["ReadWriteMany", "ReadOnlyMany"]);
    cluster.patch(&kinds::POD, "hpc/reader", mounting());
    assert_eq!(course(&mut cluster), ["InUse Pod"]);
}

#[test]
fn a_namespace_that_loses_its_grant_waits_only_for_its_own_copies() {
    let (mut cluster, mount) = (deleted(), json!({"fileSystem": "nas", "root": "/nas", "uid": "nas"}));
    cluster.patch(&MOVEMENT, "hpc/copy", json!({
        "metadata": {"annotations": {"unmoor.dev/accepted": "copy"}, "finalizers": ["unmoor.dev/movement"]},
        "spec": {"source": {"path": "/nas/a"}, "destination": {"path": "/nas/b"}, "userID": 1000, "groupID": 1000},
        "status": {"state": "Running", "route": {"source": mount, "destination": mount}},
    }));
    let copies =
        |namespace| removal::copies("nas", removal::Extent::Namespace(namespace), &cluster.view()).unwrap();
    assert_eq!([copies("hpc").len(), copies("lab").len()], [1, 0]);
}
