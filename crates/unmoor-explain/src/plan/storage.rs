//! What becomes of the data.

use std::sync::Arc;

use unmoor_api::ReclaimPolicy;
use unmoor_core::{Look, Object, trash_mark};
use unmoor_teardown::trash::Need;
use unmoor_volume::Volume;

use super::Route;
use super::cascade::{Cascade, Doomed};
use super::reclaim::{is_retained, local_behind};
use crate::details::{handle, will_leak};
use crate::snapshots::{is_content, is_erased, is_snapshot};

pub fn erased_with(object: &Object, cascade: &Cascade) -> u64 {
    match (object.volume(), Volume::of(object)) {
        (Some(facts), _)
            if facts.deletes
                && !will_leak(object)
                && !facts.claim_uid().is_empty()
                && local_behind(object, cascade.cluster).is_none() =>
        {
            facts.bytes
        }
        (_, Some(local)) if erases(object, &local, cascade) => size(&local),
        _ if is_content(&object.kind) && is_erased(object) => {
            cascade.cluster.content_size(object).unwrap_or(0)
        }
        _ => 0,
    }
}

fn size(local: &Volume) -> u64 {
    u64::try_from(local.leftover().bytes).unwrap_or(0)
}

/// Neither a definition's deletion nor that of a holder which is annotated `keep` is consent.
fn erases(object: &Object, local: &Volume, cascade: &Cascade) -> bool {
    let chain: Vec<&Doomed> = cascade
        .find(object)
        .into_iter()
        .flat_map(|index| cascade.chain(index))
        .map(|index| &cascade.doomed[index])
        .collect();
    let is_withheld = chain
        .iter()
        .take_while(|link| link.object.kind.group() == object.kind.group())
        .any(|link| link.route == Route::Definition || link.object.keeps_all());
    local.reclaim_policy() != ReclaimPolicy::Retain && !is_withheld
}

pub fn destroyed(cascade: &Cascade) -> u64 {
    let erased = cascade.doomed.iter().map(|doomed| erased_with(&doomed.object, cascade));
    erased.fold(recycled(cascade), u64::saturating_add)
}

/// Each takes a look at every content, so only the first few are checked for twins.
pub fn shared_snapshots(cascade: &Cascade) -> Vec<String> {
    let erased =
        cascade.doomed.iter().map(|doomed| &doomed.object).filter(|it| is_content(&it.kind) && is_erased(it));
    erased.take(100).filter_map(|content| cascade.cluster.shared_snapshot(content)).collect()
}

/// The volumes that stay when their claims go, and are emptied for the next claim.
fn recycled(cascade: &Cascade) -> u64 {
    let volumes = cascade.doomed.iter().filter_map(|claim| cascade.cluster.volume_of(&claim.object));
    let bytes = volumes.filter_map(|volume| {
        volume.volume().filter(|facts| !facts.deletes && !facts.retained).map(|facts| facts.bytes)
    });
    bytes.fold(0, u64::saturating_add)
}

/// The storage that outlives an object that goes: what to name it by, why, and its size.
pub fn outliving(doomed: &Doomed, cascade: &Cascade) -> Option<(Arc<Object>, String, u64)> {
    let (object, cluster) = (&doomed.object, cascade.cluster);
    if let Some(local) = Volume::of(object).filter(|local| !erases(object, local, cascade)) {
        let left = local.leftover();
        return Some((
            object.clone(),
            format!("its data stays on its node: {}", left.location),
            size(&local),
        ));
    }
    if let Some(facts) = object.volume() {
        let stays = erased_with(object, cascade) == 0 && local_behind(object, cluster).is_none();
        let disk = handle(object).map(|handle| format!(" ({handle})")).unwrap_or_default();
        let message = format!("the storage behind it{disk} stays, with no object that names it");
        return stays.then(|| (object.clone(), message, facts.bytes));
    }
    if is_snapshot(&object.kind) || is_content(&object.kind) {
        let content =
            if is_content(&object.kind) { object.clone() } else { cluster.content_of(object)?? };
        let message = match cascade.takes(&content) {
            true => "the snapshot behind it stays, with no object that names it".to_owned(),
            false => format!("keeps the data of snapshot {}: its deletion policy is Retain", object.name()),
        };
        let size = cluster.content_size(&content).unwrap_or(0);
        return (!is_erased(&content)).then_some((content, message, size));
    }
    let volume = cluster.volume_of(object).filter(|volume| !cascade.takes(volume))?;
    let (facts, claim) = (volume.volume()?, object.name());
    let (message, bytes) = if !is_retained(&volume, object, cluster) {
        (format!("is emptied, since its reclaim policy is Recycle: the data of claim {claim} is lost"), 0)
    } else if !facts.retained || trash_mark::covers(&volume) {
        let need = Need::of(object, cluster.view, Look::Live).ok();
        let span = need.as_ref().and_then(Need::span).map(|span| format!(" for {span}"));
        (format!("keeps the data of claim {claim} in the trash{}", span.unwrap_or_default()), facts.bytes)
    } else {
        (format!("keeps the data of claim {claim}: its reclaim policy is Retain"), facts.bytes)
    };
    Some((volume.clone(), message, bytes))
}
