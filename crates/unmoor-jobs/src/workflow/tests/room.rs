//! Room on the nodes, and the limit for each user.

use super::*;

fn refuse_room_on_b(cluster: &mut TestCluster) {
    add_node(cluster, "b", "1Mi");
    let refusal = json!({"reason": "NoRoom", "apiVersion": "", "kind": "", "message": "", "since": "1960-01-01T00:00:00Z"});
    cluster.patch(&LOCAL_VOLUME, "/job-job-0-1", json!({"status": {"blockers": [refusal]}}));
}

#[test]
fn no_node_gets_a_volume_until_all_have_room_and_a_job_that_is_refused_gives_back_what_it_has() {
    let mut cluster = on_two_nodes(&[SCRATCH], "Proposal", "Setup");
    add_node(&mut cluster, "b", "1Mi");
    assert_eq!(cluster.settle(&WORKFLOW_PLANNER, "hpc/job"), [""; 0]);
    assert_eq!(status(&cluster)["blockers"][0]["name"], "b");
    add_node(&mut cluster, "b", "2Gi");
    assert_eq!(
        cluster.settle(&WORKFLOW_PLANNER, "hpc/job"),
        ["Create LocalVolume job-job-0", "Create LocalVolume job-job-0-1"]
    );

    refuse_room_on_b(&mut cluster);
    assert_eq!(
        cluster.settle(&WORKFLOW_PLANNER, "hpc/job"),
        ["Delete LocalVolume job-job-0-1", "Delete LocalVolume job-job-0"]
    );
}

#[test]
fn a_volume_that_has_been_mounted_is_never_given_back() {
    let mut cluster = on_two_nodes(&[SCRATCH], "DataIn", "PreRun");
    cluster.patch(&WORKFLOW, "hpc/job", json!({"spec": {"deferNodes": true}}));
    add_node(&mut cluster, "b", "1Mi");
    add_scratch(&mut cluster, json!([{"id": "job", "name": "scratch", "userID": 1000, "groupID": 1000}]));
    assert_eq!(cluster.settle(&WORKFLOW_PLANNER, "hpc/job"), [""; 0]);
    assert_eq!(status(&cluster)["status"], "Error");
}

#[test]
fn a_user_over_the_limit_gets_no_more_storage_and_can_still_fetch_and_free_it() {
    for (directives, verdict) in [
        (&["#DW create_persistent type=raw capacity=1MiB name=more"][..], "Error"),
        (&["#DW persistentdw name=shared"], "Completed"),
        (&["#DW destroy_persistent name=shared"], "Completed"),
        (&[SCRATCH], "Completed"),
    ] {
        let mut cluster = with_job(directives, "Proposal", "Proposal");
        cluster.patch(&WORKFLOW, "hpc/job", json!({"spec": {"userLimit": "1Mi"}, "status": null}));
        add_persistent(&mut cluster, Value::Null);
        cluster.settle(&WORKFLOW_PLANNER, "hpc/job");
        assert_eq!(status(&cluster)["status"], verdict, "{directives:?}");
    }
}

#[test]
fn a_user_over_the_limit_gets_no_job_whose_results_could_be_kept() {
    for (limit, is_refused) in [("1Mi", true), ("1Gi", false)] {
        let copy = "#DW copy_out source=$DW_JOB_scratch destination=$DW_PERSISTENT_shared";
        let mut cluster = with_job(&[SCRATCH, "#DW persistentdw name=shared", copy], "Proposal", "Proposal");
        cluster.patch(&WORKFLOW, "hpc/job", json!({"spec": {"userLimit": limit}, "status": null}));
        add_persistent(&mut cluster, Value::Null);
        cluster.put(&MOVER, json!({"metadata": {"name": "default"}, "spec": {"image": "unmoor"}}));
        cluster.settle(&WORKFLOW_PLANNER, "hpc/job");
        let message = status(&cluster)["message"].as_str().unwrap_or_default();
        assert_eq!(
            (message.contains("may have"), status(&cluster)["ready"] == false),
            (is_refused, is_refused),
            "{message}"
        );
    }
}

#[test]
fn storage_that_another_job_made_meanwhile_counts_before_the_handover() {
    for (is_raced, state) in [(false, "Active"), (true, "Creating")] {
        let mut cluster =
            with_job(&["#DW create_persistent type=raw capacity=1GiB name=more"], "Proposal", "Setup");
        cluster.patch(&WORKFLOW, "hpc/job", json!({"spec": {"userLimit": "1Gi"}}));
        cluster.settle(&WORKFLOW_PLANNER, "hpc/job");
        cluster.settle(&PERSISTENT_PLANNER, "hpc/more");
        cluster.patch(&LOCAL_VOLUME, "/job-job-0", json!({"status": {"phase": "Available"}}));
        if is_raced {
            add_persistent(&mut cluster, Value::Null);
        }
        cluster.settle(&WORKFLOW_PLANNER, "hpc/job");
        assert_eq!(cluster.json(&PERSISTENT, "hpc/more")["spec"]["state"], state);
        assert_eq!(status(&cluster)["status"] == "Error", is_raced);
    }
}

#[test]
fn new_persistent_storage_also_gives_back_its_room_and_storage_that_is_complete_never_does() {
    for (state, writes) in [
        ("Creating", &["Delete LocalVolume job-job-0-1", "Delete LocalVolume job-job-0"][..]),
        ("Active", &[]),
    ] {
        let mut cluster =
            on_two_nodes(&["#DW create_persistent type=raw capacity=1GiB name=more"], "Proposal", "Setup");
        cluster.settle(&WORKFLOW_PLANNER, "hpc/job");
        cluster.settle(&PERSISTENT_PLANNER, "hpc/more");
        cluster.patch(&PERSISTENT, "hpc/more", json!({"spec": {"state": state}}));
        refuse_room_on_b(&mut cluster);
        assert_eq!(cluster.settle(&PERSISTENT_PLANNER, "hpc/more"), writes);
        add_node(&mut cluster, "b", "2Gi");
        assert_eq!(cluster.settle(&PERSISTENT_PLANNER, "hpc/more").len(), writes.len());
    }
}

#[test]
fn a_job_whose_own_persistent_storage_leaves_it_no_room_ends() {
    for (capacity, fits) in [("1024MiB", true), ("1025MiB", false)] {
        let scratch = format!("#DW jobdw type=ext4 capacity={capacity} name=scratch");
        let mut cluster = with_job(&[&scratch, "#DW persistentdw name=shared"], "Proposal", "Proposal");
        cluster.patch(&WORKFLOW, "hpc/job", json!({"status": null}));
        add_persistent(&mut cluster, Value::Null);
        cluster.settle(&WORKFLOW_PLANNER, "hpc/job");
        assert_eq!(status(&cluster).to_string().contains("beside the job's persistent storage"), !fits);
        assert_eq!(status(&cluster)["ready"], fits);
        let (able, _) = able_nodes(&cluster.object(&WORKFLOW, "hpc/job"), &cluster.view()).unwrap().unwrap();
        assert_eq!(able.contains("a"), fits);
    }
}
