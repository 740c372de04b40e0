//! Each release's samples of its objects, and of the agent's records.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use unmoor_api as api;
use unmoor_api::names;
use unmoor_sandbox::{Admin, Options, Sandbox};
use unmoor_teardown::Program;
use unmoor_volume::agent::DiskRecord;

use super::fields::{self, Fields};
use super::{files, read, released_definitions, releases};
use crate::world::*;

fn list(file: &Path) -> Vec<Value> {
    serde_json::from_value(read(file)[0]["items"].take()).unwrap()
}

fn samples(release: &Path) -> Vec<Value> {
    list(&release.join("objects.yaml"))
}

fn marked() -> Vec<Value> {
    list(Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored-marks.yaml")))
}

fn ours(release: &Path) -> impl Iterator<Item = Value> {
    samples(release)
        .into_iter()
        .filter(|sample| sample["apiVersion"].as_str().unwrap().starts_with(names::GROUP))
}

/// A later version may add fields, but may neither drop nor change one.
#[track_caller]
fn assert_kept(at: &str, stored: &Value, now: &Value) {
    match (stored, now) {
        (Value::Object(fields), Value::Object(_)) => {
            for (name, field) in fields {
                assert_kept(&format!("{at}.{name}"), field, &now[name]);
            }
        }
        (Value::Array(stored), Value::Array(now)) if stored.len() == now.len() => {
            for (index, (stored, now)) in stored.iter().zip(now).enumerate() {
                assert_kept(&format!("{at}[{index}]"), stored, now);
            }
        }
        _ => assert_eq!(stored, now, "{at}"),
    }
}

fn round_trip<Type: Serialize + DeserializeOwned>(at: &str, stored: &Value) -> Type {
    let typed = Type::deserialize(stored).unwrap_or_else(|error| panic!("{at}: {error}"));
    assert_kept(at, stored, &json!(typed));
    typed
}

fn title(sample: &Value) -> String {
    format!("{} {}", sample["kind"].as_str().unwrap(), name(sample))
}

#[test]
fn every_object_is_read_and_written_back_without_loss() {
    for sample in releases().iter().flat_map(|release| ours(release)) {
        let at = &title(&sample);
        match sample["kind"].as_str().unwrap() {
            "TeardownPolicy" => {
                let spec = round_trip::<api::TeardownPolicy>(at, &sample).spec;
                Program::compile(&spec.owner, &spec.rules).unwrap();
            }
            "Teardown" => {
                let spec = round_trip::<api::Teardown>(at, &sample).spec;
                Program::compile(&spec.owner_selector, &spec.rules).unwrap();
            }
            "TeardownSlice" => drop(round_trip::<api::TeardownSlice>(at, &sample)),
            "LocalVolume" => drop(round_trip::<api::LocalVolume>(at, &sample)),
            "StorageNode" => drop(round_trip::<api::StorageNode>(at, &sample)),
            "SharedFileSystem" => drop(round_trip::<api::SharedFileSystem>(at, &sample)),
            "DataMover" => drop(round_trip::<api::DataMover>(at, &sample)),
            "DataMovement" => drop(round_trip::<api::DataMovement>(at, &sample)),
            "Workflow" => drop(round_trip::<api::Workflow>(at, &sample)),
            "PersistentStorage" => drop(round_trip::<api::PersistentStorage>(at, &sample)),
            _ => panic!("{at} has no type here"),
        }
    }
}

#[test]
fn every_record_of_the_agent_is_read_and_written_back_without_loss() {
    let folders = |release: &PathBuf| ["records", "written/records"].map(|folder| release.join(folder));
    for file in
        releases().iter().flat_map(folders).filter(|folder| folder.exists()).flat_map(|folder| files(&folder))
    {
        let stored = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
        let record: DiskRecord = round_trip(&file.display().to_string(), &stored);
        assert!(DiskRecord::is_uuid(&record.uuid) && file.file_stem().unwrap() == &*record.uuid, "{file:?}");
    }
}

#[test]
fn every_mark_of_the_trash_is_read_and_written_back_without_loss() {
    let read = |sample: &Value| {
        let stored = sample["metadata"]["annotations"][names::TRASH_ANNOTATION].as_str()?;
        let mark: api::TrashMark = round_trip(&title(sample), &serde_json::from_str(stored).unwrap());
        Some((mark.was_retained(), mark.delete_after.as_deref().and_then(api::parse_duration).is_some()))
    };
    assert_eq!(
        marked().iter().filter_map(read).collect::<Vec<_>>(),
        [(true, false), (false, false), (false, true)]
    );
    for release in releases() {
        assert_eq!(BTreeSet::from_iter(samples(&release).iter().filter_map(read)), [(false, true)].into());
    }
}

#[tokio::test]
async fn the_api_server_stores_every_object_without_pruning() {
    let sandbox = Sandbox::start(Options { crds: api::definitions(), ..Options::default() }).await.unwrap();
    let admin = sandbox.admin();
    for mut sample in releases().iter().flat_map(|release| ours(release)) {
        // The rest of the metadata is the API server's to give.
        sample["metadata"] = from_backup(sample.clone())["metadata"].take();
        if let Some(home) = sample["metadata"]["namespace"].as_str() {
            let _ = admin.create(&namespace(home)).await;
        }
        let stored = match sample["kind"].as_str() {
            Some("Workflow") => walk_to(&admin, &sample).await,
            _ => admin.create(&sample).await.unwrap(),
        };
        assert_kept(&title(&sample), &sample, &stored);
        // Some samples are versions of one object.
        admin.patch(&stored, json!({"metadata": {"finalizers": null}})).await.unwrap();
        admin.delete(&stored).await.unwrap();
    }
}

/// A workflow is admitted to one state after another.
async fn walk_to(admin: &Admin, sample: &Value) -> Value {
    admin
        .create(&with(sample.clone(), json!({"spec": {"desiredState": "Proposal", "hurry": false}})))
        .await
        .unwrap();
    for state in WORKFLOW_STATES.into_iter().take_while(|state| sample["spec"]["desiredState"] != *state) {
        admin.patch(sample, desiring(state)).await.unwrap();
        admin.set_status(sample, json!({"state": state, "ready": true})).await.unwrap();
    }
    admin.patch(sample, json!({"spec": sample["spec"]})).await.unwrap();
    admin.set_status(sample, sample["status"].clone()).await.unwrap()
}

#[test]
fn the_samples_have_every_kind_and_every_field_of_their_release() {
    for release in releases() {
        let (definitions, samples) = (released_definitions(&release), samples(&release));
        for kind in definitions.iter().map(|definition| &definition["spec"]["names"]["kind"]) {
            assert!(samples.iter().any(|sample| sample["kind"] == *kind), "no {kind}");
        }
        let all = Fields::from_iter(definitions.iter().flat_map(fields::of_definition));
        let shown =
            Fields::from_iter(samples.iter().flat_map(|sample| fields::of_sample(&definitions, sample)));
        assert_eq!(&all - &shown, Fields::new(), "the upgrade test did not store these in {release:?}");
    }
}

#[test]
fn every_stored_name_is_still_the_one_that_the_code_uses() {
    use names::*;
    let finalizers = [
        TEARDOWN_FINALIZER,
        POLICY_FINALIZER,
        TRASH_FINALIZER,
        DEVICE_FINALIZER,
        VOLUME_FINALIZER,
        FILE_SYSTEM_FINALIZER,
        MOVEMENT_FINALIZER,
        WORKFLOW_FINALIZER,
        PERSISTENT_FINALIZER,
    ];
    let annotations = [
        KEEP_ANNOTATION,
        WAITING_ANNOTATION,
        DATA_ANNOTATION,
        PUBLISHED_ANNOTATION,
        RELEASE_ANNOTATION,
        ABANDONED_ANNOTATION,
        ACCEPTED_ANNOTATION,
        DESTROYS_ANNOTATION,
        STARTING_ANNOTATION,
        UNSAVED_ANNOTATION,
        EMPTIED_ANNOTATION,
        NOTE_ANNOTATION,
        GRANTED_ANNOTATION,
        PROTECT_ANNOTATION,
        BLOCKED_ANNOTATION,
        ORDERED_ANNOTATION,
        PUT_OFF_ANNOTATION,
        DELETE_AFTER_ANNOTATION,
        COVER_ANNOTATION,
        HELD_SINCE_ANNOTATION,
        LET_GO_ANNOTATION,
        TRASH_ANNOTATION,
        PURGED_ANNOTATION,
        RESTORED_ANNOTATION,
        UNINSTALLING_ANNOTATION,
        TRASH_LIMIT_ANNOTATION,
        TRASH_REMOVED_ANNOTATION,
        LEAVING_ANNOTATION,
        MOVED_ANNOTATION,
        ORIGIN_ANNOTATION,
        PURGED_FOR_ANNOTATION,
        SCALED_DOWN_AFTER_ANNOTATION,
        SCALED_DOWN_ANNOTATION,
    ];
    let labels = [
        FILE_SYSTEM_LABEL,
        SOURCE_LABEL,
        MODE_LABEL,
        VOLUME_UID_LABEL,
        MOVER_LABEL,
        TEMPLATE_LABEL,
        ROOT_LABEL,
        DATA_LABEL,
        FOLDER_LABEL,
        OWNER_UID_LABEL,
        POLICY_LABEL,
        TEARDOWN_LABEL,
        NAMESPACE_LABEL,
        AGGREGATE_LABEL,
        DELETE_CLAIMS_LABEL,
    ];
    let samples: Vec<Value> =
        releases().iter().flat_map(|release| samples(release)).chain(marked()).collect();
    for (part, known) in [("finalizers", &finalizers[..]), ("annotations", &annotations), ("labels", &labels)]
    {
        let stored: BTreeSet<&str> = samples.iter().flat_map(|sample| fields::names(sample, part)).collect();
        assert_eq!(stored, known.iter().copied().collect(), "{part}");
    }
}
