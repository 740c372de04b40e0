//! Blocks that never clear, and whose cause lies where only invalid input reaches.

use super::stage::*;

const ADMISSION: &str = "admissionregistration.k8s.io/v1";

/// A policy on updates of the objects that are labelled `checked: <namespace>`.
async fn check_updates(stage: &Stage, spec: Value, binding: Value) {
    let rules = json!([{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["UPDATE"], "resources": ["persistentvolumeclaims"]}]);
    let constraints = json!({"matchConstraints": {"objectSelector": {"matchLabels": {"checked": stage.ns}}, "resourceRules": rules}});
    let binding = with(json!({"policyName": stage.ns, "validationActions": ["Deny"]}), binding);
    for (kind, spec) in [
        ("ValidatingAdmissionPolicy", with(constraints, spec)),
        ("ValidatingAdmissionPolicyBinding", binding),
    ] {
        stage.create(with(object(ADMISSION, kind, "", stage.ns), json!({"spec": spec}))).await;
    }
    stage.until_refused("annotate pvc/scratch probe=1").await;
}

#[tokio::test]
async fn a_binding_whose_parameter_is_missing_refuses_a_finalizers_removal() {
    let missing =
        |reference: Value| json!({"paramRef": with(json!({"parameterNotFoundAction": "Deny"}), reference)});
    let only_warns = json!({"validationActions": ["Warn"]});
    for (ns, kind, binding, says) in [
        (
            "by-name",
            "ConfigMap",
            missing(json!({"name": "limits"})),
            "configmap/limits in namespace by-name, which is gone",
        ),
        (
            "by-label",
            "ConfigMap",
            with(missing(json!({"selector": {"matchLabels": {"a": "b"}}})), only_warns),
            "by their labels",
        ),
        ("no-kind", "Limits", missing(json!({"name": "limits"})), "which the cluster does not have"),
    ] {
        let stage = Stage::new(ns).await;
        let scratch = stage.create(claim(ns, "scratch", json!({"checked": ns}))).await;
        let spec =
            json!({"paramKind": {"apiVersion": "v1", "kind": kind}, "validations": [{"expression": "true"}]});
        check_updates(&stage, spec, binding).await;
        stage.delete(&scratch).await;
        let answer = stage.says("why pvc/scratch").await;
        assert_says(
            &answer,
            &format!("validatingadmissionpolicybinding/{ns}  refuses the finalizer's removal"),
        );
        assert_says(&answer, says);
        assert!(!answer.contains("Last resort"), "{answer}");
        stage.follow(&answer, "Next").await;
        stage.gone(&scratch).await;
    }
}

#[tokio::test]
async fn an_owner_that_orphans_waits_for_a_dependent_that_may_not_be_changed() {
    let stage = Stage::new("orphaning").await;
    let owner = stage.create(stage.config_map("owner")).await;
    stage.create(owned_by(claim(stage.ns, "scratch", json!({"checked": stage.ns})), &owner)).await;
    check_updates(&stage, json!({"validations": [{"expression": "false", "message": "frozen"}]}), json!({}))
        .await;
    stage.admin.delete_with(&owner, "Orphan").await.unwrap();
    assert_says(
        stage.says("why cm/owner").await,
        "refuses the removal of a dependent's ownerReference: frozen",
    );
    stage.remove(&object(ADMISSION, "ValidatingAdmissionPolicyBinding", "", stage.ns)).await;
    stage.gone(&owner).await;
}

#[tokio::test]
async fn a_dependent_outside_its_owners_scope_blocks_a_foreground_delete() {
    let stage = Stage::new("scope").await;
    let owner = stage.create(stage.config_map("owner")).await;
    let mut owned = owned_by(
        with(
            volume("scope-owned", "disks.example.com", "Retain", &owner),
            json!({"spec": {"claimRef": null}}),
        ),
        &owner,
    );
    owned["metadata"]["ownerReferences"][0]["blockOwnerDeletion"] = json!(true);
    let owned = stage.create(owned).await;
    let is_noticed = || async {
        let events = stage.admin.list(&object("v1", "Event", "default", ""), "").await?;
        Ok(events.iter().any(|event| event["involvedObject"]["uid"] == uid(&owned)).then_some(()))
    };
    eventually("the collector to see it", is_noticed).await.unwrap();
    stage.admin.delete_with(&owner, "Foreground").await.unwrap();
    let answer = stage.says("why cm/owner").await;
    assert_says(&answer, "persistentvolume/scope-owned  blocks its owner from outside");
    stage.follow(&answer, "Next").await;
    stage.gone(&owner).await;
    assert_eq!(stage.now(&owned).await["metadata"]["deletionTimestamp"], Value::Null);
}

#[tokio::test]
async fn a_volume_whose_node_is_gone_can_only_be_removed_by_hand() {
    let stage = Stage::new("stranded").await;
    let term = json!({"matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "In", "values": ["node-7"]}]});
    let local = json!({"spec": {"csi": null, "local": {"path": "/mnt/a"}, "nodeAffinity": {"required": {"nodeSelectorTerms": [term]}}}});
    let (cache, volume) = stage.disk("cache", "Delete", local).await;
    stage.remove(&cache).await;
    stage.phase(&volume, "Released").await;
    let answer = stage.says("why pv/stranded-cache").await;
    assert_says(&answer, "node/node-7  is gone");
    stage.follow(&answer, "Next").await;
    stage.gone(&volume).await;
}

#[tokio::test]
async fn a_warning_event_comes_before_the_logs() {
    let stage = Stage::new("eventful").await;
    stage.running("tally-operator", &["tally-operator"]).await;
    let kept = stage.create(stage.config_map("kept")).await;
    stage.hold(&kept, "example.com/tally", "tally-operator").await;
    stage.delete(&kept).await;
    stage.warn_of(&kept, "the bucket is not empty").await;
    let answer = stage.says("why cm/kept").await;
    assert_says(&answer, "has the Warning Event: the bucket is not empty");
    assert_says(&answer, "Next: mend what the Event");
}

/// One Widget, which only a webhook that is gone could convert.
async fn unconvertible(stage: &Stage) -> Value {
    let widgets = stage.define("example.com/v1", "Widget").await;
    stage.create(object("example.com/v1", "Widget", stage.ns, "w")).await;
    let version = |name: &str, storage: bool| {
        with(widgets["spec"]["versions"][0].clone(), json!({"name": name, "storage": storage}))
    };
    let webhook = json!({"conversionReviewVersions": ["v1"], "clientConfig": {"service": {"namespace": "default", "name": "absent"}}});
    let spec = json!({"versions": [version("v1", false), version("v2", true)], "conversion": {"strategy": "Webhook", "webhook": webhook}});
    stage.patch(&widgets, json!({"spec": spec})).await;
    stage.until_says("why widget/w", "conversion webhook").await;
    widgets
}

#[tokio::test]
async fn a_definition_waits_for_a_conversion_webhook_that_is_gone() {
    let stage = Stage::alone("widgets").await;
    let widgets = unconvertible(&stage).await;
    fails(
        stage.unmoor("why widget/w").await,
        "Next: bring back the conversion webhook at the Service default/absent",
    );
    assert_eq!(names(&stage.json("plan ns/widgets").await, "waits"), ["widgets.example.com"]);
    stage.delete(&widgets).await;
    let answer =
        stage.until_says("why crd/widgets.example.com", "the Service default/absent, which is gone").await;
    stage.follow(&answer, "Next").await;
    stage.gone(&widgets).await;
}

/// kubernetes#118357
#[tokio::test]
async fn a_namespace_waits_for_a_conversion_webhook_that_is_gone() {
    let stage = Stage::alone("converted").await;
    unconvertible(&stage).await;
    stage.delete(&namespace(stage.ns)).await;
    let answer = stage.says("why ns/converted").await;
    assert_says(&answer, "customresourcedefinition/widgets.example.com  has its objects converted");
    assert_says(stage.says("why -A").await, "Cause: customresourcedefinition/widgets.example.com");
    stage.follow(&answer, "Next").await;
    stage.gone(&namespace(stage.ns)).await;
}

#[tokio::test]
async fn an_orphaning_delete_that_stalls_lets_its_dependents_go_before_its_finalizer() {
    let stage = Stage::alone("stalled").await;
    let owner = stage.create(stage.config_map("owner")).await;
    let data = stage.create(owned_by(claim(stage.ns, "data", json!({})), &owner)).await;
    stage.sandbox.pause_controllers();
    stage.admin.delete_with(&owner, "Orphan").await.unwrap();
    let answer = stage.says("why cm/owner").await;
    assert!(!answer.contains("Last resort"), "{answer}");
    stage.follow(&answer, "Next").await;
    stage.follow(&stage.says("why cm/owner").await, "Last resort").await;
    stage.gone(&owner).await;
    assert_eq!(stage.now(&data).await["metadata"]["ownerReferences"].as_array().map_or(0, Vec::len), 0);
}
