//! A job's own storage.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::Command;

use unmoor_sandbox::{Process, Signal};

use super::*;

fn succeeds_as(user: u32, script: &str, path: &Value) -> bool {
    Command::new("sh")
        .args(["-c", script, path.as_str().unwrap()])
        .uid(user)
        .gid(1000)
        .output()
        .unwrap()
        .status
        .success()
}

#[tokio::test]
async fn storage_of_each_type_is_the_users_alone_between_prerun_and_postrun() {
    let Some(mut site) = Site::with_room().await else { return };
    fs::set_permissions(site.home.scratch.path(), fs::Permissions::from_mode(0o711)).unwrap();
    let xfs = format!("jobdw type=xfs capacity=1MB name=fast profile={}", site.name);
    let proposed = site
        .walked(site.job("job", &[SCRATCH, &xfs, "jobdw type=raw capacity=1MiB name=raw"]), "Proposal")
        .await;
    assert!(proposed["metadata"]["finalizers"].is_null() && site.home.traces().is_empty());

    let running = site.admin.walk(&proposed, "PreRun").await.unwrap();
    let (status, env) = (&running["status"], &running["status"]["env"]);
    assert_eq!(status["nodeName"], site.name);
    for driver in status["drivers"].as_array().unwrap() {
        let is_past = ["Proposal", "Setup", "PreRun"].contains(&driver["watchState"].as_str().unwrap());
        assert_eq!(
            [&driver["completed"], &driver["status"]],
            [&json!(is_past), &json!(if is_past { "Completed" } else { "Pending" })]
        );
    }
    let uses = [
        (r#"echo a >"$0/file" && [ "$(stat -fc %T "$0")" = ext2/ext3 ]"#, &env["DW_JOB_my_scratch"]),
        (r#"echo a >"$0/file" && [ "$(stat -fc %T "$0")" = xfs ]"#, &env["DW_JOB_fast"]),
        (r#"[ -b "$0" ] && echo a >"$0""#, &env["DW_JOB_raw"]),
    ];
    site.restart_agent().await;
    assert!(
        uses.iter().all(|(script, path)| !succeeds_as(1001, script, path) && succeeds_as(1000, script, path))
    );
    assert!(
        site.admin
            .list(&published(&running), "")
            .await
            .unwrap()
            .iter()
            .all(|found| !name(found).starts_with("job-"))
    );

    site.reach(&running, "PostRun").await;
    assert_eq!(site.home.traces().len(), 12);
    site.admin.walk(&running, "Teardown").await.unwrap();
    site.assert_node_is_empty().await;
    site.remove(&running).await;
}

#[tokio::test]
async fn teardown_and_deletion_finish_from_every_state_ready_or_not() {
    let Some(site) = Site::with_room().await else { return };
    let ready = WORKFLOW_STATES.map(|state| (state, None));
    let under_way = [
        ("Proposal", Some(("Setup", "format"))),
        ("DataIn", Some(("PreRun", "mount"))),
        ("PreRun", Some(("PostRun", "unmount"))),
    ];
    for ((state, next), by_deletion) in
        ready.into_iter().chain(under_way).flat_map(|case| [(case, false), (case, true)])
    {
        let job = site.walked(site.job("job", &[SCRATCH]), state).await;
        let mut held = None;
        if let Some((next, step)) = next {
            let gate = site.gate();
            site.patch(&job, desiring(next)).await;
            held = Some(gate.hold(step).await);
            let status = &site.blocked(&job, "StoragePending", "has yet to be").await["status"];
            assert_eq!(
                [&status["state"], &status["ready"], &status["status"]],
                [&json!(next), &json!(false), &json!("DriverWait")]
            );
        }
        if by_deletion {
            site.delete(&job).await;
            drop(held);
            site.gone(&job).await;
        } else {
            site.patch(&job, desiring("Teardown")).await;
            drop(held);
            site.reach(&job, "Teardown").await;
        }
        site.assert_node_is_empty().await;
        site.lose(&job).await;
    }
}

#[tokio::test]
async fn a_mount_that_a_process_holds_is_reported_with_it_and_is_not_forced() {
    let Some(site) = Site::with_room().await else { return };
    let job = site.walked(site.job("job", &[SCRATCH]), "PreRun").await;
    let path = std::path::Path::new(job["status"]["env"]["DW_JOB_my_scratch"].as_str().unwrap());
    fs::write(path.join("file"), "results").unwrap();
    let mut sleep = site.command("sleep");
    sleep.arg("600").current_dir(path);
    let straggler = Process::spawn(sleep, &site.home.scratch.path().join("sleep.log")).unwrap();
    for state in ["PostRun", "Teardown"] {
        site.patch(&job, desiring(state)).await;
        site.until(&job, |found| found["status"]["state"] == state).await;
        let waiting =
            site.blocked(&job, "DeviceBusy", &format!("held by process {} (sleep)", straggler.pid())).await;
        assert_eq!(waiting["status"]["status"], "TransientCondition");
        assert_eq!(fs::read(path.join("file")).unwrap(), b"results");
    }
    straggler.signal(Signal::Kill);
    site.reach(&job, "Teardown").await;
    site.assert_node_is_empty().await;
}

#[tokio::test]
async fn storage_goes_to_the_running_node_with_most_room_and_outlives_unmoors_definitions() {
    if !Tier::Devices.available() {
        return;
    }
    let (cluster, mut sites) = (Cluster::start(Options::default()).await, Vec::new());
    for mebibytes in [64, 128, 256] {
        let mut site = Site::on(cluster.clone()).await;
        site.home.scratch.mount_tmpfs("state", mebibytes << 20).unwrap();
        site.start_agent();
        site.until(&storage_node(&site.name), |node| {
            node["status"]["sparseSize"].is_string() && node["status"]["blockers"].is_null()
        })
        .await;
        sites.push(site);
    }
    sites[2].stop_agent(Signal::Term).await;
    let site = &sites[1];
    site.blocked(&storage_node(&sites[2].name), "AgentUnreachable", "").await;
    let job = site.walked(workflow("default", "job", &[SCRATCH]), "PreRun").await;
    assert_eq!(job["status"]["nodeName"], site.name);
    let lasting = site
        .walked(
            workflow("default", "lasting", &["create_persistent type=raw capacity=1MiB name=db"]),
            "Teardown",
        )
        .await;
    assert_eq!(lasting["status"]["nodeName"], site.name);

    for plural in ["workflows", "persistentstorages"] {
        site.remove(&object(
            "apiextensions.k8s.io/v1",
            "CustomResourceDefinition",
            "",
            &format!("{plural}.unmoor.dev"),
        ))
        .await;
    }
    site.until(&storage_node(&site.name), |node| node["status"]["keptCount"] == 2).await;
}

#[tokio::test]
async fn a_raw_volume_is_not_released_while_a_node_of_its_device_is_mounted() {
    let Some(site) = Site::new().await else { return };
    let mounts = json!([{"id": "a", "name": "raw", "userID": 1000, "groupID": 1000}]);
    let volume =
        site.available("v", small(json!({"mode": "Block", "publish": false, "mounts": mounts}))).await;
    let node = std::path::Path::new(volume["status"]["agent"]["mounts"][0]["path"].as_str().unwrap());
    let folder = fs::File::open(node.parent().unwrap()).unwrap();
    site.delete(&volume).await;
    site.blocked(&volume, "InUse", "has the mount a").await;
    site.patch(&volume, json!({"spec": {"mounts": null}})).await;
    site.blocked(&volume, "DeviceBusy", &format!("held by process {}", std::process::id())).await;
    drop(folder);
    site.assert_nothing_is_left_of(&volume).await;
}
