//! What to copy, and who is told of it.

use std::ops::ControlFlow;
use std::path::PathBuf;

use crate::progress::Progress;

/// One end of a copy.
#[derive(Clone, Debug)]
pub struct Location {
    /// A directory that `path` cannot leave. `path` then starts from it, even with a leading slash.
    pub root: Option<PathBuf>,
    pub path: PathBuf,
}

#[derive(Clone, Debug)]
pub struct Request {
    pub source: Location,
    pub destination: Location,
    /// The destination is the copy itself, never the directory to put it in.
    pub exact: bool,
    /// Skip files that are already complete, and remove the temporary files that `id` left.
    pub resume: bool,
    /// Tells this copy's temporary files from those of others. By default, the source's real path.
    pub id: Option<String>,
}

impl Request {
    pub fn new(source: impl Into<PathBuf>, destination: impl Into<PathBuf>) -> Request {
        Request {
            source: Location { root: None, path: source.into() },
            destination: Location { root: None, path: destination.into() },
            exact: false,
            resume: false,
            id: None,
        }
    }
}

pub type Watch<'a> = &'a mut (dyn FnMut(&Progress) -> ControlFlow<()> + Send);
