//! What is read of DataMovers and DataMovements, and how they and their workers are found.

use std::sync::{Arc, LazyLock};

use serde_json::Value;
use unmoor_api::names::{ACCEPTED_ANNOTATION, MOVER_LABEL};
use unmoor_api::{
    DataMovementSpec, DataMoverSpec, LabelOperator, MovementState, MovementStatus, MoverStatus, Route,
};
use unmoor_core::{
    Facts, Key, Kind, Link, Look, Object, Objects, OwnFacts, Query, Requirement, Scope, Seen, View,
    annotation, kinds, read_status,
};

pub static MOVER: LazyLock<Kind> = LazyLock::new(|| Kind::own("DataMover"));
pub static MOVEMENT: LazyLock<Kind> = LazyLock::new(|| Kind::own("DataMovement"));

/// A movement that needs a spare worker.
pub const WANTS_SPARE: Link = Link::Own("wants a spare", "");

/// A movement that holds this file system.
fn moving(file_system: &str) -> Link<'_> {
    Link::Own("moves", file_system)
}

#[derive(Debug)]
pub struct Mover {
    pub spec: DataMoverSpec,
    pub status: MoverStatus,
}

#[derive(Debug)]
pub struct Movement {
    pub spec: DataMovementSpec,
    pub status: MovementStatus,
    pub accepted: Option<String>,
}

impl Movement {
    /// The file systems that it holds.
    pub fn holds(&self) -> Option<&Route> {
        self.status.route.as_ref().filter(|_| self.status.state != Some(MovementState::Finished))
    }

    /// The file systems for which it needs a spare worker.
    pub fn spare_mounts(&self) -> Option<&[String]> {
        self.status.spare_mounts.as_deref().filter(|_| self.status.state != Some(MovementState::Finished))
    }
}

impl OwnFacts for Mover {}

impl OwnFacts for Movement {
    fn links(&self) -> Vec<Key> {
        let mounts = self.holds().into_iter().flat_map(|route| [&route.source, &route.destination]);
        let spare = self.spare_mounts().map(|_| WANTS_SPARE);
        mounts.map(|mount| moving(&mount.file_system)).chain(spare).map(Link::key).collect()
    }
}

pub fn read_mover(json: &Value) -> Facts {
    Facts::own(json, |spec| Mover { spec, status: read_status(json).unwrap_or_default() })
}

pub fn read_movement(json: &Value) -> Facts {
    let accepted = annotation(json, ACCEPTED_ANNOTATION);
    Facts::own(json, |spec| Movement { spec, status: read_status(json).unwrap_or_default(), accepted })
}

/// The movements that have begun on a file system, and have not ended.
pub fn movements_on(file_system: &str, view: &View) -> Seen<Objects> {
    view.list(&Query::new(&MOVEMENT, Scope::linked([moving(file_system)]), Look::Live))
}

pub fn live_movers(view: &View, look: Look) -> Seen<Vec<Arc<Object>>> {
    let all = view.all(&MOVER, look)?;
    Ok(all.iter().filter(|mover| !mover.terminating).cloned().collect())
}

/// The pods of one DataMover, or of all.
pub fn workers(mover: Option<&str>, view: &View) -> Seen<Objects> {
    let mut query = Query::new(&kinds::POD, Scope::All, Look::Cached).within(view.home());
    let operator = if mover.is_some() { LabelOperator::In } else { LabelOperator::Exists };
    query.labels.push(Requirement {
        key: MOVER_LABEL.to_owned(),
        operator,
        values: mover.into_iter().map(String::from).collect(),
    });
    view.list(&query)
}
