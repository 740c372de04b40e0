//! Objects as planners see them, and how they are found.

mod cover;
mod facts;
mod fields;
mod group_snapshot;
mod jobs;
mod keep;
mod key;
mod kind;
mod marks;
mod movers;
mod object;
mod place;
mod query;
mod shared;
mod sizes;
mod source;
mod storage;
mod table;

pub use cover::KEPT_FOR_CLAIM;
pub use facts::{Facts, Link, Volume as VolumeFacts};
pub use fields::Fields;
pub use key::Key;
pub use kind::{Kind, kinds};
pub use marks::is_ours;
pub use movers::{Crew, Movement};
pub use object::{FINALIZER_MANAGERS, Object, Parent, items, text};
pub use place::Overlap;
pub use query::{Look, Query, Requirement, Scope};
pub(crate) use sizes::Sizes;
pub use storage::{ANY_FILE_SYSTEM, Backing, Class, LocalVolume, Request, SELECTED_NODE, StorageNode};
pub use table::Table;
