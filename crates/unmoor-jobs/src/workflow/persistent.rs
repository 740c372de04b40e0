//! A PersistentStorage's own planner: its volumes or its folder, its stale consumers, and its deletion.

use std::cell::Cell;
use std::sync::Arc;

use jiff::Timestamp;
use unmoor_api::names::{FOLDER_LABEL, PERSISTENT_FINALIZER, SCRATCH_FOLDER};
use unmoor_api::{Finding, PersistentState, PersistentStatus, PersistentStorageSpec, Reason, WorkflowRef};
use unmoor_core::finding::{self, Conditions, SHOWN};
use unmoor_core::sequence::{self, Step, Work};
use unmoor_core::{
    Action, KindSpec, Look, News, Object, Plan, Planner, Seen, StatusWrite, SubjectId, View, each,
};
use unmoor_volume::LOCAL_VOLUME;

use super::directive::Storage;
use super::facts::{PERSISTENT, PersistentStorage, WORKFLOW};
use super::placement::{self, Needs};
use super::room::Reservation;
use super::storage::Part;
use super::{facts, folder, results, storage};
use crate::file_system::FILE_SYSTEM;

struct Held<'a> {
    object: &'a Object,
    spec: &'a PersistentStorageSpec,
    view: &'a View<'a>,
    wake_at: Cell<Option<Timestamp>>,
}

pub static PERSISTENT_SPEC: KindSpec = KindSpec {
    verbs: &["create", "patch", "delete"],
    blockers: Some(|object| object.own::<PersistentStorage>().map_or(&[], |facts| &facts.status.blockers)),
    takes: |object, view| Held::of(object, view).map_or(Ok(Vec::new()), |held| held.volumes()),
    waits: |object, view| Ok(Held::of(object, view).map(|held| held.gate()).unwrap_or_default()),
    ..KindSpec::new(&PERSISTENT, facts::read_persistent)
};

pub static PERSISTENT_PLANNER: Planner = Planner {
    name: "persistent_storage",
    watches: &[],
    affected: each::<PersistentStorage>,
    plan: |id, view, ()| plan(id, view),
};

fn plan(id: &SubjectId, view: &View) -> Plan {
    let (namespace, name) = id.names();
    let Ok(found) = view.get(&PERSISTENT, namespace, name, Look::Live) else { return Plan::default() };
    let Some((object, facts)) =
        found.as_deref().and_then(|object| Some((object, object.own::<PersistentStorage>()?)))
    else {
        return Plan::finished();
    };
    let held = Held { object, spec: &facts.spec, view, wake_at: Cell::default() };
    let work = held.upkeep().unwrap_or_else(Work::waiting);
    let blockers: Vec<Finding> =
        view.refusals().map(|(_, refusal)| refusal).chain(work.waiting_for).collect();

    let (earlier, now) = (&facts.status, view.inputs.now);
    let state = if object.terminating { PersistentState::Destroying } else { facts.spec.state };
    let conditions = Conditions { earlier: &earlier.conditions, generation: object.generation, now };
    let (is_ready, word) = (state == PersistentState::Active && blockers.is_empty(), format!("{state:?}"));
    let status = PersistentStatus {
        observed_generation: Some(object.generation),
        state: Some(state),
        conditions: vec![conditions.make(
            "Ready",
            is_ready,
            finding::summary(&blockers).unwrap_or((&word, results::advice(object).unwrap_or_default())),
        )],
        blockers: finding::dated(blockers, SHOWN, &earlier.blockers, now),
    };
    let report = (status != *earlier).then(|| StatusWrite::new(object, &status, Vec::new()));
    Plan { status: report.into_iter().collect(), wake_at: held.wake_at.get(), ..Plan::doing(work.actions) }
}

pub fn consumers(object: &Object, spec: &PersistentStorageSpec) -> Vec<Finding> {
    let message = || format!("uses the persistent storage {}, until its Teardown", object.name());
    spec.consumers
        .iter()
        .map(|user| finding::named(Reason::InUse, &WORKFLOW, object.namespace(), &user.name, message()))
        .collect()
}

impl<'a> Held<'a> {
    fn of(object: &'a Object, view: &'a View<'a>) -> Option<Held<'a>> {
        Some(Held { object, spec: &object.own::<PersistentStorage>()?.spec, view, wake_at: Cell::default() })
    }

    fn exists(&self, workflow: &WorkflowRef) -> Seen<bool> {
        let found = self.view.get(&WORKFLOW, self.object.namespace(), &workflow.name, Look::Live)?;
        Ok(found.is_some_and(|found| *found.uid == workflow.uid))
    }

    fn volumes(&self) -> Seen<Vec<Arc<Object>>> {
        Ok(storage::parts_of(self.object, self.spec, self.view)?
            .into_iter()
            .filter_map(|part| part.volume)
            .collect())
    }

    fn upkeep(&self) -> Seen<Work> {
        let Held { object, spec, view, .. } = *self;
        let mut live = Vec::new();
        for consumer in &spec.consumers {
            live.extend(self.exists(consumer)?.then(|| consumer.clone()));
        }
        if live != spec.consumers {
            return Ok(Work::doing([Action::set_spec(
                object,
                &PersistentStorageSpec { consumers: live, ..spec.clone() },
            )]));
        }
        let volumes = self.volumes()?;
        let is_stale = |id: &str| !spec.consumers.iter().any(|consumer| id.starts_with(&consumer.uid));
        let unmounting =
            Work::doing(volumes.iter().flat_map(|volume| storage::unmount(volume, is_stale).actions));
        if !unmounting.is_done() {
            return Ok(unmounting);
        }
        if object.terminating {
            return sequence::advance(std::slice::from_ref(self))
                .map_or_else(|| self.release(), |at| Ok(at.work));
        }
        let lost_owner = match &spec.owner {
            Some(owner) if !self.exists(owner)? => Some(owner),
            _ => None,
        };
        Ok(match (Action::set_finalizer(object, PERSISTENT_FINALIZER, true), lost_owner) {
            // It came at the end of its creator's Teardown or after it, and nothing has been made for it.
            (hold, Some(_))
                if spec.state == PersistentState::Creating
                    && volumes.is_empty()
                    && (hold.is_some() || object.label(FOLDER_LABEL).is_none()) =>
            {
                Work::doing(Action::discard(object))
            }
            (Some(_), _) if spec.results_of.is_some() && spec.folder.is_none() && volumes.is_empty() => {
                self.await_results()?
            }
            (Some(hold), _) => Work::doing([hold]),
            (_, Some(owner)) => {
                let message = "is gone, and did not finish; delete this storage, or set its state to Active and remove its owner";
                Work::waiting(finding::named(
                    Reason::HolderGone,
                    &WORKFLOW,
                    object.namespace(),
                    &owner.name,
                    message.to_owned(),
                ))
            }
            _ if spec.state == PersistentState::Destroying => {
                Work { actions: Vec::new(), waiting_for: consumers(object, spec) }
            }
            _ if spec.folder.is_some() => folder::upkeep(object, spec, view)?,
            _ => {
                let parts = storage::parts_of(object, spec, view)?;
                let mut work = self.lack_of_room(&parts)?;
                if work.is_done() {
                    for part in &parts {
                        work.add(self.provide(part)?);
                    }
                }
                work
            }
        })
    }

    /// Kept storage whose workflow has nothing left to hand over came too late, and goes.
    fn await_results(&self) -> Seen<Work> {
        for part in storage::parts_of(self.object, self.spec, self.view)? {
            if self.view.get(&LOCAL_VOLUME, "", &part.name, Look::Live)?.is_some_and(|it| !it.terminating) {
                return self.provide(&part);
            }
        }
        Ok(Work::doing(Action::discard(self.object)))
    }

    /// New storage on several nodes takes room on all of them, or on none.
    fn lack_of_room(&self, parts: &[Part]) -> Seen<Work> {
        let Held { object, spec, view, .. } = *self;
        if spec.state != PersistentState::Creating || parts.len() < 2 {
            return Ok(Work::default());
        }
        let mut needs = Needs::new();
        placement::add_need(&mut needs, &Storage::stored(object, spec), view)?;
        let absent = parts.iter().filter(|part| part.volume.is_none());
        let missing = absent.map(|part| (part.node.clone(), needs.clone())).collect();
        let held = parts.iter().filter_map(|part| part.volume.clone()).collect();
        Reservation { holder: object, held, missing }.obstacle(&self.wake_at, view)
    }

    fn provide(&self, part: &Part) -> Seen<Work> {
        let Held { object, spec, view, .. } = *self;
        if let Some(volume) = &part.volume {
            return Ok(storage::until_available(volume));
        }
        if spec.state == PersistentState::Creating {
            return Storage::stored(object, spec).create(&part.name, &part.node, object, view);
        }
        let is_coming =
            spec.results_of.is_some() && view.get(&LOCAL_VOLUME, "", &part.name, Look::Live)?.is_some();
        let (reason, message) = match is_coming {
            true => (Reason::StoragePending, results::COMING),
            false => (Reason::DataMissing, "is gone, and is not made again"),
        };
        Ok(Work::waiting(finding::named(reason, &LOCAL_VOLUME, "", &part.name, message.to_owned())))
    }

    /// A folder that stays is named on its file system, which outlives the storage's namespace.
    fn release(&self) -> Seen<Work> {
        let Held { object, spec, view, .. } = *self;
        let mut release = Action::set_finalizer(object, PERSISTENT_FINALIZER, false);
        let is_emptied = object.own::<PersistentStorage>().is_some_and(|facts| facts.emptied);
        if spec.folder.is_some() && !is_emptied && folder::is_left(object, view)? {
            let file_system =
                view.get(&FILE_SYSTEM, "", spec.profile.as_deref().unwrap_or_default(), Look::Cached)?;
            let note = format!(
                "{object} has left its folder {SCRATCH_FOLDER}/{} of user {}",
                spec.volume_name, spec.user_id
            );
            let event = News::trouble("Retained", note).event(
                file_system.as_deref().unwrap_or(object),
                "Release",
                view,
            );
            release = release.map(|release| release.announcing(event));
        }
        Ok(Work::doing(release))
    }
}

impl Step for Held<'_> {
    fn gate(&self) -> Vec<Finding> {
        let mounts = self.spec.folder.as_ref().map(|_| folder::mounts(self.spec, self.view));
        let mounts = mounts.into_iter().flat_map(|found| found.unwrap_or_else(|unknown| vec![*unknown]));
        consumers(self.object, self.spec).into_iter().chain(mounts).collect()
    }

    fn work(&self, _: Look) -> Work {
        let Held { object, spec, view, .. } = *self;
        let removing = || {
            let (mut work, again) =
                if spec.folder.is_some() { folder::remove(object, spec, view)? } else { Default::default() };
            self.wake_at.set(again);
            for volume in self.volumes()? {
                work.add(storage::remove(&volume, object, view)?);
            }
            work.waiting_for.extend(results::still_coming(object, spec, view)?);
            Seen::Ok(work)
        };
        removing().unwrap_or_else(Work::waiting)
    }
}
