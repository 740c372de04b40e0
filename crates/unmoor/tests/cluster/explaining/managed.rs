//! What `plan` says of deletes that another controller carries on.

use super::stage::*;

const ARGO: &str = "resources-finalizer.argocd.argoproj.io";
const OPTIONS: &str = "argocd.argoproj.io/sync-options";
const FLUX: &str = "finalizers.fluxcd.io";
const PRUNE: &str = "kustomize.toolkit.fluxcd.io/prune";

async fn marked_disks(stage: &Stage, marks: &[(&str, &str, &str)]) {
    for (name, key, value) in marks {
        let (claim, _) = stage.disk(name, "Delete", json!({})).await;
        stage.patch(&claim, annotated(json!({}), key, value)).await;
    }
}

/// In GiB, and whether that is all.
async fn destroyed(stage: &Stage, object: &str) -> (u64, bool) {
    let plan = stage.json(&format!("plan {object}")).await;
    (plan["destroyedBytes"].as_u64().unwrap() >> 30, plan["complete"] == true)
}

#[tokio::test]
async fn an_application_takes_what_it_lists_by_the_rules_of_argo_cd() {
    let stage = Stage::new("argo").await;
    let marks = [
        ("orders", OPTIONS, "Prune=false"),
        ("asked", OPTIONS, "Delete=confirm"),
        ("kept", OPTIONS, "Validate=false, Delete=false"),
        ("helm", "helm.sh/resource-policy", "keep"),
    ];
    marked_disks(&stage, &marks).await;
    let mut resources = Vec::from_iter(marks.map(|(name, ..)| json!({"version": "v1", "kind": "PersistentVolumeClaim", "namespace": "argo", "name": name})));
    resources.push(json!({"group": "apiextensions.k8s.io", "kind": "CustomResourceDefinition", "name": "postgresqls.acid.zalan.do"}));
    let app = held(object("argoproj.io/v1alpha1", "Application", stage.ns, "shop"), &[ARGO]);
    let app = stage.create(with(app, json!({"status": {"resources": resources}}))).await;
    let plan = stage.json("plan application/shop").await;
    assert_eq!(names(&plan, "removes"), ["shop", "orders", "asked", "argo-orders", "argo-asked"]);
    assert_eq!(names(&plan, "keeps"), ["postgresqls.acid.zalan.do", "helm", "kept"]);
    assert_eq!(names(&plan, "waits"), ["asked"]);
    assert_says(&plan["warnings"], "which Argo CD ignores");
    assert_eq!(destroyed(&stage, "application/shop").await, (2, true));

    for (change, expected) in [
        (json!({"spec": {"syncPolicy": {"syncOptions": ["Delete=false"]}}}), (1, false)),
        (held(json!({"spec": null}), &[ARGO, "post-delete-finalizer.argocd.argoproj.io"]), (2, false)),
        (
            held(json!({"spec": {"destination": {"name": "prod"}}}), &[&format!("{ARGO}/background")]),
            (0, false),
        ),
        (held(json!({"spec": null}), &[]), (0, true)),
    ] {
        stage.patch(&app, change.clone()).await;
        assert_eq!(destroyed(&stage, "application/shop").await, expected, "{change}");
    }

    stage.running("argocd-application-controller", &["argocd"]).await;
    let user = stage.create(stage.pod_on("n1", "user", &["orders"], "Succeeded")).await;
    stage.delete(&stage.patch(&app, held(json!({}), &[ARGO])).await).await;
    stage.delete(&claim(stage.ns, "orders", json!({}))).await;
    stage.follow(&stage.says("why application/shop").await, "Next").await;
    stage.gone(&user).await;
}

/// flux2#1462 and flux2#2752
#[tokio::test]
async fn a_kustomization_takes_its_inventory_if_it_prunes() {
    let (stage, tenant) = (Stage::new("flux").await, Stage::new("tenant").await);
    marked_disks(
        &stage,
        &[("data", "helm.sh/resource-policy", "keep"), ("kept", PRUNE, "Disabled"), ("moved", "a", "b")],
    )
    .await;
    marked_disks(&tenant, &[("inner", PRUNE, "disabled")]).await;
    let other =
        json!({"kustomize.toolkit.fluxcd.io/name": "other", "kustomize.toolkit.fluxcd.io/namespace": "flux"});
    stage.patch(&claim(stage.ns, "moved", json!({})), json!({"metadata": {"labels": other}})).await;
    let ids = ["data", "kept", "moved"]
        .map(|name| format!("flux_{name}__PersistentVolumeClaim"))
        .into_iter()
        .chain(["_tenant__Namespace".to_owned()]);
    let status =
        json!({"inventory": {"entries": Vec::from_iter(ids.map(|id| json!({"id": id, "v": "v1"})))}});
    let apps = held(object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", stage.ns, "apps"), &[FLUX]);
    let apps = stage.create(with(apps, json!({"status": status}))).await;
    for (spec, expected) in [
        (json!({"prune": true}), (2, true)),
        (json!({"prune": false}), (0, true)),
        (json!({"deletionPolicy": "Delete"}), (2, true)),
        (json!({"suspend": true}), (0, true)),
        (json!({"suspend": false, "prune": true, "deletionPolicy": "Orphan"}), (0, true)),
        (json!({"deletionPolicy": null, "kubeConfig": {"secretRef": {"name": "prod"}}}), (0, false)),
    ] {
        stage.patch(&apps, json!({"spec": spec})).await;
        assert_eq!(destroyed(&stage, "kustomization/apps").await, expected, "{spec}");
    }
}

/// flux2#5035
#[tokio::test]
async fn a_helm_release_heeds_helms_mark_and_not_the_kustomize_controllers() {
    let stage = Stage::new("charts").await;
    marked_disks(&stage, &[("influx", PRUNE, "disabled"), ("kept", "helm.sh/resource-policy", "keep")]).await;
    let labels = json!({"helm.toolkit.fluxcd.io/name": "db", "helm.toolkit.fluxcd.io/namespace": "charts"});
    for name in ["influx", "kept"] {
        stage.patch(&claim(stage.ns, name, json!({})), json!({"metadata": {"labels": labels}})).await;
    }
    let release =
        stage.create(held(object("helm.toolkit.fluxcd.io/v2", "HelmRelease", stage.ns, "db"), &[FLUX])).await;
    assert_eq!(destroyed(&stage, "helmrelease/db").await, (2, false));
    stage
        .patch(
            &claim(stage.ns, "kept", json!({})),
            json!({"metadata": {"annotations": {"helm.sh/resource-policy": null}}}),
        )
        .await;
    let by_the_chart =
        "annotate pvc/kept -n charts helm.sh/resource-policy=keep --field-manager=helm-controller";
    succeeds(stage.sandbox.kubectl().args(by_the_chart.split(' ')).output().await.unwrap());
    assert_eq!(destroyed(&stage, "helmrelease/db").await, (1, false));
    assert_says(stage.says("plan helmrelease/db").await, "which Flux ignores");
    let entries =
        ["influx", "kept"].map(|name| json!({"id": format!("charts_{name}__PersistentVolumeClaim")}));
    stage.admin.set_status(&release, json!({"inventory": {"entries": entries}})).await.unwrap();
    assert_eq!(destroyed(&stage, "helmrelease/db").await, (1, false));
    stage.patch(&release, json!({"spec": {"uninstall": {"disableHooks": true}}})).await;
    assert_eq!(destroyed(&stage, "helmrelease/db").await, (1, true));
}

#[tokio::test]
async fn a_delete_that_takes_a_storage_systems_records_or_its_driver_is_never_called_harmless() {
    let (stage, system) = (Stage::alone("pg").await, "longhorn-system");
    stage
        .disk(
            "data",
            "Delete",
            json!({"spec": {"csi": {"driver": "driver.longhorn.io", "volumeHandle": "pvc-1111"}}}),
        )
        .await;
    stage.define("longhorn.io/v1", "Volume").await;
    stage.create(namespace(system)).await;
    stage.create(held(object("longhorn.io/v1", "Volume", system, "pvc-1111"), &["longhorn.io"])).await;
    let answer = stage.says("plan crd/volumes.longhorn.io").await;
    assert_says(&answer, "named like the disk of persistentvolume/pg-data (1.0 GiB, bound to claim pg/data)");
    assert_says(&answer, "Storage destroyed: at least 0 B");

    stage.deployment("longhorn-manager", 0).await;
    stage.deployment("web", 0).await;
    assert_says(
        stage.says("plan deploy/longhorn-manager").await,
        "the driver driver.longhorn.io, which has 1 bound volume",
    );
    assert_eq!(stage.json("plan deploy/web").await["warnings"], json!([]));
    for (name, finalizer, is_complete) in
        [("odd", "example.com/cleanup", false), ("plain", "batch.kubernetes.io/job-tracking", true)]
    {
        stage.create(held(stage.config_map(name), &[finalizer])).await;
        assert_eq!(destroyed(&stage, &format!("cm/{name}")).await, (0, is_complete));
    }
}

#[tokio::test]
async fn a_rendered_chart_with_a_repeated_key_and_thousands_of_documents_is_read() {
    let stage = Stage::new("rendered").await;
    stage.create(stage.config_map("a")).await;
    let file = tempfile::NamedTempFile::new().unwrap();
    let map =
        "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n  labels:\n    app: a\n    app: b\n---\n";
    std::fs::write(&file, map.repeat(5000) + ZALANDO).unwrap();
    assert_says(stage.says(&format!("plan cm/a -f {}", file.path().display())).await, "Removes (1)");
}
