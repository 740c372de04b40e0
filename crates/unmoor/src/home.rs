//! Which namespace unmoor is installed in.

use serde_json::Value;
use unmoor_api::Home;
use unmoor_api::names::{HOME_ANNOTATION, POLICY_DEFINITION};
use unmoor_runtime::{Api, Error, Lane};

#[derive(clap::Args)]
pub struct HomeFlag {
    /// The namespace that unmoor is installed in [default: the one that the cluster names, or unmoor-system]
    #[arg(long, global = true, value_name = "NAMESPACE", env = "UNMOOR_NAMESPACE")]
    unmoor_namespace: Option<Home>,
}

impl HomeFlag {
    /// For what must not depend on a cluster's answer.
    pub fn given(&self) -> Home {
        self.unmoor_namespace.clone().unwrap_or_default()
    }

    /// Someone who may not read definitions is unlikely to see the Leases either, and is then told so.
    pub async fn find(&self, api: &Api) -> Result<Home, Error> {
        if let Some(given) = &self.unmoor_namespace {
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
