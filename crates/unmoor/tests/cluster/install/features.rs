//! Each feature works under its own roles alone, and one that is off is left alone.

use unmoor_sandbox::{AgentHome, OPERATOR_USER};

use super::*;

async fn installed(features: &str) -> (Daemon, Person, Sandbox) {
    let options = Options { crds: stand_ins(), eager_binder: true, ..Options::default() };
    let sandbox = Sandbox::start(options).await.unwrap();
    for command in ["crds", &format!("rbac --features {features}")] {
        sandbox.apply(&unmoor(&sandbox, command).await).await.unwrap();
    }
    let operator = Daemon::operator(&sandbox, &format!("--features {features}")).await;
    operator.answers(&["200 OK", "running"]).await;
    (operator, Person { admin: sandbox.admin() }, sandbox)
}

async fn assert_nothing_was_refused(sandbox: &Sandbox) {
    let writes = sandbox.audit().await.unwrap();
    let refused: Vec<_> =
        writes.iter().filter(|write| write.user == OPERATOR_USER && write.code == 403).collect();
    // It may start before its Role has reached the authorizer.
    assert!(refused.iter().all(|write| write.resource == "leases"), "{refused:?}");
}

fn selected(claim: Value) -> Value {
    annotated(claim, "volume.kubernetes.io/selected-node", "node")
}

#[tokio::test]
async fn with_no_feature_the_base_role_does_a_teardown_and_other_kinds_are_left_alone() {
    let (operator, person, sandbox) = installed("none").await;
    let roles = kubectl(&sandbox, "get clusterroles -l unmoor.dev/aggregate-to-operator -o name").await;
    let roles = Vec::from_iter(roles.lines().filter_map(|line| line.rsplit('/').next()));
    assert_eq!(roles, ["unmoor-operator-base", "unmoor-operator-claim-users"]);
    for (verb, group, resource) in [
        ("list", "unmoor.dev", "localvolumes"),
        ("list", "unmoor.dev", "datamovements"),
        ("list", "unmoor.dev", "workflows"),
        ("list", "", "pods"),
        ("list", "", "secrets"),
        ("create", "", "persistentvolumes"),
        ("delete", "", "persistentvolumeclaims"),
    ] {
        person.admin.until_operator_may(verb, group, resource, false).await.unwrap();
    }
    person.create(local_class("local", json!({}))).await;
    let mut ignored = Vec::new();
    for object in [
        selected(class_claim("default", "local", "local", "1Mi")),
        local_volume("volume", "node", "local", sparse("32Mi")),
        data_mover("none"),
        workflow("default", "job", &[]),
    ] {
        ignored.push(person.create(object).await);
    }

    sandbox.apply(&without_delay(ZALANDO)).await.unwrap();
    let db = person.create(postgres("default", "db")).await;
    let claim = person.create(postgres_claim("default", "db", 0)).await;
    person.admin.until_tracking(&db, 1).await.unwrap();
    person.delete(&db).await;
    person.admin.until_done(&db).await.unwrap();
    assert_eq!(person.admin.get(&claim).await.unwrap(), None);

    let writes = sandbox.audit().await.unwrap();
    let mut ours = writes.iter().filter(|write| write.user == OPERATOR_USER);
    assert_eq!(ours.find(|write| ignored.iter().any(|object| name(object) == write.name)), None);
    operator.answers(&["200 OK", "running"]).await;
}

#[tokio::test]
async fn movers_need_no_other_feature() {
    let (_operator, person, sandbox) = installed("movers").await;
    person.admin.until_operator_may("create", "unmoor.dev", "localvolumes", false).await.unwrap();
    let source = json!({"nfs": {"server": "files.example", "path": "/"}, "namespaces": {"default": {"modes": ["ReadWriteMany"]}}});
    let shared = person.create(file_system("home", source)).await;
    let mover = person
        .create(with(data_mover("none"), json!({"spec": {"logFormat": "json", "seLinuxType": "spc_t"}})))
        .await;
    let workers = object("apps/v1", "DaemonSet", HOME, "unmoor-mover-default");
    let found = person.until(&workers, |found| found["spec"].to_string().contains("/shared/home")).await;
    assert_eq!(
        found["spec"]["template"]["spec"]["containers"][0]["args"],
        json!(["mover", "--log-format", "json"])
    );
    assert_eq!(found["spec"]["template"]["spec"]["securityContext"]["seLinuxOptions"]["type"], "spc_t");
    let copy = movement("default", "copy", "/shared/home/a", "/shared/home/b");
    person.blocked(&person.create(copy.clone()).await, "NoWorker", "no ready worker").await;
    person.remove(&copy).await;
    person.create(with(copy.clone(), json!({"spec": {"source": {"volumeRef": {"name": "scratch"}}}}))).await;
    person.until(&copy, |found| found["status"]["status"] == "Invalid").await;
    person.remove(&mover).await;
    person.remove(&shared).await;
    assert_nothing_was_refused(&sandbox).await;
}

#[tokio::test]
async fn volumes_need_no_other_feature_and_workflows_no_movers() {
    if !Tier::Devices.available() {
        return;
    }
    for features in ["volumes", "volumes,workflows"] {
        let (_operator, person, sandbox) = installed(features).await;
        person.admin.until_operator_may("delete", "", "persistentvolumeclaims", false).await.unwrap();
        let home = AgentHome::new(&sandbox, "node").await.unwrap();
        let _agent = home.start(sandbox.command(BINARY), &home.kubeconfig).unwrap();
        person
            .until(&storage_node("node"), |node| condition(&node["status"], "Ready")["status"] == "True")
            .await;
        person.create(local_class("local", json!({}))).await;
        let claim = person.create(selected(class_claim("default", "data", "local", "16Mi"))).await;
        person.phase(&claim, "Bound").await;
        person.remove(&claim).await;
        person.gone(&object("unmoor.dev/v1alpha1", "LocalVolume", "", &format!("pvc-{}", uid(&claim)))).await;

        if features.contains("workflows") {
            let scratch = "jobdw type=ext4 capacity=16MiB name=tmp";
            let job = person.create(workflow("default", "job", &[scratch])).await;
            person.admin.walk(&job, "Teardown").await.unwrap();
            let copy = "copy_in source=$DW_JOB_tmp/a destination=$DW_JOB_tmp/b";
            let copying = person.create(workflow("default", "copying", &[scratch, copy])).await;
            person
                .until(&copying, |found| found["status"].to_string().contains("copies need a DataMover"))
                .await;
            person.admin.reach(&copying, "Teardown").await.unwrap();
        }
        assert_eq!(home.traces(), [""; 0]);
        assert_nothing_was_refused(&sandbox).await;
    }
}

#[test]
fn a_wrong_list_of_features_is_named() {
    for (list, says) in [
        ("volume", "\"volume\" is no feature"),
        ("none,movers", "or only none"),
        ("", "is no feature"),
        ("movers,workflows", "workflows needs volumes"),
    ] {
        for command in ["operator", "rbac"] {
            let words = [command, "--features", list, "--kubeconfig=/dev/null/none"];
            assert_says(failed(std::process::Command::new(BINARY).args(words).output().unwrap()), says);
        }
    }
}
