//! What a leader, a standby, an agent and a worker export.

use unmoor_sandbox::Signal;
use unmoor_sandbox::proxy::Proxy;

use super::*;

#[tokio::test]
async fn only_the_leader_counts_what_is_held_and_a_scrape_asks_the_api_server_nothing() {
    let bin = Bin::on(own_cluster().await, Some("1h"), "Delete").await;
    let Cluster { sandbox, installation, .. } = &*bin.cluster;
    let lock = hold_things(&bin).await;
    let proxy = Proxy::start(sandbox, installation.kubeconfig()).await.unwrap();
    let operator = Daemon::start(sandbox, proxy.kubeconfig(), "operator").await;
    operator.answers(&["standing by"]).await;
    let standby = exports(&operator, &[("leader", 0), (r#"errors_total{category="forbidden"}"#, 0)]).await;
    let gauges: Vec<&str> = standby.lines().filter(|line| line.ends_with(" gauge")).collect();
    assert_eq!(gauges, ["# TYPE unmoor_leader gauge", "# TYPE unmoor_ready gauge"]);

    bin.cluster.operator.signal(Signal::Term);
    bin.cluster.operator.wait().await;
    let blocked = r#"blockers{kind="Teardown",reason="ObjectExists"}"#;
    let held = [
        ("leader", 1),
        ("uninstalling", 0),
        ("unreadable_kinds", 0),
        (r#"teardowns{phase="Blocked"}"#, 1),
        (r#"teardowns{phase="Deleting"}"#, 0),
        (blocked, 1),
        (r#"kept_bytes{state="trash"}"#, 2 * GIB),
        (r#"kept_bytes{state="retained"}"#, 0),
        ("reclaimed_bytes_total", 0),
        ("trash_uncovered_claims", 0),
        ("trash_purge_overdue_seconds", 0),
    ];
    exports(&operator, &held).await;
    // No planner reads these while there are none, and every scrape counts them.
    let reads = || proxy.count(|request| request.resource == "workflows");
    let before = reads();
    exports(&operator, &held).await;
    assert!(before > 0 && reads() == before);

    bin.remove(&lock).await;
    let deleted = [
        (r#"deletes_total{kind="PersistentVolumeClaim",outcome="deleted"}"#, 1),
        ("reclaimed_bytes_total", GIB),
        (r#"blockers{kind="Teardown",reason="Reclaiming"}"#, 1),
    ];
    exports(&operator, &deleted).await;
    let erased = Vec::from_iter(operator.lines().into_iter().filter(|line| line["message"] == "erased"));
    let fields = ["claim", "volume", "handle", "bytes", "cause"].map(|field| erased[0][field].clone());
    let (claim, cause) =
        (format!("{}/pgdata-db-0", bin.name), format!("teardown of postgresql {}/db", bin.name));
    assert_eq!((erased.len(), json!(fields)), (1, json!([claim, "pgdata", "pgdata", GIB, cause])));

    break_things(&bin).await;
    bin.patch(&bin.class, annotating("trash-limit", Some("1Gi"))).await;
    let (lost, recycled) =
        (Bin::on(bin.cluster.clone(), Some("1h"), "Delete").await, bin.covered("recycled", "r").await);
    lost.marked(&lost.class, "cover").await;
    lost.set_delete_after(None).await;
    bin.patch(&recycled.volume, setting_policy("Recycle")).await;
    let hanging = bin.provisioned("hanging", "Delete").await;
    bin.cover(&hanging.claim, true).await;
    bin.throw_away(&hanging).await;
    succeeds(bin.unmoor("trash purge pvc/hanging --yes").await);
    bin.patch(&hanging.volume, annotating("purged", Some("2020-01-01T00:00:00Z"))).await;
    let broken = [
        (&*format!(r#"trash_bytes{{claim_namespace="{}"}}"#, bin.name), 2 * GIB),
        (&*format!(r#"trash_over_limit_bytes{{claim_namespace="{}"}}"#, bin.name), GIB),
        (&*format!(r#"trash_removed{{storage_class="{}"}}"#, lost.name), 1),
        ("trash_uncovered_claims", 1),
        (r#"blockers{kind="StorageNode",reason="AgentUnreachable"}"#, 1),
        (r#"policies{ready="false"}"#, 1),
        (r#"kept_bytes{state="abandoned"}"#, 4 * GIB),
    ];
    let scrape = exports(&operator, &broken).await;
    assert_eq!(value(&scrape, blocked), None);
    for series in
        [r#"errors_total{category="forbidden"}"#, r#"reconcile_duration_seconds_sum{subject="teardown"}"#]
    {
        assert!(value(&scrape, series) > Some(0.0), "{series} in {scrape}");
    }
    let hangs = || async {
        Ok(value(&self::scrape(&operator).await, "trash_purge_overdue_seconds").filter(|age| *age > 1e8))
    };
    eventually("a purge that hangs", hangs).await.unwrap();
    for name in ["thrown", "pgdata", "roleless", "lost-node"] {
        assert!(!scrape.contains(name), "{name} in {scrape}");
    }

    let [agent, worker] = on_a_node(sandbox, async |own| own.to_owned()).await;
    bin.create(local_class("local", json!({}))).await;
    bin.create(local_volume("misfit", "node", "local", sparse("1Ei"))).await;
    let stopped = [(r#"agent_stopped_volumes{reason="NoRoom"}"#, 1), (r#"agent_volumes{state="ready"}"#, 0)];
    let of_agent = exports(&agent, &stopped).await;
    assert!(
        value(&of_agent, r#"agent_size_bytes{source="files",volume_group=""}"#) > Some(0.0),
        "{of_agent}"
    );
    let idle = [("ready", 1), ("worker_movements", 0), (r#"worker_movements_total{result="Failed"}"#, 0)];
    alerts::check_scrapes(&[scrape, of_agent, exports(&worker, &idle).await], sandbox.dir());
}

#[tokio::test]
async fn a_kind_that_cannot_be_read_has_no_series() {
    let cluster = own_cluster().await;
    cluster.kill_operator().await;
    succeeds(cluster.kubectl("delete clusterrole unmoor-operator-local-volumes").await);
    cluster.sandbox.admin().until_operator_may("list", "unmoor.dev", "storagenodes", false).await.unwrap();
    let operator = Daemon::operator(&cluster.sandbox, "--leader-elect=false --features volumes").await;
    let scrape = exports(&operator, &[("unreadable_kinds", 1), (r#"kept_bytes{state="trash"}"#, 0)]).await;
    assert_eq!(value(&scrape, r#"kept_bytes{state="leftover"}"#), None);
}

#[tokio::test]
async fn an_operator_that_stands_down_says_so_and_stays_ready() {
    let bin = Bin::on(own_cluster().await, None, "Delete").await;
    let operator = Daemon::operator(&bin.cluster.sandbox, "--leader-elect=false").await;
    set_uninstalling(&bin, Some("true")).await;
    operator.answers(&["200 OK", "standing down"]).await;
    exports(&operator, &[("uninstalling", 1)]).await;
    let way_back = "kubectl annotate crd/teardownpolicies.unmoor.dev unmoor.dev/uninstalling-";
    let status = bin.unmoor("status").await;
    assert_says(stdout(&status), way_back);
    assert_says(stderr(&status), "unhealthy: Uninstalling");

    set_uninstalling(&bin, None).await;
    operator.answers(&["200 OK", "running"]).await;
    exports(&operator, &[("uninstalling", 0)]).await;
    let warnings = operator.lines().into_iter().filter(|line| line["level"] == "WARN");
    assert_eq!(warnings.filter(|line| line.to_string().contains(way_back)).count(), 1);
}
