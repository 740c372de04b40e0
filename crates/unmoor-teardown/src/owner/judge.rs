//! What to do about each recorded object that is still there.

use std::sync::Arc;

use foldhash::HashMap;
use unmoor_api::{Finding, Reason};
use unmoor_core::{
    Action, Erasure, Look, Object, Obstacle, Owner, Seen, Unused, Users, Uses, View, finding, kinds, lineage,
    trash_mark,
};

use super::facts::TEARDOWN;
use super::hazards::Schedule;
use super::judgement::{Judgement, Notes};
use super::record::Record;
use super::sharing::Sharing;
use super::survey::{Member, Survey};
use super::volumes;
use crate::{protection, trash};

/// How often an object may come back before deleting it again is pointless.
const COMEBACKS: usize = 3;

type Judged = Vec<(Arc<Object>, Judgement)>;

/// What one check has settled, and the members that are left to the next.
type Sorted<'a> = (Judged, Vec<&'a Member>);

/// What the checks go by.
struct Judge<'a> {
    record: &'a Record<'a>,
    step: usize,
    survey: &'a Survey<'a>,
    schedule: &'a Schedule<'a>,
    notes: &'a mut Notes,
    /// By their claims' UIDs. They are read when protection is checked.
    volumes: HashMap<String, Arc<Object>>,
}

pub fn all(record: &Record, step: usize, survey: &Survey, schedule: &Schedule, notes: &mut Notes) -> Judged {
    let mut judge = Judge { record, step, survey, schedule, notes, volumes: HashMap::default() };
    let (mut judged, mut left) = (Vec::with_capacity(survey.present.len()), Vec::from_iter(&survey.present));
    for check in [Judge::is_going, Judge::is_kept, Judge::is_shared, Judge::is_protected, Judge::is_unused] {
        let (settled, rest) = check(&mut judge, left);
        judged.extend(settled);
        left = rest;
    }
    judged
}

fn sort<'a>(
    mut members: Vec<&'a Member>,
    mut check: impl FnMut(&Member) -> Seen<Option<Judgement>>,
) -> Sorted<'a> {
    let mut settled = Vec::new();
    members.retain(|member| {
        let judgement = check(member).unwrap_or_else(|unknown| Some(Judgement::wait(*unknown)));
        judgement.map(|judgement| settled.push((member.object.clone(), judgement))).is_none()
    });
    (settled, members)
}

fn objects<'a>(members: &[&'a Member]) -> impl Iterator<Item = &'a Arc<Object>> {
    members.iter().map(|member| &member.object)
}

impl<'a> Judge<'a> {
    fn is_going(&mut self, members: Vec<&'a Member>) -> Sorted<'a> {
        let holding_up =
            Uses::find(objects(&members).filter(|object| object.terminating), self.record.view, Look::Cached);
        sort(members, |Member { object, .. }| {
            let pods = holding_up.of(object).iter().filter(|user| user.kind == *kinds::POD);
            let users = pods.map(|user| Obstacle::user(user, object));
            Ok(object
                .terminating
                .then(|| Judgement::Wait(users.chain([finding::terminating(object).into()]).collect())))
        })
    }

    fn is_kept(&mut self, members: Vec<&'a Member>) -> Sorted<'a> {
        sort(members, |member| Ok(annotated(&member.object).map(Judgement::Keep)))
    }

    fn is_shared(&mut self, members: Vec<&'a Member>) -> Sorted<'a> {
        let sharing = Sharing::find(self.record, self.step, objects(&members).collect(), self.notes);
        sort(members, |member| match sharing.judge(&member.object) {
            Some(keep @ Judgement::Keep(_)) => Ok(Some(keep)),
            others => Ok(controller(self.record, &member.object, self.schedule, self.notes)?.or(others)),
        })
    }

    fn is_protected(&mut self, members: Vec<&'a Member>) -> Sorted<'a> {
        let claims = objects(&members).filter(|object| object.claim().is_some());
        let claims = Vec::from_iter(claims.map(|claim| (&*claim.uid, claim.bound_volume())));
        match volumes::behind(&claims, self.record.view, Look::Live) {
            Ok(volumes) => self.volumes = volumes,
            Err(unknown) => return sort(members, |_| Err(unknown.clone())),
        }
        sort(members, |Member { object, .. }| {
            let volume = self.volumes.get(&*object.uid);
            match volume.and_then(|volume| kept_for_its_volume(object, volume)) {
                None => guarded(object, volume, self.record.view),
                kept => Ok(kept),
            }
        })
    }

    /// Settles all that are left.
    fn is_unused(&mut self, members: Vec<&'a Member>) -> Sorted<'a> {
        let users = Users::find(objects(&members), self.record.view);
        sort(members, |member| {
            Ok(Some(
                users
                    .check(&member.object)
                    .map_or_else(Judgement::Wait, |unused| self.delete(member, unused)),
            ))
        })
    }

    fn delete(&self, Member { entry, object }: &Member, unused: Unused) -> Judgement {
        if object.bound_volume().is_some_and(|volume| entry.volume.as_deref() != Some(volume)) {
            return Judgement::wait(finding::about(
                Reason::Recording,
                object,
                "its volume is about to be recorded",
            ));
        }
        if entry.late && comebacks(self.survey, object) >= COMEBACKS {
            let message = "is created again each time it is deleted; stop what creates it, then delete it or annotate it unmoor.dev/keep=true";
            return Judgement::wait(finding::about(Reason::Recreated, object, message));
        }
        let volume = self.volumes.get(&*object.uid).unwrap_or(object);
        let cause = format!("teardown of {}", Owner::from(&self.record.spec.owner));
        let erasure = Erasure::by_delete(object, volume, &cause);
        match Action::delete(unused) {
            Some(delete) => Judgement::Delete(delete.erasing(erasure)),
            None => Judgement::wait(finding::terminating(object)),
        }
    }
}

/// Why a claim must stay or wait, whoever uses it: by its own marks, its volume's or its Namespace's.
pub fn objection(claim: &Object, view: &View) -> Seen<Option<Finding>> {
    let volume = view.volume_of(claim, Look::Live)?;
    let kept = annotated(claim).map(Judgement::Keep).or_else(|| kept_for_its_volume(claim, volume.as_ref()?));
    Ok(match kept.map_or_else(|| guarded(claim, volume.as_ref(), view), |kept| Ok(Some(kept)))? {
        Some(Judgement::Keep(finding)) => Some(finding),
        Some(Judgement::Wait(obstacles)) => obstacles.into_iter().next().map(|obstacle| obstacle.finding),
        Some(Judgement::Delete(_)) | None => None,
    })
}

pub fn annotated(object: &Object) -> Option<Finding> {
    object.keep_mark().map(|mark| finding::about(Reason::KeepAnnotation, object, format!("is {mark}")))
}

/// Deleting a claim would take a `Delete` volume with it, whatever the volume's annotations say.
fn kept_for_its_volume(claim: &Object, volume: &Object) -> Option<Judgement> {
    volume.volume().filter(|facts| !facts.retained)?;
    let message = format!("its volume {} is {}", volume.name(), volume.keep_mark()?);
    Some(Judgement::Keep(finding::about(Reason::KeepAnnotation, claim, message)))
}

/// Waits for a protection to be lifted, and for the trash to cover a claim. The volume is asked
/// itself, since its verdict may not have reached the claim yet.
fn guarded(object: &Object, volume: Option<&Arc<Object>>, view: &View) -> Seen<Option<Judgement>> {
    if trash_mark::covers(object) {
        let message = "is covered by the trash; see: unmoor trash";
        return Ok(Some(Judgement::Keep(finding::about(Reason::InTrash, object, message))));
    }
    let protected = volume.filter(|volume| volume.marks().protect.is_some() && object.heeds_marks());
    let own = protection::refusal(object, view, Look::Cached)?.map(|refusal| (object, refusal));
    if let Some((guard, refusal)) = protected.and_then(|volume| Some((&**volume, volume.refusal()?))).or(own)
    {
        let message = format!("may not be deleted: {refusal}; the teardown goes on once that is lifted");
        return Ok(Some(Judgement::wait(finding::about(Reason::Protected, guard, message))));
    }
    let message = "is about to be covered by the trash";
    Ok(trash::is_due_for_cover(object, view)?
        .then(|| Judgement::wait(finding::about(Reason::Recording, object, message))))
}

/// Keeps an object whose controller is alive, and is not going with this owner.
fn controller(
    record: &Record,
    object: &Arc<Object>,
    schedule: &Schedule,
    notes: &mut Notes,
) -> Seen<Option<Judgement>> {
    let mut controlled = object.clone();
    for _ in 0..lineage::MAX_ANCESTORS {
        let Some(parent) = controlled.parents.iter().find(|parent| parent.controller) else { break };
        if parent.uid == record.spec.owner.uid {
            return Ok(None);
        }
        match lineage::resolve(parent, &controlled, record.view, Look::Live)? {
            Some(found) if !found.terminating => controlled = found,
            _ => return Ok(None),
        }
    }
    // The topmost controller is excused only if this teardown is going to delete it too.
    if controlled.uid != object.uid
        && controlled.keep.is_none()
        && let Some(step) = schedule.step_of(&controlled)
    {
        match Sharing::find(record, step, vec![&controlled], notes).judge(&controlled) {
            Some(Judgement::Keep(_)) => {}
            // Teardowns that share it get to it only after this stage.
            Some(Judgement::Wait(waits)) if waits.iter().any(|wait| wait.finding.kind != TEARDOWN.name()) => {
                return Ok(Some(Judgement::Wait(waits)));
            }
            _ => return Ok(None),
        }
    }
    let message = || format!("is controlled by {controlled}");
    Ok((controlled.uid != object.uid)
        .then(|| Judgement::Keep(finding::about(Reason::Controlled, object, message()))))
}

/// How many latecomers of this name, or of its `generateName`, have gone already.
fn comebacks(survey: &Survey, object: &Object) -> usize {
    let same = |name: &str| {
        name == object.name() || object.generate_name.as_deref().is_some_and(|stem| name.starts_with(stem))
    };
    survey.gone.iter().filter(|entry| entry.late && same(&entry.name)).take(COMEBACKS).count()
}
