//! What became of a write.

use unmoor_core::Written;

pub enum Outcome {
    Written(Written),
    /// The object is no longer the version that was judged. It must be judged again.
    Outdated,
    /// The write may or may not have happened.
    Failed(String),
}
