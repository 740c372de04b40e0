//! A workflow, and the objects that its directives stand for.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use jiff::Timestamp;
use unmoor_api::names::OWNER_UID_LABEL;
use unmoor_api::{
    LabelOperator, PersistentStorageSpec, WorkflowRef, WorkflowSpec, WorkflowState, WorkflowStatus,
};
use unmoor_core::{Look, Object, Query, Scope, Seen, View, Work};
use unmoor_volume::absence;

use super::directive::Storage;
use super::facts::{PERSISTENT, PersistentStorage, Workflow};
use super::storage::{self, Part};
use super::{Directive, Rejection};
use crate::movement::MOVEMENT;

pub struct Job<'a> {
    pub object: &'a Object,
    pub spec: &'a WorkflowSpec,
    pub status: &'a WorkflowStatus,
    pub directives: &'a [Result<Directive, Rejection>],
    pub destroys: Option<&'a str>,
    pub view: &'a View<'a>,
    /// The nodes that have work left, and cannot do it.
    pub down: RefCell<BTreeSet<String>>,
    /// When this plan stops being right.
    pub wake_at: Cell<Option<Timestamp>>,
}

/// A PersistentStorage.
pub struct Persistent {
    pub object: Arc<Object>,
    pub spec: PersistentStorageSpec,
}

impl<'a> Job<'a> {
    pub fn of(object: &'a Object, view: &'a View<'a>) -> Option<Job<'a>> {
        let facts = object.own::<Workflow>()?;
        // A copy of the annotation on another object names another UID.
        let destroys = facts.destroys.strip_prefix(&*object.uid).and_then(|rest| rest.strip_prefix(':'));
        Some(Job {
            object,
            spec: &facts.spec,
            status: &facts.status,
            directives: &facts.directives,
            destroys,
            view,
            down: RefCell::default(),
            wake_at: Cell::default(),
        })
    }

    pub fn parsed(&self) -> impl Iterator<Item = (usize, &'a Directive)> + use<'a> {
        self.directives.iter().enumerate().filter_map(|(index, parsed)| Some((index, parsed.as_ref().ok()?)))
    }

    pub fn reference(&self) -> WorkflowRef {
        WorkflowRef { name: self.object.name().to_owned(), uid: self.object.uid.to_string() }
    }

    pub fn may_have_run(&self) -> bool {
        self.object.own::<Workflow>().is_some_and(Workflow::may_have_run)
    }

    /// Whether it makes or mounts anything on a node.
    pub fn has_storage(&self) -> bool {
        self.parsed().any(|(_, directive)| directive.mounted().is_some() || directive.local().is_some())
    }

    /// Empty until they are known.
    pub fn nodes(&self) -> &'a [String] {
        match &self.spec.node_names[..] {
            [] => self.status.node_name.as_slice(),
            named => named,
        }
    }

    /// Whether a directive has work in a state.
    pub fn works_in(&self, directive: &Directive, state: WorkflowState) -> bool {
        use WorkflowState::*;
        let is_local = |variable: &String| self.behind(variable).is_some_and(|(_, it)| it.local().is_some());
        match directive {
            _ if state == Proposal || state == Teardown => true,
            Directive::Job(_) | Directive::Use(_) => [Setup, PreRun, PostRun].contains(&state),
            Directive::Create(_) => state == Setup || (state == PreRun && self.spec.defer_nodes),
            Directive::Destroy(_) => false,
            Directive::Copy(DataIn, places)
                if self.spec.defer_nodes && places.iter().flat_map(|place| &place.variable).any(is_local) =>
            {
                state == PreRun
            }
            Directive::Copy(when, _) => state == *when,
        }
    }

    /// The name of the LocalVolume or the DataMovement that a directive makes for the node at this position.
    pub fn child_name(&self, index: usize, part: usize) -> String {
        let name = format!("job-{}-{index}", self.object.uid);
        if part == 0 { name } else { format!("{name}-{part}") }
    }

    /// The job's own mount of its storage, or the one for its copies.
    pub fn mount_id(&self, for_copies: bool) -> String {
        format!("{}{}", self.object.uid, if for_copies { "-copy" } else { "" })
    }

    pub fn persistent(&self, name: &str) -> Seen<Option<Persistent>> {
        let found = self.view.get(&PERSISTENT, self.object.namespace(), name, Look::Live)?;
        Ok(found.and_then(|object| {
            Some(Persistent { spec: object.own::<PersistentStorage>()?.spec.clone(), object })
        }))
    }

    /// The name of the PersistentStorage that has the folder of a shared `jobdw`. Its user may have to type it.
    pub fn scratch_name(&self, index: usize) -> String {
        format!("scratch-{:.8}-{index}", self.object.uid)
    }

    /// The PersistentStorage behind a shared `jobdw`, or behind `persistentdw` while this workflow is a consumer.
    pub fn storage(&self, index: usize, directive: &Directive) -> Seen<Option<Persistent>> {
        Ok(match directive {
            Directive::Job(wanted) if wanted.is_shared() => self
                .persistent(&self.scratch_name(index))?
                .filter(|found| found.spec.volume_name == self.child_name(index, 0)),
            Directive::Use(name) => {
                self.persistent(name)?.filter(|it| it.spec.consumers.contains(&self.reference()))
            }
            _ => None,
        })
    }

    /// The DataMovements of a copy, by the position of their node.
    pub fn movements(&self, index: usize) -> Seen<BTreeMap<usize, Arc<Object>>> {
        let query = Query::new(&MOVEMENT, Scope::All, Look::Live).within(self.object.namespace());
        let all = self.view.list(&query.labelled(OWNER_UID_LABEL, LabelOperator::In, &self.object.uid))?;
        let first = self.child_name(index, 0);
        let part = |found: &Object| match found.name().strip_prefix(&first)? {
            "" => Some(0),
            rest => rest.strip_prefix('-')?.parse().ok(),
        };
        Ok(all.iter().filter_map(|found| Some((part(found)?, found.clone()))).collect())
    }

    /// The LocalVolumes that the workflow itself holds for a directive: a `jobdw`, or its mounts of shared storage.
    pub fn own_parts(&self, index: usize) -> Seen<Vec<Part>> {
        // A status that was lost takes the one node's name with it, and its volume is found all the same.
        let nodes = self.nodes().iter().cloned().chain(self.nodes().is_empty().then(String::new));
        let places = nodes.enumerate().map(|(part, node)| (node, self.child_name(index, part)));
        storage::parts(self.object, places.collect(), self.view)
    }

    /// The LocalVolumes through which a directive's storage is mounted.
    pub fn parts(&self, index: usize, directive: &Directive) -> Seen<Vec<Part>> {
        match (directive, self.storage(index, directive)?) {
            (Directive::Use(_), Some(found)) if found.spec.folder.is_none() => found.parts(self.view),
            (Directive::Job(_) | Directive::Use(_), _) => self.own_parts(index),
            _ => Ok(Vec::new()),
        }
    }

    /// The directive that gives the job this variable.
    pub fn behind(&self, variable: &str) -> Option<(usize, &'a Directive)> {
        self.parsed().find(|(_, directive)| directive.mounted().is_some_and(|(_, name)| name == variable))
    }

    /// For a node that the state would have to wait for: whether it is completed without. Either way the status
    /// names a node that is down.
    pub fn does_without(&self, node: &str) -> bool {
        let is_down = absence(node, self.view).is_some();
        self.down.borrow_mut().extend(is_down.then(|| node.to_owned()));
        is_down && self.spec.force_ready
    }

    /// Whether `forceReady` has completed Setup without this part. Its node may be back since.
    pub fn never_got(&self, part: &Part) -> bool {
        let is_left_out = self.spec.force_ready && part.volume.is_none();
        self.down.borrow_mut().extend(is_left_out.then(|| part.node.clone()));
        is_left_out
    }

    /// A lost node is still told what to do, for when it returns, and is not waited for.
    pub fn on_node(&self, node: &str, mut work: Work) -> Work {
        if !work.waiting_for.is_empty() && self.does_without(node) {
            work.waiting_for.clear();
        }
        work
    }
}

impl Persistent {
    pub fn storage(&self) -> Storage {
        Storage::stored(&self.object, &self.spec)
    }

    pub fn parts(&self, view: &View) -> Seen<Vec<Part>> {
        storage::parts_of(&self.object, &self.spec, view)
    }
}
