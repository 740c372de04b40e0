//! What is read of Workflows and PersistentStorages.

use std::sync::LazyLock;

use serde_json::Value;
use unmoor_api::names::{
    DESTROYS_ANNOTATION, EMPTIED_ANNOTATION, NOTE_ANNOTATION, STARTING_ANNOTATION, UNSAVED_ANNOTATION,
};
use unmoor_api::{PersistentStatus, PersistentStorageSpec, WorkflowSpec, WorkflowState, WorkflowStatus};
use unmoor_core::{Facts, Key, Kind, Link, OwnFacts, annotation, read_status};
use unmoor_volume::holding;

use super::directive::{Directive, Rejection};
use crate::file_system::facts::with_folder_on;

pub static WORKFLOW: LazyLock<Kind> = LazyLock::new(|| Kind::own("Workflow"));
pub static PERSISTENT: LazyLock<Kind> = LazyLock::new(|| Kind::own("PersistentStorage"));

#[derive(Debug)]
pub struct Workflow {
    pub spec: WorkflowSpec,
    pub status: WorkflowStatus,
    pub directives: Vec<Result<Directive, Rejection>>,
    pub destroys: String,
    /// Its scheduler has yet to let the job run, even if PreRun is ready.
    pub starting: bool,
    /// Its job may have results that were not copied out.
    pub unsaved: bool,
    /// The file in which its user is told of a failure.
    pub note: Option<String>,
}

#[derive(Debug)]
pub struct PersistentStorage {
    pub spec: PersistentStorageSpec,
    pub status: PersistentStatus,
    /// Its shared folder has been removed.
    pub emptied: bool,
    /// What its user has yet to be told.
    pub note: Option<String>,
}

impl Workflow {
    /// Whether its status shows that the job may have run. That of a Teardown no longer does.
    pub fn may_have_run(&self) -> bool {
        match self.status.state {
            Some(WorkflowState::PreRun) => self.status.ready && !self.starting,
            state => matches!(state, Some(WorkflowState::PostRun | WorkflowState::DataOut)),
        }
    }
}

impl OwnFacts for Workflow {}

impl OwnFacts for PersistentStorage {
    fn links(&self) -> Vec<Key> {
        let volumes =
            self.spec.more_parts.iter().map(|part| &part.volume_name).chain([&self.spec.volume_name]);
        let file_system = self.spec.profile.as_deref().filter(|_| self.spec.folder.is_some());
        volumes.map(|name| holding(name)).chain(file_system.map(with_folder_on)).map(Link::key).collect()
    }
}

pub fn read_workflow(json: &Value) -> Facts {
    Facts::own(json, |spec: WorkflowSpec| Workflow {
        directives: spec.dw_directives.iter().map(|line| Directive::parse(line)).collect(),
        destroys: annotation(json, DESTROYS_ANNOTATION).unwrap_or_default(),
        starting: is_marked(json, STARTING_ANNOTATION),
        unsaved: is_marked(json, UNSAVED_ANNOTATION),
        note: annotation(json, NOTE_ANNOTATION),
        status: read_status(json).unwrap_or_default(),
        spec,
    })
}

pub fn read_persistent(json: &Value) -> Facts {
    Facts::own(json, |spec| PersistentStorage {
        spec,
        status: read_status(json).unwrap_or_default(),
        emptied: is_marked(json, EMPTIED_ANNOTATION),
        note: annotation(json, NOTE_ANNOTATION),
    })
}

/// A copy of the mark on another object names another UID.
fn is_marked(json: &Value, mark: &str) -> bool {
    annotation(json, mark).is_some_and(|uid| json["metadata"]["uid"] == uid)
}
