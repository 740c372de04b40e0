//! What a Teardown waits for, keeps and deletes.

use super::*;

const SHARED: &str = "#DW jobdw type=lustre capacity=1GiB name=scratch";
const DESTROY: &str = "#DW destroy_persistent name=shared";
const KEEPER: &str = "hpc/kept-job-0";
const FOLDER: &str = "hpc/scratch-job-0";

fn ends(cluster: &mut TestCluster) -> String {
    cluster.settle(&WORKFLOW_PLANNER, "hpc/job").join(", ")
}

fn blocker(cluster: &TestCluster) -> &str {
    status(cluster)["blockers"][0]["reason"].as_str().unwrap_or_default()
}

fn slow() -> Value {
    json!({"metadata": {"finalizers": ["example.com/slow"]}})
}

fn hurry() -> Value {
    json!({"spec": {"hurry": true}})
}

fn copying(copy: &str) -> TestCluster {
    let mut cluster = with_job(&[SCRATCH, copy], "PostRun", "Teardown");
    add_scratch(&mut cluster, Value::Null);
    let worker = json!({"name": "worker", "uid": "worker", "nodeName": "a"});
    add_movement(&mut cluster, "job-job-1", json!({"state": "Running", "worker": worker}));
    cluster
}

fn with_results() -> TestCluster {
    let mut cluster = with_job(&[SCRATCH, COPY_OUT], "PostRun", "Teardown");
    add_scratch(&mut cluster, Value::Null);
    cluster.patch(&LOCAL_VOLUME, "/job-job-0", slow());
    cluster
}

/// The volume is the job's mount of it.
fn with_folder(directives: &[&str]) -> TestCluster {
    let (mut cluster, job) =
        (with_job(directives, "PostRun", "Teardown"), json!({"name": "job", "uid": "job"}));
    add_scratch(&mut cluster, Value::Null);
    let spec = json!({
        "userID": 1000, "type": "lustre", "capacity": "1Gi", "volumeName": "job-job-0", "state": "Active",
        "folder": {"name": "scratch", "groupID": 1000}, "owner": job, "consumers": [job],
    });
    cluster.patch(
        &PERSISTENT,
        FOLDER,
        json!({"metadata": {"finalizers": [PERSISTENT_FINALIZER]}, "spec": spec}),
    );
    cluster
}

#[test]
fn a_copy_is_waited_for_only_while_it_saves_results_that_are_wanted() {
    let mut waiting = copying(COPY_OUT);
    assert_eq!((&*ends(&mut waiting), blocker(&waiting)), ("Patch Workflow job", "Copying"));
    waiting.patch(&MOVEMENT, "hpc/job-job-1", slow());
    waiting.delete(&MOVEMENT, "hpc/job-job-1");
    assert_eq!((&*ends(&mut waiting), blocker(&waiting)), ("", "Terminating"));

    let changes: [fn(&mut TestCluster); 4] = [
        |cluster| cluster.patch(&WORKFLOW, "hpc/job", hurry()),
        |cluster| cluster.delete(&WORKFLOW, "hpc/job"),
        |cluster| cluster.patch(&MOVEMENT, "hpc/job-job-1", json!({"status": {"worker": null}})),
        |cluster| *cluster = copying("#DW copy_in source=/lus/in destination=$DW_JOB_scratch"),
    ];
    for (number, change) in changes.into_iter().enumerate() {
        let mut cluster = copying(COPY_OUT);
        change(&mut cluster);
        assert!(ends(&mut cluster).contains("Delete DataMovement job-job-1"), "{number}");
    }
}

#[test]
fn no_directive_is_completed_before_the_storage_has_its_turn() {
    let completed = |cluster: &mut TestCluster| {
        ends(cluster);
        let drivers = status(cluster)["drivers"].as_array().unwrap().iter();
        Vec::from_iter(drivers.filter(|it| it["watchState"] == "Teardown").map(|it| it["completed"] == true))
    };
    let mut cluster = copying(COPY_OUT);
    assert_eq!(completed(&mut cluster), [false, false]);
    cluster.patch(&LOCAL_VOLUME, "/job-job-0", slow());
    cluster.patch(&WORKFLOW, "hpc/job", hurry());
    assert_eq!(completed(&mut cluster), [false, true]);
}

#[test]
fn hurry_gives_up_the_results_of_a_failed_copy() {
    let mut cluster = with_results();
    add_movement(&mut cluster, "job-job-1", json!({"state": "Finished", "status": "Failed"}));
    cluster.patch(&WORKFLOW, "hpc/job", hurry());
    assert_eq!(ends(&mut cluster), "Delete LocalVolume job-job-0");
}

#[test]
fn results_that_can_have_no_keeper_are_left_on_their_node() {
    let changes: [fn(&mut TestCluster); 4] = [
        |cluster| cluster.delete(&kinds::NAMESPACE, "/hpc"),
        |cluster| cluster.delete(&kinds::DEFINITION, "/persistentstorages.unmoor.dev"),
        |cluster| cluster.delete(&kinds::DEFINITION, "/workflows.unmoor.dev"),
        |cluster| {
            let spec = json!({"userID": 7, "type": "ext4", "capacity": "1Gi", "volumeName": "else", "state": "Active"});
            cluster.patch(&PERSISTENT, KEEPER, json!({"spec": spec}));
        },
    ];
    for (number, change) in changes.into_iter().enumerate() {
        let mut cluster = with_results();
        change(&mut cluster);
        let writes = "Patch Workflow job, Patch LocalVolume job-job-0, Delete LocalVolume job-job-0";
        assert_eq!(ends(&mut cluster), writes, "{number}");
        assert_eq!(cluster.json(&LOCAL_VOLUME, "/job-job-0")["spec"]["reclaimPolicy"], "Retain");
    }
}

#[test]
fn a_keeper_that_is_deleted_too_early_gets_its_volume_if_it_was_held_and_leaves_the_data() {
    let deleted_with = |finalizer: &str| {
        let mut cluster = with_results();
        ends(&mut cluster);
        add_scratch(&mut cluster, Value::Null);
        cluster.patch(&PERSISTENT, KEEPER, json!({"metadata": {"finalizers": [finalizer]}}));
        cluster.delete(&PERSISTENT, KEEPER);
        cluster
    };
    let mut held = deleted_with(PERSISTENT_FINALIZER);
    assert_eq!(held.settle(&PERSISTENT_PLANNER, KEEPER), [""; 0]);
    assert_eq!(ends(&mut held), "Patch PersistentStorage kept-job-0, Patch LocalVolume job-job-0");
    assert_eq!(held.settle(&PERSISTENT_PLANNER, KEEPER)[1], "Delete LocalVolume job-job-0");
    assert_eq!(held.json(&LOCAL_VOLUME, "/job-job-0")["spec"]["reclaimPolicy"], "Retain");

    let mut loose = deleted_with("example.com/slow");
    assert_eq!((&*ends(&mut loose), blocker(&loose)), ("", "Terminating"));
}

#[test]
fn the_status_says_how_to_fetch_the_results_that_were_kept() {
    for (mut cluster, name) in
        [(with_results(), "kept-job-0"), (with_folder(&[SHARED, COPY_OUT]), "scratch-job-0")]
    {
        ends(&mut cluster);
        let (status, advice) = (status(&cluster).to_string(), format!("`#DW persistentdw name={name}`"));
        assert!(status.contains(&advice), "{status}");
    }
}

#[test]
fn a_shared_folder_stays_only_for_unsaved_results_or_a_mark() {
    let kept = json!({"metadata": {"annotations": {"unmoor.dev/keep": "true"}}});
    for (directives, patch, stays) in [
        (&[SHARED, COPY_OUT][..], json!({}), true),
        (&[SHARED], kept, true),
        (&[SHARED], json!({}), false),
        (&[SHARED, COPY_OUT], hurry(), false),
    ] {
        let mut cluster = with_folder(directives);
        add_movement(&mut cluster, "job-job-1", json!({"state": "Finished", "status": "Failed"}));
        cluster.patch(&WORKFLOW, "hpc/job", patch);
        assert_eq!(taken(&cluster).is_empty(), stays);
        let writes = ends(&mut cluster);
        assert!(writes.contains("Delete LocalVolume job-job-0"), "{writes}");
        assert_eq!(writes.contains("Delete PersistentStorage"), !stays, "{writes}");
        let spec = &cluster.json(&PERSISTENT, FOLDER)["spec"];
        assert_eq!(
            [spec["resultsOf"] == "job", spec["owner"].is_null(), status(&cluster)["ready"] == true],
            [stays; 3]
        );
    }
}

#[test]
fn storage_that_is_going_is_waited_for_unless_its_node_is_given_up() {
    let mut cluster = with_job(&[DESTROY], "PostRun", "Teardown");
    add_persistent(&mut cluster, Value::Null);
    ends(&mut cluster);
    assert_eq!(cluster.json(&PERSISTENT, "hpc/shared")["spec"]["state"], "Destroying");
    assert_eq!(blocker(&cluster), "Terminating");
    let down = json!({"reason": "AgentUnreachable", "apiVersion": "", "kind": "", "message": ""});
    cluster.patch(&STORAGE_NODE, "/a", json!({"status": {"blockers": [down]}}));
    cluster.patch(&WORKFLOW, "hpc/job", json!({"spec": {"forceReady": true}}));
    ends(&mut cluster);
    assert_eq!(status(&cluster)["ready"], true);
}

#[test]
fn storage_that_is_being_created_goes_only_with_its_creator() {
    let create = "#DW create_persistent type=ext4 capacity=1GiB name=shared";
    for (directive, creator, cause) in [(create, "job", "Terminating"), (DESTROY, "other", "StoragePending")]
    {
        let mut cluster = with_job(&[directive], "PostRun", "Teardown");
        add_persistent(&mut cluster, Value::Null);
        let spec = json!({"state": "Creating", "owner": {"name": creator, "uid": creator}});
        cluster.patch(&PERSISTENT, "hpc/shared", json!({"spec": spec}));
        ends(&mut cluster);
        assert_eq!(blocker(&cluster), cause);
    }
}

#[test]
fn storage_whose_creator_has_gone_goes_too_unless_its_folder_was_begun() {
    for is_begun in [false, true] {
        let mut cluster = with_folder(&[SHARED]);
        let spec = json!({"state": "Creating", "owner": {"name": "gone", "uid": "gone"}, "consumers": null});
        let labels = json!({"unmoor.dev/folder": is_begun.then_some("begun")});
        cluster.patch(&PERSISTENT, FOLDER, json!({"metadata": {"labels": labels}, "spec": spec}));
        cluster.settle(&PERSISTENT_PLANNER, FOLDER);
        assert_eq!(cluster.json(&PERSISTENT, FOLDER).to_string().contains("HolderGone"), is_begun);
    }
}
