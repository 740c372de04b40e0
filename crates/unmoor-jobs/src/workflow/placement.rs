//! The one node on which a workflow's storage lies.

use std::collections::BTreeMap;

use unmoor_api::{Reason, readable_size};
use unmoor_core::{Look, Query, Scope, Seen, View, finding};
use unmoor_volume::{STORAGE_NODE, StorageNode};

use super::Directive;
use super::job::Job;

/// The bytes that new storage needs, by volume group. Files have none.
pub type Needs = BTreeMap<Option<String>, u64>;

pub fn needs(job: &Job) -> Seen<Needs> {
    let mut needs = Needs::new();
    for (_, directive) in job.parsed() {
        if let Directive::Job(storage) | Directive::Create(storage) = directive
            && let Ok(backing) = storage.backing(job.view)?
        {
            let bytes = needs.entry(backing.group()).or_default();
            *bytes = bytes.saturating_add(storage.bytes_needed());
        }
    }
    Ok(needs)
}

/// The node that its first persistent storage or its spec dictates.
pub fn dictated(job: &Job) -> Seen<Option<String>> {
    for (_, directive) in job.parsed() {
        if let Directive::Use(name) = directive
            && let Some(found) = job.persistent(name)?
        {
            return Ok(Some(found.spec.node_name));
        }
    }
    Ok(job.spec.node_name.clone())
}

/// The least that would be left of each of a node's pools, if all fits.
fn spare(node: &StorageNode, needs: &Needs, when_empty: bool) -> Option<u64> {
    let left = |(group, bytes): (&Option<String>, &u64)| {
        let pool = node.pool(group.as_deref())?;
        if when_empty { pool.size } else { pool.free }.checked_sub(*bytes)
    };
    needs.iter().map(left).min().flatten()
}

pub fn describe(needs: &Needs) -> String {
    let each = |(group, bytes): (&Option<String>, &u64)| {
        format!(
            "{} {}",
            readable_size(*bytes),
            group.as_ref().map_or("in files".to_owned(), |group| format!("in volume group {group}"))
        )
    };
    needs.iter().map(each).collect::<Vec<_>>().join(" and ")
}

/// Whether a node could hold it all if it had nothing else. A node that is only full now is waited for.
pub fn could_ever_fit(needs: &Needs, only: Option<&str>, view: &View) -> Seen<bool> {
    let scope = only.map_or(Scope::All, |name| Scope::names([name]));
    let nodes = view.list(&Query::new(&STORAGE_NODE, scope, Look::Cached))?;
    Ok(nodes
        .iter()
        .filter_map(|node| node.own::<StorageNode>())
        .any(|node| spare(node, needs, true).is_some()))
}

pub fn roomiest(needs: &Needs, view: &View) -> Seen<String> {
    let nodes = view.all(&STORAGE_NODE, Look::Cached)?;
    let able = nodes.iter().filter_map(|object| {
        let node = object.own::<StorageNode>()?;
        let is_ready = node
            .status
            .conditions
            .iter()
            .any(|condition| condition.type_ == "Ready" && condition.status == "True");
        Some((spare(node, needs, false).filter(|_| is_ready)?, object.name()))
    });
    let message = || format!("no node with a running agent has room for {}", describe(needs));
    able.max()
        .map(|(_, name)| name.to_owned())
        .ok_or_else(|| finding::named(Reason::NoRoom, &STORAGE_NODE, "", "", message()).into())
}
