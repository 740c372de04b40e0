//! Volumes that are tied to a machine.

use std::sync::Arc;

use serde_json::Value;
use unmoor_core::{Object, items, kinds, text};

use crate::Cluster;
use crate::details::satisfies;

pub struct MissingNode {
    pub name: String,
    pub evidence: String,
}

/// A zone with no nodes may only be scaled down, so that does not count.
pub fn missing_node(volume: &Object, cluster: &Cluster) -> Option<MissingNode> {
    let spec = &volume.value()["spec"];
    let terms: Vec<&Value> = items(&spec["nodeAffinity"]["required"]["nodeSelectorTerms"]).collect();
    let names_machine = |rule: &&Value| {
        spec["local"].is_object()
            || ["hostname", "node", "nodename", "metadata.name"]
                .iter()
                .any(|end| text(&rule["key"]).ends_with(end))
    };
    let rule = terms
        .iter()
        .flat_map(|term| items(&term["matchExpressions"]).chain(items(&term["matchFields"])))
        .find(names_machine)?;
    let fits = |node: &Arc<Object>| {
        terms.iter().any(|term| {
            items(&term["matchExpressions"]).all(|rule| satisfies(rule, node.label(text(&rule["key"]))))
                && items(&term["matchFields"]).all(|rule| satisfies(rule, Some(node.name())))
        })
    };
    let name = Vec::from_iter(items(&rule["values"]).map(text)).join(",");
    (!cluster.list(&kinds::NODE, "")?.iter().any(fits)).then(|| MissingNode {
        evidence: format!("it needs the node with {}={name}, and there is none", text(&rule["key"])),
        name,
    })
}
