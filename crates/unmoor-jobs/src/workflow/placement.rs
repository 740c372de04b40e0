//! Which nodes a workflow's storage can lie on.

use std::collections::{BTreeMap, BTreeSet};

use unmoor_api::{Reason, readable_size};
use unmoor_core::{Look, Object, Seen, View, finding};
use unmoor_volume::{STORAGE_NODE, StorageNode};

use super::Directive;
use super::directive::Storage;
use super::job::{Job, Persistent};

/// The bytes that new storage needs on one node, by volume group. Files have none.
pub type Needs = BTreeMap<Option<String>, u64>;

fn needs(job: &Job) -> Seen<Needs> {
    let mut needs = Needs::new();
    for storage in job.parsed().filter_map(|(_, directive)| directive.local()) {
        add_need(&mut needs, storage, job.view)?;
    }
    Ok(needs)
}

/// What a job asks of each of its nodes.
pub struct Demand {
    new: Needs,
    /// With the job's own persistent storage in the same pools, which never makes way for it.
    whole: Needs,
}

impl Demand {
    pub fn of(job: &Job) -> Seen<Demand> {
        let new = needs(job)?;
        let mut whole = new.clone();
        for found in local_persistent(job)? {
            add_need(&mut whole, &found.storage(), job.view)?;
        }
        whole.retain(|group, _| new.contains_key(group));
        Ok(Demand { new, whole })
    }

    /// Whether it all fits on a node that has nothing else.
    fn fits(&self, node: &Object) -> bool {
        node.own::<StorageNode>().is_some_and(|node| spare(node, &self.whole, true).is_some())
    }

    fn describe(&self) -> String {
        describe(&self.new) + if self.new == self.whole { "" } else { " beside the job's persistent storage" }
    }

    /// Says so if it could never fit on a node. One that is only full now is waited for.
    pub fn never_fits(&self, node: &str, view: &View) -> Seen<Option<String>> {
        let fits = view.get(&STORAGE_NODE, "", node, Look::Cached)?.is_some_and(|found| self.fits(&found));
        Ok((!fits).then(|| format!("StorageNode {node} is missing, or cannot hold {}", self.describe())))
    }

    /// Says so if that holds for every node.
    pub fn fits_nowhere(&self, view: &View) -> Seen<Option<String>> {
        let fits = view.all(&STORAGE_NODE, Look::Cached)?.iter().any(|node| self.fits(node));
        Ok((!fits).then(|| format!("no StorageNode can hold {}", self.describe())))
    }
}

/// The persistent storage that the job uses, and that lies on nodes.
fn local_persistent(job: &Job) -> Seen<Vec<Persistent>> {
    let mut all = Vec::new();
    for (_, directive) in job.parsed() {
        if let Directive::Use(name) = directive {
            all.extend(job.persistent(name)?.filter(|found| found.spec.folder.is_none()));
        }
    }
    Ok(all)
}

pub fn add_need(needs: &mut Needs, storage: &Storage, view: &View) -> Seen<()> {
    if let Ok(backing) = storage.backing(view)? {
        let bytes = needs.entry(backing.group()).or_default();
        *bytes = bytes.saturating_add(storage.bytes_needed());
    }
    Ok(())
}

/// For a workflow that names no nodes of its own: the one that its first persistent storage or its spec dictates.
pub fn dictated(job: &Job) -> Seen<Option<String>> {
    if job.spec.defer_nodes || !job.spec.node_names.is_empty() {
        return Ok(None);
    }
    if let Some(found) = local_persistent(job)?.first() {
        let is_there = |node: &&String| found.spec.parts().iter().any(|part| part.node_name == **node);
        return Ok(Some(
            job.spec.node_name.as_ref().filter(is_there).unwrap_or(&found.spec.node_name).clone(),
        ));
    }
    Ok(job.spec.node_name.clone())
}

/// The node for such a workflow's Setup. `None` if it has no storage.
pub fn one_node(job: &Job) -> Seen<Option<String>> {
    if !job.has_storage() {
        return Ok(None);
    }
    dictated(job)?.map_or_else(|| roomiest(&needs(job)?, job.view), Ok).map(Some)
}

/// Says so if one of these nodes has no part of the storage.
pub fn lacks(Persistent { object, spec }: &Persistent, nodes: &[String]) -> Option<String> {
    let own = Vec::from_iter(spec.parts().into_iter().map(|part| part.node_name));
    let without = nodes.iter().find(|node| spec.folder.is_none() && !own.contains(node))?;
    Some(format!("{object} is on node {}, and the job has node {without}", own.join(", ")))
}

/// The nodes that could ever run a workflow's job, with what they have and the others lack. `None` if it mounts nothing.
pub fn able_nodes(workflow: &Object, view: &View) -> Seen<Option<(BTreeSet<String>, String)>> {
    let Some(job) = Job::of(workflow, view) else { return Ok(None) };
    if !job.has_storage() {
        return Ok(None);
    }
    let (demand, nodes) = (Demand::of(&job)?, view.all(&STORAGE_NODE, Look::Cached)?);
    let able = nodes.iter().filter(|node| demand.fits(node));
    let mut able = BTreeSet::from_iter(able.map(|node| node.name().to_owned()));
    let mut having =
        Vec::from_iter((!demand.new.is_empty()).then(|| format!("room for {}", describe(&demand.new))));
    for found in local_persistent(&job)? {
        let parts = found.spec.parts();
        able.retain(|node| parts.iter().any(|part| part.node_name == *node));
        having.push(format!("the persistent storage {}", found.object.name()));
    }
    Ok(Some((able, if having.is_empty() { "an agent".to_owned() } else { having.join(" and ") })))
}

/// The least that would be left of each of a node's pools, if all fits.
fn spare(node: &StorageNode, needs: &Needs, when_empty: bool) -> Option<u64> {
    let left = |(group, bytes): (&Option<String>, &u64)| {
        let pool = node.pool(group.as_deref())?;
        if when_empty { pool.size } else { pool.free }.checked_sub(*bytes)
    };
    needs.iter().map(left).min().unwrap_or(Some(u64::MAX))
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

fn roomiest(needs: &Needs, view: &View) -> Seen<String> {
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
    let message = || match needs.is_empty() {
        true => "no node has a running agent".to_owned(),
        false => format!("no node with a running agent has room for {}", describe(needs)),
    };
    able.max()
        .map(|(_, name)| name.to_owned())
        .ok_or_else(|| finding::named(Reason::NoRoom, &STORAGE_NODE, "", "", message()).into())
}
