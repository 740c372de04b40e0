//! Finds a claim's owner, and whether its delete takes the claim.

use std::sync::Arc;

use foldhash::HashMap;
use unmoor_core::{Facts, Look, Object, Parent, kinds, lineage, stem};
use unmoor_teardown::operators::Operated;
use unmoor_teardown::{Selected, selected_by_policies};

use crate::cluster::Cluster;
use crate::finalizers::{is_foreign, may_take_storage};
use crate::operators::{Belonging, Owners};
use crate::reference::Reference;

pub struct Ownership<'a> {
    cluster: &'a Cluster<'a>,
    /// Empty for the whole cluster.
    namespace: &'a str,
    /// By the UID of what is selected.
    selected: HashMap<Box<str>, Vec<Selected>>,
    /// By `namespace/stem`.
    sets: HashMap<String, Arc<Object>>,
    /// What could not be read, and might have taken any claim.
    unread: Option<&'static str>,
}

/// What the delete of one owner does to one claim.
pub struct Tie {
    pub owner: Option<Reference>,
    pub object: Option<Arc<Object>>,
    pub operated: Option<Operated>,
    pub effect: Effect,
    pub note: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Takes,
    Unknown,
    Leaves,
}

impl<'a> Ownership<'a> {
    pub fn read(namespace: &'a str, cluster: &'a Cluster<'a>) -> Ownership<'a> {
        let (mut selected, mut sets, mut unread) =
            (HashMap::<_, Vec<_>>::default(), HashMap::default(), None);
        for of_policy in selected_by_policies(namespace, cluster.view) {
            let found = of_policy.unwrap_or_else(|_| {
                unread = Some("what policies select");
                Vec::new()
            });
            found.into_iter().for_each(|it| selected.entry(it.object.uid.clone()).or_default().push(it));
        }
        let listed = cluster.list(&kinds::STATEFUL_SET, namespace);
        for set in listed.iter().flat_map(|all| all.iter()) {
            if let Facts::Mounts(mounts) = &set.facts {
                sets.extend(
                    mounts.stems.iter().map(|stem| (format!("{}/{stem}", set.namespace()), set.clone())),
                );
            }
        }
        let unread = (unread.or(listed.is_none().then_some("StatefulSets")))
            .or((!cluster.operators.is_whole()).then_some("the cluster's catalogue"));
        Ownership { cluster, namespace, selected, sets, unread }
    }

    /// One for each of the claim's owners, and at least one.
    pub fn ties(&self, claim: &Arc<Object>) -> Vec<Tie> {
        let owners = self.cluster.operators.owners_of(claim);
        let mut ties: Vec<Tie> = Vec::new();
        let mut add =
            |tie: Tie| ties.extend(ties.iter().all(|known| known.owner != tie.owner).then_some(tie));
        let set = stem(claim.name()).and_then(|stem| self.sets.get(&format!("{}/{stem}", claim.namespace())));
        let by_policy = self.selected.get(&claim.uid).into_iter().flatten().map(|it| &it.owner);
        let parents = Vec::from_iter(claim.parents.iter().map(|parent| self.resolve(parent, claim)));
        let by_reference = parents.iter().flatten().flatten();
        for near in
            owners.found.iter().map(|it| &it.operated.owner).chain(by_reference).chain(by_policy).chain(set)
        {
            add(self.top(near).map_or_else(unreadable, |top| self.tie(claim, top, &owners)));
        }
        parents.into_iter().filter_map(Result::err).for_each(|owner| add(unreadable(owner)));
        if ties.is_empty() {
            ties.push(Tie { owner: None, object: None, operated: None, effect: Effect::Leaves, note: None });
        }
        let unread = (!owners.unread.is_empty())
            .then(|| format!("the owners of {}", owners.unread.join(" or ")))
            .or(self.unread.map(String::from));
        for tie in ties.iter_mut().filter(|tie| tie.effect == Effect::Leaves && unread.is_some()) {
            (tie.effect, tie.note) =
                (Effect::Unknown, unread.as_ref().map(|what| format!("{what} could not be read")));
        }
        ties
    }

    /// The error names an owner that cannot be read.
    fn resolve(&self, parent: &Parent, child: &Object) -> Result<Option<Arc<Object>>, Reference> {
        let served = self.cluster.served_kinds.find(&parent.kind);
        let home = if served.is_none_or(|served| served.info.namespaced) { child.namespace() } else { "" };
        let unread = || Reference::new(&parent.kind, home, &parent.name);
        let Some(served) = served else {
            return lineage::resolve(parent, child, self.cluster.view, Look::Live).map_err(|_| unread());
        };
        // One list answers for every claim.
        let all = self
            .cluster
            .list(&served.kind, if home.is_empty() { "" } else { self.namespace })
            .ok_or_else(unread)?;
        let id = format!("{home}/{}", parent.name);
        let place = all.binary_search_by(|found| found.id().cmp(&id));
        Ok(place.ok().map(|place| all[place].clone()).filter(|found| *found.uid == parent.uid))
    }

    /// What a person would delete: the topmost of an object's controllers.
    fn top(&self, object: &Arc<Object>) -> Result<Arc<Object>, Reference> {
        let mut top = object.clone();
        for _ in 0..lineage::MAX_ANCESTORS {
            let only = top.parents.first().filter(|_| top.parents.len() == 1);
            let Some(parent) = top.parents.iter().find(|parent| parent.controller).or(only) else { break };
            let Some(above) = self.resolve(parent, &top)? else { break };
            top = above;
        }
        Ok(top)
    }

    /// How an object goes with `top`, if it does. An owner that cannot be read is taken to go.
    fn route(&self, object: &Object, top: &Object, depth: usize) -> Option<String> {
        let goes = |other: &Object| {
            other.uid == top.uid || (depth > 0 && self.route(other, top, depth - 1).is_some())
        };
        if let Some(it) = self.selected.get(&object.uid).into_iter().flatten().find(|it| goes(&it.owner)) {
            return Some(format!("policy {} deletes its claims", it.policy.name()));
        }
        let parents =
            Vec::from_iter(object.parents.iter().filter_map(|parent| self.resolve(parent, object).ok()?));
        let is_collected = !parents.is_empty() && parents.iter().all(|parent| goes(parent));
        is_collected.then(|| "the garbage collector takes its claims along".to_owned())
    }

    fn tie(&self, claim: &Object, top: Arc<Object>, owners: &Owners) -> Tie {
        // An object seldom has more than two owners, and each level multiplies the lookups.
        const DEPTH: usize = 6;
        let going = Vec::from_iter(owners.found.iter().filter(|it| {
            it.operated.owner.uid == top.uid || self.route(&it.operated.owner, &top, DEPTH).is_some()
        }));
        let deletes = |Belonging { operated, member }: &&Belonging| {
            let operator = operated.operator();
            Some(match operated.deletes(member)?.doubt {
                Some(doubt) => {
                    format!("{operator} may delete its claims, and the worse case is taken: {doubt}")
                }
                None => format!("{operator} has its claims deleted"),
            })
        };
        let is_disowned = going.iter().any(|it| it.operated.disowns(&it.member));
        let is_selected = self.selected.contains_key(&claim.uid);
        let by_others = || self.route(claim, &top, DEPTH).filter(|_| is_selected || !is_disowned);
        let operated = going.first().map(|it| it.operated.clone());
        let (effect, note) = match going.iter().find_map(deletes).or_else(by_others) {
            Some(how) => {
                let keep_by = operated.as_ref().and_then(Operated::keep_by);
                let keep =
                    keep_by.filter(|_| !is_selected).map(|setting| format!("; to keep them, {setting}"));
                (Effect::Takes, Some(how + &keep.unwrap_or_default()))
            }
            None => match self.unforeseen(&top) {
                Some(name) => {
                    (Effect::Unknown, Some(format!("the cleanup behind {name} cannot be foreseen")))
                }
                None => (Effect::Leaves, going.first().and_then(|it| it.operated.doubt_about(&it.member))),
            },
        };
        Tie { owner: Some(Reference::of(&top)), object: Some(top), operated, effect, note }
    }

    /// A finalizer whose cleanup is not known. An entry tells what its operator does, so on its owners only one that speaks of storage counts.
    fn unforeseen<'o>(&self, owner: &'o Object) -> Option<&'o str> {
        let mut names = owner.finalizers.iter().map(|name| &**name);
        let operators = &self.cluster.operators;
        let speaks_of_storage = |name: &str| {
            ["pvc", "claim", "volume", "storage", "disk"]
                .iter()
                .any(|word| name.to_lowercase().contains(word))
        };
        names.find(|name| {
            is_foreign(name, &owner.kind)
                && may_take_storage(name, &owner.kind)
                && (operators.kind_of(owner).is_none()
                    || (speaks_of_storage(name) && !operators.describes(owner, name)))
        })
    }
}

fn unreadable(owner: Reference) -> Tie {
    let note = Some(format!("{owner} could not be read"));
    Tie { owner: Some(owner), object: None, operated: None, effect: Effect::Unknown, note }
}
