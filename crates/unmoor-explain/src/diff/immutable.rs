//! The edits of storage that the API server rejects.

use serde_json::{Value, json};
use unmoor_core::{Kind, is_label_value, items, kinds, text};

use crate::details::bytes;

/// The fields of a volume that can be changed. All others are its source, its mode or its nodes.
const MUTABLE_IN_VOLUME: [&str; 8] = [
    "accessModes",
    "capacity",
    "claimRef",
    "mountOptions",
    "nodeAffinity",
    "persistentVolumeReclaimPolicy",
    "storageClassName",
    "volumeAttributesClassName",
];

/// Why an edit is invalid: mostly a field that it may not change.
pub fn violated(kind: &Kind, live: &Value, after: &Value) -> Option<String> {
    let (was, is) = (&live["spec"], &after["spec"]);
    let changed = |fields: &[(&str, Value)], was: &Value, is: &Value| {
        let differs = |(field, default): &&(&str, Value)| or(&was[field], default) != or(&is[field], default);
        fields.iter().find(differs).map(|(field, _)| (*field).to_owned())
    };
    let is_storage = [&kinds::CLAIM, &kinds::VOLUME, &kinds::STATEFUL_SET].iter().any(|it| ***it == *kind);
    let labels = [after, &is["template"]]
        .into_iter()
        .flat_map(|it| it["metadata"]["labels"].as_object().into_iter().flatten());
    if let Some((key, _)) = labels.filter(|_| is_storage).find(|(_, value)| !is_label_value(text(value))) {
        return Some(format!("the value of the label {key} is not valid"));
    }
    let field = match (kind.group(), kind.name()) {
        ("", "PersistentVolumeClaim") => return claim(live, after),
        ("", "PersistentVolume") => {
            let keys = [was, is]
                .into_iter()
                .flat_map(|spec| spec.as_object().into_iter().flatten().map(|(key, _)| key));
            let fixed = keys.filter(|key| !MUTABLE_IN_VOLUME.contains(&key.as_str()));
            let fixed = Vec::from_iter(fixed.map(|key| {
                (key.as_str(), if key == "volumeMode" { json!("Filesystem") } else { Value::Null })
            }));
            format!("spec.{}", changed(&fixed, &without_defaults(was), &without_defaults(is))?)
        }
        ("apps", "StatefulSet") => {
            let fixed = [
                ("serviceName", json!("")),
                ("selector", Value::Null),
                ("podManagementPolicy", json!("OrderedReady")),
            ];
            let templates = |spec: &Value| Vec::from_iter(items(&spec["volumeClaimTemplates"]).map(template));
            let of_templates = (templates(was) != templates(is)).then(|| "volumeClaimTemplates".to_owned());
            format!("spec.{}", of_templates.or_else(|| changed(&fixed, was, is))?)
        }
        ("storage.k8s.io", "StorageClass") => {
            let defaults = [("reclaimPolicy", json!("Delete")), ("volumeBindingMode", json!("Immediate"))];
            changed(
                &[&defaults[..], &[("provisioner", Value::Null), ("parameters", Value::Null)]].concat(),
                live,
                after,
            )?
        }
        _ => return None,
    };
    Some(format!("{field} cannot be changed"))
}

fn or(value: &Value, default: &Value) -> Value {
    Some(without_defaults(value)).filter(|value| !value.is_null()).unwrap_or_else(|| default.clone())
}

/// The API server tells no empty value from a missing one.
pub fn without_defaults(value: &Value) -> Value {
    let cleared: Value = match value {
        Value::Object(fields) => fields
            .iter()
            .map(|(key, field)| (key, without_defaults(field)))
            .filter(|(_, field)| !field.is_null())
            .collect(),
        Value::Array(items) => items.iter().map(without_defaults).collect(),
        other => other.clone(),
    };
    if [json!({}), json!([]), json!(""), json!(false)].contains(&cleared) { Value::Null } else { cleared }
}

/// The parts of a claim's spec that never change, as the API server completes them.
fn fixed_parts(spec: &Value) -> [(&'static str, Value); 4] {
    let source = if spec["dataSourceRef"].is_object() { &spec["dataSourceRef"] } else { &spec["dataSource"] };
    [
        ("accessModes", spec["accessModes"].clone()),
        ("volumeMode", or(&spec["volumeMode"], &json!("Filesystem"))),
        ("selector", without_defaults(&spec["selector"])),
        ("dataSource", json!([source["kind"], source["name"]])),
    ]
}

fn asked(spec: &Value) -> u64 {
    bytes(&spec["resources"]["requests"]["storage"])
}

fn template(template: &Value) -> Value {
    let (metadata, spec) = (&template["metadata"], &template["spec"]);
    let metadata = ["name", "labels", "annotations"].map(|field| without_defaults(&metadata[field]));
    let (limit, volume) = (bytes(&spec["resources"]["limits"]["storage"]), text(&spec["volumeName"]));
    let classes = [&spec["storageClassName"], &spec["volumeAttributesClassName"]];
    json!([metadata, fixed_parts(spec), asked(spec), limit, volume, classes])
}

fn claim(live: &Value, after: &Value) -> Option<String> {
    let (was, is) = (&live["spec"], &after["spec"]);
    let fixed = fixed_parts(was)
        .into_iter()
        .zip(fixed_parts(is))
        .find(|(was, is)| was != is)
        .map(|((field, _), _)| field);
    // These two can be set once.
    let class = (!was["storageClassName"].is_null() && was["storageClassName"] != is["storageClassName"])
        .then_some("storageClassName");
    let volume = (!text(&was["volumeName"]).is_empty() && was["volumeName"] != is["volumeName"])
        .then_some("volumeName");
    if let Some(field) = class.or(fixed).or(volume) {
        return Some(format!("spec.{field} cannot be changed"));
    }
    // A request that was never met can be taken back in part.
    let shrinks = asked(is) < asked(was) && asked(is) <= bytes(&live["status"]["capacity"]["storage"]);
    shrinks.then(|| "spec.resources.requests.storage cannot be lowered".to_owned())
}

pub fn grows(live: &Value, after: &Value) -> bool {
    asked(&after["spec"]) > asked(&live["spec"])
}
