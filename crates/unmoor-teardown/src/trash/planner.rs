//! Plans a marked volume's place in the trash.

use unmoor_core::{
    Cache, Look, Object, Plan, Planner, Seen, SubjectId, View, WatchSpec, is_installed, kinds, trash_mark,
};

use super::{Trashed, mark, rebound, reservation};

pub static TRASH_PLANNER: Planner = Planner {
    name: "trash",
    watches: &[WatchSpec::of(&kinds::VOLUME)],
    affected,
    plan: |id, view, ()| plan(id.name(), view),
};

fn affected(changed: &Object, cache: &dyn Cache) -> Vec<SubjectId> {
    let of_claim = || Some(&**cache.table(&kinds::VOLUME)?.get("", changed.bound_volume()?)?);
    let volume = if changed.volume().is_some() { Some(changed) } else { of_claim() };
    Vec::from_iter(
        volume.filter(|it| it.volume().is_some_and(|facts| facts.trash.is_some())).map(SubjectId::of),
    )
}

fn plan(name: &str, view: &View) -> Plan {
    let next = || -> Seen<Plan> {
        let found = view.get(&kinds::VOLUME, "", name, Look::Cached)?.filter(|found| !found.terminating);
        let Some((object, volume)) = found.as_ref().and_then(|object| Some((object, object.volume()?)))
        else {
            return Ok(Plan::finished());
        };
        // Admission goes by the annotation, and a manager can give a field up again.
        if let Some(mark) = trash_mark::own_mark(object).filter(|_| volume.is_mark_outdated) {
            return Ok(Plan::doing([mark::set(object, mark)]));
        }
        Ok(match (view.claim_of(volume, Look::Live)?, Trashed::of(object)) {
            (Some(claim), _) => {
                // Only a claim that names its volume brings this planner back.
                let forget = claim.bound_volume() == Some(name);
                Plan { forget, ..Plan::doing(rebound::with_claim(object, &claim, view)?) }
            }
            (None, Some(trashed)) => trashed.plan(view),
            (None, None) if let Some(reserved) = reservation::open(object) => {
                reservation::plan(object, reserved, view)?
            }
            (None, None) => Plan { forget: true, ..Plan::doing(rebound::after_another_claim(object)) },
        })
    };
    if is_installed(view) { next().unwrap_or_default() } else { Plan::default() }
}
