//! The operator's side of shared file systems, data movers and data movements.
//!
//! No planner here writes another's objects. A deletion passes from one to the next by what they read:
//!
//! ```text
//! file system deleted ─▶ movements: no new ones ─▶ mover: out of the template once the last has ended
//!                     ─▶ Kubernetes replaces the workers ─▶ file system: claims, volumes, finalizer
//! ```

mod file_system;
mod grant;
mod movement;
mod mover;
mod pair;
mod removal;
mod route;
mod search;
mod spare;
mod template;

use std::sync::Arc;

pub(crate) use file_system::plan as plan_file_system;
pub(crate) use grant::Asker;
pub(crate) use movement::{ABOUT_TO_START, plan as plan_movement, report};
pub(crate) use mover::plan as plan_mover;
pub(crate) use route::{find_file_system, within};
use unmoor_api::LabelOperator;
use unmoor_api::names::MOVER_LABEL;

use crate::index::{Link, Look, Object, Query, Requirement, Scope, kinds};
use crate::snapshot::{Objects, Seen, View};

/// The movements that have begun on a file system, and have not ended.
fn movements_on(file_system: &str, view: &View) -> Seen<Objects> {
    view.list(&Query::new(&kinds::MOVEMENT, Scope::linked([Link::Moves(file_system)]), Look::Live))
}

pub(crate) fn live_movers(view: &View, look: Look) -> Seen<Vec<Arc<Object>>> {
    let all = view.all(&kinds::MOVER, look)?;
    Ok(all.iter().filter(|mover| !mover.terminating).cloned().collect())
}

/// The pods of one DataMover, or of all.
fn workers(mover: Option<&str>, view: &View) -> Seen<Objects> {
    let mut query = Query::new(&kinds::POD, Scope::All, Look::Cached).within(view.home());
    let operator = if mover.is_some() { LabelOperator::In } else { LabelOperator::Exists };
    query.labels.push(Requirement {
        key: MOVER_LABEL.to_owned(),
        operator,
        values: mover.into_iter().map(String::from).collect(),
    });
    view.list(&query)
}
