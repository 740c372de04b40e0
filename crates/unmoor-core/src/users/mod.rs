//! Who uses a claim or a volume, and the proof that nobody does.

mod custom;
mod named;
#[cfg(test)]
mod tests;
mod unused;
mod uses;

pub use custom::{installed as custom_user_kinds, is_searched};
pub use unused::{Data, Deletable, Exception, Unused, Users};
pub use uses::{Obstacle, Uses, claim_holding, has_shrunk_past, in_use, ordinal_in, stem, user_kinds};
