//! Whether an agent may work from the folders that it was given.

use serde_json::json;
use unmoor_api::StorageNodeStatus;
use unmoor_core::{Action, Look, Query, Scope, Seen, View};

use super::Inventory;
use super::inventory::Folders;
use crate::volume::facts::on_node;
use crate::volume::{LOCAL_VOLUME, STORAGE_NODE, StorageNode, Volume};

/// Why it may not, and the write that says so on its StorageNode.
pub fn refusal(inventory: &Inventory, view: &View) -> Seen<(Option<String>, Vec<Action>)> {
    let found = view.get(&STORAGE_NODE, "", &inventory.node, Look::Live)?;
    let Some((object, node)) = found.as_ref().and_then(|found| Some((found, found.own::<StorageNode>()?)))
    else {
        return Ok((None, Vec::new()));
    };
    let cause = misplacement(inventory, &node.status, view)?;
    let is_news = |cause: &&String| **cause != node.status.agent_trouble;
    let write = cause
        .iter()
        .filter(is_news)
        .map(|cause| Action::patch_status(object, json!({"agentTrouble": cause})))
        .collect();
    Ok((cause, write))
}

/// A state folder that was moved with all that is in it is as good as the old one.
fn misplacement(inventory: &Inventory, status: &StorageNodeStatus, view: &View) -> Seen<Option<String>> {
    let Folders { state, run } = &inventory.folders;
    let differs = |earlier: &str, now: &str| !earlier.is_empty() && earlier != now;
    let (state_differs, run_differs) = (differs(&status.state_dir, state), differs(&status.run_dir, run));
    if !state_differs && !run_differs {
        return Ok(None);
    }
    let on_node = Scope::linked([on_node(&inventory.node)]);
    let volumes = view.list(&Query::new(&LOCAL_VOLUME, on_node, Look::Live))?;
    let begun = volumes
        .iter()
        .filter_map(|object| Volume::of(object))
        .filter(|it| it.has_storage() && it.spec.shared_folder.is_none());
    let begun: Vec<(&str, &str)> = begun.map(|volume| (volume.object.name(), volume.uuid())).collect();
    let kept = status.kept.iter().map(|left| (left.name.as_str(), left.uuid.as_str()));
    let unknown = begun.iter().copied().chain(kept).find(|(_, uuid)| !inventory.records.contains_key(*uuid));
    Ok(match (unknown.filter(|_| state_differs), begun.first().filter(|_| run_differs)) {
        (Some((name, _)), _) => Some(format!(
            "refuses to start with the state folder {state}, since the data of LocalVolume {name} is on record in \
             {}. Set agent.stateDir or --state-dir back, or move all of that folder",
            status.state_dir
        )),
        (None, Some((name, _))) => Some(format!(
            "refuses to start with the run folder {run}, since LocalVolume {name} is reached through {}. Set \
             agent.runDir or --run-dir back",
            status.run_dir
        )),
        (None, None) => None,
    })
}
