//! Tells the scheduler a node's room, with one CSIStorageCapacity for each class of unmoor's driver.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde_json::json;
use unmoor_api::names::{API_VERSION, DRIVER, OWNER_UID_LABEL};
use unmoor_api::{LabelOperator, Size};
use unmoor_core::{Action, Class, Facts, Key, Kind, Look, Object, Part, Query, Scope, Seen, View, kinds};

use super::backing::Backing;
use super::facts::{STORAGE_NODE, StorageNode, with_group};
use super::host::{HOSTNAME, host_label};

pub static OWN_CAPACITY: LazyLock<Kind> = LazyLock::new(|| kinds::CAPACITY.only(Part::AtHome));

/// The CSI sidecars mark their own with it, and leave those of other drivers alone.
const DRIVER_LABEL: &str = "csi.storage.k8s.io/drivername";

/// Those of every node.
pub fn capacities(view: &View) -> Query {
    let all = Query::new(&OWN_CAPACITY, Scope::All, Look::Cached).within(view.home());
    all.labelled(DRIVER_LABEL, LabelOperator::In, DRIVER)
}

/// A node whose agent is not there offers nothing.
pub fn writes(object: &Object, node: &StorageNode, has_agent: bool, view: &View) -> Seen<Vec<Action>> {
    let (classes, host) = (view.all(&kinds::CLASS, Look::Cached)?, host_label(object.name(), view)?);
    let offer = |class: &'_ Object| {
        let free = room(class.class().filter(|class| class.provisioner == DRIVER)?, node, view)?;
        // Neither the class nor the topology of one can be changed, so both are in its name.
        let name = format!("unmoor-{}", Key::of(&object.uid).and(class.name()).and(&host));
        Some((name, (class.name().to_owned(), if has_agent { free } else { 0 })))
    };
    let mut wanted: BTreeMap<_, _> = classes.iter().filter_map(|class| offer(class)).collect();
    let mut writes = Vec::new();
    for found in
        view.list(&capacities(view).labelled(OWNER_UID_LABEL, LabelOperator::In, &object.uid))?.iter()
    {
        writes.extend(match wanted.remove(found.name()) {
            None => Action::discard(found),
            Some((_, free)) if matches!(found.facts, Facts::Capacity(shown) if shown == Some(free)) => None,
            Some((_, free)) => Some(Action::patch(found, json!({"capacity": Size::of(free)}))),
        });
    }
    let owner = json!({"apiVersion": API_VERSION, "kind": object.kind.name(), "name": object.name(), "uid": object.uid});
    writes.extend(wanted.into_iter().map(|(name, (class, free))| {
        let labels = json!({DRIVER_LABEL: DRIVER, OWNER_UID_LABEL: object.uid});
        let manifest = json!({
            "metadata": {"namespace": view.home(), "name": name, "labels": labels, "ownerReferences": [owner]},
            "storageClassName": class,
            "nodeTopology": {"matchLabels": {HOSTNAME: host}},
            "capacity": Size::of(free),
        });
        Action::create_from(&OWN_CAPACITY, manifest)
    }));
    Ok(writes)
}

/// A class that no node can serve is offered everywhere. Its claims then reach unmoor, which says what is wrong
/// with it, where the scheduler would only find no room.
fn room(class: &Class, node: &StorageNode, view: &View) -> Option<u64> {
    const ANY_SIZE: u64 = 1 << 60;
    let Ok(backing) = Backing::of(class) else { return Some(ANY_SIZE) };
    let group = backing.group();
    node.pool(group.as_deref()).map(|pool| pool.free).or_else(|| {
        let having = Query::new(&STORAGE_NODE, Scope::linked([with_group(&group?)]), Look::Cached);
        view.list(&having).ok()?.is_empty().then_some(ANY_SIZE)
    })
}
