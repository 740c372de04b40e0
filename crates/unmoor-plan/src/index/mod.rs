//! Objects as planners see them, and how they are found.

mod facts;
mod fields;
mod group_snapshot;
mod jobs;
mod key;
mod kind;
mod marks;
mod movers;
mod object;
mod query;
mod shared;
mod source;
mod storage;
mod table;

pub use facts::{Facts, Link, Volume as VolumeFacts};
pub use fields::Fields;
pub use key::Key;
pub use kind::{Kind, kinds};
pub use marks::is_ours;
pub use movers::{Crew, Movement};
pub use object::{FINALIZER_MANAGERS, Object, Parent, items, text};
pub use query::{Look, Query, Requirement, Scope};
pub use storage::{LocalVolume, Request, SELECTED_NODE, StorageNode};
pub use table::Table;
