//! What `plan`, `why` and `orphans` say by the catalogue.

use super::examples;
use super::lab::*;

const GIB: u64 = 1 << 30;

#[tokio::test]
async fn plan_and_why_show_what_an_operator_deletes_and_the_setting_that_keeps_it() {
    let lab = Lab::new(None).await;
    let finalizer = json!({"metadata": {"finalizers": ["finalizer.cassandra.datastax.com"]}});
    let (datacenter, claims) = lab.database("CassandraDatacenter", finalizer).await;
    let plan = lab.json("plan cassandradatacenter/db").await;
    assert_eq!((&plan["destroyedBytes"], &plan["complete"]), (&json!(4 * GIB), &json!(true)));
    let said = lab.says("plan cassandradatacenter/db").await;
    assert_says(&said, "deleted by cass-operator with cassandradatacenter.cassandra.datastax.com/db");
    assert_says(&said, "annotate the CassandraDatacenter with cassandra.datastax.com/delete-pvc=false");

    let datacenters = json!({"spec": {"cassandra": {"datacenters": [{"metadata": {"name": "db"}}]}}});
    lab.create(with(object("k8ssandra.io/v1alpha1", "K8ssandraCluster", &lab.name, "ring"), datacenters))
        .await;
    assert_eq!(lab.json("plan k8ssandracluster/ring").await["destroyedBytes"], 4 * GIB);
    lab.patch(&datacenter, annotated(json!({}), "cassandra.datastax.com/delete-pvc", "false")).await;
    let plan = lab.json("plan k8ssandracluster/ring").await;
    assert_eq!(
        (&plan["destroyedBytes"], claims_in(&plan, "keeps")),
        (&json!(0), sorted(claims.iter().map(name)))
    );

    let abroad = json!({"spec": {"cassandra": {"datacenters": [{"metadata": {"name": "far"}, "k8sContext": "east"}]}}});
    lab.patch(&object("k8ssandra.io/v1alpha1", "K8ssandraCluster", &lab.name, "ring"), abroad).await;
    assert_says(&lab.json("plan k8ssandracluster/ring").await["gaps"], "another Kubernetes cluster");

    lab.patch(&datacenter, json!({"metadata": {"annotations": null}, "spec": {"stopped": true}})).await;
    let of_claim = format!("why pvc/{}", name(&claims[0]));
    assert_says(lab.says(&of_claim).await, "(cass-operator), which is asleep");
    lab.delete(&datacenter).await;
    let why = lab.says("why cassandradatacenter/db").await;
    assert_says(&why, "cass-operator deletes 2 of its claims first; to keep them, annotate");
    assert_says(&why, "erases 4.0 GiB");
    assert_says(lab.says(&of_claim).await, "its delete is pending: its owner is being deleted");
}

#[tokio::test]
async fn an_owner_reference_takes_a_claim_unless_the_operator_removes_it() {
    let lab = Lab::new(None).await;
    for (kind, goes, says) in [
        ("Cluster", true, "kubectl cnpg destroy --keep-pvc"),
        ("VMSingle", false, "VictoriaMetrics takes its ownerReference off"),
    ] {
        let (owner, claims) = lab.database(kind, json!({})).await;
        lab.patch(&claims[0], owned_by(json!({}), &owner)).await;
        let line = format!("plan {}", spelt(&owner));
        assert_eq!(
            claims_in(&lab.json(&line).await, if goes { "removes" } else { "keeps" }),
            [name(&claims[0])]
        );
        assert_says(lab.says(&line).await, says);
    }
}

#[tokio::test]
async fn where_the_answer_cannot_be_seen_the_worse_case_is_taken_and_said() {
    let lab = Lab::new(None).await;
    for (kind, says) in
        [("postgresql", "enable_persistent_volume_claim_deletion"), ("ScyllaCluster", "unconfirmed")]
    {
        let (owner, claims) = lab.database(kind, json!({})).await;
        let line = format!("plan {}", spelt(&owner));
        let plan = lab.json(&line).await;
        assert_eq!(plan["destroyedBytes"], 2 * GIB);
        assert_says(&plan["warnings"], says);

        // A policy decides, but what it keeps is not counted as safe.
        lab.patch(&owner, opted_in(json!({}))).await;
        lab.patch(&claims[0], annotated(json!({}), "helm.sh/resource-policy", "keep")).await;
        assert_says(&lab.json(&line).await["gaps"], "may itself delete what a policy keeps");
    }

    let (_, claims) = lab.database("Tenant", json!({})).await;
    assert_eq!(lab.json("plan tenant/db").await["destroyedBytes"], 0);
    let folder = tempfile::tempdir().unwrap();
    let older = include_str!("../../../../../catalog/minio.yaml").replace("[v2]", "[v1]");
    std::fs::write(folder.path().join("minio.yaml"), older).unwrap();
    let plan = lab.json(&format!("plan tenant/db --catalog {}", folder.path().display())).await;
    assert_eq!(claims_in(&plan, "removes"), [name(&claims[0])]);
    assert_says(&plan["warnings"], "entry minio does not know minio.min.io/v2");
}

#[tokio::test]
async fn a_claim_is_an_orphan_only_once_its_owner_is_gone_and_a_backup_is_never_a_sure_one() {
    let lab = Lab::new(None).await;
    let (owner, claims) = lab.database("PerconaXtraDBCluster", json!({"spec": {"pause": true}})).await;
    assert_eq!(lab.json("orphans").await["orphans"], json!([]));
    fails(
        lab.unmoor(&format!("trash put pvc/{} --for 1h --yes", name(&claims[0]))).await,
        "which is only asleep",
    );
    lab.remove(&owner).await;
    let answer = lab.json("orphans").await;
    let row =
        |at: usize| json!(["reason", "operator", "uncertain"].map(|field| &answer["orphans"][at][field]));
    let expected = |is_uncertain: bool| json!(["OwnerGone", "Percona XtraDB Cluster", is_uncertain]);
    assert_eq!([row(0), row(1)], [expected(false), expected(true)]);
    assert_says(
        &answer["orphans"][0]["evidence"],
        "made it for perconaxtradbcluster.pxc.percona.com/db, which is gone",
    );
    assert_eq!(
        answer["commands"],
        json!([format!("unmoor trash put pvc/{} --for 7d -n {}", name(&claims[0]), lab.name)])
    );
}

#[tokio::test]
async fn an_owner_whose_entry_is_broken_may_be_asleep_so_its_claim_is_not_put_in_the_trash() {
    let crds = super::examples::definitions();
    let cluster = Cluster::start(Options { crds, eager_binder: true, ..Options::default() }).await;
    let lab = Lab::on(cluster, None).await;
    let (_, claims) = lab.database("PerconaXtraDBCluster", json!({"spec": {"pause": true}})).await;
    let broken =
        include_str!("../../../../../catalog/percona-xtradb.yaml").replace("asleepIf: ", "asleepIf: ) ");
    lab.cluster.sandbox.apply(&broken).await.unwrap();
    fails(
        lab.unmoor(&format!("trash put pvc/{} --for 1h --yes", name(&claims[0]))).await,
        "whose owners could not be read and may be asleep",
    );
    lab.assert_there(&claims).await;
}

#[tokio::test]
async fn a_claim_that_outlived_an_operator_which_deletes_by_default_may_be_kept_on_purpose() {
    let lab = Lab::new(None).await;
    for kind in ["ClickHouseInstallation", "Cluster", "MySQLCluster"] {
        lab.remove(&lab.database(kind, json!({})).await.0).await;
    }
    let answer = lab.json("orphans").await;
    assert_eq!((&answer["uncertainBytes"], &answer["commands"]), (&json!(6 * GIB), &Value::Null));
}

#[tokio::test]
async fn orphans_are_dated_by_kubernetes_or_by_their_operator() {
    let lab = Lab::new(None).await;
    let (long_ago, kind) = ("2020-01-01T00:00:00Z", examples::owner_kind("TidbCluster"));
    let of_tidb = examples::claims(&kind, &examples::owner(&kind, &lab.name, "db")).remove(0);
    lab.create(annotated(of_tidb.clone(), "tidb.pingcap.com/pvc-defer-deleting", long_ago)).await;
    lab.create(claim(&lab.name, "undated", json!({}))).await;
    for (claim_name, since) in
        [("old", long_ago.to_owned()), ("recent", format!("{:.0}", jiff::Timestamp::now()))]
    {
        let noted = lab.bound(&claim(&lab.name, claim_name, json!({})), "Delete").await;
        let unused = json!({"type": "Unused", "status": "True", "lastTransitionTime": since});
        lab.admin.set_status(&noted, json!({"conditions": [unused]})).await.unwrap();
    }
    assert_eq!(claims_in(&lab.json("orphans").await, "orphans").len(), 4);
    let answer = lab.json("orphans --unused-for 30d").await;
    assert_eq!(claims_in(&answer, "orphans"), ["old", name(&of_tidb)]);
    assert_eq!(
        (&answer["orphans"][0]["unusedSince"], &answer["totalBytes"]),
        (&json!(long_ago), &json!(2 * GIB))
    );
    assert_says(&answer["commands"], "put pvc/old --for");
    assert_eq!(lab.unmoor("orphans --unused-for 30").await.status.code(), Some(2));
}
