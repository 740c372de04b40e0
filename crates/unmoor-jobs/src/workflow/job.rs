//! A workflow, and the objects that its directives stand for.

use std::sync::Arc;

use unmoor_api::{PersistentStorageSpec, WorkflowRef, WorkflowSpec, WorkflowStatus};
use unmoor_core::{Look, Object, Seen, View};

use super::facts::{PERSISTENT, PersistentStorage, Workflow};
use super::{Directive, Rejection};
use crate::movement::MOVEMENT;

pub struct Job<'a> {
    pub object: &'a Object,
    pub spec: &'a WorkflowSpec,
    pub status: &'a WorkflowStatus,
    pub directives: &'a [Result<Directive, Rejection>],
    pub destroys: Option<&'a str>,
    pub view: &'a View<'a>,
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
        })
    }

    pub fn parsed(&self) -> impl Iterator<Item = (usize, &'a Directive)> + use<'a> {
        self.directives.iter().enumerate().filter_map(|(index, parsed)| Some((index, parsed.as_ref().ok()?)))
    }

    pub fn reference(&self) -> WorkflowRef {
        WorkflowRef { name: self.object.name().to_owned(), uid: self.object.uid.to_string() }
    }

    /// The name of the LocalVolume or the DataMovement that a directive makes.
    pub fn child_name(&self, index: usize) -> String {
        format!("job-{}-{index}", self.object.uid)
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

    /// The DataMovement of a copy.
    pub fn movement(&self, index: usize) -> Seen<Option<Arc<Object>>> {
        self.view.get(&MOVEMENT, self.object.namespace(), &self.child_name(index), Look::Live)
    }

    /// The LocalVolume behind `jobdw`, or behind `persistentdw` while this workflow is a consumer.
    pub fn volume(&self, index: usize, directive: &Directive) -> Seen<Option<Arc<Object>>> {
        match directive {
            Directive::Job(_) => super::storage::held_by(self.object, &self.child_name(index), self.view),
            Directive::Use(name) => {
                match self.persistent(name)?.filter(|found| found.spec.consumers.contains(&self.reference()))
                {
                    Some(found) => found.volume(self.view),
                    None => Ok(None),
                }
            }
            _ => Ok(None),
        }
    }

    /// The directive that gives the job this variable.
    pub fn behind(&self, variable: &str) -> Option<(usize, &'a Directive)> {
        self.parsed().find(|(_, directive)| directive.mounted().is_some_and(|(_, name)| name == variable))
    }
}

impl Persistent {
    pub fn volume(&self, view: &View) -> Seen<Option<Arc<Object>>> {
        super::storage::held_by(&self.object, &self.spec.volume_name, view)
    }
}
