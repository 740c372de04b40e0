//! From a LocalVolume to the job that it asks of its node, and from that job's ending to a report.

use serde_json::json;
use unmoor_api::names::DEVICE_FINALIZER;
use unmoor_api::{AgentReport, MountReport, Reason, VolumeMode, VolumeStatus, readable_size};
use unmoor_core::{Action, Look, Plan, Planner, Seen, StatusWrite, View, WatchSpec, each, finding, kinds};

use super::state::{Agent, AgentState};
use super::{Attempt, DiskGoal, DiskRecord, Ending, Format, Inventory, Job, Origin, Provide, Trouble};
use crate::volume::{LOCAL_VOLUME, LocalVolume, STORAGE_NODE, StorageNode, Volume};

pub static DEVICE_PLANNER: Planner<Agent> = Planner {
    name: "device",
    watches: &[WatchSpec::on_node(&LOCAL_VOLUME, "spec.nodeName")],
    affected: each::<LocalVolume>,
    plan: |id, view, state| plan(id.name(), view, state),
};

fn plan(name: &str, view: &View, AgentState { inventory, attempt }: &AgentState) -> Plan<Agent> {
    let Ok(found) = view.get(&LOCAL_VOLUME, "", name, Look::Live) else { return Plan::default() };
    let volume =
        found.as_deref().and_then(Volume::of).filter(|volume| volume.spec.node_name == inventory.node);
    let Some(volume) = volume.filter(|volume| !volume.is_abandoned()) else { return Plan::finished() };
    let object = volume.object;
    if !object.has_finalizer(DEVICE_FINALIZER) {
        return Plan::doing(Action::set_finalizer(object, DEVICE_FINALIZER, true));
    }
    let held = inventory.held_by(&object.uid);
    let shared = volume.spec.shared_folder.as_ref();
    // With its record lost, a volume that was in service looks for its data once, or its release would miss it.
    let seeking = volume.device().is_some()
        && shared.is_none()
        && volume.facts.data.is_some()
        && held.is_none()
        && !inventory.records.contains_key(volume.uuid())
        && attempt.as_ref().is_none_or(|attempt| *attempt.job.uid != *object.uid);
    let releasing = object.terminating && volume.order().is_some() && !seeking;
    // Until the order comes, a deleted volume's pods still need its device.
    if object.terminating
        && !releasing
        && !seeking
        && shared.is_none()
        && !held.is_some_and(|record| record.prepared)
    {
        return Plan::default();
    }
    let mounts = if releasing { Vec::new() } else { volume.spec.mounts.clone() };
    let grow_to = volume.grow_to().filter(|_| !object.terminating);
    let is_same_work = |attempt: &&Attempt| {
        let job = &attempt.job;
        *job.uid == *object.uid
            && job.goal.is_release() == releasing
            && (&job.mounts, job.grow_to) == (&mounts, grow_to)
    };
    let attempt = attempt.as_deref().filter(is_same_work);
    let reporting = |ending: &Ending, mounts: &[MountReport]| Plan {
        status: report(&volume, ending, mounts, releasing),
        ..Plan::default()
    };
    let mut plan = match attempt.map(|attempt| (&attempt.ending, &attempt.mounts)) {
        Some((ready @ Ending::Ready(_), mounts))
            if !ready.is_stunted() && mounts.iter().all(|mount| mount.problem.is_empty()) =>
        {
            return reporting(ready, mounts);
        }
        Some((Ending::Released, _)) => return let_go(&volume, held, view),
        Some((ending, mounts)) => reporting(ending, mounts),
        None => Plan::default(),
    };
    let uuid = held.map_or(volume.uuid(), |record| &record.uuid);
    let goal = if shared.is_some() {
        DiskGoal::Share(shared.filter(|_| !releasing).cloned())
    } else if releasing {
        DiskGoal::Release(volume.reclaim_policy())
    } else {
        match wish(&volume, uuid, inventory, view) {
            Ok(wish) => DiskGoal::Provide(wish),
            Err(trouble) => {
                return reporting(
                    &Ending::Stopped(trouble),
                    volume.report().map_or(&[], |earlier| &earlier.mounts),
                );
            }
        }
    };
    let job = Job {
        name: name.to_owned(),
        uid: object.uid.to_string(),
        uuid: uuid.to_owned(),
        goal,
        mounts,
        grow_to,
    };
    match attempt.filter(|attempt| attempt.job == job && attempt.retry_at > view.inputs.now) {
        Some(attempt) => plan.wake_by(attempt.retry_at),
        None => plan.work = Some(job),
    }
    plan
}

fn wish(volume: &Volume, uuid: &str, inventory: &Inventory, view: &View) -> Result<Provide, Trouble> {
    let (spec, object) = (volume.spec, volume.object);
    let refuse = |message: String| Err(Trouble::new(Reason::DeviceRefused, message));
    let invalid = |message: &str| Trouble::new(Reason::InvalidSpec, message);
    let source =
        volume.source().ok_or_else(|| invalid("the spec needs exactly one source, with a positive size"))?;
    if !DiskRecord::is_uuid(uuid) {
        return Err(invalid("the annotation unmoor.dev/data is no UUID"));
    }
    let record = inventory.records.get(uuid);
    let earlier = record.filter(|record| *record.holder != *object.uid);
    if let Some(earlier) = earlier {
        let holder = looked(view.get(&LOCAL_VOLUME, "", &earlier.name, Look::Live))?;
        if holder.is_some_and(|holder| *holder.uid == *earlier.holder) {
            return refuse(format!(
                "the data {uuid} belongs to LocalVolume {}, which still exists",
                earlier.name
            ));
        }
        if spec.adopt.is_none() && earlier.name != object.name() {
            return refuse(format!(
                "the data {uuid} was LocalVolume {}'s; to have it, use spec.adopt",
                earlier.name
            ));
        }
    }
    let origin = if volume.facts.data.is_some() || record.is_some_and(|record| record.prepared) {
        Origin::Existing
    } else if let Some(adopt) = &spec.adopt {
        Origin::Adopted { unmarked: adopt.unmarked }
    } else {
        // A restore that dropped the annotations must not pass an empty volume off as the old one.
        let is_namesake =
            |other: &&DiskRecord| other.name == object.name() && other.prepared && other.kept.is_none();
        if let Some(namesake) = inventory.records.values().find(is_namesake) {
            return refuse(format!(
                "an earlier LocalVolume of this name left its data here; delete this one, and create it with spec.adopt.uuid: {}",
                namesake.uuid
            ));
        }
        Origin::New {
            format: format(volume, view)?,
            reserved: volume.provisioned_for().is_some() || spec.holder.is_some(),
        }
    };
    Ok(Provide { source, mode: spec.mode, origin, take_from: earlier.map(|earlier| earlier.holder.clone()) })
}

fn format(volume: &Volume, view: &View) -> Result<Option<Format>, Trouble> {
    let name = &volume.spec.storage_class_name;
    let invalid = |why: String| Trouble::new(Reason::InvalidClass, format!("StorageClass {name}: {why}"));
    let mut parameters = json!({});
    if !name.is_empty() {
        let class = looked(view.get(&kinds::CLASS, "", name, Look::Cached))?;
        let class = class
            .as_ref()
            .and_then(|class| class.class())
            .ok_or_else(|| invalid("does not exist; create it".into()))?;
        parameters = class.parameters.clone();
    }
    // A class's options are for its own file system.
    if let Some(own) =
        volume.spec.fs_type.as_deref().filter(|own| *own != parameters["fsType"].as_str().unwrap_or("ext4"))
    {
        parameters = json!({"fsType": own});
    }
    match volume.spec.mode {
        VolumeMode::Block => Ok(None),
        VolumeMode::Filesystem => Format::of_class(&parameters).map(Some).map_err(invalid),
    }
}

fn looked<T>(seen: Seen<T>) -> Result<T, Trouble> {
    seen.map_err(|unknown| Trouble::new(Reason::CouldNotLook, unknown.to_string()))
}

/// What was kept is named on the StorageNode before the object that named it goes.
fn let_go(volume: &Volume, kept: Option<&DiskRecord>, view: &View) -> Plan<Agent> {
    let is_unlisted = |kept: &DiskRecord| {
        let node = view.get(&STORAGE_NODE, "", &volume.spec.node_name, Look::Live).ok().flatten();
        node.as_ref().and_then(|node| node.own::<StorageNode>()).is_some_and(|node| {
            let listed = &node.status.kept;
            node.status.kept_count == listed.len() as i64
                && listed.iter().all(|listed| listed.uuid != kept.uuid)
        })
    };
    Plan::doing(
        Action::set_finalizer(volume.object, DEVICE_FINALIZER, false)
            .filter(|_| !kept.is_some_and(is_unlisted)),
    )
}

fn report(volume: &Volume, ending: &Ending, mounts: &[MountReport], releasing: bool) -> Vec<StatusWrite> {
    let object = volume.object;
    let mut report = AgentReport {
        uid: object.uid.to_string(),
        observed_generation: object.generation,
        releasing,
        mounts: mounts.to_vec(),
        ..AgentReport::default()
    };
    match ending {
        Ending::Ready(device) => report.device = Some(device.clone()),
        Ending::Released => return Vec::new(),
        Ending::Wiping { done, total } => {
            let percent = (u128::from(*done) * 100 / u128::from(*total).max(1)) as i32;
            report.reason = Reason::Wiping.as_str().to_owned();
            report.message = format!("{percent}% of {} is blank", readable_size(*total));
            report.wiped_percent = Some(percent);
        }
        Ending::Stopped(Trouble { reason, message }) => {
            report.reason = reason.as_str().to_owned();
            report.message = finding::shortened(message.clone());
        }
    }
    let status = VolumeStatus { agent: Some(report), ..volume.status.clone() };
    (status != *volume.status).then(|| StatusWrite::new(object, &status, Vec::new())).into_iter().collect()
}
