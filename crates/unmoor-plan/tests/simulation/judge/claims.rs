//! Follows data from claim to claim, and what the trash owes it.

use unmoor_api::names::*;

use super::ledger::{Grace, Ledger};
use crate::cluster::{Actor, Change, Disks, Intent, State, Stored, place_of};
use crate::names::*;

/// What the docs promise for a claim that is deleted now.
fn promised(state: &State, claim: &Stored) -> Grace {
    let Some(volume) = state.named_by(claim) else { return Grace::None };
    let is_covered_for_volume =
        claim.has_finalizer(TRASH_FINALIZER) && claim.annotation(COVER_ANNOTATION) == Some(COVER_KEPT);
    let of_class = state.class_of(claim).and_then(|class| class.annotation(DELETE_AFTER_ANNOTATION));
    match claim.annotation(DELETE_AFTER_ANNOTATION).or(of_class) {
        _ if claim.is_annotated_keep() || (volume.is_annotated_keep() && is_covered_for_volume) => {
            Grace::UntilNamed
        }
        None | Some("0s") => Grace::None,
        Some(_) if volume.terminating => Grace::None,
        Some(_) => Grace::TrashTime,
    }
}

impl Ledger {
    pub(super) fn note_claim(&mut self, change: &Change, state: &State, disks: &Disks) {
        let claim = &change.object;
        let Some(place) = state.named_by(claim).and_then(|volume| place_of(volume)) else { return };
        let stake = self.stake(place);
        if claim.phase() == "Bound" && change.old.as_ref().is_some_and(|old| old.phase() != "Bound") {
            let is_forfeit = stake.is_forfeit;
            let is_a_stranger = stake.has_data && !stake.heirs.contains(&claim.id());
            stake.heirs.insert(claim.id());
            (stake.has_data, stake.claim, stake.released_at) = (true, claim.uid.clone(), None);
            stake.grace = Grace::None;
            if is_a_stranger {
                self.condemn(format!(
                    "Never the wrong one: {claim} has got another claim's data, at {place}"
                ));
            } else if !disks.places.contains_key(place) && !is_forfeit {
                self.condemn(format!("Never in use: {claim} is bound to {place}, which has been erased"));
            }
            return;
        }
        if stake.claim == claim.uid || state.volume_of(&claim.uid).is_some() {
            let marks = [KEEP_ANNOTATION, PROTECT_ANNOTATION, HELD_SINCE_ANNOTATION, LEAVING_ANNOTATION];
            stake.may_stay |= claim.terminating && marks.iter().any(|key| claim.annotation(key).is_some());
        }
        if stake.claim != claim.uid {
            // A restored claim that is deleted before it is bound speaks for the data too.
            if change.begins_deletion() && state.volume_of(&claim.uid).is_some() {
                stake.grace = stake.grace.min(promised(state, claim));
            }
            return;
        }
        if change.begins_deletion() && claim.phase() == "Bound" {
            stake.grace = match change.actor {
                Actor::Command(Intent::Put) => Grace::TrashTime,
                Actor::Command(_) => Grace::UntilPurged,
                _ => promised(state, claim),
            };
        }
        // The way past the trash that admission offers holds for a claim that a command has sent away, too.
        let skips = claim.annotation(DELETE_AFTER_ANNOTATION) == Some("0s");
        if change.actor == Actor::Person && skips && (change.removed || !claim.has_finalizer(TRASH_FINALIZER))
        {
            stake.grace = stake.grace.min(promised(state, claim));
        }
        if change.actor == Actor::Command(Intent::Put) {
            stake.grace = stake.grace.min(Grace::TrashTime);
        }

        if change.removed {
            stake.released_at = Some(change.at);
            stake.grace = if stake.retained { Grace::None } else { stake.grace };
        }
    }

    /// Whoever takes a mark off a deleted claim may be in time.
    pub(super) fn weaken_graces(&mut self, state: &State) {
        for claim in state.all(CLAIM).filter(|it| it.terminating) {
            let least = match claim.annotation(LEAVING_ANNOTATION) {
                None => Grace::None,
                Some(why) if why.contains(":put:") => Grace::TrashTime,
                Some(_) => continue,
            };
            for stake in self.stakes.values_mut().filter(|stake| stake.claim == claim.uid) {
                stake.grace = stake.grace.min(promised(state, claim).max(least));
            }
        }
    }

    pub(super) fn note_volume(&mut self, change: &Change, state: &State, disks: &Disks) {
        let volume = &change.object;
        let Some(stake) = place_of(volume).map(|place| self.stake(place)) else { return };
        let Some(old) = &change.old else {
            let local = state.by_uid(volume.label(OWNER_UID_LABEL).unwrap_or_default());
            stake.is_forfeit = volume.spec()["local"].is_object()
                && local.is_none_or(|it| it.annotation(RELEASE_ANNOTATION).is_some());
            // A provisioner makes a volume again that was deleted before it was bound.
            return stake.retained =
                volume.is_retained() || (stake.retained && volume.spec()["csi"].is_null());
        };
        let lost = |key: &str| old.annotation(key).is_some() && volume.annotation(key).is_none();
        if volume.phase() == "Bound"
            && volume.spec()["csi"]["volumeHandle"].as_str().is_some_and(|it| disks.places.contains_key(it))
        {
            stake.is_forfeit = false;
        }
        let is_given_up = old.is_retained() && !volume.is_retained();
        stake.may_stay |= volume.annotation(KEEP_ANNOTATION).is_some() || volume.phase() == "Available";
        match change.actor {
            Actor::Person => {
                stake.disowned |= change.begins_deletion();
                stake.is_forfeit |=
                    is_given_up && volume.phase() != "Bound" && volume.spec()["csi"].is_object();
                if is_given_up || lost(TRASH_ANNOTATION) || lost(KEEP_ANNOTATION) {
                    stake.grace = Grace::None;
                }
                if old.is_retained() != volume.is_retained() || lost(TRASH_ANNOTATION) {
                    // Once the volume is going, `Retain` may come too late.
                    stake.retained = volume.is_retained() && !volume.terminating;
                    stake.may_stay = true;
                }
            }
            Actor::Command(Intent::Put) => {
                (stake.retained, stake.may_stay) = (false, true);
                stake.grace = stake.grace.min(Grace::TrashTime);
            }
            Actor::Command(Intent::Purge) if stake.retained || stake.grace == Grace::UntilNamed => {
                self.condemn(format!("Never the wrong one: {volume} was purged, although nobody named it"))
            }
            Actor::Command(Intent::Purge | Intent::PurgeByName) => {
                (stake.retained, stake.grace) = (false, Grace::None)
            }
            _ => stake.may_stay |= old.claim_uid() != volume.claim_uid(),
        }
    }
}
