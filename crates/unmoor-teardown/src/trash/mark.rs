//! Reads and writes the mark on a volume.

use std::collections::BTreeMap;

use serde_json::json;
use unmoor_api::names::{
    BOOKKEEPING, DELETE_AFTER_ANNOTATION, PROTECT_ANNOTATION, PURGED_ANNOTATION, PURGED_FOR_ANNOTATION,
    TRASH_ANNOTATION, WAITING_ANNOTATION,
};
use unmoor_api::{SavedClaim, TrashMark};
use unmoor_core::{Action, Object, Unused, VolumeFacts, is_keep_key, is_ours, trash_mark};

/// external-provisioner adds it only to a Bound volume. Without it, a volume that is deleted leaks its disk.
pub const PROVISIONER_FINALIZER: &str = "external-provisioner.volume.kubernetes.io/finalizer";

/// An object's annotations may have 256 KiB in all, and no claim may be too large for the trash.
const MARK_BYTES: usize = 64 << 10;
/// Kubernetes' record of one binding, which would mislead the next.
const BINDING_DOMAINS: [&str; 3] =
    ["pv.kubernetes.io/", "volume.kubernetes.io/", "volume.beta.kubernetes.io/"];

/// What a claim keeps under any name.
pub fn is_safeguard(key: &str) -> bool {
    is_keep_key(key) || [PROTECT_ANNOTATION, DELETE_AFTER_ANNOTATION].contains(&key)
}

/// Sets the mark and `Retain` in one write.
pub fn set(object: &Object, mark: &TrashMark) -> Action {
    set_policy(object, "Retain").and_annotate(TRASH_ANNOTATION, json!(mark).to_string().as_str())
}

/// Leaves the reclaim policy as it is.
pub fn remove(object: &Object) -> Action {
    unmarked(Action::patch(object, json!({})))
}

/// Undoes [`set`] for a volume that is bound again.
pub fn undo(object: &Object, mark: &TrashMark) -> Action {
    as_before(set_policy(object, "Delete"), object, Some(mark))
}

/// Undoes [`set`] for a volume that has no claim, which is its end.
pub fn purge(unused: Unused, cause: &str) -> Action {
    let object = unused.object();
    as_before(Action::purge(unused, cause), object, trash_mark::own_mark(object))
        .and_annotate(PURGED_FOR_ANNOTATION, cause)
}

/// Also undoes what the provisioner did on seeing `Retain`.
fn as_before(patch: Action, object: &Object, mark: Option<&TrashMark>) -> Action {
    let wanted =
        mark.is_some_and(|mark| mark.provisioner_finalizer) || object.has_finalizer(PROVISIONER_FINALIZER);
    unmarked(patch).and_finalizer(object, PROVISIONER_FINALIZER, wanted)
}

fn unmarked(patch: Action) -> Action {
    let ours = [TRASH_ANNOTATION, WAITING_ANNOTATION, PURGED_ANNOTATION, PURGED_FOR_ANNOTATION];
    ours.into_iter().fold(patch, |patch, key| patch.and_annotate(key, None))
}

/// For a `Retain` volume that the trash does not hold: a mark that leaves it its user's, with what an earlier one saved.
pub fn users_own(object: &Object, volume: &VolumeFacts) -> TrashMark {
    let earlier = volume.trash.as_deref().cloned().unwrap_or_default();
    let is_current = trash_mark::own_mark(object).is_some() && earlier.claim.uid == volume.claim_uid();
    let uid = Some(volume.claim_uid()).filter(|uid| !uid.is_empty()).unwrap_or(&earlier.claim.uid).to_owned();
    TrashMark {
        volume_uid: object.uid.to_string(),
        reclaim_policy: "Retain".to_owned(),
        claim_deleted: true,
        claim_deleted_at: earlier.claim_deleted_at.filter(|_| is_current).or(volume.phase_since),
        namespace_uid: earlier.namespace_uid.filter(|_| is_current),
        bound_at: earlier.bound_at,
        on_purpose: earlier.on_purpose,
        provisioner_finalizer: earlier.provisioner_finalizer,
        namespace_labels: earlier.namespace_labels,
        claim: SavedClaim { uid, ..earlier.claim },
        ..TrashMark::default()
    }
}

pub fn set_retain(volume: &Object) -> Action {
    set_policy(volume, "Retain")
}

fn set_policy(volume: &Object, reclaim_policy: &str) -> Action {
    Action::patch(volume, json!({"spec": {"persistentVolumeReclaimPolicy": reclaim_policy}}))
}

/// Leaves out what a restored claim must not get, and then the longest entries until the mark is small enough.
pub fn trimmed(mut mark: TrashMark) -> TrashMark {
    mark.claim.annotations.retain(|key, _| {
        !BOOKKEEPING.contains(&key.as_str()) && !BINDING_DOMAINS.iter().any(|domain| key.starts_with(domain))
    });
    for (_, reason) in mark.claim.annotations.iter_mut().filter(|(key, _)| is_safeguard(key)) {
        reason.truncate(reason.floor_char_boundary(MARK_BYTES / 32));
    }
    let mut excess = json!(mark).to_string().len().saturating_sub(MARK_BYTES);
    for entries in [&mut mark.claim.annotations, &mut mark.namespace_labels, &mut mark.claim.labels] {
        shed(entries, &mut excess);
    }
    mark
}

fn shed(entries: &mut BTreeMap<String, String>, excess: &mut usize) {
    let mut by_size: Vec<(bool, usize, String)> = (entries.iter())
        .filter(|(key, _)| !is_safeguard(key))
        .map(|(key, value)| (!is_ours(key), key.len() + json!(value).to_string().len(), key.clone()))
        .collect();
    by_size.sort();
    while *excess > 0
        && let Some((_, bytes, key)) = by_size.pop()
    {
        entries.remove(&key);
        *excess = excess.saturating_sub(bytes);
    }
}
