//! `unmoor job health`: whether this node's agent is ready. It needs no cluster.

use std::fs::{File, TryLockError};
use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use unmoor_api::names::READY_FILE;

use super::config::{Config, span};
use super::desk::Waiting;
use super::slurm::control;
use crate::check::Failed;

#[derive(clap::Args)]
pub struct Flags {
    /// How long an agent that is restarting may take
    #[arg(long, value_name = "DURATION", default_value = "30s", value_parser = span)]
    wait: Duration,
    /// Drain this Slurm node if its agent is down, and resume it once that is back
    #[arg(long, value_name = "NODE")]
    drain: Option<String>,
}

fn is_ready(file: &Path) -> Result<bool> {
    let opened = match File::open(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(false),
        opened => opened.with_context(|| format!("cannot open {}", file.display()))?,
    };
    match opened.try_lock_shared() {
        Ok(()) => Ok(false),
        Err(TryLockError::WouldBlock) => Ok(true),
        Err(TryLockError::Error(error)) => Err(error.into()),
    }
}

pub async fn run(Flags { wait, drain }: Flags, config: &Config) -> Result<()> {
    let (file, mut waiting) = (Path::new(&config.run_dir).join(READY_FILE), Waiting::new(&|_| {}));
    let mut is_up = is_ready(&file)?;
    while !is_up && waiting.pause("", Some(wait)).await.is_ok() {
        is_up = is_ready(&file)?;
    }
    drain.map(|node| control::set_health(&node, is_up)).transpose()?;
    let down = || Failed::found(format!("no agent with the run folder {} is ready", config.run_dir)).into();
    is_up.then_some(()).ok_or_else(down)
}
