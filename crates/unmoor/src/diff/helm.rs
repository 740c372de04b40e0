//! Reads the manifest that Helm has stored for a release. Nothing else of the record is kept, or named in an error.

use std::io::Read;
use std::sync::Arc;

use anyhow::{Context, Result};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::read::GzDecoder;
use serde::Deserialize;
use unmoor_api::LabelOperator;
use unmoor_core::{Kind, Look, Object, Query, Scope, text};
use unmoor_explain::diff::Manifest;

use super::input;
use crate::manifests;
use crate::session::Session;

/// A record has the whole chart too.
const MAX_RECORD_BYTES: u64 = 64 << 20;

#[derive(Deserialize)]
struct Release {
    #[serde(default)]
    manifest: String,
}

pub async fn manifests(name: &str, is_uninstall: bool, session: &Session) -> Result<Vec<Manifest>> {
    let in_config_maps = std::env::var("HELM_DRIVER").is_ok_and(|driver| driver.starts_with("configmap"));
    let (kind, resource) = if in_config_maps { ("ConfigMap", "configmaps") } else { ("Secret", "secrets") };
    let namespace = &session.namespace;
    let query = Query::new(&Kind::new("v1", kind), Scope::All, Look::Live).within(namespace);
    let query = query.labelled("owner", LabelOperator::In, "helm").labelled("name", LabelOperator::In, name);
    let unread = || format!("cannot read the Helm release {name}; --from needs no right to read {resource}");
    let revisions = session.read(query).await.with_context(unread)?;
    let current = current(&revisions, is_uninstall)
        .with_context(|| format!("there is no Helm release {name} in namespace {namespace}"))?;
    let record = session.whole(resource, current).await.with_context(unread)?;
    let stored = text(&record["data"]["release"]);
    let stored = if in_config_maps { Some(stored.into()) } else { BASE64_STANDARD.decode(stored).ok() };
    let release = stored
        .and_then(unpack)
        .with_context(|| format!("{current} is not a record of Helm's, or is too large"))?;
    input::convert(manifests::read_from(release.manifest.as_bytes(), &format!("release {name}"))?, false)
}

/// An upgrade starts from the last revision that was deployed, if there is one, and an uninstall from the last.
fn current(revisions: &[Arc<Object>], is_uninstall: bool) -> Option<&Arc<Object>> {
    let rank = |record: &&Arc<Object>| {
        let is_deployed = !is_uninstall && record.label("status") == Some("deployed");
        (is_deployed, record.label("version").and_then(|version| version.parse::<u64>().ok()))
    };
    revisions.iter().max_by_key(rank).filter(|record| record.label("status") != Some("uninstalled"))
}

fn unpack(stored: Vec<u8>) -> Option<Release> {
    let packed = BASE64_STANDARD.decode(stored).ok()?;
    let mut json = Vec::new();
    GzDecoder::new(&packed[..]).take(MAX_RECORD_BYTES).read_to_end(&mut json).ok()?;
    serde_json::from_slice(&json).ok()
}
