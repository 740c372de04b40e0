//! Answers those who may edit a namespace, and have no right on volumes.
//!
//! A request proves only that its author may create one in its namespace. The volume's mark decides the rest.

use std::cmp::Reverse;
use std::sync::LazyLock;

use jiff::SignedDuration;
use unmoor_api::{RestoreOrder, RestoreStep, TrashAnswer, TrashEntry, TrashRequestSpec};
use unmoor_core::{
    Action, Facts, Kind, KindSpec, Look, Object, OwnFacts, Plan, Planner, Seen, StatusWrite, SubjectId, View,
    each, is_installed, kinds, read_status, trash_mark,
};

use super::{Progress, Restore, Trashed, listing, parting, reservation, successor};

/// A command deletes its own. This is for one that was killed.
const LASTS: SignedDuration = SignedDuration::from_mins(2);
/// An object must stay small enough to store.
const LISTED: usize = 1000;

#[derive(Debug)]
pub struct Request {
    spec: TrashRequestSpec,
    pub answer: TrashAnswer,
}

impl OwnFacts for Request {}

pub static REQUEST: LazyLock<Kind> = LazyLock::new(|| Kind::own("TrashRequest"));

pub static REQUEST_SPEC: KindSpec = KindSpec {
    verbs: &["delete"],
    blockers: Some(|_| &[]),
    ..KindSpec::new(&REQUEST, |json| {
        Facts::own(json, |spec| Request { spec, answer: read_status(json).unwrap_or_default() })
    })
};

pub static REQUEST_PLANNER: Planner = Planner {
    name: "request",
    watches: &[],
    affected: each::<Request>,
    plan: |id, view, ()| plan(id, view).unwrap_or_default(),
};

fn plan(id: &SubjectId, view: &View) -> Seen<Plan> {
    let (namespace, name) = id.names();
    let found = view.get(&REQUEST, namespace, name, Look::Live)?;
    let Some((object, request)) = found.as_ref().and_then(|object| Some((object, object.own::<Request>()?)))
    else {
        return Ok(Plan::finished());
    };
    let ends = object.created.and_then(|created| created.checked_add(LASTS).ok());
    if ends.is_some_and(|ends| ends <= view.inputs.now) {
        return Ok(Plan::doing(Action::discard(object)));
    }
    let idle = Plan { wake_at: ends, ..Plan::default() };
    let is_open = request.answer.answered.as_deref() != Some(&object.uid) && is_installed(view);
    let Some(home) = view.get(&kinds::NAMESPACE, "", namespace, Look::Live)?.filter(|_| is_open) else {
        return Ok(idle);
    };
    let answer = |answer: TrashAnswer| {
        StatusWrite::new(
            object,
            &TrashAnswer { answered: Some(object.uid.to_string()), ..answer },
            Vec::new(),
        )
    };
    let Some(order) = &request.spec.restore else {
        return Ok(Plan { status: vec![answer(list(&home, request.spec.only.as_deref(), view)?)], ..idle });
    };
    let failure =
        view.refusals().find(|(target, _)| target.uid != *object.uid).map(|(_, failure)| Box::new(failure));
    let next = match failure.map_or_else(|| next(order, &home, request.spec.dry_run, view), Err) {
        Ok(Progress::Write(_)) if request.spec.dry_run => RestoreStep::Prepare,
        Ok(Progress::Write(write)) => return Ok(Plan { actions: vec![write], ..idle }),
        Ok(Progress::Step(step)) => step,
        Err(trouble) => {
            RestoreStep::Refused { cause: format!("unmoor's operator could not go on: {trouble}") }
        }
    };
    // The person acts on it, so it is confirmed like any write.
    Ok(Plan {
        actions: vec![answer(TrashAnswer { next: Some(next), ..TrashAnswer::default() }).into()],
        ..idle
    })
}

fn list(home: &Object, only: Option<&str>, view: &View) -> Seen<TrashAnswer> {
    let mut volumes = listing::of_team(home, view)?;
    volumes.retain(|entry| only.is_none_or(|name| entry.claim == name || entry.volume == name));
    volumes.sort_by_key(|entry: &TrashEntry| Reverse(entry.deleted_at));
    let omitted = volumes.split_off(volumes.len().min(LISTED)).len().try_into().unwrap_or(u32::MAX);
    Ok(TrashAnswer { volumes, omitted, ..TrashAnswer::default() })
}

pub(super) fn next(order: &RestoreOrder, home: &Object, is_dry_run: bool, view: &View) -> Seen<Progress> {
    let is_abroad = order.namespace != home.name();
    match out_of_reach(order, home, view)? {
        Some(cause) => Ok(Progress::Step(RestoreStep::Refused { cause })),
        None => Restore { order, is_dry_run, is_abroad }.next(view),
    }
}

/// The same words are used for a volume that does not exist and for another namespace's.
fn out_of_reach(order: &RestoreOrder, home: &Object, view: &View) -> Seen<Option<String>> {
    let foreign = format!("namespace {} has no volume {} in the trash", home.name(), order.volume);
    let found = view.get(&kinds::VOLUME, "", &order.volume, Look::Live)?;
    let Some((object, volume)) = found.as_ref().and_then(|object| Some((object, object.volume()?))) else {
        return Ok(Some(foreign));
    };
    let holder = view.claim_of(volume, Look::Live)?;
    let has_arrived = holder.as_ref().is_some_and(|claim| {
        (claim.namespace(), claim.name()) == (&order.namespace, &order.claim)
            && !claim.terminating
            && (claim.namespace() == home.name() || successor::is_restored_from(claim, object))
    });
    let must_wait =
        volume.claim_name().0 == home.name() && parting::may_be_outdated(volume, holder.as_deref());
    if has_arrived || must_wait {
        return Ok(None);
    }
    let is_theirs = holder
        .as_ref()
        .map_or(listing::is_marked_for(object, home), |claim| claim.namespace() == home.name());
    if !is_theirs || (order.replace && order.namespace != home.name()) {
        return Ok(Some(foreign));
    }
    let is_trashs = match trash_mark::in_force(object) {
        Some(mark) => {
            let is_leaving = volume.phase == "Bound" && mark.claim.uid == volume.claim_uid();
            is_leaving
                || holder.is_some()
                || Trashed::of(object).is_some()
                || reservation::open(object).is_some()
        }
        None => volume.deletes,
    };
    let is_kept = !is_trashs || listing::is_kept_by_admin(object);
    Ok(is_kept.then(|| {
        format!("an admin has kept {object}, or it is set to Retain, so only an admin can give it to a claim")
    }))
}
