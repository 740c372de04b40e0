//! Reads aggregated discovery.

use futures::future::try_join;
use serde::Deserialize;
use unmoor_core::{Kind, KindInfo, Served, ServedKinds};

use crate::error::parse;
use crate::{Api, Error, Lane};

const AGGREGATED: &str = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";

#[derive(Deserialize)]
struct Groups {
    items: Vec<Group>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Group {
    metadata: Named,
    /// The preferred one comes first.
    versions: Vec<Version>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Named {
    name: String,
    kind: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Version {
    version: String,
    freshness: String,
    resources: Vec<Resource>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Resource {
    resource: String,
    response_kind: Option<Named>,
    scope: String,
    singular_resource: String,
    short_names: Vec<String>,
    verbs: Option<Vec<String>>,
}

pub async fn read(api: &Api) -> Result<ServedKinds, Error> {
    let groups = async |path: &str| parse::<Groups>(&api.read(path, AGGREGATED, Lane::Normal).await?);
    let (core, others) = try_join(groups("/api"), groups("/apis")).await?;
    let mut served_kinds = ServedKinds::default();
    for Group { metadata, versions } in core.items.into_iter().chain(others.items) {
        let first = served_kinds.kinds.len();
        for Version { version, freshness, resources } in versions {
            let api_version = format!("{}/{version}", metadata.name).trim_start_matches('/').to_owned();
            if freshness == "Stale" {
                served_kinds.stale.push(api_version);
                continue;
            }
            for served in resources.into_iter().filter_map(|resource| resource.served(&api_version, &version))
            {
                match served_kinds.kinds[first..]
                    .iter_mut()
                    .find(|known| known.kind.same_objects(&served.kind))
                {
                    Some(known) => known.versions.push(version.clone()),
                    None => served_kinds.kinds.push(served),
                }
            }
        }
    }
    Ok(served_kinds)
}

impl Resource {
    fn served(self, api_version: &str, version: &str) -> Option<Served> {
        let kind = self.response_kind.filter(|kind| !kind.kind.is_empty())?.kind;
        let spellings = [&kind, &self.resource, &self.singular_resource].into_iter().chain(&self.short_names);
        let verbs = self.verbs.unwrap_or_default();
        Some(Served {
            spellings: spellings.filter(|word| !word.is_empty()).map(|word| word.to_lowercase()).collect(),
            kind: Kind::new(api_version, &kind),
            info: KindInfo { plural: self.resource, namespaced: self.scope == "Namespaced" },
            versions: vec![version.to_owned()],
            collectable: ["list", "delete"].iter().all(|needed| verbs.iter().any(|verb| verb == needed)),
        })
    }
}
