//! The lookups that all explanations share. Whatever fails is noted by the snapshot, as a gap in the answer.

use std::cell::{Cell, OnceCell, RefCell};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use serde_json::Value;
use unmoor_api::marks::is_custom_group;
use unmoor_api::names::TRASH_FINALIZER;
use unmoor_api::{Finding, Phase, readable_duration, readable_size};
use unmoor_core::{
    Fields, Kind, Kinds, Link, Look, Object, Objects, Query, Scope, Served, ServedKinds, Unseen, View, kinds,
};
use unmoor_teardown::trash::{self, Need, Sharer};
use unmoor_teardown::{AsRecord, TEARDOWN};

use crate::Reference;
use crate::admission::{COVER, Gates};
use crate::details::capacity;
use crate::operators::{Operators, Owners};
use crate::reference::mention;

pub struct Cluster<'a> {
    pub view: &'a View<'a>,
    pub served_kinds: &'a ServedKinds,
    pub kinds: &'a Kinds,
    pub(crate) operators: Operators<'a>,
    gates: OnceCell<Gates>,
    workloads: OnceCell<Workloads>,
    needed_every_kind: Cell<bool>,
    /// For an answer that is only about storage.
    pub(crate) sieve: Option<Sieve<'a>>,
    pub(crate) kept_by_record: RefCell<HashMap<Box<str>, KeptUids>>,
}

/// Whether objects of a kind in a namespace are storage, or own some. No other kind need be read.
pub(crate) type Sieve<'a> = &'a dyn Fn(&Kind, &str) -> bool;

/// The Deployments, StatefulSets and DaemonSets of all namespaces, each with its JSON.
pub(crate) struct Workloads {
    pub all: Vec<(Arc<Object>, Value)>,
    pub is_whole: bool,
}

/// What a search over many kinds gave.
#[derive(Default)]
pub(crate) struct Found<'a> {
    pub objects: Vec<Arc<Object>>,
    pub unread: Vec<(&'a Served, Unseen)>,
}

impl<'a> Cluster<'a> {
    pub fn new(view: &'a View<'a>, served_kinds: &'a ServedKinds, kinds: &'a Kinds) -> Cluster<'a> {
        Cluster {
            view,
            served_kinds,
            kinds,
            operators: Operators::new(view, served_kinds),
            gates: OnceCell::new(),
            workloads: OnceCell::new(),
            needed_every_kind: Cell::new(false),
            sieve: None,
            kept_by_record: RefCell::default(),
        }
    }

    pub(crate) fn only(self, sieve: Sieve<'a>) -> Cluster<'a> {
        Cluster { sieve: Some(sieve), ..self }
    }

    /// What the answer lacks, besides the reads that failed.
    pub fn gaps(&self) -> Vec<String> {
        let silent = self.served_kinds.stale.iter().filter(|_| self.needed_every_kind.get());
        silent
            .map(|group| format!("the API group {group} did not answer"))
            .chain(self.operators.faults())
            .collect()
    }

    pub(crate) fn now(&self) -> Timestamp {
        self.view.inputs.now
    }

    pub(crate) fn age(&self, since: Timestamp) -> String {
        readable_duration(self.now().duration_since(since))
    }

    pub(crate) fn gates(&self) -> &Gates {
        self.gates.get_or_init(|| Gates::read(self.view))
    }

    pub(crate) fn workloads(&self) -> &Workloads {
        self.workloads.get_or_init(|| {
            let lists = [&kinds::DAEMON_SET, &kinds::STATEFUL_SET, &kinds::DEPLOYMENT]
                .map(|kind| self.list(kind, ""));
            let all = lists
                .iter()
                .flatten()
                .flat_map(|list| list.iter())
                .map(|found| (found.clone(), found.value()));
            Workloads { all: all.collect(), is_whole: lists.iter().all(Option::is_some) }
        })
    }

    /// A kind in the version that the cluster prefers.
    pub(crate) fn served(&self, group: &str, name: &str) -> Option<&'a Kind> {
        self.served_kinds
            .kinds
            .iter()
            .map(|served| &served.kind)
            .find(|kind| kind.group() == group && kind.name() == name)
    }

    /// An object with more fields than its kind's `details`.
    pub(crate) fn read(
        &self,
        kind: &Kind,
        namespace: &str,
        name: &str,
        fields: &[&str],
    ) -> Option<Option<Arc<Object>>> {
        let query = Query::named(kind, namespace, name, Look::Live).reading(&Fields::of(fields));
        Some(self.view.list(&query).ok()?.first().cloned())
    }

    /// `None` if it could not be read. The empty namespace stands for all.
    pub(crate) fn list(&self, kind: &Kind, namespace: &str) -> Option<Objects> {
        self.view.list(&Query::new(kind, Scope::All, Look::Live).within(namespace)).ok()
    }

    /// What can be seen of a kind.
    pub(crate) fn visible(&self, kind: &Kind, namespace: &str) -> Objects {
        self.list(kind, namespace).unwrap_or_default()
    }

    pub(crate) fn get(&self, kind: &Kind, namespace: &str, name: &str) -> Option<Arc<Object>> {
        self.view.get(kind, namespace, name, Look::Live).ok().flatten()
    }

    /// True only if the API server said so.
    pub(crate) fn is_absent(&self, kind: &Kind, namespace: &str, name: &str) -> bool {
        matches!(self.view.get(kind, namespace, name, Look::Live), Ok(None))
    }

    pub(crate) fn volume_of(&self, claim: &Object) -> Option<Arc<Object>> {
        self.view.volume_of(claim, Look::Live).ok().flatten()
    }

    /// The other volumes that lose data if this one is erased.
    pub(crate) fn sharers_of(&self, volume: &Object) -> Vec<Sharer> {
        trash::sharers(volume, self.view, Look::Live).unwrap_or_default()
    }

    /// Whether the trash keeps a claim's volume from being erased with it. A claim that has yet to be covered
    /// counts where admission refuses its delete until then.
    pub(crate) fn is_saved(&self, claim: &Object, volume: &Object) -> bool {
        let waits_for_cover = || {
            matches!(trash::refusal(claim, self.view), Ok(Some(_)))
                && self.get(&kinds::ADMISSION_BINDING, "", COVER).is_some()
        };
        let is_held = claim.has_finalizer(TRASH_FINALIZER) || waits_for_cover();
        is_held && Need::of(claim, self.view, Look::Live).is_ok_and(|need| need.saves(volume))
    }

    pub(crate) fn attachments(&self, volume: &Object) -> Objects {
        let attached =
            Query::new(&kinds::ATTACHMENT, Scope::linked([Link::Attaches(volume.name())]), Look::Live);
        self.view.list(&attached).unwrap_or_default()
    }

    /// The warning for a bound claim that goes, if its volume cannot be read.
    pub(crate) fn unknown_erasure(&self, claim: &Object) -> Option<String> {
        self.view.volume_of(claim, Look::Live).err()?;
        Some(format!(
            "once {} goes, its volume may be erased ({}): its reclaim policy could not be read",
            mention(claim),
            readable_size(capacity(claim))
        ))
    }

    /// The objects of every kind in a namespace, or in the whole cluster.
    pub(crate) fn everything(&self, namespace: &str) -> Found<'a> {
        self.needed_every_kind.set(true);
        let is_there = |served: &Served| namespace.is_empty() || served.info.namespaced;
        self.objects_of(|served| is_there(served) && self.matters(&served.kind, namespace), namespace)
    }

    /// Whether the delete of such an object is of interest. A custom resource's controller may do anything.
    pub(crate) fn matters(&self, kind: &Kind, namespace: &str) -> bool {
        is_custom_group(kind.group())
            || *kind == *kinds::DEFINITION
            || self.sieve.is_none_or(|sieve| sieve(kind, namespace))
    }

    /// Like [`Cluster::everything`], for a search by ownerReferences.
    pub(crate) fn possible_dependents(&self, namespace: &str) -> Found<'a> {
        let Some(sieve) = self.sieve else { return self.everything(namespace) };
        let is_there = |served: &Served| namespace.is_empty() || served.info.namespaced;
        self.objects_of(|served| is_there(served) && sieve(&served.kind, namespace), namespace)
    }

    pub(crate) fn objects_of(&self, wanted: impl Fn(&Served) -> bool, namespace: &str) -> Found<'a> {
        let mut found = Found::default();
        for served in self.served_kinds.collectable().filter(|served| wanted(served)) {
            match self.view.read(&Query::new(&served.kind, Scope::All, Look::Live).within(namespace)) {
                Ok(objects) => found.objects.extend(objects.iter().cloned()),
                Err(Unseen::NotServed { .. }) => {}
                Err(cause) => found.unread.push((served, cause)),
            }
        }
        found
    }

    /// What the planner of one of unmoor's own kinds deletes with an object.
    pub(crate) fn taken_with(&self, object: &Object) -> Vec<Arc<Object>> {
        let taken = self.kinds.find(&object.kind).and_then(|spec| (spec.takes)(object, self.view).ok());
        let as_whole = |found: Arc<Object>| match found.kind.part() {
            Some(_) => self.get(&found.kind.whole(), found.namespace(), found.name()),
            None => Some(found),
        };
        taken.into_iter().flatten().filter_map(as_whole).collect()
    }

    /// What that planner would wait for.
    pub(crate) fn own_waits(&self, object: &Object) -> Vec<Finding> {
        self.kinds
            .find(&object.kind)
            .and_then(|spec| (spec.waits)(object, self.view).ok())
            .unwrap_or_default()
    }

    /// The objects that a CustomResourceDefinition defines.
    pub(crate) fn defined_by(&self, definition: &Object) -> Found<'a> {
        self.objects_of(|served| served.info.resource(&served.kind) == definition.name(), "")
    }

    /// A catalogued owner that has stopped its pods will mount its claim again, and so may one that cannot be read.
    pub fn why_still_needed(&self, claim: &Object) -> Option<String> {
        let Owners { found, unread } = self.operators.owners_of(claim);
        if let Some(asleep) = found.iter().find(|it| it.operated.is_asleep() != Ok(false)) {
            return Some(format!(
                "belongs to {}, which is only asleep",
                Reference::of(&asleep.operated.owner)
            ));
        }
        let faults = String::from_iter(self.operators.faults().iter().map(|fault| format!("; {fault}")));
        (!unread.is_empty()).then(|| {
            format!(
                "has the labels of {}, whose owners could not be read and may be asleep{faults}",
                unread.join(" or ")
            )
        })
    }

    /// The Teardowns of the last owner that had this name, which is gone.
    pub fn records_left_by(&self, owner: &Reference) -> Vec<Arc<Object>> {
        let mut records = self.visible(&TEARDOWN, "").to_vec();
        records.retain(|record| {
            record.record().map(|spec| &spec.owner).is_some_and(|of| {
                Reference::new(&Kind::new(&of.api_version, &of.kind), &of.namespace, &of.name).identity()
                    == owner.identity()
            })
        });
        let owner_of = |record: &Object| {
            record.record().map(|spec| (spec.tracked_since.clone(), spec.owner.uid.clone()))
        };
        let last = records.iter().filter_map(|record| owner_of(record)).max().map(|(_, uid)| uid);
        records.retain(|record| owner_of(record).map(|(_, uid)| uid) == last);
        records
    }
}

pub(crate) fn is_done(record: &Object) -> bool {
    record.record_status().is_some_and(|status| status.phase == Phase::Done)
}

/// The UIDs of the objects that a Teardown keeps. `None` if it deletes nothing at all.
pub type KeptUids = Option<HashSet<Box<str>>>;
