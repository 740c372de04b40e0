//! The hooks that are at work on this host.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::MetadataExt;

use anyhow::{Context, Result};

/// The IDs of the jobs for which a process of the SlurmUser runs a hook.
pub fn jobs_served(slurm_user: u32) -> Result<BTreeSet<String>> {
    let processes = fs::read_dir("/proc").context("cannot list this host's processes")?.flatten();
    let own = processes.filter(|process| process.metadata().is_ok_and(|it| it.uid() == slurm_user));
    let commands = own.filter_map(|process| fs::read_to_string(process.path().join("cmdline")).ok());
    let job = |command: String| match Vec::from_iter(command.split('\0'))[..] {
        [_, "job", "slurm", _, id, ..] => Some(id.to_owned()),
        _ => None,
    };
    Ok(commands.filter_map(job).collect())
}
