//! The command line of unmoor. Installed as `kubectl-unmoor`, it is a kubectl plugin.

mod abandon;
mod agent;
mod cluster;
mod copy;
mod daemon;
mod demo;
mod manifests;
mod mover;
mod operator;
mod rbac;
mod terminal;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

use cluster::ClusterFlags;

/// The CEL interpreter recurses, and its frames are large in a debug build.
const STACK_BYTES: usize = 8 << 20;

/// Makes deleting storage on Kubernetes safe.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    cluster: ClusterFlags,
}

#[derive(Subcommand)]
enum Command {
    /// Start a real local cluster, and show three teardowns on it
    Demo(demo::Flags),
    /// Print the CRDs and admission policies, for `kubectl apply --server-side -f -`
    Crds,
    /// Print unmoor's accounts and base roles, or with -f the role that a policy needs
    Rbac(rbac::Flags),
    /// Run the controllers, in a pod or against a kubeconfig
    Operator(operator::Flags),
    /// Prepare and release one node's devices
    Agent(agent::Flags),
    /// Run one node's copies, in a DataMover's pod
    Mover(mover::Flags),
    /// End a teardown or give up a LocalVolume, keeping what is left, on the record
    Abandon(abandon::Flags),
    /// Copy a file or a tree as `cp -a` does, in parallel, and safely if interrupted
    Copy(copy::Flags),
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let runtime =
        tokio::runtime::Builder::new_multi_thread().enable_all().thread_stack_size(STACK_BYTES).build();
    let result = runtime.map_err(Into::into).and_then(|runtime| {
        let result = runtime.block_on(run(cli));
        // A prompt that is still reading standard input must not keep the process alive.
        runtime.shutdown_background();
        result
    });
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::error(&format!("{error:#}"));
            ExitCode::FAILURE
        }
    }
}

async fn run(Cli { command, cluster }: Cli) -> Result<()> {
    match command {
        Command::Demo(flags) => demo::run(flags).await,
        Command::Crds => {
            manifests::print(&[unmoor_api::definitions(), unmoor_api::admission_policies()].concat())
        }
        Command::Rbac(flags) => rbac::run(flags, &cluster).await,
        Command::Operator(flags) => operator::run(flags, &cluster).await,
        Command::Agent(flags) => agent::run(flags, &cluster).await,
        Command::Mover(flags) => mover::run(flags, &cluster).await,
        Command::Abandon(flags) => abandon::run(flags, &cluster).await,
        Command::Copy(flags) => copy::run(flags).await,
    }
}
