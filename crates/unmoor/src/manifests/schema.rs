//! Holds unmoor's own objects to their schemas, as the API server will.

use std::sync::LazyLock;

use anyhow::{Result, bail, ensure};
use regex_automata::nfa::thompson::pikevm::PikeVM;
use serde_json::{Value, json};
use unmoor_api::names::API_VERSION;
use unmoor_core::{items, text};

use crate::spelling::{did_you_mean, is_slip};

const NAME: &str = r"^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$";
const TOP: &str = "apiVersion kind metadata spec status";
const METADATA: &str = "annotations creationTimestamp deletionGracePeriodSeconds deletionTimestamp finalizers \
    generateName generation labels managedFields name namespace ownerReferences resourceVersion selfLink uid";
const RBAC_KINDS: [&str; 4] = ["ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding"];

static DEFINITIONS: LazyLock<Vec<Value>> = LazyLock::new(unmoor_api::definitions);

fn kind_of(definition: &Value) -> &str {
    text(&definition["spec"]["names"]["kind"])
}

/// Whether `object` is of the kind `wanted`. It fails for one that would be passed over for a misspelt kind.
pub fn is_a(wanted: &str, object: &Value) -> Result<bool> {
    let (kind, api_version) = (text(&object["kind"]), text(&object["apiVersion"]));
    let known = match api_version {
        _ if api_version.starts_with("unmoor") => Vec::from_iter(DEFINITIONS.iter().map(kind_of)),
        _ if api_version.starts_with("rbac.authorization.k8s.io/") => RBAC_KINDS.into(),
        _ if is_slip(kind, wanted) => vec![wanted],
        _ => vec![kind],
    };
    ensure!(known.contains(&kind), "kind: {api_version} has no `{kind}`{}", did_you_mean(kind, known));
    Ok(kind == wanted)
}

/// Errors begin with the path of the field.
pub fn check(object: &Value) -> Result<()> {
    ensure!(object["apiVersion"] == API_VERSION, "apiVersion must be {API_VERSION}");
    for (path, part, known) in [("", object, TOP), ("metadata: ", &object["metadata"], METADATA)] {
        let mut names = part.as_object().into_iter().flatten().map(|(name, _)| name);
        if let Some(name) = names.find(|name| known.split_whitespace().all(|known| known != *name)) {
            bail!("{path}unknown field `{name}`{}", did_you_mean(name, known.split_whitespace()));
        }
    }
    ensure!(object["metadata"]["name"].is_string(), "metadata.name: must be given, as text");
    ensure!(object["spec"].is_object(), "spec: must be given");
    fits(&object["metadata"]["name"], &json!({"maxLength": 63, "pattern": NAME}), "metadata.name")?;
    let definition =
        DEFINITIONS.iter().find(|definition| kind_of(definition) == object["kind"]).unwrap_or(&Value::Null);
    fits(
        &object["spec"],
        &definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"],
        "spec",
    )
}

fn fits(value: &Value, schema: &Value, path: &str) -> Result<()> {
    let (has_type, wanted) = match text(&schema["type"]) {
        "string" => (value.is_string(), "text; put it in quotes"),
        "boolean" => (value.is_boolean(), "true or false"),
        "array" => (value.is_array(), "a list"),
        "object" => (value.is_object(), "a map"),
        _ => (true, ""),
    };
    ensure!(has_type || value.is_null(), "{path}: must be {wanted}");
    let choices = Vec::from_iter(items(&schema["enum"]).map(text));
    ensure!(
        choices.is_empty() || choices.contains(&text(value)),
        "{path}: {value} is not one of {}",
        choices.join(", ")
    );
    let within = |count: usize, of: &str, unit: &str| {
        let [least, most] = ["min", "max"].map(|end| schema[format!("{end}{of}")].as_u64());
        let (least, most) = (least.unwrap_or(0), most.unwrap_or(u64::MAX));
        ensure!(count as u64 >= least, "{path}: must not be empty");
        ensure!(count as u64 <= most, "{path}: has {count} {unit}, and the limit is {most}");
        Ok(())
    };
    match value {
        Value::String(text) => {
            within(text.chars().count(), "Length", "characters")?;
            if let Some(pattern) = schema["pattern"].as_str() {
                let machine = PikeVM::new(pattern)?;
                ensure!(
                    machine.is_match(&mut machine.create_cache(), text),
                    "{path}: {text:?} must match {pattern}"
                );
            }
        }
        Value::Array(items) => {
            within(items.len(), "Items", "items")?;
            for (index, item) in items.iter().enumerate() {
                fits(item, &schema["items"], &format!("{path}[{index}]"))?;
            }
        }
        Value::Object(fields) if schema["x-kubernetes-preserve-unknown-fields"] != true => {
            within(fields.len(), "Properties", "entries")?;
            for (name, field) in fields {
                // Serde lets unknown fields pass beside flattened ones, and a misspelt `stages` would lose rights.
                let known = schema["properties"].get(name).or(schema.get("additionalProperties"));
                let names =
                    schema["properties"].as_object().into_iter().flatten().map(|(name, _)| name.as_str());
                ensure!(known.is_some(), "{path}: unknown field `{name}`{}", did_you_mean(name, names));
                fits(field, known.unwrap_or(&Value::Null), &format!("{path}.{name}"))?;
            }
            if let Some(name) = items(&schema["required"]).map(text).find(|name| value[name].is_null()) {
                bail!("{path}: missing field `{name}`");
            }
        }
        _ => {}
    }
    Ok(())
}
