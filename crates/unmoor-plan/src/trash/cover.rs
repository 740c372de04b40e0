//! A volume that has a claim: marks it, keeps the mark current, or puts it back as it was.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::json;
use unmoor_api::names::{DATA_LABEL, FILE_SYSTEM_LABEL, PURGED_ANNOTATION, WAITING_ANNOTATION};
use unmoor_api::{SavedClaim, TrashMark, parse_duration};

use super::{class_of, write};
use crate::action::Action;
use crate::index::{Fields, Look, Object, Query, VolumeFacts, kinds, text};
use crate::lineage::{self, Fate};
use crate::snapshot::{Seen, View};

/// An object's annotations may have 256 KiB in all. No number of labels may keep a volume uncovered.
const MARK_BYTES: usize = 64 << 10;

/// Whether a volume with no mark is about to get one, if it is bound.
pub fn is_due_for_cover(object: &Object, view: &View) -> Seen<bool> {
    let Some(volume) = object.volume().filter(|volume| volume.trash.is_none()) else { return Ok(false) };
    // Only a provisioner could remove these, and unmoor's own static volumes have none.
    let is_static = object.label(FILE_SYSTEM_LABEL).is_some()
        || (object.label(DATA_LABEL).is_some() && volume.provisioners.is_empty());
    let class = class_of(volume, view)?;
    // An older volume may have been set to Retain against an earlier class of this name.
    let follows_class =
        volume.retained && class.as_ref().is_some_and(|class| class.created <= object.created);
    let fits = class.as_ref().and_then(|class| class.class()).is_some_and(|class| {
        class.delete_after.is_some() && (volume.deletes || (follows_class && class.retains))
    });
    Ok(fits && !is_static && !object.terminating)
}

pub fn upkeep(object: &Object, volume: &VolumeFacts, claim: &Object, view: &View) -> Seen<Option<Action>> {
    let earlier = volume.trash.as_deref();
    if earlier.is_none() && !is_due_for_cover(object, view)? {
        return Ok(None);
    }
    // A chart may remove its class along with its claims, so only a class that is there can end the cover.
    let class = class_of(volume, view)?;
    let delete_after = match class.as_ref().and_then(|class| class.class()).map(|class| &class.delete_after) {
        // The operator may read few kinds of owner, and must still heed a class that ends its trash.
        Some(None)
            if earlier.is_some_and(TrashMark::was_retained) || fate_of_claim(object, view)? != Fate::Goes =>
        {
            let uncover = write(object, None, policy_without_cover(object, true));
            return Ok(Some(uncover.and_annotate(WAITING_ANNOTATION, None)));
        }
        Some(Some(given)) if parse_duration(given).is_some() => Some(given.clone()),
        _ => earlier.and_then(|mark| mark.delete_after.clone()),
    };
    let namespace = view.get(&kinds::NAMESPACE, "", claim.namespace(), Look::Cached)?;
    let as_found = if volume.retained { "Retain" } else { "Delete" };
    let mut mark = TrashMark {
        volume_uid: object.uid.to_string(),
        reclaim_policy: earlier.map_or(as_found, |mark| &mark.reclaim_policy).to_owned(),
        delete_after,
        claim: save(claim, view)?,
        namespace_labels: namespace.as_deref().map(labels).unwrap_or_default(),
        deleted_at: None,
    };
    if json!(mark).to_string().len() > MARK_BYTES {
        (mark.namespace_labels, mark.claim.labels, mark.claim.annotations) = Default::default();
    }
    let is_current = earlier == Some(&mark) && volume.retained;
    Ok((!is_current).then(|| {
        write(object, Some(&mark), "Retain")
            .and_annotate(PURGED_ANNOTATION, None)
            .and_annotate(WAITING_ANNOTATION, None)
    }))
}

/// What becomes of a volume's claim. A provisioner erases a `Delete` volume by its phase alone, which is
/// still Released for a moment after a restore.
pub fn fate_of_claim(object: &Object, view: &View) -> Seen<Fate> {
    let Some(volume) = object.volume().filter(|volume| volume.phase == "Bound") else {
        return Ok(Fate::Goes);
    };
    view.claim_of(volume, Look::Live)?.map_or(Ok(Fate::Goes), |claim| lineage::fate(&claim, view))
}

/// A volume gets its old reclaim policy back only if its claim is there to stay.
pub fn policy_without_cover(object: &Object, is_settled: bool) -> &'static str {
    let Some(volume) = object.volume() else { return "Retain" };
    let was_deleting = volume.trash.as_ref().is_some_and(|mark| !mark.was_retained());
    // Whoever annotated it was told that this is how to keep it.
    if volume.deletes || (was_deleting && is_settled && object.keep.is_none()) { "Delete" } else { "Retain" }
}

fn save(claim: &Object, view: &View) -> Seen<SavedClaim> {
    let fields = Fields::of(&[
        "spec / accessModes",
        "spec / resources / requests / storage",
        "metadata / annotations / meta.helm.sh/release-name",
        "metadata / annotations / meta.helm.sh/release-namespace",
    ]);
    let found = view
        .list(&Query::named(&kinds::CLAIM, claim.namespace(), claim.name(), Look::Live).reading(&fields))?;
    let value = found.first().map(|found| fields.project(&found.value())).unwrap_or_default();
    Ok(SavedClaim {
        uid: claim.uid.to_string(),
        labels: labels(claim),
        annotations: Deserialize::deserialize(&value["metadata"]["annotations"]).unwrap_or_default(),
        access_modes: Deserialize::deserialize(&value["spec"]["accessModes"]).unwrap_or_default(),
        storage: text(&value["spec"]["resources"]["requests"]["storage"]).to_owned(),
    })
}

fn labels(object: &Object) -> BTreeMap<String, String> {
    object.labels.iter().map(|(key, value)| (key.to_string(), value.to_string())).collect()
}
