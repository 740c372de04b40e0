//! How far `protect` reaches.

use std::process::Output;

use super::bin::*;
use super::marking::{follow, labelled};

const PROTECT: &str = "unmoor.dev/protect";

/// A claim that is bound to a volume which no driver would erase.
async fn bound(bin: &Bin, claim: Value) -> Value {
    let claim = bin.create(claim).await;
    bin.create(volume(&format!("{}-{}", bin.name, name(&claim)), "example.com", "Delete", &claim)).await;
    bin.phase(&claim, "Bound").await
}

async fn try_delete(bin: &Bin, what: &str) -> Output {
    bin.cluster.kubectl(&format!("delete --dry-run=server -n {} {what}", bin.name)).await
}

/// The API server hears of a Namespace's marks a moment after they are written.
async fn until_refused(bin: &Bin, what: &str) -> String {
    let refusal =
        || async { Ok(Some(try_delete(bin, what).await).filter(|output| !output.status.success())) };
    stderr(&eventually("a refusal", refusal).await.unwrap())
}

#[tokio::test]
async fn a_namespace_protects_its_claims_that_hold_data_with_no_operator() {
    let bin = Bin::on(own_cluster().await, None, "Delete").await;
    let (cluster, ns) = (&bin.cluster, &bin.name);
    cluster.add_policy("test", claims_behind_a_lock()).await;
    let db = bin.create(postgres(ns, "db")).await;
    let old = bound(&bin, postgres_claim(ns, "db", 0)).await;
    succeeds(cluster.kubectl(&format!("label namespace/{ns} {PROTECT}=production")).await);
    bin.admin.until_tracking(&db, 1).await.unwrap();
    bin.until(&db, has_our_finalizer).await;
    until_refused(&bin, "pvc/pgdata-db-0").await;

    bin.delete(&db).await;
    let waits = |status: &Value| entry(&status["blockers"], "Protected", "pgdata-db-0").is_some();
    let record = bin.admin.until_status(&db, "a wait", waits).await.unwrap();
    assert_says(&record["status"]["blockers"], "its namespace is protected: production");
    let why = stdout(&bin.unmoor("why postgresql/db").await);
    assert_says(&why, "refuses the delete: its namespace is protected: production");
    follow(cluster, why.lines().find(|line| line.starts_with("Next: ")).unwrap()).await;
    bin.gone(&old).await;

    cluster.kill_operator().await;
    bound(&bin, claim(ns, "new", json!({}))).await;
    let refusal = fails(try_delete(&bin, "pvc/new").await, "its namespace is protected: production");
    assert_says(
        stdout(&bin.unmoor("plan pvc/new").await),
        refusal.split_once("denied request: ").unwrap().1.trim(),
    );
    fails(try_delete(&bin, &format!("namespace/{ns}")).await, "kubectl label namespaces/");

    let lost = bound(&bin, claim(ns, "lost", json!({}))).await;
    bin.lose(&object("v1", "PersistentVolume", "", &format!("{ns}-lost"))).await;
    bin.phase(&lost, "Lost").await;
    bin.create(claim(ns, "pending", json!({}))).await;
    bound(&bin, claim(ns, "cache", json!({PROTECT: "false"}))).await;
    bound(&bin, claim(ns, "shared", json!({"unmoor.dev/file-system": "home"}))).await;
    bin.create(object("v1", "ConfigMap", ns, "settings")).await;
    succeeds(try_delete(&bin, "pvc/lost pvc/pending pvc/cache pvc/shared configmap/settings").await);
    follow(cluster, &refusal).await;
    succeeds(try_delete(&bin, "pvc/new").await);
}

#[tokio::test]
async fn a_temporary_claim_is_protected_by_no_mark_and_a_scaled_down_one_by_each() {
    let bin = Bin::on(own_cluster().await, None, "Delete").await;
    let (cluster, ns) = (&bin.cluster, &bin.name);
    let pod = bin.create(pod(ns, "db-0", &[])).await;
    let velero = json!({"apiVersion": "velero.io/v2alpha1", "kind": "DataDownload", "metadata": {"name": "a", "uid": "a"}});
    let copied = |name: &str| {
        annotated(annotated(claim(ns, name, json!({})), PROTECT, "a copy"), "unmoor.dev/blocked", "a copy")
    };
    bound(&bin, owned_by(copied("db-0-cache"), &pod)).await;
    bound(&bin, owned_by(copied("download"), &velero)).await;
    let prime = format!("prime-{}", uid(&pod));
    bound(&bin, copied(&prime)).await;
    bound(&bin, owned_by(claim(ns, "db-0-tmp", json!({})), &pod)).await;
    let scaled = bound(&bin, owned_by(claim(ns, "data-db-0", json!({})), &pod)).await;
    // As a restore makes it, until it has its volume.
    bin.create(annotated(copied("restored"), "unmoor.dev/restored-from", "a")).await;
    succeeds(cluster.kubectl(&format!("annotate pv/{ns}-db-0-tmp pv/{ns}-data-db-0 {PROTECT}=disk")).await);
    bin.marked(&scaled, "blocked").await;
    succeeds(cluster.kubectl(&format!("annotate namespace/{ns} {PROTECT}=production")).await);
    let refused = || async {
        Ok(stderr(&try_delete(&bin, "pvc/data-db-0").await)
            .contains("its namespace is protected")
            .then_some(()))
    };
    eventually("the namespace's protection", refused).await.unwrap();

    let temporary = format!("pvc/db-0-cache pvc/download pvc/{prime} pvc/db-0-tmp pvc/restored");
    succeeds(try_delete(&bin, &temporary).await);
    for claim in temporary.split(' ') {
        assert_says(stdout(&bin.unmoor(&format!("plan {claim} -o json")).await), r#""refused": false"#);
    }
    let status: Value = serde_json::from_str(&stdout(&cluster.unmoor("status -o json").await)).unwrap();
    assert!(!status["protected"].to_string().contains("Claim"), "{status}");
}

#[tokio::test]
async fn protect_holds_without_a_policy_and_guards_the_doors_of_kinds_that_the_operator_reads() {
    let bin = Bin::on(own_cluster().await, None, "Delete").await;
    let (cluster, ns) = (&bin.cluster, &bin.name);
    succeeds(cluster.kubectl("delete clusterrole unmoor-operator-volumes").await);
    let set = bin.create(labelled(stateful_set(ns, "db", 0, json!({"app": "db"})), PROTECT, "orders")).await;
    let child = stateful_set(ns, "child", 0, json!({"app": "child"}));
    bin.create(owned_by(annotated(child, PROTECT, "a copy"), &set)).await;
    fails(try_delete(&bin, "statefulset/db").await, "it is protected: orders");
    assert_says(stdout(&bin.unmoor("plan statefulset/db").await), "it is protected: orders");
    succeeds(try_delete(&bin, "statefulset/child").await);
    assert_says(bin.marked(&namespace(ns), "blocked").await, &format!("StatefulSet {ns}/db is protected"));
    succeeds(cluster.kubectl(&format!("label -n {ns} statefulset/db {PROTECT}-")).await);
    bin.unmarked(&namespace(ns), "blocked").await;

    // Of a kind that the operator cannot read, only the object's own delete is refused.
    bin.create(namespace("blind")).await;
    let mut warning = String::new();
    for home in ["blind", ns] {
        bin.create(postgres(home, "db")).await;
        warning =
            stderr(&cluster.kubectl(&format!("annotate -n {home} postgresql/db {PROTECT}=orders")).await);
        assert_says(&warning, "its Namespace and CRD are not guarded");
        fails(cluster.kubectl(&format!("delete -n {home} postgresql/db")).await, "it is protected: orders");
    }
    bin.remove(&namespace("blind")).await;

    follow(cluster, &warning).await;
    let definition =
        object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", "postgresqls.acid.zalan.do");
    for door in [&namespace(ns), &definition] {
        assert_says(bin.marked(door, "blocked").await, &format!("postgresql {ns}/db is protected: orders"));
    }
    assert_says(stdout(&cluster.unmoor("status").await), &format!("postgresql {ns}/db"));
    let again = cluster.kubectl(&format!("annotate -n {ns} postgresql/db --overwrite {PROTECT}=still")).await;
    assert_eq!(stderr(&again), "");

    cluster.kill_operator().await;
    succeeds(cluster.kubectl(&format!("annotate namespace/{ns} unmoor.dev/blocked-")).await);
    bin.delete(&namespace(ns)).await;
    bin.until(&namespace(ns), |found| found["status"].to_string().contains("it is protected: still")).await;
    assert_says(stdout(&bin.unmoor("why postgresql/db").await), "refuses the delete: it is protected: still");
}

#[tokio::test]
async fn a_delete_that_kubernetes_retries_shows_on_the_object_in_why_and_in_status() {
    let bin = Bin::on(own_cluster().await, None, "Delete").await;
    let (cluster, ns) = (&bin.cluster, &bin.name);
    let set = bin.create(stateful_set(ns, "db", 0, json!({"app": "db"}))).await;
    let data = bound(&bin, owned_by(annotated(claim(ns, "data", json!({})), PROTECT, "orders"), &set)).await;
    bin.marked(&namespace(ns), "blocked").await;
    assert_eq!(annotation(&bin.now(&data).await, "delete-pending"), None);
    bin.remove(&set).await;

    assert_says(bin.marked(&data, "delete-pending").await, "its owners are gone");
    assert_says(stdout(&bin.unmoor("why pvc/data").await), "goes through as soon as it is no longer refused");
    assert_says(
        stdout(&cluster.unmoor("status").await),
        &format!("PersistentVolumeClaim {ns}/data: lifting"),
    );
    bin.patch(&data, json!({"metadata": {"ownerReferences": null}})).await;
    bin.unmarked(&data, "delete-pending").await;

    // Protecting a Namespace too late still saves the claims that its deletion has not reached.
    bin.patch(&data, annotating("protect", None)).await;
    bin.unmarked(&namespace(ns), "blocked").await;
    cluster.sandbox.pause_controllers();
    bin.delete(&namespace(ns)).await;
    bin.patch(&namespace(ns), annotating("protect", Some("a mistake"))).await;
    until_refused(&bin, "pvc/data").await;
    cluster.sandbox.resume_controllers();
    bin.until(&namespace(ns), |found| found["status"].to_string().contains("is protected: a mistake")).await;
    assert_says(bin.marked(&data, "delete-pending").await, "its namespace is being deleted");
    assert_says(
        stdout(&cluster.unmoor("status").await),
        &format!("PersistentVolumeClaim {ns}/data: lifting"),
    );
    assert!(bin.now(&data).await["metadata"]["deletionTimestamp"].is_null());
}

#[tokio::test]
async fn a_reason_is_shown_as_one_line_that_cannot_steer_the_terminal_and_why_says_how_to_lift_it() {
    let bin = Bin::new(None).await;
    let (ns, data) = (&bin.name, bin.disk("data", "data", "Delete").await.claim);
    for (reason, shown) in
        [("the\nledger\n", "protected: the ledger. To"), ("a\u{202e}b", "see its annotation")]
    {
        bin.patch(&data, annotating("protect", Some(reason))).await;
        fails(bin.cluster.kubectl(&format!("delete pvc/data -n {ns}")).await, shown);
    }
    let door = namespace(ns);
    bin.until(&door, |found| annotation(found, "blocked").is_some_and(|it| it.ends_with("protected: a b")))
        .await;
    assert_says(
        succeeds(bin.unmoor("why pvc/data").await).rsplit("Next:").next().unwrap(),
        "unmoor.dev/protect-",
    );
}
