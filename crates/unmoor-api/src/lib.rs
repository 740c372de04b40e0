//! The custom resources of unmoor, their validation rules, and the names of its labels and reasons.
//!
//! The stable interface is the YAML that these types describe. This crate has no API client.

// Clippy takes the `type_` of two printer columns for one attribute given twice.
#![allow(clippy::duplicated_attributes)]

mod catalog;
mod cover;
mod duration;
mod file_system;
mod home;
mod ids;
mod install;
pub mod marks;
mod movement;
mod mover;
pub mod names;
mod owner_fields;
mod persistent;
mod policy;
mod scaled_down;
mod selector;
mod size;
mod status;
mod storage_node;
mod teardown;
mod temporary;
pub mod text;
mod trash;
mod trash_request;
mod validation;
mod volume;
mod workflow;

pub use catalog::{
    CatalogEntry, CatalogEntrySpec, CatalogKind, CatalogOwner, CatalogUser, ClaimExample, ClaimField,
    ClaimGroup, ClaimsFate, Ended, OnDelete, OnScaleDown, ReadyPolicy, ScaleDown,
};
pub use cover::WaysOut;
pub use duration::{parse_duration, precise_duration, readable_duration};
pub use file_system::{
    AccessMode, ClaimState, Csi, FileSystemStatus, Grant, HostPath, Lustre, Nfs, SecretRef, SharedClaim,
    SharedFileSystem, SharedFileSystemSpec,
};
pub use home::Home;
pub use ids::Ids;
pub use install::{admission_policies, definitions, manifests};
pub use movement::{
    CopyProgress, DataMovement, DataMovementSpec, Endpoint, FolderAction, FolderTask, Mount, MovementResult,
    MovementState, MovementStatus, Route, VolumeRef, WorkerRef,
};
pub use mover::{DataMover, DataMoverSpec, MoverStatus};
pub use owner_fields::OwnerFields;
pub use persistent::{
    PersistentState, PersistentStatus, PersistentStorage, PersistentStorageSpec, ScratchFolder, StoragePart,
    StorageType, WorkflowRef,
};
pub use policy::{
    BlockerRule, Mode, OnBlocked, PolicyStatus, Rules, Stage, TeardownPolicy, TeardownPolicySpec, Trace,
    TraceTarget, VolumesOf,
};
pub use scaled_down::ScaledDown;
pub use selector::{LabelExpression, LabelOperator, LabelSelector, Selector};
pub use size::{Size, readable_size};
pub use status::{Finding, Reason};
pub use storage_node::{Leftover, StorageNode, StorageNodeSpec, StorageNodeStatus, VolumeGroup};
pub use teardown::{
    Definition, Entry, Finished, KnownKind, Outcome, OwnerRef, Phase, PolicyRef, Progress, Repair, Teardown,
    TeardownSlice, TeardownSliceSpec, TeardownSpec, TeardownStatus,
};
pub use temporary::is_temporary;
pub use trash::{Leaving, Reservation, SavedClaim, TrashMark};
pub use trash_request::{
    RestoreOrder, RestoreStep, TrashAnswer, TrashEntry, TrashRequest, TrashRequestSpec, TrashState,
};
pub use volume::{
    Adopt, AgentReport, ClaimRef, GrowthReport, Holder, HolderKind, LocalVolume, LocalVolumeSpec,
    LvmLogicalVolume, MountReport, MountRequest, RawBlockDevice, ReadyDevice, ReclaimPolicy, SharedFolder,
    SparseLoopDevice, VolumeMode, VolumePhase, VolumeStatus, VolumeTemplate,
};
pub use workflow::{Driver, MOST_NODES, Standing, Workflow, WorkflowSpec, WorkflowState, WorkflowStatus};

pub use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, MicroTime, Time};

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
