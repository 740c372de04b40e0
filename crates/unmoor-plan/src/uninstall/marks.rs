//! Finds and removes what unmoor has written on objects.

use serde_json::{Value, json};
use unmoor_api::names::{
    BOOKKEEPING, DATA_LABEL, FILE_SYSTEM_LABEL, GROUP, MODE_LABEL, NAMESPACE_LABEL, OWNER_UID_LABEL,
    SOURCE_LABEL, VOLUME_UID_LABEL, WAITING_ANNOTATION,
};
use unmoor_core::{
    Action, Fields, Kind, Look, Object, Objects, Query, Scope, Seen, ServedKinds, View, is_ours, kinds,
};
use unmoor_teardown::{AsRecord, TEARDOWN};

use super::retain;

const STORAGE_LABELS: [&str; 7] = [
    DATA_LABEL,
    FILE_SYSTEM_LABEL,
    MODE_LABEL,
    NAMESPACE_LABEL,
    OWNER_UID_LABEL,
    SOURCE_LABEL,
    VOLUME_UID_LABEL,
];

pub fn with_marks(kind: &Kind, view: &View) -> Seen<Objects> {
    let paths = BOOKKEEPING.map(|name| ["metadata", "annotations", name].map(String::from).into());
    view.list(&Query::new(kind, Scope::All, Look::Live).reading(&Fields::new(paths)))
}

/// The kinds that must be looked at, and any other on which something of ours can be seen.
pub fn kinds_to_sweep(served_kinds: &ServedKinds, view: &View) -> Seen<Vec<Kind>> {
    let always =
        [&kinds::CLAIM, &kinds::VOLUME, &kinds::CLASS, &kinds::NAMESPACE, &kinds::DEFINITION, &kinds::ROLE];
    let records = view.all(&TEARDOWN, Look::Live)?;
    let unfinished =
        records.iter().filter_map(|record| record.record()).filter(|spec| spec.finished.is_none());
    let owners: Vec<Kind> =
        unfinished.map(|spec| Kind::new(&spec.owner.api_version, &spec.owner.kind)).collect();
    let is_needed = |kind: &&Kind| {
        kind.group() == GROUP
            || always.into_iter().map(|known| &**known).chain(&owners).any(|known| known.same_objects(kind))
            || with_marks(kind, view).is_ok_and(|all| all.iter().any(|object| is_marked(object)))
    };
    Ok(served_kinds.collectable().map(|served| &served.kind).filter(is_needed).cloned().collect())
}

pub fn sweep(kinds: &[Kind], view: &View) -> Seen<Vec<Action>> {
    let lists: Vec<Seen<Objects>> = kinds.iter().map(|kind| with_marks(kind, view)).collect();
    let lists = lists.into_iter().collect::<Seen<Vec<_>>>()?;
    let marked = lists.iter().flat_map(|all| all.iter()).filter(|object| is_marked(object));
    let actions: Vec<Seen<Action>> = marked.map(|object| clear(object, view)).collect();
    actions.into_iter().collect()
}

fn our_labels(object: &Object) -> impl Iterator<Item = &str> {
    let is_storage = object.claim().is_some() || object.volume().is_some();
    object.labels.iter().map(|(key, _)| &**key).filter(move |key| is_storage && STORAGE_LABELS.contains(key))
}

fn is_marked(object: &Object) -> bool {
    let annotations = &object.value()["metadata"]["annotations"];
    // An operator that is still running says on its own Lease that the definitions are gone.
    let counts = |name: &&str| *name != WAITING_ANNOTATION || !object.kind.same_objects(&kinds::OWN_LEASE);
    object.finalizers.iter().any(|name| is_ours(name))
        || our_labels(object).next().is_some()
        || BOOKKEEPING.into_iter().filter(counts).any(|name| annotations[name].is_string())
}

pub fn clear(object: &Object, view: &View) -> Seen<Action> {
    let others: Vec<&str> =
        object.finalizers.iter().map(|name| &**name).filter(|name| !is_ours(name)).collect();
    let labels: Value = our_labels(object).map(|key| (key, Value::Null)).collect();
    let annotations: Value = BOOKKEEPING.into_iter().map(|key| (key, Value::Null)).collect();
    let mut patch = json!({"metadata": {"finalizers": others, "labels": labels, "annotations": annotations}});
    if retain::gets_delete_back(object, view)? {
        patch["spec"]["persistentVolumeReclaimPolicy"] = "Delete".into();
    }
    Ok(Action::patch(object, patch))
}
