//! What there is to plan for.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use unmoor_api::OwnerRef;
use unmoor_api::names::{POLICY_FINALIZER, POLICY_ROLE_PREFIX, TEARDOWN_FINALIZER};

use crate::action::Plan;
use crate::index::{Facts, Kind, Object, Table, kinds};
use crate::snapshot::View;
use crate::{agent, guards, policy, shared, teardown, trash, uninstall, volume, worker, workflow};

/// One unit of planning. Each field that unmoor writes belongs to one subject.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    /// A policy and its role.
    Policy(String),
    /// An owner, with its records and their slices.
    Owner(Arc<Owner>),
    /// A LocalVolume and its PersistentVolume, by their name.
    Volume(Arc<str>),
    /// A claim to provision for, as `namespace/name`.
    Claim(Arc<str>),
    /// A StorageNode and its Lease.
    Node(Arc<str>),
    /// A SharedFileSystem, with its claims and volumes.
    FileSystem(Arc<str>),
    /// A DataMover and its DaemonSet.
    Mover(Arc<str>),
    /// A DataMovement, as `namespace/name`.
    Movement(Arc<str>),
    /// A Workflow, as `namespace/name`, with its movements and volumes.
    Workflow(Arc<str>),
    /// A PersistentStorage, as `namespace/name`, with its volume.
    Persistent(Arc<str>),
    /// Every verdict that admission goes by. It has those of unmoor's kinds that the operator serves.
    Guards(Arc<[Kind]>),
    /// A claim's cover, as `namespace/name`. Once the claim is deleted, also the marking of its volume.
    Cover(Arc<str>),
    /// A marked PersistentVolume's place in the trash.
    Trash(Arc<str>),
    /// What a StorageClass says of the trash.
    Class(Arc<str>),
    /// For a worker: a DataMovement and its copy.
    Copy(Arc<str>),
    /// For an agent: a LocalVolume and its device.
    Device(Arc<str>),
    /// For an agent: what its StorageNode lists.
    Inventory,
}

/// Identified by its UID alone, since policies may name its kind in several versions.
#[derive(Clone, Debug)]
pub struct Owner {
    pub kind: Kind,
    pub namespace: String,
    pub name: String,
    pub uid: String,
}

impl Subject {
    /// The policies and owners that a change to `object` may concern.
    pub(crate) fn of_teardowns<'a>(
        object: &Object,
        table: impl Fn(&Kind) -> Option<&'a Table>,
    ) -> Vec<Subject> {
        let mut policies = table(&kinds::POLICY).into_iter().flat_map(|policies| policies.iter(None));
        let governed =
            policies.any(|other| other.policy().is_some_and(|policy| policy.owner_kind == object.kind));
        let mut subjects = Vec::new();
        if governed || object.has_finalizer(TEARDOWN_FINALIZER) {
            subjects.push(Subject::owner(object));
        }
        match &object.facts {
            Facts::Record(..) => subjects.extend(Subject::of_record(object)),
            Facts::Slice(slice) => subjects.push(Subject::Owner(Arc::new(Owner::from(&slice.owner)))),
            Facts::Role { .. } if object.has_finalizer(POLICY_FINALIZER) => {
                subjects.extend(
                    object.name().strip_prefix(POLICY_ROLE_PREFIX).map(|name| Subject::Policy(name.into())),
                );
            }
            _ if object.kind == *kinds::POLICY => {
                subjects.push(Subject::Policy(object.name().to_owned()));
                let owners = object.policy().and_then(|policy| table(&policy.owner_kind));
                subjects.extend(
                    owners.into_iter().flat_map(|owners| owners.iter(None)).map(|o| Subject::owner(o)),
                );
            }
            _ => {}
        }
        subjects
    }

    pub fn owner(object: &Object) -> Subject {
        Subject::Owner(Arc::new(Owner::of(object)))
    }

    /// The subject that a record belongs to.
    pub fn of_record(record: &Object) -> Option<Subject> {
        Some(Subject::Owner(Arc::new(Owner::from(&record.record()?.owner))))
    }

    /// What sort of subject it is, as a label for metrics.
    pub fn sort(&self) -> &'static str {
        match self {
            Subject::Policy(_) => "policy",
            Subject::Owner(_) => "teardown",
            Subject::Volume(_) => "volume",
            Subject::Claim(_) => "claim",
            Subject::Node(_) => "node",
            Subject::FileSystem(_) => "file_system",
            Subject::Mover(_) => "mover",
            Subject::Movement(_) => "movement",
            Subject::Workflow(_) => "workflow",
            Subject::Persistent(_) => "persistent_storage",
            Subject::Guards(_) => "guards",
            Subject::Cover(_) => "cover",
            Subject::Trash(_) => "trash",
            Subject::Class(_) => "class",
            Subject::Copy(_) => "copy",
            Subject::Device(_) => "device",
            Subject::Inventory => "inventory",
        }
    }

    pub(crate) fn plan(&self, view: &View) -> Plan {
        let is_on_a_node = matches!(self, Subject::Copy(_) | Subject::Device(_) | Subject::Inventory);
        if !is_on_a_node && uninstall::is_under_way(view) {
            return Plan::default();
        }
        match self {
            Subject::Guards(own_kinds) => guards::plan(own_kinds, view),
            Subject::Cover(id) => trash::plan_cover(id, view),
            Subject::Trash(name) => trash::plan(name, view),
            Subject::Class(name) => trash::plan_class(name, view),
            Subject::Policy(name) => policy::plan(name, view),
            Subject::Owner(owner) => teardown::plan(owner, view),
            Subject::Volume(name) => volume::plan(name, view),
            Subject::Claim(id) => volume::plan_claim(id, view),
            Subject::Node(name) => volume::plan_node(name, view),
            Subject::FileSystem(name) => shared::plan_file_system(name, view),
            Subject::Mover(name) => shared::plan_mover(name, view),
            Subject::Movement(id) => shared::plan_movement(id, view),
            Subject::Workflow(id) => workflow::plan(id, view),
            Subject::Persistent(id) => workflow::plan_persistent(id, view),
            Subject::Copy(id) => worker::plan(id, view),
            Subject::Device(name) => agent::plan_device(name, view),
            Subject::Inventory => agent::plan_inventory(view),
        }
    }
}

impl Owner {
    pub(crate) fn of(object: &Object) -> Owner {
        let (namespace, name) = (object.namespace().to_owned(), object.name().to_owned());
        Owner { kind: object.kind.clone(), namespace, name, uid: object.uid.to_string() }
    }
}

impl From<&OwnerRef> for Owner {
    fn from(owner: &OwnerRef) -> Owner {
        let kind = Kind::new(&owner.api_version, &owner.kind);
        Owner { kind, namespace: owner.namespace.clone(), name: owner.name.clone(), uid: owner.uid.clone() }
    }
}

impl PartialEq for Owner {
    fn eq(&self, other: &Owner) -> bool {
        self.uid == other.uid
    }
}

impl Eq for Owner {}

impl Hash for Owner {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.uid.hash(state);
    }
}

impl fmt::Display for Owner {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let slash = if self.namespace.is_empty() { "" } else { "/" };
        write!(formatter, "{} {}{slash}{}", self.kind.name(), self.namespace, self.name)
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Subject::Policy(name) => write!(formatter, "TeardownPolicy {name}"),
            Subject::Owner(owner) => owner.fmt(formatter),
            Subject::Volume(name) | Subject::Device(name) => write!(formatter, "LocalVolume {name}"),
            Subject::Claim(id) | Subject::Cover(id) => write!(formatter, "PersistentVolumeClaim {id}"),
            Subject::Node(name) => write!(formatter, "StorageNode {name}"),
            Subject::FileSystem(name) => write!(formatter, "SharedFileSystem {name}"),
            Subject::Mover(name) => write!(formatter, "DataMover {name}"),
            Subject::Movement(id) | Subject::Copy(id) => write!(formatter, "DataMovement {id}"),
            Subject::Workflow(id) => write!(formatter, "Workflow {id}"),
            Subject::Persistent(id) => write!(formatter, "PersistentStorage {id}"),
            Subject::Guards(_) => write!(formatter, "the verdicts"),
            Subject::Trash(name) => write!(formatter, "PersistentVolume {name}"),
            Subject::Class(name) => write!(formatter, "StorageClass {name}"),
            Subject::Inventory => write!(formatter, "this StorageNode"),
        }
    }
}
