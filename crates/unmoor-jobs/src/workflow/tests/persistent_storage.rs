//! Persistent storage on nodes, from its making to its deletion.

use std::collections::BTreeSet;

use unmoor_api::names::KEEP_ANNOTATION;

use super::*;

const MADE: &str = "Create LocalVolume kept";

fn stored(patch: Value) -> TestCluster {
    let mut cluster = on_two_nodes(&[], "Proposal", "Proposal");
    add_persistent(&mut cluster, json!([]));
    cluster.patch(&PERSISTENT, "hpc/shared", patch);
    cluster
}

fn add_volume(cluster: &mut TestCluster) {
    let holder = json!({"kind": "PersistentStorage", "namespace": "hpc", "name": "shared", "uid": "shared"});
    let spec =
        json!({"nodeName": "a", "publish": false, "sparseLoopDevice": {"size": "1Gi"}, "holder": holder});
    cluster.patch(&LOCAL_VOLUME, "/kept", json!({"spec": spec, "status": {"phase": "Available"}}));
}

fn used_by_the_job(state: &str) -> TestCluster {
    let mut cluster = stored(json!({"spec": {"state": state, "consumers": [{"name": "job", "uid": "job"}]}}));
    add_volume(&mut cluster);
    cluster
}

fn settle(cluster: &mut TestCluster) -> Vec<String> {
    cluster.settle(&PERSISTENT_PLANNER, "hpc/shared")
}

fn is_ready(cluster: &mut TestCluster) -> bool {
    settle(cluster);
    cluster.json(&PERSISTENT, "hpc/shared")["status"]["conditions"][0]["status"] == "True"
}

#[test]
fn storage_is_held_before_its_volume_is_made_and_is_ready_once_both_are_complete() {
    let mut cluster = stored(json!({"metadata": {"finalizers": []}, "spec": {"state": "Creating"}}));
    assert_eq!(settle(&mut cluster), ["Patch PersistentStorage shared", MADE]);
    add_volume(&mut cluster);
    assert!(!is_ready(&mut cluster));
    cluster.patch(&PERSISTENT, "hpc/shared", json!({"spec": {"state": "Active"}}));
    assert!(is_ready(&mut cluster));

    cluster.delete(&LOCAL_VOLUME, "/kept");
    assert!(!is_ready(&mut cluster));
    assert_eq!(holdups(&cluster), ["DataMissing kept: is gone, and is not made again"]);
}

#[test]
fn storage_that_is_gone_needs_no_more_attention() {
    assert!(stored(json!({})).plan(&PERSISTENT_PLANNER, "hpc/other").forget);
}

#[test]
fn only_results_wait_for_a_volume_that_another_holds() {
    for (results_of, reason) in [(Some("job"), "StoragePending"), (None, "DataMissing")] {
        let mut cluster = stored(json!({"spec": {"volumeName": "job-job-0", "resultsOf": results_of}}));
        add_scratch(&mut cluster, Value::Null);
        settle(&mut cluster);
        assert!(holdups(&cluster)[0].starts_with(reason));
    }
}

#[test]
fn kept_results_are_held_once_they_have_a_volume_or_a_folder() {
    for folder in [Value::Null, json!({"name": "data", "groupID": 1000})] {
        let mut cluster =
            stored(json!({"metadata": {"finalizers": []}, "spec": {"resultsOf": "job", "folder": folder}}));
        folder.is_null().then(|| add_volume(&mut cluster));
        assert_eq!(settle(&mut cluster), ["Patch PersistentStorage shared"]);
    }
}

#[test]
fn storage_whose_creator_has_gone_goes_only_if_nothing_was_made_for_it() {
    let begun = json!({"unmoor.dev/folder": "a"});
    for (state, has_volume, metadata, goes) in [
        ("Creating", false, json!({}), true),
        ("Creating", false, json!({"labels": begun, "finalizers": []}), true),
        ("Creating", false, json!({"labels": begun}), false),
        ("Creating", true, json!({}), false),
        ("Active", false, json!({}), false),
    ] {
        let owner = json!({"name": "job", "uid": "earlier"});
        let mut cluster = stored(json!({"metadata": metadata, "spec": {"state": state, "owner": owner}}));
        has_volume.then(|| add_volume(&mut cluster));
        assert_eq!(settle(&mut cluster).contains(&"Delete PersistentStorage shared".to_owned()), goes);
        assert!(goes || holdups(&cluster)[0].starts_with("HolderGone job"));
    }
    let mut cluster = stored(json!({"spec": {"state": "Creating", "owner": {"name": "job", "uid": "job"}}}));
    assert_eq!(settle(&mut cluster), [MADE]);
}

#[test]
fn new_storage_on_several_nodes_waits_until_all_have_room() {
    let parts =
        [json!({"nodeName": "b", "volumeName": "kept-1"}), json!({"nodeName": "c", "volumeName": "kept-2"})];
    for (state, more, first) in [
        ("Creating", 0, "StoragePending kept"),
        ("Creating", 1, "NoRoom a"),
        ("Creating", 2, "NoRoom a"),
        ("Active", 1, "DataMissing kept"),
    ] {
        let mut cluster = stored(json!({"spec": {"state": state, "moreParts": parts[..more]}}));
        add_node(&mut cluster, "a", "1Mi");
        assert_eq!(settle(&mut cluster).len(), usize::from(more == 0));
        assert!(holdups(&cluster)[0].starts_with(first), "{:?}", holdups(&cluster));
    }
}

#[test]
fn only_the_mounts_of_workflows_that_are_no_consumers_are_taken_off() {
    let mut cluster = used_by_the_job("Active");
    let mount = |id: &str| json!({"id": id, "name": "shared", "userID": 1000, "groupID": 1000});
    cluster.patch(&LOCAL_VOLUME, "/kept", json!({"spec": {"mounts": [mount("job-1"), mount("earlier-1")]}}));
    assert_eq!(settle(&mut cluster), ["Patch LocalVolume kept"]);
    assert_eq!(cluster.json(&LOCAL_VOLUME, "/kept")["spec"]["mounts"], json!([mount("job-1")]));
}

#[test]
fn storage_that_is_to_go_names_its_users_and_its_volume_and_waits_for_the_users() {
    let in_use = ["InUse job: uses the persistent storage shared, until its Teardown"];
    let mut cluster = used_by_the_job("Destroying");
    assert_eq!((settle(&mut cluster), holdups(&cluster)), (vec![], in_use.map(String::from).into()));
    let storage = cluster.object(&PERSISTENT, "hpc/shared");
    assert_eq!(told(&(PERSISTENT_SPEC.waits)(&storage, &cluster.view()).unwrap()), in_use);
    assert_eq!((PERSISTENT_SPEC.takes)(&storage, &cluster.view()).unwrap()[0].name(), "kept");

    cluster.delete(&PERSISTENT, "hpc/shared");
    assert_eq!(settle(&mut cluster), [""; 0]);
    cluster.patch(&PERSISTENT, "hpc/shared", json!({"spec": {"consumers": []}}));
    assert_eq!(settle(&mut cluster), ["Delete LocalVolume kept", "Patch PersistentStorage shared"]);
}

#[test]
fn kept_storage_leaves_its_data_on_the_node_and_names_no_folder() {
    let mut cluster = stored(json!({"metadata": {"annotations": {KEEP_ANNOTATION: "true"}}}));
    cluster.delete(&PERSISTENT, "hpc/shared");
    assert!(cluster.plan(&PERSISTENT_PLANNER, "hpc/shared").actions[0].events().is_empty());

    add_volume(&mut cluster);
    cluster.patch(&LOCAL_VOLUME, "/kept", json!({"metadata": {"finalizers": ["unmoor.dev/device"]}}));
    assert_eq!(settle(&mut cluster), ["Patch LocalVolume kept", "Delete LocalVolume kept"]);
    assert_eq!(cluster.json(&LOCAL_VOLUME, "/kept")["spec"]["reclaimPolicy"], "Retain");
    assert_eq!(holdups(&cluster), ["StoragePending kept: has yet to be released on node a"]);
}

#[test]
fn the_operator_asks_for_the_right_to_make_each_of_its_writes() {
    let mut cluster = stored(json!({"metadata": {"finalizers": []}, "spec": {"resultsOf": "job"}}));
    let mut writes = settle(&mut cluster);
    let mut keeping = with_job(&[SCRATCH, COPY_OUT], "PostRun", "Teardown");
    add_scratch(&mut keeping, Value::Null);
    writes.extend(keeping.settle(&WORKFLOW_PLANNER, "hpc/job"));
    let verbs = writes.iter().filter_map(|write| write.split_once(" PersistentStorage"));
    assert_eq!(
        BTreeSet::from_iter(verbs.map(|(verb, _)| verb.to_lowercase())),
        BTreeSet::from_iter(PERSISTENT_SPEC.verbs.iter().map(ToString::to_string))
    );
}
