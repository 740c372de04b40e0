//! Whether an agent may work from the folders that it was given.

use super::Inventory;
use crate::index::{Link, Look, Query, Scope, kinds};
use crate::snapshot::{Seen, View};
use crate::volume::Volume;

#[derive(Clone, Debug, Default)]
pub struct Folders {
    pub state: String,
    pub run: String,
}

/// Why it may not. A state folder that was moved with all that is in it is as good as the old one.
pub fn misplacement(inventory: &Inventory, view: &View) -> Seen<Option<String>> {
    let found = view.get(&kinds::STORAGE_NODE, "", &inventory.node, Look::Live)?;
    let Some(status) = found.as_ref().and_then(|found| found.storage_node()).map(|node| &node.status) else {
        return Ok(None);
    };
    let Folders { state, run } = &inventory.folders;
    let differs = |earlier: &str, now: &str| !earlier.is_empty() && earlier != now;
    let (state_differs, run_differs) = (differs(&status.state_dir, state), differs(&status.run_dir, run));
    if !state_differs && !run_differs {
        return Ok(None);
    }
    let on_node = Scope::linked([Link::OnNode(&inventory.node)]);
    let volumes = view.list(&Query::new(&kinds::LOCAL_VOLUME, on_node, Look::Live))?;
    let begun = volumes.iter().filter_map(|object| Volume::of(object)).filter(Volume::has_storage);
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
