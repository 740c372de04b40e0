//! Finds the resource behind a kind.
//!
//! Each group version is asked directly, so one that is unreachable is an error and is never taken
//! for an empty one.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use jiff::Timestamp;
use serde::Deserialize;
use unmoor_core::{Inputs, Kind, KindInfo, KindSpec, Kinds, Lookup, Objects, ServedKinds, Unseen};

use crate::path::{encode, group_path};
use crate::resource::Resource;
use crate::{Api, Error, Lane, lock};

#[derive(Clone)]
pub struct Discovery {
    api: Api,
    own: Arc<Kinds>,
    /// What does not change from plan to plan.
    inputs: Arc<Inputs>,
    is_command: bool,
    known: Arc<Mutex<HashMap<Kind, KindInfo>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Document {
    resources: Vec<Served>,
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
}

impl Served {
    fn info(&self) -> KindInfo {
        KindInfo { plural: self.name.clone(), namespaced: self.namespaced }
    }
}

impl Discovery {
    /// `own` tells how to read unmoor's own kinds.
    pub fn new(api: Api, own: &Kinds) -> Discovery {
        let served = own.served().map(|spec| Kind::clone(spec.kind)).collect();
        let inputs = Arc::new(Inputs { served, ..Inputs::default() });
        Discovery { api, own: Arc::new(own.clone()), inputs, is_command: false, known: Arc::default() }
    }

    /// For a command, which searches every kind for users of claims, and may be given catalogue entries. It
    /// goes by the API server's clock, since it runs on a machine that is no part of the cluster.
    pub fn for_command(self, served_kinds: Arc<ServedKinds>, entries: Objects) -> Discovery {
        let inputs = Inputs { served_kinds: Some(served_kinds), entries, searches: true, ..self.inputs() };
        Discovery { inputs: Arc::new(inputs), is_command: true, ..self }
    }

    pub(crate) fn spec(&self, kind: &Kind) -> Option<&'static KindSpec> {
        self.own.find(kind)
    }

    pub(crate) fn resource_as(&self, kind: &Kind, info: KindInfo) -> Resource {
        Resource { kind: kind.clone(), info, read: self.spec(kind).map(|spec| spec.read) }
    }

    /// What every plan on this cluster starts from, as of now.
    pub(crate) fn inputs(&self) -> Inputs {
        let now = if self.is_command { self.api.now() } else { Timestamp::now() };
        Inputs { now, home: self.api.home().clone(), ..Inputs::clone(&self.inputs) }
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
        Ok(self.resource_as(kind, info))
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
            for Version { group_version } in
                self.document(&format!("/apis/{}", encode(kind.group()))).await.map_err(failed)?.versions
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

    /// Every kind that is served, in two requests.
    pub async fn served_kinds(&self) -> Result<ServedKinds, Error> {
        let served_kinds = crate::served::read(&self.api).await?;
        lock(&self.known)
            .extend(served_kinds.kinds.iter().map(|served| (served.kind.clone(), served.info.clone())));
        Ok(served_kinds)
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
