//! What `unmoor status` adds to the census: whether the components are up, and what is protected.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use unmoor_api::names::{OPERATOR_NAME, agent_lease};
use unmoor_core::{Fields, Kind, Kinds, Link, Look, Query, Scope, Unseen, View, kinds, text};
use unmoor_jobs::MOVER;
use unmoor_teardown::POLICY;
use unmoor_teardown::protection::{self, Sight};
use unmoor_volume::{LOCAL_VOLUME, LocalVolume, STORAGE_NODE};

use super::roll::{all, readiness};
use super::{Census, Roll};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    /// False if no definition is served, and no admission policy was found.
    pub installed: bool,
    /// `up` has the holder of the Lease, if there is one.
    pub operator: Option<Roll>,
    /// The rights and definitions that it lacks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operator_trouble: Option<String>,
    /// By node.
    pub agents: Option<Roll>,
    pub movers: Option<Roll>,
    pub definitions: Option<Roll>,
    pub admission_policies: Option<Roll>,
    /// Of the kinds that could be read.
    pub protected: Vec<String>,
    /// What Kubernetes deletes as soon as that is no longer refused.
    pub deletes_pending: Vec<String>,
    #[serde(flatten)]
    pub census: Census,
}

impl Overview {
    pub fn take(own: &Kinds, view: &View) -> Overview {
        let (definitions, admission_policies) = (definitions(own, view), admission_policies(view));
        let has_some = |roll: &Roll| !roll.up.is_empty();
        let (protected, deletes_pending) = protected(own, view);
        Overview {
            installed: definitions.as_ref().is_none_or(has_some)
                || admission_policies.as_ref().is_some_and(has_some),
            operator: operator(view),
            operator_trouble: view.operator_trouble(),
            agents: agents(view),
            movers: all(&MOVER, view).map(|movers| readiness(&movers)),
            definitions,
            admission_policies,
            protected,
            deletes_pending,
            census: Census::take(own, view),
        }
    }
}

/// Asks every question before it gives up, so that one round of fetches answers them all.
fn roll_call<Name: ToString>(answers: impl Iterator<Item = (Name, Option<bool>)>) -> Option<Roll> {
    Vec::from_iter(answers).into_iter().map(|(name, is_up)| Some((name, is_up?))).collect()
}

/// By discovery, which takes no rights.
fn definitions(own: &Kinds, view: &View) -> Option<Roll> {
    let is_served = |kind: &Kind| match view.snapshot().describe(kind) {
        Ok(_) => Some(true),
        Err(Unseen::NotServed { .. }) => Some(false),
        Err(_) => None,
    };
    roll_call(own.all().map(|spec| (spec.kind.name(), is_served(spec.kind))))
}

/// A policy does nothing without its binding, which has the same name.
fn admission_policies(view: &View) -> Option<Roll> {
    let manifests = unmoor_api::admission_policies(&view.inputs.home);
    let names: BTreeSet<&str> =
        manifests.iter().map(|manifest| text(&manifest["metadata"]["name"])).collect();
    let stands = |name: &str| {
        let [policy, binding] = [&kinds::ADMISSION_POLICY, &kinds::ADMISSION_BINDING]
            .map(|kind| view.get(kind, "", name, Look::Live).ok());
        Some(policy?.is_some() & binding?.is_some())
    };
    roll_call(names.into_iter().map(|name| (name, stands(name))))
}

fn operator(view: &View) -> Option<Roll> {
    let lease = Query::named(&kinds::OWN_LEASE, view.home(), OPERATOR_NAME, Look::Live);
    let found = view.list(&lease.reading(&Fields::of(&["spec / holderIdentity"]))).ok()?;
    let is_held = view.held_until(OPERATOR_NAME).ok()?.is_some();
    let holders = found.iter().map(|lease| text(&lease.value()["spec"]["holderIdentity"]).to_owned());
    Some(holders.filter(|holder| !holder.is_empty()).map(|holder| (holder, is_held)).collect())
}

/// By their Leases, since a StorageNode's status stands still while the operator is down.
fn agents(view: &View) -> Option<Roll> {
    let (known, volumes) = all(&STORAGE_NODE, view).zip(all(&LOCAL_VOLUME, view))?;
    let needed = volumes.iter().filter_map(|found| Some(found.own::<LocalVolume>()?.spec.node_name.as_str()));
    let nodes: BTreeSet<&str> = known.iter().map(|node| node.name()).chain(needed).collect();
    let is_up = |node: &str| view.held_until(&agent_lease(node)).ok().map(|until| until.is_some());
    roll_call(nodes.into_iter().map(|node| (node, is_up(node))))
}

/// What has `protect`, and what is refused while Kubernetes has its delete pending.
fn protected(own: &Kinds, view: &View) -> (Vec<String>, Vec<String>) {
    let sight = Sight::of(&all(&POLICY, view).unwrap_or_default(), view);
    // By UID, since policies may name one kind in several versions.
    let (mut protected, mut refused) = (BTreeMap::new(), BTreeMap::new());
    for kind in sight.guarded.iter().chain(own.all().map(|spec| &**spec.kind)) {
        let marked = view.list(&Query::new(kind, Scope::linked([Link::Marked]), Look::Cached));
        for object in marked.unwrap_or_default().iter() {
            if object.protection().is_some() && !object.terminating {
                protected.insert(object.uid.clone(), object.to_string());
            }
            let itself = object.refusal().map(|_| object.clone());
            refused.extend(
                protection::heirs(object, view).into_iter().chain(itself).map(|it| (it.uid.clone(), it)),
            );
        }
    }
    refused.retain(|_, object| protection::pending_delete(object, view, Look::Live, &|_| true).is_some());
    let sorted = |mut names: Vec<String>| {
        names.sort();
        names
    };
    (sorted(protected.into_values().collect()), sorted(refused.values().map(ToString::to_string).collect()))
}
