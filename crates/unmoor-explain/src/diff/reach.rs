//! The kinds whose delete can reach storage. They are found from the storage upwards, so that no others are read.

use std::cell::RefCell;

use foldhash::{HashMap, HashSet};
use unmoor_core::{Kind, kinds};
use unmoor_teardown::{POLICY, Policy};

use crate::cluster::Cluster;

pub struct Reach<'a> {
    cluster: &'a Cluster<'a>,
    /// By namespace. The empty one stands for the whole cluster.
    found: RefCell<HashMap<String, HashSet<Kind>>>,
}

impl<'a> Reach<'a> {
    pub fn new(cluster: &'a Cluster<'a>) -> Reach<'a> {
        Reach { cluster, found: RefCell::default() }
    }

    /// `kind` is in the version that the cluster prefers.
    pub fn has(&self, kind: &Kind, namespace: &str) -> bool {
        if [&kinds::CLAIM, &kinds::STATEFUL_SET, &kinds::VOLUME, &kinds::NAMESPACE]
            .iter()
            .any(|always| ***always == *kind)
        {
            return true;
        }
        let mut found = self.found.borrow_mut();
        if !found.contains_key(namespace) {
            found.insert(namespace.to_owned(), self.climb(namespace));
        }
        found[namespace].contains(kind)
    }

    fn climb(&self, namespace: &str) -> HashSet<Kind> {
        let cluster = self.cluster;
        let mut next = [
            &kinds::CLAIM,
            &kinds::STATEFUL_SET,
            &kinds::SNAPSHOT,
            &kinds::GROUP_SNAPSHOT,
            &kinds::NAMESPACE,
        ]
        .map(|it| Kind::clone(it))
        .to_vec();
        next.extend(
            cluster.visible(&POLICY, "").iter().filter_map(|it| Some(it.own::<Policy>()?.owner_kind.clone())),
        );
        let mut found = HashSet::default();
        while let Some(kind) = next.pop() {
            let served =
                cluster.served_kinds.find(&kind).filter(|it| it.info.namespaced || namespace.is_empty());
            let Some(served) = served.filter(|it| found.insert(it.kind.clone())) else { continue };
            let mut above = HashSet::default();
            for object in cluster
                .visible(&served.kind, namespace)
                .iter()
                .filter(|it| it.claim().is_none_or(|claim| !claim.is_temporary))
            {
                above.extend(object.parents.iter().map(|parent| parent.kind.clone()));
                // An operator's claims need have no ownerReference.
                if object.claim().is_some() {
                    above.extend(
                        cluster
                            .operators
                            .owners_of(object)
                            .found
                            .iter()
                            .map(|it| it.operated.owner.kind.clone()),
                    );
                }
            }
            next.extend(above);
        }
        found
    }
}
