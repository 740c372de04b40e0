//! Marks: planners and admission read them alike, the one that keeps data counts, and a copy says nothing.
//!
//! An input is an annotation's value, and after a NUL a label's.

use std::fmt::Debug;
use std::sync::LazyLock;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use unmoor_api::names::*;
use unmoor_api::{Home, Leaving, ScaledDown, TrashMark, marks, parse_duration};
use unmoor_core::{Fields, Kind, Object, items, kinds, text, trash_mark};

use super::{Pattern, Target};

pub static TARGET: Target = Target {
    name: "marks",
    check,
    seeds: &[
        " False\t\0false",
        "false\0audit",
        "falſe",
        "7d\x0036h",
        "u1:moved:shop/data",
        "u1:put:1h30m",
        "u1:displaced",
        r#"{"volumeUID":"u1","reclaimPolicy":"Delete","deleteAfter":"7d","deletedAt":"2027-01-05T12:00:00Z","claim":{"uid":"c","labels":{"a":"b"},"storage":"1Gi"}}"#,
        r#"{"volumeUID":"u1","reclaimPolicy":"Retain","claim":{},"reservation":{"claim":"a/b","namespaceUID":"n","since":"-009999-01-03T00:00:00+01:00","bytes":1}}"#,
        r#"{"claimUid":"u1","setUid":"s","generation":3,"goesAt":"9999-12-30T21:59:60.999999999Z"}"#,
    ],
    words: "false|FALSE|ſ|K| |\t|\n|\x0b|\x0c|\u{85}|\u{a0}|\0|u1|u2|:|0s|9|d|\"|\\u0000|null|{|}|,|Delete",
    changes: 1500,
};

/// What the admission policies take for off.
static OFF: LazyLock<Pattern> = LazyLock::new(|| {
    let policies = json!(unmoor_api::admission_policies(&Home::default()));
    let parts =
        items(&policies).flat_map(|it| ["variables", "matchConditions"].map(|part| &it["spec"][part]));
    let mut tests =
        parts.flat_map(items).map(|it| text(&it["expression"])).filter(|it| it.contains(PROTECT_ANNOTATION));
    let pattern = tests.find_map(|test| test.split_once("!value.matches('")?.1.split('\'').next());
    Pattern::new(&pattern.unwrap().replace(r"\\", r"\"))
});

fn check(input: &[u8]) {
    let input = String::from_utf8_lossy(input);
    let values = Vec::from_iter(input.splitn(2, '\0'));
    let marked = |key: &str| json!({"metadata": {"name": "a", "uid": "u1", "annotations": {key: values[0]}, "labels": {key: values.get(1)}}});
    let read = |kind: &Kind, json: Value| Object::new(kind, json, &Fields::default(), None);

    let is_on = values.iter().any(|value| !OFF.matches(value));
    assert_eq!(read(&kinds::CLAIM, marked(PROTECT_ANNOTATION)).protection().is_some(), is_on, "{values:?}");
    assert_eq!(read(&kinds::CLAIM, marked(KEEP_ANNOTATION)).keep.is_some(), is_on, "{values:?}");

    if let Some(time) = parse_duration(marks::delete_after(&marked(DELETE_AFTER_ANNOTATION)).unwrap()) {
        assert!(values.iter().all(|value| parse_duration(value).is_some_and(|other| other <= time)));
    }

    if let Some(leaving) = Leaving::read(values[0], "u1") {
        assert_eq!(leaving.wording("u1"), values[0]);
        assert_eq!(["u", "u2", "u11"].map(|other| Leaving::read(values[0], other)), [None, None, None]);
    }

    let mut volume = marked(TRASH_ANNOTATION);
    volume["spec"] = json!({"persistentVolumeReclaimPolicy": "Retain"});
    let is_ours = |mark: TrashMark| mark.volume_uid == "u1" && mark.reclaim_policy == "Delete";
    assert_eq!(trash_mark::covers(&read(&kinds::VOLUME, volume)), stored(values[0]).is_some_and(is_ours));

    let clock = read(&kinds::CLAIM, marked(SCALED_DOWN_ANNOTATION)).marks().scaled_down.clone();
    assert_eq!(clock.map(|it| *it).unwrap_or_default(), stored::<ScaledDown>(values[0]).unwrap_or_default());
}

/// A mark that unmoor reads and writes back must stay the same.
fn stored<T: Serialize + DeserializeOwned + PartialEq + Debug>(text: &str) -> Option<T> {
    let mark: T = serde_json::from_str(text).ok()?;
    assert_eq!(serde_json::from_str::<T>(&json!(mark).to_string()).unwrap(), mark);
    Some(mark)
}
