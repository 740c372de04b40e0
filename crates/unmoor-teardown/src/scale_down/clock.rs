//! Runs the clock of one claim, and deletes the claim when that is due.

use jiff::{RoundMode, SignedDuration, Timestamp, TimestampRound, Unit};
use unmoor_api::names::{SCALED_DOWN_ANNOTATION, TRASH_FINALIZER};
use unmoor_api::{Reason, ScaledDown, precise_duration};
use unmoor_core::{Action, Erasure, Look, News, Object, Plan, Unused, Users, View};

use super::orders::Order;
use crate::owner::objection;

const ACTION: &str = "ScaleDown";

pub fn advance(order: &Order, users: &Users, view: &View, plan: &mut Plan) {
    let Order { claim, set, .. } = order;
    let blank = ScaledDown {
        claim_uid: claim.uid.to_string(),
        set_uid: set.uid.to_string(),
        generation: set.generation,
        ..ScaledDown::default()
    };
    let (after, unused) = match check(order, users, view) {
        Ok(Some(free)) => free,
        Ok(None) => return,
        Err(why) => return plan.actions.extend(note(order, ScaledDown { stays: Some(why), ..blank }, view)),
    };
    let since = unused_since(order, &blank, view.inputs.now);
    let goes_at = since.checked_add(after).ok();
    match note(order, ScaledDown { unused_since: Some(since), goes_at, ..blank }, view) {
        Some(write) => plan.actions.push(write),
        None if goes_at.is_some_and(|due| due <= view.inputs.now) => {
            plan.actions.extend(delete(order, unused, after, view))
        }
        None => goes_at.into_iter().for_each(|due| plan.wake_by(due)),
    }
}

/// The error is why the claim stays. `None` while the trash is about to cover it.
fn check<'a>(
    order: &'a Order,
    users: &Users,
    view: &View,
) -> Result<Option<(SignedDuration, Unused<'a>)>, String> {
    let after = order.after.clone()?;
    let unused =
        users.check_scaled_down(&order.claim, &order.set).map_err(|found| found[0].finding.to_string())?;
    match objection(&order.claim, view).unwrap_or_else(|unknown| Some(*unknown)) {
        Some(finding) if finding.is(Reason::Recording) => Ok(None),
        Some(finding) => Err(finding.to_string()),
        None => Ok(Some((after, unused))),
    }
}

/// A set that is one generation further has had no size in between. After more, the clock starts afresh.
fn unused_since(Order { claim, .. }: &Order, seen: &ScaledDown, now: Timestamp) -> Timestamp {
    let stored = claim.marks().scaled_down.as_ref().filter(|stored| {
        (&stored.claim_uid, &stored.set_uid) == (&seen.claim_uid, &seen.set_uid)
            && [seen.generation, seen.generation - 1].contains(&stored.generation)
    });
    let next_second = TimestampRound::new().smallest(Unit::Second).mode(RoundMode::Ceil);
    let since =
        stored.and_then(|stored| stored.unused_since).unwrap_or(now.round(next_second).unwrap_or(now));
    // Kubernetes may have seen a pod come and go while the operator was down.
    claim.claim().and_then(|facts| facts.unused_since).map_or(since, |noted| noted.max(since))
}

fn note(Order { claim, set, owner, .. }: &Order, new: ScaledDown, view: &View) -> Option<Action> {
    let old = claim.marks().scaled_down.as_deref();
    if old == Some(&new) {
        return None;
    }
    let text = serde_json::to_string(&new).unwrap_or_default();
    let write = refusable(Action::annotate(claim, SCALED_DOWN_ANNOTATION, text.as_str()), claim, view);
    if old.is_some_and(|old| (&old.stays, old.goes_at) == (&new.stays, new.goes_at)) {
        return Some(write);
    }
    let news = match (&new.stays, new.goes_at) {
        (Some(why), _) => News::normal(
            "ScaledDownKept",
            format!("{set} has shrunk past {claim}, which stays for now: {why}"),
        ),
        (None, due) => News::normal(
            "ScaledDown",
            format!(
                "{set} has shrunk past {claim}, which is deleted at {:.0}. To keep it, scale up again, or annotate it unmoor.dev/keep=true",
                due.unwrap_or(Timestamp::MAX)
            ),
        ),
    };
    let write = write.announcing(news.event(claim, ACTION, view));
    Some(if new.stays.is_some() { write } else { write.announcing(news.event(owner, ACTION, view)) })
}

fn delete(
    Order { claim, set, owner, .. }: &Order,
    unused: Unused,
    after: SignedDuration,
    view: &View,
) -> Option<Action> {
    let volume = view.volume_of(claim, Look::Live).ok()?;
    let is_retained = volume.as_ref().and_then(|volume| volume.volume()).is_some_and(|facts| facts.retained);
    let erasure =
        volume.as_ref().and_then(|volume| Erasure::by_delete(claim, volume, &format!("scale-down of {set}")));
    let data = match &volume {
        None => String::new(),
        Some(volume) if is_retained => format!("; {volume} stays, since it is set to Retain"),
        Some(volume) if claim.has_finalizer(TRASH_FINALIZER) => format!("; {volume} goes to the trash"),
        Some(volume) => format!("; {volume} is erased"),
    };
    let note = format!(
        "deleted {claim}, which had no user for {} after {set} shrank{data}",
        precise_duration(after)
    );
    let news = News::normal("ScaledDownDeleted", note);
    let delete = Action::delete(unused)?.erasing(erasure);
    Some(
        refusable(delete, claim, view)
            .announcing(news.event(claim, ACTION, view))
            .announcing(news.event(owner, ACTION, view)),
    )
}

fn refusable(action: Action, claim: &Object, view: &View) -> Action {
    let news = News::trouble(
        Reason::Refused.as_str(),
        format!("the clean-up after a scale-down cannot go on: {claim} "),
    );
    action.on_failure(news.event(claim, ACTION, view))
}
