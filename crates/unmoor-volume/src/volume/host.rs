//! How the scheduler knows a node.

use unmoor_core::{Look, Seen, View, kinds};

pub const HOSTNAME: &str = "kubernetes.io/hostname";

/// The scheduler matches volumes and room against a node's labels only, and this one need not be its name.
pub fn host_label(name: &str, view: &View) -> Seen<String> {
    let node = view.get(&kinds::NODE, "", name, Look::Cached)?;
    Ok(node.as_ref().and_then(|node| node.label(HOSTNAME)).unwrap_or(name).to_owned())
}
