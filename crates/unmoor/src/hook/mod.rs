//! The chart's pre-delete hook. Whoever applies its manifest starts it, so that it runs is no consent.

mod event;
mod evidence;
mod verdict;

use anyhow::{Context, Result, anyhow};
use http::Method;
use serde_json::json;
use unmoor_runtime::{Api, Lane, Limits};

use crate::cluster::ClusterFlags;
use crate::terminal::{self, PLAIN};
use verdict::Verdict;

/// Of the hook's Job, account, role and binding.
const NAME: &str = "unmoor-uninstall";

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
                // A Job cannot be changed, so this one would fail the next apply. Its pod stays, for the log.
                remove(&api, &job_path(&api), "Orphan").await?;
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
    for binding in [
        format!("clusterrolebindings/{NAME}-as-operator"),
        format!("namespaces/{}/rolebindings/{NAME}-as-operator", api.home()),
        format!("clusterrolebindings/{NAME}"),
    ] {
        remove(api, &format!("/apis/rbac.authorization.k8s.io/v1/{binding}"), "Background").await?;
    }
    Ok(())
}

async fn remove(api: &Api, path: &str, propagation: &str) -> Result<()> {
    match api.submit(Method::DELETE, path, &json!({"propagationPolicy": propagation}), Lane::Normal).await {
        Err(error) if error.code() != Some(404) => {
            Err(error).with_context(|| format!("cannot delete {path}"))
        }
        _ => Ok(()),
    }
}

fn job_path(api: &Api) -> String {
    format!("/apis/batch/v1/namespaces/{}/jobs/{NAME}", api.home())
}

/// Such a name needs no escaping in a query.
fn plain_name(name: &str) -> Result<String, &'static str> {
    let is_plain =
        !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-.".contains(&byte));
    is_plain.then(|| name.to_owned()).ok_or("expected letters, digits, dots and dashes")
}
