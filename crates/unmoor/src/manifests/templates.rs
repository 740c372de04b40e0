//! Tells a template that was not rendered, and the template that a document was rendered from.

use anyhow::{Result, bail};
use serde_json::Value;
use unmoor_api::marks::is_custom_group;
use unmoor_core::{items, text};

use super::yaml;

const ADVICE: &str = "render it first";
/// Fields of Kubernetes' own kinds that can have no braces. Others, such as an alert's text, rightly have some.
const PLAIN: [&str; 9] = [
    "claimName",
    "persistentVolumeReclaimPolicy",
    "reclaimPolicy",
    "replicas",
    "storage",
    "storageClassName",
    "volumeName",
    "whenDeleted",
    "whenScaled",
];

/// Helm's comments, each with its line.
pub fn sources(source: &str) -> impl Iterator<Item = (u64, &str)> {
    (1..).zip(source.lines()).filter_map(|(number, line)| Some((number, line.strip_prefix("# Source: ")?)))
}

/// The parser may notice a template's action only on the next line.
pub fn explain(error: &serde_saphyr::Error, source: &str) -> String {
    let said = yaml::describe(error);
    let line = error.location().map_or(0, |at| at.line());
    let mut near = (1..)
        .zip(source.lines())
        .take_while(|(number, _)| *number <= line)
        .filter(|(number, _)| number + 1 >= line);
    match near.find(|(_, text)| text.contains("{{") && text.contains("}}")) {
        Some((number, _)) if !said.contains(ADVICE) && said.starts_with("not valid") => {
            format!("{said}; if line {number} is a template, {ADVICE}")
        }
        _ => said,
    }
}

/// A template that is in quotes, or within a word, is valid YAML. `line` is where the document begins.
pub fn check_rendered(object: &Value, line: u64, source: &str) -> Result<()> {
    let (metadata, group) =
        (&object["metadata"], text(&object["apiVersion"]).split('/').next().unwrap_or_default());
    let mut fields = vec![("apiVersion", &object["apiVersion"]), ("kind", &object["kind"])];
    fields.extend(["name", "namespace"].map(|field| (field, &metadata[field])));
    if !is_custom_group(group) && object["kind"] != "CustomResourceDefinition" {
        fields.extend(
            items(&object["spec"]["volumeClaimTemplates"])
                .map(|template| ("name", &template["metadata"]["name"])),
        );
        fields.push(("reclaimPolicy", &object["reclaimPolicy"]));
        plain_fields(&object["spec"], &mut fields);
    }
    let is_action = |value: &Value| text(value).contains("{{");
    let labels = metadata["labels"].as_object().into_iter().flatten().filter(|(_, value)| is_action(value));
    fields.extend(labels.map(|(_, value)| ("a label", value)));
    let Some((field, value)) =
        fields.into_iter().find(|(_, value)| is_action(value) || text(value).contains("${"))
    else {
        return Ok(());
    };
    let at =
        (1..).zip(source.lines()).find(|(number, written)| *number >= line && written.contains(text(value)));
    bail!(
        "{field} at line {} has a template or a variable in it; {ADVICE}",
        at.map_or(line, |(number, _)| number)
    )
}

fn plain_fields<'a>(value: &'a Value, found: &mut Vec<(&'a str, &'a Value)>) {
    items(value).for_each(|item| plain_fields(item, found));
    for (key, field) in value
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(key, _)| !["annotations", "volumeAttributes"].contains(&key.as_str()))
    {
        found.extend(
            (PLAIN.contains(&key.as_str()) || (key == "image" && text(field).contains("{{")))
                .then_some((key.as_str(), field)),
        );
        plain_fields(field, found);
    }
}
