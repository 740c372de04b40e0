//! Finds the resource behind a kind.
//!
//! Each group version is asked directly, so one that is unreachable is an error and is never taken
//! for an empty one.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use futures::future::join_all;
use serde::Deserialize;
use unmoor_plan::{Kind, KindInfo, Lookup, Unseen};

use crate::resource::{Resource, group_path};
use crate::{Api, Error, Lane, lock};

#[derive(Clone)]
pub struct Discovery {
    api: Api,
    known: Arc<Mutex<HashMap<Kind, KindInfo>>>,
}

/// The kinds that a word on the command line can mean.
#[derive(Default)]
pub struct Named {
    pub kinds: Vec<(Kind, KindInfo)>,
    /// Groups that did not answer, and may have more.
    pub unreachable: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Document {
    resources: Vec<Served>,
    groups: Vec<Document>,
    versions: Vec<Version>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Version {
    group_version: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Served {
    name: String,
    kind: String,
    namespaced: bool,
    singular_name: String,
    short_names: Vec<String>,
}

impl Served {
    fn info(&self) -> KindInfo {
        KindInfo { plural: self.name.clone(), namespaced: self.namespaced }
    }
}

impl Discovery {
    pub fn new(api: Api) -> Discovery {
        Discovery { api, known: Arc::default() }
    }

    pub(crate) fn api(&self) -> &Api {
        &self.api
    }

    pub(crate) async fn resource(&self, kind: &Kind) -> Lookup<Resource> {
        let known = lock(&self.known).get(kind).cloned();
        let info = match known {
            Some(info) => info,
            None => self.discover(kind).await?,
        };
        Ok(Resource { kind: kind.clone(), info })
    }

    /// Asks afresh.
    pub async fn discover(&self, kind: &Kind) -> Lookup<KindInfo> {
        let failed = |error: Error| Unseen::Failed(error.to_string());
        let find = async |api_version: &str| {
            Ok::<_, Error>(
                self.resources(api_version).await?.into_iter().find(|served| served.kind == kind.name()),
            )
        };
        if let Some(served) = find(kind.api_version()).await.map_err(failed)? {
            lock(&self.known).insert(kind.clone(), served.info());
            return Ok(served.info());
        }
        lock(&self.known).remove(kind);
        if !kind.group().is_empty() {
            for Version { group_version } in self
                .document(&format!("/apis/{}", crate::resource::encode(kind.group())))
                .await
                .map_err(failed)?
                .versions
            {
                if group_version != kind.api_version()
                    && find(&group_version).await.map_err(failed)?.is_some()
                {
                    return Err(Unseen::NotServed { served_as: Some(group_version) });
                }
            }
        }
        Err(Unseen::NotServed { served_as: None })
    }

    /// Resolves kubectl's spellings: a kind, plural or short name in any case, with or without `.group`.
    pub async fn named(&self, word: &str) -> Result<Named, Error> {
        let word = word.to_lowercase();
        let (name, qualifier) =
            word.split_once('.').map_or((&*word, None), |(name, rest)| (name, Some(rest)));
        let groups = self.document("/apis").await?.groups.into_iter().flat_map(|group| group.versions);
        let in_group = |api_version: &String| {
            let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
            qualifier.is_none_or(|wanted| wanted == group || wanted == format!("{version}.{group}"))
        };
        let versions: Vec<String> =
            ["v1".to_owned()].into_iter().chain(groups.map(|v| v.group_version)).filter(in_group).collect();
        let mut named = Named::default();
        for (api_version, answer) in
            versions.iter().zip(join_all(versions.iter().map(|v| self.resources(v))).await)
        {
            let Ok(resources) = answer else {
                named.unreachable.push(api_version.clone());
                continue;
            };
            for served in resources {
                let kind = Kind::new(api_version, &served.kind);
                let mut spellings = [&served.name, &served.kind, &served.singular_name]
                    .into_iter()
                    .chain(&served.short_names);
                if spellings.any(|spelling| spelling.eq_ignore_ascii_case(name))
                    && !named.kinds.iter().any(|(known, _)| known.same_objects(&kind))
                {
                    named.kinds.push((kind, served.info()));
                }
            }
        }
        Ok(named)
    }

    async fn resources(&self, api_version: &str) -> Result<Vec<Served>, Error> {
        let mut resources = self.document(&group_path(api_version)).await?.resources;
        resources.retain(|served| !served.name.contains('/'));
        Ok(resources)
    }

    async fn document(&self, path: &str) -> Result<Document, Error> {
        match self.api.get(path, Lane::Normal).await {
            Err(error) if error.code() == Some(404) => Ok(Document::default()),
            answer => answer,
        }
    }
}
