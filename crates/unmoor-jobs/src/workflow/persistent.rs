//! A PersistentStorage's own planner: its volume, its stale consumers, and its deletion.

use std::sync::Arc;

use unmoor_api::names::PERSISTENT_FINALIZER;
use unmoor_api::{Finding, PersistentState, PersistentStatus, PersistentStorageSpec, Reason, WorkflowRef};
use unmoor_core::finding::{self, Conditions, SHOWN};
use unmoor_core::sequence::{self, Step, Work};
use unmoor_core::{Action, KindSpec, Look, Object, Plan, Planner, Seen, StatusWrite, SubjectId, View, each};
use unmoor_volume::LOCAL_VOLUME;

use super::directive::Storage;
use super::facts::{PERSISTENT, PersistentStorage, WORKFLOW};
use super::{facts, results, storage};

struct Held<'a> {
    object: &'a Object,
    spec: &'a PersistentStorageSpec,
    view: &'a View<'a>,
}

pub static PERSISTENT_SPEC: KindSpec = KindSpec {
    verbs: &["create", "patch", "delete"],
    blockers: Some(|object| object.own::<PersistentStorage>().map_or(&[], |facts| &facts.status.blockers)),
    takes: |object, view| Ok(Vec::from_iter(Held::of(object, view).map_or(Ok(None), |held| held.volume())?)),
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
    let work = Held { object, spec: &facts.spec, view }.upkeep().unwrap_or_else(Work::waiting);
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
    Plan { status: report.into_iter().collect(), ..Plan::doing(work.actions) }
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
        Some(Held { object, spec: &object.own::<PersistentStorage>()?.spec, view })
    }

    fn exists(&self, workflow: &WorkflowRef) -> Seen<bool> {
        let found = self.view.get(&WORKFLOW, self.object.namespace(), &workflow.name, Look::Live)?;
        Ok(found.is_some_and(|found| *found.uid == workflow.uid))
    }

    fn volume(&self) -> Seen<Option<Arc<Object>>> {
        storage::held_by(self.object, &self.spec.volume_name, self.view)
    }

    fn still_with_its_workflow(&self) -> Seen<Option<Arc<Object>>> {
        let found = self.view.get(&LOCAL_VOLUME, "", &self.spec.volume_name, Look::Live)?;
        Ok(found.filter(|_| self.spec.results_of.is_some()))
    }

    fn upkeep(&self) -> Seen<Work> {
        let Held { object, spec, view } = *self;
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
        let volume = self.volume()?;
        let is_stale = |id: &str| !spec.consumers.iter().any(|consumer| id.starts_with(&consumer.uid));
        let unmounting = volume.iter().flat_map(|volume| storage::unmount(volume, is_stale).actions).next();
        if unmounting.is_some() {
            return Ok(Work::doing(unmounting));
        }
        if object.terminating {
            let release = || Work::doing(Action::set_finalizer(object, PERSISTENT_FINALIZER, false));
            return Ok(
                sequence::advance(std::slice::from_ref(self)).map_or_else(release, |position| position.work)
            );
        }
        let lost_owner = match &spec.owner {
            Some(owner) if !self.exists(owner)? => Some(owner),
            _ => None,
        };
        Ok(match (Action::set_finalizer(object, PERSISTENT_FINALIZER, true), lost_owner, volume) {
            // It came after its creator's Teardown, and nothing has been made for it.
            (Some(_), Some(_), None) if spec.state == PersistentState::Creating => {
                Work::doing(Action::discard(object))
            }
            (Some(hold), ..) => Work::doing([hold]),
            (_, Some(owner), _) => {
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
            (.., Some(volume)) => storage::until_available(&volume),
            (.., None) if spec.state == PersistentState::Creating => {
                let (name, profile) = (object.name().to_owned(), spec.profile.clone());
                let wanted = Storage {
                    name,
                    storage_type: spec.storage_type,
                    bytes: spec.capacity.bytes().unwrap_or_default(),
                    profile,
                };
                wanted.create(&spec.volume_name, &spec.node_name, object, view)?
            }
            (.., None) if let Some(volume) = self.still_with_its_workflow()? => Work::waiting(
                finding::about(Reason::StoragePending, &volume, "has yet to be handed over by its workflow"),
            ),
            (.., None) => {
                let message = "is gone, and is not made again".to_owned();
                Work::waiting(finding::named(
                    Reason::DataMissing,
                    &LOCAL_VOLUME,
                    "",
                    &spec.volume_name,
                    message,
                ))
            }
        })
    }
}

impl Step for Held<'_> {
    fn gate(&self) -> Vec<Finding> {
        consumers(self.object, self.spec)
    }

    fn work(&self, _: Look) -> Work {
        let removing = self.volume().and_then(|volume| {
            volume.map_or(Ok(Work::default()), |volume| storage::remove(&volume, self.object, self.view))
        });
        removing.unwrap_or_else(Work::waiting)
    }
}
