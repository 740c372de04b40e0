//! The order of a copy's phases.

mod attempt;
mod attributes;
mod commit;
mod contents;
mod count;
mod directory;
mod file;
mod inode;
mod job;
mod links;
mod locate;
mod lustre;
mod pair;
mod removal;
mod resolve;
pub mod scratch;
mod status;
mod temporary;
mod tree;
mod version;
mod walk;

use std::path::PathBuf;

use crate::request::Watch;
use crate::{Cause, Error, Phase, Progress, Request};
use job::Job;
use locate::{Ends, Shape};
use status::Status;
use temporary::Names;

pub fn target(request: &Request) -> Result<PathBuf, Error> {
    Ok(Ends::locate(request)?.target)
}

pub fn copy(request: &Request, watch: Watch) -> Result<Progress, Error> {
    let ends = Ends::locate(request)?;
    if request.resume && ends.may_nest {
        return Err(Cause::AmbiguousTarget.at(request.destination.shown()));
    }
    let status = Status::new(watch, request.destination.shown());
    let job = Job { status: &status, names: Names::new(request, &ends), resume: request.resume };
    let result = status.begin(Phase::Counting).and_then(|()| match &ends.shape {
        Shape::File { name, new_name, stat } => file::copy_alone(&job, &ends, (name, new_name), stat),
        Shape::Tree => tree::copy(&job, &ends),
    });
    status.note(result);
    status.finish()
}
