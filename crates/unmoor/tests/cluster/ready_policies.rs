//! The policies in `policies/`, with the roles in their own files.

use crate::world::*;

const FUSION: &str = include_str!("../../policies/fusion-storage-client.yaml");
const LUSTRE: &str = include_str!("../../policies/lustre-in-use.yaml");

#[test]
fn each_file_ends_with_the_role_that_its_policy_needs() {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/policies"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let checked = files.inspect(|file| {
        let role = stdout(
            &std::process::Command::new(BINARY).args(["rbac", "--offline", "-f"]).arg(file).output().unwrap(),
        );
        assert!(
            role.contains("kind: ClusterRole") && std::fs::read_to_string(file).unwrap().ends_with(&role),
            "{file:?}"
        );
    });
    assert!(checked.count() >= 3);
}

#[tokio::test]
async fn the_operator_has_no_wildcard_and_deletes_only_what_policies_select() {
    let world = World::with_zalando().await;
    world.install("fusion-storage-client", FUSION).await;
    world.install("lustre-in-use", LUSTRE).await;
    let role = world
        .admin
        .get(&object("rbac.authorization.k8s.io/v1", "ClusterRole", "", "unmoor-operator"))
        .await
        .unwrap()
        .unwrap();
    assert!(!role["rules"].to_string().contains('*'));

    let deleting =
        role["rules"].as_array().unwrap().iter().filter(|rule| rule["verbs"].to_string().contains("delete"));
    let deleting = deleting.filter(|rule| rule["apiGroups"] != json!(["unmoor.dev"]));
    let mut resources: Vec<&str> =
        deleting.flat_map(|rule| rule["resources"].as_array().unwrap()).filter_map(Value::as_str).collect();
    resources.sort();
    assert_eq!(resources, ["persistentvolumeclaims", "storageclassclaims", "storageclients"]);
}

#[tokio::test]
async fn fusion_halts_for_volumes_however_they_are_found_then_goes_in_order() {
    let world = World::new().await;
    world.install("fusion-storage-client", FUSION).await;
    let offering = world.create(fusion_offering(&world.ns)).await;
    let other_kind = world
        .create(with(fusion_offering(&world.ns), json!({"metadata": {"name": "df"}, "spec": {"kind": "DF"}})))
        .await;
    let client = world.create(fusion_client(&world.ns)).await;
    world.create(fusion_class_claim("block", &client)).await;
    let foreign = world.create(fusion_class_claim("foreign", &fusion_client("elsewhere"))).await;
    let class = with(
        object("storage.k8s.io/v1", "StorageClass", "", "ceph"),
        json!({"provisioner": "x.rbd.csi.ceph.com"}),
    );
    world.create(class).await;
    let any = |name: &str, driver: &str| volume(name, driver, "Retain", &claim(&world.ns, name, json!({})));
    let volumes = [
        world
            .create(with(
                any("by-driver", "x.cephfs.csi.ceph.com"),
                json!({"spec": {"storageClassName": "deleted"}}),
            ))
            .await,
        world
            .create(annotated(
                any("by-annotation", "example.com"),
                "pv.kubernetes.io/provisioned-by",
                "y.rbd.csi.ceph.com",
            ))
            .await,
        world
            .create(with(any("by-class", "example.com"), json!({"spec": {"storageClassName": "ceph"}})))
            .await,
    ];
    world.create(any("unrelated", "ebs.csi.aws.com")).await;
    world.tracking(&offering, 2).await;
    world.delete(&offering).await;

    let expected = ["by-annotation", "by-class", "by-driver"].map(|name| format!("VolumeExists {name}"));
    world
        .status(&offering, |status| status["phase"] == "Blocked" && entries(&status["blockers"]) == expected)
        .await;
    assert_eq!(world.deletes().await, [""; 0]);
    for volume in &volumes {
        world.delete(volume).await;
    }
    world.done(&offering).await;
    assert_eq!(world.deletes().await, ["block", "ocs-storageclient"]);
    world.assert_gone([&offering]).await;
    world.assert_untouched([&foreign]).await;
    assert_eq!(world.admin.records(&other_kind).await.unwrap().len(), 0);
}

#[tokio::test]
async fn lustre_is_held_by_its_own_claims_users_in_any_namespace() {
    let world = World::new().await;
    world.install("lustre-in-use", LUSTRE).await;
    let file_system = world.create(lustre(&world.ns, "kauai")).await;
    let mut pods = Vec::new();
    for (space, of) in [("physics", "kauai"), ("biology", "kauai"), ("chemistry", "kauai-two")] {
        world.create(namespace(space)).await;
        let claim = world.create(lustre_claim(of, space)).await;
        pods.push(world.create(pod(space, space, &[name(&claim)])).await);
    }
    world.tracking(&file_system, 0).await;
    world.delete(&file_system).await;
    world
        .status(&file_system, |s| {
            s["phase"] == "Blocked" && entries(&s["blockers"]) == ["InUse biology", "InUse physics"]
        })
        .await;
    world.delete(&pods[0]).await;
    world.status(&file_system, |status| entries(&status["blockers"]) == ["InUse biology"]).await;
    world.assert_held(&file_system).await;

    world.delete(&pods[1]).await;
    world.done(&file_system).await;
    world.assert_gone([&file_system]).await;
    assert_eq!(world.deletes().await, [""; 0]);
}
