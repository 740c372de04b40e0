//! `unmoor status`

use unmoor_sandbox::Signal;

use super::*;

async fn status(cluster: &Cluster, flags: &str) -> (String, Value) {
    let text = succeeds(cluster.unmoor(&format!("status {flags}")).await);
    let json = succeeds(cluster.unmoor(&format!("status -o json {flags}")).await);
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

    let (text, json) = status(cluster, "--as reader").await;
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
    assert_shows(&status(cluster, "").await.0, &["Operator none holds the Lease", "1 Blocked"]);
}

#[tokio::test]
async fn what_may_not_be_read_is_named_and_a_cluster_without_unmoor_is_no_error() {
    let cluster = own_cluster().await;
    let (text, json) = status(&cluster, "--as nobody").await;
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
        || async { Ok(Some(status(&cluster, "").await).filter(|(text, _)| text.lines().count() == 1)) };
    let (text, json) = eventually("unmoor to be absent", absent).await.unwrap();
    assert_eq!(text, "unmoor is not installed in this cluster.\n");
    assert_eq!((&json["installed"], &json["complete"]), (&json!(false), &json!(true)));
}
