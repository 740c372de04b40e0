//! Reads one kubeconfig as Go does, where a field that is null or missing is empty.

use std::path::Path;

use anyhow::{Result, anyhow};
use kube::config::Kubeconfig;
use serde_json::{Value, json};

/// The parsers' own messages quote the file, credentials included.
const INVALID: &str = "invalid YAML, or a missing or mistyped field";
/// The fields of an entry that name a file. A command does so only if it has a slash.
const PATHS: [&str; 5] = [
    "/cluster/certificate-authority",
    "/user/client-certificate",
    "/user/client-key",
    "/user/tokenFile",
    COMMAND,
];
const COMMAND: &str = "/user/exec/command";

pub fn parse(bytes: &[u8], path: &Path) -> Result<Kubeconfig> {
    let documents: Vec<Value> = crate::manifests::yaml::documents(&crate::manifests::decode(bytes)?)
        .map_err(|error| {
            anyhow!(
                "{INVALID}{}",
                error.location().map(|at| format!(" at line {}", at.line())).unwrap_or_default()
            )
        })?;
    let mut file = documents.into_iter().find(|document| !document.is_null()).unwrap_or(json!({}));
    let folder = std::path::absolute(path)?.with_file_name("");
    drop_empty(&mut file);
    let lists =
        file.as_object_mut().into_iter().flat_map(|file| file.values_mut()).filter_map(Value::as_array_mut);
    lists.flatten().for_each(|entry| complete(entry, &folder));
    serde_json::from_value(file).map_err(|_| anyhow!(INVALID))
}

fn drop_empty(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_empty),
        Value::Object(fields) => {
            fields.retain(|name, value| !value.is_null() && (name != "interactiveMode" || value != ""));
            fields.values_mut().for_each(drop_empty);
        }
        _ => {}
    }
}

fn complete(entry: &mut Value, folder: &Path) {
    let mut needs = |parent: &str, field: &str| {
        entry
            .pointer_mut(parent)
            .and_then(Value::as_object_mut)
            .map(|fields| _ = fields.entry(field).or_insert(json!("")))
    };
    needs("", "name");
    needs("/context", "cluster");
    for field in PATHS {
        if let Some(Value::String(name)) = entry.pointer_mut(field)
            && !name.is_empty()
            && (field != COMMAND || name.contains('/'))
        {
            *name = folder.join(&name).to_string_lossy().into_owned();
        }
    }
}
