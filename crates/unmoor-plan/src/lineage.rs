//! Follows ownerReferences upwards.

use std::sync::Arc;

use unmoor_api::Finding;

use crate::finding;
use crate::index::{Kind, Look, Object, Parent, Query, Scope};
use crate::snapshot::{Seen, Unseen, View};

/// Real chains have three or four links. The bound also ends cycles.
pub const MAX_ANCESTORS: usize = 16;

/// The object that a reference points to, if it still exists.
pub fn resolve(parent: &Parent, child: &Object, view: &View, look: Look) -> Seen<Option<Arc<Object>>> {
    // References outlive the API version that they were written in.
    let kind = match view.read(&Query::new(&parent.kind, Scope::Nothing, Look::Cached)) {
        Err(Unseen::NotServed { served_as: Some(version) }) => Kind::new(&version, parent.kind.name()),
        Err(cause) => return Err(finding::unseen(&parent.kind, &cause)),
        Ok(_) => parent.kind.clone(),
    };
    let namespace = if view.describe(&kind)?.namespaced { child.namespace() } else { "" };
    Ok(view.get(&kind, namespace, &parent.name, look)?.filter(|found| *found.uid == parent.uid))
}

#[derive(Default)]
pub struct Ancestors {
    pub uids: Vec<String>,
    /// Links that could not be followed, so that there may be more.
    pub unknown: Vec<Finding>,
}

/// The objects whose deletion lets the garbage collector take `object`. Looks no higher than `top`.
pub fn ancestors(object: &Arc<Object>, top: &str, view: &View) -> Ancestors {
    let mut found = Ancestors::default();
    let mut children = vec![object.clone()];
    while let Some(child) = children.pop() {
        for parent in &child.parents {
            if found.uids.len() >= MAX_ANCESTORS || found.uids.contains(&parent.uid) {
                continue;
            }
            found.uids.push(parent.uid.clone());
            if parent.uid != top {
                match resolve(parent, &child, view, Look::Cached) {
                    Ok(next) => children.extend(next),
                    Err(unknown) => found.unknown.push(*unknown),
                }
            }
        }
    }
    found
}
