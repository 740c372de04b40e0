//! Leaving a cluster: what `unmoor uninstall` shows, and each of its writes.

mod marks;
mod retain;
mod survey;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use unmoor_api::names::{
    AGGREGATE_LABEL, FILE_SYSTEM_LABEL, KEEP_ANNOTATION, MOVER_LABEL, NAMESPACE_LABEL, POLICY_DEFINITION,
    POLICY_ROLE_PREFIX, UNINSTALLING_ANNOTATION, agent_lease,
};
use unmoor_core::sequence::Work;
use unmoor_core::{
    Action, Deletable, Exception, Kind, Kinds, Look, Object, Query, Scope, Seen, ServedKinds, Unused, View,
    finding, kinds, text, trash_mark,
};
use unmoor_jobs::MOVER;
use unmoor_teardown::POLICY;
use unmoor_volume::{LOCAL_VOLUME, STORAGE_NODE, Volume};

pub use survey::Survey;

/// The admission policies that could refuse the deletes of an uninstall. The others go last.
const GUARDS: [&str; 4] = ["unmoor-refuse-delete", "unmoor-cover", "unmoor-cover-class", "unmoor-trash"];

/// What a person can do about an uninstall that has stopped.
pub fn ways_out() -> String {
    format!(
        "To finish it, run `unmoor uninstall` again. To go on using unmoor instead, apply its manifests and run \
         `kubectl annotate crd/{POLICY_DEFINITION} {UNINSTALLING_ANNOTATION}-`"
    )
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UninstallStep {
    StandDown,
    Guards,
    Volumes,
    Marks,
    Policies,
    Definitions,
    Rest,
}

impl UninstallStep {
    /// Marks are swept before the policies go, since those tell where to look, and again for a write that
    /// an operator had under way. The roles go last, since the sweep may have its rights from them.
    pub const ORDER: [UninstallStep; 8] = {
        use UninstallStep::*;
        [StandDown, Guards, Volumes, Marks, Policies, Marks, Definitions, Rest]
    };
}

pub struct Uninstall {
    /// The names of the definitions of unmoor's own kinds.
    definitions: Vec<String>,
    /// The kinds that bear unmoor's finalizers and marks, or may.
    kinds: Vec<Kind>,
    /// Others, that could not be looked at.
    unlisted: Vec<Kind>,
}

impl Uninstall {
    pub fn find(own: &Kinds, served_kinds: &ServedKinds, view: &View) -> Seen<Uninstall> {
        let kinds = marks::kinds_to_sweep(served_kinds, view)?;
        let all = served_kinds.collectable().map(|served| &served.kind);
        let unlisted = all.filter(|kind| !kinds.contains(kind) && marks::with_marks(kind, view).is_err());
        let definitions = own.all().filter_map(|spec| kinds::definition(spec.kind)).collect();
        Ok(Uninstall { definitions, unlisted: unlisted.cloned().collect(), kinds })
    }

    /// What is there of all that `unmoor crds` prints.
    fn installed(&self, view: &View) -> Seen<Vec<Arc<Object>>> {
        let manifests = unmoor_api::manifests(&view.inputs.home);
        let others = manifests.iter().filter(|manifest| manifest["kind"] != kinds::DEFINITION.name()).map(
            |manifest| {
                let kind = Kind::new(text(&manifest["apiVersion"]), text(&manifest["kind"]));
                view.get(&kind, "", text(&manifest["metadata"]["name"]), Look::Live)
            },
        );
        // Asks every question before it gives up, so that one round of fetches answers them all.
        let found = Vec::from_iter(
            self.definitions.iter().map(|name| view.definition(name, Look::Live)).chain(others),
        );
        found.into_iter().filter_map(Result::transpose).collect()
    }

    /// No work means that the step is done.
    pub fn work(&self, step: UninstallStep, view: &View) -> Seen<Work> {
        match step {
            UninstallStep::StandDown => {
                let definition = view.definition(POLICY_DEFINITION, Look::Live)?;
                let unmarked = definition.filter(|found| !found.marks().uninstalling);
                Ok(Work::doing(
                    unmarked.map(|found| Action::annotate(&found, UNINSTALLING_ANNOTATION, "true")),
                ))
            }
            // Either would let a delete through that unmoor holds back.
            UninstallStep::Guards | UninstallStep::Marks
                if let writes = retain::writes(view)?
                    && !writes.is_empty() =>
            {
                Ok(Work::doing(writes))
            }
            UninstallStep::Guards => {
                Ok(remove(self.installed(view)?.iter().filter(|found| GUARDS.contains(&found.name()))))
            }
            UninstallStep::Volumes => {
                let mut work = Work::default();
                for object in view.all(&LOCAL_VOLUME, Look::Live)?.iter() {
                    work.add(Volume::of(object).map_or(Ok(Work::default()), |volume| let_go(&volume, view))?);
                }
                work.add(remove_workers(view)?);
                // The garbage collector may not notice owners that go with their definition.
                if !view.all(&STORAGE_NODE, Look::Live)?.is_empty() {
                    work.add(remove(view.list(&unmoor_volume::capacities(view))?.iter()));
                }
                Ok(work)
            }
            UninstallStep::Marks => {
                // A role that is being deleted goes with its finalizer, and takes its rights along.
                let others = Vec::from_iter(self.kinds.iter().filter(|kind| **kind != *kinds::ROLE).cloned());
                Ok(Work::doing(marks::sweep(&others, view)?))
            }
            UninstallStep::Policies => Ok(remove(view.all(&POLICY, Look::Live)?.iter())),
            UninstallStep::Definitions => {
                let mut definitions = self.installed(view)?;
                definitions.retain(|found| found.kind == *kinds::DEFINITION);
                // The one that holds operators back goes last.
                let is_alone = definitions.len() == 1;
                Ok(remove(definitions.iter().filter(|found| is_alone || found.name() != POLICY_DEFINITION)))
            }
            UninstallStep::Rest => match marks::sweep(std::slice::from_ref(&kinds::ROLE), view)? {
                clearing if clearing.is_empty() => {
                    Ok(remove(self.installed(view)?.iter().chain(&policy_roles(view)?)))
                }
                clearing => Ok(Work::doing(clearing)),
            },
        }
    }
}

fn remove<'a>(objects: impl Iterator<Item = &'a Arc<Object>>) -> Work {
    remove_unused(objects.filter_map(|object| Unused::by_kind(object)))
}

fn remove_unused<'a>(all: impl Iterator<Item = Unused<'a, impl Deletable>>) -> Work {
    let mut work = Work::default();
    for unused in all {
        let object = unused.object();
        work.add(
            Action::delete(unused)
                .map_or_else(|| Work::waiting(finding::terminating(object)), |d| Work::doing([d])),
        );
    }
    work
}

fn policy_roles(view: &View) -> Seen<Vec<Arc<Object>>> {
    let is_of_a_policy = |role: &&Arc<Object>| {
        role.name().starts_with(POLICY_ROLE_PREFIX) && role.label(AGGREGATE_LABEL).is_some()
    };
    Ok(view.all(&kinds::ROLE, Look::Live)?.iter().filter(is_of_a_policy).cloned().collect())
}

/// Deletes a LocalVolume and keeps its data. A running agent detaches the device first.
fn let_go(volume: &Volume, view: &View) -> Seen<Work> {
    let object = volume.object;
    let published = view.get(&kinds::VOLUME, "", object.name(), Look::Live)?;
    // What is in the trash stays, so the release must not take it for its own.
    if let Some(trashed) =
        published.filter(|found| volume.is_behind(found) && trash_mark::own_mark(found).is_some())
    {
        return Ok(Work::doing([marks::clear(&trashed, view)?]));
    }
    let has_agent = view.held_until(&agent_lease(&volume.spec.node_name))?.is_some();
    Ok(if !object.keeps_all() {
        Work::doing([Action::annotate(object, KEEP_ANNOTATION, "true")])
    } else if !object.terminating {
        Work::doing(Action::discard(object))
    } else if !has_agent && !volume.is_abandoned() {
        Work::doing(volume.abandon())
    } else {
        let work = unmoor_volume::release_work(volume, view);
        if work.is_done() { Work::waiting(finding::terminating(object)) } else { work }
    })
}

/// The movers' DaemonSets, and then the claims and volumes through which they had each file system.
fn remove_workers(view: &View) -> Seen<Work> {
    let at_home = |kind: &Kind, label: &str| -> Seen<Vec<Arc<Object>>> {
        let all = view.list(&Query::new(kind, Scope::All, Look::Live).within(view.home()))?;
        Ok(all.iter().filter(|found| found.label(label).is_some()).cloned().collect())
    };
    let has_movers = !view.all(&MOVER, Look::Live)?.is_empty();
    let mut going = if has_movers { at_home(&kinds::DAEMON_SET, MOVER_LABEL)? } else { Vec::new() };
    going.extend(at_home(&kinds::CLAIM, FILE_SYSTEM_LABEL)?);
    if going.is_empty() {
        let is_theirs = |found: &&Arc<Object>| {
            found.label(FILE_SYSTEM_LABEL).is_some() && found.label(NAMESPACE_LABEL) == Some(view.home())
        };
        going.extend(view.all(&kinds::VOLUME, Look::Live)?.iter().filter(is_theirs).cloned());
    }
    let erases = |found: &Arc<Object>| {
        let volume = view.volume_of(found, Look::Live).map(|bound| bound.unwrap_or(found.clone()));
        volume.map_or(true, |volume| volume.volume().is_some_and(|facts| !facts.retained))
    };
    Ok(remove_unused(
        going
            .iter()
            .filter(|found| !erases(found))
            .map(|found| Unused::excepted(found, Exception::WorkersOwn)),
    ))
}
