//! What each of unmoor's programs watches, and what it plans for.

use std::sync::Arc;

use unmoor_api::names::{FILE_SYSTEM_LABEL, GROUP};

use crate::features::Features;
use crate::index::{Facts, Kind, Object, Table, kinds};
use crate::subject::Subject;
use crate::{guards, trash, volume};

#[derive(Clone, Debug)]
pub enum Duty {
    Operator(Features),
    /// The agent of the node with this name.
    Agent(Arc<str>),
    /// A DataMover's worker on the node with this name.
    Worker(Arc<str>),
}

/// The part of a kind that a program lists and watches. It never sees the rest.
#[derive(Debug, Default)]
pub struct Share {
    /// Only those in unmoor's own namespace.
    pub at_home: bool,
    /// A label that the objects must have.
    pub label: Option<&'static str>,
    /// A field, and the value that it must have.
    pub field: Option<(&'static str, Arc<str>)>,
}

impl Duty {
    /// The kinds to watch at all times, because their objects give rise to subjects.
    pub fn roots(&self) -> Vec<&'static Kind> {
        use kinds::*;
        match self {
            Duty::Operator(features) => {
                let mut roots: Vec<&Kind> = vec![
                    &POLICY,
                    &TEARDOWN,
                    &SLICE,
                    &DEFINITION,
                    &ROLE,
                    &CLAIM,
                    &VOLUME,
                    &CLASS,
                    &NAMESPACE,
                    &LOCAL_VOLUME,
                    &STORAGE_NODE,
                    &FILE_SYSTEM,
                    &MOVER,
                    &MOVEMENT,
                    &SHARED_CLAIM,
                    &SHARED_VOLUME,
                    &WORKFLOW,
                    &PERSISTENT,
                ];
                roots.retain(|kind| features.watches(kind));
                roots
            }
            Duty::Worker(_) => vec![&MOVEMENT],
            Duty::Agent(_) => vec![&LOCAL_VOLUME, &STORAGE_NODE],
        }
    }

    pub fn share_of(&self, kind: &Kind) -> Share {
        let only = |field: &'static str, value: &Arc<str>| Share {
            field: Some((field, value.clone())),
            ..Share::default()
        };
        match self {
            Duty::Agent(node) if *kind == *kinds::LOCAL_VOLUME => only("spec.nodeName", node),
            Duty::Agent(node) if *kind == *kinds::STORAGE_NODE => only("metadata.name", node),
            Duty::Worker(node) if *kind == *kinds::MOVEMENT => only("status.worker.nodeName", node),
            _ if *kind == *kinds::SHARED_CLAIM || *kind == *kinds::SHARED_VOLUME => {
                Share { label: Some(FILE_SYSTEM_LABEL), ..Share::default() }
            }
            _ if *kind == *kinds::AGENT_LEASE || *kind == *kinds::OWN_CAPACITY => {
                Share { at_home: true, ..Share::default() }
            }
            _ => Share::default(),
        }
    }

    /// The subjects that a change to `object` may have brought about.
    pub fn arising_from<'a>(
        &self,
        object: &Object,
        table: impl Fn(&Kind) -> Option<&'a Table>,
    ) -> Vec<Subject> {
        let name = || Arc::from(object.name());
        match (self, &object.facts) {
            (Duty::Agent(_), Facts::LocalVolume(_)) => vec![Subject::Device(name())],
            (Duty::Worker(_), Facts::Movement(_)) => vec![Subject::Copy(object.id.clone())],
            (Duty::Agent(_) | Duty::Worker(_), _) => Vec::new(),
            _ if object.kind.is_alias() => object
                .label(FILE_SYSTEM_LABEL)
                .map(|name| Subject::FileSystem(name.into()))
                .into_iter()
                .collect(),
            (Duty::Operator(features), facts) => {
                let storage = match facts {
                    Facts::LocalVolume(_) => Some(Subject::Volume(name())),
                    Facts::Volume(_) if volume::has_our_marks(object) => Some(Subject::Volume(name())),
                    Facts::Claim(claim) if claim.request.is_some() => Some(Subject::Claim(object.id.clone())),
                    Facts::StorageNode(_) => Some(Subject::Node(name())),
                    Facts::FileSystem(_) => Some(Subject::FileSystem(name())),
                    Facts::Mover(_) => Some(Subject::Mover(name())),
                    Facts::Movement(_) => Some(Subject::Movement(object.id.clone())),
                    Facts::Workflow(_) => Some(Subject::Workflow(object.id.clone())),
                    Facts::Persistent(_) => Some(Subject::Persistent(object.id.clone())),
                    _ => None,
                };
                let storage = storage.filter(|subject| features.plans(subject));
                let own_kinds =
                    || self.roots().into_iter().filter(|kind| kind.group() == GROUP).cloned().collect();
                let guards = guards::concerns(object).then(|| Subject::Guards(own_kinds()));
                let (teardowns, trash) =
                    (Subject::of_teardowns(object, &table), trash::arising_from(object, &table));
                teardowns.into_iter().chain(trash).chain(storage).chain(guards).collect()
            }
        }
    }
}
