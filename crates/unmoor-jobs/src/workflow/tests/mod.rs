mod ending;
mod folders;
mod persistent_storage;
mod room;
mod volumes;

use serde_json::{Value, json};
use unmoor_api::Finding;
use unmoor_api::names::{DESTROYS_ANNOTATION, PERSISTENT_FINALIZER, STARTING_ANNOTATION, WORKFLOW_FINALIZER};
use unmoor_core::testing::TestCluster;
use unmoor_core::{Registry, kinds};
use unmoor_volume::{LOCAL_VOLUME, LOCAL_VOLUME_SPEC, STORAGE_NODE, STORAGE_NODE_SPEC};

use super::*;
use crate::file_system::{FILE_SYSTEM, FILE_SYSTEM_SPEC};
use crate::movement::{MOVEMENT, MOVEMENT_SPEC, MOVER, MOVER_SPEC};

const SCRATCH: &str = "#DW jobdw type=ext4 capacity=1GiB name=scratch";
const COPY_OUT: &str = "#DW copy_out source=$DW_JOB_scratch destination=/lus/out";

/// The workflow `hpc/job` has reached the state `reached`, and is asked for `desired`.
fn with_job(directives: &[&str], reached: &str, desired: &str) -> TestCluster {
    let specs = [
        &WORKFLOW_SPEC,
        &PERSISTENT_SPEC,
        &LOCAL_VOLUME_SPEC,
        &MOVEMENT_SPEC,
        &MOVER_SPEC,
        &FILE_SYSTEM_SPEC,
        &STORAGE_NODE_SPEC,
    ];
    let mut cluster =
        TestCluster::installed(specs.into_iter().fold(<Registry>::default(), Registry::with_kind).kinds());
    cluster.put(&kinds::NAMESPACE, json!({"metadata": {"name": "hpc"}}));
    cluster.put(&WORKFLOW, json!({
        "metadata": {"namespace": "hpc", "name": "job", "finalizers": [WORKFLOW_FINALIZER]},
        "spec": {"desiredState": desired, "wlmID": "slurm", "jobID": 1, "userID": 1000, "groupID": 1000, "nodeName": "a", "dwDirectives": directives},
        "status": {"state": reached, "ready": true},
    }));
    add_node(&mut cluster, "a", "2Gi");
    cluster
}

fn add_node(cluster: &mut TestCluster, name: &str, free: &str) {
    let status = json!({"sparseFree": free, "sparseSize": "2Gi"});
    cluster.put(&STORAGE_NODE, json!({"metadata": {"name": name}, "spec": {}, "status": status}));
}

fn on_two_nodes(directives: &[&str], reached: &str, desired: &str) -> TestCluster {
    let mut cluster = with_job(directives, reached, desired);
    cluster.patch(&WORKFLOW, "hpc/job", json!({"spec": {"nodeName": null, "nodeNames": ["a", "b"]}}));
    add_node(&mut cluster, "b", "2Gi");
    cluster
}

fn add_scratch(cluster: &mut TestCluster, mounts: Value) {
    let holder = json!({"kind": "Workflow", "namespace": "hpc", "name": "job", "uid": "job"});
    let spec = json!({"nodeName": "a", "publish": false, "sparseLoopDevice": {"size": "1Gi"}, "holder": holder, "mounts": mounts});
    cluster.put(&LOCAL_VOLUME, json!({"metadata": {"name": "job-job-0"}, "spec": spec}));
}

fn add_persistent(cluster: &mut TestCluster, consumers: Value) {
    let spec = json!({"userID": 1000, "type": "ext4", "capacity": "1Gi", "nodeName": "a", "volumeName": "kept", "state": "Active", "consumers": consumers});
    cluster.put(&PERSISTENT, json!({"metadata": {"namespace": "hpc", "name": "shared", "finalizers": [PERSISTENT_FINALIZER]}, "spec": spec}));
}

fn add_movement(cluster: &mut TestCluster, name: &str, status: Value) {
    let spec =
        json!({"source": {"path": "/"}, "destination": {"path": "/"}, "userID": 1000, "groupID": 1000});
    let metadata = json!({"namespace": "hpc", "name": name, "labels": {"unmoor.dev/owner-uid": "job"}});
    cluster.put(&MOVEMENT, json!({"metadata": metadata, "spec": spec, "status": status}));
}

fn taken(cluster: &TestCluster) -> Vec<String> {
    let taken = (WORKFLOW_SPEC.takes)(&cluster.object(&WORKFLOW, "hpc/job"), &cluster.view()).unwrap();
    taken.iter().map(ToString::to_string).collect()
}

/// The reason, the name and the message of each.
fn told(findings: &[Finding]) -> Vec<String> {
    findings.iter().map(|it| format!("{} {}: {}", it.reason, it.name, it.message)).collect()
}

/// What `hpc/shared` says that it waits for.
fn holdups(cluster: &TestCluster) -> Vec<String> {
    told(PERSISTENT_SPEC.blockers.unwrap()(&cluster.object(&PERSISTENT, "hpc/shared")))
}

fn blocker(reason: &str, message: &str) -> Value {
    json!({"reason": reason, "apiVersion": "", "kind": "", "name": "a", "message": message})
}

fn status(cluster: &TestCluster) -> &Value {
    &cluster.json(&WORKFLOW, "hpc/job")["status"]
}

#[test]
fn setup_makes_the_storage_and_is_ready_only_once_that_is_available() {
    let mut cluster = with_job(&[SCRATCH], "Proposal", "Setup");
    assert_eq!(cluster.settle(&WORKFLOW_PLANNER, "hpc/job"), ["Create LocalVolume job-job-0"]);
    assert_eq!((&status(&cluster)["nodeName"], &status(&cluster)["ready"]), (&json!("a"), &json!(false)));
    cluster.patch(&LOCAL_VOLUME, "/job-job-0", json!({"status": {"phase": "Available"}}));
    cluster.settle(&WORKFLOW_PLANNER, "hpc/job");
    assert_eq!(status(&cluster)["ready"], true);
}

#[test]
fn teardown_unmounts_and_then_deletes_what_it_said_that_it_takes() {
    let mut cluster = with_job(&[SCRATCH], "PreRun", "Teardown");
    add_scratch(&mut cluster, json!([{"id": "job", "name": "scratch", "userID": 1000, "groupID": 1000}]));
    assert_eq!(taken(&cluster), ["LocalVolume job-job-0"]);
    assert_eq!(
        cluster.settle(&WORKFLOW_PLANNER, "hpc/job"),
        ["Patch LocalVolume job-job-0", "Delete LocalVolume job-job-0"]
    );
    assert_eq!(status(&cluster)["ready"], true);
}

#[test]
fn results_that_were_not_copied_out_outlive_the_teardown() {
    let mut cluster = with_job(&[SCRATCH, COPY_OUT], "PostRun", "Teardown");
    add_scratch(&mut cluster, Value::Null);
    let writes = cluster.settle(&WORKFLOW_PLANNER, "hpc/job");
    assert_eq!(
        writes,
        [
            "Patch Workflow job",
            "Create PersistentStorage kept-job-0",
            "Patch PersistentStorage kept-job-0",
            "Patch LocalVolume job-job-0"
        ]
    );
    assert_eq!(cluster.json(&LOCAL_VOLUME, "/job-job-0")["spec"]["holder"]["name"], "kept-job-0");
    assert_eq!(taken(&cluster), [""; 0]);
}

#[test]
fn kept_storage_goes_only_if_it_came_after_its_volumes_had_gone() {
    for (has_volume, finalizers, writes) in [
        (false, json!([]), &["Delete PersistentStorage kept"][..]),
        (true, json!([]), &[]),
        (false, json!([unmoor_api::names::PERSISTENT_FINALIZER]), &[]),
    ] {
        let mut cluster = with_job(&[SCRATCH, COPY_OUT], "PostRun", "Teardown");
        has_volume.then(|| add_scratch(&mut cluster, Value::Null));
        let spec = json!({
            "userID": 1000, "type": "ext4", "capacity": "1Gi", "nodeName": "a", "volumeName": "job-job-0",
            "resultsOf": "job", "state": "Active",
        });
        let metadata = json!({"namespace": "hpc", "name": "kept", "finalizers": finalizers});
        cluster.put(&PERSISTENT, json!({"metadata": metadata, "spec": spec}));
        assert_eq!(cluster.settle(&PERSISTENT_PLANNER, "hpc/kept"), writes);
    }
}

#[test]
fn only_a_job_that_ran_destroys_persistent_storage_and_only_once_nobody_uses_it() {
    const DESTROY: &str = "#DW destroy_persistent name=shared";
    let mut cancelled = with_job(&[DESTROY], "Setup", "Teardown");
    add_persistent(&mut cancelled, Value::Null);
    assert_eq!((cancelled.settle(&WORKFLOW_PLANNER, "hpc/job"), taken(&cancelled)), (vec![], vec![]));

    let mut cluster = with_job(&[DESTROY], "PostRun", "Teardown");
    add_persistent(&mut cluster, json!([{"name": "other", "uid": "other"}]));
    assert_eq!(
        cluster.settle(&WORKFLOW_PLANNER, "hpc/job"),
        ["Patch Workflow job", "Patch PersistentStorage shared"]
    );
    assert_eq!(
        cluster.json(&WORKFLOW, "hpc/job")["metadata"]["annotations"][DESTROYS_ANNOTATION],
        "job:shared"
    );
    assert_eq!(
        (taken(&cluster), &status(&cluster)["blockers"][0]["name"]),
        (vec!["PersistentStorage hpc/shared".to_owned()], &json!("other"))
    );
    assert_eq!(
        cluster.settle(&PERSISTENT_PLANNER, "hpc/shared"),
        ["Patch PersistentStorage shared"],
        "that user is gone"
    );
    assert_eq!(cluster.settle(&WORKFLOW_PLANNER, "hpc/job"), ["Delete PersistentStorage shared"]);
}

#[test]
fn only_the_parts_whose_copy_has_failed_are_kept() {
    let mut cluster = on_two_nodes(&[SCRATCH, COPY_OUT], "Proposal", "Setup");
    cluster.settle(&WORKFLOW_PLANNER, "hpc/job");
    for (name, result) in [("job-job-1", "Success"), ("job-job-1-1", "Failed")] {
        add_movement(&mut cluster, name, json!({"state": "Finished", "status": result}));
    }
    cluster.patch(
        &WORKFLOW,
        "hpc/job",
        json!({"spec": {"desiredState": "Teardown"}, "status": {"state": "DataOut"}}),
    );
    let writes = cluster.settle(&WORKFLOW_PLANNER, "hpc/job");
    assert_eq!(
        Vec::from_iter(writes.iter().filter(|write| write.contains("LocalVolume"))),
        ["Delete LocalVolume job-job-0", "Patch LocalVolume job-job-0-1"]
    );
    let kept = &cluster.json(&PERSISTENT, "hpc/kept-job-0")["spec"];
    assert_eq!((&kept["nodeName"], &kept["moreParts"]), (&json!("b"), &Value::Null));
}

#[test]
fn results_on_a_node_that_their_destination_lacks_fail_the_copy_and_are_kept() {
    let copy = "#DW copy_out source=$DW_JOB_scratch destination=$DW_PERSISTENT_shared";
    let mut cluster = on_two_nodes(&[SCRATCH], "Proposal", "Setup");
    cluster.settle(&WORKFLOW_PLANNER, "hpc/job");
    add_persistent(&mut cluster, json!([{"name": "job", "uid": "job"}]));
    let spec =
        json!({"desiredState": "DataOut", "dwDirectives": [SCRATCH, "#DW persistentdw name=shared", copy]});
    cluster.patch(&WORKFLOW, "hpc/job", json!({"spec": spec, "status": {"state": "PostRun", "ready": true}}));
    cluster.settle(&WORKFLOW_PLANNER, "hpc/job");
    assert!(
        status(&cluster)["message"].as_str().unwrap().contains("a part on node b"),
        "{}",
        status(&cluster)
    );
    cluster.patch(&WORKFLOW, "hpc/job", json!({"spec": {"desiredState": "Teardown"}}));
    cluster.settle(&WORKFLOW_PLANNER, "hpc/job");
    assert_eq!(cluster.json(&PERSISTENT, "hpc/kept-job-0")["spec"]["moreParts"][0]["nodeName"], "b");
}

#[test]
fn a_node_that_dies_during_its_copy_is_named_and_force_ready_keeps_its_part() {
    let mut cluster = on_two_nodes(&[SCRATCH, COPY_OUT], "Proposal", "Setup");
    cluster.settle(&WORKFLOW_PLANNER, "hpc/job");
    let worker = json!({"name": "worker", "uid": "worker", "nodeName": "b"});
    add_movement(&mut cluster, "job-job-1", json!({"state": "Finished", "status": "Success"}));
    add_movement(&mut cluster, "job-job-1-1", json!({"state": "Running", "worker": worker}));
    let down = json!({"reason": "AgentUnreachable", "apiVersion": "", "kind": "", "message": ""});
    cluster.patch(&STORAGE_NODE, "/b", json!({"status": {"blockers": [down]}}));
    let mut ask = |spec: Value| {
        cluster.patch(&WORKFLOW, "hpc/job", json!({"spec": spec}));
        cluster.settle(&WORKFLOW_PLANNER, "hpc/job");
        status(&cluster).clone()
    };
    let waiting = ask(json!({"desiredState": "DataOut"}));
    assert_eq!((&waiting["ready"], &waiting["blockers"][0]["name"]), (&json!(false), &json!("b")));
    let forced = ask(json!({"forceReady": true}));
    assert_eq!((&forced["ready"], &forced["lostNodes"]), (&json!(true), &json!(["b"])));
    assert_eq!(ask(json!({"desiredState": "Teardown"}))["ready"], true);
    assert_eq!(cluster.json(&PERSISTENT, "hpc/kept-job-0")["spec"]["nodeName"], "b");
}

#[test]
fn a_shared_folder_whose_results_were_saved_is_not_kept_once_the_proof_has_gone() {
    let shared = "#DW jobdw type=lustre capacity=1GiB name=scratch";
    for (consumers, is_kept) in [(json!([{"name": "job", "uid": "job"}]), true), (Value::Null, false)] {
        let mut cluster = with_job(&[shared, COPY_OUT], "PostRun", "Teardown");
        let spec = json!({
            "userID": 1000, "type": "lustre", "capacity": "1Gi", "volumeName": "job-job-0", "state": "Active",
            "folder": {"name": "scratch", "groupID": 1000}, "owner": {"name": "job", "uid": "job"}, "consumers": consumers,
        });
        let metadata = json!({"namespace": "hpc", "name": "scratch-job-0", "finalizers": [PERSISTENT_FINALIZER], "deletionTimestamp": "2027-01-01T00:00:00Z"});
        cluster.put(&PERSISTENT, json!({"metadata": metadata, "spec": spec}));
        cluster.settle(&WORKFLOW_PLANNER, "hpc/job");
        assert_eq!(cluster.object(&PERSISTENT, "hpc/scratch-job-0").keeps_all(), is_kept);
    }
}

#[test]
fn a_job_that_was_never_let_run_leaves_no_results_and_destroys_nothing() {
    for (marked, has_run) in [("job", false), ("another", true)] {
        let ended = |directives: &[&str]| {
            let mut cluster = with_job(directives, "PreRun", "Teardown");
            cluster.patch(
                &WORKFLOW,
                "hpc/job",
                json!({"metadata": {"annotations": {STARTING_ANNOTATION: marked}}}),
            );
            add_scratch(&mut cluster, Value::Null);
            add_persistent(&mut cluster, Value::Null);
            cluster.settle(&WORKFLOW_PLANNER, "hpc/job").join(", ")
        };
        assert_eq!(ended(&[SCRATCH, COPY_OUT]).contains("Create PersistentStorage"), has_run);
        assert_eq!(
            ended(&["#DW destroy_persistent name=shared"]).contains("Delete PersistentStorage"),
            has_run
        );
    }
}
