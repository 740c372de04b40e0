//! What a planner can see.

use std::cell::RefCell;
use std::sync::Arc;

use jiff::Timestamp;
use unmoor_api::names::OPERATOR_NAME;
use unmoor_api::{Finding, Home, Reason};

use crate::facts::{Facts, VolumeFacts};
use crate::kind::Kind;
use crate::lookup::{KindInfo, Lookup, Objects, Seen, Unseen};
use crate::object::Object;
use crate::query::{Look, Query, Scope};
use crate::served::ServedKinds;
use crate::snapshot::{Reads, Snapshot};
use crate::target::Target;
use crate::{finding, kinds};

/// What a planner is told besides the snapshot.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    pub now: Timestamp,
    pub home: Home,
    /// Writes that failed when last tried.
    pub failures: Vec<Failure>,
    /// The subject as it was when it went, if a watch saw that.
    pub last_seen: Option<Arc<Object>>,
    /// Those of unmoor's own kinds that this program serves.
    pub served: Arc<[Kind]>,
    /// What discovery told a command. The operator has the definitions instead.
    pub served_kinds: Option<Arc<ServedKinds>>,
    /// Catalogue entries that a command was given.
    pub entries: Objects,
    /// Custom resources that the catalogue does not name count as users of claims too.
    pub searches: bool,
}

impl Inputs {
    /// For a command that foresees what the operator will do, and so must know no more than it.
    pub fn as_operator(&self) -> Inputs {
        Inputs { entries: Objects::default(), searches: false, ..self.clone() }
    }
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub target: Target,
    /// A digest of what was to be written.
    pub(crate) change: u64,
    pub message: String,
}

/// A planner's window on a snapshot. It notes each read, to wake the planner and to confirm its plan.
pub struct View<'a> {
    snapshot: &'a dyn Snapshot,
    pub inputs: &'a Inputs,
    reads: RefCell<Reads>,
}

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

    /// Whether a read so far has yet to be fetched, so that this run is in vain.
    pub fn lacks_answers(&self) -> bool {
        self.reads.borrow().queries.values().any(|answer| matches!(answer, Err(Unseen::NotLoaded)))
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
        self.discover(kind).map_err(|cause| finding::unseen(kind, &cause))
    }

    /// `kind`, under another API version if its own is not served.
    pub fn as_served(&self, kind: &Kind) -> Kind {
        match self.discover(kind) {
            Err(Unseen::NotServed { served_as: Some(version) }) => Kind::new(&version, kind.name()),
            _ => kind.clone(),
        }
    }

    fn discover(&self, kind: &Kind) -> Lookup<KindInfo> {
        let kinds = &mut self.reads.borrow_mut().kinds;
        kinds.entry(kind.clone()).or_insert_with(|| self.snapshot.describe(kind)).clone()
    }

    /// Keeps a kind watched, and tells whether it can be read.
    pub fn probe(&self, kind: &Kind) -> Seen<()> {
        self.list(&Query::new(kind, Scope::Nothing, Look::Cached)).map(drop)
    }

    pub fn list(&self, query: &Query) -> Seen<Objects> {
        let definition = || kinds::definition(&query.kind);
        match self.read(query) {
            // Clusters serve it under v1beta1, v1beta2 or v1, which agree on all that is read.
            Err(_) if query.kind == *kinds::GROUP_SNAPSHOT => {
                self.list_as_served(query, definition().as_deref())
            }
            answer => answer.or_else(|_| self.list_defined_by(query, definition().as_deref())),
        }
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
        if volume.claim_uid().is_empty() {
            return Ok(None);
        }
        Ok(self.get(&kinds::CLAIM, namespace, name, look)?.filter(|claim| *claim.uid == *volume.claim_uid()))
    }

    /// The volume that a claim has, by UID.
    pub fn volume_of(&self, claim: &Object, look: Look) -> Seen<Option<Arc<Object>>> {
        let Some(name) = claim.bound_volume() else { return Ok(None) };
        let is_its =
            |found: &Arc<Object>| found.volume().is_some_and(|volume| *volume.claim_uid() == *claim.uid);
        Ok(self.get(&kinds::VOLUME, "", name, look)?.filter(is_its))
    }

    /// When a Lease in unmoor's namespace lapses. `None` if nobody holds it.
    pub fn held_until(&self, lease: &str) -> Seen<Option<Timestamp>> {
        let found = self.get(&kinds::OWN_LEASE, self.home(), lease, Look::Live)?;
        let Some(Facts::Lease { expires, .. }) = found.as_ref().map(|lease| &lease.facts) else {
            return Ok(None);
        };
        Ok(expires.filter(|expires| *expires > self.inputs.now))
    }

    /// The rights and definitions that the operator at work says it lacks.
    pub fn operator_trouble(&self) -> Option<String> {
        self.held_until(OPERATOR_NAME).ok()??;
        let found = self.get(&kinds::OWN_LEASE, self.home(), OPERATOR_NAME, Look::Live).ok()??;
        if let Facts::Lease { trouble, .. } = &found.facts { trouble.clone() } else { None }
    }

    /// The writes that failed, as blockers.
    pub fn refusals(&self) -> impl Iterator<Item = (&Target, Finding)> {
        self.inputs.failures.iter().map(|Failure { target, message, .. }| {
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
