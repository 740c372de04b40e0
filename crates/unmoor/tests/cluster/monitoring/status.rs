//! `unmoor status`

use jiff::{SignedDuration, Timestamp};
use unmoor_sandbox::Signal;
use unmoor_sandbox::proxy::Proxy;

use super::*;

/// As text and as JSON, which both exit with `code`.
async fn status(cluster: &Cluster, flags: &str, code: i32) -> (String, Value) {
    let run = async |line: String| {
        let output = cluster.unmoor(&line).await;
        assert_eq!(output.status.code(), Some(code), "{}{}", stdout(&output), stderr(&output));
        stdout(&output)
    };
    let (text, json) = (run(format!("status {flags}")).await, run(format!("status -o json {flags}")).await);
    (text, serde_json::from_str(&json).unwrap())
}

/// Whatever the width of the columns.
#[track_caller]
fn assert_shows(text: &str, lines: &[&str]) {
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    lines.iter().for_each(|line| assert_says(&words, line));
}

#[tokio::test]
async fn one_screen_shows_what_is_held_and_what_is_down_to_someone_who_may_only_read() {
    let bin = Bin::on(own_cluster().await, Some("1h"), "Delete").await;
    let (cluster, ns) = (&bin.cluster, &bin.name);
    hold_things(&bin).await;
    assert_eq!(status(cluster, "", 0).await.1["unhealthy"], json!([]), "a blocker is no fault");
    break_things(&bin).await;
    bin.create(annotated(claim(ns, "orders", json!({})), "unmoor.dev/protect", "audit")).await;
    bin.blocked(&bin.create(data_mover("none")).await, "NoWorker", "").await;
    for line in [
        "delete validatingadmissionpolicybinding unmoor-trash",
        "create clusterrole reader --verb=get,list --resource=*.*",
        "create clusterrolebinding reader --clusterrole=reader --user=reader",
    ] {
        succeeds(cluster.kubectl(line).await);
    }

    let (text, json) = status(cluster, "--as reader", 4).await;
    assert_eq!(
        json["unhealthy"],
        json!(["AgentDown", "MoverNotReady", "AdmissionPolicyMissing", "PolicyNotReady"])
    );
    assert_shows(
        &text,
        &[
            "Operator led by ",
            "Agents 0 up; down: lost-node",
            "Movers 0 ready; not ready: default",
            "Definitions 12 present",
            &format!(
                "Admission policies {} present; missing: unmoor-trash",
                unmoor_api::admission_policies(&unmoor_api::Home::default()).len() / 2 - 1
            ),
            "Teardown policies 1 ready; not ready: roleless",
            "Teardowns 0 Tracking, 1 Blocked, 0 Deleting, 0 Done",
            &format!(
                "Protected PersistentVolumeClaim {ns}/orders In the trash 2.0 GiB in 1 volume Retained none"
            ),
            "Abandoned on nodes 4.0 GiB in 1 volume",
            &format!("postgresql {ns}/db ConfigMap {ns}/padlock: "),
        ],
    );
    assert!(
        text.lines().count() <= 24 && !text.contains("incomplete") && !text.contains("uninstall"),
        "{text}"
    );
    assert_eq!((&json["installed"], &json["complete"]), (&json!(true), &json!(true)));
    assert_eq!(json["kept"]["trash"], json!({"volumes": 1, "bytes": 2 * GIB}));
    let locked = json["blockers"].as_array().unwrap().iter().find(|group| group["reason"] == "ObjectExists");
    assert_eq!(locked.unwrap()["oldest"]["name"], "padlock");

    cluster.operator.signal(Signal::Term);
    cluster.operator.wait().await;
    let (text, json) = status(cluster, "", 4).await;
    assert_shows(&text, &["Operator none holds the Lease", "1 Blocked"]);
    assert_eq!(json["unhealthy"][0], "NoOperator");
}

#[tokio::test]
async fn leases_and_ages_go_by_the_clock_of_the_api_server() {
    let bin = Bin::on(own_cluster().await, None, "Delete").await;
    let (cluster, sandbox) = (&bin.cluster, &bin.cluster.sandbox);
    lose_a_node(&bin).await;
    cluster.kill_operator().await;
    let lease = object("coordination.k8s.io/v1", "Lease", "unmoor-system", "unmoor-operator");
    // To the command, it is the same whether the cluster's clock is ahead or its own is behind.
    for (ahead, renewed, is_up, age) in [(-5, -5, true, 0), (5, 0, false, 5), (5, 5, true, 5)] {
        let proxy = Proxy::start(sandbox, sandbox.kubeconfig()).await.unwrap();
        proxy.skew_clock(SignedDuration::from_hours(ahead));
        let renewed = format!("{:.6}", Timestamp::now() + SignedDuration::from_hours(renewed));
        bin.patch(&lease, json!({"spec": {"renewTime": renewed, "leaseDurationSeconds": 3600}})).await;
        let (_, json) = status(cluster, &format!("--kubeconfig {}", proxy.kubeconfig().display()), 4).await;
        assert_eq!(json["unhealthy"][0] != "NoOperator", is_up, "{json}");
        assert_eq!((json["blockers"][0]["ageSeconds"].as_u64().unwrap() + 60) / 3600, age, "{json}");
    }
}

#[tokio::test]
async fn what_may_not_be_read_is_named_and_a_cluster_without_unmoor_is_unhealthy() {
    let cluster = own_cluster().await;
    let (text, json) = status(&cluster, "--as nobody", 5).await;
    assert_shows(
        &text,
        &[
            "Operator unknown",
            "Definitions 12 present",
            "Teardowns unknown",
            "In the trash unknown",
            "Blockers none in what could be read",
            "This answer is incomplete: ",
            "you may not list teardowns.unmoor.dev",
        ],
    );
    assert_eq!((&json["complete"], &json["teardowns"]), (&json!(false), &Value::Null));
    assert_says(&json["unread"], "you may not list persistentvolumes");

    succeeds(cluster.unmoor("uninstall --yes").await);
    // Discovery drops a definition a moment after it has gone.
    let absent =
        || async { Ok((stdout(&cluster.unmoor("status").await).lines().count() == 1).then_some(())) };
    eventually("unmoor to be absent", absent).await.unwrap();
    let (text, json) = status(&cluster, "", 4).await;
    assert_eq!(text, "unmoor is not installed in this cluster.\n");
    assert_eq!((&json["installed"], &json["complete"]), (&json!(false), &json!(true)));
    assert_eq!(json["unhealthy"], json!(["NotInstalled"]));
}
