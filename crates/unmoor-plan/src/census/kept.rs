//! Storage that has outlived its claim or its LocalVolume. Each piece is counted once.

use foldhash::HashSet;
use serde::Serialize;
use unmoor_api::Leftover;
use unmoor_api::names::FILE_SYSTEM_LABEL;
use unmoor_core::{Object, View, kinds};
use unmoor_teardown::trash::Trashed;
use unmoor_volume::{STORAGE_NODE, StorageNode};

use super::roll::all;

#[derive(Debug, PartialEq, Serialize)]
pub struct Kept {
    pub trash: Option<Amount>,
    /// Every other PersistentVolume that is Released and set to Retain.
    pub retained: Option<Amount>,
    /// What StorageNodes list as given up with `unmoor abandon`.
    pub abandoned: Option<Amount>,
    /// Whatever else they list.
    pub leftover: Option<Amount>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Amount {
    pub volumes: u64,
    /// Their capacity, not what is written on them.
    pub bytes: u64,
}

impl Kept {
    pub fn by_state(&self) -> [(&'static str, Option<Amount>); 4] {
        let Kept { trash, retained, abandoned, leftover } = *self;
        [("trash", trash), ("retained", retained), ("abandoned", abandoned), ("leftover", leftover)]
    }
}

impl Amount {
    fn of(sizes: impl Iterator<Item = u64>) -> Amount {
        sizes.fold(Amount::default(), |sum, bytes| Amount {
            volumes: sum.volumes + 1,
            bytes: sum.bytes.saturating_add(bytes),
        })
    }
}

pub fn count(view: &View) -> Kept {
    let (volumes, nodes) = (all(&kinds::VOLUME, view), all(&STORAGE_NODE, view));
    let each_volume =
        || volumes.iter().flat_map(|all| all.iter()).filter_map(|found| Some((found, found.volume()?)));
    // Storage that was bound again through a second PersistentVolume is in use, not kept.
    let mut handles: HashSet<_> = each_volume()
        .filter(|(_, volume)| volume.phase == "Bound")
        .map(|(_, volume)| volume.handle)
        .collect();
    let mut uuids: HashSet<String> = HashSet::default();
    let mut released = |belongs: fn(&Object) -> bool| {
        let kept = each_volume().filter(|(object, volume)| {
            volume.retained && volume.phase == "Released" && belongs(object) && handles.insert(volume.handle)
        });
        let amount = Amount::of(kept.map(|(_, volume)| {
            uuids.extend(volume.local.as_ref().map(|local| local.uuid.clone()));
            volume.bytes
        }));
        volumes.is_some().then_some(amount)
    };
    let trash = released(|object| Trashed::of(object).is_some());
    // A shared file system's volume has a nominal size, and no data of its own.
    let retained = released(|object| object.label(FILE_SYSTEM_LABEL).is_none());

    let each_node = || nodes.iter().flat_map(|all| all.iter()).filter_map(|found| found.own::<StorageNode>());
    let mut on_nodes = |listed: Vec<&Leftover>| {
        let new = listed.into_iter().filter(|left| uuids.insert(left.uuid.clone()));
        nodes.is_some().then_some(Amount::of(new.map(|left| left.bytes.try_into().unwrap_or(0))))
    };
    let abandoned = on_nodes(each_node().flat_map(|node| &node.spec.abandoned).collect());
    let leftover = on_nodes(each_node().flat_map(|node| &node.status.kept).collect());
    Kept { trash, retained, abandoned, leftover }
}
