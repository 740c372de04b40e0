//! What becomes of a claim's data once something deletes the claim.

use unmoor_api::names::TRASH_FINALIZER;
use unmoor_core::{Look, Object, Seen, kinds};
use unmoor_teardown::protection;
use unmoor_teardown::trash::Need;

use super::answer::Outcome;
use crate::admission::REFUSAL;
use crate::cluster::Cluster;

pub fn if_deleted(claim: &Object, cluster: &Cluster) -> Outcome {
    let is_kept = || -> Seen<bool> {
        let Some(volume) = cluster.view.volume_of(claim, Look::Live)? else {
            return would_be_kept(claim, cluster);
        };
        if volume.volume().is_some_and(|facts| facts.retained) {
            return Ok(true);
        }
        if claim.has_finalizer(TRASH_FINALIZER) {
            Need::of(claim, cluster.view, Look::Live)?;
        }
        Ok(cluster.is_saved(claim, &volume))
    };
    match is_kept() {
        _ if is_refused(claim, cluster) => Outcome::Refused,
        Ok(true) => Outcome::Recoverable,
        Ok(false) => Outcome::Destroyed,
        Err(_) => Outcome::Unknown,
    }
}

/// A claim that has no volume yet is judged by the one that its class will give it.
fn would_be_kept(claim: &Object, cluster: &Cluster) -> Seen<bool> {
    let name = claim.claim().map_or("", |facts| &facts.class);
    let class = if name.is_empty() { None } else { cluster.view.get(&kinds::CLASS, "", name, Look::Live)? };
    let retains = class.as_ref().and_then(|class| class.class()).is_some_and(|class| class.retains);
    Ok(claim.bound_volume().is_none() && (retains || claim.has_finalizer(TRASH_FINALIZER)))
}

/// A mark refuses nothing where unmoor's admission policy is missing, or cannot be seen.
pub fn is_refused(object: &Object, cluster: &Cluster) -> bool {
    matches!(protection::refusal(object, cluster.view, Look::Live), Ok(Some(_)))
        && cluster.get(&kinds::ADMISSION_BINDING, "", REFUSAL).is_some()
}
