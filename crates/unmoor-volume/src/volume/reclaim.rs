//! The deletes that nobody asks for by name: of provisioned volumes, and of PersistentVolumes that lead nowhere.

use unmoor_api::names::{DATA_LABEL, OWNER_UID_LABEL, VOLUME_FINALIZER, WAITING_ANNOTATION};
use unmoor_core::{Action, Look, Object, Seen, Users, View, claim_holding, kinds};

use super::Volume;

/// Whether a claim may have had this data, as far as the LocalVolume alone can tell.
pub fn was_ever_published(volume: &Volume) -> bool {
    volume.facts.published.is_some() || volume.has_earlier_data()
}

/// The next delete for a provisioned volume that its claim no longer wants.
pub fn end_of_provisioned(volume: &Volume, published: Option<&Object>, view: &View) -> Seen<Option<Action>> {
    let Some((wanted, claim_uid)) = volume.provisioned_for() else { return Ok(None) };
    let Some(published) = published else {
        if was_ever_published(volume) {
            return Ok(None);
        }
        let claim = view.get(&kinds::CLAIM, &wanted.namespace, &wanted.name, Look::Live)?;
        let still_waits = claim.is_some_and(|claim| {
            let selected = claim.claim().and_then(|claim| claim.request.as_ref()?.node.as_ref());
            // Once the data is marked, a PersistentVolume may be on its way, whatever the scheduler chose since.
            let fits = selected == Some(&volume.spec.node_name) || volume.facts.data.is_some();
            claim.bound_volume().map_or(*claim.uid == *claim_uid && fits, |name| name == volume.object.name())
        });
        return Ok(Action::discard(volume.object).filter(|_| !still_waits));
    };
    // After a restore, a release counts as consent only once the volume has been bound again.
    let was_bound_here =
        !volume.has_earlier_data() || published.label(OWNER_UID_LABEL) == Some(&volume.object.uid);
    if !is_spent(published) || !was_bound_here {
        return Ok(None);
    }
    if claim_holding(published, view)?.is_some() {
        return Ok(None);
    }
    // The PersistentVolume goes first, since that delete fails if its reclaim policy has just changed.
    Ok(Action::delete(Users::check_one(published, view)?).or_else(|| Action::discard(volume.object)))
}

/// Its claim is gone, and its reclaim policy is not Retain.
fn is_spent(published: &Object) -> bool {
    published.volume().is_some_and(|volume| volume.phase == "Released" && !volume.retained)
}

/// For a PersistentVolume whose LocalVolume is gone. One that is bound or reserved stays, since its
/// LocalVolume may be on its way back from a backup.
pub fn stray(published: &Object, view: &View) -> Option<Action> {
    if published.terminating {
        return Action::set_finalizer(published, VOLUME_FINALIZER, false);
    }
    // A backup tool may have put our labels on another driver's volume.
    let volume = published.volume().filter(|volume| volume.local.is_some() && has_our_marks(published))?;
    if !is_spent(published) && volume.claim.is_some() {
        return None;
    }
    match Users::check_one(published, view).map_err(|user| user.to_string()) {
        Ok(unused) => Action::delete(unused),
        Err(cause) if volume.waiting_for.as_ref() == Some(&cause) => None,
        Err(cause) => Some(Action::annotate(published, WAITING_ANNOTATION, cause.as_str())),
    }
}

pub fn has_our_marks(published: &Object) -> bool {
    published.has_finalizer(VOLUME_FINALIZER) || published.label(DATA_LABEL).is_some()
}
