//! The making and removal of a folder on a shared file system.

use unmoor_api::names::{FOLDER_LABEL, KEEP_ANNOTATION, MOVEMENT_FINALIZER};

use super::*;
use crate::movement::ABOUT_TO_START;

const MAKE: &str = "unmoor-system/make-shared";
const REMOVE: &str = "unmoor-system/remove-shared";
const MAKING: &str = "Copying make-shared: is at work until the folder has been made";
const LET_GO: &str = "Patch PersistentStorage shared";

fn add_file_system(cluster: &mut TestCluster, name: &str, mode: &str) {
    let spec = json!({"mountRoot": format!("/{name}"), "namespaces": {"hpc": {"modes": [mode]}}});
    cluster.put(&FILE_SYSTEM, json!({"metadata": {"name": name}, "spec": spec}));
}

/// `hpc/shared` is a folder on `lus`.
fn with_folder(state: &str) -> TestCluster {
    let mut cluster = with_job(&[], "Proposal", "Proposal");
    add_file_system(&mut cluster, "lus", "ReadWriteMany");
    add_persistent(&mut cluster, json!([]));
    let folder = json!({"name": "data", "groupID": 2000});
    let spec =
        json!({"type": "lustre", "profile": "lus", "nodeName": null, "state": state, "folder": folder});
    cluster.patch(&PERSISTENT, "hpc/shared", json!({"spec": spec}));
    cluster
}

fn settle(cluster: &mut TestCluster) -> Vec<String> {
    cluster.settle(&PERSISTENT_PLANNER, "hpc/shared")
}

fn report(cluster: &mut TestCluster, movement: &str, status: Value) {
    cluster.patch(&MOVEMENT, movement, json!({"status": status}));
}

fn being_made() -> TestCluster {
    let mut cluster = with_folder("Creating");
    assert_eq!(settle(&mut cluster), ["Create DataMovement make-shared"]);
    cluster
}

fn spec(cluster: &TestCluster) -> unmoor_api::PersistentStorageSpec {
    cluster.object(&PERSISTENT, "hpc/shared").own::<PersistentStorage>().unwrap().spec.clone()
}

fn is_made(cluster: &TestCluster) -> Result<bool, String> {
    folder::is_made(&cluster.object(&PERSISTENT, "hpc/shared"), &spec(cluster), &cluster.view()).unwrap()
}

#[test]
fn a_job_gets_the_file_system_that_it_names_or_the_only_one_that_it_may_write_to() {
    let chosen = |profile: &str, writable: &[&str]| {
        let directive = format!("#DW jobdw type=lustre capacity=1GiB name=scratch {profile}");
        let mut cluster = with_job(&[&directive], "Proposal", "Setup");
        add_file_system(&mut cluster, "archive", "ReadOnlyMany");
        writable.iter().for_each(|name| add_file_system(&mut cluster, name, "ReadWriteMany"));
        cluster.settle(&WORKFLOW_PLANNER, "hpc/job");
        let profile = &cluster.json(&PERSISTENT, "hpc/scratch-job-0")["spec"]["profile"];
        profile.as_str().or(status(&cluster)["message"].as_str()).unwrap().to_owned()
    };
    assert_eq!([chosen("", &["lus"]), chosen("profile=nfs", &["lus", "nfs"])], ["lus", "nfs"]);
    assert!(chosen("", &[]).contains("that this user may write to"));
    assert!(chosen("", &["lus", "nfs"]).contains("needs profile=, with one of"));
    assert!(chosen("profile=archive", &["lus"]).contains("may only read"));
    assert!(chosen("profile=other", &["lus"]).contains("names no SharedFileSystem"));
}

#[test]
fn a_folder_is_made_as_its_user_in_a_place_of_its_own() {
    let mut cluster = being_made();
    let movement = &cluster.json(&MOVEMENT, MAKE)["spec"];
    let end = json!({"path": "/lus/unmoor-scratch/kept/data"});
    assert_eq!([&movement["source"], &movement["destination"]], [&end, &end]);
    assert_eq!([&movement["userID"], &movement["groupID"]], [1000, 2000]);
    assert_eq!(
        [&movement["folder"]["action"], &movement["folder"]["of"]["kind"]],
        ["Make", "PersistentStorage"]
    );
    let on_nodes = folder::on_nodes(&spec(&cluster), &cluster.view()).unwrap().unwrap();
    assert_eq!([on_nodes.root, on_nodes.path], ["/lus", "kept/data"]);

    let blockers = [blocker("Copying", ABOUT_TO_START), blocker("NoWorker", "is down")];
    report(&mut cluster, MAKE, json!({"blockers": blockers}));
    assert_eq!((settle(&mut cluster), is_made(&cluster)), (vec![], Ok(false)));
    assert_eq!(holdups(&cluster), ["NoWorker a: is down", MAKING]);

    report(&mut cluster, MAKE, json!({"status": "Success"}));
    assert_eq!((settle(&mut cluster), holdups(&cluster), is_made(&cluster)), (vec![], vec![], Ok(true)));
}

#[test]
fn a_folder_that_could_not_be_made_says_why() {
    let mut cluster = being_made();
    report(&mut cluster, MAKE, json!({"status": "Failed", "message": "no room"}));
    assert_eq!(settle(&mut cluster), [""; 0]);
    assert_eq!(is_made(&cluster), Err("its folder could not be made: no room".to_owned()));
    assert_eq!(holdups(&cluster), ["DeviceError shared: its folder could not be made: no room"]);
}

#[test]
fn the_movement_that_made_a_folder_goes_once_its_own_planner_has_done_with_it() {
    for (finalizers, result, goes) in [
        (json!([]), json!("Success"), true),
        (json!([MOVEMENT_FINALIZER]), json!("Success"), false),
        (json!([MOVEMENT_FINALIZER]), Value::Null, true),
    ] {
        let mut cluster = being_made();
        let movement = json!({"metadata": {"finalizers": finalizers}, "status": {"status": result}});
        cluster.patch(&MOVEMENT, MAKE, movement);
        cluster.patch(&PERSISTENT, "hpc/shared", json!({"spec": {"state": "Active"}}));
        assert_eq!(settle(&mut cluster) == ["Delete DataMovement make-shared"], goes);
    }
}

#[test]
fn a_folder_is_removed_and_marked_as_emptied_before_its_movement_and_its_storage_go() {
    let mut cluster = with_folder("Active");
    cluster.delete(&PERSISTENT, "hpc/shared");
    assert_eq!(settle(&mut cluster), ["Create DataMovement remove-shared"]);
    assert_eq!(holdups(&cluster), ["Copying remove-shared: is at work until the folder has been removed"]);
    report(&mut cluster, REMOVE, json!({"status": "Success"}));
    assert_eq!(settle(&mut cluster), [LET_GO, "Delete DataMovement remove-shared", LET_GO]);
}

#[test]
fn a_folder_is_not_removed_while_a_node_may_have_it_mounted() {
    let mut cluster = with_folder("Active");
    let labels = json!({FOLDER_LABEL: unmoor_core::Key::of("kept").to_string()});
    cluster.patch(
        &LOCAL_VOLUME,
        "/mount",
        json!({"metadata": {"labels": labels}, "spec": {"nodeName": "a"}}),
    );
    cluster.delete(&PERSISTENT, "hpc/shared");
    assert_eq!(settle(&mut cluster), [""; 0]);
    assert_eq!(holdups(&cluster), ["InUse mount: may have the folder mounted, until node a has let go"]);
}

#[test]
fn the_making_of_a_folder_is_cancelled_first_and_only_what_may_exist_is_removed() {
    for (target, label, may_exist) in
        [(None, None, false), (Some("/lus"), None, true), (None, Some("a"), true)]
    {
        let mut cluster = being_made();
        cluster.patch(&PERSISTENT, "hpc/shared", json!({"metadata": {"labels": {FOLDER_LABEL: label}}}));
        cluster.delete(&PERSISTENT, "hpc/shared");
        assert_eq!(settle(&mut cluster), ["Patch DataMovement make-shared"]);
        assert_eq!(cluster.json(&MOVEMENT, MAKE)["spec"]["cancel"], true);
        assert_eq!(holdups(&cluster), [MAKING]);

        report(&mut cluster, MAKE, json!({"status": "Cancelled", "target": target}));
        let next =
            if may_exist { "Create DataMovement remove-shared" } else { "Delete DataMovement make-shared" };
        assert_eq!(settle(&mut cluster)[0], next);
    }
}

#[test]
fn a_removal_that_failed_says_so_and_is_tried_again_after_a_pause() {
    let mut cluster = with_folder("Active");
    cluster.delete(&PERSISTENT, "hpc/shared");
    settle(&mut cluster);
    let failed = json!({"status": "Failed", "message": "busy", "endTime": "1970-01-01T00:00:00.000000Z"});
    report(&mut cluster, REMOVE, failed);
    assert_eq!(settle(&mut cluster), [""; 0]);
    assert!(holdups(&cluster)[0].contains("could not be removed: busy; to leave the folder, annotate"));

    cluster.inputs.now = cluster.plan(&PERSISTENT_PLANNER, "hpc/shared").wake_at.unwrap();
    assert_eq!(cluster.inputs.now.as_second(), 15);
    assert_eq!(
        settle(&mut cluster),
        ["Delete DataMovement remove-shared", "Create DataMovement remove-shared"]
    );
}

#[test]
fn a_folder_that_is_kept_or_whose_definition_goes_stays_and_is_named_on_its_file_system() {
    let released = |annotations: Value, has_definition: bool| {
        let mut cluster = with_folder("Active");
        cluster.patch(&PERSISTENT, "hpc/shared", json!({"metadata": {"annotations": annotations}}));
        cluster.delete(&PERSISTENT, "hpc/shared");
        if !has_definition {
            cluster.delete(&kinds::DEFINITION, "/persistentstorages.unmoor.dev");
        }
        let actions = cluster.plan(&PERSISTENT_PLANNER, "hpc/shared").actions;
        assert_eq!(cluster.apply(&actions), [LET_GO]);
        assert_eq!(cluster.json(&PERSISTENT, "hpc/shared"), &Value::Null);
        actions[0].events().first().map(|event| format!("{} {}", event["regarding"]["name"], event["note"]))
    };
    let named =
        r#""lus" "PersistentStorage hpc/shared has left its folder unmoor-scratch/kept of user 1000""#;
    assert_eq!(released(json!({KEEP_ANNOTATION: "true"}), true).unwrap(), named);
    assert_eq!(released(json!({}), false).unwrap(), named);
    assert_eq!(released(json!({"unmoor.dev/emptied": "shared"}), false), None);
}
