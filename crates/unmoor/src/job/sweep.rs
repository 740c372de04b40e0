//! `unmoor job sweep`: ends the workflows whose scheduler will call no more.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use futures::StreamExt;
use tokio::time::{Instant, sleep, timeout_at};
use unmoor_api::{Standing, WorkflowState};
use unmoor_core::{Look, Object, Objects, Query, Scope};
use unmoor_jobs::WORKFLOW;

use super::config::{Config, span};
use super::desk::{Desk, Found, Stop};
use super::slurm::control::{self, Job};
use super::slurm::hooks;
use super::{note, script};
use crate::clock;
use crate::manifests::read_text;
use crate::session::Session;
use crate::terminal::{self, PLAIN};

/// Longer than a hook that is alive takes to notice that its work is done.
const LEAST_IDLE: Duration = Duration::from_secs(10);
const AT_ONCE: usize = 16;

#[derive(clap::Args)]
pub struct Flags {
    /// Do not ask Slurm: this file, or - for standard input, has the ID of each job that --scheduler still knows
    #[arg(long, value_name = "FILE", requires = "scheduler")]
    known: Option<PathBuf>,
    /// How long a job that has ended is left to its hooks. With --known: how old a workflow must be
    #[arg(long, value_name = "DURATION", default_value = "1m", value_parser = span)]
    grace: Duration,
    /// Leave what is not done by then to the next sweep
    #[arg(long, value_name = "DURATION", default_value = "10m", value_parser = span)]
    timeout: Duration,
    /// Say what would be ended, and change nothing
    #[arg(long)]
    dry_run: bool,
}

pub async fn run(flags: Flags, session: &Session, config: &Config, scheduler: Option<&str>) -> Result<()> {
    let deadline = Instant::now() + flags.timeout;
    let scheduler = match (&flags.known, scheduler) {
        (Some(_), Some(name)) => name.to_owned(),
        _ => control::Settings::ask()?.seeing_all_jobs()?.scheduler(),
    };
    // Workflows first: one that is made later belongs to a job that the scheduler may not have listed yet.
    let all = session.read(Query::new(&WORKFLOW, Scope::All, Look::Live).within(&config.namespace)).await?;
    let jobs = if flags.known.is_none() { control::all_jobs()? } else { Vec::new() };
    let mut known = BTreeSet::from_iter(jobs.iter().map(|job| config.workflow_name(&job.id)));
    if let Some(file) = &flags.known {
        let text =
            read_text(&script::read(file)?[..], 64 << 20).with_context(|| file.display().to_string())?;
        known.extend(text.split_whitespace().map(|id| config.workflow_name(id)));
    }
    let over = jobs.iter().filter(|job| job.has_been_over_for(flags.grace));
    let over = BTreeSet::from_iter(over.map(|job| config.workflow_name(&job.id)));
    if !flags.dry_run {
        revive(&jobs, &all, flags.grace, session, config).await?;
    }
    let is_due = |found: &Found| {
        let name = found.0.name();
        // A list that was made beforehand lacks the newest jobs.
        let is_new = flags.known.is_some() && found.0.created > Some(clock::now() - flags.grace);
        found.facts().spec.wlm_id == scheduler
            && name == config.workflow_name(&found.facts().spec.job_id_text())
            && !is_new
            && (over.contains(name) || !known.contains(name))
    };
    let end = async |found: Found| {
        let (name, has_ended) = (found.0.name().to_owned(), over.contains(found.0.name()));
        let why = if has_ended { "its job has ended" } else { "its job is forgotten" };
        if flags.dry_run {
            terminal::line(PLAIN, &format!("would end {name}: {why}"));
            return true;
        }
        let desk = Desk { session, config, scheduler: Some(&scheduler), name: name.clone(), tell: &|_| {} };
        // A forgotten job may have stopped anywhere, so what it has is kept and not copied over earlier results.
        let ending = async {
            if has_ended { desk.finish_and_end(&found).await } else { desk.end(&found, false, None).await }
        };
        let late = Stop::Stalled("it is still at work".to_owned());
        match timeout_at(deadline, ending).await.unwrap_or(Err(late)) {
            Ok(told) => terminal::line(
                PLAIN,
                &[format!("ended {name}: {why}")].into_iter().chain(told).collect::<Vec<_>>().join(". "),
            ),
            Err(stop) => {
                terminal::warning(&format!("{name} has not ended: {stop}"));
                return false;
            }
        }
        true
    };
    let due = futures::stream::iter(all.iter().filter_map(Found::of).filter(is_due));
    let left =
        due.map(end).buffer_unordered(AT_ONCE).filter(|is_done| std::future::ready(!is_done)).count().await;
    if !flags.dry_run && rustix::process::geteuid().is_root() {
        note::deliver_the_rest(session, &config.namespace).await?;
    }
    if left > 0 {
        bail!("{left} of the workflows are left for the next sweep");
    }
    Ok(())
}

/// Sees to the pending jobs that Slurm would leave as they are for good.
async fn revive(
    jobs: &[Job],
    workflows: &Objects,
    grace: Duration,
    session: &Session,
    config: &Config,
) -> Result<()> {
    let report = |job: &Job, done: Result<&str>| match done {
        Ok(done) => {
            terminal::line(PLAIN, &format!("{done} job {}, which Slurm would have left pending", job.id))
        }
        Err(error) => terminal::warning(&format!("job {}: {error:#}", job.id)),
    };
    for job in jobs.iter().filter(|job| job.awaits_release()) {
        report(job, job.release(config.wait).map(|()| "released"));
    }
    for job in jobs.iter().filter(|job| job.has_run_out_of_stage_in_time()) {
        let told = job.comment("held until an admin releases it: its stage-in took longer than Slurm allows");
        told.unwrap_or_else(|error| report(job, Err(error)));
    }
    // A hook that is alive makes its workflow at once, and moves on as soon as that has nothing left to do.
    let is_idle = |workflow: Option<&Arc<Object>>| {
        workflow.and_then(Found::of).is_none_or(|found| {
            let since = found.facts().status.conditions.first().map(|ready| ready.last_transition_time.0);
            found.desired() < WorkflowState::PreRun
                && matches!(found.standing(), Some(Standing::Completed | Standing::Error))
                && since.is_some_and(|since| since + grace < clock::now())
        })
    };
    let by_name = BTreeMap::from_iter(workflows.iter().map(|found| (found.name(), found)));
    let before = |job: &Job| by_name.get(config.workflow_name(&job.id).as_str()).copied();
    let suspects = Vec::from_iter(jobs.iter().filter(|job| is_idle(before(job)) && job.is_staging_in()));
    if suspects.is_empty() {
        return Ok(());
    }
    sleep(LEAST_IDLE).await;
    // A hook may have other settings than this sweep, and so its workflow elsewhere.
    let served = hooks::jobs_served(control::Settings::ask()?.slurm_user()?)?;
    for job in suspects.into_iter().filter(|job| !served.contains(&job.id)) {
        let now = session.get(&WORKFLOW, &config.namespace, &config.workflow_name(&job.id)).await?;
        let version = |found: &Arc<Object>| (found.uid.clone(), found.generation);
        if now.as_ref().map(version) == before(job).map(version)
            && control::job(&job.id).is_ok_and(|it| it.is_staging_in())
        {
            report(job, job.stage_in_again());
        }
    }
    Ok(())
}
