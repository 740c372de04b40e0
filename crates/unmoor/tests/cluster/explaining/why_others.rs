use insta::assert_snapshot;

use super::stage::*;

const ADMISSION: &str = "admissionregistration.k8s.io/v1";

fn rule(operation: &str) -> Value {
    json!([{"apiGroups": [""], "apiVersions": ["v1"], "resources": ["configmaps"], "operations": [operation]}])
}

fn only_in(namespace: &str) -> Value {
    json!({"matchLabels": {"kubernetes.io/metadata.name": namespace}})
}

#[tokio::test]
async fn a_finalizer_is_traced_to_a_controller_that_runs_is_unready_or_is_gone() {
    let stage = Stage::new("held").await;
    stage.deployment("ledger-operator", 1).await;
    stage.make_ready("ledger-operator").await;
    stage.deployment("crashing-controller", 1).await;
    for (name, finalizer, manager) in [
        ("running", "example.com/books", "ledger-operator"),
        ("unready", "crashing.io/cleanup", "manager"),
        ("gone", "example.com/vanished", "vanished-operator"),
    ] {
        let held = stage.create(stage.config_map(name)).await;
        stage.hold(&held, finalizer, manager).await;
        stage.create(owned_by(stage.config_map(&format!("of-{name}")), &held)).await;
        stage.delete(&held).await;
        assert_snapshot!(format!("controller_{name}"), stage.says(&format!("why cm/{name}")).await);
    }
}

#[tokio::test]
async fn a_foreground_deletion_names_the_dependents_that_block_it() {
    let stage = Stage::new("foreground").await;
    let owner = stage.create(stage.config_map("owner")).await;
    let mut last = Value::Null;
    for (name, blocks) in (0..7).map(|n| (format!("child-{n}"), true)).chain([("free".to_owned(), false)]) {
        let mut child = owned_by(stage.config_map(&name), &owner);
        child["metadata"]["ownerReferences"][0]["blockOwnerDeletion"] = json!(blocks);
        last = stage.create(child).await;
        stage.hold(&last, "example.com/cleanup", "janitor").await;
    }
    stage.admin.delete_with(&owner, "Foreground").await.unwrap();
    let all_deleted = || async {
        let all = stage.admin.list(&last, "").await?;
        Ok(all.iter().all(|found| found["metadata"]["deletionTimestamp"].is_string()).then_some(()))
    };
    eventually("the dependents to be deleted", all_deleted).await.unwrap();
    assert_snapshot!("foreground", stage.says("why configmap/owner").await);
}

#[tokio::test]
async fn a_definition_waits_for_its_objects_and_a_namespace_for_an_api_that_is_down() {
    let stage = Stage::alone("apis").await;
    let held = stage.create(postgres(stage.ns, "db")).await;
    stage.hold(&held, "acid.zalan.do/cleanup", "postgres-operator").await;
    stage
        .delete(&object(
            "apiextensions.k8s.io/v1",
            "CustomResourceDefinition",
            "",
            "postgresqls.acid.zalan.do",
        ))
        .await;
    stage.until(&held, |found| found["metadata"]["deletionTimestamp"].is_string()).await;
    assert_snapshot!("definition", stage.says("why crd/postgresqls.acid.zalan.do").await);

    let spec = json!({"group": "metrics.example.com", "version": "v1", "groupPriorityMinimum": 1, "versionPriority": 1, "service": {"namespace": "apis", "name": "metrics"}});
    let api = stage
        .create(with(
            object("apiregistration.k8s.io/v1", "APIService", "", "v1.metrics.example.com"),
            json!({"spec": spec}),
        ))
        .await;
    stage.until(&api, |found| condition(&found["status"], "Available")["status"] == "False").await;
    eventually("discovery to know", || async {
        Ok(stage.says("why ns/apis").await.contains("Incomplete").then_some(()))
    })
    .await
    .unwrap();
    let empty = stage.create(namespace("empty")).await;
    stage.delete(&empty).await;
    stage
        .until(&empty, |found| {
            condition(&found["status"], "NamespaceDeletionDiscoveryFailure")["status"] == "True"
        })
        .await;
    let answer = stage.says("why ns/empty").await;
    assert_snapshot!("api_service", answer);
    stage.follow(&answer, "Next").await;
    stage.gone(&empty).await;
}

#[tokio::test]
async fn a_webhook_without_a_service_stops_a_delete_and_a_finalizers_removal() {
    let stage = Stage::new("hooked").await;
    stage.create(stage.config_map("alive")).await;
    let held = stage.create(stage.config_map("held")).await;
    stage.hold(&held, "example.com/cleanup", "janitor").await;
    stage.delete(&held).await;
    let hook = |name: &str, operation: &str, on_failure: &str| {
        json!({
            "name": name, "rules": rule(operation), "namespaceSelector": only_in(stage.ns), "failurePolicy": on_failure,
            "sideEffects": "None", "admissionReviewVersions": ["v1"], "clientConfig": {"service": {"namespace": stage.ns, "name": "checker"}},
        })
    };
    let hooks = [
        hook("delete.example.com", "DELETE", "Fail"),
        hook("update.example.com", "UPDATE", "Fail"),
        hook("lax.example.com", "*", "Ignore"),
    ];
    stage
        .create(with(
            object(ADMISSION, "ValidatingWebhookConfiguration", "", "checker"),
            json!({"webhooks": hooks}),
        ))
        .await;
    stage.until_refused("delete cm/alive").await;
    assert_snapshot!("webhook_delete", stage.says("why cm/alive").await);
    assert_snapshot!("webhook_finalizer", stage.says("why cm/held").await);
    assert_eq!(stage.json("plan cm/alive").await["refused"], true);

    stage
        .create(with(object("v1", "Service", stage.ns, "checker"), json!({"spec": {"clusterIP": "None"}})))
        .await;
    assert_says(stage.says("why cm/alive").await, "hooked/checker, which has no ready endpoint");
}

#[tokio::test]
async fn an_admission_policy_stops_a_namespace_and_a_finalizers_removal() {
    let stage = Stage::new("policed").await;
    stage.create(with(stage.config_map("precious"), json!({"data": {"precious": "very"}}))).await;
    stage.create(stage.config_map("common")).await;
    let held = stage.create(stage.config_map("held")).await;
    stage.hold(&held, "example.com/cleanup", "janitor").await;
    stage.delete(&held).await;
    for (name, operation, expression) in [
        ("keep-precious", "DELETE", "!has(oldObject.data) || !('precious' in oldObject.data)"),
        ("keep-finalizers", "UPDATE", "has(object.metadata.finalizers)"),
        (
            "only-admins",
            "DELETE",
            "oldObject.metadata.name != 'common' || request.userInfo.username != 'intern'",
        ),
    ] {
        let validation = json!({"expression": expression, "messageExpression": "oldObject.metadata.name + ' must stay as it is'"});
        let spec =
            json!({"matchConstraints": {"resourceRules": rule(operation)}, "validations": [validation]});
        stage
            .create(with(object(ADMISSION, "ValidatingAdmissionPolicy", "", name), json!({"spec": spec})))
            .await;
        let spec = json!({"policyName": name, "validationActions": ["Deny"], "matchResources": {"namespaceSelector": only_in(stage.ns)}});
        stage
            .create(with(
                object(ADMISSION, "ValidatingAdmissionPolicyBinding", "", name),
                json!({"spec": spec}),
            ))
            .await;
    }
    stage.until_refused("delete cm/precious").await;
    assert_snapshot!("policy_unknown", stage.says("why cm/common").await);
    stage.delete(&namespace(stage.ns)).await;
    stage
        .until(&namespace(stage.ns), |found| {
            condition(&found["status"], "NamespaceDeletionContentFailure")["status"] == "True"
        })
        .await;
    stage.gone(&stage.config_map("common")).await;
    assert_snapshot!("policy", stage.says("why ns/policed").await);
}

#[tokio::test]
async fn the_namespace_controllers_own_list_leads_to_the_same_objects() {
    let stage = Stage::new("listed").await;
    for held in [stage.config_map("a"), postgres(stage.ns, "b")] {
        stage.create(slow_to_go(held)).await;
    }
    stage.delete(&namespace(stage.ns)).await;
    stage.until_left("postgresqls").await;
    let answer = stage.json("why ns/listed").await;
    let names: Vec<&Value> =
        answer["tree"]["waitsFor"].as_array().unwrap().iter().map(|node| &node["object"]["name"]).collect();
    assert_eq!(names, ["a", "b"]);
}
