use insta::assert_snapshot;

use super::stage::*;

#[tokio::test]
async fn orphans_are_told_from_storage_that_only_rests() {
    let stage = Stage::alone("left").await;
    let ns = stage.ns;
    let labelled = async |name: &str, labels: Value| {
        let (claim, _) = stage.disk(name, "Retain", json!({})).await;
        stage.patch(&claim, json!({"metadata": {"labels": labels}})).await
    };
    labelled("forgotten", json!({"app.kubernetes.io/managed-by": "Helm"})).await;
    labelled("pgdata-deleted-0", json!({"app": "deleted"})).await;
    labelled("operated", json!({"acid.zalan.do/cluster": "old"})).await;
    labelled("reported", json!({})).await;
    stage.create(stage.pod_on("here", "report", &["reported"], "Succeeded")).await;
    for (set, replicas) in [("shrunk", 1), ("resting", 0)] {
        for ordinal in 0..2 {
            labelled(&format!("pgdata-{set}-{ordinal}"), json!({"app": set})).await;
        }
        stage.create(stateful_set(ns, set, replicas, json!({"app": set}))).await;
    }

    let hibernated = stage.create(postgres(ns, "hibernated")).await;
    stage.create(owned_by(claim(ns, "asleep", json!({})), &hibernated)).await;
    stage.create(claim(ns, "monthly", json!({}))).await;
    let job = json!({"spec": {"template": with(template(&["monthly"]), json!({"spec": {"restartPolicy": "Never"}}))}});
    stage
        .create(with(
            object("batch/v1", "CronJob", ns, "monthly"),
            json!({"spec": {"schedule": "@monthly", "suspend": true, "jobTemplate": job}}),
        ))
        .await;
    let ephemeral = json!([{"name": "scratch", "ephemeral": {"volumeClaimTemplate": {"spec": class_claim("", "", "none", "1Gi")["spec"]}}}]);
    stage.create(with(pod(ns, "brief", &[]), json!({"spec": {"volumes": ephemeral}}))).await;
    stage.until(&claim(ns, "brief-scratch", json!({})), |_| true).await;

    let (released, volume) = stage.disk("released", "Retain", json!({})).await;
    stage.remove(&released).await;
    stage.phase(&volume, "Released").await;
    let local = |node: &str| {
        let term = json!({"matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "In", "values": [node]}]});
        json!({"spec": {"csi": null, "local": {"path": "/d"}, "nodeAffinity": {"required": {"nodeSelectorTerms": [term]}}}})
    };
    stage.node("here", "True").await;
    let (failed, volume) = stage.disk("failed", "Delete", local("here")).await;
    stage
        .patch(&volume, json!({"metadata": {"annotations": {"pv.kubernetes.io/provisioned-by": null}}}))
        .await;
    stage.remove(&failed).await;
    stage.phase(&volume, "Failed").await;
    let (_, stranded) = stage.disk("stranded", "Retain", local("gone")).await;
    stage.create(attachment("to-gone", &stranded, "gone")).await;

    assert_snapshot!("orphans", stage.says("orphans -A").await);
    let answer = stage.json("orphans").await;
    assert_eq!((&answer["totalBytes"], &answer["uncertainBytes"]), (&json!(8u64 << 30), &json!(2u64 << 30)));
    let mut elsewhere = tokio::process::Command::from(stage.sandbox.command(BINARY));
    assert_says(
        succeeds(elsewhere.arg("orphans").output().await.unwrap()),
        "Orphans in namespace default: 0",
    );
    fails(elsewhere.args(["-n", "misspelt"]).output().await.unwrap(), "there is no namespace/misspelt");
}

#[tokio::test]
async fn storage_that_something_may_still_use_is_uncertain() {
    let stage = Stage::alone("doubt").await;
    stage.node("here", "True").await;
    let (_, live) = stage.disk("live", "Delete", json!({})).await;
    stage.create(stage.pod_on("here", "user", &["live"], "Running")).await;
    let same = json!({"spec": {"csi": live["spec"]["csi"]}});
    for (name, more) in [("twin", same), ("attached", json!({}))] {
        let (claim, volume) = stage.disk(name, "Retain", more).await;
        stage.remove(&claim).await;
        stage.phase(&volume, "Released").await;
    }
    stage.create(attachment("still", &object("v1", "PersistentVolume", "", "doubt-attached"), "here")).await;
    stage.create(claim(stage.ns, "backup-2024-12", json!({"team": "a"}))).await;
    let machines =
        stage.create(definition("kubevirt.io/v1", "VirtualMachine", "virtualmachines", "Namespaced")).await;
    stage.until(&machines, |found| condition(&found["status"], "Established")["status"] == "True").await;
    let templated = json!({"spec": {"template": template(&["${disk}"])}});
    let machine = with(object("kubevirt.io/v1", "VirtualMachine", stage.ns, "stopped"), templated);
    eventually("the kind to be served", || async { Ok(stage.admin.create(&machine).await.ok()) })
        .await
        .unwrap();

    assert_snapshot!("uncertain", stage.says("orphans").await);
    assert_says(&stage.json("plan pvc/live").await["warnings"], "doubt-twin has the same volume handle");
}

#[tokio::test]
async fn any_sign_of_a_live_manager_makes_a_claim_uncertain_and_is_named() {
    let stage = Stage::alone("hub").await;
    stage.running("hub", &["example.com/jupyterhub/k8s-hub:3.3.8"]).await;
    for (name, labels) in [
        ("by-domain", json!({"hub.jupyter.org/username": "user1"})),
        ("by-heritage", json!({"heritage": "jupyterhub"})),
        ("plain", json!({"heritage": "Helm", "helm.sh/chart": "a"})),
    ] {
        stage.create(claim(stage.ns, name, labels)).await;
    }
    let made = claim(stage.ns, "by-manager", json!({}));
    let path = format!("{}?fieldManager=spawner", stage.admin.collection(&made).await.unwrap());
    stage.admin.request(http::Method::POST, &path, Some(&made)).await.unwrap();
    let doubts = async || {
        let answer = stage.json("orphans").await;
        let doubt = |orphan: &Value| {
            (orphan["uncertain"] == true).then(|| orphan["evidence"][1].as_str().unwrap().to_owned())
        };
        Vec::from_iter(
            answer["orphans"].as_array().unwrap().iter().map(|orphan| doubt(orphan).unwrap_or_default()),
        )
    };
    let to_hub = "points to deployment/hub in namespace hub, which runs and may come back for it";
    assert_eq!(
        doubts().await,
        [
            format!("its label hub.jupyter.org/username=user1 {to_hub}"),
            format!("its label heritage=jupyterhub {to_hub}"),
            "its field manager \"spawner\" suggests that a program may come back for it".to_owned(),
            String::new(),
        ]
    );

    let rbac = |kind: &str| object("rbac.authorization.k8s.io/v1", kind, stage.ns, "hub");
    stage
        .create(with(
            rbac("Role"),
            json!({"rules": [{"apiGroups": [""], "resources": ["pods"], "verbs": ["create"]}]}),
        ))
        .await;
    let binding = json!({"roleRef": {"kind": "Role", "name": "hub"}, "subjects": [{"kind": "ServiceAccount", "name": "default"}]});
    stage.create(with(rbac("RoleBinding"), binding)).await;
    assert_eq!(doubts().await[3], "deployment/hub in namespace hub runs, and may create pods here");
}

#[tokio::test]
async fn a_volume_that_no_claim_has_is_listed_with_its_class() {
    let stage = Stage::alone("spare").await;
    let later = claim(stage.ns, "later", json!({}));
    let free = json!({"spec": {"claimRef": null, "storageClassName": "fast"}});
    for spare in
        [with(volume("free", "a.io", "Retain", &later), free), volume("reserved", "a.io", "Retain", &later)]
    {
        stage.phase(&stage.create(spare).await, "Available").await;
    }
    let answer = stage.json("orphans -A").await;
    let row =
        |at: usize| json!(["reason", "storageClass", "uncertain"].map(|field| &answer["orphans"][at][field]));
    assert_eq!([row(0), row(1)], [json!(["Available", "fast", false]), json!(["Available", null, true])]);
    assert_eq!(names(&stage.json("orphans").await, "orphans"), ["reserved"]);
    assert_says(stage.says("orphans -A").await, "1.0 GiB   fast");
}
