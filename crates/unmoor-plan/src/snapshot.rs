//! What a planner can see.

use std::cell::RefCell;
use std::sync::Arc;

use foldhash::HashMap;
use jiff::Timestamp;
use unmoor_api::names::{OPERATOR_NAME, OWNER_UID_LABEL};
use unmoor_api::{Finding, Home, LabelOperator, Reason};

use crate::action::Target;
use crate::errand::Local;
use crate::finding;
use crate::index::{Facts, Kind, Look, Object, Query, Scope, VolumeFacts, kinds};

pub type Objects = Arc<[Arc<Object>]>;

/// Found, or why not. An error never means "nothing there".
pub type Lookup<T> = Result<T, Unseen>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unseen {
    /// Nobody has asked yet. A plan that met this is thrown away, and made again after a fetch.
    NotLoaded,
    /// The cluster does not serve the kind, or only under another `apiVersion`.
    NotServed {
        served_as: Option<String>,
    },
    Forbidden {
        verb: &'static str,
        resource: String,
    },
    Failed(String),
}

impl Unseen {
    pub fn explain(&self, kind: &Kind) -> String {
        finding::unseen(kind, self).to_string()
    }
}

/// What discovery says of a kind.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KindInfo {
    pub plural: String,
    pub namespaced: bool,
}

impl KindInfo {
    /// As RBAC and kubectl write it, and the name of its CustomResourceDefinition if it has one.
    pub fn resource(&self, kind: &Kind) -> String {
        if kind.group().is_empty() {
            self.plural.clone()
        } else {
            format!("{}.{}", self.plural, kind.group())
        }
    }
}

pub trait Snapshot {
    /// Sorted by namespace and name.
    fn read(&self, query: &Query) -> Lookup<Objects>;

    fn describe(&self, kind: &Kind) -> Lookup<KindInfo>;
}

/// What a planner is told besides the snapshot.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    pub now: Timestamp,
    pub home: Home,
    /// Writes that failed when last tried.
    pub failures: Vec<Failure>,
    /// The subject as it was when it went, if a watch saw that.
    pub last_seen: Option<Arc<Object>>,
    /// For an agent or a worker: what it knows of its node.
    pub local: Option<Local>,
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub target: Target,
    pub message: String,
}

/// A snapshot made of answers to single queries. Anything else is not loaded.
#[derive(Clone, Debug, Default)]
pub struct Reads {
    pub(crate) queries: HashMap<Query, Lookup<Objects>>,
    pub(crate) kinds: HashMap<Kind, Lookup<KindInfo>>,
}

impl Reads {
    pub fn insert(&mut self, query: Query, info: Lookup<KindInfo>, objects: Lookup<Objects>) {
        self.kinds.entry(query.kind.clone()).or_insert(info);
        self.queries.insert(query, objects);
    }
}

impl Snapshot for Reads {
    fn read(&self, query: &Query) -> Lookup<Objects> {
        self.queries.get(query).cloned().unwrap_or(Err(Unseen::NotLoaded))
    }

    fn describe(&self, kind: &Kind) -> Lookup<KindInfo> {
        self.kinds.get(kind).cloned().unwrap_or(Err(Unseen::NotLoaded))
    }
}

/// A planner's window on a snapshot. It notes each read, to wake the planner and to confirm its plan.
pub struct View<'a> {
    snapshot: &'a dyn Snapshot,
    pub inputs: &'a Inputs,
    reads: RefCell<Reads>,
}

/// A lookup that failed, as a blocker.
pub type Seen<T> = Result<T, Box<Finding>>;

impl<'a> View<'a> {
    pub fn new(snapshot: &'a dyn Snapshot, inputs: &'a Inputs) -> View<'a> {
        View { snapshot, inputs, reads: RefCell::default() }
    }

    pub fn snapshot(&self) -> &'a dyn Snapshot {
        self.snapshot
    }

    /// The namespace that unmoor is installed in.
    pub fn home(&self) -> &'a str {
        self.inputs.home.name()
    }

    pub fn into_reads(self) -> Reads {
        self.reads.into_inner()
    }

    pub fn read(&self, query: &Query) -> Lookup<Objects> {
        if query.scope.is_empty() {
            return Ok(Objects::default());
        }
        let queries = &mut self.reads.borrow_mut().queries;
        queries.entry(query.clone()).or_insert_with(|| self.snapshot.read(query)).clone()
    }

    pub fn describe(&self, kind: &Kind) -> Seen<KindInfo> {
        let kinds = &mut self.reads.borrow_mut().kinds;
        let info = kinds.entry(kind.clone()).or_insert_with(|| self.snapshot.describe(kind));
        info.clone().map_err(|cause| finding::unseen(kind, &cause))
    }

    /// Keeps a kind watched, and tells whether it can be read.
    pub fn probe(&self, kind: &Kind) -> Seen<()> {
        self.list(&Query::new(kind, Scope::Nothing, Look::Cached)).map(drop)
    }

    pub fn list(&self, query: &Query) -> Seen<Objects> {
        let definition = kinds::definition(&query.kind);
        // Clusters serve it under v1beta1, v1beta2 or v1, which agree on all that is read.
        if query.kind == *kinds::GROUP_SNAPSHOT {
            return self.list_as_served(query, definition.as_deref());
        }
        self.list_defined_by(query, definition.as_deref())
    }

    /// Like [`View::list_defined_by`], under another API version if the query's own is not served.
    pub fn list_as_served(&self, query: &Query, definition: Option<&str>) -> Seen<Objects> {
        match self.read(query) {
            Err(Unseen::NotServed { served_as: Some(version) }) => {
                let kind = Kind::new(&version, query.kind.name());
                self.list_defined_by(&Query { kind, ..query.clone() }, definition)
            }
            _ => self.list_defined_by(query, definition),
        }
    }

    /// Like [`View::list`], for a kind that `definition` defines. Discovery's silence alone proves
    /// nothing, but once the definition is gone, so are its objects.
    pub fn list_defined_by(&self, query: &Query, definition: Option<&str>) -> Seen<Objects> {
        match (self.read(query), definition) {
            (Err(Unseen::NotServed { .. }), Some(name)) if self.definition(name, query.look)?.is_none() => {
                Ok(Objects::default())
            }
            (answer, _) => answer.map_err(|cause| finding::unseen(&query.kind, &cause)),
        }
    }

    pub fn get(&self, kind: &Kind, namespace: &str, name: &str, look: Look) -> Seen<Option<Arc<Object>>> {
        Ok(self.list(&Query::named(kind, namespace, name, look))?.first().cloned())
    }

    pub fn definition(&self, name: &str, look: Look) -> Seen<Option<Arc<Object>>> {
        self.get(&kinds::DEFINITION, "", name, look)
    }

    /// Whether the deletion of one of unmoor's own objects is meant for it, and not for its whole kind.
    /// An object that is older than its definition has sat out the deletion of an earlier one.
    pub fn definition_stands(&self, object: &Object) -> Seen<bool> {
        let found = self.definition(&kinds::definition(&object.kind).unwrap_or_default(), Look::Live)?;
        Ok(found.is_some_and(|found| !found.terminating && found.created <= object.created))
    }

    /// Every object of a kind, in every namespace.
    pub fn all(&self, kind: &Kind, look: Look) -> Seen<Objects> {
        self.list(&Query::new(kind, Scope::All, look))
    }

    /// The claim that has a volume, by UID.
    pub fn claim_of(&self, volume: &VolumeFacts, look: Look) -> Seen<Option<Arc<Object>>> {
        let (namespace, name) = volume.claim_name();
        if volume.claim_uid.is_empty() {
            return Ok(None);
        }
        Ok(self.get(&kinds::CLAIM, namespace, name, look)?.filter(|claim| *claim.uid == volume.claim_uid))
    }

    /// The volume that a claim has, by UID.
    pub fn volume_of(&self, claim: &Object, look: Look) -> Seen<Option<Arc<Object>>> {
        let Some(name) = claim.bound_volume() else { return Ok(None) };
        let is_its =
            |found: &Arc<Object>| found.volume().is_some_and(|volume| volume.claim_uid == *claim.uid);
        Ok(self.get(&kinds::VOLUME, "", name, look)?.filter(is_its))
    }

    /// The Teardowns of the owner with this UID.
    pub fn records_of(&self, uid: &str, look: Look) -> Seen<Objects> {
        self.list(&Query::new(&kinds::TEARDOWN, Scope::All, look).labelled(
            OWNER_UID_LABEL,
            LabelOperator::In,
            uid,
        ))
    }

    /// When a Lease in unmoor's namespace lapses. `None` if nobody holds it.
    pub fn held_until(&self, lease: &str) -> Seen<Option<Timestamp>> {
        let found = self.get(&kinds::AGENT_LEASE, self.home(), lease, Look::Live)?;
        let Some(Facts::Lease { expires, .. }) = found.as_ref().map(|lease| &lease.facts) else {
            return Ok(None);
        };
        Ok(expires.filter(|expires| *expires > self.inputs.now))
    }

    /// The rights and definitions that the operator at work says it lacks.
    pub fn operator_trouble(&self) -> Option<String> {
        self.held_until(OPERATOR_NAME).ok()??;
        let found = self.get(&kinds::AGENT_LEASE, self.home(), OPERATOR_NAME, Look::Live).ok()??;
        if let Facts::Lease { trouble, .. } = &found.facts { trouble.clone() } else { None }
    }

    pub fn policies(&self) -> Seen<Objects> {
        self.all(&kinds::POLICY, Look::Live)
    }

    /// The writes that failed, as blockers.
    pub fn refusals(&self) -> impl Iterator<Item = (&Target, Finding)> {
        self.inputs.failures.iter().map(|Failure { target, message }| {
            (
                target,
                finding::named(
                    Reason::Refused,
                    &target.kind,
                    &target.namespace,
                    &target.name,
                    message.clone(),
                ),
            )
        })
    }
}
