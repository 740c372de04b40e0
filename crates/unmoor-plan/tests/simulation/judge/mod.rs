//! Judges every feature by what becomes of the bytes. It reads what people did and what is stored as JSON, and calls
//! none of unmoor's code.

pub mod at_rest;
mod claims;
mod erasures;
mod jobs;
mod ledger;
mod writes;

pub use erasures::{Eraser, against_release, witness_erasure};
pub use ledger::{Ledger, TRASH_TIME};
pub use writes::{SCALE_DOWN_TIME, against, watch_over};

use crate::cluster::{Server, State};

/// The objections that have held at every moment since `revision`. Another may have come after the last live check.
fn throughout(server: &Server, revision: usize, objections: impl Fn(&State) -> Vec<String>) -> Vec<String> {
    let mut standing = objections(&server.state);
    if !standing.is_empty() {
        server.walk_back(revision, |state| {
            let found = objections(state);
            standing.retain(|objection| found.contains(objection));
            !standing.is_empty()
        });
    }
    standing
}
