//! Policies: compiling them, checking them against a cluster, and their own lifecycle.

mod access;
mod check;
mod planner;
mod program;
mod volumes;

use unmoor_api::TeardownPolicySpec;

pub use access::Access;
pub(crate) use planner::plan;
pub use program::Program;
pub(crate) use program::{Blocker, Check};
pub(crate) use volumes::Volumes;

use crate::index::Kind;

#[derive(Debug)]
pub struct Policy {
    pub(crate) spec: TeardownPolicySpec,
    pub(crate) owner_kind: Kind,
    pub(crate) program: Result<Program, String>,
}

impl Policy {
    pub(crate) fn new(spec: TeardownPolicySpec) -> Policy {
        let owner_kind = Kind::new(&spec.owner.api_version, &spec.owner.kind);
        Policy { program: Program::compile(&spec.owner, &spec.rules), owner_kind, spec }
    }
}
