//! The checks on unmoor's deletes, which do harm even where no byte is lost.

use std::sync::Arc;

use jiff::SignedDuration;
use unmoor_api::names::*;
use unmoor_core::{Action, Body};

use super::{Ledger, throughout};
use crate::cluster::api::{self, Answer};
use crate::cluster::{Actor, Refusal, Server, State, Stored, mounts, place_of, text};
use crate::names::*;
use crate::programs::Round;

pub const SCALE_DOWN_TIME: (&str, SignedDuration) = ("30m", SignedDuration::from_mins(30));

/// Carries a write out, and notes it if that broke a promise.
pub fn watch_over(server: &mut Server, round: &Round, action: &Action) -> Answer {
    let (objection, revision, target) =
        (against(server, server.actor, round.since, action), server.revision(), action.target());
    let answer = api::write(server, action);
    let hit = server.log.get(revision).map(|change| change.old.as_ref().map_or("", |old| &old.uid));
    let broken = match answer {
        Err(Refusal::Invalid) => Some(format!("Always finishes: a write to {} is invalid", target.name)),
        Err(_) => None,
        Ok(_) if hit.is_some_and(|uid| uid != target.uid) => {
            Some(format!("Never the wrong one: a write hit another {}", target.name))
        }
        Ok(_) if hit.is_none() && server.actor == Actor::Operator => {
            Some(format!("a write to {} changed nothing", target.name))
        }
        Ok(_) => objection,
    };
    broken.into_iter().for_each(|promise| server.ledger.condemn(promise));
    if answer.is_ok() && action.target().kind.name() == LOCAL_VOLUME && orders_reclaim(action) {
        // A PersistentVolume that came between the check and the order is as late as one that comes after it.
        let place = server.state.by_uid(&target.uid).and_then(|it| it.annotation(DATA_ANNOTATION));
        let mut new = server.log[round.since.min(revision)..].iter().filter(|change| change.old.is_none());
        if let Some(place) = place.filter(|_| new.any(|change| place_of(&change.object) == place)) {
            server.ledger.stake(place).is_forfeit = true;
        }
    }
    if answer.is_ok() && action.is_delete() {
        server.coverage.note(format!("{:?} deleted a {}", server.actor, target.kind.name()));
    }
    answer
}

/// The promise that a write that was planned at `revision` would break if it succeeded.
pub fn against(server: &Server, actor: Actor, revision: usize, action: &Action) -> Option<String> {
    let target = Some(action.target()).filter(|_| actor == Actor::Operator)?;
    let Some(object) = server.state.by_uid(&target.uid) else {
        let ended = |state: &State| {
            Vec::from_iter(
                state.get(LOCAL_VOLUME, &target.name).filter(|it| it.terminating).map(ToString::to_string),
            )
        };
        let ended = throughout(server, revision, ended)
            .pop()
            .filter(|_| target.kind.name() == VOLUME && target.uid.is_empty());
        return ended
            .map(|local| format!("Never in use: the operator published {local}, which was being deleted"));
    };
    let objections = match &*object.kind {
        CLAIM if action.is_delete() => {
            let standing = throughout(server, revision, |state| against_claim(state, &server.ledger, object));
            standing.into_iter().chain(is_too_soon(server, revision, object)).collect()
        }
        VOLUME if action.is_delete() => throughout(server, revision, |state| {
            let claim =
                state.by_uid(object.claim_uid()).filter(|claim| claim.spec()["volumeName"] == object.name);
            Vec::from_iter(claim.map(|claim| format!("{claim} has it")))
        }),
        VOLUME if action.erasure().is_some() => {
            let marks = [KEEP_ANNOTATION, PROTECT_ANNOTATION]
                .into_iter()
                .filter(|key| object.annotation(key).is_some());
            marks.map(|key| format!("it has {key}")).collect()
        }
        LOCAL_VOLUME if orders_reclaim(action) => throughout(server, revision, |state| {
            Vec::from_iter(claim_with_data_of(state, object).map(|claim| format!("{claim} has its data")))
        }),
        POD | STATEFUL_SET | OWNER | NAMESPACE | FILE_SYSTEM | WORKFLOW if action.is_delete() => {
            vec!["it is a person's".to_owned()]
        }
        _ => Vec::new(),
    };
    objections
        .first()
        .map(|why| format!("Never in use, or the wrong one: the operator gave up {object}, although {why}"))
}

fn orders_reclaim(action: &Action) -> bool {
    let Body::MergePatch(patch) = action.request().body else { return false };
    text(&patch["metadata"]["annotations"][RELEASE_ANNOTATION]).starts_with("reclaim:")
}

pub(super) fn claim_with_data_of<'a>(state: &'a State, local: &Stored) -> Option<&'a Arc<Stored>> {
    let place = local.annotation(DATA_ANNOTATION)?;
    let mut leading = state.all(VOLUME).filter(|volume| place_of(volume) == Some(place));
    leading.find_map(|volume| {
        state.by_uid(volume.claim_uid()).filter(|claim| claim.spec()["volumeName"] == volume.name)
    })
}

/// Of a StatefulSet's claim: the set's name, and the ordinal.
fn member(claim: &Stored) -> Option<(&str, u64)> {
    let (set, ordinal) = claim.name.strip_prefix("data-")?.rsplit_once('-')?;
    Some((set, ordinal.parse().ok()?))
}

fn against_claim(state: &State, ledger: &Ledger, claim: &Stored) -> Vec<String> {
    let mut found =
        Vec::from_iter(state.all(POD).filter(|pod| mounts(pod, claim)).map(|pod| format!("{pod} uses it")));
    let mut object_if = |holds: bool, why: &str| found.extend(holds.then(|| why.to_owned()));
    let is_live = |object: &&Arc<Stored>| !object.terminating;
    if let Some(name) = claim.label(FILE_SYSTEM_LABEL) {
        let is_granted = |it: &Arc<Stored>| it.spec()["namespaces"][claim.namespace()].is_object();
        let is_home = state.get(NAMESPACE, claim.namespace()).filter(is_live).is_some();
        let is_bound_to = |it: &Arc<Stored>| {
            let uid = state.get(NAMESPACE, claim.namespace()).map_or("-", |home| &home.uid);
            it.annotation(GRANTED_ANNOTATION).is_some_and(|granted| granted.contains(uid))
        };
        object_if(
            is_home
                && state
                    .get(FILE_SYSTEM, name)
                    .filter(is_live)
                    .is_some_and(|it| is_granted(it) && is_bound_to(it)),
            "it is granted",
        );
        object_if(
            state.named_by(claim).is_some_and(|volume| !volume.is_retained()),
            "that erases the file system",
        );
        return found;
    }
    object_if(claim.is_annotated_keep(), "it is kept");
    match member(claim).map(|(name, ordinal)| (name, ordinal, state.get(STATEFUL_SET, name).filter(is_live)))
    {
        Some((_, ordinal, Some(set))) => {
            let replicas = set.spec()["replicas"].as_u64().unwrap_or_default();
            object_if(replicas == 0 || ordinal < replicas, "its StatefulSet has not shrunk past it");
            object_if(
                set.annotation(SCALED_DOWN_AFTER_ANNOTATION).is_none(),
                "its StatefulSet did not ask for that",
            );
        }
        Some((name, ..)) => object_if(!ledger.ended.contains(name), "no StatefulSet of its was given up"),
        None => {
            object_if(!ledger.ended.contains(claim.group()), "no owner of its was given up");
            object_if(
                state.all(OWNER).filter(is_live).any(|owner| owner.group() == claim.group()),
                "an owner has it",
            );
        }
    }
    found
}

/// A claim that is scaled down must have been left alone for the whole time.
fn is_too_soon(server: &Server, revision: usize, claim: &Stored) -> Option<String> {
    let (name, ordinal) = member(claim)?;
    let at_draft = server.state_at(revision);
    let set = at_draft
        .get(STATEFUL_SET, name)
        .filter(|set| !set.terminating && !server.ledger.ended.contains(name))?;
    let lately =
        server.log[..revision].iter().rev().take_while(|change| change.at + SCALE_DOWN_TIME.1 > server.now);
    let mut versions = lately.filter_map(|change| change.old.as_ref()).filter(|old| old.uid == set.uid);
    versions
        .any(|old| old.spec()["replicas"].as_u64() > Some(ordinal))
        .then(|| "its StatefulSet needed it lately".to_owned())
}
