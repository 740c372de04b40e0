//! Reads what Helm and Argo CD have stored about the release.

use std::ops::RangeInclusive;

use futures::future::try_join_all;
use serde::Deserialize;
use serde_json::Value;
use unmoor_api::Home;
use unmoor_api::names::POLICY_DEFINITION;
use unmoor_core::text;
use unmoor_runtime::{Api, Error, Lane};

/// Each object is its `metadata`.
pub struct Evidence {
    pub home: Home,
    /// The hook's own, or null.
    pub job: Value,
    /// Helm's records of the release, in any namespace: Flux keeps them beside its HelmRelease.
    pub records: Result<Vec<Value>, Error>,
    /// `None` unless Argo CD tracks the hook's Job.
    pub application: Result<Option<Application>, Error>,
    /// unmoor's first definition, while it is installed.
    pub definition: Result<Option<Value>, Error>,
}

pub struct Application {
    pub name: String,
    /// Those of that name in this cluster.
    pub found: Vec<Value>,
}

#[derive(Deserialize)]
struct Item {
    metadata: Value,
}

#[derive(Deserialize)]
struct List {
    items: Vec<Item>,
}

pub async fn gather(api: &Api, release: &str, revisions: RangeInclusive<u32>) -> Evidence {
    let definition = format!("/apis/apiextensions.k8s.io/v1/customresourcedefinitions/{POLICY_DEFINITION}");
    let job = get(api, &job_path(api)).await.map(Option::unwrap_or_default);
    let application = async { application(api, &job.clone()?).await };
    let (records, application, definition) =
        tokio::join!(records(api, release, revisions), application, get(api, &definition));
    Evidence { home: api.home().clone(), job: job.unwrap_or_default(), records, application, definition }
}

/// A rollback brings back the hook of an earlier revision, so the present one may be any later one.
async fn records(api: &Api, release: &str, revisions: RangeInclusive<u32>) -> Result<Vec<Value>, Error> {
    let mut found = Vec::new();
    for driver in ["/api/v1/secrets", "/api/v1/configmaps"] {
        let of_revision =
            async |revision| named(api, driver, &format!("sh.helm.release.v1.{release}.v{revision}")).await;
        found = try_join_all(revisions.clone().map(of_revision)).await?.concat();
        if !found.is_empty() {
            break;
        }
    }
    Ok(found)
}

async fn application(api: &Api, job: &Value) -> Result<Option<Application>, Error> {
    let tracked =
        job["annotations"]["argocd.argoproj.io/tracking-id"].as_str().and_then(|id| id.split(':').next());
    let labelled =
        ["argocd.argoproj.io/instance", "app.kubernetes.io/instance"].map(|key| job["labels"][key].as_str());
    let Some(instance) = tracked.or(labelled[0]).or(labelled[1]) else { return Ok(None) };
    // Outside Argo CD's own namespace, an Application goes by `namespace_name`.
    let (namespace, name) =
        instance.split_once('_').map_or((None, instance), |(namespace, name)| (Some(namespace), name));
    let mut found = match plain_name(name) {
        Ok(name) => named(api, "/apis/argoproj.io/v1alpha1/applications", &name).await?,
        Err(_) => Vec::new(),
    };
    found.retain(|application| namespace.is_none_or(|wanted| text(&application["namespace"]) == wanted));
    Ok(Some(Application { name: instance.to_owned(), found }))
}

/// RBAC allows a list for one name to whoever may list that name.
async fn named(api: &Api, collection: &str, name: &str) -> Result<Vec<Value>, Error> {
    let list: Option<List> = read(api, &format!("{collection}?fieldSelector=metadata.name%3D{name}")).await?;
    Ok(list.into_iter().flat_map(|list| list.items).map(|item| item.metadata).collect())
}

async fn get(api: &Api, path: &str) -> Result<Option<Value>, Error> {
    Ok(read::<Item>(api, path).await?.map(|item| item.metadata))
}

async fn read<T: serde::de::DeserializeOwned>(api: &Api, path: &str) -> Result<Option<T>, Error> {
    match api.get(path, Lane::Normal).await {
        Err(error) if error.code() == Some(404) => Ok(None),
        answer => answer.map(Some),
    }
}

/// Of the hook's Job, account, role and binding.
pub const NAME: &str = "unmoor-uninstall";

pub fn job_path(api: &Api) -> String {
    format!("/apis/batch/v1/namespaces/{}/jobs/{NAME}", api.home())
}

/// Such a name needs no escaping in a query.
pub fn plain_name(name: &str) -> Result<String, &'static str> {
    let is_plain =
        !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-.".contains(&byte));
    is_plain.then(|| name.to_owned()).ok_or("expected letters, digits, dots and dashes")
}
