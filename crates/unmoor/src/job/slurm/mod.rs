//! `unmoor job slurm`: Slurm's hooks, in terms of a job's steps. The job's text comes on standard input.
//!
//! `submit`, `process` and `paths` block slurmctld, so they ask neither it nor the cluster.

mod command;
pub mod control;
mod failure;
pub mod hooks;
mod steering;

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use unmoor_api::WorkflowState;
use unmoor_core::Look;
use unmoor_jobs::{WORKFLOW, able_nodes};

use self::control::{Job, Settings, one_line};
use self::steering::Choice;
use super::config::Config;
use super::desk::{Desk, Stop, Waiting, connect};
use super::script::{Script, read};
use super::steps::{Submission, print_variables};
use super::{list, users};
use crate::cluster::ClusterFlags;
use crate::session::Session;

/// As in burst_buffer.lua.
const POOL: &str = "unmoor";

#[derive(clap::Args)]
pub struct Flags {
    hook: Hook,
    /// The job's ID
    id: Option<u32>,
    /// For setup: the job's user
    uid: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Hook {
    Submit,
    Process,
    Paths,
    Status,
    Setup,
    DataIn,
    PreRun,
    PostRun,
    DataOut,
    Teardown,
    HurriedTeardown,
}

pub async fn run(Flags { hook, id, uid }: Flags, config: &Config, cluster: &ClusterFlags) -> Result<()> {
    let (text, id) =
        (read(Path::new("-"))?, id.map(|id| id.to_string()).context("this hook needs a job's ID"));
    match hook {
        Hook::Submit => {
            let script = Script::read(&text)?;
            script.check_syntax()?;
            Ok(std::io::stdout().write_all(&script.rewrite(&text, POOL))?)
        }
        Hook::Process => Script::read(&text)?.check().map(drop),
        Hook::Paths => print_variables(config, &id?, &Script::read(&text)?),
        Hook::Status => status(&String::from_utf8_lossy(&text), config, cluster).await,
        _ => {
            let id = id?;
            command::retry_for(config.wait);
            let mut done = of_a_job(hook, &id, uid, &text, config, cluster).await;
            // A failure would keep a job from its next run. That run waits for what is left, where its user sees it.
            let is_ending =
                hook.is_teardown() || (done.is_err() && matches!(hook, Hook::PostRun | Hook::DataOut));
            if let Some(job) = is_ending.then(|| control::job(&id).ok()).flatten().filter(Job::will_run) {
                done = if job.awaits_release() { job.release(config.wait) } else { Ok(()) };
            }
            done.map_err(|error| anyhow!(one_line(&format!("{error:#}"))))
        }
    }
}

impl Hook {
    fn is_teardown(self) -> bool {
        matches!(self, Hook::Teardown | Hook::HurriedTeardown)
    }
}

/// From 23.02 on, Slurm puts the IDs of the caller's user and group before the words.
async fn status(words: &str, config: &Config, cluster: &ClusterFlags) -> Result<()> {
    let user = match Vec::from_iter(words.lines())[..] {
        ["0", _] => None,
        ["0", _, user] | [user, _, ..] | [user] => {
            Some(users::named(user).with_context(|| format!("there is no user {user:?}"))?)
        }
        [] => bail!("this Slurm does not say who asks; use: scontrol show bbstat $USER"),
    };
    list::run(&Session::open(cluster).await?, config, user, None).await
}

async fn of_a_job(
    hook: Hook,
    id: &str,
    uid: Option<u32>,
    text: &[u8],
    config: &Config,
    cluster: &ClusterFlags,
) -> Result<()> {
    let is_teardown = hook.is_teardown();
    if is_teardown {
        // When Slurm 22.05 kills a cancelled job's hooks, it can hit this one too.
        let _ = rustix::process::setsid();
    }
    let (scheduler, job) = (Settings::ask()?.scheduler(), control::job(id));
    // Slurm takes no comment on a job that has ended.
    let tell = |cause: &str| drop(job.as_ref().map(|job| job.comment(cause)));
    let limit = (is_teardown || hook == Hook::PreRun).then_some(config.wait);
    let session = &connect(cluster, &tell, limit).await?;
    let desk =
        Desk { session, config, scheduler: Some(&scheduler), name: config.workflow_name(id), tell: &tell };
    match hook {
        _ if is_teardown => tear_down(&desk, id, hook == Hook::HurriedTeardown).await,
        Hook::PostRun => stage_out(&desk, WorkflowState::PostRun).await,
        Hook::DataOut => stage_out(&desk, WorkflowState::DataOut).await,
        _ => {
            let job = job.as_ref().map_err(|error| anyhow!("{error:#}"))?;
            let outcome = match hook {
                Hook::Setup => set_up(&desk, job, uid.context("setup needs the user's ID")?, text).await,
                Hook::DataIn => desk.stage_in().await.map_err(Into::into),
                _ => start(&desk, job).await,
            };
            settle(&desk, job, outcome).await
        }
    }
}

async fn set_up(desk: &Desk<'_>, job: &Job, user: u32, text: &[u8]) -> Result<()> {
    let checked = Script::read(text).and_then(|script| script.check().map(|_| script.directives()));
    let submission = Submission {
        id: job.id.clone(),
        user,
        group: job.group,
        other_groups: users::groups_of(user),
        directives: checked.map_err(|error| Stop::Failed(error.to_string()))?,
        note_file: job.note_file().ok(),
        is_pending: job.state == "PENDING",
    };
    // It may be called after the job's teardown.
    if !submission.is_pending || desk.set_up(&submission).await?.is_none() {
        return Ok(());
    }
    let ask = |view: &unmoor_core::View| match view.get(
        &WORKFLOW,
        &desk.config.namespace,
        &desk.name,
        Look::Live,
    )? {
        Some(workflow) => able_nodes(&workflow, view),
        None => Ok(None),
    };
    let Some((able, having)) = desk.insist(None, async || desk.session.ask(ask).await).await? else {
        return Ok(());
    };
    let (possible, required, excluded) =
        (job.possible_nodes()?, job.required_nodes()?, job.excluded_nodes()?);
    let choice =
        Choice { possible: &possible, required: &required, excluded: &excluded, count: job.node_count };
    let excluded =
        choice.exclusions(|node| able.contains(&desk.config.node(node)), &having).map_err(Stop::Failed)?;
    excluded.map_or(Ok(()), |nodes| {
        job.exclude(&nodes)
            .map_err(|error| Stop::Failed(format!("it needs nodes with {having}, and {error}")).into())
    })
}

async fn start(desk: &Desk<'_>, job: &Job) -> Result<()> {
    if !desk.start(&job.id, &job.nodes()?).await? {
        bail!(Stop::Stalled("its storage is that of an earlier run".to_owned()));
    }
    let _ = job.comment("");
    Ok(())
}

/// A hook that fails only has its job held, so a job that can never run is cancelled, with the reason.
async fn settle(desk: &Desk<'_>, job: &Job, outcome: Result<()>) -> Result<()> {
    let Err(error) = &outcome else { return outcome };
    match error.downcast_ref() {
        Some(Stop::Failed(why)) => {
            job.comment(&format!("cancelled: {why}"))?;
            if let Ok(Some(found)) = desk.look(Some(desk.config.wait)).await {
                let _ = desk.quiet().end(&found, false, Some(why.clone())).await;
            }
            job.cancel()?;
        }
        _ => job.comment(&format!("requeued: {error:#}"))?,
    }
    outcome
}

/// A failure is reported only once the results have been kept, so that it can say where.
async fn stage_out(desk: &Desk<'_>, state: WorkflowState) -> Result<()> {
    let Some(found) = desk.look(None).await? else { return Ok(()) };
    let Err(stop) = desk.finish(&found, state).await else { return Ok(()) };
    let told = desk.end(&found, false, Some(stop.to_string())).await.with_context(|| stop.to_string())?;
    bail!(told.unwrap_or(stop.to_string()))
}

async fn tear_down(desk: &Desk<'_>, id: &str, is_hurried: bool) -> Result<()> {
    let found = match desk.look(Some(desk.config.wait)).await {
        // It is another cluster's.
        Err(Stop::Failed(_)) => None,
        found => found?,
    };
    let Some(found) = found else { return Ok(()) };
    let is_given_up = is_hurried && found.desired() <= WorkflowState::PreRun && is_cancelled(id).await;
    Ok(desk.quiet().end(&found, is_given_up, None).await.map(drop)?)
}

/// Slurm also hurries for reasons of its own. Only `scancel --hurry` of a job that runs gives its results up.
async fn is_cancelled(id: &str) -> bool {
    let mut waiting = Waiting::new(&|_| {});
    loop {
        let Ok(job) = control::job(id) else { return false };
        // This state hides how the job has ended.
        if job.state != "COMPLETING" || waiting.pause("", Some(Duration::from_secs(60))).await.is_err() {
            return job.was_cancelled_running();
        }
    }
}
