//! The site's settings for jobs.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value, json};
use unmoor_api::names::RUN_DIR;
use unmoor_api::{Size, parse_duration};

use crate::agent::node_name;
use crate::manifests::{read_text, yaml};

const USUAL_PLACE: &str = "/etc/unmoor/jobs.yaml";

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Config {
    pub namespace: String,
    pub kubeconfig: Option<String>,
    /// Starts each workflow's name.
    pub prefix: String,
    pub run_dir: String,
    /// From the scheduler's name of a node to that in Kubernetes.
    pub node_names: BTreeMap<String, String>,
    pub user_limit: Option<Size>,
    /// For room, and for a node whose agent is down.
    #[serde(deserialize_with = "duration")]
    pub wait: Duration,
    /// For whatever else keeps results from being copied out.
    #[serde(deserialize_with = "duration")]
    pub stage_out_wait: Duration,
}

impl Default for Config {
    fn default() -> Config {
        Config {
            namespace: "default".to_owned(),
            kubeconfig: None,
            prefix: "job".to_owned(),
            run_dir: RUN_DIR.to_owned(),
            node_names: BTreeMap::new(),
            user_limit: None,
            wait: Duration::from_secs(120),
            stage_out_wait: Duration::from_secs(1800),
        }
    }
}

pub fn span(text: &str) -> Result<Duration, &'static str> {
    parse_duration(text).and_then(|span| span.try_into().ok()).ok_or("expected a duration such as 90s or 5m")
}

fn duration<'de, D: Deserializer<'de>>(from: D) -> Result<Duration, D::Error> {
    let value = Value::deserialize(from)?;
    span(value.as_str().unwrap_or_default())
        .map_err(|why| serde::de::Error::custom(format!("{why}, not {value}")))
}

impl Config {
    pub fn read(given: Option<&PathBuf>) -> Result<Config> {
        let path = given.map_or(Path::new(USUAL_PLACE), PathBuf::as_path);
        let read = || match File::open(path) {
            Err(error) if given.is_none() && error.kind() == std::io::ErrorKind::NotFound => {
                Ok(Config::default())
            }
            file => Config::parse(&read_text(file?, 1 << 20)?),
        };
        read().with_context(|| format!("cannot use the settings in {}", path.display()))
    }

    fn parse(text: &str) -> Result<Config> {
        let mut documents = yaml::documents(text).map_err(|error| anyhow!(yaml::describe(&error)))?;
        documents.retain(|document| !document.is_null());
        ensure!(documents.len() <= 1, "expected one document");
        let settings: Map<String, Value> = documents.pop().map_or(Ok(Map::new()), serde_json::from_value)?;
        // One at a time, so that an error can name its setting.
        for (key, value) in &settings {
            serde_json::from_value::<Config>(json!({key: value})).with_context(|| key.clone())?;
        }
        let config: Config = serde_json::from_value(settings.into())?;
        let nodes = config.node_names.values().map(|name| ("nodeNames", name));
        for (key, name) in nodes.chain([("namespace", &config.namespace), ("prefix", &config.prefix)]) {
            node_name(name)
                .map_err(|_| anyhow!("{key}: {name:?} is no name of lower-case letters, digits, - and ."))?;
        }
        ensure!(config.run_dir.starts_with('/'), "runDir must be an absolute path");
        let is_size = config.user_limit.as_ref().is_none_or(|limit| limit.bytes().is_some());
        ensure!(is_size, "userLimit must be a size such as 500Gi");
        Ok(config)
    }

    pub fn workflow_name(&self, id: &str) -> String {
        format!("{}-{id}", self.prefix)
    }

    /// The name in Kubernetes of one of the scheduler's nodes.
    pub fn node(&self, name: &str) -> String {
        self.node_names.get(name).cloned().unwrap_or_else(|| name.to_lowercase())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrong_setting_is_named() {
        let config = Config::parse("wait: 90s\nnodeNames: {cn1: cn1.example.com}").unwrap();
        assert_eq!(
            (config.wait.as_secs(), config.node("cn1"), config.node("CN2")),
            (90, "cn1.example.com".into(), "cn2".into())
        );
        assert_eq!(Config::parse("# nothing\n").unwrap().prefix, "job");
        for (text, says) in [
            ("wiat: 1s", "wiat"),
            ("wait: 90", "wait: expected a duration"),
            ("userLimit: 1GiB", "500Gi"),
            ("prefix: A/b", "A/b"),
        ] {
            let error = format!("{:#}", Config::parse(text).err().unwrap());
            assert!(error.contains(says), "{error}");
        }
    }
}
