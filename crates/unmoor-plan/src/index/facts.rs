//! What planners need from the kinds that they know by heart, read once for each version.

use serde::Deserialize;
use serde_json::Value;
use unmoor_api::names::{GROUP, KEEP_ANNOTATION, PURGED_ANNOTATION, TRASH_ANNOTATION, WAITING_ANNOTATION};
use unmoor_api::{Phase, PolicyStatus, Reason, TeardownSliceSpec, TeardownSpec, TeardownStatus, TrashMark};

use super::cover::{Cover, KEPT_FOR_CLAIM};
use super::jobs::{self, Persistent, Workflow};
use super::movers::{self, Crew, FileSystem, Movement, Mover};
use super::object::{items, text};
use super::place::Place;
use super::sizes::Sizes;
use super::storage::{self, Class, LocalVolume, Published, Request, StorageNode, annotation};
use super::{Key, Kind, Object, kinds, source};
use crate::policy::Policy;

#[derive(Debug)]
pub enum Facts {
    None,
    Claim(Claim),
    Volume(Box<Volume>),
    Class(Box<Class>),
    LocalVolume(Box<LocalVolume>),
    StorageNode(Box<StorageNode>),
    FileSystem(Box<FileSystem>),
    Mover(Box<Mover>),
    Workflow(Box<Workflow>),
    Persistent(Box<Persistent>),
    Movement(Box<Movement>),
    /// `None` if nobody holds it.
    Lease {
        expires: Option<jiff::Timestamp>,
        /// What its holder lacks.
        trouble: Option<String>,
    },
    /// The bytes that a CSIStorageCapacity offers.
    Capacity(Option<u64>),
    Mounts(Box<Mounts>),
    /// It uses the claims in its namespace that meet all of these.
    SelectsClaims(Box<[super::Requirement]>),
    Attachment {
        volume: Box<str>,
        node: Box<str>,
    },
    Role {
        waiting_for: Option<String>,
    },
    Policy(Box<Policy>, Box<PolicyStatus>),
    Record(Box<TeardownSpec>, Option<Box<TeardownStatus>>),
    Slice(Box<TeardownSliceSpec>),
    /// One of unmoor's own objects that does not fit its type.
    Unreadable(String),
}

#[derive(Debug)]
pub struct Claim {
    pub volume: Option<Box<str>>,
    /// The claim that this one is still being cloned from.
    pub cloning: Option<Box<str>>,
    pub request: Option<Box<Request>>,
    pub sizes: Sizes,
    pub is_bound: bool,
    pub is_lost: bool,
    pub is_temporary: bool,
    pub class: Box<str>,
    pub(super) cover: Option<Box<Cover>>,
}

#[derive(Debug)]
pub struct Volume {
    pub class: String,
    pub provisioners: Vec<String>,
    pub retained: bool,
    /// Neither this nor `retained` means `Recycle`.
    pub deletes: bool,
    pub bytes: u64,
    /// The same for volumes that lead to the same storage.
    pub handle: Key,
    pub place: Place,
    pub local: Option<Box<Published>>,
    pub mount_options: Box<[String]>,
    /// Its `unmoor.dev/keep` is the one that the trash copied from its claim.
    pub is_kept_for_claim: bool,
    pub trash: Option<Box<TrashMark>>,
    pub purged: bool,
    pub phase: String,
    pub message: String,
    pub claim_uid: String,
    /// `namespace/name`, and so `/` for none.
    pub claim: String,
    pub waiting_for: Option<String>,
}

impl Volume {
    /// The namespace and name of its claim, both empty for none.
    pub fn claim_name(&self) -> (&str, &str) {
        self.claim.split_once('/').unwrap_or_default()
    }
}

/// The claims that a pod, a workload or a snapshot needs.
#[derive(Debug, Default)]
pub struct Mounts {
    pub claims: Vec<String>,
    /// A StatefulSet's `<template>-<name>`, which stands for that with any ordinal.
    pub stems: Vec<String>,
    pub finished: bool,
    pub crew: Option<Box<Crew>>,
}

/// A relation that objects can be looked up by.
pub enum Link<'a> {
    UsesClaim(&'a str),
    UsesClaimStem(&'a str),
    Attaches(&'a str),
    BoundTo {
        claim_uid: &'a str,
    },
    Records {
        uid: &'a str,
    },
    OnNode(&'a str),
    /// A StorageNode that has this volume group.
    HasGroup(&'a str),
    /// A movement that holds this file system.
    Moves(&'a str),
    /// A volume with this [`Volume::handle`].
    Handle(Key),
    /// A volume in this folder, or of a claim with this name. See [`Place`].
    Near(Key),
    /// An object with [`Object::marks`].
    Marked,
    /// An unfinished record that has blockers or warnings.
    Troubled,
    /// A record that finds its policy costly.
    Costly,
    /// A volume whose path is the agent's link to the data with this UUID.
    LeadsTo(&'a str),
    /// A movement that needs a spare worker.
    WantsSpare,
}

impl Link<'_> {
    pub fn key(self) -> Key {
        match self {
            Link::UsesClaim(name) => Key::of("claim").and(name),
            Link::UsesClaimStem(stem) => Key::of("stem").and(stem),
            Link::Attaches(volume) => Key::of("attaches").and(volume),
            Link::BoundTo { claim_uid } => Key::of("bound").and(claim_uid),
            Link::Records { uid } => Key::of("records").and(uid),
            Link::Moves(file_system) => Key::of("moves").and(file_system),
            Link::Handle(handle) => handle.and("handle"),
            Link::Near(place) => place.and("near"),
            Link::Marked => Key::of("marked"),
            Link::Troubled => Key::of("troubled"),
            Link::Costly => Key::of("costly"),
            Link::LeadsTo(uuid) => Key::of("leads to").and(uuid),
            Link::WantsSpare => Key::of("wants a spare"),
            Link::HasGroup(group) => Key::of("group").and(group),
            Link::OnNode(node) => Key::of("node").and(node),
        }
    }
}

type Reader = fn(&Value) -> Facts;

impl Facts {
    pub(super) fn exist_for(kind: &Kind) -> bool {
        reader(kind).is_some()
    }

    pub(super) fn read(kind: &Kind, json: &Value) -> Facts {
        if *kind == *kinds::ROLE {
            return Facts::Role { waiting_for: annotation(json, WAITING_ANNOTATION) };
        }
        reader(kind).map_or(Facts::None, |read| read(json))
    }

    pub(super) fn links(&self) -> Box<[Key]> {
        match self {
            Facts::Claim(Claim { cloning: Some(source), .. }) => [Link::UsesClaim(source).key()].into(),
            Facts::Volume(volume) => {
                let own = [Link::BoundTo { claim_uid: &volume.claim_uid }, Link::Handle(volume.handle)];
                let local = volume.local.as_ref().map(|local| Link::LeadsTo(&local.uuid));
                own.into_iter()
                    .chain(local)
                    .chain(volume.place.lies_in().map(Link::Near))
                    .map(Link::key)
                    .collect()
            }
            Facts::Record(_, Some(status))
                if (status.phase == Phase::Tracking && !status.blockers.is_empty())
                    || (status.phase != Phase::Done && !status.warnings.is_empty()) =>
            {
                let is_costly = status.warnings.iter().any(|warning| warning.is(Reason::Costly));
                [Link::Troubled].into_iter().chain(is_costly.then_some(Link::Costly)).map(Link::key).collect()
            }
            Facts::Movement(movement) => {
                let mounts =
                    movement.holds().into_iter().flat_map(|route| [&route.source, &route.destination]);
                let spare = movement.spare_mounts().map(|_| Link::WantsSpare);
                mounts.map(|mount| Link::Moves(&mount.file_system)).chain(spare).map(Link::key).collect()
            }
            Facts::LocalVolume(volume) => [Link::OnNode(&volume.spec.node_name).key()].into(),
            Facts::StorageNode(node) => {
                node.status.volume_groups.iter().map(|group| Link::HasGroup(&group.name).key()).collect()
            }
            Facts::Attachment { volume, .. } => [Link::Attaches(volume).key()].into(),
            Facts::Mounts(mounts) => {
                let stems = mounts.stems.iter().map(|stem| Link::UsesClaimStem(stem));
                mounts.claims.iter().map(|claim| Link::UsesClaim(claim)).chain(stems).map(Link::key).collect()
            }
            Facts::Slice(slice) => {
                slice.objects.iter().map(|e| Link::Records { uid: &e.uid }.key()).collect()
            }
            _ => Box::default(),
        }
    }
}

impl Object {
    pub fn claim(&self) -> Option<&Claim> {
        if let Facts::Claim(claim) = &self.facts { Some(claim) } else { None }
    }

    /// For a claim: the name of its volume.
    pub fn bound_volume(&self) -> Option<&str> {
        self.claim()?.volume.as_deref()
    }

    pub fn volume(&self) -> Option<&Volume> {
        if let Facts::Volume(volume) = &self.facts { Some(volume) } else { None }
    }

    pub fn policy(&self) -> Option<&Policy> {
        if let Facts::Policy(policy, _) = &self.facts { Some(policy) } else { None }
    }

    pub fn record(&self) -> Option<&TeardownSpec> {
        if let Facts::Record(spec, _) = &self.facts { Some(spec) } else { None }
    }

    pub fn record_status(&self) -> Option<&TeardownStatus> {
        if let Facts::Record(_, status) = &self.facts { status.as_deref() } else { None }
    }

    pub fn slice(&self) -> Option<&TeardownSliceSpec> {
        if let Facts::Slice(slice) = &self.facts { Some(slice) } else { None }
    }
}

fn reader(kind: &Kind) -> Option<Reader> {
    Some(match (kind.group(), kind.name()) {
        ("", "PersistentVolumeClaim") => claim,
        ("", "PersistentVolume") => volume,
        ("", "Pod") => pod,
        ("", "ReplicationController") | ("apps", "Deployment" | "DaemonSet" | "StatefulSet") => workload,
        ("apps", "ReplicaSet") => replica_set,
        ("batch", "Job") => job,
        ("batch", "CronJob") => |json| workload(&json["spec"]["jobTemplate"]),
        ("snapshot.storage.k8s.io", "VolumeSnapshot") => snapshot,
        ("groupsnapshot.storage.k8s.io", "VolumeGroupSnapshot") => super::group_snapshot::read,
        ("storage.k8s.io", "StorageClass") => storage::class,
        ("storage.k8s.io", "CSIStorageCapacity") => |json| Facts::Capacity(storage::bytes(&json["capacity"])),
        ("coordination.k8s.io", "Lease") => storage::lease,
        (GROUP, "LocalVolume") => storage::local_volume,
        (GROUP, "SharedFileSystem") => movers::file_system,
        (GROUP, "DataMover") => movers::mover,
        (GROUP, "DataMovement") => movers::movement,
        (GROUP, "Workflow") => jobs::workflow,
        (GROUP, "PersistentStorage") => jobs::persistent,
        (GROUP, "StorageNode") => storage::storage_node,
        ("storage.k8s.io", "VolumeAttachment") => |json| Facts::Attachment {
            volume: text(&json["spec"]["source"]["persistentVolumeName"]).into(),
            node: text(&json["spec"]["nodeName"]).into(),
        },
        (GROUP, "TeardownPolicy") => |json| {
            own(json, |spec| Facts::Policy(Box::new(Policy::new(spec)), status(json).unwrap_or_default()))
        },
        (GROUP, "Teardown") => |json| own(json, |spec| Facts::Record(spec, status(json))),
        (GROUP, "TeardownSlice") => |json| own(json, Facts::Slice),
        _ => return None,
    })
}

pub(super) fn own<'a, Spec: Deserialize<'a>>(json: &'a Value, wrap: impl FnOnce(Spec) -> Facts) -> Facts {
    Spec::deserialize(&json["spec"]).map_or_else(|error| Facts::Unreadable(error.to_string()), wrap)
}

/// A status holds nothing that cannot be worked out again, so an unreadable one counts as none.
pub(super) fn status<'a, Status: Deserialize<'a>>(json: &'a Value) -> Option<Status> {
    Status::deserialize(&json["status"]).ok()
}

fn claim(json: &Value) -> Facts {
    let spec = &json["spec"];
    let source = [&spec["dataSourceRef"], &spec["dataSource"]]
        .into_iter()
        .find(|source| source["kind"] == "PersistentVolumeClaim" && text(&source["apiGroup"]).is_empty());
    Facts::Claim(Claim {
        volume: spec["volumeName"].as_str().filter(|name| !name.is_empty()).map(Box::from),
        cloning: source
            .filter(|_| json["status"]["phase"] != "Bound")
            .map(|source| text(&source["name"]).into()),
        request: storage::request(json),
        sizes: Sizes::read(json),
        is_bound: json["status"]["phase"] == "Bound",
        is_lost: json["status"]["phase"] == "Lost",
        is_temporary: unmoor_api::is_temporary(json),
        class: storage::class_name(json).into(),
        cover: Cover::read(json),
    })
}

fn volume(json: &Value) -> Facts {
    let (spec, annotations) = (&json["spec"], &json["metadata"]["annotations"]);
    let provisioners = [
        &spec["csi"]["driver"],
        &annotations["pv.kubernetes.io/provisioned-by"],
        &annotations["pv.kubernetes.io/migrated-to"],
    ];
    Facts::Volume(Box::new(Volume {
        class: storage::class_name(json).into(),
        provisioners: provisioners.into_iter().filter_map(Value::as_str).map(String::from).collect(),
        retained: spec["persistentVolumeReclaimPolicy"] == "Retain",
        deletes: spec["persistentVolumeReclaimPolicy"] == "Delete",
        bytes: storage::bytes(&spec["capacity"]["storage"]).unwrap_or(0),
        handle: source::handle(spec),
        place: Place::of(spec),
        local: storage::published(spec),
        mount_options: items(&spec["mountOptions"]).map(|option| text(option).to_owned()).collect(),
        is_kept_for_claim: annotations[KEEP_ANNOTATION] == KEPT_FOR_CLAIM,
        trash: serde_json::from_str(text(&annotations[TRASH_ANNOTATION])).ok(),
        purged: annotations[PURGED_ANNOTATION].is_string(),
        phase: text(&json["status"]["phase"]).into(),
        message: text(&json["status"]["message"]).into(),
        claim_uid: text(&spec["claimRef"]["uid"]).into(),
        claim: format!("{}/{}", text(&spec["claimRef"]["namespace"]), text(&spec["claimRef"]["name"])),
        waiting_for: annotation(json, WAITING_ANNOTATION),
    }))
}

fn named_claims(pod_spec: &Value) -> impl Iterator<Item = String> {
    items(&pod_spec["volumes"])
        .filter_map(|v| v["persistentVolumeClaim"]["claimName"].as_str().map(String::from))
}

fn mounts(mounts: Mounts) -> Facts {
    if mounts.claims.is_empty() && mounts.stems.is_empty() && mounts.crew.is_none() {
        Facts::None
    } else {
        Facts::Mounts(Box::new(mounts))
    }
}

fn pod(json: &Value) -> Facts {
    let ephemeral = items(&json["spec"]["volumes"])
        .filter(|volume| volume["ephemeral"].is_object())
        .map(|volume| format!("{}-{}", text(&json["metadata"]["name"]), text(&volume["name"])));
    mounts(Mounts {
        claims: named_claims(&json["spec"]).chain(ephemeral).collect(),
        finished: matches!(text(&json["status"]["phase"]), "Succeeded" | "Failed"),
        crew: movers::worker(json),
        ..Mounts::default()
    })
}

fn workload(json: &Value) -> Facts {
    let stems = items(&json["spec"]["volumeClaimTemplates"]).map(|template| {
        format!("{}-{}", text(&template["metadata"]["name"]), text(&json["metadata"]["name"]))
    });
    let claims = named_claims(&json["spec"]["template"]["spec"]);
    mounts(Mounts {
        claims: claims.collect(),
        stems: stems.collect(),
        finished: false,
        crew: movers::daemon_set(json),
    })
}

/// A Deployment's past revisions start no pods; the Deployment itself speaks for the present one.
fn replica_set(json: &Value) -> Facts {
    let has_deployment =
        items(&json["metadata"]["ownerReferences"]).any(|owner| owner["kind"] == "Deployment");
    if has_deployment && json["spec"]["replicas"] == 0 { Facts::None } else { workload(json) }
}

fn job(json: &Value) -> Facts {
    let ended = items(&json["status"]["conditions"]).any(|condition| {
        matches!(text(&condition["type"]), "Complete" | "Failed") && condition["status"] == "True"
    });
    if ended { Facts::None } else { workload(json) }
}

fn snapshot(json: &Value) -> Facts {
    let source = json["spec"]["source"]["persistentVolumeClaimName"].as_str();
    let being_taken = source.filter(|_| json["status"]["readyToUse"] != true);
    mounts(Mounts { claims: being_taken.into_iter().map(String::from).collect(), ..Mounts::default() })
}
