//! What the commands that keep running have in common.

use std::io::IsTerminal;
use std::net::SocketAddr;

use anyhow::Result;
use tokio::signal::unix::{SignalKind, signal};
use tracing_subscriber::EnvFilter;

#[derive(clap::Args)]
pub struct Logs {
    /// How to write the log, which goes to standard error
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    log_format: Format,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Logs {
    /// Starts logging, and then `work`.
    pub async fn around(&self, work: impl Future<Output = Result<()>>) -> Result<()> {
        let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| EnvFilter::new("info,kube=off"));
        let logs =
            tracing_subscriber::fmt().with_env_filter(filter).with_target(false).with_writer(std::io::stderr);
        match self.log_format {
            Format::Text => logs.with_ansi(std::io::stderr().is_terminal()).init(),
            Format::Json => logs.json().flatten_event(true).init(),
        }
        match work.await {
            // The last line matters most, and a collector may drop one that is not JSON.
            Err(error) if self.log_format == Format::Json => {
                tracing::error!("{error:#}");
                std::process::exit(1)
            }
            result => result,
        }
    }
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

pub fn address(text: &str) -> Result<SocketAddr, String> {
    let address = match text.rsplit_once(':') {
        Some(("", port)) => format!("0.0.0.0:{port}"),
        Some(("localhost", port)) => format!("127.0.0.1:{port}"),
        _ => text.to_owned(),
    };
    address
        .parse()
        .map_err(|_| "expected an IP address and a port, such as 127.0.0.1:8080 or :8080".to_owned())
}
