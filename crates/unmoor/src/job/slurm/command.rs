//! Runs one of Slurm's own commands. No shell is involved.

use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

/// How those commands say that slurmctld is busy or away.
const PASSING: [&str; 5] =
    ["Unable to contact", "timed out", "temporarily unavailable", "Zero Bytes", "standby mode"];
static PATIENCE: OnceLock<Duration> = OnceLock::new();

/// For a hook, whose failure would hold its job.
pub fn retry_for(span: Duration) {
    PATIENCE.get_or_init(|| span);
}

pub fn run(program: &str, arguments: &[&str]) -> Result<String> {
    let deadline = Instant::now() + PATIENCE.get().copied().unwrap_or_default();
    loop {
        match run_once(program, arguments) {
            Err(error)
                if Instant::now() < deadline && PASSING.iter().any(|it| error.to_string().contains(it)) =>
            {
                std::thread::sleep(Duration::from_secs(1));
            }
            answer => return answer,
        }
    }
}

fn run_once(program: &str, arguments: &[&str]) -> Result<String> {
    let mut command = Command::new(program);
    // These could hide jobs, or choose others.
    let is_filter = |name: &str| {
        ["SQUEUE_", "SINFO_", "SCANCEL_", "SCONTROL_", "SLURM_CLUSTERS"].iter().any(|it| name.starts_with(it))
    };
    for (name, _) in std::env::vars_os().filter(|(name, _)| is_filter(&name.to_string_lossy())) {
        command.env_remove(name);
    }
    command.args(arguments).env("SLURM_TIME_FORMAT", "%s").stdin(Stdio::null());
    let output = command.output().with_context(|| format!("cannot run {program}"))?;
    ensure!(output.status.success(), "{program} failed: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
