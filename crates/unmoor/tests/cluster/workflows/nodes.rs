//! Workflows on several nodes.

use unmoor_sandbox::Signal;

use super::*;

/// Two nodes with 64 MiB of room each.
async fn two_sites() -> Option<[Site; 2]> {
    let mut sites = [Site::without_agent().await?, Site::without_agent().await?];
    for site in &mut sites {
        site.home.scratch.mount_tmpfs("state", 64 << 20).unwrap();
        site.start_agent();
        site.until(&storage_node(&site.name), |node| node["status"]["sparseSize"].is_string()).await;
    }
    Some(sites)
}

fn on_both([first, second]: &[Site; 2], name: &str, directives: &[&str]) -> Value {
    with(workflow(&first.name, name, directives), json!({"spec": {"nodeNames": [first.name, second.name]}}))
}

#[tokio::test]
async fn the_nodes_are_set_once_and_in_time() {
    let person = Cluster::shared().await.person();
    let nodes = |names: Value| json!({"spec": {"nodeNames": names}});
    let refused = async |job: &Value, edit: Value, says: &str| {
        assert_says(person.admin.patch(job, edit).await.unwrap_err(), says)
    };
    let late = person.create(workflow("default", "late", &[])).await;
    person.admin.walk(&late, "Setup").await.unwrap();
    refused(&late, nodes(json!(["a"])), "must be set by Setup").await;

    let job = person
        .create(with(workflow("default", "deferred", &[]), json!({"spec": {"deferNodes": true}})))
        .await;
    person.admin.walk(&job, "DataIn").await.unwrap();
    refused(&job, nodes(json!(["a", "a"])), "Duplicate").await;
    person.patch(&job, nodes(json!(["a"]))).await;
    for other in [json!(["b"]), json!(["a", "b"]), Value::Null] {
        refused(&job, nodes(other), "set once").await;
    }
}

#[tokio::test]
async fn jobs_that_compete_for_room_each_get_all_of_it_in_turn() {
    let Some(sites) = &two_sites().await else { return };
    let site = &sites[0];
    let large = ["jobdw type=raw capacity=20MiB name=ab", "jobdw type=raw capacity=20MiB name=cd"];
    let run = async |name: &str| {
        let job = site.walked(on_both(sites, name, &large), "Setup").await;
        let all = site.admin.list(&site.volume("", json!({})), "").await.unwrap();
        let own = all.iter().filter(|volume| volume["spec"]["holder"]["uid"] == uid(&job));
        assert_eq!(Vec::from_iter(own.map(|volume| &volume["status"]["phase"])), ["Available"; 4]);
        site.reach(&job, "Teardown").await;
    };
    tokio::join!(run("first"), run("second"));
    for site in sites {
        site.assert_node_is_empty().await;
    }
}

#[tokio::test]
async fn force_ready_does_without_a_dead_node_names_it_and_its_part_goes_when_it_is_back() {
    let Some(mut sites) = two_sites().await else { return };
    let job = sites[0].walked(on_both(&sites, "job", &[SCRATCH]), "DataIn").await;
    let [site, other] = &mut sites;
    site.patch(&job, desiring("PreRun")).await;
    site.error(&job, "differ in their run folder").await;

    other.stop_agent(Signal::Term).await;
    site.patch(&job, desiring("Teardown")).await;
    site.blocked(&job, "AgentUnreachable", &other.name).await;
    site.patch(&job, json!({"spec": {"forceReady": true}})).await;
    let status = site.reach(&job, "Teardown").await["status"].take();
    assert_eq!(status["lostNodes"], json!([other.name]));
    assert_says(status["message"].as_str().unwrap(), &other.name);
    site.assert_node_is_empty().await;

    site.remove(&job).await;
    other.start_agent();
    other.gone(&object("unmoor.dev/v1alpha1", "LocalVolume", "", &format!("job-{}-0-1", uid(&job)))).await;
    other.assert_node_is_empty().await;
}
