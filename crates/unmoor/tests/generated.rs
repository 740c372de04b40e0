//! The files that are made from the code. `cargo xtask generate` runs this to write them.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::{Value, json};
use unmoor_api::names::AGGREGATE_LABEL;
use unmoor_api::{CatalogKind, CatalogOwner};
use unmoor_core::catalog::Catalog;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
const NOTICE: &str = "Written by `cargo xtask generate`. Do not edit.";
/// Every list that the chart's `unmoor.features` can give.
const FEATURES: [&str; 6] =
    ["none", "volumes", "movers", "volumes,movers", "volumes,workflows", "volumes,movers,workflows"];
const EVERYTHING: &str = "agent.enabled=true,movers.enabled=true,workflows.enabled=true";

fn printed(output: Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn unmoor(arguments: &[&str]) -> String {
    printed(Command::new(env!("CARGO_BIN_EXE_unmoor")).args(arguments).output().unwrap())
}

fn parse(yaml: &str) -> Vec<Value> {
    let unlist = |document: Value| document["items"].as_array().cloned().unwrap_or(vec![document]);
    serde_saphyr::from_multiple(yaml).unwrap().into_iter().flat_map(unlist).filter(Value::is_object).collect()
}

fn document(object: &Value) -> String {
    format!("---\n{}", serde_saphyr::to_string(object).unwrap())
}

/// Kubernetes makes the aggregated role anew if one of its parts goes just before it. Helm deletes the
/// objects of a kind all at once, but a List after them. Its linter wants even that to have a name.
fn in_order_for_helm(object: &Value) -> Value {
    match object["metadata"]["labels"].get(AGGREGATE_LABEL) {
        Some(_) => {
            json!({"apiVersion": "v1", "kind": "List", "metadata": {"name": object["metadata"]["name"]}, "items": [object]})
        }
        None => object.clone(),
    }
}

/// Each object that `unmoor rbac` can print, under the condition on which it does. Helm makes the namespace.
fn roles() -> String {
    let mut wanted_by = BTreeMap::<_, Vec<String>>::new();
    for features in FEATURES {
        for object in parse(&unmoor(&["rbac", "--features", features])) {
            if object["kind"] != "Namespace" {
                let key = (
                    object["metadata"]["name"].as_str().unwrap().to_owned(),
                    document(&in_order_for_helm(&object))
                        .replace("unmoor-system", "{{ quote $.Release.Namespace }}"),
                );
                wanted_by.entry(key).or_default().push(format!("{features:?}"));
            }
        }
    }
    let mut template =
        format!("{{{{- /* {NOTICE} */}}}}\n{{{{- $features := include \"unmoor.features\" . }}}}\n");
    for ((_, text), lists) in wanted_by {
        template += &match lists.len() == FEATURES.len() {
            true => text,
            false => {
                format!("{{{{- if has $features (list {}) }}}}\n{text}{{{{- end }}}}\n", lists.join(" "))
            }
        };
    }
    template
}

/// Sorted and printed here, since versions of Helm differ in both.
async fn plain(values: &str) -> String {
    let home = tempfile::tempdir().unwrap();
    let mut helm = unmoor_sandbox::helm(home.path()).await.unwrap();
    helm.args(["template", "unmoor", "charts/unmoor", "--namespace=unmoor-system", "--kube-version=1.33.0"]);
    let mut objects =
        parse(&printed(helm.args(["--no-hooks", "--set", values]).current_dir(ROOT).output().await.unwrap()));
    objects.push(unmoor_sandbox::objects::namespace("unmoor-system"));
    objects.sort_by_key(|object| {
        let kind = object["kind"].as_str().unwrap().to_owned();
        let is_workload = ["DaemonSet", "Deployment"].contains(&&*kind);
        (kind != "Namespace", is_workload, kind, object["metadata"]["name"].to_string())
    });
    format!("# {NOTICE}\n{}", objects.iter().map(document).collect::<String>())
}

fn expect(path: &str, content: String) {
    let file = Path::new(ROOT).join(path);
    if std::env::var_os("UNMOOR_GENERATE").is_some() {
        std::fs::write(&file, &content).unwrap();
    }
    assert!(
        std::fs::read_to_string(file).is_ok_and(|found| found == content),
        "{path} is stale; run: cargo xtask generate"
    );
}

/// The chart has every ready policy, and `policies/` those that it has always had.
fn ready_policies() {
    let listed: Value = serde_json::from_str(&unmoor(&["policies", "--offline", "-o", "json"])).unwrap();
    let names = Vec::from_iter(
        listed["policies"].as_array().unwrap().iter().map(|row| row["name"].as_str().unwrap()),
    );
    for name in &names {
        let text = unmoor(&["policies", "show", "--offline", name]);
        let objects = parse(&text).into_iter().map(|object| object.to_string());
        expect(
            &format!("charts/unmoor/policies/{name}.yaml"),
            format!("# {NOTICE}\n{}\n", Vec::from_iter(objects).join("\n---\n")),
        );
        if Path::new(ROOT).join(format!("policies/{name}.yaml")).exists() {
            expect(&format!("policies/{name}.yaml"), text);
        }
    }
    assert_eq!(
        std::fs::read_dir(Path::new(ROOT).join("charts/unmoor/policies")).unwrap().count(),
        names.len()
    );
}

fn cells(cells: &[&str]) -> String {
    format!("| {} |\n", cells.join(" | "))
}

/// Kinds of one entry that are alike share a row.
fn owners(catalog: &Catalog) -> String {
    let mut table = cells(&["Entry", "Owners", "Claims by default", "unmoor has"]) + "|---|---|---|---|\n";
    for (entry, spec) in catalog.entries() {
        let facts = |owner: &CatalogOwner| {
            let doubt = if owner.on_delete.doubt.is_some() { ", in doubt" } else { "" };
            let has =
                [owner.policy.as_ref().map(|_| "policy"), owner.scale_down.as_ref().map(|_| "scale-down")];
            [
                format!("{:?}{doubt}", owner.on_delete.by_default),
                Vec::from_iter(has.into_iter().flatten()).join(", "),
            ]
        };
        let link = format!("[{0}](../catalog/{0}.yaml)", entry.name());
        for alike in spec.owners.chunk_by(|a, b| facts(a) == facts(b)) {
            let kinds = Vec::from_iter(alike.iter().map(|owner| spelt(&owner.resource))).join(", ");
            let [fate, has] = facts(&alike[0]);
            table += &cells(&[&link, &kinds, &fate, &has]);
        }
    }
    table
}

fn spelt(kind: &CatalogKind) -> String {
    format!("`{}.{}`", kind.kind, kind.group)
}

fn users(catalog: &Catalog) -> String {
    let rows = catalog.entries().filter(|(_, spec)| !spec.users.is_empty()).map(|(entry, spec)| {
        let kinds = Vec::from_iter(spec.users.iter().map(|user| spelt(&user.resource))).join(", ");
        cells(&[&format!("[{0}](../catalog/{0}.yaml)", entry.name()), &kinds])
    });
    cells(&["Entry", "Kinds"]) + "|---|---|\n" + &String::from_iter(rows)
}

#[test]
fn the_manuals_tables_of_operators_follow_the_catalogue() {
    let (catalog, path) = (Catalog::with([]), "docs/operators.md");
    let mut page = std::fs::read_to_string(Path::new(ROOT).join(path)).unwrap();
    for (mark, table) in [("<!-- owners -->\n", owners(&catalog)), ("<!-- users -->\n", users(&catalog))] {
        let start = page.find(mark).unwrap() + mark.len();
        page.replace_range(
            start..start + page[start..].find("<!-- end -->").unwrap(),
            &format!("\n{table}\n"),
        );
    }
    expect(path, page);
}

#[tokio::test]
async fn the_chart_and_the_plain_manifests_follow_the_code() {
    expect("charts/unmoor/definitions.yaml", format!("# {NOTICE}\n{}", unmoor(&["crds"])));
    expect("charts/unmoor/templates/rbac.yaml", roles());
    ready_policies();
    expect("deploy/operator.yaml", plain("agent.enabled=false").await);
    expect("deploy/everything.yaml", plain(EVERYTHING).await);
}
