//! Plans a LocalVolume and its PersistentVolume, which have one name.

use unmoor_core::{KindSpec, Look, Plan, Planner, SubjectId, View, WatchSpec, Work, kinds};

use super::facts::{LOCAL_VOLUME, LocalVolume};
use super::local::Volume;
use super::reclaim::has_our_marks;
use super::{facts, publish, reclaim, release, report, unpublished};

pub static LOCAL_VOLUME_SPEC: KindSpec = KindSpec {
    verbs: &["create", "patch", "delete"],
    blockers: Some(|object| object.own::<LocalVolume>().map_or(&[], |facts| &facts.status.blockers)),
    takes: |object, view| {
        Ok(Vec::from_iter(Volume::of(object).map_or(Ok(None), |it| release::published(&it, view))?))
    },
    waits: |object, view| Volume::of(object).map_or(Ok(Vec::new()), |volume| release::waits(&volume, view)),
    ..KindSpec::new(&LOCAL_VOLUME, facts::read_volume)
};

pub static VOLUME_PLANNER: Planner = Planner {
    name: "volume",
    watches: &[WatchSpec::of(&kinds::VOLUME)],
    affected: |changed, _| {
        let is_ours =
            changed.own::<LocalVolume>().is_some() || (changed.volume().is_some() && has_our_marks(changed));
        Vec::from_iter(is_ours.then(|| SubjectId::of(changed)))
    },
    plan: |id, view, ()| plan(id.name(), view),
};

fn plan(name: &str, view: &View) -> Plan {
    let Ok(found) = view.get(&LOCAL_VOLUME, "", name, Look::Live) else { return Plan::default() };
    let published = view.get(&kinds::VOLUME, "", name, Look::Live);
    let Some(object) = found else {
        let Ok(published) = published else { return Plan::default() };
        let stray = published.filter(|published| has_our_marks(published));
        let tidy = stray.as_ref().and_then(|stray| reclaim::stray(stray, view));
        return Plan { forget: stray.is_none(), ..Plan::doing(tidy) };
    };
    let Some(volume) = Volume::of(&object) else { return Plan::default() };
    let mut work = match &published {
        _ if object.terminating => release::work(&volume, view),
        _ if volume.is_for_jobs() => unpublished::work(&volume, view).unwrap_or_else(Work::waiting),
        Ok(published) => publish::work(&volume, published.as_deref(), view),
        Err(unknown) => Work::waiting(unknown.clone()),
    };
    work.waiting_for.splice(..0, view.refusals().map(|(_, refusal)| refusal));
    let is_published = (volume.is_for_jobs() && volume.facts.data.is_some())
        || matches!(&published, Ok(Some(published)) if volume.is_behind(published));
    let status = report::status(&volume, is_published, work.waiting_for, view);
    Plan { status: status.into_iter().collect(), ..Plan::doing(work.actions) }
}
