//! What a program says when its definitions or rights are missing.

use super::*;

#[tokio::test]
async fn leader_standby_and_agent_name_all_that_is_missing_until_it_is_there() {
    let sandbox = Sandbox::start(Options::default()).await.unwrap();
    sandbox.apply(&unmoor(&sandbox, "rbac --features none").await).await.unwrap();
    sandbox.admin().create(&object("v1", "ServiceAccount", HOME, "unmoor-agent")).await.unwrap();
    let missing = [
        "503",
        "teardownpolicies.unmoor.dev, teardowns.unmoor.dev, teardownslices.unmoor.dev, trashrequests.unmoor.dev, workflows.unmoor.dev; run: unmoor crds",
        "may not get/list/watch cronjobs.batch",
        "create/delete persistentvolumes",
        "patch workflows.unmoor.dev/status; run: unmoor rbac",
    ];
    let leader = Daemon::operator(&sandbox, "--features volumes,workflows").await;
    let lease = object("coordination.k8s.io/v1", "Lease", HOME, "unmoor-operator");
    sandbox.admin().until(&lease, "a leader", |_| true).await.unwrap();
    let standby = Daemon::operator(&sandbox, "--features volumes,workflows").await;
    for operator in [&leader, &standby] {
        assert!(!operator.answers(&missing).await.contains("datamovers.unmoor.dev/status"));
        assert_says(operator.get("/healthz").await, "200 OK");
        let is_complaint = |line: &Value| line["level"] == "ERROR" && line.to_string().contains(missing[1]);
        let logged = || async { Ok(operator.lines().into_iter().find(is_complaint)) };
        assert!(eventually("the same in the log", logged).await.unwrap()["timestamp"].is_string());
    }
    let kubeconfig = sandbox.kubeconfig_for_node(HOME, "unmoor-agent", "node").await.unwrap();
    let folders = format!("--state-dir={0}/state --run-dir={0}/run", sandbox.dir().display());
    let agent = Daemon::start(&sandbox, &kubeconfig, &format!("agent --node-name=node {folders}")).await;
    agent
        .answers(&["503", "not installed: localvolumes.unmoor.dev, storagenodes", "watch storageclasses"])
        .await;

    for command in ["crds", "rbac --features volumes,workflows"] {
        sandbox.apply(&unmoor(&sandbox, command).await).await.unwrap();
    }
    for (daemon, doing) in [(&leader, "running"), (&standby, "standing by"), (&agent, "running")] {
        daemon.answers(&["200 OK", doing]).await;
    }

    // As released: an operator that is not told its features may do without this role.
    kubectl(&sandbox, "delete clusterrole unmoor-operator-volumes").await;
    standby.answers(&["503", "create/delete persistentvolumes"]).await;
    sandbox.apply(&unmoor(&sandbox, "rbac").await).await.unwrap();
    kubectl(&sandbox, "delete clusterrole unmoor-operator-volumes").await;
    sandbox.admin().until_operator_may("create", "", "persistentvolumes", false).await.unwrap();
    Daemon::operator(&sandbox, "--leader-elect=false").await.answers(&["200 OK", "running"]).await;
}

#[test]
fn a_failure_to_start_is_logged_as_json_too() {
    for words in ["operator", "agent --node-name=a", "mover --node-name=a --pod-uid=b"] {
        let mut command = std::process::Command::new(BINARY);
        command.args(words.split(' ')).args(["--log-format=json", "--kubeconfig=/dev/null/none"]);
        let line: Value = serde_json::from_str(&failed(command.output().unwrap())).unwrap();
        assert_eq!(line["level"], "ERROR");
        assert_says(&line["message"], "cannot use the kubeconfig");
    }
}
