//! The trash as people see it.

use std::collections::HashSet;
use std::sync::Arc;

use jiff::Timestamp;
use unmoor_api::names::{FILE_SYSTEM_LABEL, TRASH_FINALIZER};
use unmoor_api::{TrashEntry, TrashState as State};
use unmoor_core::{Link, Look, Object, Objects, Query, Scope, Seen, View, VolumeFacts, kinds, trash_mark};

use super::{Need, Trashed, class, overlap};

/// Every volume whose claim is gone while its data may be there. `any_class` adds the retained volumes of
/// classes that have no trash.
pub fn list(any_class: bool, view: &View) -> Seen<Vec<TrashEntry>> {
    entries(&everything(view)?, |object, volume| unclaimed(object, volume, any_class, view))
}

/// What a restore in one namespace can choose from.
pub fn restorable(namespace: &str, any_class: bool, view: &View) -> Seen<Vec<TrashEntry>> {
    let (home, volumes) = (view.get(&kinds::NAMESPACE, "", namespace, Look::Live), everything(view));
    let (held, mut volumes, home) = (held(namespace, true, view), volumes?.to_vec(), home?);
    volumes.retain(|object| object.volume().is_some_and(|volume| volume.claim_name().0 == namespace));
    let standing = standing_in(namespace, any_class, view)?;
    let mut found = entries(&volumes, standing)?;
    let went_first = |object: &&Arc<Object>| {
        let uid = trash_mark::own_mark(object)
            .filter(|mark| !mark.with_namespace)
            .and_then(|mark| mark.namespace_uid.as_deref());
        uid.is_some_and(|uid| home.as_ref().is_none_or(|home| *home.uid != *uid))
    };
    let early = Vec::from_iter(volumes.iter().filter(went_first).map(|object| object.name()));
    for entry in found.iter_mut().filter(|entry| early.binary_search(&&*entry.volume).is_ok()) {
        entry.left_out.get_or_insert("it was deleted before its namespace".to_owned());
    }
    Ok([found, held?].concat())
}

/// What the users of a namespace are shown: the volumes whose marks name it, by its UID.
pub(super) fn of_team(home: &Object, view: &View) -> Seen<Vec<TrashEntry>> {
    let marked = Query::new(&kinds::VOLUME, Scope::linked([Link::TrashOf(home.name())]), Look::Live);
    let (marked, standing) = (view.list(&marked), standing_in(home.name(), true, view)?);
    let mut found = entries(&marked?, |object, volume| {
        let standing = standing(object, volume)?.filter(|_| is_marked_for(object, home));
        // A note may name another namespace's objects.
        Ok(standing.map(|(state, expires, note)| match (state, expires) {
            _ if state == State::Retained || is_kept_by_admin(object) => {
                (state, None, "never expires, and only an admin can restore it".to_owned())
            }
            (_, Some(_)) => (state, expires, String::new()),
            _ => (state, None, overlap::unnamed(&note).to_owned()),
        }))
    })?;
    let own = format!("{}/", home.name());
    found.iter_mut().for_each(|entry| entry.secrets.retain(|secret| secret.starts_with(&own)));
    Ok([found, held(home.name(), true, view)?].concat())
}

pub(super) fn is_marked_for(object: &Object, home: &Object) -> bool {
    trash_mark::own_mark(object).is_some_and(|mark| mark.namespace_uid.as_deref() == Some(&home.uid))
        && object.volume().is_some_and(|volume| volume.claim_name().0 == home.name())
}

/// By a mark on the volume itself, which the namespace's users cannot have made.
pub(super) fn is_kept_by_admin(object: &Object) -> bool {
    let is_claims = object.volume().is_some_and(|volume| volume.is_kept_for_claim);
    (object.keep.is_some() && !is_claims) || object.marks().protect.is_some()
}

/// A volume says Bound for a while after its claim has gone. A restore that overlooked it would take an older one.
fn standing_in(
    namespace: &str,
    any_class: bool,
    view: &View,
) -> Seen<impl Fn(&Object, &VolumeFacts) -> Seen<Option<Standing>>> {
    let claims = claims_in(namespace, view)?;
    let uids = HashSet::<Box<str>>::from_iter(claims.iter().map(|claim| claim.uid.clone()));
    Ok(move |object: &Object, volume: &VolumeFacts| {
        let is_left = volume.phase == "Bound" && volume.retained && !uids.contains(volume.claim_uid());
        let state = if trash_mark::covers(object) { State::InTrash } else { State::Retained };
        let unreleased = (is_left && (any_class || volume.trash.is_some()))
            .then(|| (state, None, "its claim has gone, and Kubernetes has yet to release it".to_owned()));
        Ok(unclaimed(object, volume, any_class, view)?.or(unreleased))
    })
}

fn unclaimed(object: &Object, volume: &VolumeFacts, any_class: bool, view: &View) -> Seen<Option<Standing>> {
    let is_released = volume.phase == "Released";
    let never = |cause: &str| format!("never expires: {cause}");
    let is_listed = || -> Seen<bool> {
        Ok(is_released && (any_class || volume.trash.is_some() || class::time_of(volume, view)?.is_some()))
    };
    Ok(Some(match Trashed::of(object) {
        _ if object.terminating && volume.retained && is_listed()? => (
            State::Retained,
            None,
            "it is being deleted, and its data will stay with no object that names it".to_owned(),
        ),
        Some(trashed) => match (trashed.reprieve(view)?, trashed.expires()) {
            (Some(reprieve), _) => (State::InTrash, None, never(&reprieve)),
            (None, None) => (State::InTrash, None, "its clock starts when the operator sees it".to_owned()),
            (None, expires) => (State::InTrash, expires, volume.waiting_for.clone().unwrap_or_default()),
        },
        None if trash_mark::reservation(object).is_some()
            && (!is_released || volume.claim_uid().is_empty()) =>
        {
            (
                State::Restoring,
                None,
                "a restore has reserved it; if that was cut short, run it again".to_owned(),
            )
        }
        None if volume.phase == "Bound" => return Ok(None),
        None if volume.purged => {
            (State::Purged, None, format!("its provisioner has yet to erase it. {}", volume.message))
        }
        None if !volume.retained => return Ok(None),
        None if volume.trash.is_some() && trash_mark::own_mark(object).is_none() => {
            (State::Retained, None, never("it is a copy from a backup"))
        }
        None if volume.trash.is_some() && !is_released => {
            (State::Retained, None, never("it is reserved for this claim, which has yet to come"))
        }
        None if is_listed()? => {
            let cause = trash_mark::own_mark(object).and_then(|mark| mark.no_expiry.as_ref());
            let also = cause.map(|cause| format!(", and {cause}")).unwrap_or_default();
            (State::Retained, None, never(&format!("its reclaim policy is Retain{also}")))
        }
        None => return Ok(None),
    }))
}

/// The volumes of claims that are deleted and have yet to go, in one namespace or in all. `uncovered` adds those that
/// would not go to the trash.
pub fn held(namespace: &str, uncovered: bool, view: &View) -> Seen<Vec<TrashEntry>> {
    let claims = claims_in(namespace, view)?;
    let is_held = |claim: &&Arc<Object>| {
        let holds_data =
            claim.claim().is_some_and(|it| !it.is_temporary) && claim.label(FILE_SYSTEM_LABEL).is_none();
        claim.terminating && holds_data && (uncovered || claim.has_finalizer(TRASH_FINALIZER))
    };
    let row = |claim: &Arc<Object>| -> Seen<Option<TrashEntry>> {
        let Some(object) = view.volume_of(claim, Look::Live)? else { return Ok(None) };
        let Some(volume) = object.volume().filter(|_| trash_mark::reservation(&object).is_none()) else {
            return Ok(None);
        };
        let note = match &claim.cover().waiting_for {
            Some(cause) => cause.clone(),
            None if claim.has_finalizer(TRASH_FINALIZER) || volume.retained => {
                "its claim is deleted, and has yet to go".to_owned()
            }
            None => "its claim is deleted, and its data is erased when that goes".to_owned(),
        };
        let since = object.created.max(claim.created.filter(|_| claim.cover().restored_from.is_none()));
        let left_out = claim.cover().leaving.as_ref().map(|_| ON_PURPOSE.to_owned());
        Ok(Some(TrashEntry {
            deleted_at: claim.cover().deleted_at,
            bound_at: since,
            left_out,
            ..entry(&object, volume, (State::Held, None, note))
        }))
    };
    // Asks every question before it gives up, so that one round of fetches answers them all.
    let found = Vec::from_iter(claims.iter().filter(is_held).map(row));
    found.into_iter().filter_map(Result::transpose).collect()
}

/// Every bound volume for which a trash is asked, and that would not go there now.
pub fn uncovered(view: &View) -> Seen<Vec<TrashEntry>> {
    let claims = view.all(&kinds::CLAIM, Look::Live);
    entries(&everything(view)?, |object, volume| {
        let row = |note: &str| Ok(Some((State::NotCovered, None, note.to_owned())));
        if volume.phase != "Bound" || trash_mark::covers(object) {
            return Ok(None);
        }
        if claims.is_err() {
            let has_trash = class::time_of(volume, view)?.is_some();
            return if has_trash { row("its claim could not be read, and may be covered") } else { Ok(None) };
        }
        let Some(claim) = view.claim_of(volume, Look::Live)? else { return Ok(None) };
        let need = Need::of(&claim, view, Look::Live)?;
        if !need.wants_trash() || (need.is_kept && volume.retained) {
            Ok(None)
        } else if volume.retained {
            row("it is set to Retain, and unmoor leaves it alone")
        } else if !need.saves(object) {
            row("it is being deleted or is set to Recycle, so deleting its claim erases it")
        } else if claim.has_finalizer(TRASH_FINALIZER) {
            Ok(None)
        } else if claim.terminating {
            row("its claim was deleted before it was covered; set it to Retain, or it will be erased")
        } else {
            row("the operator has yet to cover its claim")
        }
    })
}

type Standing = (State, Option<Timestamp>, String);

const ON_PURPOSE: &str = "an unmoor command deleted it";

fn claims_in(namespace: &str, view: &View) -> Seen<Objects> {
    view.list(&Query::new(&kinds::CLAIM, Scope::All, Look::Live).within(namespace))
}

fn everything(view: &View) -> Seen<Objects> {
    let (volumes, _) = (view.all(&kinds::VOLUME, Look::Live), view.all(&kinds::CLASS, Look::Live)?);
    volumes
}

fn entries(
    volumes: &[Arc<Object>],
    judge: impl Fn(&Object, &VolumeFacts) -> Seen<Option<Standing>>,
) -> Seen<Vec<TrashEntry>> {
    let mut entries = Vec::new();
    for (object, volume) in volumes.iter().filter_map(|object| Some((object, object.volume()?))) {
        let standing = judge(object, volume)?.filter(|_| !volume.claim_name().1.is_empty());
        entries.extend(standing.map(|standing| entry(object, volume, standing)));
    }
    Ok(entries)
}

fn entry(object: &Object, volume: &VolumeFacts, (state, expires, note): Standing) -> TrashEntry {
    let ((namespace, claim), mark) = (volume.claim_name(), volume.trash.as_deref());
    let released = volume.phase_since.filter(|_| volume.phase == "Released");
    let noted = mark.filter(|mark| volume.claim_uid().is_empty() || mark.claim.uid == volume.claim_uid());
    TrashEntry {
        volume: object.name().to_owned(),
        volume_uid: object.uid.to_string(),
        namespace: namespace.to_owned(),
        claim: claim.to_owned(),
        claim_uid: volume.claim_uid().to_owned(),
        storage_class: volume.class.clone(),
        bytes: volume.bytes,
        state,
        bound_at: mark.and_then(|mark| mark.bound_at).or(object.created),
        deleted_at: noted.and_then(|mark| mark.claim_deleted_at.or(mark.deleted_at)).or(released),
        expires,
        left_out: mark.filter(|mark| mark.on_purpose).map(|_| ON_PURPOSE.to_owned()),
        secrets: volume.secrets.to_vec(),
        note: note.trim_end_matches([' ', '.']).to_owned(),
    }
}
