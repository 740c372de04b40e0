//! Reads policies from users' files.

mod limits;

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail};
use serde::Deserialize;
use serde_json::Value;
use unmoor_api::TeardownPolicySpec;
use unmoor_api::names::API_VERSION;
use unmoor_teardown::{POLICY, Program};

use crate::manifests;

pub struct Policy<'a> {
    pub name: &'a str,
    pub manifest: &'a Value,
    pub program: Program,
}

/// Every object in the files, whatever its kind.
pub fn read(files: &[PathBuf]) -> Result<Vec<Value>> {
    Ok(files.iter().map(|file| manifests::read(file)).collect::<Result<Vec<_>>>()?.concat())
}

/// At least one.
pub fn among(objects: &[Value]) -> Result<Vec<Policy<'_>>> {
    let mut policies = Vec::new();
    for manifest in objects.iter().filter(|object| object["kind"] == POLICY.name()) {
        let name = manifest["metadata"]["name"].as_str().context("a TeardownPolicy has no metadata.name")?;
        policies.push(Policy {
            name,
            manifest,
            program: compile(manifest).with_context(|| format!("TeardownPolicy {name}"))?,
        });
    }
    if policies.is_empty() {
        bail!("there is no TeardownPolicy in the input");
    }
    Ok(policies)
}

fn compile(policy: &Value) -> Result<Program> {
    if policy["apiVersion"] != API_VERSION {
        bail!("apiVersion must be {API_VERSION}");
    }
    let spec = TeardownPolicySpec::deserialize(&policy["spec"]).context("spec")?;
    limits::check(policy)?;
    Program::compile(&spec.owner, &spec.rules).map_err(|error| anyhow!(error))
}
