//! Looks up catalogued owners, and which claims are theirs.

use std::cell::{Cell, OnceCell, RefCell};
use std::sync::Arc;

use foldhash::HashMap;
use unmoor_api::ClaimGroup;
use unmoor_api::marks::is_custom_group;
use unmoor_core::catalog::{self, Catalog};
use unmoor_core::{Kind, Look, Object, Query, Scope, ServedKinds, View, kinds};
use unmoor_teardown::operators::{Known, Member, Operated, OwnerKind};

use crate::reference::Reference;

pub struct Operators<'a> {
    view: &'a View<'a>,
    served_kinds: &'a ServedKinds,
    entries: OnceCell<Entries>,
    /// Each kind is listed once for the whole cluster, and not for each namespace.
    is_wide: Cell<bool>,
    /// `None` if the owners could not be read.
    members: RefCell<HashMap<KindIn, Option<ByClaim>>>,
    faults: RefCell<Vec<String>>,
}

/// The number of a kind, and a namespace.
type KindIn = (usize, String);
/// By UID.
type ByClaim = HashMap<Box<str>, Vec<Belonging>>;

struct Entries {
    /// Each with its kind as it is served, if it is.
    kinds: Vec<(OwnerKind, Option<Kind>)>,
    is_whole: bool,
}

#[derive(Clone)]
pub struct Belonging {
    pub operated: Operated,
    pub member: Member,
}

#[derive(Default)]
pub struct Owners {
    /// In the catalogue's order.
    pub found: Vec<Belonging>,
    /// The operators whose claim this may be, and whose owners could not be looked at.
    pub unread: Vec<String>,
}

/// The owner that a claim's labels point to.
pub struct Maker {
    pub known: Arc<Known>,
    pub owner: Reference,
    pub group: ClaimGroup,
    /// `None` if the operator is not installed.
    pub served: Option<Kind>,
}

impl<'a> Operators<'a> {
    pub fn new(view: &'a View<'a>, served_kinds: &'a ServedKinds) -> Operators<'a> {
        let (entries, is_wide, members, faults) = Default::default();
        Operators { view, served_kinds, entries, is_wide, members, faults }
    }

    /// For an answer about every namespace.
    pub fn widen(&self) {
        self.is_wide.set(true);
    }

    /// What is wrong with the entries that were needed.
    pub fn faults(&self) -> Vec<String> {
        self.faults.borrow().clone()
    }

    /// Whether the cluster's own entries could be read.
    pub fn is_whole(&self) -> bool {
        self.entries().is_whole
    }

    fn entries(&self) -> &Entries {
        self.entries.get_or_init(|| {
            let catalog = Catalog::read(self.view, Look::Live);
            let unreadable = catalog.unknown.iter().filter(|unknown| !unknown.name.is_empty());
            unreadable.for_each(|unknown| self.note(unknown.to_string()));
            let own = catalog.entries().filter(|(entry, _)| !catalog::is_built_in(entry));
            let mut is_whole = catalog.unknown.is_none();
            for (entry, spec) in own {
                if let Some(mistake) = catalog::misspelling(spec, self.served_kinds) {
                    self.note(format!("{entry}: {mistake}"));
                    is_whole = false;
                }
            }
            // A StatefulSet's claims are known by heart.
            let custom = OwnerKind::all(&catalog)
                .into_iter()
                .filter(|it| is_custom_group(&it.source().resource.group));
            let kinds = custom.map(|kind| {
                let resource = &kind.source().resource;
                let silent = self.served_kinds.is_stale(&resource.group).then(|| catalog::newest(resource));
                let served = catalog::as_served(resource, self.served_kinds).or(silent);
                (kind, served)
            });
            Entries { kinds: kinds.collect(), is_whole }
        })
    }

    fn note(&self, fault: String) {
        let mut faults = self.faults.borrow_mut();
        if !faults.contains(&fault) {
            faults.push(fault);
        }
    }

    fn compile(&self, kind: &OwnerKind) -> Option<Arc<Known>> {
        kind.compile().map_err(|error| self.note(format!("{}: {error}", kind.entry))).ok()
    }

    /// The entry for an object of any kind.
    pub fn kind_of(&self, object: &Object) -> Option<&OwnerKind> {
        self.entry_of(&object.kind).map(|(kind, _)| kind)
    }

    pub fn has_entry(&self, kind: &Kind) -> bool {
        self.entry_of(kind).is_some()
    }

    /// Like [`Operators::operated`], for an object that is whole already.
    pub fn as_given(&self, owner: &Arc<Object>) -> Option<Operated> {
        Some(Operated { known: self.compile(self.kind_of(owner)?)?, owner: owner.clone() })
    }

    /// Whether the object's entry tells what this finalizer does to storage.
    pub fn describes(&self, object: &Object, finalizer: &str) -> bool {
        self.kind_of(object)
            .is_some_and(|kind| kind.source().on_delete.finalizers.iter().any(|name| name == finalizer))
    }

    fn entry_of(&self, kind: &Kind) -> Option<&(OwnerKind, Option<Kind>)> {
        is_custom_group(kind.group()).then_some(())?;
        self.entries().kinds.iter().find(|(known, _)| known.names(kind))
    }

    /// `None` unless the object is a catalogued owner.
    pub fn operated(&self, object: &Object) -> Option<Operated> {
        let (kind, served) = self.entry_of(&object.kind)?;
        let known = self.compile(kind)?;
        let query = Query::named(served.as_ref()?, object.namespace(), object.name(), Look::Live);
        let owner = self.view.list(&query.reading(&known.owner_fields)).ok()?.first().cloned()?;
        Some(Operated { known, owner })
    }

    pub fn owners_of(&self, claim: &Object) -> Owners {
        let mut owners = Owners::default();
        for (number, (kind, served)) in self.entries().kinds.iter().enumerate() {
            let Some(served) = served.as_ref().filter(|_| kind.could_have(claim)) else { continue };
            let scope = if self.is_wide.get() { "" } else { claim.namespace() };
            let mut known = self.members.borrow_mut();
            match known.entry((number, scope.to_owned())).or_insert_with(|| self.members(kind, served, scope))
            {
                Some(by_claim) => {
                    owners.found.extend(by_claim.get(&claim.uid).into_iter().flatten().cloned())
                }
                None if kind.labels_fit(claim) => owners.unread.push(kind.operator().to_owned()),
                None => {}
            }
        }
        owners.unread.dedup();
        owners
    }

    fn members(&self, kind: &OwnerKind, served: &Kind, scope: &str) -> Option<ByClaim> {
        let known = self.compile(kind)?;
        let all = |kind: &Kind, fields| {
            self.view.list(&Query::new(kind, Scope::All, Look::Live).within(scope).reading(fields))
        };
        let (owners, claims) = (all(served, &known.owner_fields), all(&kinds::CLAIM, &known.claim_fields));
        let mut by_claim = ByClaim::default();
        for owner in claims.and(owners).ok()?.iter() {
            let operated = Operated { known: known.clone(), owner: owner.clone() };
            for member in operated.claims(self.view, Look::Live).ok()? {
                by_claim
                    .entry(member.claim.uid.clone())
                    .or_default()
                    .push(Belonging { operated: operated.clone(), member });
            }
        }
        Some(by_claim)
    }

    /// For a claim that no owner has. An installed operator is the likelier maker, and one that is not installed is
    /// named only by labels that leave no doubt.
    pub fn maker_of(&self, claim: &Object) -> Option<Maker> {
        let mut fitting =
            Vec::from_iter(self.entries().kinds.iter().filter(|(kind, _)| kind.labels_fit(claim)));
        fitting.sort_by_key(|(kind, served)| (served.is_none(), !kind.spec().same_claims_as.is_empty()));
        fitting.into_iter().find_map(|(kind, served)| {
            let known = self.compile(kind)?;
            let (name, group) = known
                .maker_of(claim, self.view)
                .filter(|(_, group)| served.is_some() || group.doubt.is_none())?;
            let named = served.clone().unwrap_or_else(|| catalog::newest(&kind.source().resource));
            let (owner, group) = (Reference::new(&named, claim.namespace(), &name), group.clone());
            Some(Maker { known, owner, group, served: served.clone() })
        })
    }
}
