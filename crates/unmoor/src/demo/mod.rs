//! `unmoor demo`

mod narrator;
mod stories;

use std::time::Instant;

use anyhow::{Context, Result, bail};
use unmoor_sandbox::{Installation, Options, Sandbox, objects};

use crate::daemon::interrupted;
use crate::terminal::{self, BOLD, DIM, GOOD, PLAIN};
use narrator::Narrator;

const POLICIES: [(&str, &str); 3] = [
    ("zalando-postgres", include_str!("../../policies/zalando-postgres.yaml")),
    ("fusion-storage-client", include_str!("../../policies/fusion-storage-client.yaml")),
    ("lustre-in-use", include_str!("../../policies/lustre-in-use.yaml")),
];

#[derive(clap::Args)]
pub struct Flags {
    /// Leave the cluster up afterwards, until Ctrl-C, and print how to reach it
    #[arg(long)]
    keep: bool,
}

pub async fn run(flags: Flags) -> Result<()> {
    let mut interrupted = std::pin::pin!(interrupted()?);
    let (sandbox, _operator) = tokio::select! {
        played = play() => played?,
        () = &mut interrupted => bail!("interrupted; the cluster is gone"),
    };
    if flags.keep {
        terminal::line(BOLD, "");
        terminal::line(BOLD, "The cluster and the operator stay up until Ctrl-C. In another terminal:");
        terminal::line(PLAIN, &format!("  export KUBECONFIG={}", sandbox.kubeconfig().display()));
        terminal::line(
            PLAIN,
            &format!("  {} get teardowns", sandbox.kubectl().as_std().get_program().display()),
        );
        interrupted.await;
    }
    Ok(())
}

async fn play() -> Result<(Sandbox, unmoor_sandbox::Process)> {
    let started = Instant::now();
    terminal::line(BOLD, "Starting etcd, kube-apiserver and kube-controller-manager on loopback");
    let progress: fn(&str) = |step| terminal::line(DIM, &format!("  {step}"));
    let options =
        Options { audit: false, progress: Some(progress), crds: objects::stand_ins(), ..Options::default() };
    let sandbox = Sandbox::start(options).await?;

    terminal::line(BOLD, "Installing unmoor and the ready policies, under the operator's own roles");
    let installation = Installation::new(&sandbox, &std::env::current_exe()?).await?;
    sandbox.apply(&POLICIES.map(|(_, manifests)| manifests).join("\n---\n")).await?;
    let operator = installation.operator(&sandbox, installation.kubeconfig(), &[])?;
    let narrator = Narrator::new(sandbox.admin());
    let stories = async {
        for (name, _) in POLICIES {
            narrator.admin.until_policy_ready(name).await?;
        }
        stories::postgres(&narrator).await?;
        stories::fusion(&narrator).await?;
        stories::lustre(&narrator).await
    };
    stories
        .await
        .with_context(|| format!("the demo failed; the operator's log ends:\n{}\n", operator.log_tail()))?;
    terminal::line(PLAIN, "");
    terminal::line(
        GOOD,
        &format!("All three teardowns ended as they should, in {:.1} s.", started.elapsed().as_secs_f64()),
    );
    Ok((sandbox, operator))
}
