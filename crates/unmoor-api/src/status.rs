use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Time, is_default};

/// One object that is in the way, was kept, or is at risk.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    /// The cause, in one word such as `InUse`. A later version may add others.
    pub reason: String,
    /// The object's API version.
    pub api_version: String,
    /// The object's kind.
    pub kind: String,
    /// The object's namespace, if it has one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub namespace: String,
    /// The object's name. Empty when a whole kind could not be looked at.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: String,
    /// What the object has to do with it, and what would clear it. It is for people, and its wording may change.
    pub message: String,
    /// When this was first reported.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub since: Option<Time>,
}

macro_rules! reasons {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// The values of [`Finding::reason`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Reason {
            $($(#[$doc])* $name,)*
        }

        impl Reason {
            pub const ALL: &[Reason] = &[$(Reason::$name,)*];

            pub fn as_str(self) -> &'static str {
                match self {
                    $(Reason::$name => stringify!($name),)*
                }
            }
        }
    };
}

reasons! {
    /// Something uses a claim or volume.
    InUse,
    /// An `objects` blocker matches.
    ObjectExists,
    /// A `volumesOf` blocker matches.
    VolumeExists,
    /// What is in the way goes only after the teardown moves on.
    WouldDeadlock,
    Suspended,
    Delayed,
    /// Deleted, but not gone yet.
    Terminating,
    /// The claim is gone, and its `Delete` volume is not.
    Reclaiming,
    /// It matches, and is about to be recorded.
    Recording,
    /// Another owner or teardown has a say.
    Shared,
    /// Something creates the object again each time it is deleted.
    Recreated,
    /// The API server turned a write down.
    Refused,
    Forbidden,
    UnknownKind,
    CouldNotLook,
    ExpressionFailed,
    InvalidPolicy,
    OutsideNamespace,
    /// Waiting for another teardown.
    TeardownPending,
    KeepAnnotation,
    /// Another live controller owns the object.
    Controlled,
    /// The volume's reclaim policy is `Retain`.
    Retained,
    /// The volume is in the trash.
    InTrash,
    /// A DELETE of it would be refused.
    Protected,
    /// It matches, but was never seen while the owner existed.
    NotRecorded,
    /// The teardown ended without consent to delete.
    NoConsent,
    /// The garbage collector may take it, whatever the order or `keep`.
    GarbageCollected,
    /// Its namespace is being deleted, which ignores `keep`.
    NamespaceDeleted,
    /// A `delete` selector matches nothing for a live owner.
    NoMatch,
    /// A policy's expressions take much work to evaluate.
    Costly,
    /// The node's agent has yet to act.
    AgentPending,
    AgentUnreachable,
    /// The StorageClass is missing, or has a parameter that cannot be used.
    InvalidClass,
    /// The claim asks for what a local volume cannot give.
    InvalidClaim,
    /// The object does not fit its type.
    InvalidSpec,
    /// Adopted data is published only to a claim that its LocalVolume names.
    NoClaimNamed,
    NoRoom,
    DeviceMissing,
    /// The device has something on it that is not this volume's.
    DeviceRefused,
    /// The kernel says that the device is in use.
    DeviceBusy,
    /// A tool or a system call failed.
    DeviceError,
    /// The volume had data, which is not where it was.
    DataMissing,
    Wiping,
    /// An object that unmoor would create exists, and is not unmoor's.
    NameTaken,
    /// Another file system's `mountRoot` is the same, or lies above or below.
    Overlaps,
    NamespaceMissing,
    /// A namespace is not the one of its name that a file system was granted to.
    NamespaceReplaced,
    /// Kubernetes has yet to bind a claim to its volume.
    Binding,
    /// A DataMovement has begun, and is left to end.
    Copying,
    /// A worker has yet to be replaced or to become ready.
    Rollout,
    NoWorker,
    /// A worker has yet to start or to stop a copy.
    WorkerPending,
    /// Job storage has yet to be made, mounted or unmounted.
    StoragePending,
    /// The workflow or PersistentStorage that something was made for is gone.
    HolderGone,
    /// A workflow cannot do what a directive says.
    DirectiveFailed,
    /// A job's storage was kept, since its results were not copied out.
    ResultsKept,
    /// The scheduler has yet to say which nodes a job has.
    NodesPending,
}

impl Finding {
    pub fn is(&self, reason: Reason) -> bool {
        self.reason == reason.as_str()
    }

    /// The object as people write it: `Pod shop/db-0`.
    pub fn subject(&self) -> String {
        match (self.namespace.as_str(), self.name.as_str()) {
            (_, "") => self.kind.clone(),
            ("", name) => format!("{} {name}", self.kind),
            (namespace, name) => format!("{} {namespace}/{name}", self.kind),
        }
    }
}

impl std::fmt::Display for Finding {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}: {}", self.subject(), self.message)
    }
}
