//! What every feature of unmoor is built from: objects, queries, actions and their confirmation.
//!
//! ```text
//! index ─▶ Draft::new ─▶ Confirmation ─▶ Approved ─▶ executor
//!          (plans on      (plans again     (what both
//!           the cache)     on live reads)   plans agree on)
//! ```
//!
//! Nothing here does I/O or reads a clock. The crate is internal to unmoor and has no stable
//! Rust interface.

mod action;
pub mod catalog;
mod claim_names;
mod confirm;
pub mod effort;
mod erasure;
mod event;
mod facts;
mod fields;
pub mod finding;
mod install;
mod interned;
mod json;
mod key;
mod kind;
mod kind_spec;
pub mod kinds;
mod labels;
pub mod lineage;
mod link;
mod lookup;
mod managers;
mod object;
mod owner;
mod plan;
mod planner;
mod query;
mod rbac;
mod refusal;
mod registry;
mod requirement;
pub mod sequence;
mod served;
mod snapshot;
mod store;
mod subject;
mod table;
mod target;
pub mod testing;
pub mod trash_mark;
mod users;
mod view;
mod written;

pub use action::{Action, Body, Method, StatusWrite, WireRequest};
pub use confirm::{Approved, Confirmation, Confirming, Draft, Question};
pub use effort::Spender;
pub use erasure::Erasure;
pub use event::News;
pub use facts::keep::{is_keep_key, other_tools_marks};
pub use facts::{
    ANY_FILE_SYSTEM, BY_HAND, Class, Facts, KEPT_FOR_CLAIM, MoverFacts, Overlap, OwnFacts, Reader, Request,
    SELECTED_NODE, Shape, Sizes, VolumeFacts,
};
pub use fields::Fields;
pub use install::{is_installed, is_uninstalling};
pub use json::{annotation, items, read_status, text};
pub use key::Key;
pub use kind::{Kind, Part};
pub use kind_spec::KindSpec;
pub use labels::{is_label_key, is_label_value};
pub use link::Link;
pub use lookup::{KindInfo, Lookup, Objects, Seen, Unseen};
pub use managers::{APPLIED_FIELDS, CREATORS, FINALIZER_MANAGERS, HELM_KEEPERS};
pub use object::{Object, Parent};
pub use owner::Owner;
pub use plan::{Node, Plan};
pub use planner::{Cache, Planner, WatchSpec, each};
pub use query::{Look, Query, Scope};
pub use rbac::rule_allows;
pub use refusal::is_ours;
pub use registry::{Kinds, Registry, Triggers};
pub use requirement::Requirement;
pub use sequence::Work;
pub use served::{Served, ServedKinds};
pub use snapshot::{Reads, Snapshot};
pub use store::{Fetch, Gap, Store};
pub use subject::{Subject, SubjectId};
pub use table::Table;
pub use target::Target;
pub use users::{
    Data, Deletable, Exception, Obstacle, Unused, Users, Uses, claim_holding, custom_user_kinds,
    has_shrunk_past, in_use, is_searched, ordinal_in, stem, user_kinds,
};
pub use view::{Failure, Inputs, View};
pub use written::Written;
