//! Writes `docs/api.md` from the definitions' schemas.

use std::fmt::Write;

use super::{Page, repository};
use crate::world::Value;

const COMMAND: &str = "UNMOOR_GENERATE=1 cargo test --workspace --test cluster manual::reference";

/// Types that occur in several places. Schemas have no names, so each is given by one of its places.
const SHARED: [(&str, &str, &[&str]); 10] = [
    ("Selector", "TeardownPolicy", &["spec", "owner"]),
    ("LabelExpression", "TeardownPolicy", &["spec", "owner", "matchExpressions"]),
    ("Blocker", "TeardownPolicy", &["spec", "blockers"]),
    ("Stage", "TeardownPolicy", &["spec", "stages"]),
    ("Finding", "TeardownPolicy", &["status", "blockers"]),
    ("Owner", "Teardown", &["spec", "owner"]),
    ("Leftover", "StorageNode", &["spec", "abandoned"]),
    ("Endpoint", "DataMovement", &["spec", "source"]),
    (KUBERNETES[0], "TeardownPolicy", &["status", "conditions"]),
    (KUBERNETES[1], "DataMover", &["spec", "tolerations"]),
];
/// Kubernetes documents these.
const KUBERNETES: [&str; 2] = ["Condition", "Toleration"];
/// How the message of a rule ends that is shown with its field.
const IMMUTABLE: &str = "cannot be changed";

#[test]
fn the_api_reference_is_up_to_date() {
    let page = render(&unmoor_api::definitions());
    if std::env::var_os("UNMOOR_GENERATE").is_some_and(|value| value == "1") {
        std::fs::write(repository().join("docs/api.md"), &page).unwrap();
    }
    assert!(Page::read("docs/api.md").text == page, "docs/api.md is stale; run\n  {COMMAND}");
}

fn render(definitions: &[Value]) -> String {
    let kind = |definition: &Value| text(&definition["spec"]["names"]["kind"]).to_owned();
    let shared = SHARED.map(|(name, of, path)| {
        let root = schema(definitions.iter().find(|definition| kind(definition) == of).unwrap());
        (name, path.iter().fold(root, |schema, field| element(&schema["properties"][field]).0))
    });
    let mut out = Reference { page: String::new(), shared: &shared };
    let kinds: Vec<String> = definitions.iter().map(|definition| link(&kind(definition))).collect();
    out.page = format!(
        "# API reference\n\n\
         <!-- Generated from the types in crates/unmoor-api, by: {COMMAND} -->\n\n\
         Every kind is in `{}` and the category `unmoor`, and has a status subresource.\n\
         `kubectl explain` shows the same descriptions.\n\n\
         {}.\n\n\
         In a path, `[]` is each item of a list and `.*` each value of a map. A required field is required\n\
         only where its parent is given. Condition and Toleration are Kubernetes' own types.\n",
        unmoor_api::names::API_VERSION,
        kinds.join(", ")
    );
    for definition in definitions {
        let (spec, root) = (&definition["spec"], schema(definition));
        let scope = if spec["scope"] == "Cluster" { "Cluster-scoped" } else { "Namespaced" };
        let resource = text(&definition["metadata"]["name"]);
        write!(
            out.page,
            "\n## {}\n\n{}\n{scope}, as `{resource}`.\n",
            kind(definition),
            text(&root["description"])
        )
        .unwrap();
        out.rules(rules(root).chain(rules(&root["properties"]["spec"])));
        out.table();
        for part in ["spec", "status"] {
            out.fields(&format!("{part}."), &root["properties"][part]);
        }
    }
    out.page += "\n## Shared types\n";
    for (name, schema) in shared.iter().filter(|(name, _)| !KUBERNETES.contains(name)) {
        write!(out.page, "\n### {name}\n").unwrap();
        out.rules(rules(schema));
        out.table();
        out.fields("", schema);
    }
    out.page
}

struct Reference<'a> {
    page: String,
    shared: &'a [(&'a str, &'a Value)],
}

impl<'a> Reference<'a> {
    fn rules<'b>(&mut self, rules: impl Iterator<Item = &'b str>) {
        let list: String =
            rules.filter(|rule| !rule.ends_with(IMMUTABLE)).map(|rule| format!("- {rule}\n")).collect();
        if !list.is_empty() {
            write!(self.page, "\nThe API server refuses a mistake with one of these messages:\n\n{list}")
                .unwrap();
        }
    }

    fn table(&mut self) {
        self.page += "\n| Field | Type | Meaning | Limits |\n|---|---|---|---|\n";
    }

    fn fields(&mut self, prefix: &str, parent: &Value) {
        for (name, field) in parent["properties"].as_object().into_iter().flatten() {
            let (inner, suffix) = element(field);
            let shared = self.shared_type(inner);
            let mut limits = Vec::new();
            if items(&parent["required"]).any(|required| required == name) {
                limits.push("required".to_owned());
            }
            if rules(parent).any(|rule| rule == format!("{name} {IMMUTABLE}")) {
                limits.push(IMMUTABLE.to_owned());
            }
            limits.extend(
                field
                    .get("default")
                    .filter(|value| !value.is_object())
                    .map(|value| format!("default `{}`", plain(value))),
            );
            limits.extend(bounds(field));
            if !suffix.is_empty() {
                limits.extend(bounds(inner).map(|bound| format!("each {bound}")));
            }
            let levels = [field, inner].into_iter().take(if suffix.is_empty() { 1 } else { 2 });
            let is_listed =
                |rule: &&str| shared.is_some_and(|(_, schema)| rules(schema).any(|listed| listed == *rule));
            limits.extend(levels.flat_map(rules).filter(|rule| !is_listed(rule)).map(str::to_owned));

            let meaning = text(&field["description"]).replace('\n', " ");
            let cells = [format!("`{prefix}{name}`"), self.type_of(field), meaning, limits.join("; ")];
            writeln!(self.page, "| {} |", cells.map(|cell| cell.replace('|', "\\|")).join(" | ")).unwrap();
            if shared.is_none() {
                self.fields(&format!("{prefix}{name}{suffix}."), inner);
            }
        }
    }

    fn shared_type(&self, schema: &Value) -> Option<(&'a str, &'a Value)> {
        let names =
            |schema: &Value| Some(schema["properties"].as_object()?.keys().cloned().collect::<Vec<_>>());
        self.shared.iter().copied().find(|(_, shared)| names(shared) == names(schema))
    }

    fn type_of(&self, schema: &Value) -> String {
        let values: Vec<String> =
            items(&schema["enum"]).filter_map(Value::as_str).map(|value| format!("`{value}`")).collect();
        match (self.shared_type(schema), element(schema)) {
            (Some((name, _)), _) if KUBERNETES.contains(&name) => name.to_owned(),
            (Some((name, _)), _) => link(name),
            (_, (inner, "[]")) => format!("list of {}", self.type_of(inner)),
            (_, (inner, ".*")) => format!("map of {}", self.type_of(inner)),
            _ if !values.is_empty() => values.join(", "),
            _ if schema["x-kubernetes-int-or-string"] == true => "integer or string".to_owned(),
            _ if schema["x-kubernetes-preserve-unknown-fields"] == true => "any object".to_owned(),
            _ if schema["format"] == "date-time" => "time".to_owned(),
            _ => text(&schema["type"]).to_owned(),
        }
    }
}

fn schema(definition: &Value) -> &Value {
    &definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
}

/// What a list or map holds, with its sign in a path. Any other schema stands for itself.
fn element(schema: &Value) -> (&Value, &'static str) {
    let inner = [("items", "[]"), ("additionalProperties", ".*")];
    inner.into_iter().find_map(|(keyword, sign)| Some((schema.get(keyword)?, sign))).unwrap_or((schema, ""))
}

fn bounds(schema: &Value) -> impl Iterator<Item = String> {
    let keywords = [
        ("minimum", "at least", ""),
        ("maximum", "at most", ""),
        ("maxLength", "at most", " characters"),
        ("maxItems", "at most", " items"),
        ("maxProperties", "at most", " entries"),
    ];
    let is_filled = ["minLength", "minItems"].iter().any(|keyword| schema[keyword].as_u64() > Some(0));
    let bounds = keywords
        .into_iter()
        .filter_map(|(keyword, words, unit)| Some(format!("{words} {}{unit}", schema[keyword].as_f64()?)));
    let pattern = schema["pattern"].as_str().map(|pattern| format!("matches `{pattern}`"));
    is_filled.then(|| "not empty".to_owned()).into_iter().chain(bounds).chain(pattern)
}

fn rules(schema: &Value) -> impl Iterator<Item = &str> {
    items(&schema["x-kubernetes-validations"]).map(|rule| text(&rule["message"]))
}

fn link(heading: &str) -> String {
    format!("[{heading}](#{})", heading.to_lowercase())
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
