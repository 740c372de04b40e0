//! The LocalVolumes behind job storage: making, mounting and removing them.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::json;
use unmoor_api::names::DEVICE_FINALIZER;
use unmoor_api::{
    Finding, Holder, HolderKind, LocalVolumeSpec, MountRequest, PersistentStorageSpec, Reason, ReclaimPolicy,
    Size, StorageType, VolumeMode, VolumePhase,
};
use unmoor_core::sequence::Work;
use unmoor_core::{Action, Look, Object, Query, Scope, Seen, View, finding, kinds};
use unmoor_volume::{Backing, LOCAL_VOLUME, LocalVolume, Volume, is_held_by};

use super::directive::Storage;
use super::facts::PersistentStorage;

/// What some storage has on one node.
pub struct Part {
    pub node: String,
    pub name: String,
    /// The LocalVolume of that name, if it exists and is this storage's.
    pub volume: Option<Arc<Object>>,
}

/// `places` has each node, with the name of its volume.
pub fn parts(holder: &Object, places: Vec<(String, String)>, view: &View) -> Seen<Vec<Part>> {
    let names = Scope::names(places.iter().map(|(_, name)| name.as_str()));
    let found = view.list(&Query::new(&LOCAL_VOLUME, names, Look::Live))?;
    let held = found.iter().filter(|volume| is_held_by(volume, holder));
    let held = BTreeMap::from_iter(held.map(|volume| (volume.name(), volume)));
    let part = |(node, name): (String, String)| {
        let volume = held.get(name.as_str()).map(|volume| Arc::clone(volume));
        let known = volume.as_deref().and_then(Volume::of).map(|it| it.spec.node_name.clone());
        Part { node: known.unwrap_or(node), name, volume }
    };
    Ok(places.into_iter().map(part).collect())
}

pub fn parts_of(storage: &Object, spec: &PersistentStorageSpec, view: &View) -> Seen<Vec<Part>> {
    parts(storage, spec.parts().into_iter().map(|part| (part.node_name, part.volume_name)).collect(), view)
}

pub(super) fn as_holder(holder: &Object) -> Holder {
    Holder {
        kind: if holder.own::<PersistentStorage>().is_some() {
            HolderKind::PersistentStorage
        } else {
            HolderKind::Workflow
        },
        namespace: holder.namespace().to_owned(),
        name: holder.name().to_owned(),
        uid: holder.uid.to_string(),
    }
}

impl Storage {
    /// What a PersistentStorage has on each of its nodes.
    pub(super) fn stored(object: &Object, spec: &PersistentStorageSpec) -> Storage {
        let (name, profile) = (object.name().to_owned(), spec.profile.clone());
        Storage {
            name,
            storage_type: spec.storage_type,
            bytes: spec.capacity.bytes().unwrap_or_default(),
            profile,
        }
    }

    /// mkfs makes nothing smaller.
    pub fn bytes_needed(&self) -> u64 {
        self.bytes.max(match self.storage_type {
            StorageType::Raw | StorageType::Lustre => 0,
            StorageType::Ext4 => 16 << 20,
            StorageType::Xfs => 300 << 20,
        })
    }

    /// The inner error is the profile's fault.
    pub(super) fn backing(&self, view: &View) -> Seen<Result<Backing, String>> {
        let Some(profile) = &self.profile else { return Ok(Ok(Backing::default())) };
        let class = view.get(&kinds::CLASS, "", profile, Look::Cached)?;
        let backing =
            class.as_ref().and_then(|class| class.class()).map_or(Err("does not exist"), Backing::of);
        Ok(backing.map_err(|why| format!("the profile's StorageClass {profile:?} {why}")))
    }

    pub(super) fn create(&self, name: &str, node: &str, holder: &Object, view: &View) -> Seen<Work> {
        let invalid = |why: String| {
            finding::named(
                Reason::InvalidClass,
                &kinds::CLASS,
                "",
                self.profile.as_deref().unwrap_or_default(),
                why,
            )
        };
        let backing = self.backing(view)?.map_err(invalid)?;
        let (mode, fs_type) = match self.storage_type {
            StorageType::Raw => (VolumeMode::Block, None),
            StorageType::Lustre => return Ok(Work::default()),
            StorageType::Xfs => (VolumeMode::Filesystem, Some("xfs")),
            StorageType::Ext4 => (VolumeMode::Filesystem, Some("ext4")),
        };
        let spec = LocalVolumeSpec {
            node_name: node.to_owned(),
            storage_class_name: self.profile.clone().unwrap_or_default(),
            mode,
            fs_type: fs_type.map(String::from),
            publish: Some(false),
            holder: Some(as_holder(holder)),
            ..backing.spec(Size::of(self.bytes_needed()))
        };
        Ok(Work::doing([Action::create(&LOCAL_VOLUME, name, json!({}), &spec)]))
    }
}

/// The volume's own blockers, or else that it has yet to do something.
fn waits(volume: &Volume, task: &str) -> Vec<Finding> {
    let causes = volume.status.blockers.iter().filter(|blocker| !blocker.is(Reason::AgentPending));
    let pending = finding::about(
        Reason::StoragePending,
        volume.object,
        format!("has yet to be {task} on node {}", volume.spec.node_name),
    );
    causes.cloned().chain([pending]).collect()
}

pub fn until_available(object: &Object) -> Work {
    let volume = Volume::of(object)
        .filter(|volume| object.terminating || volume.status.phase != Some(VolumePhase::Available));
    Work {
        actions: Vec::new(),
        waiting_for: volume.map(|volume| waits(&volume, "prepared")).unwrap_or_default(),
    }
}

/// Has the agent make a mount. The error is what is left to do.
pub fn mount(object: &Object, wanted: MountRequest) -> Result<String, Work> {
    let volume = Volume::of(object).ok_or_else(Work::default)?;
    if volume.spec.mounts.iter().all(|other| other.id != wanted.id) {
        let mounts: Vec<&MountRequest> = volume.spec.mounts.iter().chain([&wanted]).collect();
        return Err(Work::doing([Action::patch(object, json!({"spec": {"mounts": mounts}}))]));
    }
    match volume.mount(&wanted.id).filter(|_| volume.is_acted_on()) {
        Some(mount) if mount.problem.is_empty() => Ok(mount.path.clone()),
        Some(mount) => Err(Work::waiting(finding::about(Reason::DeviceError, object, mount.problem.clone()))),
        None => Err(Work { actions: Vec::new(), waiting_for: waits(&volume, "mounted") }),
    }
}

/// Done once the agent has seen that these mounts are not wanted, and has none of them.
pub fn unmount(object: &Object, is_ours: impl Fn(&str) -> bool) -> Work {
    let Some(volume) = Volume::of(object) else { return Work::default() };
    let (ours, others): (Vec<&MountRequest>, Vec<&MountRequest>) =
        volume.spec.mounts.iter().partition(|mount| is_ours(&mount.id));
    if !ours.is_empty() {
        let mounts = Some(others).filter(|others| !others.is_empty());
        return Work::doing([Action::patch(object, json!({"spec": {"mounts": mounts}}))]);
    }
    // A spec that has never changed has never asked for a mount.
    let may_be_mounting =
        !volume.is_acted_on() && object.has_finalizer(DEVICE_FINALIZER) && object.generation > 1;
    match volume.report().and_then(|report| report.mounts.iter().find(|mount| is_ours(&mount.id))) {
        Some(mount) if volume.is_acted_on() && !mount.problem.is_empty() => {
            Work::waiting(finding::about(Reason::DeviceBusy, object, mount.problem.clone()))
        }
        None if !may_be_mounting || object.terminating => Work::default(),
        _ => Work { actions: Vec::new(), waiting_for: waits(&volume, "unmounted") },
    }
}

/// Deletes a holder's volume. The deletion of the holder's definition is no consent to erase it.
pub fn remove(object: &Object, holder: &Object, view: &View) -> Seen<Work> {
    let Some(volume) = Volume::of(object) else { return Ok(Work::default()) };
    if object.terminating {
        return Ok(Work { actions: Vec::new(), waiting_for: waits(&volume, "released") });
    }
    let is_consent = view.definition_stands(holder)? && !holder.keeps_all();
    Ok(if is_consent { Work::doing(Action::discard(object)) } else { leave_on_its_node(object) })
}

/// Deletes a volume, and keeps its data.
pub fn leave_on_its_node(object: &Object) -> Work {
    let is_retained =
        object.own::<LocalVolume>().is_some_and(|it| it.spec.reclaim_policy == Some(ReclaimPolicy::Retain));
    Work::doing(if is_retained {
        Action::discard(object)
    } else {
        Some(Action::patch(object, json!({"spec": {"reclaimPolicy": ReclaimPolicy::Retain}})))
    })
}
