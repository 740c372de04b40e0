//! Labels, annotations and finalizers. Clusters store these, so none may ever change.

pub const GROUP: &str = "unmoor.dev";
pub const API_VERSION: &str = "unmoor.dev/v1alpha1";

/// Holds an owner until every policy's `stages` are done.
pub const TEARDOWN_FINALIZER: &str = "unmoor.dev/teardown";
/// Holds a policy until its live owners are released, and its role until its teardowns have ended.
pub const POLICY_FINALIZER: &str = "unmoor.dev/policy";
/// Holds a deleted claim until its volume is safe in the trash.
pub const TRASH_FINALIZER: &str = "unmoor.dev/trash";

/// The agent adds it to a LocalVolume before it touches a disk. Without it there is nothing to clean up.
pub const DEVICE_FINALIZER: &str = "unmoor.dev/device";
/// Holds a LocalVolume until its PersistentVolume is gone, and that until the LocalVolume is deleted.
pub const VOLUME_FINALIZER: &str = "unmoor.dev/volume";
/// Holds a SharedFileSystem until its claims and volumes are gone. It also marks one as accepted.
pub const FILE_SYSTEM_FINALIZER: &str = "unmoor.dev/file-system";
/// Holds a DataMovement until its copy has stopped.
pub const MOVEMENT_FINALIZER: &str = "unmoor.dev/movement";
/// Holds a Workflow from Setup on, and a PersistentStorage until its LocalVolume is gone.
pub const WORKFLOW_FINALIZER: &str = "unmoor.dev/workflow";
pub const PERSISTENT_FINALIZER: &str = "unmoor.dev/persistent-storage";

/// `"true"` keeps an object. On an owner it keeps everything that the owner has.
pub const KEEP_ANNOTATION: &str = "unmoor.dev/keep";
/// Its value is why a DELETE is refused. People set it; `"false"` counts as unset.
pub const PROTECT_ANNOTATION: &str = "unmoor.dev/protect";
/// The operator's verdict: why a DELETE is refused.
pub const BLOCKED_ANNOTATION: &str = "unmoor.dev/blocked";
/// The same for a foreground DELETE only.
pub const ORDERED_ANNOTATION: &str = "unmoor.dev/ordered";
/// On a terminating owner: a release that was decided on at or before this time is void.
pub const PUT_OFF_ANNOTATION: &str = "unmoor.dev/put-off";
/// On a protected object: why Kubernetes keeps asking for its delete. It refuses nothing.
pub const DELETE_PENDING_ANNOTATION: &str = "unmoor.dev/delete-pending";
/// On a StorageClass or a claim: how long a volume stays in the trash. `0s` on a claim skips the trash.
pub const DELETE_AFTER_ANNOTATION: &str = "unmoor.dev/delete-after";
/// On a StatefulSet or a catalogued owner: how long a claim stays unused after a scale-down, before it goes.
pub const SCALED_DOWN_AFTER_ANNOTATION: &str = "unmoor.dev/delete-scaled-down-after";
/// On such a claim: a [`crate::ScaledDown`], as JSON.
pub const SCALED_DOWN_ANNOTATION: &str = "unmoor.dev/scaled-down";
/// On a StorageClass: how much its trash holds for each namespace.
pub const TRASH_LIMIT_ANNOTATION: &str = "unmoor.dev/trash-limit";
/// On a StorageClass: when its trash was seen to have been taken off.
pub const TRASH_REMOVED_ANNOTATION: &str = "unmoor.dev/trash-removed";
/// On a claim that a command is about to delete: a [`crate::Leaving`].
pub const LEAVING_ANNOTATION: &str = "unmoor.dev/leaving";
/// On a claim that was moved, or restored under another name: the `namespace/name` that it had.
pub const MOVED_ANNOTATION: &str = "unmoor.dev/moved-from";
/// On a covered claim and on its class: the class's duration, which is needed after that has gone.
pub const COVER_ANNOTATION: &str = "unmoor.dev/cover";
/// Its value instead, while the claim's volume is marked to be kept.
pub const COVER_KEPT: &str = "kept";
/// On a deleted, covered claim: since when only other controllers' finalizers have stood before ours.
pub const HELD_SINCE_ANNOTATION: &str = "unmoor.dev/held-since";
/// On a claim: its UID, once its volume has been seen to. Admission then lets it go without the cover.
pub const LET_GO_ANNOTATION: &str = "unmoor.dev/let-go";
/// On a PersistentVolume in the trash: a [`crate::TrashMark`], as JSON.
pub const TRASH_ANNOTATION: &str = "unmoor.dev/trash";
/// On a PersistentVolume: when it left the trash for its provisioner to remove.
pub const PURGED_ANNOTATION: &str = "unmoor.dev/purged";
/// On a purged PersistentVolume: `expiry`, `limit` or `purge`.
pub const PURGED_FOR_ANNOTATION: &str = "unmoor.dev/purged-for";
/// On a PersistentVolume that unmoor has given to another claim: its UID, a colon, and `original` or `copy`.
pub const ORIGIN_ANNOTATION: &str = "unmoor.dev/origin";
/// On a restored claim: its volume's UID and, after a colon, whatever makes Kubernetes look at it again.
pub const RESTORED_ANNOTATION: &str = "unmoor.dev/restored-from";
/// On [`POLICY_DEFINITION`]: while it is there, no operator writes.
pub const UNINSTALLING_ANNOTATION: &str = "unmoor.dev/uninstalling";
/// On [`POLICY_DEFINITION`]: the [`crate::Home`], by which commands find the Leases.
pub const HOME_ANNOTATION: &str = "unmoor.dev/installed-in";
pub const POLICY_DEFINITION: &str = "teardownpolicies.unmoor.dev";
/// On an object that has no status of unmoor's: what it waits for.
pub const WAITING_ANNOTATION: &str = "unmoor.dev/waiting-for";
/// On a LocalVolume: the UUID of its data. It is set before the first publication, and forbids formatting.
pub const DATA_ANNOTATION: &str = "unmoor.dev/data";
/// On a provisioned LocalVolume: `true`, once its PersistentVolume has been seen to exist. On any other: the
/// `namespace/name` of the claim that was last bound to it.
pub const PUBLISHED_ANNOTATION: &str = "unmoor.dev/published";
/// The order to the agent: `keep:` or `reclaim:`, followed by the LocalVolume's UID.
pub const RELEASE_ANNOTATION: &str = "unmoor.dev/release";
/// On a LocalVolume: its UID, once it has been abandoned.
pub const ABANDONED_ANNOTATION: &str = "unmoor.dev/abandoned";
/// On a DataMovement: its UID, from before its first try. A restored copy has another, and does not run.
pub const ACCEPTED_ANNOTATION: &str = "unmoor.dev/accepted";
/// On a Workflow in Teardown: its UID, a colon, and the UID of the PersistentStorage that it may destroy.
pub const DESTROYS_ANNOTATION: &str = "unmoor.dev/destroys";
/// On a Workflow: its UID, from when `unmoor job` asks for PreRun until it lets the job run.
pub const STARTING_ANNOTATION: &str = "unmoor.dev/starting";
/// On a Workflow in Teardown: its UID, if its job may have results that were not copied out.
pub const UNSAVED_ANNOTATION: &str = "unmoor.dev/unsaved";
/// On a deleted PersistentStorage: its UID, once its shared folder has been removed.
pub const EMPTIED_ANNOTATION: &str = "unmoor.dev/emptied";
/// On a Workflow: the file in which `unmoor job` tells its user of a failure. On kept storage: such a file and
/// its text, as JSON, while no worker could write it.
pub const NOTE_ANNOTATION: &str = "unmoor.dev/note";
/// On a SharedFileSystem: its UID, a colon, and as JSON the UID of each namespace that it was granted to.
pub const GRANTED_ANNOTATION: &str = "unmoor.dev/granted";

/// The annotations that unmoor writes on objects of other kinds than its own. Those that people write, such as
/// `keep` and `protect`, are theirs.
pub const BOOKKEEPING: [&str; 17] = [
    BLOCKED_ANNOTATION,
    COVER_ANNOTATION,
    DELETE_PENDING_ANNOTATION,
    HELD_SINCE_ANNOTATION,
    LEAVING_ANNOTATION,
    LET_GO_ANNOTATION,
    MOVED_ANNOTATION,
    ORDERED_ANNOTATION,
    ORIGIN_ANNOTATION,
    PURGED_ANNOTATION,
    PURGED_FOR_ANNOTATION,
    PUT_OFF_ANNOTATION,
    RESTORED_ANNOTATION,
    SCALED_DOWN_ANNOTATION,
    TRASH_ANNOTATION,
    TRASH_REMOVED_ANNOTATION,
    WAITING_ANNOTATION,
];

/// On a claim and its volume: the name of their SharedFileSystem, a digest of its source, and their mode.
/// The volume also has [`NAMESPACE_LABEL`].
pub const FILE_SYSTEM_LABEL: &str = "unmoor.dev/file-system";
pub const SOURCE_LABEL: &str = "unmoor.dev/source";
pub const MODE_LABEL: &str = "unmoor.dev/mode";
/// On a shared claim: the UID of the volume that was last given to it. Setting it has Kubernetes bind at once.
pub const VOLUME_UID_LABEL: &str = "unmoor.dev/volume-uid";
/// On a worker and its DaemonSet: the name of their DataMover. A spare's goes on with `_` and a digest.
pub const MOVER_LABEL: &str = "unmoor.dev/mover";
/// On a worker: a digest of its template, and `"true"` if it may copy as root.
pub const TEMPLATE_LABEL: &str = "unmoor.dev/template";
pub const ROOT_LABEL: &str = "unmoor.dev/allow-root";
/// On a PersistentVolume: the UUID of the data behind it.
pub const DATA_LABEL: &str = "unmoor.dev/data";
/// On a LocalVolume that mounts shared job storage: a digest of that storage's `volumeName`. On the storage
/// itself: `begun`, once a worker may have made its folder.
pub const FOLDER_LABEL: &str = "unmoor.dev/folder";
pub const OWNER_UID_LABEL: &str = "unmoor.dev/owner-uid";
pub const POLICY_LABEL: &str = "unmoor.dev/policy";
/// On a slice: the Teardown that it is part of.
pub const TEARDOWN_LABEL: &str = "unmoor.dev/teardown";
/// On a slice: the namespace of its objects, empty for cluster-scoped ones.
pub const NAMESPACE_LABEL: &str = "unmoor.dev/namespace";
/// On an owner: `"true"` lets a ready policy delete its claims.
pub const DELETE_CLAIMS_LABEL: &str = "unmoor.dev/delete-claims";
/// A ClusterRole with this label set to `"true"` adds its rules to the operator's.
pub const AGGREGATE_LABEL: &str = "unmoor.dev/aggregate-to-operator";

/// The operator's service account, role and Lease.
pub const OPERATOR_NAME: &str = "unmoor-operator";
/// A policy's ClusterRole is named this, followed by the policy's name.
pub const POLICY_ROLE_PREFIX: &str = "unmoor-policy-";

/// The ready policy for StatefulSets.
pub const STATEFUL_SET_POLICY: &str = "statefulset-claims";

/// The agents' service account and role.
pub const AGENT_NAME: &str = "unmoor-agent";
/// The workers' service account and role, and the start of their DaemonSets' names.
pub const MOVER_NAME: &str = "unmoor-mover";
/// A batch scheduler's service account and role.
pub const SCHEDULER_NAME: &str = "unmoor-scheduler";
/// The name of unmoor's CSIDriver. For a class with this provisioner, the scheduler heeds each node's room.
pub const DRIVER: &str = "local.unmoor.dev";
/// A StorageClass with one of these gives each claim a LocalVolume. No CSIDriver can have the second name.
pub const PROVISIONERS: [&str; 2] = [DRIVER, "unmoor.dev/local"];

/// The name of a node's Lease, in unmoor's [`crate::Home`].
pub fn agent_lease(node: &str) -> String {
    format!("{AGENT_NAME}-{node}")
}

/// The agents' run folder, unless they are given another.
pub const RUN_DIR: &str = "/run/unmoor";
/// In the run folder. An agent holds a lock on it while it is ready.
pub const READY_FILE: &str = "ready";
/// At the top of a shared file system. unmoor removes nothing outside it.
pub const SCRATCH_FOLDER: &str = "unmoor-scratch";
/// Where a worker sees the agent's mounts.
pub const WORKER_MOUNTS: &str = "/run/unmoor/mounts";

/// The one TeardownSlice that is empty. The operator writes it to learn that its watch has caught up.
pub const BARRIER_NAME: &str = "barrier";

/// Those of unmoor's own kinds that a policy deletes with no delay by default. Any other may take data along.
pub const UNDELAYED_KINDS: [&str; 7] = [
    "StorageNode",
    "SharedFileSystem",
    "DataMover",
    "DataMovement",
    "Workflow",
    "TrashRequest",
    "CatalogEntry",
];
