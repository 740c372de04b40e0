//! What the catalogue says of other operators' owners: their claims, their own deletes, and their ready policies.

mod edits;
mod known;
mod operated;
mod ready;

pub use edits::Dropped;
pub use known::{Known, OwnerKind};
pub use operated::{Deletion, Member, Operated};
pub use ready::{Ready, ready_policies};
