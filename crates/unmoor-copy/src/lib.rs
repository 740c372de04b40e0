//! Copies a file or a tree as `cp -a` does, in parallel, and is safe to interrupt. Linux only.
//!
//! ```text
//! locate ─▶ count ─▶ write under a temporary name ─▶ sync ─▶ rename ─▶ directory's attributes ─▶ sync
//! ```
//!
//! - Every system call names one component below an open directory and follows no symlink, so nothing
//!   leads out of a [root](Location::root), whatever is swapped in meanwhile.
//! - A file gets its name only once it is whole and synced. Until then the file it replaces is untouched.
//! - [`copy`] returns `Ok` only once everything is synced.
//!
//! A file that changes while it is read fails the copy. But a copy is no snapshot of a tree, and one that
//! fails keeps the files that it had finished.
//!
//! ```no_run
//! use std::ops::ControlFlow;
//! use unmoor_copy::{Request, copy};
//!
//! copy(&Request::new("results", "/archive"), |progress| {
//!     eprint!("\r{}%", progress.percent());
//!     ControlFlow::Continue(())
//! })?;
//! # Ok::<(), unmoor_copy::Error>(())
//! ```

#![forbid(unsafe_code)]

#[cfg(target_os = "linux")]
mod engine;
mod error;
mod progress;
mod request;

pub use request::{Location, Request};

use std::ops::ControlFlow;
use std::path::PathBuf;

pub use error::{Cause, Error};
pub use progress::{Phase, Progress};

/// Where the copy would land: the destination to use with [`Request::exact`]. Writes nothing.
pub fn target(request: &Request) -> Result<PathBuf, Error> {
    engine::target(request)
}

/// Copies, and blocks until the copy is synced or its temporary files are removed.
///
/// `watch` is called at each phase, file and chunk of a large file, by one thread at a time. The copy
/// waits for it, and ends with [`Cause::Cancelled`] if it breaks.
pub fn copy(
    request: &Request,
    mut watch: impl FnMut(&Progress) -> ControlFlow<()> + Send,
) -> Result<Progress, Error> {
    engine::copy(request, &mut watch)
}

/// Private folders for jobs, and notes to their users.
#[cfg(target_os = "linux")]
pub mod scratch {
    pub use crate::engine::scratch::{make, prepare, remove, write};
}

#[cfg(not(target_os = "linux"))]
mod engine {
    use super::*;

    pub fn target(request: &Request) -> Result<PathBuf, Error> {
        Err(Cause::Unsupported.at(&request.source.path))
    }

    pub fn copy(request: &Request, _: Watch) -> Result<Progress, Error> {
        Err(Cause::Unsupported.at(&request.source.path))
    }
}
