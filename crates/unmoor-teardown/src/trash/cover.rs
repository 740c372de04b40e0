//! Puts a claim's cover on, and takes it off.

use unmoor_api::names::TRASH_FINALIZER;
use unmoor_core::{
    Cache, Facts, Kind, Look, Object, Plan, Planner, Seen, SubjectId, View, WatchSpec, is_installed, kinds,
};

use super::need::Need;
use super::parting::told;
use super::{class, parting};

pub static COVER_PLANNER: Planner = Planner {
    name: "cover",
    watches: &[WatchSpec::of(&kinds::CLAIM), WatchSpec::of(&kinds::VOLUME), WatchSpec::of(&kinds::CLASS)],
    affected,
    plan: |id, view, ()| plan(id, view),
};

/// A claim whose cover is as it should be costs no task.
fn affected(changed: &Object, cache: &dyn Cache) -> Vec<SubjectId> {
    let get = |kind: &Kind, (namespace, name): (&str, &str)| {
        cache.table(kind)?.get(namespace, name).map(|found| &**found)
    };
    let if_due = |claim: &Object| {
        let is_due = if claim.terminating {
            claim.has_finalizer(TRASH_FINALIZER)
        } else {
            let volume = claim.bound_volume().and_then(|name| get(&kinds::VOLUME, ("", name)));
            Need::new(claim, get(&kinds::CLASS, ("", &claim.claim()?.class)), volume).upkeep().is_some()
        };
        is_due.then(|| SubjectId::of(claim))
    };
    match &changed.facts {
        Facts::Claim(_) => Vec::from_iter(if_due(changed)),
        Facts::Volume(volume) => Vec::from_iter(get(&kinds::CLAIM, volume.claim_name()).and_then(if_due)),
        Facts::Class(_) => {
            let claims = cache.table(&kinds::CLAIM).into_iter().flat_map(|claims| claims.iter(None));
            let its =
                claims.filter(|claim| claim.claim().is_some_and(|claim| *claim.class == *changed.name()));
            its.filter_map(|claim| if_due(claim)).collect()
        }
        _ => Vec::new(),
    }
}

fn plan(id: &SubjectId, view: &View) -> Plan {
    let (namespace, name) = id.names();
    let next = || -> Seen<Plan> {
        let Some(claim) = view.get(&kinds::CLAIM, namespace, name, Look::Cached)? else {
            return Ok(Plan::finished());
        };
        if claim.terminating {
            let held = view.get(&kinds::CLAIM, namespace, name, Look::Live)?;
            let held = held.filter(|held| held.uid == claim.uid && held.has_finalizer(TRASH_FINALIZER));
            return held.map_or(Ok(Plan::finished()), |claim| parting::see_off(&claim, view));
        }
        // A cover too many only delays a delete, so the cache may say that one is needed, and not that none is.
        let look =
            if Need::of(&claim, view, Look::Cached)?.wants_trash() { Look::Cached } else { Look::Live };
        let class = class::named(claim.claim().map_or("", |claim| &claim.class), view, look)?;
        Ok(match Need::of(&claim, view, look)?.upkeep() {
            // Until the class says so, this claim is all that tells that it had a trash.
            Some(_) if class.is_some_and(|class| class::tells_of_loss(&claim, &class)) => Plan::default(),
            Some(_) if !is_installed(view) => Plan::default(),
            upkeep => Plan { forget: true, ..Plan::doing(upkeep.map(|write| told(write, &claim, view))) },
        })
    };
    next().unwrap_or_default()
}
