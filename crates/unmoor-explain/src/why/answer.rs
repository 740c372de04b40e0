//! The answer of `unmoor why`, as its JSON has it.

use jiff::Timestamp;
use serde::Serialize;

use super::advice::Steps;
use crate::reference::Reference;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Why {
    pub state: State,
    pub tree: Node,
    /// The deletes that clearing the causes will set off.
    pub warnings: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_resort: Option<String>,
    pub next: String,
    /// Nothing was found that needs a hand.
    #[serde(skip)]
    pub(super) only_waits: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum State {
    /// The tree shows what would hold it.
    NotDeleted,
    Terminating,
    /// A volume whose claim is gone, and which is for its provisioner to remove.
    Reclaiming,
    /// The tree shows its unfinished teardowns.
    Gone,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Node {
    pub object: Reference,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deleted_at: Option<Timestamp>,
    pub causes: Vec<Cause>,
    pub waits_for: Vec<Node>,
    /// How many more it waits for, each like one that is shown.
    pub omitted: usize,
    #[serde(skip)]
    pub(super) steps: Steps,
}

#[derive(Clone, Debug, Serialize)]
pub struct Cause {
    pub reason: Reason,
    pub message: String,
    pub guess: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub enum Reason {
    Finalizer,
    /// What a finalizer guards is not there.
    Unneeded,
    /// Who should remove a finalizer or a volume, and whether it runs.
    Controller,
    /// The same for unmoor itself.
    Operator,
    InUse,
    Unscheduled,
    GracePeriod,
    KubeletPending,
    NodeUnready,
    NodeGone,
    Attached,
    AttachError,
    DetachError,
    SnapshotError,
    /// A claim that is to be filled from another object has no volume yet.
    Unbound,
    /// A content waits for its snapshot to be taken, or to be deleted.
    SnapshotContent,
    OutOfScope,
    ConversionWebhook,
    Event,
    Reclaiming,
    ReclaimFailed,
    Retained,
    DeletePending,
    ContentFailure,
    ApiUnavailable,
    Webhook,
    AdmissionPolicy,
    Teardown,
    Trash,
    /// What the catalogue says of an owner or its claim.
    Catalog,
    ScaledDown,
    Cycle,
    SeeAbove,
    TooDeep,
    /// The reason of one of unmoor's own blockers.
    #[serde(untagged)]
    Blocker(String),
}

impl Why {
    /// Its delete has been asked for, and has not reached it.
    pub fn is_pending(&self) -> bool {
        self.tree.causes.iter().any(|cause| cause.reason == Reason::DeletePending)
    }

    /// Waiting is no advice to give where the cause may be out of sight.
    pub fn allow_for_gaps(&mut self) {
        if self.only_waits {
            self.next =
                "ask someone who can read what you could not to run this command; the cause may lie there"
                    .to_owned();
        }
    }
}

impl Node {
    pub(super) fn about(object: Reference) -> Node {
        Node {
            object,
            deleted_at: None,
            causes: Vec::new(),
            waits_for: Vec::new(),
            omitted: 0,
            steps: Steps::default(),
        }
    }

    pub(super) fn leaf(object: Reference, cause: Cause) -> Node {
        Node { causes: vec![cause], ..Node::about(object) }
    }

    pub(super) fn note(&mut self, reason: Reason, message: impl Into<String>) {
        self.causes.push(Cause::new(reason, message));
    }

    pub(super) fn guess(&mut self, reason: Reason, message: impl Into<String>) {
        self.causes.push(Cause { guess: true, ..Cause::new(reason, message) });
    }

    /// The nodes that wait for no other.
    pub fn leaves(&self) -> Vec<&Node> {
        if self.waits_for.is_empty() {
            vec![self]
        } else {
            self.waits_for.iter().flat_map(Node::leaves).collect()
        }
    }
}

impl Cause {
    pub(super) fn new(reason: Reason, message: impl Into<String>) -> Cause {
        Cause { reason, message: unmoor_core::finding::shortened(message.into()), guess: false }
    }
}
