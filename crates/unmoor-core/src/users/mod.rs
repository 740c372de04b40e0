//! Who uses a claim or a volume, and the proof that nobody does.

mod unused;
mod uses;

pub use unused::{Data, Deletable, Exception, Unused, Users};
pub use uses::{Obstacle, Uses, claim_holding, in_use, stem, user_kinds};
