//! What `unmoor status` adds to the census: whether the components are up, and what is protected.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use unmoor_api::names::{OPERATOR_NAME, OPERATOR_NAMESPACE, agent_lease};

use super::{Census, Roll, all, own_kinds, readiness};
use crate::index::{Fields, Kind, Link, Look, Query, Scope, kinds, text};
use crate::snapshot::{Unseen, View};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    /// False if no definition is served, and no admission policy was found.
    pub installed: bool,
    /// `up` has the holder of the Lease, if there is one.
    pub operator: Option<Roll>,
    /// By node.
    pub agents: Option<Roll>,
    pub movers: Option<Roll>,
    pub definitions: Option<Roll>,
    pub admission_policies: Option<Roll>,
    /// Of the kinds that could be read.
    pub protected: Vec<String>,
    #[serde(flatten)]
    pub census: Census,
}

impl Overview {
    pub fn take(view: &View) -> Overview {
        let (definitions, admission_policies) = (definitions(view), admission_policies(view));
        let has_some = |roll: &Roll| !roll.up.is_empty();
        Overview {
            installed: definitions.as_ref().is_none_or(has_some)
                || admission_policies.as_ref().is_some_and(has_some),
            operator: operator(view),
            agents: agents(view),
            movers: all(&kinds::MOVER, view).map(|movers| readiness(&movers)),
            definitions,
            admission_policies,
            protected: protected(view),
            census: Census::take(view),
        }
    }
}

/// Asks every question before it gives up, so that one round of fetches answers them all.
fn roll_call<Name: ToString>(answers: impl Iterator<Item = (Name, Option<bool>)>) -> Option<Roll> {
    Vec::from_iter(answers).into_iter().map(|(name, is_up)| Some((name, is_up?))).collect()
}

/// By discovery, which takes no rights.
fn definitions(view: &View) -> Option<Roll> {
    let is_served = |kind: &Kind| match view.snapshot().describe(kind) {
        Ok(_) => Some(true),
        Err(Unseen::NotServed { .. }) => Some(false),
        Err(_) => None,
    };
    roll_call(own_kinds().into_iter().map(|kind| (kind.name(), is_served(kind))))
}

/// A policy does nothing without its binding, which has the same name.
fn admission_policies(view: &View) -> Option<Roll> {
    let manifests = unmoor_api::admission_policies();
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
    let lease = Query::named(&kinds::AGENT_LEASE, OPERATOR_NAMESPACE, OPERATOR_NAME, Look::Live);
    let found = view.list(&lease.reading(&Fields::of(&["spec / holderIdentity"]))).ok()?;
    let is_held = view.held_until(OPERATOR_NAME).ok()?.is_some();
    let holders = found.iter().map(|lease| text(&lease.value()["spec"]["holderIdentity"]).to_owned());
    Some(holders.filter(|holder| !holder.is_empty()).map(|holder| (holder, is_held)).collect())
}

/// By their Leases, since a StorageNode's status stands still while the operator is down.
fn agents(view: &View) -> Option<Roll> {
    let (known, volumes) = all(&kinds::STORAGE_NODE, view).zip(all(&kinds::LOCAL_VOLUME, view))?;
    let needed = volumes.iter().filter_map(|found| Some(found.local_volume()?.spec.node_name.as_str()));
    let nodes: BTreeSet<&str> = known.iter().map(|node| node.name()).chain(needed).collect();
    let is_up = |node: &str| view.held_until(&agent_lease(node)).ok().map(|until| until.is_some());
    roll_call(nodes.into_iter().map(|node| (node, is_up(node))))
}

fn protected(view: &View) -> Vec<String> {
    let policies = all(&kinds::POLICY, view).unwrap_or_default();
    let owners = policies.iter().filter_map(|policy| Some(&policy.policy()?.owner_kind));
    let always: [&Kind; 4] = [&kinds::CLAIM, &kinds::VOLUME, &kinds::NAMESPACE, &kinds::DEFINITION];
    // By UID, since policies may name one kind in several versions.
    let mut found = BTreeMap::new();
    for kind in always.into_iter().chain(own_kinds()).chain(owners) {
        let marked =
            view.list(&Query::new(kind, Scope::linked([Link::Marked]), Look::Cached)).unwrap_or_default();
        let guarded =
            marked.iter().filter(|object| object.marks().protect.is_some() && object.refusal().is_some());
        found.extend(guarded.map(|object| (object.uid.clone(), object.to_string())));
    }
    let mut names = Vec::from_iter(found.into_values());
    names.sort();
    names
}
