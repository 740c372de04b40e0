//! What to do about each recorded object that is still there.

use std::sync::Arc;

use jiff::Timestamp;
use unmoor_api::names::TRASH_FINALIZER;
use unmoor_api::{Finding, Reason};

use super::gate::Obstacle;
use super::hazards::Order;
use super::record::Record;
use super::sharing::Sharing;
use super::survey::{Member, Survey};
use super::volumes;
use crate::finding;
use crate::index::{Look, Object, VolumeFacts, kinds};
use crate::snapshot::{Seen, View};
use crate::users::Users;
use crate::{lineage, protection, trash};

/// How often an object may come back before deleting it again is pointless.
const COMEBACKS: usize = 3;

pub enum Judgement {
    /// With the bytes that its volume's provisioner will then erase.
    Delete(u64),
    Keep(Finding),
    Wait(Vec<Obstacle>),
}

impl Judgement {
    pub fn wait(finding: Finding) -> Judgement {
        Judgement::Wait(vec![finding.into()])
    }
}

/// What judging turns up besides the judgements.
#[derive(Default)]
pub struct Notes {
    /// By UID.
    pub kept: Vec<(String, Finding)>,
    /// Another teardown holds one of the objects.
    pub shares: bool,
    pub wake_at: Option<Timestamp>,
}

impl Notes {
    pub fn wake_by(&mut self, deadline: Timestamp) {
        self.wake_at = Some(self.wake_at.map_or(deadline, |earlier| earlier.min(deadline)));
    }
}

pub fn all(
    record: &Record,
    step: usize,
    survey: &Survey,
    order: &Order,
    notes: &mut Notes,
) -> Vec<(Arc<Object>, Judgement)> {
    let view = record.view;
    let (going, rest): (Vec<&Member>, Vec<&Member>) =
        survey.present.iter().partition(|member| member.object.terminating);
    let mut judged = Vec::with_capacity(survey.present.len());
    // Runs one check on the members that no earlier check has settled.
    let mut settle =
        |members: Vec<_>, check: &mut dyn FnMut(&Member) -> Seen<Option<Judgement>>| -> Vec<&Member> {
            let unsettled = members.into_iter().filter(|member: &&Member| {
                let judgement = check(member).unwrap_or_else(|unknown| Some(Judgement::wait(*unknown)));
                judgement.map(|judgement| judged.push((member.object.clone(), judgement))).is_none()
            });
            unsettled.collect()
        };

    let holding_up = Users::find(going.iter().map(|member| &member.object), view, Look::Cached);
    settle(going, &mut |Member { object, .. }| {
        let pods = holding_up.of(object).iter().filter(|user| user.kind == *kinds::POD);
        let users = pods.map(|user| Obstacle::user(user, object));
        Ok(Some(Judgement::Wait(users.chain([finding::terminating(object).into()]).collect())))
    });

    let rest = settle(rest, &mut |member| Ok(annotated(&member.object).map(Judgement::Keep)));

    let sharing = Sharing::find(record, step, rest.iter().map(|member| &member.object).collect(), notes);
    let rest = settle(rest, &mut |member| match sharing.judge(&member.object) {
        Some(keep @ Judgement::Keep(_)) => Ok(Some(keep)),
        others => Ok(controller(record, &member.object, order, notes)?.or(others)),
    });

    let claims = rest.iter().map(|member| &member.object).filter(|object| object.claim().is_some());
    let volumes = volumes::behind(
        &claims.map(|claim| (&*claim.uid, claim.bound_volume())).collect::<Vec<_>>(),
        view,
        Look::Live,
    );
    let rest = settle(rest, &mut |member| {
        let volume = volumes.as_ref().map_err(Clone::clone)?.get(&*member.object.uid);
        match volume.and_then(|volume| kept_for_its_volume(&member.object, volume)) {
            None => guarded(&member.object, volume, view),
            kept => Ok(kept),
        }
    });

    let users = Users::find(rest.iter().map(|member| &member.object), view, Look::Live);
    let rest = settle(rest, &mut |member| in_use(record, &member.object, &users));

    settle(rest, &mut |Member { entry, object }| {
        Ok(Some(if object.bound_volume().is_some_and(|volume| entry.volume.as_deref() != Some(volume)) {
            Judgement::wait(finding::about(Reason::Recording, object, "its volume is about to be recorded"))
        } else if entry.late && comebacks(survey, object) >= COMEBACKS {
            let message = "is created again each time it is deleted; stop what creates it, then delete it or annotate it unmoor.dev/keep=true";
            Judgement::wait(finding::about(Reason::Recreated, object, message))
        } else {
            let volume = volumes.as_ref().ok().and_then(|volumes| volumes.get(&*object.uid)?.volume());
            let is_erased =
                |volume: &&VolumeFacts| !volume.retained && !object.has_finalizer(TRASH_FINALIZER);
            Judgement::Delete(volume.filter(is_erased).map_or(0, |volume| volume.bytes))
        }))
    });
    judged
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
    if trash::covers(object) {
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
    order: &Order,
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
        && let Some(step) = order.step_of(&controlled)
    {
        match Sharing::find(record, step, vec![&controlled], notes).judge(&controlled) {
            Some(Judgement::Keep(_)) => {}
            // Teardowns that share it get to it only after this stage.
            Some(Judgement::Wait(waits))
                if waits.iter().any(|wait| wait.finding.kind != kinds::TEARDOWN.name()) =>
            {
                return Ok(Some(Judgement::Wait(waits)));
            }
            _ => return Ok(None),
        }
    }
    let message = || format!("is controlled by {controlled}");
    Ok((controlled.uid != object.uid)
        .then(|| Judgement::Keep(finding::about(Reason::Controlled, object, message()))))
}

fn in_use(record: &Record, object: &Arc<Object>, users: &Users) -> Seen<Option<Judgement>> {
    let mut waits: Vec<Obstacle> = users.of(object).iter().map(|user| Obstacle::user(user, object)).collect();
    waits.extend(users.unknown.iter().cloned().map(Obstacle::from));
    if let Some(volume) = object.volume().filter(|volume| !volume.claim_uid.is_empty()) {
        let (namespace, name) = volume.claim.split_once('/').unwrap_or_default();
        let claim = record.view.get(&kinds::CLAIM, namespace, name, Look::Live)?;
        waits.extend(claim.filter(|claim| *claim.uid == volume.claim_uid).map(|claim| Obstacle {
            finding: finding::about(
                Reason::InUse,
                &claim,
                format!("is bound to volume {}, until it is deleted", object.name()),
            ),
            object: Some(claim),
        }));
    }
    Ok((!waits.is_empty()).then_some(Judgement::Wait(waits)))
}

/// How many latecomers of this name, or of its `generateName`, have gone already.
fn comebacks(survey: &Survey, object: &Object) -> usize {
    let same = |name: &str| {
        name == object.name() || object.generate_name.as_deref().is_some_and(|stem| name.starts_with(stem))
    };
    survey.gone.iter().filter(|entry| entry.late && same(&entry.name)).take(COMEBACKS).count()
}
