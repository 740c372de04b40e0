//! What goes although someone may count on it, and where the plan may be wrong.

use std::sync::Arc;

use foldhash::HashSet;

use unmoor_core::{Look, Object, Uses, View, is_searched};
use unmoor_teardown::{AsRecord, Forecast, TEARDOWN, records_of, trash};

use super::cascade::Cascade;
use super::{Route, storage};
use crate::Reference;

use crate::pending::is_at_work;
use crate::reference::{arguments, mention};

pub fn find(cascade: &Cascade, users: &Uses, previews: &[Arc<Object>]) -> Vec<String> {
    let view = cascade.cluster.view;
    let mut warnings = Vec::new();
    for doomed in &cascade.doomed {
        let (object, taker) = (&doomed.object, taker(&doomed.route));
        let is_saved = || {
            cascade.cluster.volume_of(object).is_some_and(|volume| cascade.cluster.is_saved(object, &volume))
        };
        if let Some((mark, taker)) = object.keep_mark().zip(taker).filter(|_| !is_saved()) {
            warnings.push(format!("{} is {mark}, which {taker} ignores", mention(object)));
        }
        warnings.extend(uncounted_loss(object, cascade));
        let is_erased = cascade.cluster.volume_of(object).is_some_and(|volume| cascade.takes(&volume));
        if is_erased && object.keep.is_none() && trash::is_due_for_cover(object, view) == Ok(true) {
            warnings.push(format!(
                "the trash has yet to cover {}, so a delete now would erase its volume",
                mention(object)
            ));
        }
    }
    for (owner, forecast) in &cascade.forecasts {
        warnings.extend(forecast.warnings.iter().map(ToString::to_string));
        if previews.iter().all(|preview| preview.name() != forecast.policy) {
            warnings.extend(not_in_force(forecast, &cascade.doomed[*owner].object, cascade));
        }
        let out_of_turn = forecast.members.iter().filter_map(|member| {
            let index = cascade
                .find(&member.object)
                .filter(|index| !cascade.chain(*index).any(|above| above == *owner))?;
            let is_held = !forecast.blockers.is_empty() || member.kept.is_some() || !member.waits.is_empty();
            Some((&member.object, taker(&cascade.doomed[index].route)?))
                .filter(|_| is_held && member.object.keep.is_none())
        });
        warnings.extend(out_of_turn.map(|(object, taker)| {
            format!("policy {} would hold {} back, which {taker} ignores", forecast.policy, mention(object))
        }));
    }
    for claim in cascade.unguarded_claims() {
        let is_workload =
            |user: &Object| ["apps", "batch"].contains(&user.kind.group()) || is_searched(&user.kind);
        let workloads = users.of(claim).iter().filter(|user| is_workload(user) && !cascade.takes(user));
        warnings.extend(workloads.map(|user| {
            format!(
                "{} would mount {} again, and will not find its data",
                mention(user),
                Reference::of(claim)
            )
        }));
    }
    warnings.extend(unheeded_users(cascade, users));
    for leaving in &cascade.leaving {
        warnings.extend(leaving.doubt().into_iter().chain(leaving.unfound(cascade.cluster)));
        let taken = leaving.members.iter().filter(|member| cascade.takes(&member.claim));
        warnings.extend(taken.filter_map(|member| leaving.operated.doubt_about(member)));
    }
    warnings.extend(teardowns_set_off(cascade));
    let mut told = HashSet::default();
    warnings.retain(|warning| told.insert(warning.clone()));
    warnings
}

/// The users of a policy's claims that only a command finds.
fn unheeded_users(cascade: &Cascade, users: &Uses) -> Vec<String> {
    let by_policy = cascade.doomed.iter().filter(|doomed| matches!(doomed.route, Route::Policy { .. }));
    let claims = Vec::from_iter(by_policy.map(|doomed| &doomed.object));
    let (view, inputs) = (cascade.cluster.view, cascade.cluster.view.inputs.as_operator());
    let heeded = Uses::find(claims.iter().copied(), &View::new(view.snapshot(), &inputs), Look::Live);
    let mut warnings = Vec::new();
    for claim in claims {
        let is_heeded = |user: &Object| heeded.of(claim).iter().any(|known| known.uid == user.uid);
        warnings.extend(users.of(claim).iter().filter(|user| !is_heeded(user) && !cascade.takes(user)).map(|user| {
            format!(
                "{} names {}, and no teardown waits for that until a CatalogEntry in the cluster has its kind under users",
                mention(user),
                Reference::of(claim)
            )
        }));
    }
    warnings
}

/// Data that may be lost with an object, and is not in the total.
fn uncounted_loss(object: &Object, cascade: &Cascade) -> Option<String> {
    if object.volume().is_some() && storage::erased_with(object, cascade) > 0 {
        let other =
            cascade.cluster.sharers_of(object).into_iter().find(|other| !cascade.takes(&other.object))?;
        return Some(format!(
            "{} is erased, and {} {}, so that loses its data too",
            mention(object),
            mention(&other.object),
            other.overlap
        ));
    }
    cascade.cluster.unknown_erasure(object)
}

fn not_in_force(forecast: &Forecast, owner: &Object, cascade: &Cascade) -> Option<String> {
    let records = records_of(&owner.uid, cascade.cluster.view, Look::Live).ok()?;
    let is_its =
        |record: &Arc<Object>| record.record().is_some_and(|spec| spec.policy.name == forecast.policy);
    (!records.iter().any(is_its)).then(|| {
        format!(
            "policy {} has no record of {}, so a delete now would neither wait for it nor run its stages. See: unmoor status",
            forecast.policy,
            mention(owner)
        )
    })
}

/// The teardowns of other owners that wait for something that goes.
fn teardowns_set_off(cascade: &Cascade) -> Vec<String> {
    let going: HashSet<_> =
        cascade.doomed.iter().map(|doomed| Reference::of(&doomed.object).identity()).collect();
    let warning = |record: &Arc<Object>| {
        let (owner, status) = (&record.record()?.owner, record.record_status()?);
        let awaited =
            status.blockers.iter().map(Reference::named_by).find(|it| going.contains(&it.identity()))?;
        cascade.doomed.iter().all(|doomed| *doomed.object.uid != owner.uid).then(|| {
            format!(
                "the teardown of {} {} waits for {awaited}, and then goes on deleting. See: unmoor why {}",
                owner.kind,
                owner.name,
                arguments(record)
            )
        })
    };
    let records = cascade.cluster.visible(&TEARDOWN, "");
    records.iter().filter(|record| is_at_work(record)).filter_map(warning).collect()
}

/// Who deletes on a route that heeds neither order nor `keep`.
fn taker(route: &Route) -> Option<&str> {
    match route {
        Route::Request | Route::Orphaning | Route::Policy { .. } | Route::Unmoor | Route::Pending => None,
        Route::Managed { tool, confirm } => (!confirm).then_some(tool),
        Route::Operator { operator, .. } => Some(operator),
        Route::OwnerReference => Some("the garbage collector"),
        Route::Namespace => Some("a namespace's deletion"),
        Route::Definition => Some("a definition's deletion"),
        Route::ReclaimPolicy => Some("its provisioner"),
    }
}
