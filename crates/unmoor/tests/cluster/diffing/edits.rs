//! Edits that strand data, are rejected, or take a safeguard away, with no unmoor in the cluster.

use super::repo::*;

const TEMPLATES: &str = "/spec/volumeClaimTemplates/0";

#[tokio::test]
async fn a_rename_strands_the_claims_that_stay() {
    let repo = Repo::new("renames").await;
    let (db, kept) = (set("db", 2, "Retain", "Retain"), [disk("files"), web("web", &["files"])]);
    repo.deploy(&[&kept[..], std::slice::from_ref(&db)].concat(), 3).await;
    let with_files = |more: &[Value]| [&kept[..], more].concat();

    let renamed = repo.change(&with_files(&[set("pg", 2, "Retain", "Retain")]), "").await;
    renamed
        .is("4 stranded: pgdata-db-0 pgdata-db-1")
        .says("statefulset/pg is new")
        .says("starts on an empty volume");
    repo.change(&with_files(&[]), "").await.is("4 stranded: pgdata-db-0 pgdata-db-1").says("nothing uses it");
    let template = edited(&db, &format!("{TEMPLATES}/metadata/name"), json!("data"));
    repo.change(&with_files(&[template]), "").await.is("4 stranded: pgdata-db-0 pgdata-db-1; refused: db");
    let shifted = edited(&db, "/spec/ordinals", json!({"start": 1}));
    repo.change(&with_files(&[shifted]), "").await.is("4 stranded: pgdata-db-0");

    let clone = with(
        disk("copy"),
        json!({"spec": {"dataSource": {"kind": "PersistentVolumeClaim", "name": "files"}}}),
    );
    for (new, brief) in [
        (vec![disk("fresh"), web("web", &["fresh"])], "4 stranded: files"),
        (vec![disk("fresh"), web("site", &["fresh"])], "4 stranded: files"),
        (vec![web("web", &[])], "4 stranded: files"),
        (vec![web("web", &["mistyped"])], "4 stranded: files"),
        (vec![set("web", 1, "Retain", "Retain")], "4 stranded: files"),
        (vec![clone, web("web", &["copy"])], "0"),
        (vec![web("site", &["files"])], "0"),
        (vec![], "0"),
    ] {
        repo.change(&[&new[..], &[disk("files"), db.clone()]].concat(), "").await.is(brief);
    }
    for replicas in [0, 1, 5] {
        repo.change(&with_files(&[set("db", replicas, "Retain", "Retain")]), "").await.is("0");
    }
}

#[tokio::test]
async fn an_edit_is_refused_exactly_if_the_api_server_rejects_it() {
    let repo = Repo::new("immutable").await;
    let class = with(
        object("storage.k8s.io/v1", "StorageClass", "", &repo.ns),
        json!({"provisioner": "a.io/b", "parameters": {"a": "b"}}),
    );
    let volume = with(
        volume(&repo.ns, "a.io", "Retain", &json!({})),
        json!({"spec": {"claimRef": null, "storageClassName": "none"}}),
    );
    let (files, db) = (
        with(disk("files"), json!({"spec": {"volumeMode": "Filesystem"}})),
        set("db", 1, "Retain", "Retain"),
    );
    repo.deploy(&[files.clone(), db.clone(), class.clone(), volume.clone()], 2).await;
    let mut outcomes = Vec::new();
    for (object, pointer, value) in [
        (&files, "/spec/storageClassName", json!("fast")),
        (&files, "/spec/storageClassName", Value::Null),
        (&files, "/spec/accessModes", json!(["ReadWriteMany"])),
        (&files, "/spec/volumeMode", json!("Block")),
        (&files, "/spec/volumeMode", Value::Null),
        (&files, "/spec/volumeName", json!("another")),
        (&files, "/spec/volumeName", json!(format!("{}-files", repo.ns))),
        (&files, "/spec/dataSource", json!({"kind": "PersistentVolumeClaim", "name": "a"})),
        (&files, "/spec/resources/requests/storage", json!("500Mi")),
        (&files, "/spec/resources/requests/storage", json!("2Gi")),
        (&files, "/spec/resources/requests/storage", json!("1024Mi")),
        (&files, "/spec/resources/requests/storage", json!(1.073741824e9)),
        (&files, "/metadata/labels", json!({"a": "b"})),
        (&files, "/metadata/labels", json!({"version": "1.2.3+build5"})),
        (&db, "/spec/volumeClaimTemplates/0/spec/resources/requests/storage", json!("2Gi")),
        (&db, "/spec/volumeClaimTemplates/0/spec/resources/requests/storage", json!("1024Mi")),
        (&db, "/spec/volumeClaimTemplates/0/spec/volumeMode", json!("Filesystem")),
        (&db, "/spec/volumeClaimTemplates/0/metadata/labels", json!({"chart": "2.0"})),
        (&db, "/spec/volumeClaimTemplates/0/metadata/annotations", json!({})),
        (&db, "/spec/serviceName", json!("other")),
        (&db, "/spec/podManagementPolicy", Value::Null),
        (&db, "/spec/minReadySeconds", json!(3)),
        (&class, "/parameters", json!({"a": "c"})),
        (&class, "/reclaimPolicy", json!("Retain")),
        (&class, "/reclaimPolicy", json!("Delete")),
        (&class, "/allowVolumeExpansion", json!(true)),
        (&volume, "/spec/csi/volumeHandle", json!("another")),
        (&volume, "/spec/csi/readOnly", json!(false)),
        (&volume, "/spec/capacity", json!({"storage": "3Gi"})),
    ] {
        repo.save("one.yaml", &[edited(object, pointer, value.clone())]);
        let is_rejected = !repo.kubectl("apply -f one.yaml --dry-run=server").await.status.success();
        let answer = repo.diff("-f one.yaml --fail-on refused").await;
        let expected = if is_rejected { format!("4 refused: {}", name(object)) } else { "0".to_owned() };
        assert_eq!(answer.brief(), expected, "{pointer}: {value}: {:#}", answer.json);
        outcomes.push(is_rejected);
    }
    assert_eq!(outcomes.iter().filter(|is_rejected| **is_rejected).count(), 16);
}

#[tokio::test]
async fn a_rejected_edit_destroys_when_it_is_forced() {
    let repo = Repo::new("forced").await;
    let old = [disk("files"), set("db", 1, "Delete", "Retain"), set("cache", 1, "Retain", "Retain")];
    repo.deploy(&old, 3).await;
    let new = [
        edited(&old[0], "/spec/accessModes", json!(["ReadWriteMany"])),
        edited(&old[1], "/spec/serviceName", json!("other")),
        edited(&old[2], "/spec/serviceName", json!("other")),
    ];
    let marked = |objects: &[Value], key: &str, value: &str| {
        Vec::from_iter(objects.iter().map(|it| annotated(it.clone(), key, value)))
    };
    let (options, destroyed) = ("argocd.argoproj.io/sync-options", "4 destroyed: files pgdata-db-0");
    repo.change(&new, "").await.is("0 refused: cache db files");
    repo.change(&marked(&new, options, "Validate=false, Replace=true"), "")
        .await
        .is(destroyed)
        .says("Replace=true");
    repo.change(&marked(&new, "kustomize.toolkit.fluxcd.io/force", "enabled"), "").await.is(destroyed);
    repo.change(&marked(&old, options, "Replace=true"), "").await.is("0 refused: files");
    repo.change(&marked(&old, options, "Replace=true,Force=true"), "")
        .await
        .is(destroyed)
        .says("whenever it syncs");
    repo.change(&old, "--force").await.is("0");
    repo.change(&new, "--force").await.is(destroyed);

    succeeds(repo.kubectl("apply -f new.yaml --force --timeout=2m").await);
    repo.gone(&object("v1", "PersistentVolume", "", &format!("{}-files", repo.ns))).await;
    assert!(!repo.has_data(&repo.ns, "files") && repo.has_data(&repo.ns, "pgdata-cache-0"));
}

#[tokio::test]
async fn a_safeguard_that_goes_is_named_and_fails_only_if_asked() {
    let repo = Repo::new("safeguards").await;
    let marks = json!({"unmoor.dev/keep": "true", "unmoor.dev/protect": "orders", "argocd.argoproj.io/sync-options": "Prune=false,Delete=false"});
    let files = with(disk("files"), json!({"metadata": {"annotations": marks}}));
    let class = with(
        object("storage.k8s.io/v1", "StorageClass", "", &repo.ns),
        json!({"provisioner": "a.io/b", "reclaimPolicy": "Retain"}),
    );
    let class = annotated(class, "unmoor.dev/delete-after", "72h");
    let volume = |name: &str, claim: Value| {
        with(
            volume(name, "a.io", "Retain", &json!({})),
            json!({"spec": {"claimRef": claim, "storageClassName": "none"}}),
        )
    };
    let (spare, released) = (
        volume("diff-spare", Value::Null),
        volume("diff-released", json!({"namespace": repo.ns, "name": "gone", "uid": "1"})),
    );
    let (db, secret) = (
        set("db", 1, "Retain", "Retain"),
        annotated(object("v1", "Secret", &repo.ns, "key"), "helm.sh/resource-policy", "keep"),
    );
    repo.deploy(
        &[files.clone(), class.clone(), spare.clone(), released.clone(), db.clone(), secret.clone()],
        2,
    )
    .await;
    repo.phase(&released, "Released").await;
    let annotating = |object: &Value, key: &str, value: Value| {
        with(object.clone(), json!({"metadata": {"annotations": {key: value}}}))
    };
    let policy = "/spec/persistentVolumeReclaimPolicy";
    for (new, brief, says) in [
        (annotating(&files, "unmoor.dev/keep", Value::Null), "4 weakened: files", "loses unmoor.dev/keep"),
        (
            annotating(&files, "unmoor.dev/protect", json!(false)),
            "4 weakened: files",
            "loses unmoor.dev/protect",
        ),
        (
            annotating(&files, "argocd.argoproj.io/sync-options", json!("Delete=false")),
            "4 weakened: files",
            "Prune=false",
        ),
        (annotating(&files, "unmoor.dev/delete-after", json!("0s")), "4 weakened: files", "skips the trash"),
        (annotating(&files, "unmoor.dev/protect", json!("all orders")), "0", "No storage"),
        (
            annotating(&class, "unmoor.dev/delete-after", Value::Null),
            "4 weakened: diff-safeguards",
            "loses its trash",
        ),
        (
            annotating(&class, "unmoor.dev/delete-after", json!("1h")),
            "4 weakened: diff-safeguards",
            "from 72h to 1h",
        ),
        (annotating(&class, "unmoor.dev/delete-after", json!("7d")), "0", "No storage"),
        (
            annotating(&class, "unmoor.dev/trash-limit", json!("1Gi")),
            "4 weakened: diff-safeguards",
            "may be purged",
        ),
        (
            edited(&class, "/reclaimPolicy", Value::Null),
            "4 refused: diff-safeguards; weakened: diff-safeguards",
            "Retain to Delete",
        ),
        (edited(&spare, policy, json!("Delete")), "4 weakened: diff-spare", "Retain to Delete"),
        (
            edited(&released, policy, json!("Delete")),
            "4 destroyed: diff-released; weakened: diff-released",
            "has no claim",
        ),
        (set("db", 1, "Delete", "Retain"), "4 weakened: db", "whenDeleted"),
        (opted_in(db.clone()), "4 weakened: db", "delete-claims"),
        (annotating(&secret, "helm.sh/resource-policy", Value::Null), "0", "No storage"),
    ] {
        repo.save("one.yaml", &[new]);
        repo.diff("-f one.yaml --fail-on weakened").await.is(brief).says(says);
    }
    repo.save("one.yaml", &[disk("files")]);
    assert_eq!(repo.diff("-f one.yaml").await.code, 0);

    // A mark that was set by hand is none of the manifest's.
    repo.patch(
        &with(db.clone(), json!({"metadata": {"namespace": repo.ns}})),
        annotated(json!({}), "unmoor.dev/keep", "true"),
    )
    .await;
    repo.save("one.yaml", &[db]);
    repo.diff("-f one.yaml").await.is("0");
}
