use serde_json::{Value, json};
use unmoor_api::names::{DESTROYS_ANNOTATION, PERSISTENT_FINALIZER, WORKFLOW_FINALIZER};
use unmoor_core::testing::TestCluster;
use unmoor_core::{Registry, kinds};
use unmoor_volume::{LOCAL_VOLUME, LOCAL_VOLUME_SPEC};

use super::*;
use crate::movement::MOVEMENT_SPEC;

const SCRATCH: &str = "#DW jobdw type=ext4 capacity=1GiB name=scratch";
const COPY_OUT: &str = "#DW copy_out source=$DW_JOB_scratch destination=/lus/out";

/// The workflow `hpc/job` has reached the state `reached`, and is asked for `desired`.
fn with_job(directives: &[&str], reached: &str, desired: &str) -> TestCluster {
    let specs = [&WORKFLOW_SPEC, &PERSISTENT_SPEC, &LOCAL_VOLUME_SPEC, &MOVEMENT_SPEC];
    let mut cluster =
        TestCluster::installed(specs.into_iter().fold(<Registry>::default(), Registry::with_kind).kinds());
    cluster.put(&kinds::NAMESPACE, json!({"metadata": {"name": "hpc"}}));
    cluster.put(&WORKFLOW, json!({
        "metadata": {"namespace": "hpc", "name": "job", "finalizers": [WORKFLOW_FINALIZER]},
        "spec": {"desiredState": desired, "wlmID": "slurm", "jobID": 1, "userID": 1000, "groupID": 1000, "nodeName": "a", "dwDirectives": directives},
        "status": {"state": reached, "ready": true},
    }));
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

fn taken(cluster: &TestCluster) -> Vec<String> {
    let taken = (WORKFLOW_SPEC.takes)(&cluster.object(&WORKFLOW, "hpc/job"), &cluster.view()).unwrap();
    taken.iter().map(ToString::to_string).collect()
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
        ["Patch Workflow job", "Create PersistentStorage kept-job-0", "Patch LocalVolume job-job-0"]
    );
    assert_eq!(cluster.json(&LOCAL_VOLUME, "/job-job-0")["spec"]["holder"]["name"], "kept-job-0");
    assert_eq!(taken(&cluster), [""; 0]);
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
