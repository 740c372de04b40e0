use serde_json::{Value, json};
use unmoor_api::names::{DEVICE_FINALIZER, DRIVER, POLICY_FINALIZER, TRASH_ANNOTATION, TRASH_FINALIZER};
use unmoor_core::testing::TestCluster;
use unmoor_core::{KindInfo, Served};

use super::UninstallStep::*;
use super::*;
use crate::{Features, registry};

const FROM_HOME: &str = "unmoor-system/lus";

fn kind_of(manifest: &Value) -> Kind {
    Kind::new(text(&manifest["apiVersion"]), text(&manifest["kind"]))
}

fn installed() -> TestCluster {
    let mut cluster = TestCluster::new(registry(Features::ALL).kinds());
    for manifest in unmoor_api::manifests(&cluster.inputs.home) {
        cluster.put(&kind_of(&manifest), json!({"metadata": {"name": manifest["metadata"]["name"]}}));
    }
    cluster
}

fn find(cluster: &TestCluster) -> Uninstall {
    let served = |kind: &Kind| Served {
        kind: kind.clone(),
        info: KindInfo { plural: String::new(), namespaced: false },
        spellings: Vec::new(),
        versions: Vec::new(),
        collectable: true,
    };
    let kinds = [&*kinds::CLAIM, &kinds::VOLUME, &kinds::ROLE, &kinds::POD].map(served).into();
    let served = ServedKinds { kinds, stale: Vec::new() };
    Uninstall::find(registry(Features::ALL).kinds(), &served, &cluster.view()).unwrap()
}

/// The writes of a step, round by round.
fn rounds(cluster: &mut TestCluster, step: UninstallStep) -> Vec<Vec<String>> {
    let (uninstall, mut rounds) = (find(cluster), Vec::new());
    while let Work { actions, .. } = uninstall.work(step, &cluster.view()).unwrap()
        && !actions.is_empty()
    {
        rounds.push(cluster.apply(&actions));
        assert!(rounds.len() < 10, "{step:?} never ends");
    }
    rounds
}

fn writes(cluster: &mut TestCluster, step: UninstallStep) -> Vec<String> {
    rounds(cluster, step).concat()
}

fn add_claim(cluster: &mut TestCluster, id: &str, metadata: Value, policy: &str) {
    let (namespace, name) = id.split_once('/').unwrap();
    cluster.patch(&kinds::CLAIM, id, json!({"metadata": metadata, "spec": {"volumeName": name}}));
    let claim = json!({"namespace": namespace, "name": name, "uid": name});
    let spec = json!({"persistentVolumeReclaimPolicy": policy, "claimRef": claim});
    cluster.patch(&kinds::VOLUME, &format!("/{name}"), json!({"spec": spec}));
}

fn with_local_volume() -> TestCluster {
    let mut cluster = installed();
    let spec = json!({"nodeName": "a", "sparseLoopDevice": {"size": "1Gi"}});
    cluster.patch(
        &LOCAL_VOLUME,
        "/disk",
        json!({"metadata": {"finalizers": [DEVICE_FINALIZER]}, "spec": spec}),
    );
    cluster
}

#[test]
fn operators_stand_down_first_the_guards_go_early_and_the_definition_that_holds_operators_back_goes_last() {
    let mut cluster = installed();
    cluster.patch(&POLICY, "/apps", json!({}));
    assert_eq!(
        writes(&mut cluster, StandDown),
        [format!("Patch CustomResourceDefinition {POLICY_DEFINITION}")]
    );
    assert!(ways_out().contains(&format!("crd/{POLICY_DEFINITION} {UNINSTALLING_ANNOTATION}-")));
    let guards = writes(&mut cluster, Guards);
    assert_eq!(guards.len(), 2 * GUARDS.len(), "each has a binding: {guards:?}");
    assert_eq!(writes(&mut cluster, Policies), ["Delete TeardownPolicy apps"]);

    let [others, last] = &rounds(&mut cluster, Definitions)[..] else { panic!("not two rounds") };
    assert_eq!(others.len(), unmoor_api::definitions().len() - 1);
    assert_eq!(last, &[format!("Delete CustomResourceDefinition {POLICY_DEFINITION}")]);
    writes(&mut cluster, Rest);
    for manifest in unmoor_api::manifests(&cluster.inputs.home) {
        let id = format!("/{}", text(&manifest["metadata"]["name"]));
        assert_eq!(cluster.json(&kind_of(&manifest), &id), &Value::Null);
    }
}

#[test]
fn a_kept_claims_volume_is_retained_before_a_guard_or_a_mark_goes() {
    for step in [Guards, Marks] {
        let mut cluster = installed();
        let metadata = json!({"annotations": {KEEP_ANNOTATION: "true"}, "finalizers": [TRASH_FINALIZER]});
        add_claim(&mut cluster, "shop/data", metadata, "Delete");
        let [first, _] = &rounds(&mut cluster, step)[..] else { panic!("not two rounds") };
        assert_eq!(first, &["Patch PersistentVolume data"]);
    }
}

#[test]
fn only_the_roles_of_policies_go_and_only_at_the_end() {
    let mut cluster = installed();
    let aggregated = json!({AGGREGATE_LABEL: "true"});
    for (name, metadata) in [
        ("/unmoor-policy-apps", json!({"labels": aggregated, "finalizers": [POLICY_FINALIZER]})),
        ("/unmoor-policy-by-hand", json!({})),
        ("/extra-rights", json!({"labels": aggregated})),
    ] {
        cluster.patch(&kinds::ROLE, name, json!({"metadata": metadata}));
    }
    assert_eq!(writes(&mut cluster, Marks), [""; 0]);
    let of_roles = writes(&mut cluster, Rest).into_iter().filter(|write| write.contains("ClusterRole"));
    assert_eq!(
        Vec::from_iter(of_roles),
        ["Patch ClusterRole unmoor-policy-apps", "Delete ClusterRole unmoor-policy-apps"]
    );
}

#[test]
fn a_kind_that_cannot_be_listed_is_noted_unless_it_must_be_swept() {
    for (forbidden, is_noted) in [(&*kinds::POD, true), (&kinds::CLAIM, false)] {
        let mut cluster = installed();
        cluster.forbidden = Some(forbidden.clone());
        assert_eq!(find(&cluster).unlisted, Vec::from_iter(is_noted.then(|| forbidden.clone())));
    }
}

#[test]
fn a_local_volume_is_kept_before_it_is_deleted_and_is_abandoned_only_if_no_agent_runs() {
    for has_agent in [true, false] {
        let mut cluster = with_local_volume();
        if has_agent {
            let spec =
                json!({"holderIdentity": "a", "renewTime": cluster.inputs.now, "leaseDurationSeconds": 60});
            cluster.patch(&kinds::OWN_LEASE, "unmoor-system/unmoor-agent-a", json!({"spec": spec}));
        }
        let first = find(&cluster).work(Volumes, &cluster.view()).unwrap();
        cluster.apply(&first.actions);
        let marked = cluster.object(&LOCAL_VOLUME, "/disk");
        assert!(marked.keeps_all() && !marked.terminating);

        assert_eq!(writes(&mut cluster, Volumes)[0], "Delete LocalVolume disk");
        // Only an agent takes its finalizer off a volume that was not abandoned.
        assert_eq!(cluster.json(&LOCAL_VOLUME, "/disk").is_null(), !has_agent);
    }
}

#[test]
fn only_a_local_volumes_own_persistent_volume_is_taken_out_of_the_trash_first() {
    let mark = json!({"volumeUID": "disk", "reclaimPolicy": "Delete", "claim": {}}).to_string();
    for (uuid, mark, first) in [
        ("disk", Some(&mark), "Patch PersistentVolume disk"),
        ("disk", None, "Patch LocalVolume disk"),
        ("other", Some(&mark), "Patch LocalVolume disk"),
    ] {
        let mut cluster = with_local_volume();
        let spec = json!({"local": {"path": format!("/run/unmoor/volumes/{uuid}")}, "persistentVolumeReclaimPolicy": "Retain"});
        cluster.patch(
            &kinds::VOLUME,
            "/disk",
            json!({"metadata": {"annotations": {TRASH_ANNOTATION: mark}}, "spec": spec}),
        );
        assert_eq!(writes(&mut cluster, Volumes)[0], first);
    }
}

#[test]
fn the_workers_go_with_their_claims_and_then_their_volumes_unless_that_would_erase_something() {
    let uninstalled = |policy: &str, namespace: &str| {
        let mut cluster = installed();
        cluster.patch(&MOVER, "/default", json!({}));
        cluster.patch(
            &kinds::DAEMON_SET,
            "unmoor-system/mover",
            json!({"metadata": {"labels": {MOVER_LABEL: "a"}}}),
        );
        cluster.patch(&kinds::DAEMON_SET, "unmoor-system/agent", json!({}));
        add_claim(&mut cluster, FROM_HOME, json!({"labels": {FILE_SYSTEM_LABEL: "lus"}}), policy);
        let labels = json!({FILE_SYSTEM_LABEL: "lus", NAMESPACE_LABEL: namespace});
        cluster.patch(&kinds::VOLUME, "/lus", json!({"metadata": {"labels": labels}}));
        writes(&mut cluster, Volumes)
    };
    let all = ["Delete DaemonSet mover", "Delete PersistentVolumeClaim lus", "Delete PersistentVolume lus"];
    assert_eq!(uninstalled("Retain", "unmoor-system"), all);
    assert_eq!(uninstalled("Retain", "hpc"), all[..2]);
    assert_eq!(uninstalled("Delete", "unmoor-system"), all[..1]);
}

#[test]
fn the_capacities_that_nodes_offered_go_too() {
    let mut cluster = installed();
    cluster.patch(&STORAGE_NODE, "/a", json!({}));
    let labels = json!({"csi.storage.k8s.io/drivername": DRIVER});
    cluster.patch(&kinds::CAPACITY, "unmoor-system/a", json!({"metadata": {"labels": labels}}));
    assert_eq!(writes(&mut cluster, Volumes), ["Delete CSIStorageCapacity a"]);
}
