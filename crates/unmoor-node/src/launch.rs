//! Starts the process of one movement, as its user.

use std::io;
use std::path::Path;
use std::process::Stdio;

use rustix::process::{Gid, Uid};
use rustix::thread::{set_thread_groups, set_thread_res_gid, set_thread_res_uid};
use tokio::io::AsyncWriteExt;
use tokio::process::{Child, Command};
use unmoor_api::FolderAction;
use unmoor_jobs::worker::{CopySpec, Errand};

use crate::disks::is_mount_point;

/// `None` if it is asked where it would land, and that takes no looking.
pub async fn start(program: &Path, copy: &CopySpec) -> io::Result<Option<Child>> {
    for point in &copy.mount_points {
        if !is_mount_point(point.as_ref())? {
            let message = format!("nothing is mounted at {point}; is the DataMover's runDir the agent's?");
            return Err(io::Error::other(message));
        }
    }
    let (mut command, (root, path)) = (Command::new(program), &copy.destination);
    let errand = |word: &str| ["errand", word, "--", root, path].map(String::from);
    let is_locating = copy.restarts.is_none();
    match &copy.errand {
        Errand::Copy { exact } => command.args(copy_arguments(copy, *exact)),
        Errand::Folder(FolderAction::Make) => {
            command.args(errand(if is_locating { "prepare" } else { "make" }))
        }
        _ if is_locating => return Ok(None),
        Errand::Folder(FolderAction::Remove) => command.args(errand("remove")),
        Errand::Write(_) => command.args(errand("write")),
    };
    // The folder that all users share is the only thing that the worker makes as itself.
    if !(is_locating && copy.errand == Errand::Folder(FolderAction::Make)) {
        act_as(&mut command, copy);
    }
    let mut child =
        command.env_clear().current_dir("/").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    if let (Some(mut input), Errand::Write(text)) = (child.stdin.take(), &copy.errand) {
        input.write_all(text.as_bytes()).await?;
    }
    Ok(Some(child))
}

fn copy_arguments(copy: &CopySpec, exact: bool) -> Vec<String> {
    let mode: &[&str] = match copy.restarts {
        None if exact => &["-T", "--print-target"],
        None => &["--print-target"],
        Some(0) => &["-T"],
        Some(_) => &["-T", "--resume"],
    };
    let named =
        [("id", &copy.uid), ("source-root", &copy.source.0), ("destination-root", &copy.destination.0)];
    let (start, paths) = (["copy", "--output=json"], ["--", &copy.source.1, &copy.destination.1]);
    let start = start.iter().chain(mode).map(ToString::to_string);
    start
        .chain(named.map(|(flag, value)| format!("--{flag}={value}")))
        .chain(paths.map(String::from))
        .collect()
}

/// std can drop a child's other groups, but not set them.
#[allow(unsafe_code)]
fn act_as(command: &mut Command, copy: &CopySpec) {
    let (user, group) = (Uid::from_raw(copy.user), Gid::from_raw(copy.group));
    let others = Vec::from_iter(copy.other_groups.iter().map(|id| Gid::from_raw(*id)));
    let change = move || {
        set_thread_groups(&others)?;
        set_thread_res_gid(group, group, group)?;
        Ok(set_thread_res_uid(user, user, user)?)
    };
    // SAFETY: it makes three system calls and allocates nothing. After the fork, its thread is the only one.
    unsafe { command.pre_exec(change) };
}
