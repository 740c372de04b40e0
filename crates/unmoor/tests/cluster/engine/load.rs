//! An API server that turns requests down, and requests that grow with what they should not.

use futures::future::join_all;
use unmoor_sandbox::proxy::Request;

use super::*;

const FLOW_CONTROL: &str = "flowcontrol.apiserver.k8s.io/v1";

#[tokio::test]
async fn under_429s_the_operator_slows_down_keeps_its_lease_and_finishes() {
    let cluster = Cluster::start(Options { crds: stand_ins(), fairness: true, ..Options::default() }).await;
    let bin = Bin::on(cluster, None, "Delete").await;
    let ns = &bin.name;
    bin.cluster.add_policy("test", for_role("a", claims_of_owner())).await;
    let owners = join_all((0..30).map(async |n| {
        bin.create(postgres_claim(ns, &format!("db{n}"), 0)).await;
        let owner = bin.create(with_role(ns, &format!("db{n}"), "a")).await;
        bin.until(&owner, has_our_finalizer).await
    }));
    let owners = owners.await;

    let limited = json!({"nominalConcurrencyShares": 1, "borrowingLimitPercent": 0, "limitResponse": {"type": "Reject"}});
    let level = object(FLOW_CONTROL, "PriorityLevelConfiguration", "", "narrow");
    bin.create(with(level, json!({"spec": {"type": "Limited", "limited": limited}}))).await;
    let rule = json!({
        "subjects": [{"kind": "ServiceAccount", "serviceAccount": {"namespace": "unmoor-system", "name": "unmoor-operator"}}],
        "resourceRules": [{"verbs": ["*"], "apiGroups": ["*"], "resources": ["*"], "clusterScope": true, "namespaces": ["*"]}],
    });
    let spec =
        json!({"priorityLevelConfiguration": {"name": "narrow"}, "matchingPrecedence": 50, "rules": [rule]});
    let schema =
        bin.create(with(object(FLOW_CONTROL, "FlowSchema", "", "narrow"), json!({"spec": spec}))).await;
    bin.until(&schema, |found| condition(&found["status"], "Dangling")["status"] == "False").await;

    join_all(owners.iter().map(|owner| bin.delete(owner))).await;
    for owner in &owners {
        bin.gone(owner).await;
    }
    assert_says(stdout(&bin.cluster.unmoor("status").await), "led by");
    let metrics = succeeds(bin.cluster.kubectl("get --raw /metrics").await);
    let is_rejection =
        |line: &str| line.starts_with("apiserver_flowcontrol_rejected") && line.contains("narrow");
    assert!(metrics.lines().any(is_rejection), "no request was turned down");
}

#[tokio::test]
async fn why_and_status_name_the_rights_that_the_operator_has_lost() {
    let bin = Bin::on(own_cluster().await, None, "Delete").await;
    let (cluster, ns) = (&bin.cluster, &bin.name);
    cluster.add_policy("test", for_role("a", claims_of_owner())).await;
    let db = bin.until(&bin.create(with_role(ns, "db", "a")).await, has_our_finalizer).await;
    let binding =
        bin.now(&object("rbac.authorization.k8s.io/v1", "ClusterRoleBinding", "", "unmoor-operator")).await;
    bin.patch(&binding, json!({"subjects": null})).await;
    bin.admin.until_operator_may("list", "unmoor.dev", "teardowns", false).await.unwrap();
    bin.delete(&db).await;

    let lease = object("coordination.k8s.io/v1", "Lease", "unmoor-system", "unmoor-operator");
    bin.marked(&lease, "waiting-for").await;
    for (line, code) in [("status", 4), (&format!("why postgresql/db -n {ns}"), 0)] {
        let output = cluster.unmoor(line).await;
        assert_eq!(output.status.code(), Some(code), "{}", stderr(&output));
        let said = stdout(&output).split_whitespace().collect::<Vec<_>>().join(" ");
        assert_says(&said, "cannot do its work: unmoor may not");
        assert_says(&said, "teardowns.unmoor.dev");
    }
    bin.patch(&binding, json!({"subjects": binding["subjects"]})).await;
    bin.unmarked(&lease, "waiting-for").await;
    bin.gone(&db).await;
}

#[tokio::test]
async fn an_owner_costs_no_request_for_the_policies_that_it_does_not_match() {
    let bin = Bin::on(own_cluster().await, None, "Delete").await;
    let (proxy, _operator) = operator_behind_proxy(&bin.cluster).await;
    bin.cluster.add_policy("test", for_role("a", claims_of_owner())).await;
    for name in ["idle-1", "idle-2"] {
        bin.create(with(policy(name), json!({"spec": for_role(name, claims_of_owner())}))).await;
        bin.admin.until_policy_ready(name).await.unwrap();
    }
    let db = bin.until(&bin.create(with_role(&bin.name, "db", "a")).await, has_our_finalizer).await;
    bin.delete(&db).await;
    bin.admin.until_done(&db).await.unwrap();
    let gets = |of: &str| proxy.count(|it: &Request| it.resource == "teardowns" && it.name.starts_with(of));
    assert!(gets("test-db") > 0);
    assert_eq!(gets("idle-"), 0);
}

#[tokio::test]
async fn a_purge_of_many_volumes_lists_them_no_more_often_than_a_purge_of_one() {
    let bin = Bin::new(Some("1h")).await;
    let disks = join_all((0..10).map(async |n| {
        let disk = bin.covered(&format!("data{n}"), &format!("data{n}")).await;
        bin.throw_away(&disk).await;
        disk
    }));
    let disks = disks.await;
    let proxy = Proxy::start(&bin.cluster.sandbox, bin.cluster.sandbox.kubeconfig()).await.unwrap();
    succeeds(unmoor_through(&proxy, &bin.cluster, &format!("trash purge --all --yes -n {}", bin.name)).await);
    join_all(disks.iter().map(|disk| bin.assert_erased(disk))).await;
    assert_eq!(proxy.count(|it| it.is_list() && it.resource == "persistentvolumes"), 2);
}
