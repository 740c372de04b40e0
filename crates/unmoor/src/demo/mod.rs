//! `unmoor demo`

#[cfg(target_os = "linux")]
mod job;
mod narrator;
mod shop;
mod stories;
#[cfg(target_os = "linux")]
mod volume;

use std::any::Any;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use unmoor_sandbox::{Installation, Options, Sandbox, Tier, objects};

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
    /// Leave the cluster up afterwards, until Ctrl-C, with some data to try unmoor on
    #[arg(long)]
    keep: bool,
    /// Also start a kubelet, and play the stories of a local volume and a batch job. Needs root
    #[arg(long)]
    node: bool,
}

pub async fn run(flags: Flags) -> Result<()> {
    let mut interrupted = std::pin::pin!(interrupted()?);
    if let Some(reason) = flags.node.then(|| Tier::Node.missing()).flatten() {
        bail!("--node cannot run here: {reason}");
    }
    // Asked once: after a rebuild, Linux gives a path that leads nowhere.
    let binary = std::env::current_exe()?;
    let (sandbox, _running) = tokio::select! {
        played = play(flags.node, &binary) => played?,
        () = &mut interrupted => bail!("interrupted; the cluster is gone"),
    };
    if flags.keep {
        tokio::select! {
            kept = keep(&sandbox, &binary) => kept?,
            () = interrupted => {}
        }
    }
    Ok(())
}

/// Ends only if it fails.
async fn keep(sandbox: &Sandbox, binary: &Path) -> Result<()> {
    let [disks, programs] = ["disks", "bin"].map(|name| sandbox.dir().join(name));
    let _driver = shop::open(&sandbox.admin(), &disks).await?;
    // The reader may have neither program on the path.
    let kubectl = std::path::absolute(sandbox.kubectl().as_std().get_program())?;
    std::fs::create_dir(&programs)?;
    symlink(&kubectl, programs.join("kubectl"))?;
    symlink(binary, programs.join("unmoor"))?;

    terminal::line(BOLD, "");
    terminal::line(BOLD, "The cluster and the operator stay up until Ctrl-C. In another terminal:");
    terminal::line(PLAIN, &format!("  export KUBECONFIG={}", sandbox.kubeconfig().display()));
    terminal::line(PLAIN, &format!("  export PATH=\"{}:$PATH\"", programs.display()));
    terminal::line(PLAIN, &format!("  export DISKS=\"{}\"", disks.display()));
    terminal::line(PLAIN, &format!("  {} get teardowns", kubectl.display()));
    terminal::line(BOLD, "The namespace shop has data to try unmoor on. See docs/walkthrough.md.");
    std::future::pending().await
}

/// Also returns what must be kept for the cluster to go on working.
async fn play(node: bool, binary: &Path) -> Result<(Sandbox, Vec<Box<dyn Any>>)> {
    let started = Instant::now();
    terminal::line(BOLD, "Starting etcd, kube-apiserver and kube-controller-manager on loopback");
    let progress: fn(&str) = |step| terminal::line(DIM, &format!("  {step}"));
    let options = Options {
        node,
        audit: false,
        progress: Some(progress),
        crds: [objects::stand_ins(), vec![shop::stand_in()]].concat(),
        ..Options::default()
    };
    let sandbox = Sandbox::start(options).await?;

    terminal::line(BOLD, "Installing unmoor and the ready policies, under the operator's own roles");
    let installation = Installation::new(&sandbox, binary).await?;
    sandbox.apply(&POLICIES.map(|(_, manifests)| objects::without_delay(manifests)).join("\n---\n")).await?;
    let operator = installation.operator(&sandbox, installation.kubeconfig(), &[])?;
    let narrator = Narrator::new(sandbox.admin());
    let mut running: Vec<Box<dyn Any>> = Vec::new();
    let stories = async {
        for (name, _) in POLICIES {
            narrator.admin.until_policy_ready(name).await?;
        }
        stories::postgres(&narrator).await?;
        stories::fusion(&narrator).await?;
        stories::lustre(&narrator).await?;
        #[cfg(target_os = "linux")]
        if node {
            narrator.story("Starting containerd, a kubelet and the agent, in private namespaces");
            let machine = volume::Machine::start(&sandbox, binary).await?;
            volume::story(&narrator, &machine).await?;
            job::story(&narrator, &machine, &sandbox, binary).await?;
            running.push(Box::new(machine));
        }
        anyhow::Ok(())
    };
    stories
        .await
        .with_context(|| format!("the demo failed; the operator's log ends:\n{}\n", operator.log_tail()))?;
    terminal::line(PLAIN, "");
    terminal::line(
        GOOD,
        &format!("Every story ended as it should, in {:.1} s.", started.elapsed().as_secs_f64()),
    );
    running.push(Box::new(operator));
    Ok((sandbox, running))
}
