//! Objects for stories, tests and benchmarks, with small stand-ins for other projects' kinds.

use serde_json::{Value, json};

use crate::admin::text;

/// Definitions of the kinds that the ready policies name. They accept any `spec`.
pub fn stand_ins() -> Vec<Value> {
    vec![
        definition("acid.zalan.do/v1", "postgresql", "postgresqls", "Namespaced"),
        definition("misf.ibm.com/v1alpha1", "ManagedFusionOffering", "managedfusionofferings", "Namespaced"),
        definition("ocs.openshift.io/v1alpha1", "StorageClassClaim", "storageclassclaims", "Cluster"),
        definition("ocs.openshift.io/v1alpha1", "StorageClient", "storageclients", "Namespaced"),
        definition("lus.cray.hpe.com/v1beta1", "LustreFileSystem", "lustrefilesystems", "Namespaced"),
    ]
}

pub fn definition(api_version: &str, kind: &str, plural: &str, scope: &str) -> Value {
    let (group, version) = api_version.split_once('/').unwrap_or_default();
    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    let spec = json!({
        "group": group,
        "scope": scope,
        "names": {"kind": kind, "plural": plural},
        "versions": [{"name": version, "served": true, "storage": true, "schema": schema, "subresources": {"status": {}}}],
    });
    with(
        object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", &format!("{plural}.{group}")),
        json!({"spec": spec}),
    )
}

/// `namespace` is empty for a cluster-scoped object.
pub fn object(api_version: &str, kind: &str, namespace: &str, name: &str) -> Value {
    let mut object = json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}});
    if !namespace.is_empty() {
        object["metadata"]["namespace"] = namespace.into();
    }
    object
}

/// Merges `more` into `object`, map by map.
pub fn with(mut object: Value, more: Value) -> Value {
    match (&mut object, more) {
        (Value::Object(fields), Value::Object(more)) => {
            for (key, value) in more {
                let old = fields.remove(&key).unwrap_or_default();
                fields.insert(key, with(old, value));
            }
            object
        }
        (_, more) => more,
    }
}

/// Makes `parent`, which must have its UID, the controller of `child`.
pub fn owned_by(child: Value, parent: &Value) -> Value {
    let reference = json!({
        "apiVersion": parent["apiVersion"],
        "kind": parent["kind"],
        "name": parent["metadata"]["name"],
        "uid": parent["metadata"]["uid"],
        "controller": true,
    });
    with(child, json!({"metadata": {"ownerReferences": [reference]}}))
}

pub fn namespace(name: &str) -> Value {
    object("v1", "Namespace", "", name)
}

/// A claim that stays unbound until a [`volume`] is made for it.
pub fn claim(namespace: &str, name: &str, labels: Value) -> Value {
    let spec = json!({"accessModes": ["ReadWriteOnce"], "storageClassName": "", "resources": {"requests": {"storage": "1Gi"}}});
    with(
        object("v1", "PersistentVolumeClaim", namespace, name),
        json!({"metadata": {"labels": labels}, "spec": spec}),
    )
}

/// A CSI volume, reserved for `claim`. No driver runs, so once released it stays until someone deletes it.
pub fn volume(name: &str, driver: &str, reclaim_policy: &str, claim: &Value) -> Value {
    let meta = &claim["metadata"];
    let spec = json!({
        "capacity": {"storage": "1Gi"},
        "accessModes": ["ReadWriteOnce"],
        "persistentVolumeReclaimPolicy": reclaim_policy,
        "csi": {"driver": driver, "volumeHandle": name},
        "claimRef": {"namespace": meta["namespace"], "name": meta["name"], "uid": meta["uid"]},
    });
    with(object("v1", "PersistentVolume", "", name), json!({"spec": spec}))
}

/// A pod template that mounts these claims.
pub fn template(claims: &[&str]) -> Value {
    let volumes = claims
        .iter()
        .enumerate()
        .map(|(i, claim)| json!({"name": format!("v{i}"), "persistentVolumeClaim": {"claimName": claim}}));
    json!({"spec": {"containers": [{"name": "main", "image": "none"}], "volumes": volumes.collect::<Value>()}})
}

/// No scheduler runs, so the pod gets no node, and Kubernetes itself would not protect its claims.
pub fn pod(namespace: &str, name: &str, claims: &[&str]) -> Value {
    with(object("v1", "Pod", namespace, name), template(claims))
}

/// A StatefulSet whose claims are `pgdata-<name>-<ordinal>`, with these labels.
pub fn stateful_set(namespace: &str, name: &str, replicas: u32, labels: Value) -> Value {
    let spec = json!({
        "replicas": replicas,
        "podManagementPolicy": "Parallel",
        "selector": {"matchLabels": labels},
        "template": with(template(&[]), json!({"metadata": {"labels": labels}})),
        "volumeClaimTemplates": [{"metadata": {"name": "pgdata"}, "spec": claim("", "", json!({}))["spec"]}],
    });
    with(object("apps/v1", "StatefulSet", namespace, name), json!({"spec": spec}))
}

/// The StatefulSet `db`, whose pods are `spec` and have the claim `data-db-<ordinal>` as the volume `data`.
pub fn database(namespace: &str, class: &str, replicas: u32, size: &str, mut spec: Value) -> Value {
    spec["volumes"] = json!([]);
    let claim = json!({"metadata": {"name": "data"}, "spec": class_claim("", "", class, size)["spec"]});
    let mut set = stateful_set(namespace, "db", replicas, json!({"app": "db"}));
    (set["spec"]["template"]["spec"], set["spec"]["volumeClaimTemplates"]) = (spec, json!([claim]));
    set
}

/// For [`database`], with no kubelet: pods that hold their claims, and go as soon as they are deleted.
pub fn idle_pods() -> Value {
    with(template(&[])["spec"].take(), json!({"nodeName": "nowhere", "terminationGracePeriodSeconds": 0}))
}

/// For [`database`], on the node tier: pods that fill an empty `/data`, and print its checksum after their own UID.
pub fn summing_pods(image: &str) -> Value {
    let script = "trap exit TERM; [ -e /data/file ] || head -c 1000000 /dev/urandom >/data/file
        echo $POD $(sha256sum /data/file); sleep 600 & wait";
    json!({"containers": [{
        "name": "main", "image": image, "imagePullPolicy": "Never", "command": ["sh", "-c", script],
        "env": [{"name": "POD", "valueFrom": {"fieldRef": {"fieldPath": "metadata.uid"}}}],
        "volumeMounts": [{"name": "data", "mountPath": "/data"}],
    }]})
}

/// With the label that lets a ready policy delete this owner's claims.
pub fn opted_in(owner: Value) -> Value {
    with(owner, json!({"metadata": {"labels": {"unmoor.dev/delete-claims": "true"}}}))
}

/// Ready policies that delete claims as soon as the owner has gone, and not 10 minutes later.
pub fn without_delay(policies: &str) -> String {
    policies.replace("# delay: 10m", "delay: 0s")
}

/// A Postgres cluster that has opted in.
pub fn postgres(namespace: &str, name: &str) -> Value {
    opted_in(object("acid.zalan.do/v1", "postgresql", namespace, name))
}

pub fn postgres_labels(cluster: &str) -> Value {
    json!({"application": "spilo", "cluster-name": cluster})
}

pub fn postgres_claim(namespace: &str, cluster: &str, ordinal: usize) -> Value {
    claim(namespace, &format!("pgdata-{cluster}-{ordinal}"), postgres_labels(cluster))
}

pub fn fusion_offering(namespace: &str) -> Value {
    with(
        object("misf.ibm.com/v1alpha1", "ManagedFusionOffering", namespace, "offering"),
        json!({"spec": {"kind": "DFC"}}),
    )
}

pub fn fusion_client(namespace: &str) -> Value {
    object("ocs.openshift.io/v1alpha1", "StorageClient", namespace, "ocs-storageclient")
}

pub fn fusion_class_claim(name: &str, client: &Value) -> Value {
    let client =
        json!({"name": client["metadata"]["name"], "namespace": text(&client["metadata"]["namespace"])});
    with(
        object("ocs.openshift.io/v1alpha1", "StorageClassClaim", "", name),
        json!({"spec": {"storageClient": client}}),
    )
}

pub fn lustre(namespace: &str, name: &str) -> Value {
    object("lus.cray.hpe.com/v1beta1", "LustreFileSystem", namespace, name)
}

/// The claim through which a namespace mounts a file system.
pub fn lustre_claim(file_system: &str, namespace: &str) -> Value {
    claim(namespace, &format!("{file_system}-{namespace}-readwritemany-pvc"), json!({}))
}

/// A class whose claims unmoor provisions.
pub fn local_class(name: &str, parameters: Value) -> Value {
    let fields = json!({"provisioner": "unmoor.dev/local", "volumeBindingMode": "WaitForFirstConsumer", "parameters": parameters});
    with(object("storage.k8s.io/v1", "StorageClass", "", name), fields)
}

/// Like [`local_class`], for claims that may grow, and that the scheduler places by the nodes' room.
pub fn driver_class(name: &str, parameters: Value) -> Value {
    with(
        local_class(name, parameters),
        json!({"provisioner": "local.unmoor.dev", "allowVolumeExpansion": true}),
    )
}

pub fn asking_for(size: &str) -> Value {
    json!({"spec": {"resources": {"requests": {"storage": size}}}})
}

/// `spec` must give the source.
pub fn local_volume(name: &str, node: &str, class: &str, spec: Value) -> Value {
    let spec = with(json!({"nodeName": node, "storageClassName": class}), spec);
    with(object("unmoor.dev/v1alpha1", "LocalVolume", "", name), json!({"spec": spec}))
}

pub fn sparse(size: &str) -> Value {
    json!({"sparseLoopDevice": {"size": size}})
}

pub fn storage_node(name: &str) -> Value {
    object("unmoor.dev/v1alpha1", "StorageNode", "", name)
}

/// The PersistentVolume of a LocalVolume.
pub fn published(volume: &Value) -> Value {
    object("v1", "PersistentVolume", "", text(&volume["metadata"]["name"]))
}

pub fn class_claim(namespace: &str, name: &str, class: &str, size: &str) -> Value {
    let spec = json!({"storageClassName": class, "resources": {"requests": {"storage": size}}});
    with(claim(namespace, name, json!({})), json!({"spec": spec}))
}

/// A claim on this very LocalVolume.
pub fn claim_on(namespace: &str, name: &str, volume: &Value) -> Value {
    let spec = json!({"volumeName": volume["metadata"]["name"], "volumeMode": volume["spec"]["mode"]});
    with(
        class_claim(namespace, name, text(&volume["spec"]["storageClassName"]), "1Mi"),
        json!({"spec": spec}),
    )
}

/// A pod for the node tier, which runs a shell script with a claim at `/data`.
pub fn script_pod(image: &str, name: &str, claim: &Value, script: &str) -> Value {
    let mut container =
        json!({"name": "main", "image": image, "imagePullPolicy": "Never", "command": ["sh", "-c", script]});
    match claim["spec"]["volumeMode"].as_str() {
        Some("Block") => container["volumeDevices"] = json!([{"name": "v0", "devicePath": "/data"}]),
        _ => container["volumeMounts"] = json!([{"name": "v0", "mountPath": "/data"}]),
    }
    let spec =
        json!({"containers": [container], "restartPolicy": "Never", "terminationGracePeriodSeconds": 1});
    with(
        pod(text(&claim["metadata"]["namespace"]), name, &[text(&claim["metadata"]["name"])]),
        json!({"spec": spec}),
    )
}

/// `spec` must give the source. Its `mountRoot` is `/shared/<name>`.
pub fn file_system(name: &str, spec: Value) -> Value {
    let spec = with(json!({"mountRoot": format!("/shared/{name}")}), spec);
    with(object("unmoor.dev/v1alpha1", "SharedFileSystem", "", name), json!({"spec": spec}))
}

pub fn data_mover(image: &str) -> Value {
    let spec = json!({"image": image, "imagePullPolicy": "Never", "tolerations": [{"operator": "Exists"}]});
    with(object("unmoor.dev/v1alpha1", "DataMover", "", "default"), json!({"spec": spec}))
}

/// Runs as user and group 1000.
pub fn movement(namespace: &str, name: &str, from: &str, to: &str) -> Value {
    let spec =
        json!({"source": {"path": from}, "destination": {"path": to}, "userID": 1000, "groupID": 1000});
    with(object("unmoor.dev/v1alpha1", "DataMovement", namespace, name), json!({"spec": spec}))
}

/// In Proposal, for user and group 1000. Each directive is given without its `#DW`.
pub fn workflow(namespace: &str, name: &str, directives: &[&str]) -> Value {
    let lines: Vec<String> = directives.iter().map(|directive| format!("#DW {directive}")).collect();
    let spec = json!({"desiredState": "Proposal", "wlmID": "slurm", "jobID": 1, "userID": 1000, "groupID": 1000, "dwDirectives": lines});
    with(object("unmoor.dev/v1alpha1", "Workflow", namespace, name), json!({"spec": spec}))
}

pub const WORKFLOW_STATES: [&str; 7] =
    ["Proposal", "Setup", "DataIn", "PreRun", "PostRun", "DataOut", "Teardown"];

pub fn desiring(state: &str) -> Value {
    json!({"spec": {"desiredState": state}})
}

pub fn persistent_storage(namespace: &str, name: &str) -> Value {
    object("unmoor.dev/v1alpha1", "PersistentStorage", namespace, name)
}
