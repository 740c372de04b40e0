//! Which namespace unmoor is installed in.

use serde_json::Value;
use unmoor_api::Home;
use unmoor_api::names::{HOME_ANNOTATION, POLICY_DEFINITION};
use unmoor_runtime::{Api, Backoff, Error, Lane};

#[derive(clap::Args)]
pub struct HomeFlag {
    /// The namespace that unmoor is installed in [default: the one that the cluster names, or unmoor-system]
    #[arg(long, global = true, value_name = "NAMESPACE", env = "UNMOOR_NAMESPACE", value_parser = named)]
    unmoor_namespace: Option<Named>,
}

/// An empty variable names none.
#[derive(Clone)]
struct Named(Option<Home>);

fn named(text: &str) -> Result<Named, &'static str> {
    (!text.is_empty()).then(|| text.parse()).transpose().map(Named)
}

impl HomeFlag {
    /// For what must not depend on a cluster's answer.
    pub fn given(&self) -> Home {
        self.unmoor_namespace.clone().and_then(|Named(home)| home).unwrap_or_default()
    }

    /// For a program that had to start without the cluster's answer. Fails if that turns out to be another.
    pub async fn confirm(&self, api: &Api) -> anyhow::Result<()> {
        let mut backoff = Backoff::default();
        loop {
            match self.find(api).await {
                Ok(home) if home == *api.home() => return Ok(()),
                Ok(home) => anyhow::bail!(
                    "unmoor is installed in {home}, and not in {}; start this again",
                    api.home()
                ),
                Err(_) => tokio::time::sleep(backoff.fail()).await,
            }
        }
    }

    /// Someone who may not read definitions is unlikely to see the Leases either, and is then told so.
    pub async fn find(&self, api: &Api) -> Result<Home, Error> {
        if let Some(Named(Some(given))) = &self.unmoor_namespace {
            return Ok(given.clone());
        }
        let path = format!("/apis/apiextensions.k8s.io/v1/customresourcedefinitions/{POLICY_DEFINITION}");
        let definition: Value = match api.get(&path, Lane::Normal).await {
            Err(error) if matches!(error.code(), Some(403 | 404)) => Value::Null,
            answer => answer?,
        };
        let named = definition["metadata"]["annotations"][HOME_ANNOTATION].as_str();
        Ok(named.and_then(|name| name.parse().ok()).unwrap_or_default())
    }
}
