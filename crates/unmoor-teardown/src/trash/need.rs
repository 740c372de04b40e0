//! Which claims the trash covers, and for how long it would keep their data.
//!
//! Admission makes the same test on a claim and its class. Whatever it takes to need the cover must get it here,
//! or could never be deleted. So the reclaim policy, which admission cannot see, plays no part.

use std::sync::Arc;

use unmoor_api::names::{
    COVER_ANNOTATION, COVER_KEPT, HELD_SINCE_ANNOTATION, LET_GO_ANNOTATION, TRASH_FINALIZER,
};
use unmoor_api::{Leaving, parse_duration};
use unmoor_core::{Action, Look, Object, Seen, View, kinds, trash_mark};

use super::{class, rebound};

pub struct Need<'a> {
    claim: &'a Object,
    /// The class's duration, readable or not.
    class_time: Option<String>,
    volume_keep: Option<&'static str>,
    /// The claim or its volume has `unmoor.dev/keep`.
    pub is_kept: bool,
    /// Its volume gets `Delete` back once the claim is covered.
    volume_waits: bool,
}

impl<'a> Need<'a> {
    pub fn of(claim: &'a Object, view: &View, look: Look) -> Seen<Need<'a>> {
        let class = class::named(claim.claim().map_or("", |claim| &claim.class), view, look)?;
        let volume: Option<Arc<Object>> = view.volume_of(claim, look)?;
        Ok(Need::new(claim, class.as_deref(), volume.as_deref()))
    }

    pub(super) fn new(claim: &'a Object, class: Option<&Object>, volume: Option<&Object>) -> Need<'a> {
        let volume =
            volume.filter(|found| found.volume().is_some_and(|facts| *facts.claim_uid() == *claim.uid));
        // A chart may remove its class along with its claims, so only a class that is there can end the cover,
        // and only of a claim that is not yet deleted.
        let class_time = match class.and_then(class::trash_time) {
            None if class.is_none() || claim.terminating => remembered_time(claim, volume),
            given => given,
        };
        Need {
            claim,
            class_time: class_time.map(|text| text.chars().take(class::SHOWN).collect()),
            volume_keep: volume.and_then(|volume| volume.keep),
            is_kept: claim.keeps_all() || volume.is_some_and(Object::keeps_all),
            volume_waits: volume.is_some_and(|volume| rebound::awaits_policy(volume, claim)),
        }
    }

    /// Whether the claim asks to skip the trash, and nothing overrules that.
    pub fn is_waived(&self) -> bool {
        !self.is_kept
            && self.claim.cover().leaving.is_none()
            && self.claim.cover().delete_after.as_deref().is_some_and(class::is_zero)
    }

    /// Whether a `Delete` volume goes to the trash when this claim does.
    pub fn wants_trash(&self) -> bool {
        let cover = self.claim.cover();
        let has_time = cover.delete_after.is_some() || cover.leaving.is_some() || self.class_time.is_some();
        self.may_be_covered() && !self.is_waived() && (self.is_kept || has_time)
    }

    /// Whether its volume has an earlier mark that must be made this claim's.
    pub(super) fn volume_waits(&self) -> bool {
        self.volume_waits && !self.is_waived()
    }

    /// Whether the cover would keep this volume from being erased with the claim.
    pub fn saves(&self, volume: &Object) -> bool {
        let can_wait = !volume.terminating && volume.volume().is_some_and(|facts| facts.deletes);
        self.wants_trash() && (self.is_kept || can_wait)
    }

    fn may_be_covered(&self) -> bool {
        self.claim.claim().is_some_and(|claim| !claim.is_temporary)
    }

    /// The longest of the claim's, the class's and a command's durations, of those that can be read.
    pub fn delete_after(&self) -> Option<&str> {
        let cover = self.claim.cover();
        let put = if let Some(Leaving::PutFor(time)) = &cover.leaving { Some(time) } else { None };
        let given = [cover.delete_after.as_ref(), self.class_time.as_ref(), put];
        let readable =
            given.into_iter().flatten().filter_map(|text| Some((parse_duration(text)?, text.as_str())));
        readable.max().map(|(_, text)| text)
    }

    /// Why the volume would never expire.
    pub fn no_expiry(&self) -> Option<String> {
        let claim = self.claim;
        let unreadable = claim.cover().delete_after.as_deref().and_then(class::complaint);
        let of_command = match &claim.cover().leaving {
            Some(Leaving::Displaced) => {
                Some("a restore displaced it, and it may hold newer writes".to_owned())
            }
            Some(Leaving::MovedTo(target)) => Some(format!("its move to {target} was not finished")),
            _ => None,
        };
        of_command
            .or_else(|| claim.keep.map(|key| format!("its claim was marked {key}")))
            .or_else(|| claim.marks().protect.as_ref().map(|_| "its claim was protected".to_owned()))
            .or_else(|| unreadable.map(|complaint| format!("on its claim, {complaint}")))
    }

    /// How long the trash would keep the volume. `None` is for good.
    pub fn span(&self) -> Option<&str> {
        self.delete_after().filter(|_| self.no_expiry().is_none() && self.volume_keep.is_none())
    }

    /// The write that a claim's cover lacks.
    pub(super) fn upkeep(&self) -> Option<Action> {
        let (claim, cover) = (self.claim, self.claim.cover());
        let wanted = self.wants_trash() || self.volume_waits;
        // Admission cannot see that the volume is kept, and must not let `0s` overrule that.
        let is_volume_kept = self.is_kept && !claim.keeps_all();
        let class_time =
            is_volume_kept.then_some(COVER_KEPT).or(self.class_time.as_deref()).filter(|_| wanted);
        // Velero's own claims have copies of another's annotations, which are best left alone.
        let is_stale = self.may_be_covered()
            && (cover.class_time.as_deref() != class_time || cover.held_since.is_some());
        (claim.has_finalizer(TRASH_FINALIZER) != wanted || is_stale).then(|| {
            Action::annotate(claim, COVER_ANNOTATION, class_time)
                .and_annotate(HELD_SINCE_ANNOTATION, None)
                .and_annotate(LET_GO_ANNOTATION, None)
                .and_finalizer(claim, TRASH_FINALIZER, wanted)
        })
    }
}

/// The class's duration as it was last seen. A claim that has just been restored has it only in its volume's mark.
fn remembered_time<'a>(claim: &'a Object, volume: Option<&'a Object>) -> Option<&'a str> {
    if let Some(time) = claim.cover().class_time.as_deref().filter(|text| *text != COVER_KEPT) {
        return Some(time);
    }
    if claim.claim()?.class.is_empty() {
        return None;
    }
    trash_mark::in_force(volume?)?.delete_after.as_deref()
}

/// Whether `object` is a claim that should be covered, and is not yet.
pub fn is_due_for_cover(object: &Object, view: &View) -> Seen<bool> {
    let is_open =
        object.kind == *kinds::CLAIM && !object.terminating && !object.has_finalizer(TRASH_FINALIZER);
    let Some(claim) = object.claim().filter(|claim| is_open && claim.volume.is_some()) else {
        return Ok(false);
    };
    // The volume is left out, so that a teardown of many claims asks only for their few classes.
    Ok(Need::new(object, class::named(&claim.class, view, Look::Live)?.as_deref(), None).wants_trash())
}

/// Why the cover's admission policies would refuse to delete a claim or a volume.
pub fn refusal(object: &Object, view: &View) -> Seen<Option<&'static str>> {
    if let Some(volume) = object.volume().filter(|volume| volume.deletes && volume.phase == "Bound") {
        let cause =
            "its class has a trash, which cannot hold a volume that is deleted. Delete its claim instead";
        return Ok(class::time_of(volume, view)?.map(|_| cause));
    }
    let is_judged = object.claim().is_some_and(|claim| claim.is_bound) && !object.cover().is_let_go;
    Ok((is_judged && is_due_for_cover(object, view)?)
        .then_some("the trash has yet to cover it, which takes unmoor's operator"))
}
