//! Storage's own finalizers: what each guards, and who removes it.
//!
//! From the sources of Kubernetes, external-provisioner and its library, external-attacher and external-snapshotter.

use unmoor_core::{Kind, is_ours};

#[derive(Clone, Copy, PartialEq)]
pub enum Guards {
    /// Pods that name the claim and have a node.
    Pods,
    /// Snapshots of the claim that are not ready.
    Snapshots,
    /// Pending claims that are cloned from the claim.
    Clones,
    /// The claim that is bound to the volume.
    Claim,
    /// The erasing of a Released volume whose reclaim policy is Delete.
    Erasure,
    /// The volume's attachments.
    Attachments,
    /// The detaching, for which the attacher must read the volume.
    Detaching,
    /// Pending claims that are restored from the snapshot.
    Restores,
    /// The snapshot's content, if its deletion policy is Delete.
    Content,
    /// The group snapshot that the snapshot belongs to.
    Group,
    /// The erasing of what a content stands for, once its snapshot has been deleted.
    StoredSnapshot,
    /// Claims and volumes that name the attributes class.
    AttributeUsers,
    /// Dependents with `blockOwnerDeletion`.
    Dependents,
    /// The removal of its ownerReference from each dependent.
    Orphaning,
    /// The objects that a definition defines.
    Instances,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Remover {
    /// Part of the control plane.
    Kubernetes(&'static str),
    /// One for the whole cluster.
    Program(&'static str),
    /// One for each driver.
    Sidecar(&'static str),
}

pub struct Known {
    /// One that ends in a slash is followed by a driver's name.
    name: &'static str,
    /// The kind that its remover looks for it on. Empty for any.
    pub on: &'static str,
    pub guards: Guards,
    pub remover: Remover,
    /// What to say when nothing meets its condition.
    pub absent: &'static str,
    /// What to make sure of before it is removed by hand.
    pub check: &'static str,
}

const MANAGER: Remover = Remover::Kubernetes("kube-controller-manager");
const PROVISIONER: Remover = Remover::Sidecar("csi-provisioner");
const ATTACHER: Remover = Remover::Sidecar("csi-attacher");
const SNAPSHOTTER: Remover = Remover::Sidecar("csi-snapshotter");
const SNAPSHOTS: Remover = Remover::Program("snapshot-controller");

const CLAIM: &str = "PersistentVolumeClaim";
const VOLUME: &str = "PersistentVolume";
const SNAPSHOT: &str = "VolumeSnapshot";

const NO_RESTORE: &str = "no Pending claim is to be restored from the snapshot";
const NO_CONTENT: &str = "it has no content that is to be erased";
const NO_ERASURE: &str = "no provisioner is to erase the volume, since it is retained or has had no claim";
const NO_STORED: &str = "its deletion policy is Retain, so nothing is to be erased";
const MANAGER_RUNS: &str = "kube-controller-manager runs";
const NOT_READ: &str = "the storage system is not still copying from it";
const DISK_NOTED: &str = "you have noted its disk, which stays";
const SNAPSHOT_NOTED: &str = "the storage system has no snapshot that only this object names";
const DETACHED: &str = "the storage system shows the disk as detached";

#[rustfmt::skip]
const TABLE: [(&str, &str, Guards, Remover, &str, &str); 19] = [
    ("kubernetes.io/pvc-protection", CLAIM, Guards::Pods, MANAGER, "no pod that has a node names the claim", MANAGER_RUNS),
    ("snapshot.storage.kubernetes.io/pvc-as-source-protection", CLAIM, Guards::Snapshots, SNAPSHOTS, "no snapshot of the claim is being taken", NOT_READ),
    ("provisioner.storage.kubernetes.io/cloning-protection", CLAIM, Guards::Clones, PROVISIONER, "no Pending claim is to be cloned from it", NOT_READ),
    ("kubernetes.io/pv-protection", VOLUME, Guards::Claim, MANAGER, "no claim is bound to the volume", MANAGER_RUNS),
    ("kubernetes.io/pv-controller", VOLUME, Guards::Erasure, MANAGER, NO_ERASURE, DISK_NOTED),
    ("external-provisioner.volume.kubernetes.io/finalizer", VOLUME, Guards::Erasure, PROVISIONER, NO_ERASURE, DISK_NOTED),
    ("external-attacher/", VOLUME, Guards::Attachments, ATTACHER, "the volume has no attachment", DETACHED),
    ("external-attacher/", "VolumeAttachment", Guards::Detaching, ATTACHER, "its volume is gone, so no attempt to detach it can succeed", DETACHED),
    ("snapshot.storage.kubernetes.io/volumesnapshot-as-source-protection", SNAPSHOT, Guards::Restores, SNAPSHOTS, NO_RESTORE, NOT_READ),
    ("provisioner.storage.kubernetes.io/volumesnapshot-as-source-protection", SNAPSHOT, Guards::Restores, PROVISIONER, NO_RESTORE, NOT_READ),
    ("snapshot.storage.kubernetes.io/volumesnapshot-bound-protection", SNAPSHOT, Guards::Content, SNAPSHOTS, NO_CONTENT, SNAPSHOT_NOTED),
    ("snapshot.storage.kubernetes.io/volumesnapshot-in-group-protection", SNAPSHOT, Guards::Group, SNAPSHOTS, "its group snapshot is gone", NOT_READ),
    ("snapshot.storage.kubernetes.io/volumesnapshotcontent-bound-protection", "VolumeSnapshotContent", Guards::StoredSnapshot, SNAPSHOTTER, NO_STORED, SNAPSHOT_NOTED),
    ("groupsnapshot.storage.kubernetes.io/volumegroupsnapshot-bound-protection", "VolumeGroupSnapshot", Guards::Content, SNAPSHOTS, NO_CONTENT, SNAPSHOT_NOTED),
    ("groupsnapshot.storage.kubernetes.io/volumegroupsnapshotcontent-bound-protection", "VolumeGroupSnapshotContent", Guards::StoredSnapshot, SNAPSHOTTER, NO_STORED, SNAPSHOT_NOTED),
    ("kubernetes.io/vac-protection", "VolumeAttributesClass", Guards::AttributeUsers, MANAGER, "no claim or volume names the class", MANAGER_RUNS),
    ("foregroundDeletion", "", Guards::Dependents, MANAGER, "no dependent blocks it", MANAGER_RUNS),
    ("orphan", "", Guards::Orphaning, MANAGER, "no dependent names it any longer", "it has no dependent that you need, since each that still names it is deleted"),
    ("customresourcecleanup.apiextensions.k8s.io", "CustomResourceDefinition", Guards::Instances, Remover::Kubernetes("kube-apiserver"), "none of its objects is left", "`kubectl get` finds none of its objects"),
];

/// These clean up something that is not storage.
const HARMLESS: [&str; 5] = [
    "batch.kubernetes.io/job-tracking",
    "networking.k8s.io/service-cidr-finalizer",
    "resource.kubernetes.io/delete-protection",
    "service.k8s.aws/resources",
    "service.kubernetes.io/load-balancer-cleanup",
];

impl Known {
    pub fn fits(&self, kind: &Kind) -> bool {
        self.on.is_empty() || self.on == kind.name()
    }
}

impl Remover {
    pub fn name(self) -> &'static str {
        let (Remover::Kubernetes(name) | Remover::Program(name) | Remover::Sidecar(name)) = self;
        name
    }
}

/// The row for this kind, or else one for another kind.
pub fn known(finalizer: &str, kind: &Kind) -> Option<Known> {
    let rows = TABLE.into_iter().map(|(name, on, guards, remover, absent, check)| Known {
        name,
        on,
        guards,
        remover,
        absent,
        check,
    });
    let is_it =
        |row: &Known| finalizer == row.name || (row.name.ends_with('/') && finalizer.starts_with(row.name));
    rows.filter(is_it).max_by_key(|row| row.fits(kind))
}

/// Whether only its own controller knows what a finalizer waits for.
pub fn is_foreign(finalizer: &str, kind: &Kind) -> bool {
    !is_ours(finalizer) && known(finalizer, kind).is_none()
}

/// Whether a custom kind is of a project that is known to deal with other things.
pub fn has_no_storage(kind: &Kind) -> bool {
    let projects = [
        "cert-manager.io",
        "external-secrets.io",
        "gateway.networking.k8s.io",
        "istio.io",
        "keda.sh",
        "traefik.io",
    ];
    projects.iter().any(|project| {
        kind.group().strip_suffix(project).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
    })
}

/// For a foreign finalizer.
pub fn may_take_storage(finalizer: &str, kind: &Kind) -> bool {
    let is_projects_own = has_no_storage(kind)
        && kind.group().rsplit('.').nth(1).is_some_and(|project| finalizer.contains(project));
    let is_artifact = ["source", "image", "notification"]
        .iter()
        .any(|part| kind.group().strip_prefix(part) == Some(".toolkit.fluxcd.io"));
    !(HARMLESS.contains(&finalizer)
        || is_projects_own
        || (is_artifact && finalizer == "finalizers.fluxcd.io"))
}
