//! `unmoor job`: what a batch scheduler calls to give a job its storage.
//!
//! ```text
//! check ─▶ prepare ─▶ paths ─▶ start ─▶ (the job runs) ─▶ finish ─▶ end
//! ```

mod config;
mod desk;
mod health;
mod list;
mod note;
mod script;
mod slurm;
mod steps;
mod sweep;
mod users;

use std::path::PathBuf;

use anyhow::Result;
use unmoor_api::WorkflowState;

use self::config::Config;
use self::desk::Desk;
pub use self::desk::Stop;
use self::script::{Script, read};
use self::steps::{Submission, print_variables};
use crate::cluster::ClusterFlags;
use crate::session::{Json, Session};
use crate::terminal::{self, PLAIN};

#[derive(clap::Args)]
pub struct Flags {
    #[command(subcommand)]
    command: Command,
    /// The site's settings [default: /etc/unmoor/jobs.yaml, if it exists]
    #[arg(long, global = true, value_name = "FILE", env = "UNMOOR_JOB_CONFIG")]
    config: Option<PathBuf>,
    /// The scheduler's name. Workflows of any other are then left alone
    #[arg(long, global = true, value_name = "NAME")]
    scheduler: Option<String>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Check a script's #DW lines, with no cluster
    Check {
        /// The job's script, or - for standard input
        script: PathBuf,
    },
    /// Print a job's variables as NAME=value, with no cluster
    Paths {
        #[command(flatten)]
        job: Id,
        /// The job's script, or - for standard input
        script: PathBuf,
    },
    /// Create a job's workflow, and make and fill the storage that needs no node
    Prepare {
        #[command(flatten)]
        job: Id,
        /// The job's script, or - for standard input
        script: PathBuf,
        /// The job's user
        #[arg(long)]
        uid: u32,
        /// The job's group. The user's other groups are looked up here
        #[arg(long)]
        gid: u32,
        /// The file in which to tell the user of a failure
        #[arg(long, value_name = "PATH")]
        note_file: Option<String>,
    },
    /// Make, fill and mount a job's storage on its nodes. Exit code 3 asks for a requeue
    Start {
        #[command(flatten)]
        job: Id,
        /// The nodes that the job was given
        #[arg(long, value_name = "LIST", value_delimiter = ',', required = true)]
        nodes: Vec<String>,
    },
    /// Unmount a job's storage, and copy its results out
    Finish(Id),
    /// Remove a job's storage and its workflow, keeping results that were not copied out
    End {
        #[command(flatten)]
        job: Id,
        /// Stop its copies, and erase those results too
        #[arg(long)]
        hurry: bool,
    },
    /// End the workflows whose job has ended or is forgotten, keeping results that were not copied out
    Sweep(sweep::Flags),
    /// List persistent storage, kept results, and what jobs wait for
    List {
        /// Only this user's
        #[arg(long)]
        uid: Option<u32>,
        #[arg(short, long, value_name = "FORMAT")]
        output: Option<Json>,
    },
    /// Check that this node's agent is ready. Exit code 4 says that it is not
    Health(health::Flags),
    /// Answer one of Slurm's hooks, for burst_buffer.lua and job_submit.lua
    Slurm(slurm::Flags),
}

#[derive(clap::Args)]
struct Id {
    /// The job's ID in its scheduler
    #[arg(value_parser = job_id)]
    id: String,
}

/// It becomes part of a name and of a path.
fn job_id(text: &str) -> Result<String, &'static str> {
    let id = crate::agent::node_name(text).ok().filter(|id| id.len() <= 63);
    id.ok_or("an ID has at most 63 lower-case letters, digits, - and .")
}

pub async fn run(Flags { command, config, scheduler }: Flags, mut cluster: ClusterFlags) -> Result<()> {
    let mut config = Config::read(config.as_ref())?;
    config.namespace = cluster.namespace().map_or(config.namespace, String::from);
    cluster.default_kubeconfig(config.kubeconfig.clone());
    let (config, scheduler) = (&config, scheduler.as_deref());
    let id = match command {
        Command::Check { script } => {
            let script = Script::read(&read(&script)?)?;
            return script
                .check()
                .map(|_| script.directives().iter().for_each(|line| terminal::line(PLAIN, line)));
        }
        Command::Paths { job, script } => {
            return print_variables(config, &job.id, &Script::read(&read(&script)?)?);
        }
        Command::Health(flags) => return health::run(flags, config).await,
        Command::Slurm(flags) => return slurm::run(flags, config, &cluster).await,
        Command::Sweep(flags) => {
            return sweep::run(flags, &Session::open(&cluster).await?, config, scheduler).await;
        }
        Command::List { uid, output } => {
            return list::run(&Session::open(&cluster).await?, config, uid, output).await;
        }
        Command::Prepare { ref job, .. }
        | Command::Start { ref job, .. }
        | Command::End { ref job, .. }
        | Command::Finish(ref job) => job.id.clone(),
    };
    let tell = |cause: &str| cause.lines().for_each(|line| terminal::line(PLAIN, line));
    let session = &Session::open(&cluster).await?;
    step(
        command,
        id.clone(),
        &Desk { session, config, scheduler, name: config.workflow_name(&id), tell: &tell },
    )
    .await
}

async fn step(command: Command, id: String, desk: &Desk<'_>) -> Result<()> {
    match (command, desk.look(Some(desk.config.wait)).await?) {
        (Command::Prepare { script, uid, gid, note_file, .. }, _) => {
            let script = Script::read(&read(&script)?)?;
            script.check()?;
            let (directives, other_groups) = (script.directives_of(&id), users::groups_of(uid));
            desk.set_up(&Submission {
                id,
                user: uid,
                group: gid,
                other_groups,
                directives,
                note_file,
                is_pending: false,
            })
            .await?;
            desk.stage_in().await?;
        }
        (Command::Start { nodes, .. }, _) => {
            let has_run = !desk.start(&id, &nodes).await?;
            has_run
                .then(|| terminal::warning("the job has run already, and its storage is no longer mounted"));
        }
        (Command::Finish(_), Some(found)) => desk.finish(&found, WorkflowState::DataOut).await?,
        (Command::End { hurry, .. }, Some(found)) => {
            desk.end(&found, hurry, None).await?.iter().for_each(|told| terminal::line(PLAIN, told))
        }
        _ => {}
    }
    Ok(())
}
