//! What every part of one copy shares.

use super::status::Status;
use super::temporary::Names;

/// What every part of one copy needs.
pub struct Job<'a> {
    pub status: &'a Status<'a>,
    pub names: Names,
    pub resume: bool,
}
