//! Custom resources that use claims.

use unmoor_core::catalog::{self, Catalog};
use unmoor_core::testing::TestCluster;
use unmoor_core::{Kinds, Look, Uses, kinds};

use super::examples;
use super::lab::*;

fn volumes(name: &str) -> Value {
    json!({"volumes": [{"name": "v", "persistentVolumeClaim": {"claimName": name}}]})
}

/// Whether an object of a catalogued kind, in the namespace `home`, uses the claim `shop/data-db-0`.
fn uses(kind: &str, home: &str, fields: Value) -> bool {
    let catalog = Catalog::with([]);
    let mut users = catalog.entries().flat_map(|(_, spec)| &spec.users);
    let source = &users.find(|user| user.resource.kind == kind).unwrap().resource;
    let mut cluster = TestCluster::new(&Kinds::default());
    cluster.put(&kinds::DEFINITION, json!({"metadata": {"name": source.resource()}}));
    cluster.put(&kinds::CLAIM, claim("shop", "data-db-0", json!({})));
    cluster
        .put(&catalog::newest(source), with(json!({"metadata": {"namespace": home, "name": "db"}}), fields));
    let claim = cluster.object(&kinds::CLAIM, "shop/data-db-0");
    let found = Uses::find([&claim], &cluster.view(), Look::Live);
    assert_eq!(found.unknown, []);
    !found.of(&claim).is_empty()
}

#[test]
fn each_kind_uses_the_claims_that_its_fields_name_until_it_has_ended() {
    let (it, pod) = ("data-db-0", json!({"template": {"spec": volumes("data-db-0")}}));
    let in_machine = |volume: Value| json!({"template": {"spec": {"volumes": [volume]}}});
    let conf = json!({"spark.kubernetes.driver.volumes.persistentVolumeClaim.v.options.claimName": it});
    let workspaces = json!({"workspaces": [{"name": "w", "persistentVolumeClaim": {"claimName": it}}]});
    let now = json!("2027-01-01T00:00:00Z");
    let far = [
        ("DataVolume", json!({"source": {"pvc": {"namespace": "shop", "name": it}}}), Value::Null),
        ("DataUpload", json!({"sourceNamespace": "shop", "sourcePVC": it}), json!({"phase": "Canceled"})),
        (
            "DataDownload",
            json!({"targetVolume": {"namespace": "shop", "pvc": it}}),
            json!({"phase": "Completed"}),
        ),
    ];
    let near = [
        ("VirtualMachine", pod.clone(), Value::Null),
        ("VirtualMachine", in_machine(json!({"dataVolume": {"name": it}})), Value::Null),
        ("VirtualMachine", in_machine(json!({"memoryDump": {"claimName": it}})), Value::Null),
        ("VirtualMachine", in_machine(json!({"ephemeral": volumes(it)["volumes"][0]})), Value::Null),
        ("VirtualMachineInstance", json!({"volumes": [{"dataVolume": {"name": it}}]}), Value::Null),
        (
            "InferenceService",
            json!({"predictor": {"sklearn": {"storageUri": "pvc://data-db-0/model"}}}),
            Value::Null,
        ),
        (
            "InferenceService",
            json!({"predictor": {"storageUris": [{"uri": "pvc://data-db-0"}]}}),
            Value::Null,
        ),
        ("SparkApplication", json!({"sparkConf": conf}), json!({"terminationTime": now})),
        ("ScheduledSparkApplication", json!({"template": volumes(it)}), Value::Null),
        ("ReplicationSource", json!({"sourcePVC": it}), Value::Null),
        ("ReplicationDestination", json!({"restic": {"destinationPVC": it}}), Value::Null),
        ("Restore", json!({"restoreMethod": {"folder": {"claimName": it}}}), Value::Null),
        ("Backup", volumes(it), Value::Null),
        ("Notebook", pod.clone(), Value::Null),
        ("Workspace", json!({"podTemplate": {"volumes": {"home": it}}}), Value::Null),
        ("Workspace", json!({"podTemplate": {"volumes": {"data": [{"pvcName": it}]}}}), Value::Null),
        ("Workflow", volumes(it), json!({"phase": "Failed"})),
        ("WorkflowTemplate", volumes("data-db-{{workflow.parameters.n}}"), Value::Null),
        (
            "CronWorkflow",
            json!({"workflowSpec": {"arguments": {"parameters": [{"value": it}]}}}),
            Value::Null,
        ),
        ("PipelineRun", workspaces.clone(), json!({"completionTime": now})),
        ("TaskRun", workspaces, json!({"completionTime": now})),
        ("RayCluster", json!({"workerGroupSpecs": [pod]}), Value::Null),
        ("CloneSet", pod, Value::Null),
        ("StatefulSet", json!({"volumeClaimTemplates": [{"metadata": {"name": "data"}}]}), Value::Null),
    ];
    let all = far.into_iter().map(|case| (case, true)).chain(near.into_iter().map(|case| (case, false)));
    for ((kind, spec, ended), reaches_out) in all {
        let running = json!({"spec": spec, "status": {"phase": "Running"}});
        assert!(uses(kind, "shop", running.clone()), "{kind} {spec}");
        assert_eq!(uses(kind, "other", running), reaches_out, "{kind} {spec}");
        assert_eq!(
            uses(kind, "shop", json!({"spec": spec, "status": ended})),
            ended.is_null(),
            "{kind} {ended}"
        );
    }
}

#[test]
fn what_only_looks_like_a_claims_name_uses_nothing() {
    let it = "data-db-0";
    let placeholder =
        json!({"volumeClaimTemplates": [{"metadata": {"name": "v"}}], "template": {"spec": volumes(it)}});
    for fields in [
        json!({"spec": {"mapper": {"claimName": it}, "bucketClaimName": it, "resourceClaims": [{"resourceClaimName": it}]}}),
        json!({"status": volumes(it)}),
        json!({"spec": volumes("logs-$(params.name)")}),
        json!({"spec": placeholder}),
        annotated(json!({}), "kubectl.kubernetes.io/last-applied-configuration", &volumes(it).to_string()),
    ] {
        assert!(!uses("Notebook", "shop", fields.clone()), "{fields}");
    }
    assert!(!uses(
        "InferenceService",
        "shop",
        json!({"spec": {"predictor": {"model": {"storageUri": "s3://data-db-0"}}}})
    ));
}

#[tokio::test]
async fn a_teardown_waits_for_a_stopped_machine_and_for_a_backup_in_another_namespace() {
    let (lab, velero) = (Lab::new(None).await, Lab::new(None).await);
    let (owner, claims) = lab.database("Tenant", opted_in(json!({}))).await;
    let halted = json!({"spec": {"runStrategy": "Halted", "template": {"spec": volumes(name(&claims[0]))}}});
    let machine =
        lab.create(with(object("kubevirt.io/v1", "VirtualMachine", &lab.name, "halted"), halted)).await;
    let source = json!({"spec": {"sourceNamespace": lab.name, "sourcePVC": name(&claims[0])}});
    let upload =
        lab.create(with(object("velero.io/v2alpha1", "DataUpload", &velero.name, "nightly"), source)).await;
    lab.admin.until_tracking(&owner, 1).await.unwrap();
    assert_says(lab.says("plan tenant/db").await, "virtualmachine.kubevirt.io/halted");

    lab.delete(&owner).await;
    let blocked_by = async |expected: &[&str]| {
        let holds = |status: &Value| entries(&status["blockers"]) == expected;
        lab.admin.until_status(&owner, "its blockers", holds).await.unwrap();
    };
    blocked_by(&["InUse halted", "InUse nightly"]).await;
    lab.delete(&machine).await;
    blocked_by(&["InUse nightly"]).await;
    lab.assert_there(&claims).await;
    lab.admin.set_status(&upload, json!({"phase": "Completed"})).await.unwrap();
    lab.gone(&claims[0]).await;
}

#[tokio::test]
async fn commands_search_every_kind_and_one_that_cannot_be_read_blocks_until_an_admin_leaves_it_out() {
    let wanted = ["Tenant", "Notebook"].map(|kind| json!(kind));
    let mut crds = examples::definitions();
    crds.retain(|it| wanted.contains(&it["spec"]["names"]["kind"]));
    crds.push(definition("example.com/v1", "Widget", "widgets", "Namespaced"));
    let lab = Lab::on(Cluster::start(Options { crds, ..Options::default() }).await, None).await;
    lab.cluster.sandbox.apply(&without_delay(&lab.says("policies show minio").await)).await.unwrap();
    let (owner, claims) = lab.database("Tenant", opted_in(json!({}))).await;
    lab.admin.until_tracking(&owner, 1).await.unwrap();

    let spare = lab.provisioned("spare", "Delete").await.claim;
    let parts = json!({"spec": {"parts": [volumes("spare"), volumes(name(&claims[0]))]}});
    lab.create(with(object("example.com/v1", "Widget", &lab.name, "deep"), parts)).await;
    assert_eq!(lab.json("orphans").await["orphans"], json!([]));
    fails(lab.unmoor("trash put pvc/spare --for 1h --yes").await, "Widget");
    assert_says(
        &lab.json("plan tenant/db").await["warnings"],
        "no teardown waits for that until a CatalogEntry",
    );
    lab.assert_there([&spare]).await;

    lab.remove(&object("rbac.authorization.k8s.io/v1", "ClusterRole", "", "unmoor-operator-claim-users"))
        .await;
    lab.admin.until_operator_may("list", "kubeflow.org", "notebooks", false).await.unwrap();
    lab.delete(&owner).await;
    let is_blind = |status: &Value| entry(&status["blockers"], "Forbidden", "").is_some();
    let record = lab.admin.until_status(&owner, "a blocker", is_blind).await.unwrap();
    let message = record["status"]["blockers"][0]["message"].as_str().unwrap();
    assert_says(message, "notebooks.kubeflow.org");
    lab.assert_there(&claims).await;
    succeeds(lab.cluster.paste(message.split_once("for everyone: ").unwrap().1).await);
    lab.gone(&claims[0]).await;
}

#[tokio::test]
async fn the_operator_asks_nothing_about_an_operator_that_is_not_installed() {
    let mut world = World::with_zalando().await;
    world.kill_operator().await;
    let account = world.sandbox().kubeconfig_for("unmoor-system", "unmoor-operator").await.unwrap();
    let proxy = unmoor_sandbox::proxy::Proxy::start(world.sandbox(), &account).await.unwrap();
    let mut command = world.sandbox().command(BINARY);
    command.env("KUBECONFIG", proxy.kubeconfig()).args(["operator", "--leader-elect=false"]);
    let _operator =
        unmoor_sandbox::Process::spawn(command, &world.sandbox().dir().join("watched.log")).unwrap();
    let (owner, _) = world.database("db", 1).await;
    world.patch(&owner, annotating("delete-scaled-down-after", Some("1h"))).await;
    world.delete(&owner).await;
    world.done(&owner).await;

    let (catalog, asked) = (Catalog::with([]), format!("{:?}", proxy.requests()));
    let mut groups = catalog.kinds().map(|kind| &kind.group).filter(|group| group.contains('.'));
    assert_says(&asked, "acid.zalan.do");
    assert_eq!(groups.find(|group| *group != "acid.zalan.do" && asked.contains(*group)), None);
}
