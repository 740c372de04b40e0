//! The chart's pre-delete hook. Whoever applies its manifest starts it, so that it runs is no consent.

mod event;
mod evidence;
mod verdict;

use anyhow::{Context, Result, anyhow};
use unmoor_runtime::{Api, HookPart, Limits};

use crate::cluster::ClusterFlags;
use crate::terminal;
use crate::terminal::PLAIN;
use evidence::{NAME, plain_name};
use verdict::Verdict;

#[derive(clap::Args)]
pub struct Hook {
    /// Go on only if this Helm release is being uninstalled, or its Argo CD Application deleted
    #[arg(long, hide = true, value_parser = plain_name, requires_all = ["first_revision", "last_revision"])]
    hook_of: Option<String>,
    /// The hook may read the release's records from this revision
    #[arg(long, hide = true)]
    first_revision: Option<u32>,
    /// to this one
    #[arg(long, hide = true)]
    last_revision: Option<u32>,
}

impl Hook {
    /// Runs `uninstall` if it is to go on. In doubt this fails, which stops the tool that would remove the rest.
    pub async fn guard(
        &self,
        cluster: &ClusterFlags,
        uninstall: impl Future<Output = Result<()>>,
    ) -> Result<()> {
        let (Some(release), Some(first), Some(last)) =
            (&self.hook_of, self.first_revision, self.last_revision)
        else {
            return uninstall.await;
        };
        let api = cluster.connect(Limits::default()).await?.api;
        let evidence = evidence::gather(&api, release, first..=last).await;
        match evidence.verdict(release, last) {
            Verdict::Removing => {
                let Err(error) = uninstall.await else { return Ok(()) };
                event::publish(&api, &evidence, &error).await;
                Err(error)
            }
            Verdict::Gone => {
                terminal::line(PLAIN, "unmoor has been uninstalled already.");
                Ok(())
            }
            Verdict::Staying(why) => {
                terminal::line(PLAIN, &format!("Nothing was uninstalled: {why}."));
                // A Job cannot be changed, so this one would fail the next apply.
                remove(&api, HookPart::Job(NAME)).await?;
                give_up_rights(&api).await
            }
            Verdict::Unknown(why) => {
                let error = anyhow!(
                    "nothing was uninstalled: {why}. If unmoor is to go, run `unmoor uninstall` yourself, and \
                     then remove the release again"
                );
                event::publish(&api, &evidence, &error).await;
                if let Err(error) = give_up_rights(&api).await {
                    terminal::warning(&format!("{error:#}"));
                }
                Err(error)
            }
        }
    }
}

/// Helm would remove these, but whoever applied the hook by hand does not.
async fn give_up_rights(api: &Api) -> Result<()> {
    let as_operator = format!("{NAME}-as-operator");
    for part in [
        HookPart::ClusterRoleBinding(&as_operator),
        HookPart::RoleBinding(&as_operator),
        HookPart::ClusterRoleBinding(NAME),
    ] {
        remove(api, part).await?;
    }
    Ok(())
}

async fn remove(api: &Api, part: HookPart<'_>) -> Result<()> {
    match api.remove_hook_part(part).await {
        Err(error) if error.code() != Some(404) => {
            Err(error).context("the hook cannot remove what was made for it")
        }
        _ => Ok(()),
    }
}
