//! Whether an owner is still there.

use std::sync::Arc;

use unmoor_api::TeardownSpec;
use unmoor_core::{Fields, Kind, Look, Object, Owner, Query, Seen, View};

use crate::policy::Program;

pub struct Presence {
    pub owner: Option<Arc<Object>>,
    /// Another object that now has the owner's name.
    pub successor: Option<Arc<Object>>,
}

impl Presence {
    pub fn is_live(&self) -> bool {
        self.owner.as_ref().is_some_and(|owner| !owner.terminating)
    }
}

pub fn find(
    owner: &Owner,
    kind: &Kind,
    fields: &Fields,
    definition: Option<&str>,
    view: &View,
) -> Seen<Presence> {
    let query = Query::named(kind, &owner.namespace, &owner.name, Look::Live).reading(fields);
    // The owner must be released even after its API version has been retired.
    let found = view.list_as_served(&query, definition)?.first().cloned();
    let is_owner = found.as_ref().is_some_and(|found| *found.uid == owner.uid);
    Ok(if is_owner {
        Presence { owner: found, successor: None }
    } else {
        Presence { owner: None, successor: found }
    })
}

pub fn of_record(spec: &TeardownSpec, fields: &Fields, view: &View) -> Seen<Presence> {
    let owner = Owner::from(&spec.owner);
    find(
        &owner,
        &owner.kind,
        fields,
        spec.owner_definition.as_ref().map(|definition| &*definition.name),
        view,
    )
}

/// The owner's final version, if a watch saw it go.
pub fn last_seen(uid: &str, view: &View) -> Option<Arc<Object>> {
    view.inputs.last_seen.clone().filter(|owner| *owner.uid == *uid)
}

/// Whether `owner` was read with every field that `program` asks of it.
pub fn is_readable(owner: &Object, program: &Program) -> bool {
    owner.kind == program.owner.kind && owner.fields.covers(&program.watched_owner_fields.beyond_identity())
}
