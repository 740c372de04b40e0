//! What is read of Workflows and PersistentStorages.

use std::sync::LazyLock;

use serde_json::Value;
use unmoor_api::names::{DESTROYS_ANNOTATION, UNSAVED_ANNOTATION};
use unmoor_api::{PersistentStatus, PersistentStorageSpec, WorkflowSpec, WorkflowStatus};
use unmoor_core::{Facts, Key, Kind, OwnFacts, annotation, read_status};
use unmoor_volume::holding;

use super::directive::{Directive, Rejection};

pub static WORKFLOW: LazyLock<Kind> = LazyLock::new(|| Kind::own("Workflow"));
pub static PERSISTENT: LazyLock<Kind> = LazyLock::new(|| Kind::own("PersistentStorage"));

#[derive(Debug)]
pub struct Workflow {
    pub spec: WorkflowSpec,
    pub status: WorkflowStatus,
    pub directives: Vec<Result<Directive, Rejection>>,
    pub destroys: String,
    /// Its job may have results that were not copied out.
    pub unsaved: bool,
}

#[derive(Debug)]
pub struct PersistentStorage {
    pub spec: PersistentStorageSpec,
    pub status: PersistentStatus,
}

impl OwnFacts for Workflow {}

impl OwnFacts for PersistentStorage {
    fn links(&self) -> Vec<Key> {
        vec![holding(&self.spec.volume_name).key()]
    }
}

pub fn read_workflow(json: &Value) -> Facts {
    Facts::own(json, |spec: WorkflowSpec| Workflow {
        directives: spec.dw_directives.iter().map(|line| Directive::parse(line)).collect(),
        destroys: annotation(json, DESTROYS_ANNOTATION).unwrap_or_default(),
        unsaved: annotation(json, UNSAVED_ANNOTATION).is_some_and(|uid| json["metadata"]["uid"] == uid),
        status: read_status(json).unwrap_or_default(),
        spec,
    })
}

pub fn read_persistent(json: &Value) -> Facts {
    Facts::own(json, |spec| PersistentStorage { spec, status: read_status(json).unwrap_or_default() })
}
