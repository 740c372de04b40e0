//! Whether a node's agent is there, and when its StorageNode may go.

use unmoor_api::names::agent_lease;
use unmoor_api::{Finding, Reason, StorageNodeSpec, StorageNodeStatus};
use unmoor_core::finding::{self, Conditions, SHOWN};
use unmoor_core::{
    Action, KindSpec, Look, Object, Plan, Planner, Query, Scope, Seen, StatusWrite, View, each, kinds,
};

use super::capacity::OWN_CAPACITY;
use super::facts::{LOCAL_VOLUME, STORAGE_NODE, StorageNode, on_node};
use super::local::Source;
use super::{Volume, capacity, facts};

const LAST_SAID: &str = "its agent last said that it";
const NOT_RUNNING: &str = "its agent is not running";

pub static STORAGE_NODE_SPEC: KindSpec = KindSpec {
    verbs: &["create", "patch", "delete"],
    blockers: Some(|object| object.own::<StorageNode>().map_or(&[], |facts| &facts.status.blockers)),
    ..KindSpec::new(&STORAGE_NODE, facts::read_node)
};

pub static NODE_PLANNER: Planner = Planner {
    name: "node",
    watches: &[],
    affected: each::<StorageNode>,
    plan: |id, view, ()| plan(id.name(), view),
};

fn plan(name: &str, view: &View) -> Plan {
    let Ok(found) = view.get(&STORAGE_NODE, "", name, Look::Cached) else { return Plan::default() };
    let Some((object, node)) = found.as_ref().and_then(|object| Some((object, object.own::<StorageNode>()?)))
    else {
        return Plan::finished();
    };
    // Claims to provision for are noticed only while their kind is watched.
    let mut blockers: Vec<Finding> =
        view.probe(&kinds::CLAIM).err().map(|unknown| *unknown).into_iter().collect();
    let mut plan = Plan::default();
    let attended = attend(object, node, view, &mut plan).and_then(|absence| {
        let has_agent = absence.is_none();
        blockers.splice(..0, absence);
        capacity::writes(object, node, has_agent, view)
    });
    match attended {
        Ok(writes) => plan.actions.extend(writes),
        Err(unknown) => blockers.push(*unknown),
    }
    let refusals = view.refusals().filter(|(target, _)| target.kind == *OWN_CAPACITY);
    blockers.extend(refusals.map(|(_, refusal)| refusal));
    let (earlier, now) = (&node.status, view.inputs.now);
    let conditions = Conditions { earlier: &earlier.conditions, generation: object.generation, now };
    let summary = finding::summary(&blockers).unwrap_or(("AgentRunning", String::new()));
    let status = StorageNodeStatus {
        observed_generation: Some(object.generation),
        conditions: vec![conditions.make("Ready", blockers.is_empty(), summary)],
        blockers: finding::dated(blockers, SHOWN, &earlier.blockers, now),
        ..earlier.clone()
    };
    plan.status.extend((status != *earlier).then(|| StatusWrite::new(object, &status, Vec::new())));
    plan
}

/// Returns why the agent is not there, if it is not.
fn attend(object: &Object, node: &StorageNode, view: &View, plan: &mut Plan) -> Seen<Option<Finding>> {
    let name = object.name();
    let volumes = |look: Look| view.list(&Query::new(&LOCAL_VOLUME, Scope::linked([on_node(name)]), look));
    if !node.spec.abandoned.is_empty() {
        // In a stale cache, the abandoned volume itself would pass for its adopter.
        let volumes = volumes(Look::Live)?;
        let is_adopted = |uuid: &str| {
            let live =
                volumes.iter().filter(|object| !object.terminating).filter_map(|object| Volume::of(object));
            live.filter(|volume| !volume.is_abandoned())
                .filter_map(|v| v.device())
                .any(|device| device.uuid == uuid)
        };
        let abandoned = node.spec.abandoned.iter().filter(|left| !is_adopted(&left.uuid)).cloned().collect();
        let spec = StorageNodeSpec { abandoned };
        plan.actions.extend((spec != node.spec).then(|| Action::set_spec(object, &spec)));
    }
    let lease = view.get(&kinds::OWN_LEASE, view.home(), &agent_lease(name), Look::Live)?;
    if let Some(expires) = view.held_until(&agent_lease(name))? {
        plan.wake_by(expires);
        return Ok(None);
    }
    let node_is_gone = view.get(&kinds::NODE, "", name, Look::Live)?.is_none();
    if node_is_gone
        && node.spec.abandoned.is_empty()
        && node.status.kept_count == 0
        && volumes(Look::Live)?.is_empty()
    {
        plan.actions.extend(Action::discard(lease.as_deref().unwrap_or(object)));
    }
    let message = match node.status.agent_trouble.as_str() {
        _ if node_is_gone => format!("{NOT_RUNNING}, and the Node is gone"),
        "" => NOT_RUNNING.to_owned(),
        trouble => format!("{LAST_SAID} {trouble}"),
    };
    Ok(Some(finding::about(Reason::AgentUnreachable, object, message)))
}

/// The room that a node has for another volume: what its agent last said, less what was asked of it since.
pub fn room_left(name: &str, group: Option<&str>, view: &View) -> Seen<u64> {
    let node = view.get(&STORAGE_NODE, "", name, Look::Cached)?;
    let pool = node.as_ref().and_then(|node| node.own::<StorageNode>()?.pool(group));
    let volumes = view.list(&Query::new(&LOCAL_VOLUME, Scope::linked([on_node(name)]), Look::Cached))?;
    let asked = volumes.iter().filter_map(|object| Volume::of(object)).filter(|it| it.report().is_none());
    let bytes = asked.filter_map(|volume| match volume.source()? {
        Source::File { bytes, .. } if group.is_none() => Some(bytes),
        Source::Logical { group: own, bytes } if group == Some(&own) => Some(bytes),
        _ => None,
    });
    Ok(bytes.fold(pool.unwrap_or_default().free, u64::saturating_sub))
}

/// Why the agent of a node cannot act, if that is so.
pub fn absence(name: &str, view: &View) -> Option<Finding> {
    let absent =
        |message: &str| finding::named(Reason::AgentUnreachable, &STORAGE_NODE, "", name, message.into());
    // While unmoor's definitions are being deleted, an agent runs without a StorageNode.
    match view.get(&STORAGE_NODE, "", name, Look::Cached).ok()? {
        None => Some(absent("does not exist, so no agent is known on that node")),
        Some(node) => {
            let blockers = &node.own::<StorageNode>()?.status.blockers;
            blockers
                .iter()
                .find(|blocker| blocker.is(Reason::AgentUnreachable))
                .map(|blocker| absent(&blocker.message))
        }
    }
}

pub fn unreachable(volume: &Volume, view: &View) -> Option<Finding> {
    let mut finding = absence(&volume.spec.node_name, view)?;
    let has_said_why = finding.message.starts_with(LAST_SAID);
    finding.message += if has_said_why { "; mend that" } else { "; start `unmoor agent` there" };
    if volume.object.terminating {
        finding.message +=
            &format!(", or give the node up: unmoor abandon localvolume/{}", volume.object.name());
    }
    Some(finding)
}

/// What the agent has said is in the way, or that it has yet to say.
pub fn wait_for_agent(volume: &Volume, view: &View) -> Vec<Finding> {
    let node = &volume.spec.node_name;
    let pending = |task: &str| {
        finding::named(
            Reason::AgentPending,
            &STORAGE_NODE,
            "",
            node,
            format!("its agent has yet to {task} the device"),
        )
    };
    let trouble = volume.report().filter(|report| report.device.is_none());
    let trouble = trouble.filter(|report| report.releasing == volume.object.terminating);
    let trouble = trouble.map(|report| Finding {
        reason: report.reason.clone(),
        message: report.message.clone(),
        ..pending("")
    });
    match (unreachable(volume, view), trouble) {
        (None, None) if volume.object.terminating => vec![pending("release")],
        (None, None) if volume.device().is_none() => vec![pending("prepare")],
        (absence, trouble) => absence.into_iter().chain(trouble).collect(),
    }
}
