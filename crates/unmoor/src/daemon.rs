//! What the commands that keep running have in common.

use std::io::IsTerminal;

use anyhow::Result;
use tokio::signal::unix::{SignalKind, signal};
use tracing_subscriber::EnvFilter;

/// Starts logging, and returns [`interrupted`].
pub fn start() -> Result<impl Future<Output = ()>> {
    let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| EnvFilter::new("info,kube=off"));
    let logs =
        tracing_subscriber::fmt().with_env_filter(filter).with_target(false).with_writer(std::io::stderr);
    logs.with_ansi(std::io::stderr().is_terminal()).init();
    interrupted()
}

/// Resolves at SIGTERM or Ctrl-C, which from now on no longer end the process by themselves.
pub fn interrupted() -> Result<impl Future<Output = ()>> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}
