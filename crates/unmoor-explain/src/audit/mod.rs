//! What becomes of each claim's data if its owner or its namespace is deleted.
//!
//! A plan for each owner would list every kind. This goes upwards from each claim instead, over a few lists.

mod answer;
mod data;
mod ownership;
pub(crate) mod remedy;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use unmoor_core::{Object, kinds};

use crate::cluster::Cluster;
use crate::details::capacity;
use crate::plan::IMMORTAL;
use ownership::{Effect, Ownership, Tie};

pub use answer::{Audit, Claim, Group, Outcome, Sum, Total};

struct Judged<'a> {
    object: &'a Arc<Object>,
    tie: Tie,
    if_deleted: Outcome,
    claim: Claim,
}

/// The empty namespace stands for the whole cluster.
pub fn audit(namespace: &str, cluster: &Cluster) -> Audit {
    let claims = cluster.visible(&kinds::CLAIM, namespace);
    if namespace.is_empty() {
        cluster.operators.widen();
        [&kinds::VOLUME, &kinds::NAMESPACE].into_iter().for_each(|kind| drop(cluster.list(kind, "")));
    }
    let ownership = Ownership::read(namespace, cluster);
    if cluster.view.lacks_answers() {
        return Audit::default();
    }
    let mut groups: BTreeMap<_, Vec<Judged>> = BTreeMap::new();
    for object in claims.iter() {
        let judged = judge(object, &ownership, cluster);
        groups
            .entry((object.namespace(), judged.tie.owner.clone(), judged.claim.is_ownerless()))
            .or_default()
            .push(judged);
    }
    let mut groups = Vec::from_iter(groups.into_values());
    groups.sort_by_cached_key(|group| {
        let worst = |outcome: fn(&Claim) -> Outcome| group.iter().map(|it| outcome(&it.claim)).min();
        (
            worst(|it| it.on_owner_delete),
            worst(|it| it.on_namespace_delete),
            Reverse(sum(group.iter().map(|it| &it.claim)).bytes),
        )
    });
    let summaries = groups.iter().map(|group| summary(group, cluster)).collect();
    let claims = Vec::from_iter(groups.into_iter().flatten().map(|judged| judged.claim));
    let total = |outcome: Outcome| Total {
        outcome,
        on_owner_delete: sum(claims
            .iter()
            .filter(|claim| claim.on_owner_delete == outcome && !claim.is_ownerless())),
        on_namespace_delete: sum(claims.iter().filter(|claim| claim.on_namespace_delete == outcome)),
    };
    Audit {
        totals: Outcome::ALL.map(total).into(),
        ownerless: sum(claims.iter().filter(|claim| claim.is_ownerless())),
        claims,
        groups: summaries,
    }
}

fn sum<'a>(claims: impl Iterator<Item = &'a Claim>) -> Sum {
    claims.fold(Sum::default(), |sum, claim| Sum {
        claims: sum.claims + 1,
        bytes: sum.bytes.saturating_add(claim.bytes),
    })
}

/// Of several owners, the one whose delete does most harm is taken.
fn judge<'a>(object: &'a Arc<Object>, ownership: &Ownership, cluster: &Cluster) -> Judged<'a> {
    let if_deleted = data::if_deleted(object, cluster);
    let outcome = |tie: &Tie| match tie.effect {
        _ if tie.object.as_ref().is_some_and(|owner| data::is_refused(owner, cluster)) => Outcome::Refused,
        Effect::Takes => if_deleted,
        Effect::Unknown if if_deleted == Outcome::Refused => if_deleted,
        Effect::Unknown => Outcome::Unknown,
        Effect::Leaves => Outcome::LeftBehind,
    };
    let ties = ownership.ties(object).into_iter().map(|tie| (outcome(&tie), tie));
    let (on_owner_delete, tie) =
        ties.min_by_key(|(outcome, _)| *outcome).expect("a claim has at least one tie");
    let namespace = cluster.get(&kinds::NAMESPACE, "", object.namespace());
    let is_refused =
        IMMORTAL.contains(&object.namespace()) || namespace.is_some_and(|it| data::is_refused(&it, cluster));
    let claim = Claim {
        namespace: object.namespace().to_owned(),
        name: object.name().to_owned(),
        bytes: capacity(object),
        owner: tie.owner.clone(),
        on_owner_delete,
        on_namespace_delete: if is_refused { Outcome::Refused } else { if_deleted },
    };
    Judged { object, tie, if_deleted, claim }
}

fn summary(group: &[Judged], cluster: &Cluster) -> Group {
    let operated = group.iter().find_map(|judged| judged.tie.operated.as_ref());
    let at_risk =
        group.iter().filter(|it| it.claim.has(Outcome::Destroyed) || it.claim.has(Outcome::Unknown));
    let at_risk = Vec::from_iter(at_risk.map(|judged| judged.object));
    // Not where the namespace alone is guarded: that would turn a leak into a loss.
    let only_leaks = group
        .iter()
        .all(|it| it.claim.on_owner_delete == Outcome::LeftBehind && it.if_deleted == Outcome::Recoverable);
    let remedy = match at_risk.is_empty() {
        true => operated.filter(|_| only_leaks).and_then(|operated| remedy::against_leak(operated, cluster)),
        false => remedy::against_loss(&at_risk, operated, cluster),
    };
    let mut notes = Vec::from_iter(group.iter().filter_map(|judged| judged.tie.note.clone()));
    let is_temporary = |claim: &&Arc<Object>| claim.claim().is_some_and(|facts| facts.is_temporary);
    notes.extend(
        at_risk
            .iter()
            .any(is_temporary)
            .then(|| "a temporary claim is meant to go with its owner".to_owned()),
    );
    notes.sort();
    notes.dedup();
    let (advice, command) = remedy.unzip();
    let Sum { claims, bytes } = sum(group.iter().map(|judged| &judged.claim));
    Group {
        namespace: group[0].claim.namespace.clone(),
        owner: group[0].claim.owner.clone(),
        operator: operated.map(|it| it.operator().to_owned()),
        asleep: operated.is_some_and(|it| it.is_asleep() == Ok(true)),
        claims,
        bytes,
        notes,
        advice,
        command,
    }
}
