//! What there is to plan for.

use std::fmt;
use std::sync::Arc;

use crate::object::Object;
use crate::owner::Owner;

/// One unit of planning. Each field that unmoor writes belongs to one subject.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Subject {
    /// The name of its planner.
    pub planner: &'static str,
    pub id: SubjectId,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum SubjectId {
    /// Whichever object has this `namespace/name`.
    Named(Arc<str>),
    /// One object, and no successor. Its planner is shown its final version.
    Owner(Arc<Owner>),
}

impl SubjectId {
    pub fn of(object: &Object) -> SubjectId {
        SubjectId::Named(object.id.clone())
    }

    /// For a name that has no namespace.
    pub fn named(name: &str) -> SubjectId {
        SubjectId::Named(["/", name].concat().into())
    }

    pub fn owner(owner: Owner) -> SubjectId {
        SubjectId::Owner(Arc::new(owner))
    }

    /// The namespace and the name.
    pub fn names(&self) -> (&str, &str) {
        match self {
            SubjectId::Named(id) => id.split_once('/').unwrap_or_default(),
            SubjectId::Owner(owner) => (&owner.namespace, &owner.name),
        }
    }

    pub fn name(&self) -> &str {
        self.names().1
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.id {
            SubjectId::Named(id) => write!(formatter, "{} {}", self.planner, id.trim_start_matches('/')),
            SubjectId::Owner(owner) => owner.fmt(formatter),
        }
    }
}
