//! Objects as planners see them, and how they are found.

mod facts;
mod fields;
mod jobs;
mod key;
mod kind;
mod movers;
mod object;
mod query;
mod shared;
mod storage;
mod table;

pub use facts::{Facts, Link};
pub use fields::Fields;
pub use key::Key;
pub use kind::{Kind, kinds};
pub use movers::{Crew, Movement};
pub use object::{Object, Parent};
pub use query::{Look, Query, Requirement, Scope};
pub use storage::{LocalVolume, Request, SELECTED_NODE, StorageNode};
pub use table::Table;
