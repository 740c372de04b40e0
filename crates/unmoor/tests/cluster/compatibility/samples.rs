//! Each release's samples of its objects, and of the agent's records.

use std::collections::BTreeSet;
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use unmoor_api as api;
use unmoor_api::names;
use unmoor_sandbox::{Options, Sandbox};
use unmoor_teardown::Program;
use unmoor_volume::agent::DiskRecord;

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
    for file in releases().iter().flat_map(|release| files(&release.join("records"))) {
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
        [(false, true), (true, false), (false, false), (false, true)]
    );
}

#[tokio::test]
async fn the_api_server_stores_every_object_without_pruning() {
    for release in releases() {
        let sandbox =
            Sandbox::start(Options { crds: api::definitions(), ..Options::default() }).await.unwrap();
        let admin = sandbox.admin();
        for mut sample in ours(&release) {
            // The API server gives each object a UID and a generation of its own.
            sample["metadata"]
                .as_object_mut()
                .unwrap()
                .retain(|field, _| field != "uid" && field != "generation");
            let stored = if sample["kind"] == "Workflow" {
                let at_first = json!({"spec": {"desiredState": "Proposal", "hurry": false}});
                admin.create(&with(sample.clone(), at_first)).await.unwrap();
                admin.patch(&sample, json!({"spec": sample["spec"]})).await
            } else {
                admin.create(&sample).await
            };
            assert_kept(&title(&sample), &sample, &stored.unwrap());
        }
    }
}

/// Each field, with those beside it. That stands for its type, which the schema does not name.
type Fields = BTreeSet<(String, Vec<String>)>;

/// With a `sample`, only the fields that it has.
fn collect(schema: &Value, sample: Option<&Value>, into: &mut Fields) {
    if let Some(fields) = schema["properties"].as_object() {
        for (name, field) in
            fields.iter().filter(|(name, _)| sample.is_none_or(|sample| !sample[name].is_null()))
        {
            into.insert((name.clone(), fields.keys().cloned().collect()));
            collect(field, sample.map(|sample| &sample[name]), into);
        }
    }
    for inner in ["items", "additionalProperties"].into_iter().filter_map(|keyword| schema.get(keyword)) {
        match sample {
            Some(Value::Array(items)) => items.iter().for_each(|item| collect(inner, Some(item), into)),
            Some(Value::Object(map)) => map.values().for_each(|item| collect(inner, Some(item), into)),
            _ => collect(inner, sample, into),
        }
    }
}

#[test]
fn the_samples_have_every_kind_and_every_field_of_their_release() {
    for release in releases() {
        let (mut all, mut given) = (Fields::new(), Fields::new());
        let samples = samples(&release);
        for definition in released_definitions(&release) {
            let kind = &definition["spec"]["names"]["kind"];
            let schema = &definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"];
            collect(schema, None, &mut all);
            let of_kind = samples.iter().filter(|sample| sample["kind"] == *kind);
            assert!(
                of_kind.inspect(|sample| collect(schema, Some(sample), &mut given)).count() > 0,
                "no {kind}"
            );
        }
        assert_eq!(&all - &given, Fields::new(), "{release:?}");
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
    ];
    let samples: Vec<Value> =
        releases().iter().flat_map(|release| samples(release)).chain(marked()).collect();
    for (part, known) in [("finalizers", &finalizers[..]), ("annotations", &annotations), ("labels", &labels)]
    {
        let stored = samples.iter().flat_map(|sample| match &sample["metadata"][part] {
            Value::Object(map) => map.keys().map(String::as_str).collect(),
            Value::Array(list) => list.iter().filter_map(Value::as_str).collect(),
            _ => Vec::new(),
        });
        let stored: BTreeSet<&str> = stored.filter(|name| name.starts_with(GROUP)).collect();
        assert_eq!(stored, known.iter().copied().collect(), "{part}");
    }
}
