//! `unmoor uninstall`

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use unmoor_api::Finding;
use unmoor_core::{View, Work};
use unmoor_plan::uninstall::{Uninstall, UninstallStep, ways_out};

use crate::cluster::ClusterFlags;
use crate::hook::Hook;
use crate::session::Session;
use crate::terminal;
use crate::terminal::{BOLD, GOOD, PLAIN};

const POLL: Duration = Duration::from_millis(200);
/// How long a step may go without a write that succeeds. It outlasts the Lease of an agent that has just died.
const PATIENCE: Duration = Duration::from_secs(75);
/// An admission policy goes on refusing for a moment after it is deleted.
const REFUSALS_LINGER: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub struct Flags {
    /// Show the plan, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not ask
    #[arg(short, long)]
    yes: bool,
    #[command(flatten)]
    hook: Hook,
}

pub async fn run(flags: Flags, cluster: &ClusterFlags) -> Result<()> {
    flags.hook.guard(cluster, uninstall(&flags, cluster)).await
}

async fn uninstall(flags: &Flags, cluster: &ClusterFlags) -> Result<()> {
    let session = Session::open(cluster).await?;
    let uninstall = session.ask(|view| Uninstall::find(&session.kinds, &session.served_kinds, view)).await?;
    let survey = session.ask(|view| uninstall.survey(view)).await.context(
        "nothing was changed. It takes a cluster admin's rights, or the operator's with each policy's role",
    )?;
    for (heading, lines) in
        [("The plan, which erases no data:", &survey.changes), ("What stays:", &survey.kept)]
    {
        lines.first().inspect(|_| terminal::line(BOLD, heading));
        lines.iter().for_each(|line| terminal::line(PLAIN, &format!("  {line}")));
    }
    survey.warnings.iter().for_each(|warning| terminal::warning(warning));
    for group in &session.served_kinds.stale {
        terminal::warning(&format!(
            "{group} did not answer, so its objects may keep a finalizer of unmoor's"
        ));
    }
    refuse(&survey.refusals).context("nothing was changed")?;
    if survey.changes.is_empty() {
        terminal::line(GOOD, "This cluster has no finalizer, mark or admission policy of unmoor's.");
        return Ok(());
    }
    if flags.dry_run {
        return Ok(());
    }
    if !flags.yes {
        terminal::confirm("Uninstall unmoor?")?;
    }
    for step in UninstallStep::ORDER {
        complete(&session, &uninstall, step).await.with_context(|| {
            format!("the uninstall has stopped partway, and operators stand down. {}", ways_out())
        })?;
    }
    terminal::line(
        GOOD,
        "unmoor is uninstalled. Its pods and base roles are left to whatever installed them.",
    );
    Ok(())
}

fn refuse(refusals: &[Finding]) -> Result<()> {
    let lines: Vec<String> = refusals.iter().map(|refusal| terminal::inert(&refusal.to_string())).collect();
    if lines.is_empty() {
        Ok(())
    } else {
        bail!("this would strand storage that is in use:\n  {}", lines.join("\n  "))
    }
}

async fn complete(session: &Session, uninstall: &Uninstall, step: UninstallStep) -> Result<()> {
    let mut progressed = Instant::now();
    loop {
        let is_gated = matches!(step, UninstallStep::Guards | UninstallStep::Volumes);
        let decide = |view: &View| {
            let refusals = if is_gated { uninstall.refusals(view)? } else { Vec::new() };
            let Work { actions, waiting_for } = uninstall.work(step, view)?;
            Ok(((refusals, waiting_for), actions))
        };
        let ((refusals, waiting_for), decision) = session.decide(decide).await?;
        refuse(&refusals)?;
        if waiting_for.is_empty() && decision.approved.actions().is_empty() {
            return Ok(());
        }
        match session.send(&decision).await {
            Ok(written) if written.any => progressed = Instant::now(),
            Err(error) if progressed.elapsed() > REFUSALS_LINGER => return Err(error),
            _ if progressed.elapsed() > PATIENCE => match waiting_for.first() {
                Some(blocker) => bail!("it waited in vain for {blocker}"),
                None => bail!("the objects keep changing"),
            },
            _ => tokio::time::sleep(POLL).await,
        }
    }
}
