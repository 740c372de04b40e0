//! The command line of unmoor. Installed as `kubectl-unmoor`, it is a kubectl plugin.

mod abandon;
mod agent;
mod catalog;
mod check;
mod clock;
mod cluster;
mod copy;
mod daemon;
mod demo;
mod diff;
#[cfg(target_os = "linux")]
mod errand;
mod explain;
mod home;
mod hook;
mod job;
mod manifests;
mod mover;
mod operator;
mod policies;
mod rbac;
mod ready;
mod session;
mod spelling;
mod status;
mod terminal;
mod trash;
mod uninstall;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use cluster::ClusterFlags;

/// The CEL interpreter recurses, and its frames are large in a debug build.
const STACK_BYTES: usize = 8 << 20;
/// 2 is for a wrong command line.
const TIMED_OUT: u8 = 3;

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
    /// Say why an object of any kind is not gone yet, and what to do; or find all that is stuck
    Why(explain::why::Flags),
    /// Show what deleting an object would remove, keep and wait for
    Plan(explain::plan::Flags),
    /// Show which data applying manifests would destroy, strand or leave unguarded
    Diff(Box<diff::Flags>),
    /// Follow a deletion until the object and its teardown are done
    Watch(explain::watch::Flags),
    /// List storage that nothing uses or owns
    Orphans(explain::orphans::Flags),
    /// Tell what becomes of each claim's data if its owner or its namespace is deleted
    Audit(explain::audit::Flags),
    /// List the ready policies, or print some with their roles
    Policies(ready::Flags),
    /// Start a real local cluster, and show three teardowns on it
    Demo(demo::Flags),
    /// Print the CRDs, admission policies and CSIDriver, for `kubectl apply --server-side -f -`
    Crds,
    /// Print unmoor's accounts and base roles, or with -f the role that a policy needs
    Rbac(rbac::Flags),
    /// Run the controllers, in a pod or against a kubeconfig
    Operator(operator::Flags),
    /// Prepare and release one node's devices
    Agent(agent::Flags),
    /// Run one node's copies, in a DataMover's pod
    Mover(mover::Flags),
    /// Give a batch job its storage, for Slurm and other schedulers
    Job(job::Flags),
    /// Show what is held, and whether the components are up
    Status(status::Flags),
    /// End a teardown or give up a LocalVolume, keeping what is left, on the record
    Abandon(abandon::Flags),
    /// List the volumes whose claims were deleted, send unused ones there, or erase them early
    Trash(trash::Flags),
    /// Bring back a deleted claim, or a namespace with all its claims
    Restore(trash::restore::Flags),
    /// Rename an unused claim, or move it to another namespace
    Move(trash::moving::Flags),
    /// Remove unmoor's finalizers, marks, admission policies and definitions, erasing no data
    Uninstall(uninstall::Flags),
    /// Copy a file or a tree as `cp -a` does, in parallel, and safely if interrupted
    Copy(copy::Flags),
    #[cfg(target_os = "linux")]
    #[command(hide = true)]
    Errand(errand::Flags),
    /// Print the script that completes unmoor's commands and flags in a shell
    Completion { shell: clap_complete::Shell },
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
    match result.and_then(|()| terminal::all_written()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::error(&format!("{error:#}"));
            let has_stalled = matches!(error.downcast_ref(), Some(job::Stop::Stalled(_)));
            let timed_out = (has_stalled || error.is::<explain::watch::TimedOut>()).then_some(TIMED_OUT);
            let code = error.downcast_ref::<check::Failed>().map(|failed| failed.code);
            code.or(timed_out).map_or(ExitCode::FAILURE, ExitCode::from)
        }
    }
}

async fn run(Cli { command, cluster }: Cli) -> Result<()> {
    match command {
        Command::Why(flags) => explain::why::run(flags, &cluster).await,
        Command::Plan(flags) => explain::plan::run(flags, &cluster).await,
        Command::Diff(flags) => diff::run(*flags, &cluster).await,
        Command::Watch(flags) => explain::watch::run(flags, &cluster).await,
        Command::Orphans(flags) => explain::orphans::run(flags, &cluster).await,
        Command::Audit(flags) => explain::audit::run(flags, &cluster).await,
        Command::Policies(flags) => ready::run(flags, &cluster).await,
        Command::Completion { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "unmoor", &mut script);
            terminal::raw(&String::from_utf8_lossy(&script))
        }
        Command::Demo(flags) => demo::run(flags).await,
        Command::Crds => manifests::print(&unmoor_api::manifests(&cluster.home.given())),
        Command::Rbac(flags) => rbac::run(flags, &cluster).await,
        Command::Operator(flags) => operator::run(flags, &cluster).await,
        Command::Agent(flags) => agent::run(flags, &cluster).await,
        Command::Mover(flags) => mover::run(flags, &cluster).await,
        Command::Job(flags) => job::run(flags, cluster).await,
        Command::Status(flags) => status::run(flags, &cluster).await,
        Command::Abandon(flags) => abandon::run(flags, &cluster).await,
        Command::Trash(flags) => trash::run(flags, &cluster).await,
        Command::Restore(flags) => trash::restore::run(flags, &cluster).await,
        Command::Move(flags) => trash::moving::run(flags, &cluster).await,
        Command::Uninstall(flags) => uninstall::run(flags, &cluster).await,
        Command::Copy(flags) => copy::run(flags).await,
        #[cfg(target_os = "linux")]
        Command::Errand(flags) => errand::run(flags),
    }
}
