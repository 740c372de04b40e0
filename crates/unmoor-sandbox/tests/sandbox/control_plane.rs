use std::os::unix::fs::PermissionsExt;

use k8s_openapi::api::core::v1::{PersistentVolume, PersistentVolumeClaim, Pod};
use kube::api::{Api, ApiResource, DeleteParams, DynamicObject, GroupVersionKind};
use serde_json::json;

use crate::support::{create, eventually, exists, namespace, object, shared};

#[tokio::test]
async fn kubectl_acts_as_admin_and_a_service_account_is_bound_by_rbac() {
    let sandbox = shared().await;
    assert_eq!(sandbox.dir().metadata().unwrap().permissions().mode() & 0o777, 0o700);
    let whoami = ["auth", "whoami", "-o", "jsonpath={.status.userInfo.username}"];
    assert_eq!(sandbox.kubectl().args(whoami).output().await.unwrap().stdout, b"admin");

    let kubeconfig = sandbox.kubeconfig_for("default", "default").await.unwrap();
    let output =
        sandbox.kubectl().env("KUBECONFIG", kubeconfig).args(["get", "pods"]).output().await.unwrap();
    let refusal = String::from_utf8_lossy(&output.stderr);
    assert!(refusal.contains(r#""system:serviceaccount:default:default" cannot list"#), "{refusal}");

    let error = sandbox.kubeconfig_for("default", "absent").await.unwrap_err().to_string();
    assert!(error.contains("default/absent") && error.contains("not found"), "{error}");
}

#[tokio::test]
async fn a_fresh_namespace_takes_pods_at_once() {
    let sandbox = shared().await;
    namespace(sandbox, "pods").await;
    let pod =
        object(json!({"metadata": {"name": "db"}, "spec": {"containers": [{"name": "c", "image": "i"}]}}));
    let pod: Pod = Api::namespaced(sandbox.client(), "pods").create(&Default::default(), &pod).await.unwrap();
    assert_eq!(pod.status.unwrap().phase.unwrap(), "Pending");
}

#[tokio::test]
async fn the_garbage_collector_knows_the_initial_crds() {
    let sandbox = shared().await;
    let maps = namespace(sandbox, "owners").await;
    let kind = ApiResource::from_gvk(&GroupVersionKind::gvk("example.com", "v1", "Widget"));
    let widgets = Api::namespaced_with(sandbox.client(), "owners", &kind);
    let owner = widgets.create(&Default::default(), &DynamicObject::new("owner", &kind)).await.unwrap();
    let child = object(json!({"metadata": {"name": "child", "ownerReferences": [{
        "apiVersion": "example.com/v1", "kind": "Widget", "name": "owner", "uid": owner.metadata.uid,
    }]}}));
    maps.create(&Default::default(), &child).await.unwrap();

    widgets.delete("owner", &DeleteParams::foreground()).await.unwrap();
    let gone = eventually("the owner to go", async || widgets.get_opt("owner").await.unwrap().is_none());
    let before_the_next_discovery = std::time::Duration::from_secs(15);
    tokio::time::timeout(before_the_next_discovery, gone).await.unwrap();
    eventually("the child to go", async || !exists(&maps, "child").await).await;
}

#[tokio::test]
async fn a_host_path_volume_is_bound_and_reclaimed() {
    let sandbox = shared().await;
    namespace(sandbox, "claims").await;
    // The controller manager deletes only under /tmp.
    let data = tempfile::tempdir_in("/tmp").unwrap();
    let volume = object(json!({"metadata": {"name": "data"}, "spec": {
        "capacity": {"storage": "1Gi"}, "accessModes": ["ReadWriteOnce"],
        "persistentVolumeReclaimPolicy": "Delete", "hostPath": {"path": data.path()},
    }}));
    let volumes = Api::<PersistentVolume>::all(sandbox.client());
    volumes.create(&Default::default(), &volume).await.unwrap();
    let volume_phase = async || volumes.get("data").await.unwrap().status.unwrap().phase.unwrap();
    eventually("the volume to be available", async || volume_phase().await == "Available").await;
    let claim = object(json!({"metadata": {"name": "data"}, "spec": {
        "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}},
    }}));
    let claims = Api::<PersistentVolumeClaim>::namespaced(sandbox.client(), "claims");
    claims.create(&Default::default(), &claim).await.unwrap();
    eventually("the volume to be bound", async || volume_phase().await == "Bound").await;

    claims.delete("data", &Default::default()).await.unwrap();
    eventually("the volume to go", async || volumes.get_opt("data").await.unwrap().is_none()).await;
    assert!(!data.path().exists());
}

#[tokio::test]
async fn the_audit_log_has_each_write_once_as_soon_as_it_is_answered() {
    let sandbox = shared().await;
    let maps = namespace(sandbox, "audit").await;
    let mut cursor = sandbox.audit_cursor().await.unwrap();
    for round in 0..30 {
        let name = format!("map-{round}");
        create(&maps, &name).await.unwrap();
        assert!(exists(&maps, &name).await);
        create(&maps, &name).await.unwrap_err();
        let mut events = sandbox.audit_since(&mut cursor).await.unwrap();
        events.retain(|event| event.namespace == "audit" && event.resource == "configmaps");
        let seen: Vec<_> = events.iter().map(|e| (&*e.user, &*e.verb, &*e.name, e.code)).collect();
        assert_eq!(seen, [("admin", "create", &*name, 201), ("admin", "create", &*name, 409)]);
    }

    maps.delete("map-0", &DeleteParams::background()).await.unwrap();
    let mut events = sandbox.audit().await.unwrap();
    events.retain(|event| event.namespace == "audit" && event.name == "map-0");
    let [created, _, deleted] = &events[..] else { panic!("{events:?}") };
    assert!(created.response["metadata"]["uid"].is_string());
    assert!(created.response["metadata"]["managedFields"].is_null());
    assert_eq!(deleted.request["propagationPolicy"], "Background");
    assert!(created.received < created.completed && created.completed < deleted.completed);
}
