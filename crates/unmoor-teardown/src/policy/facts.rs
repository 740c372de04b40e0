//! What is read of a TeardownPolicy, and how the ones that concern an owner are found.

use std::sync::{Arc, LazyLock};

use serde_json::Value;
use unmoor_api::{PolicyStatus, TeardownPolicySpec};
use unmoor_core::{
    Facts, Key, Kind, Link, Look, Object, Objects, OwnFacts, Query, Scope, Seen, View, read_status,
};

use super::outline;
use super::program::Program;

pub static POLICY: LazyLock<Kind> = LazyLock::new(|| Kind::own("TeardownPolicy"));

#[derive(Debug)]
pub struct Policy {
    pub spec: TeardownPolicySpec,
    pub status: PolicyStatus,
    pub owner_kind: Kind,
    pub program: Result<Program, String>,
    outline: Option<Program>,
}

pub fn read(json: &Value) -> Facts {
    Facts::own(json, |spec: TeardownPolicySpec| {
        let owner_kind = Kind::new(&spec.owner.api_version, &spec.owner.kind);
        let program = Program::compile(&spec.owner, &spec.rules);
        let outline = program.is_err().then(|| outline::of(&spec)).flatten();
        Policy { program, outline, owner_kind, spec, status: read_status(json).unwrap_or_default() }
    })
}

impl Policy {
    /// For telling what it could select, even if it is broken.
    pub(crate) fn program_or_outline(&self) -> Option<&Program> {
        self.program.as_ref().ok().or(self.outline.as_ref())
    }
}

impl OwnFacts for Policy {
    fn links(&self) -> Vec<Key> {
        let deleted = self.program_or_outline().into_iter().flat_map(Program::delete_selectors);
        deleted
            .map(|selector| link(DELETES, &selector.kind))
            .chain([link(GOVERNS, &self.owner_kind)])
            .collect()
    }
}

const GOVERNS: &str = "governs";
const DELETES: &str = "deletes";

/// The same for every version of a kind.
fn link(relation: &'static str, kind: &Kind) -> Key {
    Link::Own(relation, kind.name()).key().and(kind.group())
}

fn linked(key: Key, view: &View) -> Seen<Objects> {
    view.list(&Query::new(&POLICY, Scope::Linked([key].into()), Look::Live))
}

/// The policies whose owners are of this kind.
pub fn governing(kind: &Kind, view: &View) -> Seen<Objects> {
    linked(link(GOVERNS, kind), view)
}

/// The policies that may delete objects of this kind.
pub fn deleting(kind: &Kind, view: &View) -> Seen<Objects> {
    linked(link(DELETES, kind), view)
}

pub fn named(name: &str, view: &View) -> Seen<Option<Arc<Object>>> {
    view.get(&POLICY, "", name, Look::Live)
}
