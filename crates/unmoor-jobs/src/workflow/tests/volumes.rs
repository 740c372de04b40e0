//! What is asked of the LocalVolumes behind job storage.

use unmoor_api::names::DEVICE_FINALIZER;
use unmoor_core::Work;

use super::*;

const DISK: &str = "/job-job-0";

fn request(id: &str) -> Value {
    json!({"id": id, "name": "scratch", "userID": 1000, "groupID": 1000})
}

/// Its spec is at generation 2, and the agent has reported on generation `seen`.
fn reported(asked: Value, seen: u8, mounts: Value) -> TestCluster {
    let mut cluster = with_job(&[], "Proposal", "Proposal");
    add_scratch(&mut cluster, asked);
    let agent = json!({"uid": "job-job-0", "observedGeneration": seen, "mounts": mounts});
    let metadata = json!({"generation": 2, "finalizers": [DEVICE_FINALIZER]});
    cluster.patch(&LOCAL_VOLUME, DISK, json!({"metadata": metadata, "status": {"agent": agent}}));
    cluster
}

fn mounted(problem: &str) -> Value {
    json!([{"id": "job", "path": "/mnt/job", "problem": problem}])
}

fn mount(cluster: &TestCluster) -> Result<String, Work> {
    storage::mount(&cluster.object(&LOCAL_VOLUME, DISK), serde_json::from_value(request("job")).unwrap())
}

#[test]
fn a_volume_has_its_directives_type_and_profile_and_is_large_enough_for_its_file_system() {
    for (sort, mode, fs_type, size) in [
        ("raw", "Block", None, "1Mi"),
        ("ext4", "Filesystem", Some("ext4"), "16Mi"),
        ("xfs", "Filesystem", Some("xfs"), "300Mi"),
    ] {
        let directive = format!("#DW jobdw type={sort} capacity=1MiB name=scratch profile=fast");
        let mut cluster = with_job(&[&directive], "Proposal", "Setup");
        cluster.patch(&kinds::CLASS, "/fast", json!({"provisioner": "local.unmoor.dev"}));
        cluster.settle(&WORKFLOW_PLANNER, "hpc/job");
        let spec = &cluster.json(&LOCAL_VOLUME, DISK)["spec"];
        assert_eq!([&spec["mode"], &spec["sparseLoopDevice"]["size"]], [mode, size]);
        assert_eq!([&spec["nodeName"], &spec["storageClassName"]], ["a", "fast"]);
        assert_eq!((spec["fsType"].as_str(), &spec["publish"]), (fs_type, &json!(false)));
    }
}

#[test]
fn a_volume_that_is_not_available_passes_on_its_own_causes() {
    let mut cluster = reported(Value::Null, 2, json!([]));
    let blockers = [blocker("AgentPending", "is awaited"), blocker("NoRoom", "is full")];
    cluster.patch(&LOCAL_VOLUME, DISK, json!({"status": {"blockers": blockers}}));
    assert_eq!(
        told(&storage::until_available(&cluster.object(&LOCAL_VOLUME, DISK)).waiting_for),
        ["NoRoom a: is full", "StoragePending job-job-0: has yet to be prepared on node a"]
    );
}

#[test]
fn a_mount_is_asked_for_beside_the_others_and_counts_once_the_agent_has_made_it() {
    let mut cluster = reported(json!([request("other")]), 2, json!([]));
    cluster.apply(&mount(&cluster).unwrap_err().actions);
    assert_eq!(
        cluster.json(&LOCAL_VOLUME, DISK)["spec"]["mounts"],
        json!([request("other"), request("job")])
    );

    let outcome = |seen: u8, problem: &str| {
        let cluster = reported(json!([request("job")]), seen, mounted(problem));
        mount(&cluster).unwrap_or_else(|work| told(&work.waiting_for).concat())
    };
    assert_eq!(outcome(1, ""), "StoragePending job-job-0: has yet to be mounted on node a");
    assert_eq!(outcome(2, "bad superblock"), "DeviceError job-job-0: bad superblock");
    assert_eq!(outcome(2, ""), "/mnt/job");
}

#[test]
fn an_unmount_is_done_only_when_the_agent_cannot_be_making_the_mount() {
    let going = json!({"deletionTimestamp": "2027-01-05T12:00:00Z"});
    for (seen, mounts, metadata, reason) in [
        (2, json!([]), json!({}), None),
        (2, mounted(""), json!({}), Some("StoragePending")),
        (2, mounted("is busy"), json!({}), Some("DeviceBusy")),
        (1, mounted("is busy"), json!({}), Some("StoragePending")),
        (1, json!([]), json!({}), Some("StoragePending")),
        (1, json!([]), json!({"finalizers": []}), None),
        (0, json!([]), json!({"generation": 1}), None),
        (1, json!([]), going, None),
    ] {
        let mut cluster = reported(Value::Null, seen, mounts);
        cluster.patch(&LOCAL_VOLUME, DISK, json!({"metadata": metadata}));
        let work = storage::unmount(&cluster.object(&LOCAL_VOLUME, DISK), |id| id == "job");
        assert_eq!(work.waiting_for.first().map(|it| &*it.reason), reason, "{seen} {metadata}");
    }
}
